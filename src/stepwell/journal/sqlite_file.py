"""One SQLite file, used from an event loop without stalling it.

A commit only writes to the operating system's cache, in tens of microseconds, so it runs on the
loop. What can take long does not: waiting for another process's lock is an async sleep, and
checkpoints run in threads. So do syncs, unless the disk has proved quick and no other run is in progress.
"""

import asyncio
import contextlib
import math
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from stepwell.errors import JournalError
from stepwell.journal.locks import SqlitePins
from stepwell.journal.sqlite_turns import Turns, Work

T = TypeVar("T")

APPLICATION_ID = int.from_bytes(b"StpW")
LOCK_PATIENCE = 10.0
PAGE_SIZE = 2048
"""Every commit writes and sums three pages or more, and most events are a tenth of this."""
WAL_LIMIT = 4 << 20
QUICK_SYNC = 0.005
_COMMITS_PER_SIZE_CHECK = 64

_CHOOSE_ANOTHER = "Set STEPWELL_JOURNAL to another path"
_NO_SPACE = "Free some space, then resume the run"
_CURES = {
    sqlite3.SQLITE_BUSY: f"is still locked after {LOCK_PATIENCE:g} s. Close the program that is writing to it",
    sqlite3.SQLITE_FULL: f"cannot grow: the disk is full. {_NO_SPACE}",
    sqlite3.SQLITE_IOERR: f"cannot be written: the disk is full, over quota or failing. {_NO_SPACE}",
    sqlite3.SQLITE_NOTADB: f"is not a Stepwell journal, and was left untouched. {_CHOOSE_ANOTHER}",
    sqlite3.SQLITE_CORRUPT: "is damaged. Restore it from a backup, or run the sqlite3 shell's .recover on it",
    sqlite3.SQLITE_READONLY: "is read-only. Fix its permissions and those of its folder",
    sqlite3.SQLITE_CANTOPEN: f"cannot be opened as a file. {_CHOOSE_ANOTHER}, or fix its permissions",
}


class SqliteFile:
    def __init__(self, path: str, schema: Sequence[str], version: int) -> None:
        self.path = path
        self._schema = schema
        self._version = version
        self._connection: sqlite3.Connection | None = None
        self._commits = 0
        self._turns = Turns(self._commit_all, self._sync)
        self._last_sync = math.inf
        self._checkpointing = False
        self.mutex = threading.Lock()
        self.inode: int | None = None

    async def read(self, work: Callable[[sqlite3.Connection], T]) -> T:
        return await self._transact("BEGIN", work)

    async def write(self, work: Work, *, durable: bool = False, alone: bool = True) -> None:
        try:
            if alone or not await self._turns.join(work, durable):
                await self._transact("BEGIN IMMEDIATE", work)
                if durable and alone and self._last_sync < QUICK_SYNC:
                    self._sync()  # handing it to a thread would cost more than it does
                elif durable:
                    await self._turns.synced()
            self._commits += 1
            if self._commits % _COMMITS_PER_SIZE_CHECK == 1 and self._wal_is_large():
                await asyncio.to_thread(self._checkpoint)
        except OSError as error:
            raise self.explain(error) from error

    def close(self) -> None:
        """The next use opens the file again."""
        if self._connection is not None:
            self._pins.release_around(self._connection.close)
            self._connection = None

    def explain(self, error: sqlite3.Error | OSError) -> JournalError:
        if isinstance(error, OSError):
            problem = f"cannot be used: {error.strerror}. {_CHOOSE_ANOTHER}, or fix that"
        else:
            problem = _CURES.get(_code(error), f"cannot be used: {error}. Restore it from a backup")
        return JournalError(f"The journal {self.path} {problem}.")

    async def _transact(self, begin: str, work: Callable[[sqlite3.Connection], T]) -> T:
        deadline, pause = time.monotonic() + LOCK_PATIENCE, 0.0005
        while True:
            try:
                with self.mutex:
                    connection = self._connection or self._connect()
                    with connection:
                        connection.execute(begin)
                        result = work(connection)
                        connection.execute("COMMIT")  # as a statement it is prepared only once
                        return result
            except (sqlite3.Error, OSError) as error:
                busy = _code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL)
                if not busy or time.monotonic() > deadline:
                    raise self.explain(error) from error
            await asyncio.sleep(pause)
            pause = min(pause * 2, 0.01)

    def _commit_all(self, works: list[Work]) -> bool:
        with contextlib.suppress(Exception), self.mutex:
            with (connection := self._connection or self._connect()):
                connection.execute("BEGIN IMMEDIATE")
                for work in works:
                    work(connection)
            return True
        return False

    def _connect(self) -> sqlite3.Connection:
        create_private(Path(self.path))
        connection = sqlite3.connect(self.path, timeout=0, isolation_level=None, check_same_thread=False)
        try:
            if self._is_blank(connection):
                os.chmod(self.path, 0o600)
                connection.execute(f"PRAGMA page_size={PAGE_SIZE}")
                connection.execute("PRAGMA journal_mode=WAL")
                self._create_tables(connection)
            connection.execute("PRAGMA journal_mode=WAL")  # a restored backup may have lost it
            connection.execute("PRAGMA synchronous=NORMAL")
            connection.execute("PRAGMA wal_autocheckpoint=0")
            connection.execute(f"PRAGMA journal_size_limit={WAL_LIMIT}")
            connection.execute("SELECT count(*) FROM sqlite_master").fetchall()  # makes the -shm file
            self._log_inode = os.stat(self.path + "-wal").st_ino
            self._pins = SqlitePins(self.path)
        except BaseException:
            connection.close()
            raise
        self._connection, self.inode = connection, os.stat(self.path).st_ino
        return connection

    def _is_blank(self, connection: sqlite3.Connection) -> bool:
        """Refuses, before writing anything, a file that is someone else's or of a newer format."""
        owner, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        # SQLite takes a file of one byte for an empty database.
        if not owner and not tables and os.path.getsize(self.path) != 1:
            return True
        if owner != APPLICATION_ID:
            raise JournalError(f"The journal {self.path} {_CURES[sqlite3.SQLITE_NOTADB]}.")
        if version > self._version:
            raise JournalError(
                f"The journal {self.path} has format {version}, and this Stepwell reads up to "
                f"{self._version}. Upgrade Stepwell."
            )
        return False

    def _create_tables(self, connection: sqlite3.Connection) -> None:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            if self._is_blank(connection):  # another process may have been quicker
                for statement in self._schema:
                    connection.execute(statement)
                connection.execute(f"PRAGMA application_id={APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version={self._version}")

    def _sync(self) -> None:
        """What `synchronous=FULL` adds to a commit, done without holding the write lock."""
        began, log = time.monotonic(), None
        try:
            with self.mutex:
                with contextlib.suppress(FileNotFoundError):  # a closed log was checkpointed, which synced it
                    log = os.open(self.path + "-wal", os.O_RDWR)
                # Otherwise commits go to a file that no other process can find.
                if self._connection is not None and (log is None or os.fstat(log).st_ino != self._log_inode):
                    raise JournalError(
                        f"The journal {self.path} was deleted or replaced during the run. Start a new run."
                    )
            if log is not None:
                getattr(os, "fdatasync", os.fsync)(log)
        finally:
            self._last_sync = time.monotonic() - began
            if log is not None:
                os.close(log)

    def _wal_is_large(self) -> bool:
        with contextlib.suppress(FileNotFoundError):
            return not self._checkpointing and os.path.getsize(self.path + "-wal") > WAL_LIMIT
        return False

    def _checkpoint(self) -> None:
        """Copy the bulk while writers go on, then hold them off only for what they added meanwhile."""
        self._checkpointing = True
        try:
            # The events are already safe in the log. If this fails, a later checkpoint does the work.
            with (
                contextlib.suppress(sqlite3.Error),
                contextlib.closing(sqlite3.connect(self.path, timeout=0.1)) as other,
            ):
                other.execute("PRAGMA wal_checkpoint(PASSIVE)")
                other.execute("PRAGMA wal_checkpoint(RESTART)")
        finally:
            self._checkpointing = False


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def create_private(path: Path) -> None:
    """SQLite gives its -wal and -shm files the mode of the database, so that is set first."""
    if not path.parent.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if path.parent.name == ".stepwell":
            (path.parent / ".gitignore").write_text("*\n")
    with contextlib.suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
