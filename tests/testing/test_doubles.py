import asyncio
import datetime
import os
from pathlib import Path

import pytest

from stepwell import Agent, Tool, ToolContext, ToolError
from stepwell.errors import UsageError
from stepwell.testing import MockTool, Recording, ResponseCache, Scripted, call, crash_test, mock_agent, override_model
from tests.support.model_server import by_turn
from tests.support.tools import logging_tool, results


async def test_a_mock_tool_maps_responses_and_records_calls():
    @Tool(approval=lambda city: city == "Rome")
    def book(city: str, day: datetime.date):
        """Book it."""

    calculator = MockTool("calculator", response_map={"2+2": 4, "1/0": ToolError("undefined")})
    booking = MockTool(book, response="full", response_map={("Oslo", "2026-01-02"): "booked"})
    calls = [call("calculator", input=text) for text in ("2+2", "1/0", "3+3")]
    calls += [call("book", day="2026-01-02", city=city) for city in ("Oslo", "Bern")]
    run = await Agent(Scripted(calls, call("book", city="Rome", day="x")), tools=[calculator, booking]).run("go")
    assert [text.removeprefix("Error from calculator: ")[:24] for text in results(run)] == [
        *("4", "undefined", "The mock has no response", "booked", "full")
    ]
    assert (booking.spec, booking.calls[1]["city"], run.status) == (book.spec, "Bern", "paused")
    assert calculator("2+2") == 4


async def test_an_override_reaches_sub_agents_and_no_other_task():
    agent = Agent(Scripted("own"), tools=[Agent("openai:no-key", name="clerk")])
    outside = asyncio.create_task(agent.run("go"))
    with override_model(Scripted(call("clerk", prompt="x"), "child", "parent")):
        run = await agent.run("go")
    assert (results(run), run.output, (await outside).output) == (["child"], "parent", "own")


async def test_the_cache_is_keyed_on_the_whole_request_and_outlives_the_process(server):
    server.script = by_turn(("get", {}), "ok")

    async def asked(model=None, result="a", **changes):
        before = len(server.requests)
        agent = Agent(ResponseCache(model, "cache.jsonl"), tools=[logging_tool("get", [], result=result)], **changes)
        assert (await agent.run("go")).output == "ok"
        return len(server.requests) - before

    assert [await asked(), await asked(), await asked(result="b"), await asked("openai:other")] == [2, 0, 1, 2]
    assert [await asked(instructions="x"), await asked(model_settings={"seed": 1})] == [2, 2]
    assert await asked(model_settings={"max_retries": 0}) == 0


async def test_a_mock_agent_does_what_the_recorded_one_did():
    log = []
    agent = Agent(
        Scripted(call("pay"), call("final_result", response=7)), tools=[logging_tool("pay", log)], output_type=int
    )
    await agent.run("go")
    (await Recording.of(agent.open_journal())).save("run.jsonl")
    for mock in (mock_agent("run.jsonl"), mock_agent("run.jsonl", output_type=int)):
        runs = await asyncio.gather(mock.run("anything"), mock.run("at all"))
        assert [(run.output, results(run)[0]) for run in runs] == [(7, "done")] * 2
    assert log == ["pay"]


@pytest.mark.parametrize(("effect", "keyed"), [("write", False), ("idempotent", True), ("idempotent", False)])
async def test_crashing_everywhere_finds_a_tool_that_lies_about_its_effect(effect, keyed):
    charges = {}

    @Tool(effect=effect, approval=True)
    def charge(context: ToolContext):
        charges[context.call_id if keyed else len(charges)] = 5

    def charged_once(run):
        assert len(charges) == 1, "charged twice"

    clerk = Agent(Scripted(call("charge"), "charged"), name="clerk", tools=[charge])
    agent = Agent(Scripted([call("look"), call("clerk", prompt="x")], "ok"), tools=[logging_tool("look", []), clerk])
    crashing = crash_test(agent, "go", reset=charges.clear, check=charged_once)
    if effect == "idempotent" and not keyed:
        with pytest.raises(AssertionError, match=r"\(call_started\) and what it led to: charged twice"):
            await crashing
    else:
        assert await crashing > 40


async def test_a_cached_reply_hides_a_secret_on_disk_and_gets_it_back():
    os.environ["DB_PASSWORD"] = "8473920115"
    for model in (Scripted("Use 8473920115."), Scripted()):
        assert (await Agent(ResponseCache(model, "cache.jsonl")).run("go")).output == "Use 8473920115."
    assert "8473920115" not in Path("cache.jsonl").read_text()


async def test_a_step_that_is_neither_text_nor_a_call_is_named():
    with pytest.raises(UsageError, match="holds a dict"):
        await Agent(Scripted({"answer": 1})).run("go")
