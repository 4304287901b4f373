"""The journal in a SQLite file, shared by the processes of one machine."""

import asyncio
import contextlib
import dataclasses
import functools
import operator
import time
from collections.abc import Sequence
from sqlite3 import Connection

from stepwell import plain
from stepwell.errors import JournalError
from stepwell.events import Event, RunResumed
from stepwell.journal import codec
from stepwell.journal.columns import ROW_COLUMNS, escaped, row_from, stored, unescaped
from stepwell.journal.locks import FileLocks
from stepwell.journal.sqlite_file import SqliteFile
from stepwell.journal.store import Query, Release, RunRow, stale_driver
from stepwell.journal.waiters import Waiters

POLL_INTERVAL = 0.025
_FEW_RUNS = 8

SCHEMA = (
    """CREATE TABLE runs (
        key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, status TEXT NOT NULL,
        agent TEXT NOT NULL, model TEXT NOT NULL, parent TEXT NOT NULL, owner TEXT NOT NULL,
        conversation TEXT NOT NULL, title TEXT NOT NULL, created REAL NOT NULL, updated REAL NOT NULL,
        wake_at REAL, seq INTEGER NOT NULL, steps INTEGER NOT NULL,
        input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, stop INTEGER NOT NULL DEFAULT 0,
        second INTEGER NOT NULL)""",
    # `second` is `updated` rounded down, so that a run's quick commits do not each rewrite a page of this index.
    "CREATE INDEX runs_by_parent ON runs (parent, second)",
    "CREATE INDEX runs_by_status ON runs (status, wake_at)",
    "CREATE INDEX runs_by_wake ON runs (wake_at) WHERE wake_at IS NOT NULL",
    "CREATE INDEX runs_by_agent ON runs (agent)",
    "CREATE INDEX runs_by_owner ON runs (owner)",
    "CREATE INDEX runs_by_conversation ON runs (conversation)",
    # `place` is `(run << 32) + seq`. Keyed by the pair instead, each event over 500 bytes would take a page of its own.
    """CREATE TABLE events (
        place INTEGER PRIMARY KEY, run INTEGER NOT NULL, seq INTEGER NOT NULL, time REAL NOT NULL,
        type TEXT NOT NULL, body TEXT NOT NULL)""",
    "CREATE TABLE blobs (hash TEXT PRIMARY KEY, body TEXT NOT NULL)",
    "CREATE TABLE blob_uses (run INTEGER NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (run, hash)) WITHOUT ROWID",
    "CREATE INDEX blob_uses_by_hash ON blob_uses (hash)",
)

_SELECT = f"SELECT {', '.join(ROW_COLUMNS)} FROM runs"
_INSERT = f"INSERT OR IGNORE INTO runs ({', '.join(ROW_COLUMNS)}, second) VALUES ({'?, ' * len(ROW_COLUMNS)}?)"
_INSERT_EVENT = "INSERT INTO events SELECT (key << 32) + ?, key, ?, ?, ?, ? FROM runs WHERE id = ?"
_SELECT_EVENTS = """SELECT events.seq, time, type, body FROM runs CROSS JOIN events
    WHERE id = ? AND place > (key << 32) + ? AND place < (key + 1) << 32 ORDER BY place LIMIT ?"""
_USE_BLOB = "INSERT OR IGNORE INTO blob_uses VALUES ((SELECT key FROM runs WHERE id = ?), ?)"
# Setting a column rewrites its indexes even if the value is the same, so most appends set only the totals.
_TOTALS = ("updated", "seq", "steps", "input_tokens", "output_tokens")
_SET_TOTALS = f"UPDATE runs SET {', '.join(f'{column} = ?' for column in _TOTALS)}"
_UPDATE_TOTALS = f"""{_SET_TOTALS}
    WHERE second = ? AND +status = ? AND +wake_at IS ? AND model = ? AND title = ? AND id = ? AND seq = ?"""
_UPDATE_ALL = f"""{_SET_TOTALS}, second = ?, status = ?, wake_at = ?, model = ?, title = ?,
    stop = stop AND status IS ? WHERE id = ? AND seq = ?"""
_all_of, _totals_of = operator.attrgetter(*ROW_COLUMNS), operator.attrgetter(*_TOTALS)


class SqliteJournal:
    """Get one from `open_journal`, which keeps to one per file and process."""

    def __init__(self, path: str) -> None:
        self.file = SqliteFile(path, SCHEMA, codec.FORMAT)
        self.locks = FileLocks(path + "-locks")
        self._waiters = Waiters()
        self._stops: set[str] = set()
        self._stops_expire = 0.0
        self._polls: dict[asyncio.AbstractEventLoop, asyncio.Task[None]] = {}

    async def append(self, row: RunRow, events: Sequence[Event], *, durable: bool = False) -> None:
        blobs: dict[str, str] = {}
        run_id = escaped(row.id)
        records = [(each.seq, each.seq, each.time, each.type, codec.encode(each, blobs), run_id) for each in events]

        def write(db: Connection) -> None:
            _advance(db, row, run_id, events[0].seq - 1, resumed=RunResumed in map(type, events))
            db.executemany(_INSERT_EVENT, records)
            if blobs:
                db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?)", blobs.items())
                db.executemany(_USE_BLOB, [(run_id, name) for name in blobs])

        await self.file.write(write, durable=durable, alone=self.locks.count <= 1)
        self._waiters.tell(row.id, events[-1].seq)

    async def events(self, run_id: str, after: int = 0, limit: int | None = None) -> list[Event]:
        def read(db: Connection) -> list[Event]:
            wanted = escaped(run_id), max(after, 0), -1 if limit is None else limit
            records = db.execute(_SELECT_EVENTS, wanted).fetchall()
            blob = functools.partial(_blob, db)
            return [codec.decode(run_id, seq, at, kind, body, blob) for seq, at, kind, body in records]

        return await self.file.read(read)

    async def wait(self, run_id: str, after: int, timeout: float) -> None:
        with self._waiters.watching(run_id, after) as woken:
            row = await self._stored_row(run_id)
            if row is None or row.seq <= after:
                polls = {loop: poll for loop, poll in self._polls.copy().items() if not poll.done()}
                if woken.get_loop() not in polls:
                    self._polls = polls | {woken.get_loop(): asyncio.create_task(self._poll())}
                await asyncio.wait([woken], timeout=timeout)

    async def row(self, run_id: str) -> RunRow | None:
        row = await self._stored_row(run_id)
        if row and self._is_abandoned(row):
            # The driver may have finished and let go just after the row was read.
            again = await self._stored_row(run_id)
            return dataclasses.replace(row, status="interrupted") if again == row else again
        return row

    async def rows(self, query: Query) -> list[RunRow]:
        wanted = query.equalities
        # The unary plus keeps the planner off an index when a narrower one applies.
        narrow = query.id_prefix or query.conversation or wanted.get("status") in ("running", "paused")
        avoided = wanted.keys() if query.due_by is not None else ("parent",) if narrow else ()
        tests: dict[str, object] = {f"{'+' * (name in avoided)}{name} = ?": value for name, value in wanted.items()}
        if query.due_by is not None:
            tests["wake_at <= ?"] = query.due_by
        if query.id_prefix:
            tests |= {"id >= ?": query.id_prefix, "id < ?": query.id_prefix + "\U0010ffff"}
        if query.before is not None:
            tests |= {"updated < ?": query.before, "second <= ?": query.before}
        sql = f"{_SELECT} WHERE {' AND '.join(tests) or 1} ORDER BY second DESC, updated DESC, key DESC"
        limit = None if wanted.get("status") == "running" else query.limit

        def read(db: Connection) -> list[RunRow]:
            cursor = db.execute(f"{sql} LIMIT ?", (*stored(tests.values()), -1 if limit is None else limit))
            return list(map(row_from, cursor))

        seen = [await self.row(row.id) if self._is_abandoned(row) else row for row in await self.file.read(read)]
        return [row for row in seen if row and query.status in (None, row.status)][: query.limit]

    async def delete(self, run_id: str) -> None:
        def write(db: Connection) -> None:
            for key in db.execute("SELECT key FROM runs WHERE id = ?", (escaped(run_id),)).fetchall():
                used = db.execute("SELECT hash FROM blob_uses WHERE run = ?", key).fetchall()
                db.execute("DELETE FROM blob_uses WHERE run = ?", key)
                db.executemany(
                    "DELETE FROM blobs WHERE hash = ? "
                    "AND NOT EXISTS (SELECT 1 FROM blob_uses WHERE blob_uses.hash = blobs.hash)",
                    used,
                )
                db.execute("DELETE FROM events WHERE place > ? << 32 AND place < (? + 1) << 32", key * 2)
                db.execute("DELETE FROM runs WHERE key = ?", key)

        await self.file.write(write)

    async def hold(self, name: str) -> Release | None:
        if self.file.inode is None:  # no lock file is left beside a file that is not a journal
            await self.file.read(lambda db: None)
        try:
            # The closure keeps this journal, and so the lock file, open.
            return (lambda: self.locks.release(name)) if self.locks.acquire(name) else None
        except OSError as error:
            raise self.file.explain(error) from error

    async def request_stop(self, run_id: str) -> None:
        await self.file.write(lambda db: db.execute("UPDATE runs SET stop = 1 WHERE id = ?", (escaped(run_id),)))

    async def stop_requested(self, run_id: str) -> bool:
        if self.locks.count > _FEW_RUNS:  # each driver asks several times a second, so one look serves them all
            if time.monotonic() > self._stops_expire:
                every = "SELECT id FROM runs WHERE status = 'running' AND stop"
                self._stops = {found for (found,) in await self.file.read(lambda db: db.execute(every).fetchall())}
                self._stops_expire = time.monotonic() + POLL_INTERVAL * 2
            if escaped(run_id) not in self._stops:
                return False
        sql = "SELECT 1 FROM runs WHERE id = ? AND stop"
        return await self.file.read(lambda db: db.execute(sql, (escaped(run_id),)).fetchone() is not None)

    async def continuations(self) -> dict[str, str]:
        """Each run that continues another, and that other."""
        sql = """SELECT id, body FROM runs CROSS JOIN events ON place = (key << 32) + 1
            WHERE instr(body, '"previous":')"""
        found = await self.file.read(lambda db: db.execute(sql).fetchall())
        return {unescaped(run_id): before for run_id, body in found if (before := plain.loads(body).get("previous"))}

    async def _poll(self) -> None:
        """Looks out for other processes' appends, once for all waiters, and reads rows only if there were some."""
        seen = None

        def look(db: Connection) -> None:
            nonlocal seen
            now = db, db.execute("PRAGMA data_version").fetchone()
            if now != seen:
                for run_id in self._waiters.run_ids():
                    for (seq,) in db.execute("SELECT seq FROM runs WHERE id = ?", (escaped(run_id),)).fetchall():
                        self._waiters.tell(run_id, seq)
                seen = now

        while self._waiters.run_ids():
            with contextlib.suppress(JournalError):  # the waiter's own next read reports it
                await self.file.read(look)
            await asyncio.sleep(POLL_INTERVAL)

    async def _stored_row(self, run_id: str) -> RunRow | None:
        values = await self.file.read(lambda db: db.execute(f"{_SELECT} WHERE id = ?", (escaped(run_id),)).fetchone())
        return row_from(values) if values else None

    def _is_abandoned(self, row: RunRow) -> bool:
        try:
            return row.status == "running" and not self.locks.is_held(row.id)
        except OSError as error:
            raise self.file.explain(error) from error


def _advance(db: Connection, row: RunRow, run_id: str, expected_seq: int, *, resumed: bool) -> None:
    """Write the run's row, if nobody else has written to the run."""
    second = row.updated // 1
    values = (*_totals_of(row), second, row.status, row.wake_at, escaped(row.model), escaped(row.title))
    if not expected_seq:
        done = db.execute(_INSERT, [*stored(_all_of(row)), second]).rowcount
    elif resumed or not (done := db.execute(_UPDATE_TOTALS, (*values, run_id, expected_seq)).rowcount):
        done = db.execute(_UPDATE_ALL, (*values, None if resumed else row.status, run_id, expected_seq)).rowcount
    if not done:
        raise stale_driver(row.id)


def _blob(db: Connection, key: str) -> str:
    return str(db.execute("SELECT body FROM blobs WHERE hash = ?", (key,)).fetchall()[0][0])
