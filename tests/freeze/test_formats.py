"""What a release stored opens whole in every later one. The files in format-N/ are never changed."""

import contextlib
import dataclasses
import hashlib
import json
import shutil
import sqlite3
import subprocess
from pathlib import Path

import psycopg
import pytest

from stepwell import StepwellError, ToolContext, VectorDB
from stepwell.agentfile.builtins.memory import Notes
from stepwell.events import STORED
from stepwell.journal.codec import FORMAT, to_plain
from stepwell.journal.location import open_journal
from stepwell.journal.postgres.upgrading import upgrade
from stepwell.journal.postgres.url import PostgresUrl
from stepwell.testing import Recording, ResponseCache, replay
from tests.freeze import program
from tests.support.postgres import need_pgvector, postgres, postgres_url  # noqa: F401
from tests.support.processes import stepwell, stepwell_json

HERE = Path(__file__).parent
DIGESTS = {1: "b6d426bab7b6ff70"}
OUTPUT = ["ghost", "right", "True", "Ben", "Paid."]


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request):
    program.writes.clear()
    return Path(shutil.copytree(HERE / f"format-{request.param}", "stored"))


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def restore(path, url):
    with psycopg.connect(url) as database:
        database.execute(path.read_text(encoding="utf-8"))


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
    restore(stored / "postgres.sql", postgres_url)
    stepwell("db", "upgrade", "--journal", postgres_url)
    await check_journal(postgres_url, stored)


async def test_a_recording_replays_imports_and_resumes(stored):
    recording = Recording.load(stored / "recording.jsonl")
    assert (await replay(program.day, recording)).difference is None
    stepwell("import", stored / "recording.jsonl")
    assert ((await resumed(program.day, None, recording.run_id)).output, program.writes) == (OUTPUT, [3])


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_a_vector_store_opens_whole_and_takes_more(stored, kind, request):
    place = stored / "vectors.db"
    if kind == "postgres":
        need_pgvector()
        restore(stored / "vectors.sql", place := request.getfixturevalue("postgres_url"))
    with VectorDB(place, model=program.Letters()) as vectors:
        vectors.add_documents(["eee"])
        hit = vectors.search("aaa", k=1)[0]
        assert (hit.id, hit.text, hit.source, hit.metadata) == ("a", "banana salad", "a.md", {"year": 2026})
        assert [vectors.search(text, k=1)[0].text for text in ("ooo", "ee")] == ["ooh oboe", "eee"]


async def test_a_response_cache_still_answers(stored):
    run = await program.cached(ResponseCache(None, stored / "replies.jsonl", frozen=True)).run("Look")
    assert run.output == "Cached.", run.error


def test_an_agents_notes_are_still_found(stored):
    assert "Tea is at four." in Notes(stored / "notes.db", "clerk").memory_search(ToolContext(None, user="ana"), "tea")


def test_an_eval_is_still_shown(stored):
    result = stepwell_json("eval", "--show", "last", "--journal", stored / "evals.db", expect=None)
    assert (result["passed"], [each["output"] for each in result["datasets"][0]["attempts"]]) == (False, ["A", "B"])


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_the_stored_files_are_as_they_were_written(number):
    files = sorted((HERE / f"format-{number}").iterdir())
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16]
    assert digest == DIGESTS[number], "a changed format needs a new folder, beside the old ones"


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


def test_a_newer_eval_is_refused_untouched():
    path = Path(shutil.copy(HERE / f"format-{FORMAT}" / "evals.db", "evals.db"))
    with contextlib.closing(sqlite3.connect(path)) as store, store:
        store.execute("PRAGMA journal_mode = WAL")
        store.execute("UPDATE events SET body = json_replace(body, '$.output.format', 99) WHERE type = 'run_finished'")
    before = path.read_bytes()
    assert "newer Stepwell. Upgrade" in stepwell("eval", "--show", "last", "--journal", path, expect=2).stderr
    assert path.read_bytes() == before


async def test_a_newer_postgres_is_refused_untouched(postgres_url):  # noqa: F811
    need_pgvector()

    def contents():
        dump = subprocess.check_output(["pg_dump", postgres_url], text=True)
        return [line for line in dump.split("\n") if not line.startswith("\\")]  # pg_dump writes a random key there

    for name in ("postgres.sql", "vectors.sql"):
        restore(HERE / f"format-{FORMAT}" / name, postgres_url)
    with psycopg.connect(postgres_url) as database:
        database.execute("UPDATE stepwell_journal.alembic_version SET version_num = '9999'")
        database.execute("UPDATE stepwell_vectors_format SET version = 99")
    before = contents()
    with pytest.raises(StepwellError, match=r"revision 9999.*Upgrade Stepwell"):
        await dataclasses.replace(program.cashier, journal=postgres_url).run("Pay")
    with pytest.raises(StepwellError, match=r"revision 9999.*Upgrade Stepwell"):
        upgrade(PostgresUrl.parse(postgres_url))
    with pytest.raises(StepwellError, match=r"format 99.*Upgrade Stepwell"):
        VectorDB(postgres_url, model=program.Letters(), collection="another").add_documents(["eee"])
    assert contents() == before
