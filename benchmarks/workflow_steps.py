"""Steps a second, by the clock, in a workflow on SQLite. One measurement: `workflow_steps CLIENT SETTING`."""

import asyncio
import os
import statistics
import sys
import time

STEPS = 1000
LEAST_RATIO = 5
SETTINGS = {
    "default": "every step synced, as both ship",
    "FULL": "the same, with DBOS put in WAL mode",
    "NORMAL": "no step synced, in WAL mode",
}


async def add(a: int, b: int) -> int:
    return a + b


def with_stepwell(sync: str):
    """A write's start is synced, and a read's is not."""
    from stepwell import Tool, Workflow

    step = Tool(add, effect="read" if sync == "NORMAL" else "write")
    return Workflow(counter(step))


def with_dbos(sync: str):
    from dbos import DBOS
    from sqlalchemy import Engine, event

    @event.listens_for(Engine, "connect")
    def configure(connection, _):
        if sync != "default":  # which is FULL, with a rollback journal
            connection.execute("PRAGMA journal_mode=WAL")
            connection.execute(f"PRAGMA synchronous={sync}")

    DBOS(config={"name": "bench", "system_database_url": "sqlite:///store.db", "log_level": "ERROR"})
    flow = DBOS.workflow()(counter(DBOS.step()(add)))
    DBOS.launch()
    return flow


def counter(step):
    async def count(steps: int) -> int:
        total = 0
        for _ in range(steps):
            total = await step(total, 1)
        return total

    return count


async def main(client: str, sync: str) -> None:
    flow = {"stepwell": with_stepwell, "dbos": with_dbos}[client](sync)
    await flow(1)
    began = time.perf_counter()
    if (total := await flow(STEPS)) != STEPS:
        sys.exit(f"{client} counted {total}")
    print(STEPS / (time.perf_counter() - began), flush=True)
    os._exit(0)


def compare(rounds: int) -> bool:
    from benchmarks.agents.running import measure
    from benchmarks.harness import print_table

    def rate(client: str, sync: str) -> float:
        return measure([__name__, client, sync], {}, ours=client == "stepwell").printed[0]

    rates = {}
    for sync, label in SETTINGS.items():
        pairs = [(rate("stepwell", sync), rate("dbos", sync)) for _ in range(rounds)]
        rates[label] = tuple(map(statistics.median, zip(*pairs, strict=True)))
    print_table(
        [f"Workflow steps a second, median of {rounds}", "Stepwell", "DBOS", "ratio", "target"],
        [[label, f"{a:,.0f}", f"{b:,.0f}", f"{a / b:.1f}×", f"{LEAST_RATIO}×"] for label, (a, b) in rates.items()],
    )
    return all(ours >= LEAST_RATIO * theirs for ours, theirs in rates.values())


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
