"""What the runs of one event loop share: a transaction for each turn of the loop, and a sync for all that wait."""

import asyncio
import functools
from collections.abc import Callable
from sqlite3 import Connection

Work = Callable[[Connection], object]


class Turns:
    """`commit` stores several works at once, or none and returns False. `sync` runs in a thread."""

    def __init__(self, commit: Callable[[list[Work]], bool], sync: Callable[[], None]) -> None:
        self._commit, self._sync = commit, sync
        self._groups: dict[asyncio.AbstractEventLoop, list[tuple[Work, bool, asyncio.Future[bool]]]] = {}
        self._unsynced: dict[asyncio.AbstractEventLoop, list[asyncio.Future[bool]]] = {}
        """For each loop with a sync under way, those who came too late for it."""

    def join(self, work: Work, durable: bool) -> asyncio.Future[bool]:
        """False if the group failed for any reason. Each member then tries alone, and so gets its own error."""
        loop = asyncio.get_running_loop()
        if loop not in self._groups:
            self._groups[loop] = []
            loop.call_soon(self._commit_group, loop)
        self._groups[loop].append((work, durable, outcome := loop.create_future()))
        return outcome

    def synced(self) -> asyncio.Future[bool]:
        """Ends when all that is committed by now is on the disk."""
        loop = asyncio.get_running_loop()
        self._after_sync(loop, [outcome := loop.create_future()])
        return outcome

    def _commit_group(self, loop: asyncio.AbstractEventLoop) -> None:
        members = [member for member in self._groups.pop(loop) if not member[2].cancelled()]
        succeeded, waiting = False, []
        try:
            succeeded = self._commit([work for work, _, _ in members])
        finally:
            for _, durable, outcome in members:
                if durable and succeeded:
                    waiting.append(outcome)
                else:
                    outcome.set_result(succeeded)
        self._after_sync(loop, waiting)

    def _after_sync(self, loop: asyncio.AbstractEventLoop, waiting: list[asyncio.Future[bool]]) -> None:
        if loop in self._unsynced:
            self._unsynced[loop] += waiting
        elif waiting:
            self._unsynced[loop] = []
            try:
                sync = loop.run_in_executor(None, self._sync)
            except RuntimeError as error:  # no thread can be had
                (sync := loop.create_future()).set_exception(error)
            sync.add_done_callback(functools.partial(self._sync_ended, waiting))

    def _sync_ended(self, waiting: list[asyncio.Future[bool]], sync: asyncio.Future[None]) -> None:
        error = RuntimeError("The journal's sync was cancelled.") if sync.cancelled() else sync.exception()
        for outcome in waiting:
            if outcome.cancelled():
                continue
            if error:
                outcome.set_exception(error)
            else:
                outcome.set_result(True)
        loop = sync.get_loop()
        self._after_sync(loop, self._unsynced.pop(loop))
