"""What servers and workers build on: queued runs, due runs, draining, and calls answered from outside."""

import asyncio
import threading

import pytest

from stepwell import Agent, Blocked, Hooks, Price, Tool, ToolContext, events
from stepwell.agent import entry, outside
from stepwell.agent.due import due_runs
from stepwell.agent.recorder import Recorder, load
from stepwell.errors import RunBusy, UsageError
from stepwell.messages import ToolSpec
from stepwell.testing import Scripted, call


async def due(agent):
    return [row.id for row in await due_runs(agent.open_journal())]


def unattended(agent, run_id, **options):
    return entry.resume(agent, agent.open_journal(), run_id, None, None, unattended=True, **options)


async def die_once(journal, run_id):
    recorder = Recorder(journal, run_id, await load(journal, run_id))
    recorder.record(events.RunResumed())
    await recorder.commit()


@Tool(approval=True)
def pay(amount: int) -> str:
    return f"paid {amount}"


async def test_a_submitted_run_is_stored_once_and_driven_later():
    drafts = []
    agent = Agent(Scripted("done"), hooks=Hooks(before_request=lambda draft: drafts.append(draft.prompt)))
    journal = agent.open_journal()
    for prompt in ("first", "second"):
        assert await entry.submit(agent, journal, prompt, {"run_id": "r", "conversation": "c"}) == "r"
    assert await due(agent) == ["r"]
    with pytest.raises(RunBusy, match="in progress"):
        await entry.submit(agent, journal, "next", {"conversation": "c"})
    with pytest.raises(UsageError, match="waits for a driver"):
        await agent.run("next", conversation="c")
    assert (await unattended(agent, "r")).output == "done"
    assert (drafts, await due(agent)) == (["first"], [])


async def test_a_blocked_prompt_is_not_queued():
    def refuse(draft):
        raise Blocked("no")

    agent = Agent(Scripted("done"), hooks=Hooks(before_request=refuse))
    run_id = await entry.submit(agent, agent.open_journal(), "secret", {})
    assert ((await unattended(agent, run_id)).error_kind, await due(agent)) == ("blocked", [])


@pytest.mark.parametrize("in_a_child", [False, True])
async def test_a_decision_makes_the_run_due_and_a_cancellation_undoes_that(in_a_child):
    agent = Agent(Scripted(*[call("pay", amount=1)] * 2, "done", "done"), tools=[pay], name="payer")
    if in_a_child:
        agent = Agent(Scripted(*[call("payer", prompt="pay")] * 2, "done", "done"), tools=[agent])
    runs = [await agent.run("pay") for _ in range(2)]
    assert ((await unattended(agent, runs[0].id)).status, await due(agent)) == ("paused", [])
    for run in runs:
        await outside.record_decision(None, agent.open_journal(), run.id, run.pending[0].approve(), None, None)
    assert await due(agent) == [run.id for run in runs]
    await agent.cancel(runs[1].id)
    assert [(await unattended(agent, run.id)).status for run in runs] == ["finished", "cancelled"]
    await outside.wake(agent.open_journal(), runs[1].id)
    assert (await unattended(agent, runs[1].id)).status == "finished"


@pytest.mark.parametrize(("deaths", "status"), [(2, "finished"), (3, "paused")])
async def test_a_run_that_keeps_killing_its_driver_is_paused(deaths, status):
    agent = Agent(Scripted("done"))
    run_id = await entry.submit(agent, agent.open_journal(), "go", {})
    for _ in range(deaths):
        await die_once(agent.open_journal(), run_id)
    run = await unattended(agent, run_id)
    assert (run.status, "died 3 times" in run.reason, await due(agent)) == (status, status == "paused", [])
    assert (await agent.resume(run_id)).status == "finished"


@pytest.mark.parametrize("in_a_child", [False, True])
async def test_a_drained_run_finishes_its_call_and_is_due(in_a_child):
    draining, done = threading.Event(), []

    @Tool
    def write() -> None:
        draining.set()
        done.append(1)

    agent = Agent(Scripted(call("write"), "done"), tools=[write], name="writer")
    if in_a_child:
        agent = Agent(Scripted(call("writer", prompt="write"), "done"), tools=[agent])
    run_id = await entry.submit(agent, agent.open_journal(), "go", {})
    assert (await unattended(agent, run_id, draining=draining)).status == "interrupted"
    assert await due(agent) == [run_id]
    assert ((await unattended(agent, run_id)).output, done) == ("done", [1])


async def test_a_write_cut_off_by_a_drain_is_unknown_and_the_run_is_not_cancelled():
    draining, started = threading.Event(), asyncio.Event()

    @Tool
    async def write() -> None:
        started.set()
        await asyncio.Event().wait()

    agent = Agent(Scripted(call("write"), "done"), tools=[write])
    run_id = await entry.submit(agent, agent.open_journal(), "go", {})
    task = asyncio.create_task(unattended(agent, run_id, draining=draining))
    await started.wait()
    draining.set()
    task.cancel()
    await asyncio.wait([task])
    assert [(each.reason, each.detail) for each in (await unattended(agent, run_id)).pending] == [
        ("unknown", "its process shut down while it ran")
    ]


async def test_an_external_tool_gets_its_result_from_outside():
    @Tool(external=True)
    def ask(question: str) -> str:
        raise AssertionError

    agent = Agent(Scripted(call("ask", question="Which?"), "done"), tools=[ask])
    run = await agent.run("go")
    assert (run.pending[0].reason, run.pending[0].arguments) == ("input", {"question": "Which?"})
    with pytest.raises(UsageError, match="waits for input, so approve does not apply"):
        await agent.resume(run.id, run.pending[0].approve())
    assert (await agent.resume(run.id, run.pending[0].result("Blue"))).messages[-2].text == "Blue"


async def test_tools_and_their_children_see_who_asks():
    seen = []

    @Tool
    def look(context: ToolContext) -> None:
        seen.append((context.user, context.session == "talk", context.metadata))

    inner = Agent(Scripted(call("look"), "done"), tools=[look], name="inner")
    agent = Agent(Scripted(call("look"), call("inner", prompt="look"), "done"), tools=[look, inner])
    await agent.run("go", owner="ana", conversation="talk", metadata={"plan": "pro"})
    assert seen == [("ana", True, {"plan": "pro"})] * 2


async def test_a_clients_tools_come_back_from_the_journal():
    schema = {"type": "object", "properties": {"path": {"type": "string"}}}
    agent = Agent(Scripted(call("edit", path="a"), call("submit", path="b")))
    declared = [ToolSpec("edit", "Edit.", schema), ToolSpec("submit", "End.", schema, task="exit")]
    run = await agent.run("go", client_tools=declared)
    run = await agent.resume(run.id, run.pending[0].error("read-only"))
    assert (run.messages[2].text, run.messages[2].is_error) == ("read-only", True)
    assert (await agent.resume(run.id, run.pending[0].result("sent"))).output == "sent"
    with pytest.raises(UsageError, match="Two tools are named 'pay'"):
        await Agent(Scripted(), tools=[pay]).run("go", client_tools=[ToolSpec("pay", "", schema)])


async def test_a_costly_run_warns_once(caplog):
    script = Scripted(call("pay", amount=1), "done")
    agent = Agent(script, tools=[pay], warn_cost=0.001, price=Price(input=1000, output=1000))
    run = await agent.run("go")
    assert (await agent.resume(run.id, run.pending[0].approve())).status == "finished"
    assert caplog.text.count("passes its warning at $0.001") == 1
