"""Where Stepwell's CPU goes: `python -m benchmarks.profile WORK...`.

First as sampled by the process's own CPU clock, then beside the best peer with parts of the journal left out.
"""

import asyncio
import collections
import os
import signal
import statistics
import sys
import time
from types import FrameType

from benchmarks.agents.clients.with_stepwell import make
from benchmarks.agents.running import measure, scratch, scripted_model
from benchmarks.agents.work import WORK
from benchmarks.harness import compile_stepwell, print_table

SECONDS = 6
# A sample belongs to the first of these that a frame is in, from the innermost outwards.
PARTS = {
    "aiohttp": ("/aiohttp/", "/yarl/"),
    "the journal: encoding, commits and syncs": ("/stepwell/journal/",),
    "encoding requests, parsing replies": ("/stepwell/models/", "/stepwell/dialects/"),
    "validating and calling tools": ("/stepwell/tools/",),
    "the loop: fold, decide, compression checks": ("/stepwell/agent/", "/stepwell/context/"),
}
REST = "asyncio and sockets"
ROUNDS = 9
CLIENTS = {
    "Stepwell's defaults": "stepwell",
    "no sync, as for a tool that only reads": "stepwell:sync",
    "no disk, with `journal=False`": "stepwell:disk",
    "bare aiohttp": "aiohttp",
}


async def add(a: int, b: int) -> int:
    return a + b


def part_of(frame: FrameType | None) -> str:
    while frame:
        for part, folders in PARTS.items():
            if any(folder in frame.f_code.co_filename for folder in folders):
                return part
        frame = frame.f_back
    return REST


async def sample(name: str) -> collections.Counter[str]:
    kind, size, runs, _ = WORK[name]
    run, counts = make(add), collections.Counter()
    await run(f"{kind} 1")
    signal.signal(signal.SIGPROF, lambda _, frame: counts.update([part_of(frame)]))
    signal.setitimer(signal.ITIMER_PROF, 0.002, 0.002)
    until = time.process_time() + SECONDS
    while time.process_time() < until:
        await asyncio.gather(*(run(f"{kind} {size}") for _ in range(runs if kind == "slow" else 1)))
    signal.setitimer(signal.ITIMER_PROF, 0)
    return counts


def ratios(name: str, settings: dict[str, str]) -> list[float]:
    taken = collections.defaultdict(list)
    for client in ["agno", *CLIENTS.values()] * ROUNDS:
        measured = measure(["benchmarks.agents.measure", client, name], settings, ours=client.startswith("stepwell"))
        taken[client].append(measured.printed[0])
    return [statistics.median(taken["agno"]) / statistics.median(taken[client]) for client in CLIENTS.values()]


compile_stepwell()
with scratch() as folder, scripted_model() as (settings, _):
    os.environ |= settings | {"no_proxy": "127.0.0.1", "STEPWELL_JOURNAL": f"{folder}/journal.db"}
    samples = {name: asyncio.run(sample(name)) for name in sys.argv[1:] or ("step10", "step200", "concurrent")}
    columns = [ratios(name, settings) for name in samples]
print_table(
    ["Share of CPU", *samples],
    [[part, *(f"{each[part] / each.total():.0%}" for each in samples.values())] for part in (REST, *PARTS)],
)
print()
print_table(
    [f"Agno's CPU over each, median of {ROUNDS}", *samples],
    [[label, *(f"{ratio:.1f}×" for ratio in row)] for label, *row in zip(CLIENTS, *columns, strict=True)],
)
