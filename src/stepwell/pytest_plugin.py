"""The pytest plugin. It is loaded for every project that has Stepwell installed, so it imports almost nothing."""

from __future__ import annotations

import contextlib
import os
import re
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from stepwell import overrides

if TYPE_CHECKING:
    from stepwell.agent.agent import Agent

_LOOPBACK = re.compile(r"https?://(127\.\d+\.\d+\.\d+|localhost|\[::1\])[:/]")
_AT_START = pytest.StashKey[tuple[dict[str, str], list[str]]]()
_LIVE = pytest.StashKey[bool]()
_PASSED = pytest.StashKey[bool]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("stepwell")
    group.addoption("--stepwell-live", action="store_true", help="let every test call live models")
    group.addoption("--stepwell-rerecord", action="store_true", help="record stepwell_record tests again")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "stepwell_live: this test may call a live model")
    config.addinivalue_line("markers", "stepwell_record: record this test's model replies once, then replay them")
    named = [os.environ.get(name, "").strip() or _in_env_file(name) for name in ("STEPWELL_JOURNAL", "POSTGRES_URL")]
    real = [place for place in (os.path.join(".stepwell", "journal.db"), *named) if place]
    paths = [os.path.realpath(os.path.expanduser(place.removeprefix("sqlite:///"))) for place in real]
    config.stash[_AT_START] = dict(os.environ), [*paths, *(place for place in real if "://" in place)]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.when == "call":
        item.stash[_PASSED] = report.passed
    return report


@pytest.fixture
def stepwell_journal(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """A throwaway journal's path, set as STEPWELL_JOURNAL so that child processes use it too."""
    monkeypatch.setenv("STEPWELL_JOURNAL", str(path := tmp_path / "journal.db"))
    return path


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    item.config.stash[_LIVE] = bool(item.config.option.stepwell_live or item.get_closest_marker("stepwell_live"))


@pytest.fixture(autouse=True, scope="session")
def _stepwell_guard(pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Keeps tests, and fixtures of any scope, off live models and off the developer's own journal."""

    def guard(agent: Agent) -> Agent:
        return agent if pytestconfig.stash[_LIVE] else _refuse_live(agent, pytestconfig.stash[_AT_START][0])

    overrides.everywhere.append(guard)
    with _throwaway_journal(pytestconfig, tmp_path_factory):
        yield
    overrides.everywhere.remove(guard)


@pytest.fixture(autouse=True)
def _stepwell_test(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    with _throwaway_journal(request.config, tmp_path_factory):
        yield from _recorded(request) if request.node.get_closest_marker("stepwell_record") else [None]


@contextlib.contextmanager
def _throwaway_journal(config: pytest.Config, folders: pytest.TempPathFactory) -> Iterator[None]:
    before = dict(overrides.journals)
    path = folders.getbasetemp() / "stepwell" / os.urandom(8).hex() / "journal.db"  # made on first use
    overrides.journals.update(dict.fromkeys(config.stash[_AT_START][1], str(path)))
    yield
    overrides.journals.clear()
    overrides.journals.update(before)


def _recorded(request: pytest.FixtureRequest) -> Iterator[None]:
    from stepwell.testing.cache import ResponseCache, Shelf

    name = request.node.nodeid.partition("::")[2]
    safe = re.sub(r"[^\w.-]+", "_", name)[:100]
    safe += "" if safe == name else f"{zlib.crc32(name.encode()):08x}"
    path = request.path.parent / "recordings" / request.path.stem / f"{safe}.jsonl"
    frozen = path.exists() and not request.config.option.stepwell_rerecord
    shelf = Shelf(path if frozen else None)

    def through_cache(agent: Agent) -> Agent:
        if not _is_live(agent.model):
            return agent
        return overrides.with_model(agent, ResponseCache(agent.model, shelf, frozen=frozen))

    overrides.everywhere.insert(0, through_cache)
    yield
    overrides.everywhere.remove(through_cache)
    if not frozen and request.node.stash.get(_PASSED, False):  # a failure keeps the old recording, or none
        shelf.save(path)


def _is_live(model: Any) -> bool:
    if model is None or isinstance(model, str):
        return True
    if isinstance(model, list | tuple):
        return any(map(_is_live, model))
    module = type(model).__module__
    fake = module in ("pydantic_ai.models.test", "pydantic_ai.models.function")
    return module.startswith(("stepwell.models.", "pydantic_ai.")) and not fake


def _refuse_live(agent: Agent, at_start: dict[str, str]) -> Agent:
    __tracebackhide__ = True
    if _is_live(agent.model) and not _is_the_tests_own_server(agent.model, at_start):
        pytest.fail(
            f"{agent!r} would call a live model. Use stepwell.testing.override_model, mark the test "
            "stepwell_record or stepwell_live, or run pytest --stepwell-live.",
            pytrace=False,
        )
    return agent


def _is_the_tests_own_server(model: Any, at_start: dict[str, str]) -> bool:
    """A test that points the model's provider at a loopback address has asked for that call."""
    from stepwell import settings

    name = model or settings.get("STEPWELL_MODEL") or settings.get("MODEL_FAMILY")
    if not isinstance(name, str) or "," in name:
        return False
    provider = re.split("[:-]", name)[0].upper() + "_"
    return any(
        variable.startswith(provider) and _LOOPBACK.match(value) and at_start.get(variable) != value
        for variable, value in os.environ.items()
    )


def _in_env_file(name: str) -> str | None:
    if not os.path.isfile(".env"):
        return None
    from stepwell import errors, settings

    try:
        return settings.get(name)
    except errors.UsageError:  # the project's .env need not be Stepwell's
        return None
