"""One process's connections to a database, on a thread of their own, so that any event loop can use them.

Every statement is its own transaction. A process that freezes therefore keeps no row locked.
"""

import asyncio
import contextlib
import contextvars
import os
import selectors
import threading
import time
import weakref
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

import psycopg

from stepwell import settings
from stepwell.errors import JournalError
from stepwell.journal.postgres import connecting
from stepwell.journal.postgres.url import PostgresUrl

T = TypeVar("T")
Connection = psycopg.AsyncConnection[tuple[Any, ...]]

POOL_SIZE = 4
PATIENCE = 60.0
_LONGEST_PAUSE = 0.25


class Unreachable(JournalError):
    """The database stayed away for longer than our patience."""


def promise() -> Future[Any]:
    """A future that its waiters cannot cancel."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()
    return future


class Link:
    """The pool is not psycopg_pool's, which hides why a connection failed and comes back seconds after a restart."""

    def __init__(self, url: PostgresUrl, advice: str) -> None:
        self.url = url
        self.patience = settings.number("STEPWELL_JOURNAL_PATIENCE", PATIENCE)
        self.forks = 0
        self._advice = advice
        self._parameters = connecting.parameters(url)
        self._has_connected = False
        self._connections: weakref.WeakSet[Connection] = weakref.WeakSet()
        self._idle: list[Connection] = []
        self._turns = asyncio.Semaphore(POOL_SIZE)
        self._tasks: set[asyncio.Task[None]] = set()
        # Unlike epoll, these keep nothing in the kernel that a forked child would share.
        self._loop = asyncio.SelectorEventLoop(getattr(selectors, "PollSelector", selectors.SelectSelector)())
        threading.Thread(target=self._serve, name="stepwell-postgres", daemon=True).start()

    def start(self, work: Callable[[], Coroutine[Any, Any, T]]) -> Future[T]:
        """From any thread. The work goes on to its end even if the caller stops waiting."""
        outcome = promise()

        async def run() -> None:
            try:
                outcome.set_result(await work())
            except Exception as error:  # noqa: BLE001
                outcome.set_exception(error)

        def begin() -> None:
            self._tasks.add(task := self._loop.create_task(run()))
            task.add_done_callback(self._tasks.discard)

        self._loop.call_soon_threadsafe(begin, context=contextvars.Context())
        return outcome

    async def fetch(self, sql: str, values: Sequence[object] = (), *, prepare: bool = True) -> list[tuple[Any, ...]]:
        """From any loop. The statement must be safe to repeat."""

        async def pooled() -> list[tuple[Any, ...]]:
            deadline = time.monotonic() + self.patience
            async with self._turns:
                return await self.execute(sql, lambda: values, deadline, prepare=prepare)

        return await asyncio.wrap_future(self.start(pooled))

    async def execute(
        self, sql: str, values: Callable[[], Sequence[object]], deadline: float, *, prepare: bool = True
    ) -> list[tuple[Any, ...]]:
        """On the link's own loop. Tries again until `deadline`, so the statement may take effect twice."""
        pause = 0.005
        while True:
            connection = None
            try:
                connection = self._idle.pop() if self._idle else await self.connect()
                rows = await (await connection.execute(sql, values(), prepare=prepare, binary=True)).fetchall()
            except psycopg.Error as error:
                if connection:  # the others have probably broken too, or lead to a server that is now a standby
                    self._idle, stale = [], [connection, *self._idle]
                    for each in stale:
                        await each.close()
                # A server that never answered is more likely misspelt than restarting.
                if not connecting.is_passing(error) or not (self._has_connected or "database system is" in str(error)):
                    raise self.explain(error) from None
                if time.monotonic() > deadline and not (connection and pause == 0.005):  # it may only have been stale
                    raise Unreachable(str(self.explain(error))) from None
                await asyncio.sleep(pause)
                pause = min(pause * 2, _LONGEST_PAUSE)
            else:
                self._idle.append(connection)
                return rows

    async def connect(self) -> Connection:
        connection = await Connection.connect(**self._parameters, autocommit=True)
        self._connections.add(connection)
        try:
            await connection.execute(connecting.PREPARE_SESSION)
            found = None
            with contextlib.suppress(psycopg.errors.UndefinedTable):
                cursor = await connection.execute(f"SELECT version_num FROM {connecting.SCHEMA}.alembic_version")
                found = await cursor.fetchone()
            try:
                connecting.check_revision(self.url, found[0] if found else None)
            except JournalError as error:
                raise JournalError(f"{error}{self._advice}") from None
            await connection.execute(f"SET search_path = {connecting.SCHEMA}")
        except BaseException:
            await connection.close()
            raise
        self._has_connected = True
        return connection

    def explain(self, error: psycopg.Error) -> JournalError:
        return JournalError(f"{connecting.explain(self.url, error)}{'' if self._has_connected else self._advice}")

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)

    def disown(self) -> None:
        """For a forked child, whose copies of the sockets would keep a dead parent's holds alive."""
        with open(os.devnull, "rb") as nothing:
            for connection in list(self._connections):
                with contextlib.suppress(psycopg.Error, OSError):
                    os.dup2(nothing.fileno(), connection.fileno(), inheritable=False)

    def _serve(self) -> None:
        self._loop.run_forever()
        self._loop.run_until_complete(self._wind_up())
        self._loop.close()

    async def _wind_up(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for connection in list(self._connections):
            await connection.close()


class Listener:
    """A connection that listens on a channel, from its first use on, and comes back whenever it breaks."""

    def __init__(
        self, link: Link, channel: str, catch_up: Callable[[Connection], Awaitable[None]], hear: Callable[[str], None]
    ) -> None:
        self._link, self._channel, self._catch_up, self._hear = link, channel, catch_up, hear
        self._up = asyncio.Event()
        self._started = False
        self._trouble = f"The journal {link.url.shown} does not answer. Check that the server runs."

    @property
    def is_up(self) -> bool:
        return self._up.is_set()

    async def ready(self) -> None:
        if not self._started:
            await self._link.fetch("SELECT 1")  # a wrong URL or schema is reported at once
        if not self.is_up:
            await asyncio.wrap_future(self._link.start(self._come_up))

    async def _come_up(self) -> None:
        if not self._started:
            self._started = True
            self._link.start(self._listen)
        try:
            await asyncio.wait_for(self._up.wait(), self._link.patience)
        except TimeoutError:
            raise Unreachable(self._trouble) from None

    async def _listen(self) -> None:
        pause = 0.005
        while True:
            try:
                forks = self._link.forks
                async with await self._link.connect() as connection:
                    if forks != self._link.forks:  # a child may have the socket, and not know it
                        continue
                    await connection.execute(f"LISTEN {self._channel}")
                    await self._catch_up(connection)
                    self._up.set()
                    pause = 0.005
                    async for notice in connection.notifies():
                        self._hear(notice.payload)
            except (psycopg.Error, JournalError) as error:
                self._trouble = str(self._link.explain(error) if isinstance(error, psycopg.Error) else error)
            self._up.clear()
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)
