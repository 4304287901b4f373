"""Agents, tools and messages that were written for pydantic-ai."""

import asyncio
import copy
import functools
import subprocess
import sys
from dataclasses import dataclass
from decimal import Decimal

import pydantic_ai as sdk
import pytest
from pydantic import BaseModel
from pydantic_ai import ModelRetry, RunContext, UsageLimits
from pydantic_ai.capabilities import Thinking
from pydantic_ai.exceptions import ApprovalRequired, ModelAPIError, UnexpectedModelBehavior, UsageLimitExceeded
from pydantic_ai.messages import ModelMessagesTypeAdapter, ModelResponse, TextPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.test import TestModel as EchoModel
from pydantic_ai.providers.openai import OpenAIProvider

import stepwell
from aixtools.agents.agent import get_agent, run_agent
from aixtools.agents.foreign import as_stepwell_agent
from stepwell.errors import RunIncomplete, UsageError
from tests.support.model_server import CUT, Raw, by_turn, chunk, error
from tests.support.processes import stepwell_json, write


@dataclass
class Shop:
    owner: str


class City(BaseModel):
    name: str


def add(a: int, b: int) -> int:
    return a + b


def greet(ctx: RunContext[Shop], greeting: str) -> str:
    """Greet the owner.

    Args:
        greeting: What to say first.
    """
    return f"{greeting} {ctx.deps.owner}"


def model_at(server, **options):
    return OpenAIChatModel("m", provider=OpenAIProvider(base_url=server.url, api_key="k"), **options)


def said(server, role="tool"):
    return [message["content"] for message in server.requests[-1]["messages"] if message["role"] == role]


async def test_a_pydantic_ai_agent_becomes_one_with_a_journal(server):
    agent = sdk.Agent(
        model_at(server),
        name="clerk",
        system_prompt=["One.", "Two."],
        instructions="Three.",
        tools=[greet],
        toolsets=[sdk.FunctionToolset([add])],
        output_type=City,
        model_settings={"temperature": 0.5, "stop_sequences": ["x"], "presence_penalty": 1},
    )
    asked = []

    @agent.system_prompt
    def once():
        asked.append("once")
        return "Four."

    @agent.instructions
    async def each_time(ctx: RunContext[Shop]):
        return f"{ctx.deps.owner} asks {ctx.prompt} at step {ctx.run_step}."

    server.script = [[("greet", {"greeting": "Hi"}), ("add", {"a": 1, "b": 2})], ("final_result", {"name": "Oslo"})]
    made = as_stepwell_agent(agent)
    run = await made.run("where", deps=Shop("Ada"))
    assert (type(made), as_stepwell_agent(made), made.name) == (stepwell.Agent, made, "clerk")
    assert (run.output, said(server), asked) == (City(name="Oslo"), ["Hi Ada", "3"], ["once"])
    assert said(server, "system") == ["One.\n\nTwo.\n\nThree.\n\nFour.\n\nAda asks where at step 2."]
    assert server.requests[0].items() >= {"temperature": 0.5, "stop": ["x"], "presence_penalty": 1}.items()
    parameters = server.requests[0]["tools"][0]["function"]["parameters"]
    assert parameters["properties"] == {"greeting": {"description": "What to say first.", "type": "string"}}
    assert stepwell_json("runs")[0]["output"] == {"name": "Oslo"}


async def test_run_agent_takes_one_and_honours_its_overrides(server):
    agent = sdk.Agent(model_at(server), tools=[greet])
    with agent.override(model=EchoModel(), deps=Shop("Bo"), instructions="Be brief."):
        output, _ = await run_agent(agent, "hi", deps=Shop("Ada"))
        assert as_stepwell_agent(agent).instructions == "Be brief."
    assert (output, server.requests) == ('{"greet":"a Bo"}', [])
    assert (await run_agent(sdk.Agent(), "hi"))[0] == "OK"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("the capability Thinking", {"capabilities": [Thinking()]}),
        ("end_strategy", {"end_strategy": "early"}),
        ("validation_context", {"validation_context": 1}),
        ("max_concurrency", {"max_concurrency": 2}),
        ("max_tool_concurrency", {"max_tool_concurrency": 2}),
        ("metadata", {"metadata": {"a": 1}}),
        ("prepare", {"tools": [sdk.Tool(add, prepare=lambda ctx, definition: definition)]}),
        ("strict", {"tools": [sdk.Tool(add, strict=True)]}),
        ("defer_loading", {"tools": [sdk.Tool(add, defer_loading=True)]}),
        ("a function that makes a toolset", {"toolsets": [lambda ctx: None]}),
        ("NativeOutput", {"output_type": sdk.NativeOutput(City)}),
        ("name in ToolOutput", {"output_type": sdk.ToolOutput(City, name="city")}),
        ("the output function add", {"output_type": [City, add]}),
        ("DeferredToolRequests", {"output_type": [str, sdk.DeferredToolRequests]}),
        ("a function in model_settings", {"model_settings": lambda ctx: {}}),
        ("anthropic_thinking", {"model_settings": {"anthropic_thinking": {}}}),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(name, options):
    with pytest.raises(UsageError, match=f"cannot honour {name}"):
        as_stepwell_agent(sdk.Agent(**options))
    with pytest.raises(UsageError, match="cannot honour"):
        get_agent(**options)


async def test_other_refusals(server):
    for name, options in {"deferred_tool_results": {"deferred_tool_results": {}}, "colour": {"colour": 0}}.items():
        with pytest.raises(UsageError, match=f"cannot honour {name}"):
            await get_agent().run("hi", **options)
    with pytest.raises(UsageError, match="cannot honour ImageUrl"):
        await get_agent().run(["hi", sdk.ImageUrl(f"{server.url}/a.png")])
    with pytest.raises(UsageError, match=r"agent\.iter .* Use run_agent"):
        get_agent().iter("hi")
    with pytest.raises(UsageError, match="The agent is a str"):
        as_stepwell_agent("agent")
    with pytest.raises(UsageError, match="Item 1 of message_history is a dict"):
        await get_agent().run("hi", message_history=[{"role": "user"}])
    assert server.requests == []


async def test_decorators_deps_and_retries(server):
    agent = get_agent(system_prompt="Hello.", deps_type=Shop)
    seen = []

    @agent.tool(retries=2)
    async def stock(ctx: RunContext[Shop], city: City) -> int:
        seen.append((ctx.retry, ctx.last_attempt, ctx.tool_name, ctx.prompt, len(ctx.messages), ctx.usage.requests))
        if city.name != "Oslo":
            raise ModelRetry("Only Oslo.")
        return 7

    @agent.tool_plain
    def flaky():
        try:
            raise ConnectionError
        except ConnectionError as error:
            raise ModelRetry("Try later.") from error

    @agent.instructions
    def owner(ctx):
        return ctx.deps.owner

    @agent.system_prompt(dynamic=True)
    def count():
        return f"Seen {len(seen)}."

    server.script = [*(("stock", {"name": name}) for name in ("Rome", "Bern", "Oslo")), ("flaky", {}), "Done"]
    result = await agent.run("count", deps=Shop("Ada"))
    assert seen == [(n, n == 2, "stock", "count", 2 * n + 2, n + 1) for n in range(3)]
    assert said(server) == [*["Error from stock: Only Oslo."] * 2, "7", "Error from flaky: Try later."]
    assert said(server, "system") == ["Hello.\n\nAda\n\nSeen 3."]
    assert (result.output, result.usage.requests, result.usage().tool_calls) == ("Done", 5, 1)
    assert copy.deepcopy(agent.instructions) == "Hello."


async def test_failures_are_pydantic_ais_errors_and_name_the_run(server):
    server.script = lambda body: ("add", {"a": "x"})
    with pytest.raises(UnexpectedModelBehavior, match="stepwell resume") as caught:
        await get_agent(tools=[sdk.Tool(add)]).run("go")
    assert isinstance(caught.value, RunIncomplete)
    assert caught.value.run_id == stepwell_json("runs")[0]["id"]
    assert "a: Input should be a valid integer" in said(server)[0]
    server.script = [error(400, "bad")] * 2
    with pytest.raises(ModelAPIError, match="bad"):
        await run_agent(get_agent(), "go")
    assert [event.type async for event in get_agent().stream("go")][-1] == "run_failed"


@pytest.mark.parametrize(
    ("limits", "requests", "calls"),
    [
        ({"request_limit": 2}, 2, 2),
        ({"tool_calls_limit": 2}, 3, 2),
        ({"tool_calls_limit": 0}, 1, 0),
        ({"input_tokens_limit": 25}, 3, 3),
        ({"output_tokens_limit": 9}, 2, 2),
        ({"total_tokens_limit": 14}, 1, 1),
        ({"per_request_input_tokens_limit": 9}, 1, 1),
        ({"cost_limit": Decimal("0.0001")}, 2, 2),
    ],
)
async def test_usage_limits(server, limits, requests, calls):
    made = []
    server.script = lambda body: ("tick", {})
    agent = get_agent("openai:gpt-4o", tools=[sdk.Tool(lambda: made.append(1), name="tick")])
    with pytest.raises(UsageLimitExceeded):
        await run_agent(agent, "go", usage_limits=UsageLimits(**limits))
    assert (len(server.requests), len(made), agent.max_steps) == (requests, calls, 50)


async def test_a_limit_holds_for_the_last_reply_and_for_delegated_runs(server):
    async def ask(ctx: RunContext) -> str:
        return (await get_agent().run("inner", usage=ctx.usage)).output

    with pytest.raises(UsageLimitExceeded, match="output_tokens_limit of 4"):
        await get_agent().run("go", usage_limits=UsageLimits(output_tokens_limit=4))
    server.script = [("ask", {}), "Inner", "Outer"] * 2
    assert (await get_agent(tools=[ask]).run("go")).usage.input_tokens == 30
    with pytest.raises(UsageLimitExceeded):
        await get_agent(tools=[ask]).run("go", usage_limits=UsageLimits(input_tokens_limit=25))


async def test_history_goes_round_as_objects_and_as_json(server):
    server.script = [("add", {"a": 1, "b": 2}), "Three.", "Yes.", "Sure.", "Fine."]
    agent = get_agent(system_prompt="Hello.", tools=[add])
    first = await agent.run("Add")
    assert [message.kind for message in first.all_messages()] == ["request", "response"] * 2
    assert first.response.text == "Three."
    second = await agent.run("Sure?", message_history=ModelMessagesTypeAdapter.validate_json(first.all_messages_json()))
    assert [each["content"] for each in server.requests[-1]["messages"]] == [
        "Hello.",
        "Add",
        None,
        "3",
        "Three.",
        "Sure?",
    ]
    assert [message.parts[0].content for message in second.new_messages()] == ["Sure?", "Yes."]
    third = await agent.run("Really?", conversation_id=second.conversation_id)
    assert (len(third.all_messages()), len(third.new_messages())) == (8, 2)
    await agent.run(message_history=third.all_messages()[:-1])
    assert said(server, "user") == ["Add", "Sure?", "Really?"]


async def test_a_history_that_pydantic_ai_wrote(server):
    def picky(ctx: RunContext):
        if not ctx.retry:
            raise ModelRetry("Again.")
        return {"ok": True}

    theirs = await sdk.Agent(EchoModel(), system_prompt=["Old.", "Kept."], tools=[picky]).run("first")
    await run_agent(get_agent(system_prompt="Kept."), "second", message_history=theirs.all_messages())
    assert said(server, "system") == ["Old.\n\nKept."]
    assert [text[:11] for text in said(server)][1] == '{"ok":true}'
    assert (said(server)[0][:6], said(server, "user")) == ("Again.", ["first", "second"])


async def test_arguments_of_one_run_leave_the_agent_as_it_was(server):
    agent = get_agent(model_settings={"temperature": 1, "seed": 3, "top_k": 2})
    server.script = [("final_result", {"name": "Oslo"}), "OK"]
    result = await agent.run(
        ["Look", sdk.BinaryContent(b"png", media_type="image/png")],
        model="openai:other",
        model_settings={"temperature": 0, "frequency_penalty": 1, "thinking": "low"},
        output_type=sdk.ToolOutput(City),
        instructions="Now.",
        toolsets=[sdk.FunctionToolset([add])],
    )
    wanted = {"model": "other", "temperature": 0, "seed": 3, "top_k": 2, "frequency_penalty": 1}
    assert server.requests[0].items() >= (wanted | {"reasoning_effort": "low"}).items()
    assert (result.output, said(server, "system"), len(server.requests[0]["tools"])) == (City(name="Oslo"), ["Now."], 2)
    assert said(server, "user")[0][1]["image_url"]["url"] == "data:image/png;base64,cG5n"
    await agent.run(prompt="plain")
    assert (server.requests[1]["model"], server.requests[1]["temperature"]) == ("test", 1)
    assert ("tools" not in server.requests[1], said(server, "system")) == (True, [])


def test_model_objects_run_sync_and_override(server):
    agent = get_agent(
        FunctionModel(lambda messages, info: ModelResponse([TextPart(str(info.model_settings["top_k"]))]))
    )
    assert agent.run_sync("hi", model_settings={"top_k": 4}).output == "4"
    assert not agent.model.settings
    with agent.override(model=EchoModel(custom_output_text="Mine")):
        assert (agent.run_sync("hi").output, get_agent().run_sync("hi").output) == ("Mine", "OK")
    assert get_agent("test").run_sync("hi").output == "success (no tool calls)"


def test_overridden_deps_beat_those_of_the_run():
    agent = get_agent("test", tools=[greet])
    with agent.override(deps=Shop("Bo")):
        assert agent.run_sync("hi", deps=Shop("Ada")).output == '{"greet":"a Bo"}'
    assert agent.run_sync("hi", deps=Shop("Ada")).output == '{"greet":"a Ada"}'


async def test_methods_partials_and_hints_in_quotes(server):
    class Till:
        def open(self, ctx: "RunContext[Shop]"):
            return ctx.deps.owner

    def name_of(prefix, city: "City"):
        """Name a city."""
        return prefix + city.name

    server.script = [[("open", {}), ("name_of", {"city": {"name": "Oslo"}})], "Done"]
    await get_agent(tools=[Till().open, functools.partial(name_of, "In ")]).run("go", deps=Shop("Ada"))
    assert (said(server), server.requests[0]["tools"][1]["function"]["description"]) == (
        ["Ada", "In Oslo"],
        "Name a city.",
    )


async def test_a_tool_is_held_to_its_own_retries(server):
    server.script = lambda body: ("add", {})
    with pytest.raises(UnexpectedModelBehavior, match=r"add used up its retries \(1\)"):
        await get_agent(tools=[sdk.Tool(add, max_retries=1)], retries=5).run("go")
    assert len(server.requests) == 2


async def test_an_external_tool_waits_for_its_result(server):
    agent = get_agent(toolsets=[sdk.ExternalToolset([sdk.ToolDefinition(name="locate")])])
    server.script = [("locate", {}), "Done"]
    waiting = await agent.run("go", on_event=None)
    assert (await agent.resume(waiting.id, waiting.pending[0].result("Oslo"))).output == "Done"
    assert said(server) == ["Oslo"]


@pytest.mark.real_model
@pytest.mark.slow
async def test_a_real_model_calls_a_tool_that_reads_its_deps():
    def stock_level(ctx: RunContext[dict], item: str) -> int:
        """Get how many of an item are in stock."""
        return ctx.deps[item.lower().rstrip("s")]

    agent = get_agent("local", tools=[stock_level], model_settings={"temperature": 0, "max_tokens": 60})
    assert "417" in (await agent.run("How many bolts are in stock?", deps={"bolt": 417})).output


async def test_output_validators(server):
    agent = get_agent(output_type=[City, int])

    @agent.output_validator
    def capital(ctx: RunContext[str], output):
        if output == 5:
            raise ModelRetry(f"Name a city of {ctx.deps}.")
        return City(name=output.name.upper())

    server.script = by_turn(("final_result", {"response": 5}), ("final_result", {"response": {"name": "Oslo"}}))
    assert (await agent.run("go", deps="Norway")).output == City(name="OSLO")
    assert "Name a city of Norway." in said(server, "user")[-1]
    with pytest.raises(UsageError, match="the change that capital makes"):
        await stepwell.Agent.run(agent, "go")


@pytest.mark.parametrize("way", ["flag", "raised", "toolset"])
async def test_approval_pauses_the_run(server, way):
    paid = []

    def pay(ctx: RunContext):
        if way == "raised" and not ctx.tool_call_approved:
            raise ApprovalRequired
        paid.append(1)

    toolset = sdk.FunctionToolset([sdk.Tool(pay, requires_approval=way == "flag")])
    agent = get_agent(toolsets=[toolset.approval_required() if way == "toolset" else toolset])
    server.script = [("pay", {}), "Paid"]
    with pytest.raises(RunIncomplete, match="pay needs approval") as caught:
        await agent.run("go")
    waiting = await agent.resume(caught.value.run_id)
    assert paid == []
    assert ((await agent.resume(waiting.id, waiting.pending[0].approve())).output, paid) == ("Paid", [1])


async def test_wrapped_toolsets_validators_and_rich_results(server):
    def positive(ctx, a, b):
        if a < 0:
            raise ModelRetry("Only positive numbers.")

    def photo():
        return sdk.ToolReturn("taken", content=["Here:", sdk.BinaryContent(b"png", media_type="image/png")])

    checked = sdk.Tool(add, args_validator=positive)
    inner = sdk.FunctionToolset([checked, greet, photo], instructions=lambda ctx: f"Serve {ctx.deps.owner}.")
    toolset = inner.filtered(lambda ctx, tool: tool.name != "photo").prefixed("shop")
    calls = [("shop_greet", {"greeting": "Hi"}), *((name, {"a": -1, "b": 1}) for name in ("add", "shop_add"))]
    server.script = [[*calls, ("photo", {})], "Done"]
    await run_agent(get_agent(tools=[checked, photo], toolsets=[toolset]), "go", deps=Shop("Ada"))
    assert [tool["function"]["name"] for tool in server.requests[0]["tools"]] == [
        "add",
        "photo",
        "shop_add",
        "shop_greet",
    ]
    assert said(server)[:3] == [
        "Hi Ada",
        *(f"Error from {name}: Only positive numbers." for name in ("add", "shop_add")),
    ]
    assert said(server)[3].startswith("taken\nHere:")
    assert ("cG5n" in str(said(server, "user")), said(server, "system")) == (True, ["Serve Ada."])
    with pytest.raises(UsageError, match=r"cannot honour ctx\.deps"):
        await get_agent(toolsets=[inner.filtered(lambda ctx, tool: ctx.deps.owner)]).run("go", deps=Shop("Ada"))


@pytest.mark.parametrize("wrapped", [False, True])
async def test_a_write_that_times_out_is_not_tried_again(server, wrapped):
    async def hang():
        await asyncio.Event().wait()

    toolset = sdk.FunctionToolset([hang], timeout=0.01)
    server.script = [("hang", {})]
    with pytest.raises(RunIncomplete, match="outcome of hang is unknown"):
        await get_agent(toolsets=[toolset.renamed({}) if wrapped else toolset]).run("go")


async def test_run_stream(server):
    server.script = lambda body: ["One", " two"]
    async with get_agent().run_stream("go") as result:
        assert [text async for text in result.stream_text()] == ["One", "One two"]
        assert (await result.get_output(), len(result.all_messages())) == ("One two", 2)
    async with get_agent().run_stream("go") as result:
        assert [text async for text in result.stream_text(delta=True)] == ["One", " two"]
    server.script = [Raw([chunk(content="Half"), 0.05, CUT]), "Whole"]
    async with get_agent().run_stream("go") as result:
        assert [text async for text in result.stream_text()][-1] == "Whole"


def test_the_command_line_resumes_such_an_agent(server):
    program = """
        from pydantic_ai import Tool
        from aixtools.agents.agent import get_agent

        agent = get_agent(tools=[Tool(lambda: "paid", name="pay", requires_approval=True)])
    """
    server.script = [("pay", {}), "Paid"]
    assert stepwell_json("run", "go", "--agent", f"{write('shop.py', program)}:agent", expect=3)["status"] == "paused"
    assert stepwell_json("resume", "last", "--approve")["output"] == "Paid"


def test_a_program_needs_no_extra(server):
    program = """
        import sys
        sys.modules |= dict.fromkeys("pydantic_ai starlette uvicorn mcp fastmcp httpx2 anyio numpy pandas".split())
        import aixtools.utils.config_util, aixtools.utils.persisted_dict, aixtools.utils.utils
        from aixtools.agents.agent import get_agent

        agent = get_agent(instructions=lambda: "Be brief.")

        @agent.tool_plain
        def ping():
            return "pong"

        print(agent.run_sync("b", message_history=agent.run_sync("a").all_messages()).output)
    """
    server.script = [("ping", {}), "First", "Second"]
    assert subprocess.check_output([sys.executable, write("main.py", program)], text=True) == "Second\n"
    assert (said(server), said(server, "user")) == (["pong"], ["a", "b"])
