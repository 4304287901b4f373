"""Generated workflows, crashed after every event, with branches that finish in a different order each time."""

import asyncio
import collections
import itertools
import random
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from stepwell import Agent, Tool, Workflow, events, workflow
from stepwell.errors import JournalError
from stepwell.journal.memory import MemoryJournal
from stepwell.testing.scripted import Scripted

LEAVES = st.sampled_from(["read", "write", "idempotent", "fails", "flaky", "agent", "sleep", "ask", "uuid"])
PLANS = st.recursive(
    LEAVES,
    lambda inner: st.tuples(
        st.sampled_from(["loop", "gather", "group", "map", "branch", "nested"]), st.lists(inner, min_size=1, max_size=3)
    ),
    max_leaves=7,
)


class Crash(JournalError):
    pass


class Mortal(MemoryJournal):
    """Stores `lifetime` events and then nothing. If `late`, it lets what follows the last one happen first."""

    def __init__(self, lifetime=None, late=False):
        super().__init__(keep=None)
        self.lifetime, self.late, self.stored = lifetime, late, 0

    async def append(self, row, batch, *, durable=False):
        room = len(batch) if self.lifetime is None else max(0, self.lifetime - self.stored)
        fits = batch if batch[0].seq == 1 and room else batch[:room]
        if fits:
            whole = len(fits) == len(batch)
            await super().append(row if whole else replace(row, seq=fits[-1].seq, status="running"), fits)
            self.stored += len(fits)
        if self.lifetime is not None and self.stored >= self.lifetime and (len(fits) < len(batch) or not self.late):
            raise Crash("crashed")


class World:
    def begin(self, seed):
        self.writes, self.chance = collections.Counter(), random.Random(seed)

    async def dawdle(self):
        for _ in range(self.chance.choice([0, 1, 5, 40])):
            await asyncio.sleep(0)

    def tools(self):
        async def look(at: str) -> str:
            await self.dawdle()
            return f"value of {at}"

        async def write(at: str) -> str:
            await self.dawdle()
            self.writes[at] += 1
            await self.dawdle()
            return f"wrote {at}"

        async def fails(at: str) -> str:
            await self.dawdle()
            raise KeyError(at)

        return {
            "read": Tool(look, effect="read"),
            "idempotent": Tool(look, name="put", effect="idempotent"),
            "write": Tool(write),
            "fails": Tool(fails, effect="read"),
        }


class Echo(Scripted):
    async def complete(self, request, emit):
        return events.Reply(request.messages[0].text.upper())


def workflow_of(world):
    tools, echo = world.tools(), Agent(Echo())

    async def leaf(kind, at):
        if kind in ("fails", "flaky"):
            try:
                return await (workflow.retrying(tools["fails"], backoff=0) if kind == "flaky" else tools["fails"])(at)
            except KeyError as error:
                return f"caught {error.args[0]}"
        if kind == "agent":
            return (await echo.run(f"say {at}")).output
        if kind == "uuid":
            return (await workflow.uuid()).version
        return await {"sleep": lambda _: workflow.sleep(0), "ask": workflow.ask, **tools}[kind](at)

    async def follow(plan, at):
        if isinstance(plan, str):
            return await leaf(plan, at)
        kind, parts = plan[0], [(part, f"{at}.{number}") for number, part in enumerate(plan[1])]
        if kind == "gather":
            return list(await asyncio.gather(*(follow(*part) for part in parts)))
        if kind == "group":
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(follow(*part)) for part in parts]
            return [task.result() for task in tasks]
        if kind == "map":
            return await workflow.map(lambda part: follow(*part), parts, concurrency=2)
        if kind == "branch":
            return await follow(*parts[len(await tools["read"](at)) % len(parts)])
        return [await (flow if kind == "nested" else follow)(*part) for part in parts]

    @Workflow
    async def flow(plan, at):
        return await follow(plan, at)

    return flow


async def see_through(flow, journal, world, seed, *arguments):
    """Acts as the operator, who looks in the outside world before settling an unknown outcome."""
    flow.journal, decisions = journal, []
    world.begin(seed)
    while True:
        try:
            run = await (flow.resume("r", *decisions) if decisions else flow.run(*arguments, run_id="r"))
        except Crash:
            journal.lifetime, decisions = None, []
            continue
        if run.status != "paused":
            return run
        call = run.pending[0]
        if call.reason == "input":
            decisions = [call.result(f"answer to {call.arguments['question']}")]
        else:
            assert (call.reason, call.name) == ("unknown", "write")
            at = call.arguments["at"]
            decisions = [call.result(f"wrote {at}") if world.writes[at] else call.retry()]


WORLD = World()
FLOW = workflow_of(WORLD)


@settings(max_examples=30)
@given(PLANS)
async def test_a_crash_after_any_event_changes_nothing(plan):
    expected, writes = await see_through(FLOW, journal := Mortal(), WORLD, 0, plan, "0"), WORLD.writes
    assert (expected.status, set(writes.values()) - {1}) == ("finished", set()), expected.error
    for lifetime, late in itertools.product(range(1, journal.stored), (False, True)):
        run = await see_through(FLOW, Mortal(lifetime, late), WORLD, lifetime, plan, "0")
        assert (run.error, run.output, WORLD.writes) == (None, expected.output, writes), (lifetime, late)


def worker_pool(world):
    tools = world.tools()

    @Workflow
    async def pool():
        jobs, done = collections.deque("abcdefg"), []

        async def worker():
            while jobs:
                done.append(await tools["write"](jobs.popleft()))

        await asyncio.gather(worker(), worker(), worker())
        return [await tools["read"](",".join(done)), done]

    return pool


async def test_code_that_depends_on_who_finished_first_resumes_as_it_ran():
    orders, pool = set(), worker_pool(world := World())
    for lifetime, late in itertools.product(range(1, 30), (False, True)):
        run = await see_through(pool, Mortal(lifetime, late), world, lifetime)
        assert (run.error, world.writes) == (None, dict.fromkeys("abcdefg", 1))
        assert run.output[0] == f"value of {','.join(run.output[1])}"
        orders.add(run.output[0])
    assert len(orders) > 10
