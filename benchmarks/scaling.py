"""Whether Stepwell's costs stay flat as runs and journals grow. Each line is a ratio of two figures of one run."""

import asyncio
import dataclasses
import os
import resource
import sqlite3
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from benchmarks.agents.running import environment, measure, scratch, scripted_model
from benchmarks.harness import print_table
from stepwell import Agent, Tool
from stepwell.context import KeepLast
from stepwell.events import Reply
from stepwell.testing import Recording, call, replay

STEPWELL = str(Path(sys.executable).with_name("stepwell"))


async def add(a: int, b: int) -> int:
    return a + b


class Counting:
    """Calls `add` until the step that the prompt names, and notes the CPU time at each."""

    name = "counting"

    def __init__(self) -> None:
        self.times: list[float] = []

    async def complete(self, request, emit):
        self.times.append(time.process_time())
        last = int(request.messages[0].text)
        if request.step > last:
            return Reply("done")
        return Reply(calls=(call("add", a=request.step, b=1) if request.step < last else call("confirm"),))


@Tool(approval=True)
def confirm() -> None:
    pass


agent = Agent(Counting(), tools=[add, confirm], max_steps=None)


def cpu_of(*command: str, folder: str) -> float:
    """Milliseconds, of a whole process."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, cwd=folder, env=environment({}), capture_output=True, stdin=subprocess.DEVNULL)
    if done.returncode not in (0, 3):
        sys.exit(done.stderr.decode())
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000


async def late_and_early_step(folder: str) -> tuple[float, float]:
    windowed = dataclasses.replace(agent, model=Counting(), compression=KeepLast(10), journal=f"{folder}/long.db")
    await windowed.run("30")  # pays for the imports
    windowed.model.times.clear()
    await windowed.run("2020")
    times = windowed.model.times
    return (times[2015] - times[1985]) * 1000 / 30, (times[40] - times[10]) * 1000 / 30


async def fill(path: str, runs: int, steps: int) -> int:
    """A paused run and copies of it. Returns the bytes that they take."""
    filler = dataclasses.replace(agent, journal=path)
    filler.reference = agent.reference
    run, journal = await filler.run(str(steps), run_id="first"), filler.open_journal()
    row, events = await journal.row(run.id), await journal.events(run.id)
    for number in range(1, runs):
        await journal.append(dataclasses.replace(row, id=f"copy{number}", updated=row.updated - number), events)
    store = sqlite3.connect(path)
    return store.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]


async def live_and_replayed(folder: str) -> tuple[float, float]:
    """Milliseconds by the clock. The replay includes reading its file."""
    live = Agent("openai:m", tools=[add], max_steps=None, journal=f"{folder}/live.db")
    began = time.perf_counter()
    run = await live.run("steps 200")
    took = time.perf_counter() - began
    (await Recording.of(live.open_journal(), run.id)).save(f"{folder}/run.jsonl")
    began = time.perf_counter()
    if not (outcome := await replay(live, f"{folder}/run.jsonl")).same:
        sys.exit(f"The replay differs: {outcome.difference}")
    return (time.perf_counter() - began) * 1000, took * 1000


def compare(rounds: int) -> bool:
    def medians(sample: Callable[[], tuple[float, float]]) -> tuple[float, ...]:
        return tuple(map(statistics.median, zip(*(sample() for _ in range(rounds)), strict=True)))

    def added(journal: str, *words: str) -> tuple[float, ...]:
        def sample() -> tuple[float, float]:
            large, small = (
                cpu_of(STEPWELL, *words, f"--journal={name}.db", folder=folder) for name in (journal, "one")
            )
            return large - small, cold_start(clear)

        return medians(sample)

    with scratch() as folder, scripted_model() as (clear, _):
        os.environ |= clear | {"no_proxy": "127.0.0.1"}
        shapes = {"one": (1, 1), "hundred": (1, 100), "thousand": (1, 1000), "events": (1, 2500), "runs": (100_000, 1)}
        size = {name: asyncio.run(fill(f"{folder}/{name}.db", *shape)) / 1000 for name, shape in shapes.items()}
        bare = (sys.executable, "-c", "pass")
        lines = {
            "step 2,000, to step 20 in the same context, ms": (
                2,
                medians(lambda: asyncio.run(late_and_early_step(folder))),
            ),
            "what 10,000 events add to `resume`, to a cold start, ms": (1, added("events", "resume", "first")),
            "what 100,000 runs add to `runs`, to a cold start, ms": (1, added("runs", "runs")),
            "what 100,000 runs add to `show`, to a cold start, ms": (1, added("runs", "show", "last")),
            "`stepwell --help`, to `python -c pass`, ms": (
                5,
                medians(lambda: (cpu_of(STEPWELL, "--help", folder=folder), cpu_of(*bare, folder=folder))),
            ),
            "a journal of 1,000 steps, to one of 100, KB": (
                12,
                (size["thousand"] - size["one"], size["hundred"] - size["one"]),
            ),
            "replaying 200 steps, to running them, ms by the clock": (
                1,
                medians(lambda: asyncio.run(live_and_replayed(folder))),
            ),
        }
    print_table(
        [f"Growth, median of {rounds}", "first", "second", "ratio", "at most"],
        [
            [label, f"{a:,.{2 if b < 10 else 0}f}", f"{b:,.{2 if b < 10 else 0}f}", f"{a / b:.2f}", str(most)]
            for label, (most, (a, b)) in lines.items()
        ],
    )
    return all(first <= most * second for most, (first, second) in lines.values())


def cold_start(settings: Mapping[str, str]) -> float:
    return measure(["benchmarks.agents.measure", "stepwell", "cold"], settings, ours=True).printed[0]
