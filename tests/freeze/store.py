"""Writes the stores of the current format, once: `python -m tests.freeze.store`. They are never written again."""

import asyncio
import contextlib
import sqlite3
import subprocess
import tempfile
from pathlib import Path

from stepwell import ToolContext, VectorDB, plain
from stepwell.agent import entry
from stepwell.agentfile.builtins.memory import Notes
from stepwell.journal.codec import FORMAT, to_plain
from stepwell.journal.store import Query
from stepwell.memory import Document
from stepwell.testing import Recording, ResponseCache
from tests.freeze import program
from tests.freeze.program import day
from tests.support.postgres import Postgres
from tests.support.processes import stepwell, write

FOLDER = Path(__file__).with_name(f"format-{FORMAT}")
EVAL = """
    from pydantic_evals import Case, Dataset
    from pydantic_evals.evaluators import EqualsExpected

    cases = [Case(inputs="a", expected_output="A"), Case(inputs="b", expected_output="C")]
    dataset_letters = Dataset(name="Letters", cases=cases, evaluators=[EqualsExpected()])

    def target_shout(text):
        return text.upper()
"""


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


def dump(url, name):
    text = subprocess.check_output(["pg_dump", "--no-owner", "--inserts", "--no-comments", url], text=True)
    kept = [line for line in text.split("\n") if not line.startswith(("\\", "SET transaction_timeout"))]
    (FOLDER / name).write_text("\n".join(kept), encoding="utf-8")


def journals(postgres):
    asyncio.run(fill("journal.db"))
    keep("journal.db", "journal.db")
    stepwell("db", "upgrade", url := postgres.url("frozen"))
    stepwell("db", "copy", "journal.db", url)
    dump(url, "postgres.sql")


def vectors(postgres):
    documents = [Document("banana salad", id="a", source="a.md", metadata={"year": 2026}), Document("ooh oboe", id="o")]
    for place in ("vectors.db", url := postgres.new_database()):
        with VectorDB(place, model=program.Letters()) as store:
            store.add_documents(documents)
    keep("vectors.db", "vectors.db")
    dump(url, "vectors.sql")


def others():
    cache = ResponseCache(program.ByStep(("look", {"name": "tea"}), "Cached."), FOLDER / "replies.jsonl")
    program.cached(cache).run_sync("Look")
    Notes(Path("notes.db"), "clerk").memory_save(ToolContext(None, user="ana"), "Tea is at four.")
    keep("notes.db", "notes.db")
    write("evals/eval_shout.py", EVAL)
    stepwell("eval", "--journal", "evals.db", expect=1)
    with contextlib.closing(sqlite3.connect("evals.db")) as store, store:
        store.execute("UPDATE events SET body = replace(body, ?, '/project')", (str(Path.cwd()),))
    keep("evals.db", "evals.db")


if __name__ == "__main__":
    FOLDER.mkdir()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), Postgres() as server:
        journals(server)
        vectors(server)
        others()
