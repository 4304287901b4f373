"""Installing as a user does: into a clean environment, outside the checkout."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from tests.support.processes import write
from tests.support.shared import ROOT

pytestmark = pytest.mark.xdist_group("install")

EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]
# For each extra, a first use of what it is for.
FIRST_USE = {
    "local": "import stepwell.models.local.convert, stepwell.models.local.weights, xllamacpp",
    "providers": "import os; os.environ |= dict(ANTHROPIC_API_KEY='k', GEMINI_API_KEY='k')\n"
    "from stepwell.models.choose import resolve_model; resolve_model('anthropic:m,google:m,openai-responses:m')",
    "files": "from PIL import Image; Image.new('RGB', (9, 9)).save('a.pdf'); Image.new('RGB', (9, 9)).save('a.png')\n"
    "from stepwell import read_file; assert read_file('a.png').success; assert 'pip' not in str(read_file('a.pdf'))",
    "memory": "from stepwell import Database, VectorDB; import fastembed\n"
    "assert Database('sqlite:///a.db').query('SELECT 1 AS n') == [{'n': 1}]; VectorDB(':memory:')",
    "postgres": "import subprocess, sys; command = [sys.executable, '-m', 'stepwell', 'db', 'upgrade', '--journal']\n"
    "said = subprocess.run([*command, 'postgresql:///x?host=/nowhere'], capture_output=True, text=True).stderr\n"
    "assert 'nowhere' in said and 'Traceback' not in said, said",
    "mcp": "from stepwell import Agent; from stepwell.mcp import McpServer\n"
    "from stepwell.serve.mcp import mcp_server; mcp_server(Agent())",
    "evals": "from stepwell.evals import Graded, Judge, load_cases; open('a.csv', 'w').write('input,expected\\n1,2')\n"
    "assert len(load_cases('a.csv').cases) == 1",
    "parsing": "from stepwell.grading.sets import parse, simplify; simplify(parse('A n (A u B)'))",
    "s3": "import botocore.auth, PIL.Image, stepwell.grading.images",
    "gcs": "import google.cloud.storage, PIL.Image, stepwell.grading.images",
    "server": "import stepwell.cli.view, stepwell.serve.clients, stepwell.viewer.app; from stepwell import Agent\n"
    "from stepwell.serve import AgentServer; AgentServer(Agent())",
    "a2a": "from stepwell import Agent; from stepwell.a2a import RemoteAgent; from stepwell.serve import AgentServer\n"
    "from stepwell.serve.a2a import add_a2a; add_a2a(AgentServer(Agent()))",
    "chainlit": "from stepwell import Agent; from stepwell.serve import AgentServer\n"
    "from stepwell.serve.chat import add_chat; add_chat(AgentServer(Agent()))",
    "temporal": "import stepwell.cli.worker, stepwell.fleet; stepwell.fleet.runner_at('127.0.0.1:7233')",
    "otel": "import stepwell.agent.tracing, opentelemetry.exporter.otlp.proto.http.trace_exporter",
    "all": "import stepwell.a2a, stepwell.evals, stepwell.fleet, stepwell.mcp",
}
TOOLS = """
    from stepwell import Tool

    @Tool
    def add(a: int, b: int) -> int:
        return a + b
"""


def run(*command, expect=0, **options):
    clean = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=clean, input="", **options)
    assert (done.returncode, "Traceback" in done.stderr) == (expect, False), done.stdout + done.stderr
    return done


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name}")


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT, ROOT / "compat")
    return sorted(folder.iterdir())


def install(python, *requirements):
    run(python, "-m", "venv", "clean")
    run("clean/bin/python", "-m", "pip", "install", "--constraint", ROOT / "constraints.txt", *requirements)


def do_the_main_job(server):
    server.script = [("add", {"a": 2, "b": 3}), "Five."]
    assert run("clean/bin/stepwell", "run", "Add", "--tools", write("tools.py", TOOLS)).stdout == "Five.\n"
    assert "add: 5" in run("clean/bin/stepwell", "show", "last").stdout
    assert str(Path.cwd()) in run("clean/bin/python", "-c", "import stepwell; print(stepwell.__file__)").stdout


def test_the_wheels_hold_every_file_of_the_source(wheels):
    packed = {name for wheel in wheels for name in zipfile.ZipFile(wheel).namelist()}
    for source in (ROOT / "src", ROOT / "compat/src"):
        files = [path for path in source.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
        assert {path.relative_to(source).as_posix() for path in files} - packed == set()
    assert {"stepwell/py.typed", "stepwell/viewer/static/index.html"} <= packed
    assert any("/versions/" in name for name in packed)


def test_the_base_install_does_the_main_job_and_names_the_extras_for_the_rest(wheels, server):
    install(sys.executable, *wheels)
    do_the_main_job(server)
    run("clean/bin/python", "-c", "import aixtools.agents, azad.agent, lf_toolkit, ninetrix")
    run("clean/bin/stepwell", "init", "project")
    run("../clean/bin/stepwell", "validate", cwd="project")
    for extra, words in {
        "server": ["serve", "--tools", "tools.py", "--model", "openai:m"],
        "mcp": ["run", "Hi", "--mcp", "http://127.0.0.1:9/mcp"],
        "postgres": ["runs", "--journal", "postgresql:///x"],
        "local": ["run", "Hi", "--model", "local"],
        "temporal": ["worker"],
    }.items():
        os.environ["STEPWELL_FLEET"] = "127.0.0.1:9" if extra == "temporal" else ""
        assert f"pip install 'stepwell[{extra}]'" in run("clean/bin/stepwell", *words, expect=2).stderr


def test_every_extra_has_a_first_use():
    assert FIRST_USE.keys() == EXTRAS.keys() - {"dev"}


@pytest.mark.slow
@pytest.mark.parametrize("python", ["python3.11", "python3.13"])
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_main_job_from_a_wheel_and_from_a_git_url(wheels, server, python, source):
    url = f"git+{ROOT.as_uri()}"
    install(program(python), *(wheels if source == "wheel" else [url, f"{url}#subdirectory=compat"]))
    do_the_main_job(server)
    run("clean/bin/python", "-c", "import aixtools.agents, azad.agent, lf_toolkit, ninetrix")


@pytest.mark.slow
@pytest.mark.parametrize("python", ["python3.11", "python3.13"])
@pytest.mark.parametrize("extra", FIRST_USE)
def test_each_extra_alone_at_its_newest(wheels, server, python, extra):
    run(program("uv"), "venv", "--python", program(python), "clean")
    run("uv", "pip", "install", "--system-certs", "--python", "clean", f"stepwell[{extra}] @ {wheels[0].as_uri()}")
    run("clean/bin/python", "-c", FIRST_USE[extra])
    do_the_main_job(server)


@pytest.mark.slow
def test_nothing_uses_what_windows_lacks_without_asking(tmp_path):
    run(
        sys.executable,
        "-m",
        "mypy",
        "--platform=win32",
        "--no-warn-unused-ignores",
        f"--cache-dir={tmp_path}",
        cwd=ROOT,
    )
