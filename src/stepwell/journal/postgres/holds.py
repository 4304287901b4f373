"""Named locks that end with their process, outlast a restart of the database, and can be taken away.

A hold is a row that names its process by a random number. The process shows that it lives by keeping an advisory
lock on that number, on one connection for all its holds. An append is refused unless its hold's row still stands.
"""

import asyncio
import contextvars
import hashlib
import os
import threading
from concurrent.futures import Future
from dataclasses import dataclass

from stepwell import plain
from stepwell.journal.columns import escaped
from stepwell.journal.postgres.link import Connection, Link, Listener
from stepwell.journal.postgres.writer import Writer

_LONGEST_NAME = 400
_LETTING_GO_TRIES = 10


def random_id() -> int:
    return int.from_bytes(os.urandom(8)) >> 1


@dataclass(eq=False)
class Hold:
    holder: int
    name: str
    token: int
    is_taken: bool = False
    is_released: bool = False
    is_lost: bool = False
    may_be_stopped: bool = True
    """False only while it is certain that nobody has asked the run to stop."""
    seq: int = 0
    """The last event appended under it."""


_enclosing: contextvars.ContextVar[tuple[Hold, ...]] = contextvars.ContextVar("enclosing_holds", default=())
"""Those taken by this task, or by the tasks that led to it. What is held within a hold is lost with it."""


class Holds:
    def __init__(self, link: Link) -> None:
        self._link, self.holder = link, random_id()
        self.writer = Writer(link, self.holder)
        self.presence = Listener(link, "stepwell_holders", self._show_presence, self._hear)
        self._held: dict[str, Hold] = {}
        self._lost: dict[str, Hold] = {}  # and released: its driver's stragglers must still be refused
        self._mutex = threading.RLock()

    def get(self, name: str) -> Hold | None:
        hold = self._held.get(key := _key(name))
        return hold if hold and hold.is_taken else self._lost.get(key)

    async def take(self, name: str) -> Hold | None:
        await self.presence.ready()
        hold = Hold(self.holder, _key(name), random_id())
        if self._held.setdefault(hold.name, hold) is not hold:
            return None
        around = [each for each in _enclosing.get() if each.holder == self.holder and not each.is_released]

        def render() -> str:
            within = [{"name": each.name, "token": each.token} for each in around if not each.is_released]
            return plain.dumps({"do": "hold", "name": hold.name, "token": hold.token, "within": within})

        try:
            tries = _LETTING_GO_TRIES
            while (answer := await asyncio.wrap_future(self.writer.submit(hold.name, render))) in ("unsure", "idle"):
                # The holder of a run that has stopped is usually letting go, which `release` does not wait for.
                if answer == "idle" and not (tries := tries - 1):
                    break
                await asyncio.sleep(0.1 if answer == "unsure" else 0.02)
        except BaseException:
            self.release(hold)
            raise
        if answer != "done":
            del self._held[hold.name]
            return None
        hold.is_taken = True
        self._lost.pop(hold.name, None)
        _enclosing.set((*(each for each in _enclosing.get() if not each.is_released), hold))
        return hold

    def release(self, hold: Hold) -> None:
        with self._mutex:
            if not hold.is_released:
                hold.is_released = True
                self._delete(hold)
                if hold.is_lost:
                    self._lost[hold.name] = hold
                del self._held[hold.name]

    async def seize(self, name: str) -> bool:
        if (hold := self._held.get(key := _key(name))) and hold.is_taken:
            return False
        change = plain.dumps({"do": "seize", "name": key})
        await asyncio.wrap_future(self.writer.submit(key, lambda: change))
        return True

    def _delete(self, hold: Hold) -> None:
        async def later() -> None:
            await asyncio.sleep(1)
            self._delete(hold)

        def insist(outcome: Future[str]) -> None:
            if outcome.exception():
                self._link.start(later)

        change = plain.dumps({"do": "release", "name": hold.name, "token": hold.token})
        self.writer.submit(hold.name, lambda: change).add_done_callback(insist)

    async def _show_presence(self, connection: Connection) -> None:
        await connection.execute("SELECT show_presence(%s::bigint)", (self.holder,))
        for hold in self._held.copy().values():  # news may have been missed
            hold.may_be_stopped = True

    def _hear(self, name: str) -> None:
        if hold := self._held.get(name):
            hold.may_be_stopped = True


def _key(name: str) -> str:
    """Short enough for an index and for a notification."""
    key = escaped(name)
    return key if len(key) <= _LONGEST_NAME else key[:_LONGEST_NAME] + hashlib.sha256(key.encode()).hexdigest()
