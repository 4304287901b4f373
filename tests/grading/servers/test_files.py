import errno
import json
import os
import sys
from pathlib import Path

import pytest

from stepwell.grading import FileServer
from tests.support.grading import CORRECT, FUNCTION, run_on_files, through_files

EVAL = {"command": "eval", "params": {"response": "é", "answer": "é"}}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_reply_reaches_both_the_path_and_a_handle_opened_earlier(encoding):
    assert through_files(json.dumps(EVAL, indent=2).encode(encoding)) == {
        "command": "eval",
        "result": CORRECT,
    }
    assert sorted(os.listdir()) == ["request.json", "response.json"]


@pytest.mark.parametrize(
    ("params", "error"),
    [
        ({"mode": "value_error"}, {"message": "bad input", "code": "INVALID_SUBMISSION"}),
        ({"mode": "raise", "error": "UpstreamTimeoutError"}, {"message": "late", "code": "UPSTREAM_TIMEOUT"}),
        ({"mode": "crash"}, {"message": "Error calling user handler for 'eval': boom"}),
        ({"mode": "exit"}, {"message": "Error calling user handler for 'eval': 3"}),
    ],
)
def test_errors_are_objects(params, error):
    message = {"method": "eval", "params": {"response": "late", "params": params}}
    assert through_files(message) == {"command": "eval", "error": error}


@pytest.mark.parametrize(
    ("message", "cause"),
    [(b"", "Parse error"), (b"[]", "Invalid request"), (b"{}", "No handler"), (b" " * 101, "limit of 100")],
)
def test_a_bad_request_gets_a_reply(message, cause):
    reply = through_files(message, STEPWELL_GRADING_MAX_BYTES="100")
    assert reply["command"] is None
    assert cause in reply["error"]["message"]


def test_a_missing_request_is_one_line():
    done = run_on_files()
    assert (done.returncode, done.stderr) == (
        1,
        "stepwell: Cannot use request.json: No such file or directory.\n",
    )


@pytest.mark.parametrize("existing", [True, False])
def test_a_reply_that_does_not_fit_on_the_disk_leaves_no_part(existing):
    small_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
    Path("main.py").write_text(small_disk + FUNCTION.read_text())
    Path("request.json").write_text(json.dumps({"command": "preview", "params": {"response": "x" * 5000}}))
    if existing:
        Path("response.json").touch()
    done = run_on_files("main.py", PYTHONDONTWRITEBYTECODE="1")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    left = {path.name: path.read_text() for path in Path().iterdir() if path.name not in ("main.py", "request.json")}
    assert left == ({"response.json": ""} if existing else {})


async def serve():
    Path("request.json").write_text(json.dumps(EVAL))
    server = FileServer("request.json", Path("response.json"))
    server.eval(lambda *_: CORRECT)
    await server.run()
    assert json.loads(Path("response.json").read_text())["result"] == CORRECT


async def test_the_file_is_swapped_in_and_keeps_its_link_and_permissions():
    target = Path("target")
    target.write_text("an older and much longer reply " * 20)
    target.chmod(0o600)
    before = target.stat()
    Path("response.json").symlink_to(target)
    await serve()
    assert Path("response.json").is_symlink()
    assert target.stat().st_mode == before.st_mode
    assert target.stat().st_ino != before.st_ino


async def test_a_file_that_cannot_be_swapped_is_written_in_place(monkeypatch):
    def refuse(*_):
        raise OSError(errno.EBUSY, "a bind mount")

    monkeypatch.setattr(os, "replace", refuse)
    Path("response.json").write_text("old")
    await serve()
    assert sorted(os.listdir()) == ["request.json", "response.json"]


def test_serving_imports_no_agent_and_no_library():
    Path("main.py").write_text(
        "import sys; before = set(sys.modules)\n"
        "from lf_toolkit import create_server, run\n"
        "from lf_toolkit.evaluation import Result\n"
        "server = create_server(); server.eval(lambda *_: Result(True)); run(server)\n"
        "open('modules', 'w').write(' '.join(set(sys.modules) - before))\n"
    )
    assert through_files(EVAL, "main.py")["result"] == CORRECT
    modules = Path("modules").read_text().split()
    assert {name.split(".")[0] for name in modules} - sys.stdlib_module_names == {"stepwell", "lf_toolkit"}
    folders = {name.split(".")[1] for name in modules if name.startswith("stepwell.")}
    assert folders <= {"atomic", "errors", "grading", "journal", "rpc", "settings"}
