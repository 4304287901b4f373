"""What a release stored opens whole in every later one. The files in format-N/ are never changed."""

import contextlib
import dataclasses
import json
import shutil
import sqlite3
from pathlib import Path

import psycopg
import pytest

from stepwell import StepwellError, VectorDB
from stepwell.events import STORED
from stepwell.journal.codec import FORMAT, to_plain
from stepwell.journal.location import open_journal
from stepwell.testing import Recording, replay
from tests.freeze import program
from tests.support.postgres import postgres, postgres_url  # noqa: F401
from tests.support.processes import stepwell, stepwell_json

HERE = Path(__file__).parent
OUTPUT = ["ghost", "right", "True", "Ben", "Paid."]


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request):
    program.writes.clear()
    return Path(shutil.copytree(HERE / f"format-{request.param}", "stored"))


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


async def resumed(agent, journal, run_id):
    agent = dataclasses.replace(agent, journal=journal)
    run = await agent.resume(run_id)
    assert [(call.name, call.arguments) for call in run.pending] == [("pay", {"amount": 3})], run.error
    return await agent.resume(run_id, run.pending[0].approve())


async def check_journal(location, stored):
    journal, expected = open_journal(location), lines(stored / "events.jsonl")
    run_ids = dict.fromkeys(event["run_id"] for event in expected)
    assert [to_plain(event) for run_id in run_ids for event in await journal.events(run_id)] == expected
    assert (await resumed(program.cashier, location, "paused")).output == "Paid."
    assert ((await resumed(program.day, location, "original")).output, program.writes) == (OUTPUT, [3, 3])


async def test_a_sqlite_journal_opens_whole_and_resumes(stored):
    assert "original" in [row["id"] for row in stepwell_json("runs", "--journal", stored / "journal.db")]
    await check_journal(str(stored / "journal.db"), stored)


async def test_a_postgres_journal_upgrades_opens_whole_and_resumes(stored, postgres_url):  # noqa: F811
    with psycopg.connect(postgres_url) as database:
        database.execute((stored / "postgres.sql").read_text(encoding="utf-8"))
    stepwell("db", "upgrade", "--journal", postgres_url)
    await check_journal(postgres_url, stored)


async def test_a_recording_replays_imports_and_resumes(stored):
    recording = Recording.load(stored / "recording.jsonl")
    assert (await replay(program.day, recording)).difference is None
    stepwell("import", stored / "recording.jsonl")
    assert ((await resumed(program.day, None, recording.run_id)).output, program.writes) == (OUTPUT, [3])


def test_a_vector_store_opens_whole_and_takes_more(stored):
    vectors = VectorDB(stored / "vectors.db", model=program.Letters())
    vectors.add_documents(["eee"])
    hit = vectors.search("aaa", k=1)[0]
    assert (hit.id, hit.text, hit.source, hit.metadata) == ("a", "banana salad", "a.md", {"year": 2026})
    assert [vectors.search(text, k=1)[0].text for text in ("ooo", "ee")] == ["ooh oboe", "eee"]


@pytest.mark.parametrize("name", ["events.jsonl", "recording.jsonl"])
def test_the_latest_format_holds_every_kind_of_event(name):
    kinds = {event["type"] for event in lines(HERE / f"format-{FORMAT}" / name)}
    assert STORED.keys() - kinds == set(), "a new kind of event needs a new format"


@pytest.mark.parametrize("name", ["journal.db", "vectors.db", "recording.jsonl"])
async def test_a_newer_format_is_refused_untouched(name):
    path = Path(shutil.copy(HERE / f"format-{FORMAT}" / name, name))
    if name.endswith(".db"):
        with contextlib.closing(sqlite3.connect(path)) as store, store:
            ours = name == "journal.db"
            store.execute("PRAGMA user_version = 99" if ours else "UPDATE stepwell_vectors_format SET version = 99")
    else:
        path.write_bytes(path.read_bytes().replace(b'"format":%d' % FORMAT, b'"format":99', 1))
    before = path.read_bytes()

    async def use():
        if name == "journal.db":
            await dataclasses.replace(program.cashier, journal=path).run("Pay")
        elif name == "vectors.db":
            VectorDB(path, model=program.Letters()).add_documents(["eee"])
        else:
            Recording.load(path)

    with pytest.raises(StepwellError, match=r"format 99.*Upgrade"):
        await use()
    assert path.read_bytes() == before
