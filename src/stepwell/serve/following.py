"""One run's events in order, from the journal and from its feed, whoever drives it."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable

from stepwell.events import Delta, Discard, Event, Reply
from stepwell.journal.store import Journal
from stepwell.serve.drivers import Drivers
from stepwell.serve.feed import Feed, Reader
from stepwell.serve.refusals import Unavailable
from stepwell.serve.served import ServedRun, for_callers

PAGE = 100
RECHECK_SECONDS = 2.0
_ENDS_A_REPLY = ("request", "run_")


async def follow(
    journal: Journal, drivers: Drivers, run_id: str, after: int, look: Callable[[], Awaitable[ServedRun]], forever: bool
) -> AsyncGenerator[Event | Delta]:
    """`look` gives the run as it now stands, and raises if it is not this caller's."""
    with drivers.feeds.of(run_id) as feed:
        reader = Reader(feed, min(after, (await look()).seq))
        is_first, unconfirmed = after > 0, False
        async for item in _items(journal, drivers, feed, reader, run_id, look, forever):
            # A reply's deltas always come from its start, and a caller who reconnects may have had some before.
            if (is_first and isinstance(item, Delta)) or (unconfirmed and item.type.startswith(_ENDS_A_REPLY)):
                unconfirmed = False
                yield _of_run(Discard(), run_id)
            is_first = False
            if isinstance(item, Delta):
                unconfirmed = not isinstance(item, Discard)
                yield item
            else:
                unconfirmed = unconfirmed and not isinstance(item, Reply)
                yield for_callers(item)


def _of_run(delta: Delta, run_id: str) -> Delta:
    delta.run_id = run_id
    return delta


async def _items(
    journal: Journal,
    drivers: Drivers,
    feed: Feed,
    reader: Reader,
    run_id: str,
    look: Callable[[], Awaitable[ServedRun]],
    forever: bool,
) -> AsyncGenerator[Event | Delta]:
    while True:
        while (item := reader.next()) is not None:
            yield item
        changes = feed.changes
        if feed.driven_here and reader.is_at_the_end:
            await feed.changed(changes)
        elif stored := await journal.events(run_id, reader.seq, PAGE):
            for event in stored:
                if feed.segments and event.seq >= feed.segments[0][0] and event is not stored[0]:
                    break  # the feed has the rest, with their deltas
                if (live := reader.next()) is not None:
                    yield live
                    break
                reader.seq = event.seq
                yield event
        elif run_id in drivers.running:
            await feed.changed(changes, RECHECK_SECONDS)
        elif (run := await look()).seq <= reader.seq:
            if run.status == "finished" or (run.stopped and not forever):
                return
            if drivers.draining.is_set():
                raise Unavailable("The server is shutting down. The run goes on when it is back: ask again then.")
            await _news(journal, feed, changes, run_id, reader.seq, is_queued=run_id in drivers)


async def _news(journal: Journal, feed: Feed, changes: int, run_id: str, seq: int, *, is_queued: bool) -> None:
    if is_queued:
        await feed.changed(changes, RECHECK_SECONDS)
        return
    stored = asyncio.create_task(journal.wait(run_id, seq, RECHECK_SECONDS))
    told = asyncio.create_task(feed.changed(changes))
    try:
        await asyncio.wait([stored, told], return_when=asyncio.FIRST_COMPLETED)
        if stored.done():
            stored.result()
    finally:
        stored.cancel()
        told.cancel()
