"""What only a real server and real processes can show: restarts, lost answers, kills, freezes and forks."""

import asyncio
import contextlib
import gc
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psycopg
import pytest

from stepwell import Agent, Tool, events
from stepwell.errors import JournalError, RunBusy
from stepwell.journal import location
from stepwell.journal.location import open_journal
from stepwell.journal.postgres.link import Link
from stepwell.journal.store import Query
from tests.journal.test_contract import append
from tests.support.model_server import by_turn
from tests.support.postgres import MISSING, PASSWORD, Postgres, journal_url, shared_postgres  # noqa: F401
from tests.support.processes import start_stepwell, stepwell, stepwell_json, wait_until, write


@pytest.fixture(scope="module")
def own_server():
    if not shutil.which("postgres"):
        pytest.skip(MISSING)
    with Postgres(synchronous_commit="off", wal_writer_delay="10s") as server:  # which the store must overrule
        yield server


@pytest.fixture
def url(journal_url):  # noqa: F811
    os.environ["STEPWELL_JOURNAL"] = journal_url
    return journal_url


def another_process(url):
    """To the database, a journal under another URL is another process."""
    return open_journal(f"{url}?application_name={os.urandom(4).hex()}")


def sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description is not None else None


@contextlib.contextmanager
def python(code):
    process = subprocess.Popen([sys.executable, write("program.py", code)], stdout=subprocess.PIPE, text=True)
    with process:
        try:
            yield process
        finally:
            process.kill()


async def until(condition):
    async with asyncio.timeout(60):
        while not await condition():
            await asyncio.sleep(0.01)


@pytest.mark.parametrize("cleanly", [False, pytest.param(True, marks=pytest.mark.slow)], ids=["crash", "clean"])
async def test_restarts_in_the_middle_of_many_runs_lose_and_repeat_nothing(own_server, server, cleanly):
    url, done, heard, restarted = own_server.new_journal(), [], [], asyncio.Event()

    async def act(run: str, step: int) -> str:
        """Act."""
        done.append((run, step))
        if step == 5:
            await restarted.wait()
        return "x" * 3000

    def script(body):
        step = sum(message["role"] == "assistant" for message in body["messages"])
        return ("act", {"run": body["messages"][0]["content"], "step": step}) if step < 6 else "done"

    server.script, agent = script, Agent(tools=[Tool(act)], journal=url)
    runs = asyncio.gather(*(agent.run(f"r{n}", run_id=f"r{n}", on_event=heard.append) for n in range(20)))
    for calls in (10, 60):
        await until(lambda calls=calls: asyncio.sleep(0, len(done) >= calls or runs.done()))
        await asyncio.to_thread(own_server.stop, cleanly=cleanly)
        await asyncio.to_thread(own_server.start)
    restarted.set()
    assert {run.output for run in await runs} == {"done"}
    assert sorted(done) == sorted((f"r{n}", step) for n in range(20) for step in range(6))
    reader = another_process(url)
    for n in range(20):
        acknowledged = [event for event in heard if event.run_id == f"r{n}" and isinstance(event, events.Event)]
        assert await reader.events(f"r{n}") == acknowledged


@pytest.mark.parametrize("cleanly", [False, pytest.param(True, marks=pytest.mark.slow)], ids=["crash", "clean"])
async def test_a_restart_keeps_the_holds_of_the_living_and_wakes_readers_afterwards(own_server, cleanly):
    os.environ["STEPWELL_JOURNAL"] = url = own_server.new_journal()
    journal, other = open_journal(), another_process(url)
    holder = """
        import asyncio, sys, time
        from stepwell.journal.location import open_journal
        held = asyncio.run(open_journal().hold("NAME"))
        print(flush=True)
        time.sleep(300)
    """
    release = await journal.hold("let go")
    with python(holder.replace("NAME", "slow")) as slow:
        slow.stdout.readline()
        with python(holder.replace("NAME", "dies")) as dies:
            dies.stdout.readline()
            await append(journal, "slow", status="running")
            waiter = asyncio.create_task(other.wait("slow", 1, 200))
            await other.wait("slow", 1, 0.2)
            slow.send_signal(signal.SIGSTOP)  # so that it is not the first to come back
            await asyncio.to_thread(own_server.stop, cleanly=cleanly)
            release()
        await asyncio.to_thread(own_server.start)
        asked = asyncio.gather(other.hold("slow"), other.row("slow"))
        await append(journal, "slow", events.Feedback(""), after=1, status="running")
        await asyncio.sleep(0.3)
        slow.send_signal(signal.SIGCONT)
        taken, row = await asked
        assert (taken, row.status) == (None, "running")
        await asyncio.wait_for(waiter, 60)
        assert await other.hold("dies")
        await until(lambda: other.hold("let go"))


async def test_a_database_that_stays_away_is_a_clear_error_and_the_journal_recovers(own_server):
    os.environ["STEPWELL_JOURNAL_PATIENCE"] = "0.3"
    journal = open_journal(own_server.new_journal())
    await append(journal, "r")
    own_server.stop()
    try:
        for attempt in (append(journal, "s"), journal.row("r"), journal.hold("r")):
            with pytest.raises(JournalError, match="Check that the server runs") as caught:
                await attempt
            assert PASSWORD not in str(caught.value)
    finally:
        own_server.start()
    await append(journal, "s")


@contextlib.asynccontextmanager
async def losing_answers(url):
    """A relay to the test's server. It hangs up in place of the answer to a statement that has a word of `words`."""
    port, words, relays = shared_postgres().port, [], set()

    async def relay(client, to_client):
        relays.add(asyncio.current_task())
        database, to_database = await asyncio.open_connection("127.0.0.1", port)
        doomed = False

        async def requests():
            nonlocal doomed
            while data := await client.read(1 << 16):
                if words and words[0] in data:
                    doomed = bool(words.pop(0))
                to_database.write(data)

        forwarding = asyncio.create_task(requests())
        with (
            contextlib.closing(to_client),
            contextlib.closing(to_database),
            contextlib.suppress(asyncio.CancelledError),
        ):
            while (data := await database.read(1 << 16)) and not (doomed and data.endswith(b"Z\0\0\0\5I")):
                if not doomed:
                    to_client.write(data)
        forwarding.cancel()

    listening = await asyncio.start_server(relay, "127.0.0.1", 0)
    yield url.replace(f":{port}/", f":{listening.sockets[0].getsockname()[1]}/") + "?sslmode=disable", words
    listening.close()
    for task in relays:
        task.cancel()


async def test_a_commit_whose_answer_was_lost_counts_once(url):
    async with losing_answers(url) as (relayed, words):
        journal = open_journal(relayed)
        words += [b'"hold"', b"run_started", b"first"]
        assert await journal.hold("r")
        await append(journal, "r", status="running")
        await append(journal, "r", events.Feedback("first"), after=1, status="running")
        assert words == []
        assert [event.type for event in await journal.events("r")] == ["run_started", "feedback"]
        words.append(b"rival")
        with pytest.raises(RunBusy):
            await append(journal, "r", events.Feedback("rival"), after=1)


async def test_a_cancelled_append_is_settled_before_its_row_is_read(url):
    journal = open_journal()
    await append(journal, "r")
    with psycopg.connect(url) as blocker:
        blocker.execute("SELECT FROM stepwell_journal.runs FOR UPDATE")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(append(journal, "r", events.Feedback(""), after=1), 0.1)
        row = asyncio.create_task(journal.row("r"))
        await asyncio.sleep(0.1)
    assert (await row).seq == 2


async def test_one_bad_append_does_not_fail_those_committed_with_it(url):
    journal = open_journal()
    appends = [append(journal, f"r{n}", steps=2**70 if n == 5 else 1) for n in range(10)]
    outcomes = await asyncio.gather(*appends, return_exceptions=True)
    assert [isinstance(outcome, JournalError) for outcome in outcomes] == [n == 5 for n in range(10)]


async def test_500_runs_share_a_few_connections_and_do_not_poll(url, monkeypatch):
    journal, other, names = open_journal(), another_process(url), [f"r{n}" for n in range(500)]
    assert all(await asyncio.gather(*map(journal.hold, names)))
    await asyncio.gather(*(append(journal, name, status="running") for name in names))
    assert not any(await asyncio.gather(*map(journal.stop_requested, names)))
    waiters = asyncio.gather(*(journal.wait(name, 1, 200) for name in names))
    await journal.wait("r0", 1, 0.5)
    assert sql(url, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()")[0][0] <= 7 + 1
    with monkeypatch.context() as patch:
        patch.setattr(Link, "fetch", None)
        assert not any(await asyncio.gather(*map(journal.stop_requested, names)))
    await other.request_stop("r7")
    await until(lambda: journal.stop_requested("r7"))
    await asyncio.gather(*(append(other, name, events.Feedback(""), after=1) for name in names))
    await asyncio.wait_for(waiters, 60)


AGENT = """
    import pathlib, time
    from stepwell import Agent, Tool

    @Tool
    def pay() -> str:
        "Pay."
        with open("ledger", "a") as ledger:
            ledger.write("paid\\n")
        while not pathlib.Path("go").exists():
            time.sleep(0.01)
        return "paid"

    payer = Agent(name="payer", tools=[pay])
    agent = Agent(tools=[payer.as_tool()])
"""


def paying(body):
    if body["messages"][-1]["role"] == "tool":
        return "done"
    return ("pay", {}) if body["tools"][0]["function"]["name"] == "pay" else ("payer", {"prompt": "pay"})


def test_a_killed_driver_lets_go_at_once_and_its_write_is_not_repeated(url, server):
    server.script = paying
    with start_stepwell("run", "pay", "--agent", f"{write('shop.py', AGENT)}:payer") as driver:
        wait_until(Path("ledger").exists)
        assert "already has a driver" in stepwell("resume", "last", expect=1).stderr
        driver.kill()
    assert [run["status"] for run in stepwell_json("runs")] == ["interrupted"]
    assert stepwell_json("resume", "last", expect=3)["pending"][0]["reason"] == "unknown"
    assert stepwell_json("resume", "last", "--result", '"paid"')["output"] == "done"
    assert Path("ledger").read_text() == "paid\n"


async def test_a_frozen_driver_is_fenced_with_its_children_and_its_conversation(url, server):
    server.script, journal = paying, open_journal()
    write("shop.py", AGENT)
    code = """
        import asyncio, shop
        async def main():
            bystander = await asyncio.create_task(shop.agent.open_journal().hold("bystander"))
            try:
                await shop.agent.run("pay", run_id="r", conversation="talk")
            except Exception as error:
                print(type(error).__name__, flush=True)
        asyncio.run(main())
    """
    with python(code) as frozen:
        wait_until(Path("ledger").exists)
        frozen.send_signal(signal.SIGSTOP)
        before = await journal.rows(Query())
        assert [row.status for row in before] == ["running"] * 2
        assert await journal.hold("r") is None
        assert await journal.seize("r")
        assert sql(url, "SELECT name FROM stepwell_journal.holds") == [("bystander",)]
        Path("go").touch()
        frozen.send_signal(signal.SIGCONT)
        assert frozen.stdout.readline() == "RunBusy\n"
    assert [(row.seq, row.status) for row in await journal.rows(Query())] == [
        (row.seq, "interrupted") for row in before
    ]
    assert stepwell_json("resume", "r", "--agent", "shop.py:agent", expect=3)["pending"][0]["name"] == "pay"
    assert Path("ledger").read_text() == "paid\n"


async def test_a_fenced_holder_can_do_nothing_more_until_it_holds_afresh(url):
    journal, taker = open_journal(), another_process(url)
    release = await journal.hold("r")
    await append(journal, "r", status="running")
    assert not await journal.seize("r")
    assert not await journal.stop_requested("r")
    assert await taker.seize("r")
    await until(lambda: journal.stop_requested("r"))
    assert await journal.hold("a child") is None
    taken = await taker.hold("r")
    for _ in ("holding", "released"):
        with pytest.raises(RunBusy, match="taken over"):
            await append(journal, "r", events.Feedback(""), after=1)
        release()
    assert (await journal.row("r")).status == "running"
    taken()
    await until(lambda: journal.hold("r"))
    await append(journal, "r", events.Feedback(""), after=1)


async def test_a_forked_child_has_its_own_connections_and_none_of_its_parents_holds(url):
    code = """
        import asyncio, os, sys, time
        from stepwell.journal.location import open_journal
        journal = open_journal()
        release = asyncio.run(journal.hold("parent's"))
        if os.fork() == 0:
            release()
            sys.exit()
        os.wait()
        assert asyncio.run(journal.row("r")) is None
        if os.fork() == 0:
            held = asyncio.run(journal.hold("child's"))
            print(os.getpid(), bool(held), asyncio.run(journal.hold("parent's")), flush=True)
        time.sleep(300)
    """
    with python(code) as parent:
        child, *said = parent.stdout.readline().split()
        try:
            assert said == ["True", "None"]
            parent.kill()
            await until(lambda: open_journal().hold("parent's"))
            assert await open_journal().hold("child's") is None
        finally:
            os.kill(int(child), signal.SIGKILL)


def test_threads_and_loops_share_a_journal_that_closes_when_it_is_dropped(url, server):
    server.script, agent = by_turn("ok"), Agent()
    threads = [threading.Thread(target=lambda: [agent.run_sync("hi") for _ in range(3)]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(asyncio.run(open_journal().rows(Query(status="finished")))) == 12
    location._recent.clear()
    gc.collect()
    wait_until(lambda: sql(url, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()") == [(1,)])
