import asyncio
import os
import signal
from pathlib import Path

import psutil
import pytest

from stepwell import settings
from stepwell.agentfile import load_agent
from stepwell.agentfile.builtins.bash import bash_tool
from stepwell.errors import ToolError
from tests.support.agentfiles import agentfile, loaded
from tests.support.model_server import by_turn
from tests.support.processes import start_stepwell, wait_until, write
from tests.support.tools import results

UNASKED = {"source": "bash", "approval": False}
SPAWN = """
    sleep 300 & echo $! >>pids
    setsid sleep 300 & echo $! >>pids
    (setsid bash -c 'trap "" TERM HUP; sleep 300 & echo $! >>pids; echo $$ >>pids; wait' &)
    until [ $(wc -l <pids) = 4 ]; do sleep 0.01; done; touch ready
"""


def bash(command, seconds=60, **options):
    return bash_tool(Path.cwd(), seconds)(command, **options)


def survivors():
    pids = list(map(int, Path("pids").read_text().split()))
    assert len(pids) == 4
    return [pid for pid in pids if psutil.pid_exists(pid)]


async def calls(server, agent, *made, **options):
    server.script = [list(made), "Done"]
    return results(await agent.run("Go", **options))


@pytest.mark.parametrize(
    ("tool", "approval", "waits"),
    [
        ("bash", {}, True),
        ("shell", {"enabled": True, "actions": []}, True),
        (UNASKED, {"actions": ["shell"]}, True),
        (UNASKED, {"actions": ["bash"]}, True),
        (UNASKED, {}, False),
        ("bash", {"enabled": False}, False),
    ],
)
async def test_bash_asks_unless_that_is_turned_off(server, tool, approval, waits):
    server.script = [("bash", {"command": "touch ran"}), "Done"]
    run = await loaded({"tools": [tool]}, governance={"human_approval": approval}).run("Go")
    assert (run.status == "paused", Path("ran").exists()) == (waits, not waits)


async def test_bash_gives_bounded_output_and_the_exit_code():
    assert await bash("echo out; echo err >&2; cat; printf '\\xff'; exit 3") == "out\nerr\n\ufffd\n[exit code 3]"
    long = await bash("seq 2000000")
    assert len(long) < 21_000
    assert (long[:4], long[-21:]) == ("1\n2\n3"[:4], "2000000\n[exit code 0]")
    assert "bytes left out" in long
    with pytest.raises(ToolError, match="could not start"):
        await bash("echo \0")


async def test_bash_sees_no_keys(server):
    write(".env", "SHOP_API_KEY=from-the-env-file\nODD_NAME=also-private\nREGION=north\n")
    settings.export_env_file()
    os.environ |= {"HTTPS_PROXY": "http://me:pass-word@127.0.0.1:9", "BASH_ENV": ".env"}
    agent = loaded({"tools": [UNASKED | {"env": ["REGION"]}]})
    seen, file = await calls(server, agent, *(("bash", {"command": each}) for each in ("set", "head -1 .env")))
    assert "REGION=north" in seen
    assert [name for name in ("SHOP_API_KEY", "ODD_NAME", "HTTPS_PROXY", "OPENAI") if name in seen] == []
    assert file == "SHOP_API_KEY=[masked]\n[exit code 0]"


async def test_bash_leaves_no_children_when_it_ends():
    assert await bash(SPAWN) == "[exit code 0]"
    assert survivors() == []


async def test_bash_is_stopped_at_its_deadline_which_the_model_cannot_extend():
    with pytest.raises(ToolError, match=r"stopped after 0.5 s"):
        await bash("yes", seconds=0.5, timeout=500)


async def test_bash_leaves_no_children_when_it_is_cancelled():
    task = asyncio.create_task(bash(SPAWN + "sleep 300"))
    await asyncio.to_thread(wait_until, Path("ready").exists)
    task.cancel()
    await asyncio.wait([task])
    assert survivors() == []


def test_bash_leaves_no_children_when_stepwell_is_killed(server):
    agentfile({"tools": [UNASKED]})
    server.script = by_turn(("bash", {"command": SPAWN + "sleep 300"}))
    with start_stepwell("run", "Go") as process:
        wait_until(Path("ready").exists)
        process.send_signal(signal.SIGKILL)
    wait_until(lambda: not survivors())


async def test_filesystem_writes_reads_and_lists_its_workspace(server):
    agent = loaded({"tools": ["filesystem"], "workspace": "./work"})
    writing = "write_file", {"path": "a/b.txt", "content": "héllo"}
    _, read, listed = await calls(server, agent, writing, ("read_file", {"path": "a/b.txt"}), ("list_dir", {}))
    assert ("héllo" in read, listed, Path("work/a/b.txt").read_text()) == (True, "a/", "héllo")


async def test_filesystem_is_confined(server, monkeypatch):
    outside = write("outside.txt", "private").absolute()
    write("project/.env", "A=private")
    monkeypatch.chdir("project")
    write("mcp.json", '{"mcpServers": {}, "note": "private"}')
    Path("link").symlink_to(outside)
    Path("up").symlink_to("..")
    Path("dangling").symlink_to("../new.txt")
    os.environ["STEPWELL_JOURNAL"] = "runs.db"
    barred = ["../outside.txt", str(outside), "link", "up/outside.txt", "dangling", ".env", "mcp.json", "a\0"]
    made = [("read_file", {"path": path}) for path in barred] + [("list_dir", {"path": path}) for path in ("..", "up")]
    made += [("write_file", {"path": path, "content": ""}) for path in (*barred, "agentfile.yaml", "runs.db", ".")]
    said = await calls(server, loaded({"tools": ["filesystem"]}), *made)
    assert [text for text in said if not text.startswith("Error") or "private" in text] == []
    assert (len(said), outside.read_text(), Path("../new.txt").exists()) == (len(made), "private", False)


async def test_ask_user_waits_for_the_answer(server):
    server.script = [("ask_user", {"question": "Which size?"}), "Done"]
    agent = loaded({"tools": ["ask_user"]})
    run = await agent.run("Go")
    assert (run.pending[0].reason, run.pending[0].arguments) == ("input", {"question": "Which size?"})
    assert results(await agent.resume(run.id, run.pending[0].result("Large"))) == ["Large"]


async def test_memory_outlasts_a_run_and_is_each_users_own(server):
    saves = [("memory_save", {"content": text}) for text in ("Ann likes green TEA", "The shop shuts at five")]
    await calls(server, loaded({"tools": ["memory"]}), *saves, owner="ann")
    reads = ("memory_search", {"query": "tea"}), ("memory_recall", {}), ("memory_summary", {})
    reads += (("memory_recall", {"date": "2001-01-01"}),)
    seen = await calls(server, loaded({"tools": ["memory"]}), *reads, owner="ann")
    assert [("TEA" in text, "five" in text) for text in seen] == [(True, False), *[(True, True)] * 2, (False, False)]
    assert "TEA" not in str(await calls(server, loaded({"tools": ["memory"]}), *reads, owner="bob"))


async def test_filesystem_leaves_alone_the_journal_and_the_next_runs_agentfile(server):
    os.environ["STEPWELL_JOURNAL"] = "runs.db"
    written = [("write_file", {"path": path, "content": "x"}) for path in ("agentfile.yaml", "runs.db-journal")]
    server.script = [[*written, ("read_file", {"path": "runs.db-locks"})], "Done"]
    run = await load_agent(write("agentfile.yml", "agents: {a: {tools: [filesystem]}}")).run("Go")
    assert [text.rpartition(" be ")[2] for text in results(run)] == ["written.", "written.", "read."]
