import asyncio
import dataclasses
import datetime
import json
import subprocess
import time
import uuid

import pytest
from pydantic import BaseModel

import stepwell
from stepwell import Agent, OutcomeUnknown, Tool, ToolContext, Workflow, workflow
from stepwell.agent.due import due_runs
from stepwell.errors import ModelError, RunIncomplete, UsageError
from stepwell.testing import Recording, Scripted, call, crash_test, override_model, replay
from stepwell.workflow import execution


class Order(BaseModel):
    id: int
    placed: datetime.date
    tags: set[str] = set()


@dataclasses.dataclass
class Parcel:
    order: Order
    label: bytes


class OutOfStock(Exception):
    def __init__(self, item, *, left):
        super().__init__(f"only {left} of {item}")
        self.item, self.left, self.api_key = item, left, "hidden"


ORDER = Order(id=7, placed=datetime.date(2026, 1, 2), tags={"a", "b", "c"})
ODD = Order(id=1, placed=ORDER.placed, tags={"\ud800"})


@pytest.fixture
def done():
    return []


@pytest.fixture
def note(done):
    @Tool
    def note(text: str) -> str:
        done.append(text)
        return text.upper()

    return note


async def answered(flow, *arguments, answer="yes"):
    """Runs a workflow that asks once, so that it goes through its earlier steps twice."""
    run = await flow.run(*arguments)
    assert run.status == "paused", run.error
    return await flow.resume(run.id, run.pending[0].result(answer))


async def stored(flow, run, kind):
    return [event for event in await flow.open_journal().events(run.id) if event.type == kind]


async def test_results_come_back_typed_and_steps_run_once(done):
    seen = []

    @Tool
    def pack(order: Order, context: ToolContext) -> Parcel:
        done.append(context.call_id)
        return Parcel(order, b"\xff\0")

    @Workflow
    async def ship(order: Order) -> list[Order]:
        seen.append((await pack(order), await workflow.now(), await workflow.random(), await workflow.uuid()))
        return [order] * await workflow.ask("How many?", int)

    assert (await answered(ship, ORDER, answer="2")).output == [ORDER, ORDER]
    assert (len(done), seen[0][0], seen[0]) == (1, Parcel(ORDER, b"\xff\0"), seen[1])
    assert [type(each) for each in seen[0][1:]] == [datetime.datetime, float, uuid.UUID]


async def test_a_lone_surrogate_survives_in_arguments_results_and_output():
    @Tool
    def same(order: Order) -> Order:
        return order

    @Workflow
    async def flow(order: Order) -> list[Order]:
        return [await same(order)]

    assert await flow(ORDER) == [ORDER]
    assert (await flow(ODD))[0].tags <= {"\ud800", "?"}


@pytest.mark.parametrize("value", ["", "5", 'a\0"\ud800', 5, None, [1.5, {"a": "\ud800"}], True])
async def test_an_unannotated_result_keeps_its_json_type(value):
    give = Tool(lambda: value, name="give")

    @Workflow
    async def flow():
        given = await give()
        await workflow.ask("Go on?")
        return given

    assert (await answered(flow)).output == value


@pytest.mark.parametrize(
    "error",
    [
        KeyError("a"),
        OutOfStock("tea", left=2),
        FileNotFoundError(2, "No such file", "a.txt"),
        json.JSONDecodeError("Bad", "{", 1),
        UnicodeDecodeError("utf-8", b"\xff", 0, 1, "bad"),
        subprocess.CalledProcessError(3, ["ls", "-l"]),
    ],
    ids=lambda error: type(error).__name__,
)
async def test_a_recorded_error_is_raised_again_as_its_class(error):
    caught, tries = [], []

    @Tool
    def fail() -> None:
        tries.append(1)
        raise error

    @Workflow
    async def flow():
        try:
            await fail()
        except type(error) as again:
            caught.append((str(again), *(getattr(again, name, None) for name in ("left", "errno", "returncode"))))
        await workflow.ask("Go on?")

    run = await answered(flow)
    expected = (str(error), *(getattr(error, name, None) for name in ("left", "errno", "returncode")))
    assert (run.status, tries, caught) == ("finished", [1], [expected] * 2)
    assert "hidden" not in str(await stored(flow, run, "call_finished"))


async def test_an_error_fails_the_run_at_its_line_and_reaches_whoever_called():
    @Workflow
    async def inner(item: str):
        raise OutOfStock(item, left=0)

    @Workflow
    async def outer():
        try:
            await inner("tea")
        except OutOfStock as error:
            return error.item

    run = await inner.run("tea")
    assert run.error == f"OutOfStock: only 0 of tea ({__file__}, line {inner._code.entry.__code__.co_firstlineno + 2})"
    assert await outer() == "tea"
    with pytest.raises(OutOfStock):
        await inner("tea")


@pytest.mark.parametrize("how", ["dropped", "kept", "used", "map"])
async def test_a_call_that_is_never_awaited_fails_the_run_at_its_line(note, done, how):
    kept = []

    @Workflow
    async def flow():
        result = workflow.map(note, "a") if how == "map" else note("forgotten")
        if how == "kept":
            return kept.append(result)
        if how == "used":
            return result.lower()
        del result
        return await note("later")

    run = await flow.run()
    assert (run.status, done) == ("failed", [])
    assert f"{__file__}, line {flow._code.entry.__code__.co_firstlineno + 2}: " in run.error
    assert "was never awaited" in run.error


@pytest.mark.parametrize(
    ("change", "where"),
    [
        ("argument", 'Step 1 (event 4) was note(text="a"), and'),
        ("order", 'now calls note(text="b")'),
        ("removed", "Step 2 (event 7)"),
        ("returns early", 'Step 2 (event 7) was note(text="b"), and the code no longer reaches it'),
        ("in branches", 'Step 1 (event 4) was note(text="a"), and the code no longer reaches it'),
    ],
)
async def test_changed_code_stops_before_it_repeats_or_mixes_up_anything(note, done, change, where, monkeypatch):
    monkeypatch.setattr(execution, "CATCH_UP_PATIENCE", 0.05)
    version = None

    async def one(text):
        return await note(text)

    @Workflow
    async def flow():
        texts = {"argument": "xb", "order": "ba", "removed": "a", "returns early": "a"}.get(version, "ab")
        if version == "in branches":
            await asyncio.gather(*map(one, texts))
        else:
            for text in texts:
                await note(text)
        return None if version == "returns early" else await workflow.ask("Go on?")

    run = await flow.run()
    version = change
    failed = await flow.resume(run.id, run.pending[0].result("yes"))
    assert (failed.error_kind, where in failed.error, done) == ("diverged", True, ["a", "b"]), failed.error
    version = None
    assert ((await flow.resume(run.id)).output, done) == ("yes", ["a", "b"])


async def test_a_long_sleep_pauses_until_it_is_due_and_a_short_one_does_not(note, done):
    @Workflow(max_wait=0.1)
    async def flow():
        await workflow.sleep(0.01)
        await note("before")
        await workflow.sleep(datetime.timedelta(seconds=1.5))
        return await note("after")

    run = await flow.run()
    [*_, asleep] = await stored(flow, run, "step")
    assert (run.status, run.pending, run.wake_at, done) == ("paused", [], asleep.time + 1.5, ["before"])
    await asyncio.sleep(run.wake_at - time.time())
    assert [row.id for row in await due_runs(flow.open_journal())] == [run.id]
    assert (await flow.resume(run.id)).output == "AFTER"


async def test_a_sleeping_child_wakes_its_parent_and_an_agent_above_that():
    @Workflow
    async def nap(hours: int) -> None:
        """Take a nap."""
        await workflow.sleep(3600 * hours)

    @Workflow
    async def day():
        await asyncio.gather(nap(2), nap(1))

    agent = Agent(Scripted(call("day"), "done"), tools=[day])
    run = await agent.run("go")
    assert (run.status, round((run.wake_at - time.time()) / 3600)) == ("paused", 1)
    assert nap.as_tool().spec.parameters["properties"] == {"hours": {"type": "integer"}}


async def test_a_question_is_asked_again_until_the_answer_fits_and_can_be_denied_or_expire():
    @Workflow
    async def flow():
        answers = [await workflow.ask("Which order?", Order)]
        for timeout in (None, 0):
            try:
                await workflow.ask("Sure?", bool, timeout=timeout)
            except (workflow.Denied, TimeoutError) as error:
                answers.append(str(error))
        return answers

    run = await answered(flow, answer={"id": "seven"})
    assert "the result given does not fit: id:" in run.pending[0].detail
    run = await flow.resume(run.id, run.pending[0].result({"id": 7, "placed": "2026-01-02"}))
    run = await flow.resume(run.id, run.pending[0].deny("no idea"))
    assert run.output[1:] == ["A person denied workflow.ask. Reason: no idea", "Nobody answered in 0 s."]


async def test_approvals_in_steps_and_in_agents_wait_together(done):
    @Tool(approval=lambda amount, fee: amount + fee > 10)
    def pay(amount: int, fee: int = 1) -> int:
        done.append(amount)
        return amount

    clerk = Agent(Scripted(call("pay", amount=30), call("final_result", response=30)), tools=[pay], output_type=int)

    @Workflow
    async def flow():
        small, large, run = await asyncio.gather(pay(1), pay(10), clerk.run("Pay 30"))
        await workflow.ask("Go on?")
        return [small, large, run.output]

    run = await flow.run()
    mine, clerks = run.pending
    run = await flow.resume(run.id, mine.approve({"amount": 20}), clerks.approve())
    run = await flow.resume(run.id, run.pending[0].result("yes"))
    assert (run.output, sorted(done), run.usage.requests) == ([1, 20, 30], [1, 20, 30], 2)


async def test_an_agent_whose_provider_is_down_stops_the_workflow_until_it_is_resumed(note, done):
    agent = Agent(Scripted(ModelError("no key", "refused"), "fine"))

    @Workflow
    async def flow():
        await note("a")
        return (await agent.run("hello")).output

    run = await flow.run()
    assert (run.status, "no key" in run.error) == ("failed", True)
    assert ((await flow.resume(run.id)).output, done) == ("fine", ["a"])


async def test_retries_back_off_but_never_repeat_a_write_that_may_have_happened():
    errors = [ValueError("1"), ValueError("2"), ValueError("3"), ConnectionError("reset")]

    @Tool
    def send() -> str:
        raise errors.pop(0)

    @Workflow
    async def flow():
        return await workflow.retrying(send, attempts=9, backoff=0.01, max_backoff=0.03)()

    run = await flow.run()
    waits = [step.call.arguments["seconds"] for step in await stored(flow, run, "step") if step.call.arguments]
    assert (waits, [each.reason for each in run.pending]) == ([0.01, 0.02, 0.03], ["unknown"])
    assert (await flow.resume(run.id, run.pending[0].result("sent"))).output == "sent"


@pytest.mark.parametrize(("policy", "status"), [("report", "finished"), ("fail", "failed")])
async def test_on_unknown(policy, status):
    @Tool(timeout=0.01)
    async def send() -> None:
        await asyncio.Event().wait()

    @Workflow(on_unknown=policy)
    async def flow():
        with pytest.raises(OutcomeUnknown):
            await workflow.retrying(send, backoff=0)()

    run = await flow.run()
    assert (run.status, len(await stored(flow, run, "call_started"))) == (status, 1)


async def test_map_is_bounded_keeps_order_and_starts_nothing_after_an_error():
    active, most, begun = 0, 0, []

    @Tool(effect="read")
    async def work(number: int) -> float:
        nonlocal active, most
        active += 1
        most = max(most, active)
        begun.append(number)
        await asyncio.sleep(0.002 * (abs(number) % 3))
        active -= 1
        return 1 / number

    @Workflow
    async def flow(start: int):
        return await workflow.map(work, range(start, 20), concurrency=3)

    assert (await flow(1), most) == ([1 / number for number in range(1, 20)], 3)
    begun.clear()
    with pytest.raises(ZeroDivisionError):
        await flow(-2)
    assert max(begun) < 10


async def test_a_timeout_stops_a_read_but_lets_a_write_finish(done):
    go_on = asyncio.Event()

    async def slow(name: str) -> None:
        await go_on.wait()
        done.append(name)

    @Tool(effect="read")
    async def release() -> None:
        go_on.set()

    @Workflow
    async def flow():
        late = []
        for effect in ("read", "write"):
            try:
                await asyncio.wait_for(Tool(slow, effect=effect)(effect), 0.3 if not done else 3600)
            except TimeoutError:
                late.append(effect)
        await release()
        await workflow.ask("Go on?")
        return late

    assert ((await answered(flow)).output, done) == (["read", "write"], ["write"])


async def test_the_loser_of_a_race_does_not_hold_the_run(note):
    @Workflow
    async def flow():
        racers = [asyncio.create_task(each) for each in (workflow.ask("Now?"), workflow.sleep(9999), note("a"))]
        [winner], _ = await asyncio.wait(racers, return_when=asyncio.FIRST_COMPLETED)
        return winner.result()

    run = await flow.run()
    assert (run.output, run.pending) == ("A", [])


async def test_a_pause_runs_no_finally_block_and_logs_nothing_twice(note, done):
    @Workflow
    async def flow():
        stepwell.log("begun")
        try:
            await asyncio.gather(workflow.ask("Go on?"))
        finally:
            await note("cleaned up")

    run = await flow.run()
    assert done == []
    with pytest.raises(RunIncomplete, match=r"workflow\.ask needs input"):
        run.require_output()
    run = await flow.resume(run.id, run.pending[0].result("yes"))
    assert (run.status, done, len(await stored(flow, run, "logged"))) == ("finished", ["cleaned up"], 1)


async def test_cancelling_marks_a_running_write_unknown():
    started = asyncio.Event()

    @Tool
    async def send() -> None:
        started.set()
        await asyncio.Event().wait()

    @Workflow
    async def flow():
        await send()

    task = asyncio.create_task(flow.run(run_id="r"))
    await started.wait()
    assert (await flow.cancel("r")).status == (await task).status == "cancelled"
    assert [each.reason for each in (await flow.resume("r")).pending] == ["unknown"]


async def test_a_result_that_does_not_fit_its_type_is_kept_for_the_fixed_code(done):
    def count() -> int:
        done.append(1)
        return "many"

    @Workflow
    async def flow():
        return await Tool(count)()

    run = await flow.run()
    assert "the result of count does not fit its return type" in run.error
    count.__annotations__["return"] = str
    assert ((await flow.resume(run.id)).output, done) == ("many", [1])


async def test_text_is_read_as_the_first_argument_or_as_all_of_them():
    @Workflow
    async def one(order: Order, context: ToolContext):
        return [order.id, context.user]

    @Workflow
    async def two(text: str, times: int = 1):
        return text * times

    @Workflow
    async def both(a: int, b: int):
        return a + b

    assert (await one.run(ORDER.model_dump_json(), owner="ana")).output == [7, "ana"]
    assert [(await two.run("5")).output, await two("5", times=2), (await both.run('{"a": 1, "b": 2}')).output] == [
        *("5", "55", 3)
    ]
    with pytest.raises(UsageError, match=r"arguments of the workflow both\(a, b\): .*b:"):
        await both.run("1")


async def test_mistakes_are_named():
    with pytest.raises(UsageError, match="async def"):
        Workflow(lambda: 1)
    with pytest.raises(UsageError, match="only in a @Workflow"):
        workflow.sleep(1)

    @Workflow
    async def flow():
        await workflow.map(str.upper, ["a"])

    assert "upper is a plain function" in (await flow.run()).error
    with pytest.raises(UsageError, match="no model, instructions or tools"):
        dataclasses.replace(flow, model="openai:x")


async def test_replay_runs_no_tool_and_finds_changes_in_steps_agents_and_output(note, done):
    settings = {"text": "a", "instructions": "Be brief.", "suffix": ""}

    @Workflow
    async def flow():
        agent = Agent(Scripted("hello"), name="greeter", instructions=settings["instructions"])
        said = await asyncio.gather(note(settings["text"]), agent.run("Greet"))
        return said[0] + said[1].output + await workflow.ask("And?") + settings["suffix"]

    recording = await Recording.of(flow.open_journal(), (await answered(flow)).id)
    recording.save("run.jsonl")
    assert ((await replay(flow, "run.jsonl")).same, done) == (True, ["a"])
    assert (await replay(flow, recording, real_tools=True)).waits
    assert ((await replay(flow, recording, real_tools=True, allow_writes=True)).same, done) == (True, ["a", "a"])
    for name, what in (("suffix", "the output"), ("instructions", "the instructions"), ("text", "step 1")):
        settings[name] = "changed"
        assert (await replay(flow, recording)).difference.what == what


async def test_replaying_an_agent_does_not_run_its_workflow(note, done):
    @Workflow
    async def flow(text: str):
        return await note(text)

    agent = Agent(Scripted(call("flow", text="a"), "done"), tools=[flow])
    recording = await Recording.of(agent.open_journal(), (await agent.run("go")).id)
    assert ((await replay(agent, recording)).same, done) == (True, ["a"])


async def test_a_fork_takes_an_edited_result_and_holds_its_writes(note, done):
    @Workflow
    async def flow():
        return await note(await note("a"))

    run = await flow.run()
    [first, _] = await stored(flow, run, "call_finished")
    fork = await flow.fork(run.id, first.seq, result="other")
    assert (fork.pending[0].arguments, done) == ({"text": "other"}, ["a", "A"])
    assert (await flow.resume(fork.id, fork.pending[0].approve())).output == "OTHER"
    for at in range(1, len(await flow.open_journal().events(run.id)) + 1):
        assert (await flow.fork(run.id, at, allow_writes=True)).output == "A"


async def test_an_overriding_model_reaches_a_workflows_agents_and_leaves_its_code_alone():
    @Workflow
    async def flow():
        return (await Agent("openai:m").run("Hello")).output

    with override_model(Scripted("scripted")):
        run = await flow.run()
    assert (run.output, (await flow.open_journal().row(run.id)).model) == ("scripted", "workflow")


async def test_crash_test_takes_a_workflow(note, done):
    @Workflow
    async def flow(text: str):
        return await asyncio.gather(note(text), note("b"))

    assert await crash_test(flow, "a", reset=done.clear, check=lambda _: sorted(done) == ["a", "b"] or 1 / 0) > 10
