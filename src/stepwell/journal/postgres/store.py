"""The `Journal` protocol on Postgres. The statements that write are in migrations/versions/0001_journal.sql."""

import asyncio
import atexit
import concurrent.futures
import contextlib
import functools
import math
import operator
import os
import threading
import weakref
from collections.abc import Sequence
from typing import Any

from stepwell import plain
from stepwell.errors import JournalError, RunBusy
from stepwell.events import Event
from stepwell.journal import codec
from stepwell.journal.columns import ROW_COLUMNS, escaped, row_from, stored, unescaped
from stepwell.journal.postgres.holds import Holds, random_id
from stepwell.journal.postgres.link import Connection, Link, Listener
from stepwell.journal.postgres.url import PostgresUrl
from stepwell.journal.store import Query, Release, RunRow, stale_driver
from stepwell.journal.waiters import Waiters

LARGEST_APPEND = 250 << 20
"""In bytes. Postgres takes no JSON value above 256 MB."""

_values_of = operator.attrgetter(*ROW_COLUMNS)
_SELECT = f"""SELECT {", ".join(ROW_COLUMNS)}, CASE WHEN status = 'running' THEN (
        SELECT CASE WHEN holder = %s::bigint THEN 'alive' ELSE holder_state(holder, since) END
        FROM holds WHERE name = id
    ) END AS driver FROM runs"""
_EVENTS = """SELECT seq, time, type, body, CASE WHEN e.blobs IS NOT NULL THEN
        ARRAY(SELECT ARRAY[b.hash, b.body] FROM blobs b WHERE b.hash = ANY (e.blobs)) END
    FROM events e WHERE run = (SELECT key FROM runs WHERE id = %s) AND seq > %s::bigint
    ORDER BY seq LIMIT %s::bigint"""
_INDEXED_BY_PREFIX = ("owner", "conversation")  # an index entry has a size limit, and these have none


class _Client:
    """All that belongs to one process. A forked child makes its own."""

    def __init__(self, url: PostgresUrl, advice: str) -> None:
        self.link = Link(url, advice)
        self.holds = Holds(self.link)
        self.writer = self.holds.writer
        self.waiters = Waiters()
        self.news = Listener(self.link, "stepwell_events", self._catch_up, self._hear)
        self.pid = os.getpid()

    def close(self) -> None:
        if self.pid == os.getpid():
            self.link.close()

    async def settled(self, name: str | None = None) -> None:
        for outcome in self.writer.unsettled(name):
            with contextlib.suppress(JournalError):
                await asyncio.wrap_future(outcome)

    async def _catch_up(self, connection: Connection) -> None:
        sql = "SELECT id, seq FROM runs WHERE id = ANY (%s::text[])"
        for run_id, seq in await (await connection.execute(sql, (stored(self.waiters.run_ids()),))).fetchall():
            self.waiters.tell(unescaped(run_id), seq)

    def _hear(self, news: str) -> None:
        seq, _, run_id = news.partition(" ")
        if seq.isdecimal():
            self.waiters.tell(unescaped(run_id), int(seq))


class PostgresJournal:
    """Get one from `open_journal`, which keeps to one per URL and process. It connects when first used."""

    def __init__(self, url: PostgresUrl, advice: str = "") -> None:
        self.url = url
        self._advice = advice
        self._current: _Client | None = None

    @property
    def _client(self) -> _Client:
        if self._current is None:
            with _mutex:
                if self._current is None:
                    _watch_process()
                    self._current = _Client(self.url, self._advice)
                    weakref.finalize(self, self._current.close).atexit = False
                    _in_use.add(self)
        return self._current

    async def append(self, row: RunRow, events: Sequence[Event], *, durable: bool = False) -> None:
        """Every append is durable here: the database can crash while its client lives on."""
        client = self._client
        hold = client.holds.get(row.id)
        change = _append_change(row, events, {"name": hold.name, "token": hold.token} if hold else {})
        if len(change) * 4 > LARGEST_APPEND and len(change.encode()) > LARGEST_APPEND:
            raise JournalError(f"Run {row.id} cannot store over {LARGEST_APPEND >> 20} MB at once. Keep it in a file.")
        answer = await asyncio.wrap_future(client.writer.submit(escaped(row.id), lambda: change, len(change)))
        if answer == "fenced" and hold:
            hold.is_lost = True
            raise RunBusy(f"Run {row.id} was taken over, so this driver stopped. See: stepwell show {row.id}")
        if answer != "done":
            raise stale_driver(row.id)
        if hold:
            hold.seq = events[-1].seq
        client.waiters.tell(row.id, events[-1].seq)

    async def events(self, run_id: str, after: int = 0, limit: int | None = None) -> list[Event]:
        records = await self._client.link.fetch(_EVENTS, (escaped(run_id), after, limit))
        return [
            codec.decode(run_id, seq, time, kind, body, dict(blobs or ()).__getitem__)
            for seq, time, kind, body, blobs in records
        ]

    async def wait(self, run_id: str, after: int, timeout: float) -> None:
        client = self._client
        with contextlib.suppress(TimeoutError), client.waiters.watching(run_id, after) as woken:
            async with asyncio.timeout(timeout):
                await client.news.ready()
                hold = client.holds.get(run_id)
                if hold and hold.seq > after:
                    return
                sql = "SELECT FROM runs WHERE id = %s AND seq > %s::bigint"
                if not await client.link.fetch(sql, (escaped(run_id), after)):
                    await woken

    async def row(self, run_id: str) -> RunRow | None:
        await self._client.settled(escaped(run_id))  # an append goes on even if its caller was cancelled
        found = await self._select(f"{_SELECT} WHERE id = %s", [escaped(run_id)], prepare=True)
        return found[0] if found else None

    async def rows(self, query: Query) -> list[RunRow]:
        tests: dict[str, object] = {f"{column} = %s": value for column, value in query.equalities.items()}
        for column in query.equalities.keys() & _INDEXED_BY_PREFIX:
            tests[f"left({column}, 200) = left(%s, 200)"] = query.equalities[column]
        if query.id_prefix:
            tests |= {"id >= %s": query.id_prefix, "id < %s": query.id_prefix + "\U0010ffff"}
        if query.before is not None:
            tests["updated < %s"] = query.before
        if query.due_by is not None:
            tests["wake_at <= %s"] = query.due_by
        limit = None if query.equalities.get("status") == "running" else query.limit
        await self._client.settled()
        sql = f"{_SELECT} WHERE {' AND '.join(tests) or 'true'} ORDER BY updated DESC, key DESC LIMIT %s::bigint"
        if query.status == "interrupted":  # servers ask this often, while many runs are alive
            sql = f"SELECT * FROM ({sql}) found WHERE driver IS DISTINCT FROM 'alive' ORDER BY updated DESC"
        found = await self._select(sql, [*stored(tests.values()), limit], prepare=False)
        return [row for row in found if query.status in (None, row.status)][: query.limit]

    async def delete(self, run_id: str) -> None:
        await self._client.link.fetch("SELECT delete_run(%s)", (escaped(run_id),))

    async def hold(self, name: str) -> Release | None:
        client = self._client
        hold = await client.holds.take(name)

        def release() -> None:
            if hold and self._current is client:  # not in a forked child
                client.holds.release(hold)

        return release if hold else None

    async def seize(self, name: str) -> bool:
        """End another process's hold on `name`, alive or not, so that it can be held here.

        The holds that it took within that one end too, as does the lock on the run's conversation. From then on it
        cannot append under any of them. False, and nothing is done, if the holder is this process.
        """
        return await self._client.holds.seize(name)

    async def request_stop(self, run_id: str) -> None:
        sql = "UPDATE runs SET stop = true WHERE id = %s RETURNING pg_notify('stepwell_holders', id)::text"
        await self._client.link.fetch(sql, (escaped(run_id),))
        if hold := self._client.holds.get(run_id):
            hold.may_be_stopped = True

    async def stop_requested(self, run_id: str) -> bool:
        """A holder is notified, so it need not ask the database. One that has lost its hold is told to stop."""
        client = self._client
        hold = client.holds.get(run_id)
        if hold is None or hold.is_released:
            return bool(await client.link.fetch("SELECT FROM runs WHERE id = %s AND stop", (escaped(run_id),)))
        if not hold.may_be_stopped:
            return hold.is_lost
        hold.may_be_stopped, stop = False, True
        try:
            sql = """SELECT EXISTS (SELECT FROM runs WHERE id = %s AND stop),
                NOT EXISTS (SELECT FROM holds WHERE name = %s AND token = %s::bigint)"""
            [(stop, lost)] = await client.link.fetch(sql, (escaped(run_id), hold.name, hold.token))
        finally:
            if stop:  # or not answered
                hold.may_be_stopped = True
        hold.is_lost |= lost and not hold.is_released
        return stop or hold.is_lost

    async def continuations(self) -> dict[str, str]:
        """Each run that continues another, and that other."""
        sql = """SELECT id, body FROM runs JOIN events ON run = key AND events.seq = 1
            WHERE strpos(body, '"previous":') > 0"""
        found = await self._client.link.fetch(sql, prepare=False)
        return {unescaped(run_id): before for run_id, body in found if (before := plain.loads(body).get("previous"))}

    async def _select(self, sql: str, values: list[Any], *, prepare: bool) -> list[RunRow]:
        seen: set[tuple[Any, ...]] = set()
        while True:
            records = await self._client.link.fetch(sql, [self._client.holds.holder, *values], prepare=prepare)
            if any(record[-1] == "unsure" for record in records):
                await asyncio.sleep(0.1)
                continue
            # A driver may have finished and exited between the reading of its row and the test of its lock.
            dead = {record for record in records if record[-1] == "dead"}
            if dead <= seen:
                break
            seen |= dead
        rows = [row_from(record[:-1]) for record in records]
        for row, record in zip(rows, records, strict=True):
            if row.status == "running" and record[-1] != "alive":
                row.status = "interrupted"
        return rows


def _append_change(row: RunRow, events: Sequence[Event], hold: dict[str, object]) -> str:
    blobs: dict[str, str] = {}
    records = []
    for event in events:
        own: dict[str, str] = {}
        body = codec.encode(event, own)
        records.append(
            {"seq": event.seq, "time": event.time, "type": event.type, "body": body, "blobs": [*own] or None}
        )
        blobs |= own
    columns = dict(zip(ROW_COLUMNS, stored(_values_of(row)), strict=True))
    if row.wake_at is not None and not math.isfinite(row.wake_at):
        columns["wake_at"] = str(row.wake_at)
    resumed = any(event.type == "run_resumed" for event in events)
    change = {"do": "append", "row": columns, "after": events[0].seq - 1, "resumed": resumed, "write": random_id()}
    return plain.dumps(change | hold | {"events": records, "blobs": blobs})


_in_use: weakref.WeakSet[PostgresJournal] = weakref.WeakSet()
_inherited: list[_Client] = []  # kept, since collecting one would run its tasks' clean-up
_mutex = threading.RLock()


def _clients() -> list[_Client]:
    return [journal._current for journal in list(_in_use) if journal._current]


@functools.cache
def _watch_process() -> None:
    atexit.register(_flush)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child)


def _flush() -> None:
    concurrent.futures.wait([outcome for client in _clients() for outcome in client.writer.unsettled()], timeout=1)


def _before_fork() -> None:
    _mutex.acquire()
    for client in _clients():
        client.link.forks += 1


def _in_parent() -> None:
    for client in _clients():
        client.link.forks += 1
    _mutex.release()


def _in_child() -> None:
    for client in _clients():
        client.link.disown()
        _inherited.append(client)
    for journal in _in_use:
        journal._current = None
    _mutex.release()
