import os
import subprocess
import sys

import pytest

from tests.support.processes import stepwell, stepwell_json, write

TOOLS = """
from stepwell import Tool

@Tool(approval=True)
def pay() -> str:
    return "paid"
"""


def unread(*words):
    """The exit code when nobody reads either stream, as after `2>&1 | head -0`."""
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        command = [sys.executable, "-m", "stepwell", *words]
        return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe).returncode


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_a_run_goes_on_and_keeps_its_exit_code(server, flags):
    write("tools.py", TOOLS)
    server.script = [("pay", {}), "Paid."]
    assert unread("run", "Pay.", "--tools", "tools.py", *flags) == 3
    assert unread("resume", "last", "--approve", *flags) == 0
    assert [run["status"] for run in stepwell_json("runs")] == ["finished"]


def test_a_failed_check_is_still_a_failure(server):
    write("tools.py", TOOLS)
    server.script = ["Hello."]
    stepwell("run", "Hi.")
    write("agentfile.yaml", "agents: 7")
    write("cut.csv", 'a,b\n1,"open\n2,x\n')
    checks = [("replay", "last", "--tools", "tools.py"), ("validate",), ("validate", "--json"), ("read", "cut.csv")]
    assert [unread(*words) for words in checks] == [1] * 4
    assert [unread("runs"), unread("show", "last")] == [0, 0]
