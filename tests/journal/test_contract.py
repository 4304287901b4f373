"""What every store must do. A new store is added to the `journal` fixture, and nothing else changes."""

import asyncio
import dataclasses
import itertools
import os

import pytest

from stepwell import events
from stepwell.errors import RunBusy, UsageError
from stepwell.journal.codec import BLOB_SIZE
from stepwell.journal.location import open_journal
from stepwell.journal.memory import MemoryJournal
from stepwell.journal.store import Query, RunRow, find_run
from stepwell.messages import Attachment, Call, Example, Message, Tokens, ToolSpec
from tests.support.postgres import shared_postgres

clock = itertools.count(1)


@pytest.fixture(params=["memory", "sqlite", "postgres"])
def journal(request):
    if request.param == "postgres":
        return open_journal(shared_postgres().new_journal())
    return MemoryJournal() if request.param == "memory" else open_journal("journal.db")


async def append(journal, run_id, *new, after=0, durable=False, **row):
    new = new or [events.RunStarted()]
    for seq, event in enumerate(new, after + 1):
        event.run_id, event.seq, event.time = run_id, seq, next(clock) + 0.5
    row = RunRow(run_id, **{"status": "finished", "seq": new[-1].seq, "updated": new[-1].time} | row)
    await journal.append(row, new, durable=durable)
    return row


def one_of_each(text):
    call = Call("pay", {"to": text, "tools": [1], "big": 2**70}, "call_1", "w", text, text, {"tokens": 1})
    picture, tokens = Attachment("image/png", "AAAA", text), Tokens("m", 1, 2, 3, 4, True, 0.5)
    history = (
        Message("assistant", calls=(call,), signed={"calls": text}),
        Message("tool", text, (picture,), call=call),
    )
    return [
        events.RunStarted("a", "c", "p", 3, history, "parent", "owner"),
        events.Configured("m", "f", text, (ToolSpec("t", text, {"x": 1}, (Example({"x": 1}, text),), ("x",)),)),
        events.Prompt(text, (picture,)),
        events.Requested([[1, 2]], "hash"),
        events.RequestFailed(text, "timeout", 0.0, 100),
        events.Reply(text, (call,), text, {"$blobs": {"text": "x"}}, "length", "m", tokens),
        events.Checked("exact", False, text),
        events.Feedback(text),
        events.Compressed("s", [[1, 1]], [[2, 3]], [[4, 4]], text, {"n": 1}, (tokens,)),
        events.ApprovalRequested("call_1", "schema", text),
        events.Decision("call_1", "approve", {}, text, "ana"),
        events.CallStarted("call_1", "pay", "write"),
        events.CallProgress("call_1", text, {"done": 0.5}),
        events.CallLost("call_1", text),
        events.CallFinished("call_1", text, "error", (picture,), 5, True, False),
        events.SubtaskOpened("call_1", text),
        events.ChildStopped("call_1", "c", "paused", (tokens,), (events.Pending("c", "pay", {}, "approval"),)),
        events.Forked("source"),
        events.Step("1", Call("pay", {"to": text}, id="call_2")),
        events.InputRequested("call_2", text),
        events.StepDropped("1"),
        events.TimerFired("1.1"),
        events.RunQueued(),
        events.Logged({"calls": [text]}, text),
        events.RunPaused(),
        events.RunResumed(),
        events.RunFailed(text, "error", 5.0),
        events.RunCancelled(text),
        events.RunFinished({"history": [text]}),
    ]


@pytest.mark.parametrize("text", ["", "plain", "é🚀\0\ud800\u2028\\ud800'\"", "long \udfff" * BLOB_SIZE], ids=len)
async def test_every_kind_of_event_comes_back_as_it_went_in(journal, text):
    stored = one_of_each(text)
    assert {event.type for event in stored} == events.STORED.keys()
    await append(journal, "r", *stored, durable=True)
    assert await journal.events("r") == stored
    assert await journal.events("r", after=20) == stored[20:]
    assert await journal.events("r", after=2, limit=3) == stored[2:5]


async def test_a_stale_driver_cannot_write(journal):
    await append(journal, "r", events.RunStarted(), events.RunPaused(), status="paused")
    for after in (0, 1, 3):
        with pytest.raises(RunBusy):
            await append(journal, "r", events.RunResumed(), events.RunFinished(), after=after)
    assert (len(await journal.events("r")), (await journal.row("r")).status) == (2, "paused")
    with pytest.raises(RunBusy):
        await append(journal, "never started", events.RunPaused(), after=1)


async def test_of_simultaneous_appends_one_wins(journal):
    await append(journal, "r")
    tries = [append(journal, "r", events.Feedback(str(n)), after=1, durable=True) for n in range(8)]
    outcomes = await asyncio.gather(*tries, return_exceptions=True)
    assert sum(isinstance(outcome, RunBusy) for outcome in outcomes) == 7
    assert len(await journal.events("r")) == 2


async def test_the_row_follows_the_run(journal):
    fixed = {"agent": "a", "parent": "p", "owner": "o", "conversation": "c", "title": "t", "created": 1.0}
    await append(journal, "r", status="paused", **fixed)
    totals = {"model": "m", "wake_at": 9.0, "steps": 2, "input_tokens": 3, "output_tokens": 4}
    row = await append(journal, "r", events.RunPaused(), after=1, status="failed", **fixed, **totals)
    assert await journal.row("r") == row
    assert (await journal.row("other"), await journal.events("other")) == (None, [])


async def test_listing(journal):
    await append(journal, "ab1", agent="x", owner="ana")
    await append(journal, "ab2", agent="y", parent="ab1", status="failed")
    await append(journal, "a%", agent="x", conversation="talk")
    await append(journal, "ab1", events.RunPaused(), after=1, agent="x", owner="ana", status="paused")

    async def ids(**query):
        return [row.id for row in await journal.rows(Query(**query))]

    assert await ids() == ["ab1", "a%", "ab2"]
    assert await ids(before=(await journal.row("ab1")).updated, limit=1) == ["a%"]
    assert await ids(parent="", limit=1) == await ids(owner="ana") == await ids(status="paused") == ["ab1"]
    assert await ids(parent="ab1") == await ids(agent="y") == await ids(id_prefix="ab", status="failed") == ["ab2"]
    assert await ids(id_prefix="a%") == await ids(conversation="talk") == ["a%"]
    assert [(await find_run(journal, name)).id for name in ("last", "ab2", "a%")] == ["ab1", "ab2", "a%"]
    for name, message in (("ab", "Several runs"), ("zz", "no run 'zz'"), ("", "no run")):
        with pytest.raises(UsageError, match=message):
            await find_run(journal, name)


async def test_a_running_run_that_nobody_holds_is_interrupted(journal):
    await append(journal, "dead", status="running")
    release = await journal.hold("alive")
    await append(journal, "alive", status="running")
    assert await journal.hold("alive") is None
    for status, expected in (("running", "alive"), ("interrupted", "dead")):
        assert [row.id for row in await journal.rows(Query(status=status, limit=1))] == [expected]
    await asyncio.to_thread(release)
    assert (await journal.row("alive")).status == "interrupted"
    assert await journal.hold("alive")


async def test_a_stop_request_lasts_until_the_status_changes(journal):
    await append(journal, "r", status="running")
    assert not await journal.stop_requested("r")
    await journal.request_stop("r")
    await append(journal, "r", events.Feedback(""), after=1, status="running")
    assert await journal.stop_requested("r")
    await append(journal, "r", events.RunCancelled(), after=2, status="cancelled")
    assert not await journal.stop_requested("r")


async def test_deleting_a_run_spares_the_blobs_of_others(journal):
    for run_id in "ab":
        await append(journal, run_id, events.Prompt("x" * BLOB_SIZE))
    await journal.delete("a")
    assert (await journal.row("a"), await journal.events("a")) == (None, [])
    assert (await journal.events("b"))[0].text == "x" * BLOB_SIZE


async def test_the_record_does_not_change_with_the_objects(journal):
    event = events.RunFinished({"n": 1})
    row = await append(journal, "r", event)
    before = dataclasses.replace(row)
    event.output["n"], row.steps = 2, 9
    assert ((await journal.events("r"))[0].output, await journal.row("r")) == ({"n": 1}, before)


async def test_a_stop_request_does_not_outlive_its_driver(journal):
    await append(journal, "r", status="running")
    await journal.request_stop("r")
    await append(journal, "r", events.RunResumed(), after=1, status="running")
    assert not await journal.stop_requested("r")


async def test_waiting_ends_with_the_next_event(journal):
    waiters = [asyncio.create_task(journal.wait("r", after, 60)) for after in (0, 0, 1)]
    elsewhere = asyncio.create_task(asyncio.to_thread(asyncio.run, journal.wait("r", 1, 60)))
    await journal.wait("r", 0, 0.05)
    assert not any(waiter.done() for waiter in waiters)
    await append(journal, "r")
    await asyncio.wait_for(asyncio.gather(*waiters[:2], journal.wait("r", 0, 60)), 30)
    await append(journal, "other", events.RunStarted(), events.RunPaused())
    await journal.wait("r", 1, 0.05)
    assert not waiters[2].done()
    await append(journal, "r", events.RunPaused(), after=1)
    await asyncio.wait_for(asyncio.gather(waiters[2], elsewhere), 30)


async def test_listing_the_runs_that_are_due(journal):
    for run_id, status, wake_at in (("a", "paused", 5.0), ("b", "failed", 0.0), ("c", "paused", 5.5)):
        await append(journal, run_id, status=status, wake_at=wake_at)
    await append(journal, "never", status="paused")
    assert [row.id for row in await journal.rows(Query(due_by=5.0, parent=""))] == ["b", "a"]
    assert [row.id for row in await journal.rows(Query(due_by=0.0))] == ["b"]
    await append(journal, "a", events.RunResumed(), after=1, status="paused")
    assert [row.id for row in await journal.rows(Query(due_by=9.0, status="paused"))] == ["c"]


@pytest.mark.parametrize("odd", ["\0", "\ud800", "\udfff\ufdd00000", "%s'\\\"🚀", os.urandom(5000).hex()], ids=len)
async def test_any_text_can_stand_in_a_row(journal, odd):
    run_id, texts = f"r{odd[:20]}", dict.fromkeys(("agent", "model", "owner", "conversation", "title"), f"a{odd}b")
    release = await journal.hold(run_id)
    assert await journal.hold(f"conversation {odd}")
    await append(journal, "r?", **dict.fromkeys(texts, "a?b"))
    await append(journal, run_id, status="running", parent=odd[:20], **texts)
    row = await append(journal, run_id, events.Feedback(""), after=1, status="running", parent=odd[:20], **texts)
    assert [await journal.row(run_id)] == [row] == await journal.rows(Query(id_prefix=run_id[:2]))
    for column in ("agent", "owner", "conversation", "parent"):
        assert await journal.rows(Query(**{column: getattr(row, column)})) == [row]
    await journal.request_stop(run_id)
    assert await journal.stop_requested(run_id)
    await asyncio.wait_for(journal.wait(run_id, 1, 60), 30)
    assert [event.run_id for event in await journal.events(run_id)] == [run_id] * 2
    release()
    await journal.delete(run_id)
    assert await journal.row(run_id) is None


async def test_runs_are_ordered_and_paged_within_a_second_and_across(journal):
    times = [10.25, 9.5, 10.75, 11.0, 10.5]
    for name, at in enumerate(times):
        await journal.append(RunRow(str(name), seq=1, updated=at), [events.RunStarted(seq=1)])
    for seq, at in ((2, 9.75), (3, 12.5)):
        await journal.append(RunRow("1", seq=seq, updated=at), [events.Logged("", seq=seq)])
    assert [row.updated for row in await journal.rows(Query(parent=""))] == [12.5, 11.0, 10.75, 10.5, 10.25]
    assert [row.updated for row in await journal.rows(Query(parent="", before=10.75, limit=1))] == [10.5]


@pytest.mark.parametrize(("after", "expected"), [(0, [1, 2]), (1, [2]), (2, []), (2**31 - 1, [])])
async def test_a_run_is_read_and_deleted_without_its_neighbours(journal, after, expected):
    for name in "abc":
        await append(journal, name, events.RunStarted(name), events.Prompt(name))
    assert [event.seq for event in await journal.events("b", after)] == expected
    await journal.delete("b")
    assert [[event.text for event in await journal.events(name, 1)] for name in "abc"] == [["a"], [], ["c"]]
