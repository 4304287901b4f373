import os
import re
import sys

import pytest
from hypothesis import settings

from tests.support.model_server import ModelServer
from tests.support.shared import ABSENT

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

PROVIDER_VARIABLE = re.compile(
    r"STEPWELL_(?!CACHE)|MODEL_|OPENAI_|AZURE_|OLLAMA_|OPENROUTER_|ANTHROPIC_|BEDROCK_|AI_GATEWAY_|"
    r"POSTGRES_URL$|OTEL_|VDB_|DATA_(DB_)?DIR$|.*_API_KEY$"
)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test works in an empty folder, and cannot reach a provider that the developer configured."""
    for name in list(os.environ):
        if PROVIDER_VARIABLE.match(name):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")  # boto3 would ask the cloud's metadata address for keys
    monkeypatch.chdir(tmp_path)
    before, loaded, searched = dict(os.environ), set(sys.modules), list(sys.path)
    yield
    sys.path[:] = searched
    for name in sys.modules.keys() - loaded:  # or the next test's `import shop` would get this one's
        if str(getattr(sys.modules[name], "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture
def server(isolated):
    """A scripted model on loopback, which is the configured model of this process and its children."""
    with ModelServer() as running:
        os.environ |= {"OPENAI_BASE_URL": running.url, "STEPWELL_MODEL": "openai:test"}
        yield running


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes every test of the real model: several copies of it would fight over the cores."""
    for item in items:
        if item.get_closest_marker("real_model"):
            item.add_marker(pytest.mark.xdist_group("real_model"))


def pytest_sessionfinish(session):
    """With FORBID_SKIPS set, as in CI, a missing program fails the run instead of hiding its tests."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("FORBID_SKIPS") and reporter:
        skipped = [report for report in reporter.stats.get("skipped", []) if ABSENT not in str(report.longrepr)]
        if skipped:
            reporter.write_line(f"\n{len(skipped)} tests were skipped, which FORBID_SKIPS does not allow.", red=True)
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
