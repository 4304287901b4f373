"""Writes the stores of the current format, once: `python -m tests.freeze.store`. They are never written again."""

import asyncio
import contextlib
import os
import sqlite3
import subprocess
import tempfile
from pathlib import Path

from stepwell import VectorDB, plain
from stepwell.agent import entry
from stepwell.journal.codec import FORMAT, to_plain
from stepwell.journal.store import Query
from stepwell.memory import Document
from stepwell.testing import Recording
from tests.freeze import program
from tests.freeze.program import day
from tests.support.postgres import Postgres
from tests.support.processes import stepwell

FOLDER = Path(__file__).with_name(f"format-{FORMAT}")


async def fill(path):
    for agent in (day, program.clerk, program.cashier):
        agent.reference = {"agent": f"program.py:{agent.name}"}
    day.journal = program.cashier.journal = path
    journal = day.open_journal()
    program.mishaps += program.unavailable()
    await entry.submit(day, journal, "2", {"run_id": "original", "owner": "ana", "metadata": {"plan": "pro"}})
    await day.cancel("original")
    await day.resume("original")
    run = await day.resume("original")
    while run.pending[0].arguments != {"amount": 3}:
        call = run.pending[0]
        run = await day.resume(run.id, call.approve(by="ana") if call.reason == "approval" else call.result("Ben"))
    fork = await day.fork(run.id, (await journal.row(run.id)).seq, allow_writes=True)
    (await Recording.of(journal, fork.id)).save(FOLDER / "recording.jsonl")
    await program.cashier.run("Pay", run_id="paused")
    stored = [to_plain(event) for row in await journal.rows(Query()) for event in await journal.events(row.id)]
    (FOLDER / "events.jsonl").write_text("".join(f"{plain.dumps(event)}\n" for event in stored), encoding="utf-8")


def keep(path, name):
    with contextlib.closing(sqlite3.connect(path)) as store:
        store.execute("VACUUM INTO ?", (str(FOLDER / name),))


def main(scratch):
    FOLDER.mkdir()
    asyncio.run(fill(f"{scratch}/journal.db"))
    keep(f"{scratch}/journal.db", "journal.db")
    documents = [Document("banana salad", id="a", source="a.md", metadata={"year": 2026}), Document("ooh oboe", id="o")]
    VectorDB(f"{scratch}/vectors.db", model=program.Letters()).add_documents(documents)
    keep(f"{scratch}/vectors.db", "vectors.db")
    with Postgres() as postgres:
        url = os.environ["STEPWELL_JOURNAL"] = postgres.url("frozen")
        stepwell("db", "upgrade")
        stepwell("db", "copy", f"{scratch}/journal.db")
        dump = subprocess.check_output(["pg_dump", "--no-owner", "--inserts", "--no-comments", url], text=True)
        kept = [line for line in dump.split("\n") if not line.startswith(("\\", "SET transaction_timeout"))]
        (FOLDER / "postgres.sql").write_text("\n".join(kept), encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
