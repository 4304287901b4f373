import asyncio
import gc
import json
import os
import signal
import subprocess
import sys
import time

import pytest

from stepwell import Agent
from stepwell.errors import UsageError
from stepwell.mcp import McpError, McpServer
from stepwell.testing import Scripted, call
from tests.support.mcp_bare import NAMES
from tests.support.mcp_runs import BARE, is_alive, progress_of, received, results, run_calls
from tests.support.processes import wait_until, write


@pytest.fixture
async def bare():
    async with McpServer(BARE) as server:
        yield server


async def pid_of(server):
    return int(results(await run_calls(server, call("pid")))[0])


@pytest.mark.parametrize("flag", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "--fragile"])
async def test_every_page_of_tools_on_every_older_revision(flag):
    async with McpServer([*BARE, flag]) as server:
        assert [tool.name for tool in await server.get_tools()] == [*NAMES[:-1], "files_read"]
        run = await run_calls(server, call("files_read"), call("echo", text="é\n\ud800", context=1))
    assert results(run) == ["files.read", "é\n?"]
    assert received("tools/call")[0]["params"]["_meta"]["stepwell/call_id"] == run.messages[1].calls[0].id


async def test_names_get_a_prefix_only_on_a_clash(bare):
    def echo():
        return "ours"

    run = await run_calls([echo, bare], call("echo"), call("mcp_bare_echo", text="theirs"), call("put"))
    assert results(run) == ["ours", "theirs", "put"]


async def test_hints_count_only_when_trusted(bare):
    assert {tool.effect for tool in await bare.get_tools()} == {"write"}
    async with McpServer(BARE, trusted=True, only=["peek", "put", "echo"]) as trusted:
        effects = {tool.name: tool.effect for tool in await trusted.get_tools()}
    assert effects == {"peek": "read", "put": "idempotent", "echo": "write"}


async def test_approval_pauses_and_a_misspelt_name_is_refused():
    async with McpServer(BARE, approval=["files.read"]) as server:
        assert (await run_calls(server, call("files_read"))).pending[0].reason == "approval"
    assert received("tools/call") == []
    async with McpServer(BARE, approval=["ecko"]) as server:
        with pytest.raises(UsageError, match="approval names 'ecko'"):
            await server.get_tools()


async def test_a_death_loses_the_pending_writes_at_once_and_the_next_call_restarts(bare):
    first = await pid_of(bare)
    slow = asyncio.create_task(run_calls(bare, call("sleep", seconds=100)))
    await asyncio.to_thread(wait_until, lambda: len(received("tools/call")) == 2)
    runs = [await run_calls(bare, call("die")), await asyncio.wait_for(slow, 20)]
    assert [(run.status, run.pending[0].reason) for run in runs] == [("paused", "unknown")] * 2
    assert await pid_of(bare) != first
    assert [each["params"]["name"] for each in received("tools/call")] == ["pid", "sleep", "die", "pid"]


async def test_a_write_after_an_idle_death_is_not_lost(bare):
    def kill():
        os.kill(first, signal.SIGKILL)
        wait_until(lambda: not is_alive(first))
        time.sleep(0.3)

    first = await pid_of(bare)
    run = await run_calls([kill, bare], call("kill"), call("pid"))
    assert int(results(run)[1]) != first


@pytest.mark.parametrize(("trusted", "status", "sent"), [(True, "finished", 2), (False, "paused", 1)])
@pytest.mark.parametrize("tool", ["peek", "put"])
async def test_a_lost_call_is_resent_only_if_its_effect_allows(tool, trusted, status, sent):
    async with McpServer(BARE, trusted=trusted) as server:
        run = await run_calls(server, call(tool, die_once=True))
    assert (run.status, len(received("tools/call"))) == (status, sent)


async def test_a_deadline_cancels_the_call_and_spares_a_healthy_server():
    async with McpServer(BARE, timeout=2) as server:
        first = await pid_of(server)
        run = await run_calls(server, call("sleep", seconds=100))
        assert run.pending[0].detail.endswith("did not answer in 2 s")
        assert await pid_of(server) == first
    assert received("notifications/cancelled")[0]["params"]["requestId"] == received("tools/call")[1]["id"]


async def test_a_frozen_server_is_replaced():
    async with McpServer(BARE, timeout=1.5) as server:
        first = await pid_of(server)
        assert (await run_calls(server, call("freeze"))).status == "paused"
        assert await pid_of(server) != first
    wait_until(lambda: not is_alive(first))


async def test_cancelling_a_run_tells_the_server(bare):
    running = asyncio.create_task(run_calls(bare, call("sleep", seconds=100)))
    await asyncio.to_thread(wait_until, lambda: received("tools/call"))
    running.cancel()
    await asyncio.wait([running])
    assert wait_until(lambda: received("notifications/cancelled"))


async def test_closing_does_not_break_a_run_that_is_starting(bare):
    await bare.get_tools()
    for delay in (0, 0.001, 0.02):
        await bare.close()
        starting = asyncio.create_task(run_calls(bare, call("echo")))
        await asyncio.sleep(delay)
        await bare.close()
        assert results(await starting) == ["echo"]


async def test_many_runs_share_one_process(bare):
    runs = await asyncio.gather(*(run_calls(bare, call("echo", text=str(n), seconds=0.2)) for n in range(40)))
    assert [results(run) for run in runs] == [[str(n)] for n in range(40)]
    assert len(received("initialize")) == 1


async def test_a_log_message_is_journaled_but_never_in_another_run(bare, capfd):
    assert await progress_of(await run_calls(bare, call("log", text="mine"))) == ["warning: mine"]
    other = asyncio.create_task(run_calls(bare, call("sleep", seconds=1)))
    await asyncio.to_thread(wait_until, lambda: len(received("tools/call")) == 2)
    await run_calls(bare, call("log", text="whose?\x1b[2J"))
    assert await progress_of(await other) == []
    assert "[mcp_bare] warning: whose?\\x1b[2J" in capfd.readouterr().err


async def test_a_child_gets_only_the_environment_it_was_given():
    os.environ["OPENAI_API_KEY"] = "ours"
    async with McpServer(["A=1", *BARE], env={"B": "2", "PYTHONCOERCECLOCALE": "0"}) as server:
        seen = json.loads(results(await run_calls(server, call("env")))[0])
    assert (seen["A"], seen["B"]) == ("1", "2")
    assert seen.keys() - {"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"} == {"A", "B", "PYTHONCOERCECLOCALE"}


async def test_leaving_the_agent_ends_the_server_and_its_children():
    async with Agent(Scripted([call("pid"), call("spawn")], "done"), tools=[McpServer(BARE)]) as agent:
        pids = results(await agent.run("go"))
        assert all(map(is_alive, pids))
    assert not is_alive(pids[0])
    wait_until(lambda: not is_alive(pids[1]), 10)


def test_successive_sync_runs_share_the_process_until_the_toolset_is_dropped():
    agent = Agent(Scripted(*[call("pid"), "done"] * 2), tools=[McpServer(BARE)])
    (first,), (second,) = results(agent.run_sync("go")), results(agent.run_sync("go"))
    assert first == second
    del agent
    wait_until(lambda: gc.collect() >= 0 and not is_alive(first), 20)


@pytest.mark.parametrize("ending", ["pass", "os.kill(os.getpid(), 9)"])
def test_a_stubborn_server_ends_with_us(ending):
    script = f"""
        import os
        from stepwell import Agent
        from stepwell.mcp import McpServer
        from stepwell.testing import Scripted, call
        agent = Agent(Scripted([call("pid"), call("spawn")], "done"), tools=[McpServer({[*BARE, "--stubborn"]})])
        print(*(message.text for message in agent.run_sync("go").messages[2:4]), flush=True)
        {ending}
    """
    done = subprocess.run([sys.executable, write("main.py", script)], capture_output=True, text=True, timeout=60)
    server, grandchild = map(int, done.stdout.split())
    assert done.stderr == "[mcp_bare] not JSON, on stdout: A banner, where only JSON belongs\n"
    wait_until(lambda: not is_alive(server) and not is_alive(grandchild), 15)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("no-such-program --flag", "there is no program 'no-such-program'"),
        ([sys.executable, "-c", "raise SystemExit('no key')"], r"did not start.*no key \| exited with code 1"),
        ([sys.executable, "-c", "import sys; sys.stdin.read()"], "did not answer in 2 s"),
        ([*BARE, "--endless"], "does not end"),
    ],
)
async def test_a_server_that_cannot_be_used_says_why(command, message):
    async with McpServer(command, connect_timeout=2) as server:
        with pytest.raises(McpError, match=message):
            await server.get_tools()


def text(value):
    return {"type": "text", "text": value}


@pytest.mark.parametrize(
    ("result", "shown"),
    [
        ({"content": [], "structuredContent": {"a": 1}}, '{"a":1}'),
        ({"structuredContent": {"a": 1}}, '{"a":1}'),
        ({"content": [{"type": "video"}, text("Done")]}, "[content of the unknown type 'video']\nDone"),
        ({"content": [{"type": "image", "mimeType": "image/svg+xml", "data": "PHN2Zy8+"}]}, "<svg/>"),
        ({"content": [{"type": "image", "mimeType": "image/png", "data": "!"}]}, "[image/png: empty, or not base64]"),
        ({"content": [text('{"a": 1}')], "structuredContent": {"a": 1}}, '{"a": 1}'),
        ({"content": [text("5")], "structuredContent": {"result": 5}}, "5"),
        ({"content": [text("Found it")], "structuredContent": {"id": 7}}, 'Found it\n{"id":7}'),
        ({"content": [text("No such order")], "isError": True}, "Error from echo: No such order"),
        ({"content": [{"type": "resource", "resource": {"uri": "a://b", "text": "hi"}}]}, "a://b:\nhi"),
        ({"content": [{"type": "resource_link", "uri": "a://b", "name": "b"}]}, "[b](a://b)"),
    ],
)
async def test_results(bare, result, shown):
    assert results(await run_calls(bare, call("echo", reply={"result": result}))) == [shown]


async def test_an_error_answer_is_a_failure_and_a_broken_one_is_unknown(bare):
    run = await run_calls(bare, call("echo", reply={"error": {"code": -32602, "message": "bad text"}}))
    assert results(run) == ["Error from echo: the MCP server mcp_bare answered with an error: bad text"]
    run = await run_calls(bare, call("echo", reply={"result": {"content": 5}}))
    assert run.pending[0].reason == "unknown"
    assert len(received("tools/call")) == 2


async def test_an_image_in_a_data_url_or_in_lines_becomes_plain_base64(bare):
    images = [
        {"type": "image", "mimeType": "image/png", "data": each} for each in ("data:x;base64,AA+/AA==", "AA-_\nAA")
    ]
    run = await run_calls(bare, call("echo", reply={"result": {"content": images}}))
    assert [each.base64 for message in run.messages for each in message.attachments] == ["AA+/AA=="] * 2


async def test_a_misshapen_answer_ends_its_call_at_once_and_stray_output_is_shown(bare, capfd):
    for reply in ({"result": None}, {"error": "boom"}):
        run = await run_calls(bare, call("echo", reply=reply))
        assert "neither a result nor an error" in run.pending[0].detail
    assert "not JSON, on stdout: A banner" in capfd.readouterr().err


async def test_one_tools_schema_does_not_cost_the_others():
    schemas = {
        "empty": {},
        "loose": {"type": "object", "properties": {"a": "string"}, "required": True},
        "endless": {"type": "object", "properties": {"a": {"type": "number", "default": float("inf")}}},
    }
    listed = [
        {"name": "echo"},
        *({"name": name, "inputSchema": each, "outputSchema": {}} for name, each in schemas.items()),
    ]
    async with McpServer([*BARE, "--tools", json.dumps(listed)]) as server:
        assert results(await run_calls(server, call("echo", text="hi"))) == ["hi"]
        offered = [tool.spec.parameters["properties"] for tool in await server.get_tools()]
        assert offered == [{}, {}, {"a": {}}, {"a": {"type": "number"}}]
        assert [spec.parameters for spec in await server.describe()][:3] == [{}, {}, schemas["loose"]]
