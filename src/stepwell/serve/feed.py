"""The latest events and deltas of a run, shared by all who follow it.

The driver only appends to a list, so no reader can hold it up, and a reader costs a position in that list.
One who falls behind what is kept reads the journal instead, and gets whole replies in place of their deltas.
"""

import asyncio
import contextlib
from collections import deque
from collections.abc import Iterator

from stepwell.events import Delta, Event, Requested

KEPT_ITEMS = 1000
"""Besides those of the current segment."""
SEGMENT_ITEMS = 100

Segment = list[Event | Delta]
"""Begins with an event. The deltas of one reply are never split between two."""


class Feed:
    def __init__(self) -> None:
        self.segments: deque[tuple[int, Segment]] = deque()
        """Each with the number of its first event."""
        self.driven_here = False
        self.changes = 0
        self.users = 0
        self._seq = 0
        self._in_reply = False
        self._waiters: set[asyncio.Future[None]] = set()

    def add(self, item: Event | Delta) -> None:
        if isinstance(item, Event):
            is_full = bool(self.segments) and len(self.segments[-1][1]) >= SEGMENT_ITEMS and not self._in_reply
            if is_full or not self.segments or item.seq != self._seq + 1 or isinstance(item, Requested):
                while sum(len(segment) for _, segment in self.segments) > KEPT_ITEMS:
                    self.segments.popleft()
                self.segments.append((item.seq, []))
            self._seq, self._in_reply = item.seq, isinstance(item, Requested)
        if self.segments:
            self.segments[-1][1].append(item)
        self.notify()

    def segment_after(self, seq: int) -> Segment | None:
        """The one that holds whatever comes next for a reader who has had the events up to `seq`."""
        for first, segment in reversed(self.segments):
            if first <= seq + 1:
                return segment
        return None

    def notify(self) -> None:
        self.changes += 1
        while self._waiters:
            _settle(self._waiters.pop())

    async def changed(self, since: int, timeout: float | None = None) -> None:
        if self.changes != since:
            return
        loop = asyncio.get_running_loop()
        waiter = loop.create_future()
        timer = None if timeout is None else loop.call_later(timeout, _settle, waiter)
        self._waiters.add(waiter)
        try:
            await waiter
        finally:
            self._waiters.discard(waiter)
            if timer:
                timer.cancel()


class Feeds:
    """A run has a feed for as long as it is queued, driven or followed here."""

    def __init__(self) -> None:
        self.open: dict[str, Feed] = {}

    @contextlib.contextmanager
    def of(self, run_id: str) -> Iterator[Feed]:
        feed = self.open.setdefault(run_id, Feed())
        feed.users += 1
        try:
            yield feed
        finally:
            feed.users -= 1
            if not feed.users:
                del self.open[run_id]

    def notify(self, run_id: str) -> None:
        if feed := self.open.get(run_id):
            feed.notify()


class Reader:
    """One follower's place in a run."""

    def __init__(self, feed: Feed, after: int) -> None:
        self.seq = after
        self._feed = feed
        self._segment: Segment = []
        self._index = self._passed = 0

    def next(self) -> Event | Delta | None:
        """None if the feed does not have the next item, or not yet."""
        while True:
            while self._index < len(self._segment):
                item = self._segment[self._index]
                self._index += 1
                if isinstance(item, Event):
                    self._passed = item.seq
                    if item.seq == self.seq + 1:
                        self.seq = item.seq
                        return item
                elif self._passed == self.seq:
                    return item
            segment = self._feed.segment_after(self.seq)
            if segment is None or segment is self._segment:
                return None
            self._segment, self._index = segment, 0

    @property
    def is_at_the_end(self) -> bool:
        """Of the feed. If not, and `next` has nothing, then the journal has what is missing."""
        return bool(self._feed.segments) and self._segment is self._feed.segments[-1][1]


def _settle(waiter: asyncio.Future[None]) -> None:
    if not waiter.done():
        waiter.set_result(None)
