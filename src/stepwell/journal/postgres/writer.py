"""A process's changes to the journal. Those that queue up during one commit share the next."""

import collections
import itertools
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from stepwell.journal.postgres.link import Link, Unreachable, promise

BATCH_CHANGES = 200
BATCH_CHARACTERS = 4 << 20


@dataclass
class _Change:
    name: str
    render: Callable[[], str]
    size: int
    deadline: float
    outcome: Future[str] = field(default_factory=promise)


class Writer:
    """A change is a JSON object for the database's function `apply`. Making one twice equals making it once."""

    def __init__(self, link: Link, holder: int) -> None:
        self._link, self._holder = link, holder
        self._queue: collections.deque[_Change] = collections.deque()
        self._latest: dict[str, Future[str]] = {}
        self._is_writing = False
        self._mutex = threading.RLock()

    def submit(self, name: str, render: Callable[[], str], size: int = 0) -> Future[str]:
        """From any thread. Changes to one name are made in order. `render` is called for each attempt."""
        change = _Change(name, render, size, time.monotonic() + self._link.patience)
        with self._mutex:
            self._queue.append(change)
            self._latest[name] = change.outcome
            if not self._is_writing:
                self._is_writing = True
                self._link.start(self._drain)
        return change.outcome

    def unsettled(self, name: str | None = None) -> list[Future[str]]:
        """What a reader of `name`, or of everything, must wait for to see this process's own changes."""
        with self._mutex:
            name = next(reversed(self._queue)).name if name is None and self._queue else name
            return [self._latest[name]] if name in self._latest else []

    async def _drain(self) -> None:
        while True:
            with self._mutex:
                batch = self._next_batch()
                if not batch:
                    self._is_writing = False
                    return
            # With every process locking rows in one order, deadlocks are rare.
            await self._write(sorted(batch, key=lambda change: change.name))
            with self._mutex:
                for _ in batch:
                    self._queue.popleft()

    def _next_batch(self) -> list[_Change]:
        batch: list[_Change] = []
        size = 0
        for change in itertools.islice(self._queue, BATCH_CHANGES):
            size += change.size
            if batch and size > BATCH_CHARACTERS:
                break
            batch.append(change)
        return batch

    async def _write(self, batch: list[_Change]) -> None:
        def values() -> tuple[int, str]:
            return self._holder, f"[{','.join(change.render() for change in batch)}]"

        answers: list[Any]
        try:
            deadline = max(change.deadline for change in batch)
            [(answers,)] = await self._link.execute("SELECT apply(%s::bigint, %s::jsonb)", values, deadline)
        except Exception as error:  # noqa: BLE001
            if len(batch) > 1 and not isinstance(error, Unreachable):  # one run's trouble must not stop the others
                for change in batch:
                    await self._write([change])
                return
            answers = [type(error)(*error.args) for _ in batch]
        for change, answer in zip(batch, answers, strict=True):
            with self._mutex:
                if self._latest.get(change.name) is change.outcome:
                    del self._latest[change.name]
            if isinstance(answer, Exception):
                change.outcome.set_exception(answer)
            else:
                change.outcome.set_result(answer)
