"""A journal that lasts as long as the process."""

import asyncio
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from stepwell.events import Event
from stepwell.journal import codec
from stepwell.journal.store import Query, Release, RunRow, stale_driver
from stepwell.journal.waiters import Waiters


@dataclass
class _Run:
    row: RunRow
    # Encoded as on disk, so that a caller who changes an event cannot change the record.
    events: list[tuple[int, float, str, str]] = field(default_factory=list)
    blobs: dict[str, str] = field(default_factory=dict)
    stop: bool = False


class MemoryJournal:
    """Keeps the latest `keep` conversations, and any that is running or paused. None keeps all."""

    def __init__(self, keep: int | None = 1000) -> None:
        self._keep = keep
        self._runs: dict[str, _Run] = {}
        self._conversations: dict[str, set[str]] = {}
        self._held: set[str] = set()
        self._mutex = threading.RLock()
        self._waiters = Waiters()

    async def append(self, row: RunRow, events: Sequence[Event], *, durable: bool = False) -> None:
        blobs: dict[str, str] = {}
        records = [(event.seq, event.time, event.type, codec.encode(event, blobs)) for event in events]
        with self._mutex:
            run = self._runs.get(row.id) or _Run(row)
            if events[0].seq != len(run.events) + 1:
                raise stale_driver(row.id)
            run.stop &= run.row.status == row.status and all(event.type != "run_resumed" for event in events)
            run.row = replace(row)
            run.events += records
            run.blobs |= blobs
            self._runs[row.id] = run
            family = row.conversation or row.id
            self._conversations[family] = self._conversations.pop(family, set())
            self._conversations[family].add(row.id)
            if self._keep is not None and len(self._conversations) > self._keep:
                self._forget_oldest()
        self._waiters.tell(row.id, events[-1].seq)

    async def events(self, run_id: str, after: int = 0, limit: int | None = None) -> list[Event]:
        run = self._runs.get(run_id)
        if run is None:
            return []
        return [codec.decode(run_id, *record, run.blobs.__getitem__) for record in run.events[after:][:limit]]

    async def wait(self, run_id: str, after: int, timeout: float) -> None:
        with self._waiters.watching(run_id, after) as woken:
            run = self._runs.get(run_id)
            if run is None or len(run.events) <= after:
                await asyncio.wait([woken], timeout=timeout)

    async def row(self, run_id: str) -> RunRow | None:
        run = self._runs.get(run_id)
        return self._as_seen(run.row) if run else None

    async def rows(self, query: Query) -> list[RunRow]:
        wanted = query.equalities.items()
        with self._mutex:
            found = [
                self._as_seen(run.row)
                for run in self._runs.values()
                if run.row.id.startswith(query.id_prefix or "")
                and (query.before is None or run.row.updated < query.before)
                and (query.due_by is None or (run.row.wake_at is not None and run.row.wake_at <= query.due_by))
                and all(getattr(run.row, column) == value for column, value in wanted)
            ]
        found.sort(key=lambda row: row.updated)
        return [row for row in reversed(found) if query.status in (None, row.status)][: query.limit]

    async def delete(self, run_id: str) -> None:
        self._runs.pop(run_id, None)

    async def hold(self, name: str) -> Release | None:
        with self._mutex:
            if name in self._held:
                return None
            self._held.add(name)
        return lambda: self._held.discard(name)

    async def request_stop(self, run_id: str) -> None:
        if run := self._runs.get(run_id):
            run.stop = True

    async def stop_requested(self, run_id: str) -> bool:
        return run_id in self._runs and self._runs[run_id].stop

    def _as_seen(self, row: RunRow) -> RunRow:
        abandoned = row.status == "running" and row.id not in self._held
        return replace(row, status="interrupted" if abandoned else row.status)

    def _forget_oldest(self) -> None:
        for family, ids in self._conversations.items():
            if not any(self._is_needed(run_id) for run_id in ids):
                for run_id in self._conversations.pop(family):
                    self._runs.pop(run_id, None)
                return

    def _is_needed(self, run_id: str) -> bool:
        run = self._runs.get(run_id)
        if run is None:
            return False
        return run.row.status in ("running", "paused") or self._is_needed(run.row.parent)
