import asyncio
import os
import sys
import textwrap
from pathlib import Path

import httpx2
import mcp
import pytest
from fastmcp import Client

from stepwell import Tool
from stepwell.errors import UsageError
from stepwell.journal.location import open_journal
from stepwell.journal.store import Query
from stepwell.mcp import McpError, McpServer
from stepwell.serve.mcp import LoggingServer, mcp_server
from stepwell.testing import call
from stepwell.usercode import import_object
from tests.support.mcp_runs import progress_of, results, run_calls, serving
from tests.support.model_server import by_turn
from tests.support.processes import STEPWELL, stepwell, stepwell_json, wait_until, write
from tests.support.serving import hosted

SHOP = '''
    import asyncio, pathlib
    from stepwell import Agent, Attachment, Tool, ToolContext
    print("noise at import")

    @Tool(effect="read")
    def add(a: int, b: int, context: ToolContext) -> dict:
        """Add two numbers."""
        print("noise in a call", flush=True)
        context.progress("adding")
        return {"sum": a + b, "id": context.call_id}

    @Tool(effect="read")
    def picture():
        return ["A dot", Attachment("image/png", "AAAA")]

    @Tool(approval=lambda amount: amount > 10)
    def refund(amount: int):
        pathlib.Path(f"refunded {amount}").touch()

    @Tool
    def send():
        raise ConnectionResetError("mid-request")

    @Tool
    async def wait():
        pathlib.Path("waiting").touch()
        try:
            await asyncio.sleep(100)
        finally:
            pathlib.Path("cancelled").touch()

    agent = Agent(name="shop desk", instructions="Handle refunds.", tools=[add, refund])
'''
SERVE = [*STEPWELL, "serve", "--mcp"]


async def use_the_shop(server):
    calls = call("add", a=1, b=2), call("picture"), call("add", a="x", b=2), call("refund", amount=5)
    run = await run_calls(server, *calls, call("refund", amount=50))
    added, _, invalid, _, refused = results(run)
    assert added == f'{{"sum":3,"id":"{run.messages[1].calls[0].id}"}}'
    assert run.messages[3].attachments[0].base64 == "AAAA"
    assert "Invalid arguments for add: a:" in invalid
    assert "needs a person's approval" in refused
    assert [path.name for path in Path().glob("refunded*")] == ["refunded 5"]
    assert (await run_calls(server, call("send"))).pending[0].reason == "unknown"
    assert await progress_of(run) == ["adding"]
    assert [tool.name for tool in await server.get_tools() if tool.effect == "read"] == ["add", "picture"]
    waiting = asyncio.create_task(run_calls(server, call("wait")))
    await asyncio.to_thread(wait_until, Path("waiting").exists)
    waiting.cancel()
    await asyncio.to_thread(wait_until, Path("cancelled").exists, 20)
    for name in ("waiting", "cancelled"):
        os.remove(name)


async def test_tools_on_stdio():
    async with McpServer([*SERVE, "--tools", str(write("shop.py", SHOP))], trusted=True) as server:
        await use_the_shop(server)


async def test_tools_over_http_on_both_eras_behind_a_token():
    write("shop.py", SHOP)
    token = {"Authorization": "Bearer sesame"}
    with serving(*SERVE, "--tools", "shop.py", "--port", 0, env=os.environ | {"STEPWELL_TOKEN": "sesame"}) as ours:
        for protocol in ("auto", "legacy"):
            async with McpServer(ours.url, trusted=True, headers=token, protocol=protocol) as server:
                await use_the_shop(server)
        with pytest.raises(McpError, match="HTTP 401"):
            await McpServer(ours.url, headers={"Authorization": "Bearer wrong"}).get_tools()
        assert httpx2.post(ours.url, headers=token | {"Host": "other.test"}).status_code == 421
        assert httpx2.post(ours.url, headers=token | {"Origin": "http://other.test"}).status_code == 403
        assert ours.url.startswith("http://127.0.0.1:")
        assert 'tool add {"a":1,"b":2} ok in' in ours.said()
        assert "Traceback" not in ours.said()


async def test_each_token_has_its_own_runs_sessions_and_call_ids(server):
    write("both.py", textwrap.dedent(SHOP) + "outer = Agent(tools=[add, Agent(name='inner')])")
    main = "from both import outer; from stepwell.serve.mcp import mcp_server; server = mcp_server(*outer.tools)"
    os.environ["STEPWELL_TOKENS"] = "ann:a,bob:b"
    ann, bob = ({"Authorization": f"Bearer {token}"} for token in "ab")
    app = import_object(f"{write('main.py', main)}:server", "server").http_app()
    async with hosted(app) as origin, httpx2.AsyncClient(base_url=origin) as http:
        ids = []
        for headers in (ann, ann, bob):
            async with Client(f"{origin}/mcp", auth=headers["Authorization"].split()[1]) as client:
                added = await client.call_tool("add", {"a": 1, "b": 2}, meta={"stepwell/call_id": "same"})
                ids.append(added.structured_content["id"])
                await client.call_tool("inner", {"prompt": "Hi"})
        assert ids[0] == ids[1] != ids[2]
        assert [row.owner for row in await open_journal().rows(Query())] == ["bob", "ann", "ann"]
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
        http.headers["Accept"] = "application/json, text/event-stream"
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        session = {"mcp-session-id": (await http.post("/mcp", json=request, headers=ann)).headers["mcp-session-id"]}
        assert [(await http.delete("/mcp", headers=each | session)).status_code for each in (bob, ann)] == [404, 200]


async def test_an_agent_streams_its_steps_and_pauses_for_approval(server):
    server.script = by_turn(("add", {"a": 1, "b": 2}), "Three.")
    with serving(*SERVE, "--agent", write("shop.py", SHOP), "--port", 0, "--journal", "served.db") as ours:
        async with McpServer(ours.url, trusted=True) as client:
            assert [(tool.name, tool.effect) for tool in await client.get_tools()] == [("shop_desk", "write")]
            run = await run_calls(client, call("shop_desk", prompt="Add them"))
            assert results(run) == ["Three."]
            assert (await progress_of(run))[1:3] == ['call add {"a":1,"b":2}', "add: adding"]
            server.script = by_turn(("refund", {"amount": 50}), "Refunded.")
            run = await run_calls(client, call("shop_desk", prompt="Refund 50"))
    assert "refund needs approval" in run.pending[0].detail
    assert not Path("refunded 50").exists()
    assert stepwell_json("resume", "last", "--approve", "--journal", "served.db")["output"] == "Refunded."
    assert Path("refunded 50").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "nothing to serve"),
        (["--mcp"], "nothing to serve"),
        (["--mcp", "--agent", "shop.py"], "No model is configured"),
        (["--mcp", "--tools", "shop.py", "--port", "70000"], "no port 70000"),
    ],
)
def test_wrong_usage(words, message):
    write("shop.py", SHOP)
    assert message in stepwell("serve", *words, expect=2).stderr


@pytest.mark.parametrize("host", ["0.0.0.0", "::", ""])
def test_any_other_address_needs_a_token(host, monkeypatch):
    async def never_listen(*_, **options):
        reached.append(options["host"])

    reached = []
    monkeypatch.setattr("fastmcp.FastMCP.run_http_async", never_listen)
    with pytest.raises(UsageError, match="STEPWELL_TOKEN"):
        LoggingServer().run("http", host=host, port=0)
    LoggingServer(token="sesame").run("http", host=host, port=0)
    assert reached == [host]


async def test_steps_reach_a_client_on_either_era_that_listens_on_either_channel():
    script = """
        from fastmcp import Context, FastMCP
        from stepwell import Agent
        from stepwell.mcp.listening import listen
        from stepwell.serve.mcp import run_streaming
        from stepwell.testing import Scripted

        theirs = FastMCP()

        @theirs.tool
        async def ask(question: str, ctx: Context) -> str:
            return (await run_streaming(Agent(Scripted("Yes.")), question, ctx)).require_output()

        listener, origin = listen("127.0.0.1", 0)
        print(f"{origin}/mcp", flush=True)
        theirs.run("http", show_banner=False, sockets=[listener])
    """

    async def on_log(params):
        heard.append(params.data["msg"])

    async def on_progress(progress, total, message):
        heard.append(message)

    with serving(sys.executable, write("theirs.py", script)) as theirs:
        for mode, revision in (("auto", "2026-07-28"), ("legacy", "2025-11-25")):
            for logs in ({"logging_callback": on_log, "log_level": "info"}, {}):
                heard = []
                async with mcp.Client(theirs.url, mode=mode, **logs) as client:
                    await client.call_tool("ask", {"question": "?"}, progress_callback=None if logs else on_progress)
                    assert (client.protocol_version, len(heard), heard[1]) == (revision, 3, "model: Yes.")


async def test_the_logging_server_records_calls_durations_and_failures(capsys):
    ours = LoggingServer("Demo")

    @ours.tool
    async def divide(a: int, b: int) -> float:
        await asyncio.sleep(0.05)
        return a / b

    async with Client(ours) as client:
        await client.call_tool("divide", {"a": 1, "b": 2})
        await client.call_tool("divide", {"a": 1, "b": 0}, raise_on_error=False)
        await client.call_tool("no\x1b[2J", {}, raise_on_error=False)
    assert [(record.outcome, record.text) for record in ours.calls][:2] == [
        ("ok", "0.5"),
        ("error", "ZeroDivisionError: division by zero"),
    ]
    assert ours.calls[0].seconds >= 0.04
    assert "[Demo] tool no\\x1b[2J {} error in" in capsys.readouterr().err


async def test_a_rule_that_raises_does_not_let_the_call_run_and_a_timeout_holds():
    ran = []
    guarded = Tool(lambda: ran.append(1), name="guarded", approval=lambda: 1 / 0)
    slow = Tool(lambda: asyncio.sleep(100), name="slow", timeout=0.05)
    leaving = Tool(lambda: sys.exit(4), name="leaving")
    async with Client(mcp_server(guarded, slow, leaving)) as client:
        answers = [await client.call_tool(name, raise_on_error=False) for name in ("guarded", "slow", "leaving")]
    assert (ran, [answer.is_error for answer in answers]) == ([], [True] * 3)
    assert answers[1].meta["stepwell/outcome"] == "unknown"
