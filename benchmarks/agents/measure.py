"""One measurement in a fresh process: `measure CLIENT WORK`. Prints CPU and clock milliseconds, and peak megabytes."""

import asyncio
import importlib
import os
import resource
import sys
import time

from benchmarks.agents.work import WORD, WORK, long_text


async def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


async def save(text: str) -> int:
    """Save a file."""
    return len(text) if text == long_text(len(text)) else -1


async def main(client: str, name: str) -> None:
    kind, size, runs, units = WORK[name]
    module, _, variant = client.partition(":")
    make = importlib.import_module(f"benchmarks.agents.clients.with_{module}").make
    run = make(save if kind == "argument" else add, *filter(None, [variant]))

    async def checked(size: int) -> None:
        answer = await run(f"{kind} {size}")
        if answer.strip() != ((WORD * size).strip() if kind in ("text", "paced") else f"counted {size}"):
            sys.exit(f"{client} answered {answer[:200]!r}")

    await checked(1)
    cpu, clock = (time.process_time() if runs else 0.0), time.perf_counter()
    if kind == "slow":
        await asyncio.gather(*(checked(size) for _ in range(runs)))
    else:
        for _ in range(runs):
            await checked(size)
    cpu, clock = time.process_time() - cpu, time.perf_counter() - clock
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(cpu * 1000 / units, clock * 1000 / units, peak, flush=True)
    os._exit(0)  # some peers leave threads that would keep the process


asyncio.run(main(sys.argv[1], sys.argv[2]))
