"""`stepwell db copy` and `stepwell db delete`, on both stores."""

import asyncio
import contextlib
import json
import os
import sqlite3

import psycopg
import pytest

from stepwell import Agent, Tool
from stepwell.cli.main import main
from stepwell.events import RunStarted
from stepwell.journal.deleting import Deletion
from stepwell.journal.location import open_journal
from stepwell.journal.store import Query
from stepwell.testing import Scripted, call
from tests.journal.test_contract import append
from tests.support.postgres import PASSWORD, shared_postgres

LONG = "long \0\ud800" * 1000


@pytest.fixture(params=["sqlite", "postgres"])
def place(request):
    os.environ["STEPWELL_JOURNAL"] = "runs.db" if request.param == "sqlite" else shared_postgres().new_journal()
    return os.environ["STEPWELL_JOURNAL"]


@pytest.fixture
def db(capsys):
    def run(*words, expect=0):
        capsys.readouterr()
        try:
            code = main(["db", *words])
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        assert code == expect, out + err
        assert PASSWORD not in out + err
        return json.loads(out) if "--json" in words else out + err

    return run


@Tool(approval=True)
def pay() -> str:
    """Pay."""
    return "paid"


def fill():
    """Two turns of a conversation, a parent with a child, and a paused run."""
    for turn in ("one", "two"):
        Agent(model=Scripted(LONG)).run_sync(turn, conversation="talk", run_id=turn)
    helper = Agent(model=Scripted("child's " + LONG), name="helper")
    Agent(model=Scripted(call("helper", prompt="go"), "done"), tools=[helper.as_tool()]).run_sync("go", run_id="parent")
    assert Agent(model=Scripted(call("pay")), tools=[pay]).run_sync("pay", run_id="waits").status == "paused"


def contents(location=None):
    async def read():
        journal = open_journal(location)
        return {row.id: (row, await journal.events(row.id)) for row in await journal.rows(Query())}

    return asyncio.run(read())


def counts(place):
    is_url = "://" in place
    with contextlib.closing(psycopg.connect(place) if is_url else sqlite3.connect(place)) as connection:
        tables = [f"{'stepwell_journal.' * is_url}{name}" for name in ("runs", "events", "blobs", "blob_uses")]
        return [connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables]


def test_runs_go_to_postgres_and_back_unchanged(db):
    fill()
    url = shared_postgres().new_journal()
    assert "Copied 5 runs" in db("copy", ".stepwell/journal.db", url)
    assert db("copy", ".stepwell/journal.db", url, "--json") == {"copied": [], "unchanged": 5, "skipped": {}}
    db("copy", url, "back.db")
    assert contents() == contents(url) == contents("back.db")

    agent = Agent(model=Scripted("done"), tools=[pay], journal=url)
    paused = asyncio.run(agent.resume("waits"))
    assert asyncio.run(agent.resume("waits", paused.pending[0].approve())).status == "finished"
    assert db("copy", url, "back.db", "--json")["copied"] == ["waits"]
    assert contents(url) == contents("back.db")
    assert db("copy", ".stepwell/journal.db", url, "--json")["unchanged"] == 5


def test_copying_skips_a_live_family_and_a_run_that_differs(db, place):
    source = open_journal("source.db")
    release = asyncio.run(source.hold("child"))
    for run_id, row in (("top", {}), ("child", {"parent": "top", "status": "running"}), ("twin", {})):
        asyncio.run(append(source, run_id, **row))
    asyncio.run(append(open_journal(), "twin"))
    said = db("copy", "source.db", expect=1)
    assert "top: its child child is running" in said
    assert "twin: it has other events" in said
    assert list(contents()) == ["twin"]
    release()
    assert db("copy", "source.db", "--json", expect=1)["copied"] == ["child", "top"]
    assert contents()["child"][0].status == "interrupted"


def test_deleting_by_id_takes_children_and_blobs_and_spares_earlier_turns(db, place):
    fill()
    [child] = contents().keys() - {"one", "two", "parent", "waits"}
    assert "is continued by run two" in db("delete", "one", expect=1)
    assert "part of run parent" in db("delete", child, expect=1)
    assert "Would delete 2 runs" in db("delete", "parent", "--dry-run")
    assert len(contents()) == 5
    blobs = counts(place)[2]
    assert db("delete", "par", "--json")["deleted"] == ["parent", child]
    assert counts(place)[2] < blobs
    assert contents()["one"][1][-1].output == LONG
    db("delete", "one", "two", "waits")
    assert counts(place) == [0, 0, 0, 0]


def test_deleting_by_age_keeps_what_is_recent_needed_unfinished_or_live(db, place):
    journal = open_journal()
    release = asyncio.run(journal.hold("live"))
    old = {"old": {}, "failed": {"status": "failed"}, "live": {"status": "running"}, "dead": {"status": "running"}}
    old |= {"eval": {}, "case": {"parent": "eval", "status": "paused"}, "first": {}}
    for run_id, row in old.items():
        asyncio.run(append(journal, run_id, **row))
    asyncio.run(append(journal, "second", RunStarted(previous="first")))
    asyncio.run(append(journal, "recent fork", RunStarted(previous="second"), updated=4e9))
    report = db("delete", "--older-than", "30d", "--json")
    assert report["deleted"] == ["old"]
    assert report["kept"].keys() == {"failed", "live", "dead", "eval", "first", "second"}
    db("delete", "--older-than=30d", "--also=failed", "--also=paused", "--also=interrupted")
    assert contents().keys() == {"live", "first", "second", "recent fork"}
    assert "stepwell cancel live" in db("delete", "live", expect=1)
    release()


async def test_a_turn_that_starts_during_a_deletion_keeps_its_past(place):
    agent, journal = Agent(model=Scripted("a", "b")), open_journal()
    await agent.run("one", conversation="talk", run_id="one")
    deletion = Deletion(journal, await journal.continuations())
    await agent.run("two", conversation="talk")
    assert (await deletion.of_runs([await journal.row("one")])).kept == {"one": "it changed meanwhile"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "required: ACTION"),
        ("delete", "either runs"),
        ("delete a --older-than 1d", "either runs"),
        ("delete --older-than 30", "as in 30d"),
        ("delete a --also failed", "goes with"),
        ("delete a", "There is no journal"),
        ("copy missing.db", "no file missing.db"),
        ("copy a.db a.db", "both the source and the target"),
    ],
)
def test_wrong_usage_changes_nothing(db, words, message):
    assert message in db(*words.split(), expect=2)
    assert os.listdir() == []


def test_an_empty_source_is_not_made_a_journal(db):
    open("empty.db", "x").close()
    assert "empty.db is empty" in db("copy", "empty.db", "new.db", expect=2)
    assert (os.listdir(), os.path.getsize("empty.db")) == (["empty.db"], 0)
