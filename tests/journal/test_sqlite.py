import asyncio
import contextlib
import errno
import os
import shutil
import sqlite3
import stat
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from stepwell import Agent, Tool, events
from stepwell.errors import JournalError, RunBusy
from stepwell.journal import memory, sqlite_file
from stepwell.journal.location import open_journal
from stepwell.journal.store import Query, RunRow
from stepwell.testing import Scripted, call
from tests.support.processes import stepwell, stepwell_json, write

PATH = Path(".stepwell/journal.db")


def sql(statement, path=PATH):
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def answer(text="hi", **options):
    return Agent(Scripted(text), **options).run("hello")


async def test_it_is_wal_and_its_owners_alone():
    await answer()
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in PATH.parent.glob("journal*")}
    assert modes == {f"journal.db{suffix}": 0o600 for suffix in ("", "-wal", "-shm", "-locks")}
    assert sql("PRAGMA journal_mode") == [("wal",)]


@pytest.mark.parametrize("kind", ["text", "one byte", "database", "newer"])
async def test_a_foreign_file_is_refused_untouched(kind):
    if kind == "database":
        sql("CREATE TABLE runs (distance)", "other.db")
    elif kind == "newer":
        await answer()
        sql("VACUUM INTO 'other.db'")
        sql("PRAGMA user_version = 99", "other.db")
    else:
        Path("other.db").write_text("my notes\n" * 50 if kind == "text" else "\n")
    before = Path("other.db").read_bytes()
    with pytest.raises(JournalError, match="format 99" if kind == "newer" else "not a Stepwell journal"):
        await answer(journal="other.db")
    assert [(path.name, path.read_bytes()) for path in Path().glob("other*")] == [("other.db", before)]


@pytest.mark.parametrize("path", [".", "file/journal.db"])
async def test_a_path_that_cannot_be_a_file_says_so(path):
    Path("file").touch()
    with pytest.raises(JournalError, match="Set STEPWELL_JOURNAL"):
        await answer(journal=path)


async def test_a_locked_journal_stops_the_run_before_the_tool_and_never_stalls_the_loop(monkeypatch):
    monkeypatch.setattr(sqlite_file, "LOCK_PATIENCE", 0.3)
    ran, ticks = [], []
    await answer()
    other = sqlite3.connect(PATH, isolation_level=None)

    def lock_then_call(request):
        other.execute("BEGIN IMMEDIATE")
        asyncio.get_running_loop().call_later(0.05, ticks.append, 1)
        return call("pay")

    agent = Agent(Scripted(lock_then_call, call("pay"), "Paid."), tools=[Tool(lambda: ran.append(1), name="pay")])
    with pytest.raises(JournalError, match="locked"):
        await agent.run("pay")
    assert (ran, ticks) == ([], [1])
    other.close()
    assert ((await agent.resume("last")).output, ran) == ("Paid.", [1])


def test_a_full_disk_starts_no_tool_and_the_run_goes_on_later(server):
    write(
        "tools.py",
        """
        import os, resource
        from stepwell import Tool

        @Tool(effect="read")
        def fill_disk():
            if os.environ.get("FILL"):
                resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize(".stepwell/journal.db-wal"),) * 2)

        @Tool
        def pay():
            open("paid", "a").write("x")
        """,
    )
    server.script = [[("fill_disk", {}), ("pay", {})], "Paid."]
    done = stepwell("run", "pay", "--tools", "tools.py", expect=1, env=os.environ | {"FILL": "1"})
    assert "disk is full" in done.stderr
    assert "stepwell resume" in done.stderr
    assert not Path("paid").exists()
    assert (stepwell("resume", "last").stdout, Path("paid").read_text()) == ("Paid.\n", "x")


async def test_a_writes_start_is_synced_first_and_the_sync_holds_up_no_other_run(monkeypatch):
    log, syncing, may_finish = [], threading.Event(), threading.Event()

    def slow_sync(descriptor):
        syncing.set()
        assert may_finish.wait(30)
        log.append("synced")

    monkeypatch.setattr(os, "fdatasync", slow_sync, raising=False)
    tools = [
        Tool(lambda: log.append("wrote"), name="write"),
        Tool(lambda: log.append("read"), name="read", effect="read"),
    ]
    writer = asyncio.create_task(Agent(Scripted(call("write"), "ok"), tools=tools).run("go"))
    await asyncio.to_thread(syncing.wait, 30)
    await Agent(Scripted(call("read"), "ok"), tools=tools).run("go")
    may_finish.set()
    await writer
    assert log == ["read", "synced", "wrote"]


def test_processes_share_a_journal_from_its_creation():
    program = write(
        "many.py",
        """
        from stepwell import Agent, Tool
        from stepwell.testing import Scripted, call

        for _ in range(30):
            agent = Agent(Scripted(call("note"), "ok"), tools=[Tool(lambda: "x" * 5000, name="note")])
            assert agent.run_sync("go").status == "finished"
        """,
    )
    workers = [subprocess.Popen([sys.executable, program]) for _ in range(4)]
    assert [worker.wait() for worker in workers] == [0] * 4
    assert [run["output"] for run in stepwell_json("runs")] == ["ok"] * 120
    assert sql("PRAGMA integrity_check") == [("ok",)]
    assert sql("SELECT count(*) FROM blobs") == [(1,)]


def test_forked_workers_can_use_the_journal_that_their_parent_had_open():
    program = """
        import multiprocessing
        from stepwell import Agent
        from stepwell.testing import Scripted

        def one(number):
            return Agent(Scripted("ok")).run_sync(str(number)).output

        one(0)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(one, range(20)) == ["ok"] * 20
        one(0)
    """
    subprocess.run([sys.executable, write("pool.py", program)], check=True)
    assert sql("SELECT count(*) FROM runs WHERE status = 'finished'") == [(22,)]


async def test_the_log_is_checkpointed_as_it_grows():
    for number in range(400):
        await answer(f"{number} " * 5000)
    assert PATH.stat().st_size > sqlite_file.WAL_LIMIT
    assert Path(f"{PATH}-wal").stat().st_size < 3 * sqlite_file.WAL_LIMIT


async def test_deleting_the_last_user_of_a_blob_frees_it():
    await open_journal().delete((await answer("x" * 9000)).id)
    assert sql("SELECT (SELECT count(*) FROM blobs), count(*) FROM events") == [(0, 0)]


async def test_events_of_middling_size_share_their_pages():
    journal, text = open_journal(), "x" * 550
    logged = [events.Logged(text, run_id="r", seq=seq) for seq in range(1, 1001)]
    await journal.append(RunRow("r", "finished", seq=1000), logged)
    [(stored,)] = sql("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    assert stored < 1.5 * 1000 * len(text)


async def test_reading_from_before_a_runs_start_never_reaches_the_run_before_it():
    await answer("first")
    journal, run = open_journal(), await answer("second")
    assert await journal.events(run.id, -(2**32)) == await journal.events(run.id)


async def test_a_journal_deleted_between_runs_is_made_again():
    await answer()
    shutil.rmtree(".stepwell")
    run = await answer()
    assert sql("SELECT id FROM runs") == [(run.id,)]


@pytest.mark.parametrize("damage", ["body = '{'", "type = 'hologram'", "body = '{\"x\": 1}'", "seq = 99"])
async def test_a_damaged_event_is_reported_and_never_skipped(damage):
    await answer()
    sql(f"UPDATE events SET {damage} WHERE seq = 3")
    with pytest.raises(JournalError):
        await Agent(Scripted()).resume("last")


async def test_the_memory_journal_writes_no_file_and_forgets_only_what_is_over():
    await answer(journal=False)
    agent = Agent(
        Scripted(call("pay"), *["ok"] * 9),
        tools=[Tool(lambda: 1, name="pay", approval=True)],
        journal=memory.MemoryJournal(keep=3),
    )
    paused = await agent.run("pay")
    for _ in range(8):
        await agent.run("hi")
    assert len(await agent.open_journal().rows(Query())) == 3
    assert (await agent.resume(paused.id, paused.pending[0].approve())).output == "ok"
    assert os.listdir() == []


async def test_no_write_starts_on_a_journal_that_was_deleted_under_the_run():
    paid = []
    tools = [Tool(lambda: shutil.rmtree(".stepwell"), name="tidy"), Tool(lambda: paid.append(1), name="pay")]
    with pytest.raises(JournalError, match="deleted"):
        await Agent(Scripted([call("tidy"), call("pay")]), tools=tools).run("go")
    assert paid == []


async def test_a_waiter_hears_of_another_process():
    journal = open_journal("journal.db")
    waiter = asyncio.create_task(journal.wait("r", 0, 200))
    await journal.wait("r", 0, 0.1)
    code = (
        "import asyncio; from stepwell import events; from stepwell.journal import location, store;"
        "asyncio.run(location.open_journal('journal.db').append(store.RunRow('r', seq=1), [events.RunStarted(seq=1)]))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    await asyncio.wait_for(waiter, 30)


async def test_concurrent_runs_share_syncs_and_none_goes_on_before_its_own_is_done(monkeypatch):
    journal, synced = open_journal(), []
    releases = [await journal.hold(f"r{number}") for number in range(50)]

    def sync(descriptor):
        with contextlib.closing(sqlite3.connect(journal.file.path)) as other:
            seen = {run_id for (run_id,) in other.execute("SELECT id FROM runs")}
        time.sleep(0.02)
        synced.append(seen)

    async def write(number):
        await asyncio.sleep(number // 10 * 0.007)
        await journal.append(RunRow(f"r{number}", seq=1), [events.RunStarted(seq=1)], durable=True)
        return f"r{number}" in synced[-1]

    monkeypatch.setattr(os, "fdatasync", sync, raising=False)
    outcomes = await asyncio.gather(*map(write, [*range(50), 3]), return_exceptions=True)
    assert (outcomes[:50], type(outcomes[50]), len(synced) <= 10) == ([True] * 50, RunBusy, True)
    for release in releases:
        release()


@pytest.mark.timeout(60)
async def test_a_write_that_arrives_just_as_a_sync_ends_starts_the_next(monkeypatch):
    journal, loop = open_journal(), asyncio.get_running_loop()
    syncs = []

    def at_once(executor, work):
        work()
        syncs.append(loop.create_future())
        syncs[-1].set_result(None)  # done, with its callbacks still to come
        return syncs[-1]

    monkeypatch.setattr(loop, "run_in_executor", at_once)
    monkeypatch.setattr(sqlite_file, "QUICK_SYNC", 0)
    for number in range(3):
        await journal.append(RunRow(f"r{number}", seq=1), [events.RunStarted(seq=1)], durable=True)
    assert len(syncs) == 3


async def test_a_failed_sync_fails_all_who_waited_for_it_and_no_later_write(monkeypatch):
    journal, began, go_on = open_journal(), threading.Event(), threading.Event()
    releases = [await journal.hold(f"r{number}") for number in range(4)]

    def fail_once(descriptor):
        if not began.is_set():
            began.set()
            go_on.wait(30)
            raise OSError(errno.EIO, "Input/output error")

    def write(name):
        return asyncio.create_task(journal.append(RunRow(name, seq=1), [events.RunStarted(seq=1)], durable=True))

    monkeypatch.setattr(os, "fdatasync", fail_once, raising=False)
    writes = [write("r0"), write("r1"), write("r2")]
    await asyncio.to_thread(began.wait, 30)
    writes[1].cancel()
    writes.append(write("r3"))
    go_on.set()
    outcomes = await asyncio.gather(*writes, return_exceptions=True)
    assert list(map(type, outcomes)) == [JournalError, asyncio.CancelledError, JournalError, type(None)]
    for release in releases:
        release()
