"""The fleet's throughput at 1, 2 and 4 workers, and what a run costs each part of it.

    source scripts/programs.sh && python -m benchmarks.fleet

A run makes three requests to a model that takes two seconds to answer, with a read and a write between them.
The last row gives one worker so many slots that the machine's cores are the limit.
"""

import asyncio
import os
import random
import shutil
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import psycopg

from benchmarks.harness import compile_stepwell, print_table
from stepwell.agent import entry
from stepwell.agent.agent import Agent
from stepwell.fleet.connection import Fleet
from stepwell.usercode import import_object
from tests.support.model_server import ModelServer, Raw, reply
from tests.support.postgres import Postgres
from tests.support.temporal import Temporal, Workers

MODEL_SECONDS, REQUESTS = 2.0, 3
FLEETS = [(1, 8, 32), (2, 8, 64), (4, 8, 128), (1, 400, 800)]
"""Workers, the slots of each, and runs."""
LEAST_GAIN = 3.2
"""Of four workers over one."""

AGENT = """
import os
from stepwell import Agent, Tool

@Tool(effect="read")
async def look_up(order: str) -> str:
    return os.urandom(1000).hex()

@Tool
async def file_note(order: str) -> str:
    with open("ledger", "a") as ledger:
        ledger.write(order + "\\n")
    return "filed"

agent = Agent(instructions="Answer questions about orders.", tools=[look_up, file_note])
"""


@dataclass
class Result:
    seconds: float
    spent: dict[str, float]
    """By each run."""
    history: int
    memory: float


def kilobyte() -> str:
    return random.randbytes(500).hex()


def model(body: dict) -> Raw:
    said = [message for message in body["messages"] if message["role"] != "system"]
    order = {"order": said[0]["content"].split()[0]}
    step = [("look_up", order), ("file_note", order), kilobyte()][len(said) // 2]
    return Raw([MODEL_SECONDS, *reply(step).pieces])


def cpu_seconds(pid: int) -> float:
    """With its children, living and dead."""
    process = psutil.Process(pid)
    total = sum(process.cpu_times()[:4])
    for child in process.children():
        try:
            total += sum(child.cpu_times()[:2])
        except psutil.NoSuchProcess:
            continue
    return total


async def measure(agent: Agent, fleet: Workers, servers: dict[str, int], runs: int) -> Result:
    journal, turns = agent.open_journal(), asyncio.Semaphore(16)
    database = psycopg.connect(fleet.settings["STEPWELL_JOURNAL"], autocommit=True)

    def ask(sql: str) -> float:
        return float(database.execute(sql).fetchone()[0])

    def meters() -> dict[str, float]:
        return {
            "worker": sum(cpu_seconds(worker.pid) for worker in fleet.started),
            **{name: cpu_seconds(pid) for name, pid in servers.items()},
            "stored": ask("SELECT pg_database_size(current_database())"),
            "log": ask("SELECT pg_current_wal_lsn() - '0/0'"),
            "commits": ask("SELECT pg_snapshot_xmax(pg_current_snapshot())::text"),
        }

    async def submit(name: str) -> None:
        async with turns:
            await entry.submit(agent, journal, f"{name} {kilobyte()}", {"run_id": name})

    async def drive(names: list[str]) -> None:
        await asyncio.gather(*map(submit, names))
        deadline = time.monotonic() + 600
        while ask("SELECT count(*) FROM stepwell_journal.runs WHERE status = 'running'"):
            if time.monotonic() > deadline:
                sys.exit("The runs did not end.")
            await asyncio.sleep(0.1)

    with database:
        await drive(warm := [f"warm-{number}" for number in range(6 * len(fleet.started))])
        before, began = meters(), time.perf_counter()
        await drive(names := [f"order-{number}" for number in range(runs)])
        seconds, after = time.perf_counter() - began, meters()
        finished = ask(f"SELECT count(*) FROM stepwell_journal.runs WHERE status = 'finished' AND steps = {REQUESTS}")
    ledger = (fleet.folder / "ledger").read_text().split()
    if finished != len(warm + names) or sorted(ledger) != sorted(warm + names):
        sys.exit("A run did not finish, or did not make its one write.")
    temporal = Fleet.at(fleet.settings["STEPWELL_FLEET"])
    workflow = (await temporal.connect()).get_workflow_handle(temporal.workflow_id(names[-1]))
    await workflow.result()
    memory = max(psutil.Process(worker.pid).memory_info().rss for worker in fleet.started)
    spent = {name: (after[name] - before[name]) / runs for name in after}
    return Result(seconds, spent, (await workflow.describe()).history_length, memory)


def main() -> int:
    if missing := [name for name in ("postgres", "temporal") if not shutil.which(name)]:
        sys.exit(f"{missing[0]} is not on the PATH. Run: source scripts/programs.sh")
    compile_stepwell()
    rows, rates, home = [], [], os.getcwd()
    with tempfile.TemporaryDirectory() as folder, Postgres(fsync="on") as postgres, Temporal() as temporal:
        os.chdir(folder)
        Path("orders.py").write_text(AGENT)
        agent = import_object("orders.py", "agent")
        servers = {"postgres": postgres._process.pid, "temporal": temporal.process.pid}
        for count, slots, runs in FLEETS:
            print(f"{runs} runs on {count} × {slots} slots", file=sys.stderr)
            with ModelServer() as server:
                server.script = model
                settings = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "none", "STEPWELL_MODEL": "openai:slow"}
                with Workers(temporal, postgres.new_journal(), f"{count}x{slots}", **settings) as fleet:
                    os.environ |= fleet.settings
                    for worker in [fleet.start("--concurrency", slots) for _ in range(count)]:
                        worker.ready()
                    result = asyncio.run(measure(agent, fleet, servers, runs))
            rates.append(rate := runs / result.seconds)
            spent, ceiling = result.spent, count * slots / (MODEL_SECONDS * REQUESTS)
            rows.append(
                [f"{count} × {slots}", f"{rate:.1f}", f"{rate / rates[0]:.2f}", f"{rate / ceiling:.0%}"]
                + [f"{spent[part] * 1000:.1f}" for part in ("worker", "postgres", "temporal")]
                + [f"{spent['commits']:.1f}", f"{spent['stored'] / 1000:.1f}", f"{spent['log'] / 1000:.1f}"]
                + [str(result.history), f"{result.memory / 1e6:.0f}"]
            )
        os.chdir(home)
    header = ["Workers × slots", "Runs/s", "Gain", "Slots busy", "Worker ms", "Postgres ms", "Temporal ms"]
    print_table([*header, "Commits", "Stored kB", "WAL kB", "History", "Worker MB"], rows)
    if (gain := rates[2] / rates[0]) < LEAST_GAIN:
        print(f"Missed: four workers do {gain:.2f} times the work of one, and the target is {LEAST_GAIN}.")
    return int(gain < LEAST_GAIN)


if __name__ == "__main__":
    sys.exit(main())
