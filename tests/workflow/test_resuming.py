"""Ordinary asyncio and ordinary values, which must mean the same to a resumed workflow as to one that never stopped."""

import asyncio
import dataclasses

import pytest
from pydantic import BaseModel, SecretStr, ValidationError

import stepwell
from stepwell import Agent, Tool, Workflow, workflow
from stepwell.errors import UsageError
from stepwell.events import Reply


async def passes(body, *, answers=("yes",)):
    """What `body` gives on the first pass, and on each that follows a pause."""
    seen = []

    @Workflow
    async def flow():
        seen.append(await body())
        for _ in answers:
            await workflow.ask("Go on?")

    run = await flow.run()
    for answer in answers:
        assert run.status == "paused", run.error
        run = await flow.resume(run.id, run.pending[0].result(answer))
    assert run.status == "finished", run.error
    return seen


@Tool(effect="read")
async def hang(name: str = "") -> str:
    await asyncio.Event().wait()


@Tool(effect="read")
async def echo(text: str) -> str:
    return text


class Transcript:
    name = "transcript"

    async def complete(self, request, emit):
        return Reply(request.instructions + "|".join(each.text for each in request.messages if each.role == "user"))


async def in_a_group():
    async with asyncio.TaskGroup() as group:
        group.create_task(hang("a")), group.create_task(hang("b"))


@pytest.mark.parametrize(
    "slow",
    [workflow.retrying(hang), in_a_group, lambda: asyncio.gather(hang("a"), hang("b"), return_exceptions=True)],
    ids=["retrying", "group", "gather"],
)
async def test_a_timeout_strikes_where_it_did(slow):
    async def body():
        try:
            async with asyncio.timeout(0.2):
                return await slow()
        except TimeoutError:
            return await echo("late")

    assert await passes(body) == ["late", "late"]


async def test_timers_fire_at_once_and_in_their_recorded_order():
    outer = [0.2, 3600]

    async def body():
        quick, slow = asyncio.create_task(echo("a")), asyncio.create_task(hang())
        done, pending = await asyncio.wait([quick, slow], timeout=outer.pop(0))
        slow.cancel()
        return done == {quick}, pending == {slow}

    assert await passes(body) == [(True, True)] * 2


async def test_a_write_under_a_timeout_is_not_retried_after_a_crash():
    paid, go_on = [], asyncio.Event()

    @Tool
    async def pay() -> None:
        paid.append(1)
        await go_on.wait()

    async def body():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(workflow.retrying(pay, backoff=0)(), 0.3)
        go_on.set()

    await passes(body)
    assert paid == [1]


async def test_a_child_that_raises_beside_a_lost_write_pauses_and_is_not_retried_unasked():
    charges = []

    @Tool
    async def charge() -> None:
        charges.append(1)
        raise ConnectionError("reset")

    @Workflow
    async def child():
        async def fail():
            await echo("stock")
            raise KeyError("tea")

        await asyncio.gather(charge(), fail())

    @Workflow
    async def parent():
        with pytest.raises(KeyError):
            await workflow.retrying(child, attempts=1)()

    run = await parent.run()
    assert (run.status, [each.reason for each in run.pending]) == ("paused", ["unknown"])
    assert ((await parent.resume(run.id, run.pending[0].result(None))).status, charges) == ("finished", [1])


async def test_a_child_that_times_out_finishes_its_write_and_takes_no_further_step():
    done, began, go_on = [], asyncio.Event(), asyncio.Event()

    @Tool
    async def wire(name: str) -> None:
        began.set()
        await go_on.wait()
        done.append(name)

    @Workflow
    async def child():
        await wire("first"), await wire("second")

    @Workflow
    async def parent():
        task = asyncio.create_task(child())
        await Tool(began.wait, name="began", effect="read")()
        task.cancel()
        await echo("meanwhile")
        go_on.set()

    assert ((await parent.run()).status, done) == ("finished", ["first"])


async def test_as_completed_takes_tasks_and_steps_but_not_coroutines():
    async def one(text):
        return await echo(text)

    async def body():
        given = [echo("a"), *(asyncio.create_task(one(text)) for text in "bcd")]
        return [await each for each in asyncio.as_completed(given)]

    first, second = await passes(body)
    assert (first, sorted(first)) == (second, list("abcd"))

    @Workflow
    async def unordered():
        return [await each for each in asyncio.as_completed([one("a"), one("b")])]

    assert "Give it tasks" in (await unordered.run()).error


@dataclasses.dataclass(frozen=True)
class Account:
    name: str

    @Tool
    def close(self) -> str:
        return f"closed {self.name}"

    @Workflow
    async def retire(self, reason: str):
        return f"{await self.close()}: {reason}"


@pytest.mark.parametrize(
    "step", [lambda name: Account(name).close(), lambda name: Agent(Transcript(), instructions=name).run("Hi")]
)
async def test_another_object_or_agent_does_not_get_the_first_ones_result(step):
    names = ["ana", "ben"]

    @Workflow
    async def flow():
        await step(names.pop(0))
        await workflow.ask("Go on?")

    run = await flow.run()
    assert (await flow.resume(run.id, run.pending[0].result("yes"))).error_kind == "diverged"


async def test_a_method_can_be_a_workflow():
    assert await Account("ana").retire("moved") == "closed ana: moved"


class Approved(BaseModel):
    why: str


class Rejected(BaseModel):
    why: str


class Appealed(Rejected):
    court: str


@pytest.mark.parametrize("verdict", [Approved(why="a"), Rejected(why="b"), Appealed(why="c", court="d"), None])
async def test_a_result_keeps_its_class(verdict):
    @Tool
    def judge() -> Approved | Rejected | None:
        return verdict

    assert await passes(judge) == [verdict] * 2


@pytest.mark.parametrize(
    ("hint", "value", "said"),
    [
        (list[Approved | Rejected], [Rejected(why="fraud")], "a Rejected would come back as a Approved"),
        (dict[str, SecretStr], {"key": SecretStr("hunter2")}, "a secret is never stored"),
    ],
)
async def test_what_json_would_change_is_refused(hint, value, said):
    def give() -> hint:
        return value

    @Workflow
    async def by_a_step():
        await Tool(give)()

    @Workflow
    async def as_output() -> hint:
        return value

    @Workflow
    async def as_argument(given: hint):
        pass

    assert [said in (await flow.run()).error for flow in (by_a_step, as_output)] == [True, True]
    with pytest.raises(UsageError, match=said):
        await as_argument(value)


async def test_bytes_as_output():
    @Workflow
    async def flow() -> bytes:
        return b"%PDF"

    assert await flow() == b"%PDF"


async def test_a_tool_cannot_change_the_workflows_data():
    @Tool
    def enrich(order: dict) -> None:
        order["lines"].append("tax")

    async def body():
        await enrich(order := {"lines": []})
        return order

    assert await passes(body) == [{"lines": []}] * 2


async def test_groups_and_validation_errors_are_raised_again_as_such():
    @Tool(effect="read")
    def parse() -> None:
        Approved.model_validate({})

    @Workflow
    async def child():
        async with asyncio.TaskGroup() as group:
            group.create_task(parse())

    async def body():
        try:
            await child()
        except* ValidationError as group:
            found = [(each["type"], each["loc"]) for each in group.exceptions[0].errors()]
        return found

    assert await passes(body) == [[("missing", ("why",))]] * 2
    assert (await child.run()).error.startswith("ValidationError: 1 validation error for Approved")


async def test_a_fork_leaves_the_originals_conversation_alone():
    agent = Agent(Transcript(), name="talker")

    @Workflow
    async def flow():
        await agent.run("one", conversation="talk")
        return (await agent.run(await echo("two"), conversation="talk")).output

    run = await flow.run()
    history = await flow.open_journal().events(run.id)
    [echoed] = [event for event in history if event.type == "call_finished" and event.text == "two"]
    assert (await flow.fork(run.id, echoed.seq, result="other")).output == "one|other"
    assert (await agent.run("three", conversation="talk")).output == "one|two|three"


async def test_streaming_and_star_arguments_are_refused_by_name():
    @Workflow
    async def streams():
        return [event async for event in Agent(Transcript()).stream("Hi")]

    @Workflow
    async def spreads():
        await Tool(lambda *numbers: sum(numbers), name="total")(1, 2)

    assert ("could not stream" in (await streams.run()).error, "*args" in (await spreads.run()).error) == (True, True)


async def test_a_question_can_be_answered_beside_short_sleeps_and_logs_are_kept_once():
    async def poll():
        stepwell.log(await echo("polling"))
        while True:
            await workflow.sleep(30)

    @Workflow
    async def flow():
        poller = asyncio.create_task(poll())
        answer = await workflow.ask("Stop?")
        poller.cancel()
        return answer

    run = await flow.run()
    assert (run.pending[0].reason, run.wake_at is not None) == ("input", True)
    assert (await flow.resume(run.id, run.pending[0].result("yes"))).output == "yes"
    assert [event.value for event in await flow.open_journal().events(run.id) if event.type == "logged"] == ["polling"]


async def test_answering_one_child_does_not_restart_the_others_and_edits_reach_it():
    @Tool(approval=True)
    def pay(amount: int) -> int:
        return amount

    @Workflow
    async def child(number: int):
        return await pay(number)

    @Workflow
    async def parent():
        return await asyncio.gather(*map(child, range(10)))

    run = await parent.run()
    while run.pending:
        run = await parent.resume(run.id, run.pending[0].approve({"amount": 7}))
    started = [event for event in await parent.open_journal().events(run.id) if event.type == "call_started"]
    assert (run.output, len(started)) == ([7] * 10, 20)
