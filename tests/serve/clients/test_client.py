"""The shipped client and a server on a real socket, in one process."""

import asyncio
import contextlib
import json
import threading

import pytest

from stepwell import Agent, Tool, ToolContext
from stepwell.agent.hooks import Hooks
from stepwell.errors import Blocked, OutcomeUnknown, ToolError, UsageError
from stepwell.rpc import RpcError
from stepwell.serve import AgentServer
from stepwell.serve.clients import Client, Unreachable, add_rpc, request_response, request_stream
from stepwell.serve.clients.wire import CONFLICT, INVALID, NOT_FOUND
from tests.support.model_server import DONE, Raw, by_turn, chunk
from tests.support.processes import write
from tests.support.serving import hosted
from tests.support.tools import hanging_tool, logging_tool


@contextlib.asynccontextmanager
async def served(agent=None, **options):
    app = AgentServer(agent or Agent(), **options)
    add_rpc(app)
    async with hosted(app) as origin:
        yield f"ws{origin[4:]}/rpc"


def told(server):
    return [message["content"] for message in server.requests[-1]["messages"] if message["role"] == "tool"]


async def test_a_client_hears_its_parameters_as_they_are_written_and_a_server_tools_progress(server):
    heard, files, seen_half = [], {}, threading.Event()

    def build(context: ToolContext):
        context.progress("compiling", percent=50)
        return "built"

    @Tool(streamable=["text"])
    def save(path: str, text: str, context: ToolContext):
        """Save a file."""
        files[path] = text, context.deps, context.call_id
        return {"bytes": len(text)}

    def listen(event):
        heard.append(event)
        if event.type == "parameter_chunk" and event.name == "text":
            seen_half.set()

    def piece(**function):
        return chunk(tool_calls=[{"index": 0, "id": "w", "function": function}])

    halves = piece(name="save", arguments='{"path": "a.py", "text": "pri'), piece(arguments='nt()"}')
    slow = Raw([halves[0], lambda: seen_half.wait(60), halves[1], chunk("tool_calls"), DONE])
    server.script = [slow, ("build", {}), "Done.", "Again."]
    async with served(Agent(tools=[build])) as url, Client(url, tools=[save], deps="editor") as client:
        run = await client.run("Write it.", on_event=listen, files=[write("notes.txt", "be brief")])
        assert (await client.run("More.", conversation=run.conversation)).output == "Again."

    assert (run.status, run.output, told(server)) == ("finished", "Done.", ['{"bytes":7}', "built"])
    assert [event.text for event in heard if event.type == "parameter_chunk"] == ["a.py", "pri", "nt()"]
    assert [(event.text, event.data) for event in heard if event.type == "call_progress"] == [
        ("compiling", {"percent": 50})
    ]
    numbers = [event.seq for event in heard if hasattr(event, "seq")]
    assert numbers == list(range(1, len(numbers) + 1))
    started = next(event for event in heard if event.type == "call_started")
    assert files == {"a.py": ("print()", "editor", started.call_id)}
    assert server.requests[0]["tools"][1]["function"]["description"] == "Save a file."
    assert "be brief" in server.requests[0]["messages"][0]["content"]


async def test_the_user_is_asked_about_both_sides_calls_and_effects_keep_their_order(server):
    log, asked = [], []
    deploy, edit = (logging_tool(name, log, approval=True) for name in ("deploy", "edit"))
    calls = [("edit", {"n": 1}), ("deploy", {}), ("edit", {"n": 2}), ("edit", {"n": 3})]
    server.script = [calls, "Done."]

    async def ask(call):
        asked.append((call.name, call.reason))
        return {2: call.deny("Not that."), 3: call.approve({"n": 4})}.get(call.arguments.get("n"), call.approve())

    async with served(Agent(tools=[deploy])) as url, Client(url, tools=[edit], ask=ask) as client:
        assert (await client.run("Go.")).output == "Done."
    assert asked == [(name, "approval") for name, _ in calls]
    assert log == [("edit", {"n": 1}), "deploy", ("edit", {"n": 4})]
    assert told(server)[2] == "A person denied this call. Reason: Not that."
    assert told(server)[3] == '[The person who approved this call changed its arguments to {"n":4}]\ndone'


async def test_with_nobody_to_ask_the_run_waits_for_another_client(server):
    log = []
    tools = [logging_tool("edit", log, approval=True)]
    server.script = [[("edit", {"n": 1}), ("edit", {"n": 2})], "Done."]
    async with served() as url:
        async with Client(url, tools=tools) as client:
            run = await client.run("Go.")
        assert (run.status, [call.reason for call in run.pending], log) == ("paused", ["approval"] * 2, [])
        async with Client(url, tools=tools) as client:
            [found] = await client.request("run.list", status="paused")
            assert (await client.resume(found["id"], run.pending[1].approve())).status == "paused"
            assert log == []
            assert (await client.resume(run.id, run.pending[0].approve())).output == "Done."
            with pytest.raises(UsageError, match="not waiting"):
                await client.resume(run.id, run.pending[0].approve())
    assert log == [("edit", {"n": 1}), ("edit", {"n": 2})]


@pytest.mark.parametrize(
    ("options", "again", "result"),
    [
        ({"effect": "read"}, True, "done"),
        ({"effect": "idempotent"}, True, "done"),
        ({"on_unknown": "report"}, False, "may or may not"),
    ],
)
async def test_after_a_client_left_in_mid_call_only_a_harmless_one_runs_again_unasked(server, options, again, result):
    log, started = [], asyncio.Event()
    server.script = [("act", {}), "Done."]
    async with served() as url:
        async with Client(url, tools=[hanging_tool("act", started, **options)]) as first:
            running = asyncio.create_task(first.run("Go.", key="k"))
            await started.wait()
            running.cancel()
        async with Client(url, tools=[logging_tool("act", log, **options)]) as second:
            [waiting] = await second.request("run.list")
            assert (await second.resume(waiting["id"])).output == "Done."
    assert (bool(log), result in told(server)[0]) == (again, True)


async def test_a_write_that_may_have_happened_runs_again_only_when_told_and_only_once(server):
    log = []
    server.script = [("pay", {}), "Done."]
    async with (
        served() as url,
        Client(url, tools=[logging_tool("pay", log, result=OutcomeUnknown("no reply"))]) as client,
    ):
        run = await client.run("Go.")
        [first] = run.pending
        assert (first.reason, first.detail, log) == ("unknown", "OutcomeUnknown: no reply", ["pay"])
        with pytest.raises(UsageError, match="approve does not apply"):
            await client.resume(run.id, first.approve())
        [second] = (await client.resume(run.id, first.retry())).pending
        with pytest.raises(UsageError, match="tried since"):
            await client.resume(run.id, first.retry())
        await client.resume(run.id, second.deny("Stop."))
    assert log == ["pay", "pay"]
    assert "may or may not have taken effect" in told(server)[0]


async def test_of_many_clients_that_want_one_write_one_runs_it(server):
    log = []
    server.script = by_turn(("pay", {}), "Done.")
    tools = [logging_tool("pay", log, approval=True)]
    async with served() as url, contextlib.AsyncExitStack() as stack:
        run = await (await stack.enter_async_context(Client(url, tools=tools))).run("Go.")
        together = asyncio.Barrier(5)

        async def ask(call):
            if call.reason == "approval":
                await together.wait()
                return call.approve()
            return None

        clients = [await stack.enter_async_context(Client(url, tools=tools, ask=ask)) for _ in range(5)]
        ends = await asyncio.gather(*(client.resume(run.id) for client in clients))
    assert (log, "Done." in [end.output for end in ends]) == (["pay"], True)


async def test_only_the_client_that_began_a_call_is_told_yes_again(server):
    server.script = [("pay", {})]
    async with served() as url, Client(url, tools=[logging_tool("pay", [], approval=True)]) as client:
        run = await client.run("Go.")

        async def begin(attempt, claim):
            with contextlib.suppress(RpcError):
                call = {"run_id": run.id, "call_id": run.pending[0].id, "attempt": attempt, "claim": claim}
                return (await client.request("call.begin", **call))["attempt"]

        tries = [(0, "a"), (0, "a"), (0, "b"), (0, ""), (1, "b"), (0, "a"), (1, "a"), (1, "b")]
        assert [await begin(*each) for each in tries] == [1, 1, None, None, 2, None, None, 2]


async def test_the_model_is_told_of_each_way_that_a_call_fails(server):
    def typed(count: int):
        return count

    def screen(draft):
        if "secret" in draft.text:
            raise Blocked("it holds a secret")

    tools = [
        Tool(typed, approval=True),
        logging_tool("raises", [], result=ToolError("The file is locked.")),
        hanging_tool("slow", asyncio.Event(), effect="read", timeout=0.01),
        logging_tool("huge", [], result="x" * 20_000),
        logging_tool("leaks", [], result="the secret"),
    ]
    server.script = [[(tool.name, {"count": "many"} if tool.name == "typed" else {}) for tool in tools], "Oh."]
    heard = []
    async with (
        served(Agent(hooks=Hooks(after_result=screen)), max_body=10_000) as url,
        Client(url, tools=tools) as client,
    ):
        assert (await client.run("Go.", on_event=heard.append)).output == "Oh."
        with pytest.raises(UsageError, match="limit of 10,000 bytes"):
            await client.run("x" * 10_000)
    expected = [
        "invalid arguments for typed",
        "The file is locked.",
        "did not finish",
        "too large",
        "refused its result",
    ]
    assert all(part in text for part, text in zip(expected, told(server), strict=True)), told(server)
    assert {event.outcome for event in heard if event.type == "call_finished"} == {"error"}


async def test_a_client_may_run_an_agents_external_tool_and_never_replaces_another(server):
    log = []
    external = Tool(lambda path: None, name="open_file", description="The server's words.", external=True)
    helper = Agent(name="helper", tools=[external])
    agent = Agent(tools=[logging_tool("deploy", log), external, helper])
    server.script = [("helper", {"prompt": "Open."}), ("open_file", {"path": "a"}), "Opened.", "Done."]
    async with served(agent) as url:
        for name in ("deploy", "helper"):
            async with Client(url, tools=[logging_tool(name, log)]) as client:
                with pytest.raises(RpcError, match=f"The server has a tool named {name}"):
                    await client.run("Go.")
        async with Client(url, tools=[logging_tool("open_file", log, description="Mine.")]) as client:
            assert (await client.run("Go.")).output == "Done."
            assert len(await client.request("run.list")) == 1
    assert log == [("open_file", {"path": "a"})]
    assert server.requests[0]["tools"][1]["function"]["description"] == "The server's words."


async def test_another_user_cannot_see_take_or_answer_a_call(server):
    server.script = [("edit", {}), "Done."]
    async with served(tokens={"ann": "A", "bob": "B"}) as url:
        async with Client(url, token="A", tools=[logging_tool("edit", [], approval=True)]) as ann:
            run = await ann.run("Go.")
            call = {"run_id": run.id, "call_id": run.pending[0].id, "attempt": 0}
            tries = [(f"run.{verb}", {"run_id": run.id}) for verb in ("get", "follow", "resume", "cancel")]
            async with Client(url, token="B") as bob:
                assert await bob.request("run.list") == []
                for method, params in [*tries, ("call.begin", call), ("call.answer", call | {"verdict": "deny"})]:
                    with pytest.raises(RpcError) as refused:
                        await bob.request(method, **params)
                    assert refused.value.code == NOT_FOUND
            heard = []
            await ann.resume(run.id, run.pending[0].approve(), on_event=heard.append)
            assert [event.by for event in heard if event.type == "decision"] == ["ann"]
        for options, why in [
            ({}, "wants a token"),
            ({"token": "A", "headers": {"Origin": "http://a.example"}}, "refused"),
        ]:
            with pytest.raises(UsageError, match=why):
                await Client(url, **options).run("Go.")
    with pytest.raises(Unreachable, match="Is the server up"):
        await Client(url).run("Go.")


async def test_a_cancelled_runs_call_cannot_be_begun_until_it_is_resumed(server):
    log = []
    server.script = [("edit", {}), "Done."]
    async with served() as url, Client(url, tools=[logging_tool("edit", log, approval=True)]) as client:
        run = await client.run("Go.")
        assert (await client.cancel(run.id)).status == "cancelled"
        with pytest.raises(RpcError) as refused:
            await client.request("call.begin", run_id=run.id, call_id=run.pending[0].id, attempt=0)
        assert refused.value.code == CONFLICT
        again = await client.resume(run.id)
        assert (await client.resume(run.id, again.pending[0].approve())).output == "Done."


@pytest.mark.parametrize(
    ("tools", "why"),
    [
        ([{"name": "a b"}], "name"),
        ([{"name": "a"}, {"name": "a"}], "declared 2 times"),
        ([{"name": "a", "function": "os.system"}], "function"),
        ([{"name": "a", "parameters": {"properties": []}}], "not a JSON Schema"),
        ([{"name": "a", "parameters": {"required": 5}}], "not a JSON Schema"),
        ([{"name": "a", "parameters": {"type": "string"}}], '"type": "object"'),
        ([{"name": "a", "parameters": {"properties": {"b": True}}}], "an object for each"),
        ([{"name": "a", "parameters": {"pattern": "a{99999999999999999999}"}}], "too large"),
        ([{"name": "a", "streamable": ["b"]}], "no parameter 'b'"),
        ([{"name": f"t{number}"} for number in range(257)], "up to 256"),
    ],
)
async def test_a_bad_declaration_is_refused_and_starts_nothing(server, tools, why):
    async with served() as url, Client(url) as client:
        with pytest.raises(RpcError, match=why) as refused:
            await client.request("run.start", prompt="Go.", tools=tools)
        assert (refused.value.code, await client.request("run.list")) == (INVALID, [])


async def test_a_subclass_adds_methods(server, caplog):
    closed = asyncio.Event()

    class Editor(Agent):
        @request_response
        async def greet(self, times: int, context: ToolContext):
            if times < 0:
                raise ToolError("Ask for more.") if times == -1 else KeyError("/private/path")
            return {"text": f"{context.user} " * times}

        @request_stream
        async def ticks(self, count: int | None = None):
            try:
                for number in range(count or 1):
                    yield number
                if count is None:
                    await asyncio.Event().wait()
            finally:
                closed.set()

    async with served(Editor(), tokens={"ann": "A"}) as url, Client(url, token="A") as client:
        assert await client.request("greet", times=2) == {"text": "ann ann "}
        async with contextlib.aclosing(client.request_stream("ticks")) as ticks:
            assert await anext(ticks) == 0
        await closed.wait()
        assert [tick async for tick in client.request_stream("ticks", count=3)] == [0, 1, 2]
        for method, times, why in [
            ("greet", -1, "^Ask for more"),
            ("greet", -2, "^Internal error: KeyError$"),
            ("cancel", 0, "not found"),
        ]:
            with pytest.raises(RpcError, match=why):
                await client.request(method, times=times)
        assert list((await client.request("server.describe"))["methods"]) == ["greet", "ticks"]
    assert "/private/path" in caplog.text


async def test_a_bad_message_is_answered_and_the_next_is_read(server):
    from websockets.asyncio.client import connect

    async with served(max_body=1000) as url, connect(url) as socket:
        for message, code in [("{", -32700), (b"\xff", -32700), ("[]", -32600), ('"' + "x" * 1000 + '"', -32600)]:
            await socket.send(message)
            assert json.loads(await socket.recv())["error"]["code"] == code
        await socket.send('{"jsonrpc": "2.0", "id": 1, "method": "run.list"}')
        assert json.loads(await socket.recv())["result"] == []
