"""Noticing that somebody has asked a run to stop. One timer serves all the runs of an event loop."""

import asyncio
import contextlib
import contextvars
import weakref

from stepwell.journal.store import Journal

STOP_POLL_SECONDS = 0.2


class StopWatch:
    """Until it is closed, cancels the current task if a stop is requested for the run."""

    def __init__(self, journal: Journal, run_id: str) -> None:
        task = asyncio.current_task()
        assert task is not None
        self.was_asked = False
        self._journal, self._run_id, self._task = journal, run_id, task
        self._cancellations = task.cancelling()
        self._looking = self._closed = False
        self._poller = _pollers.get(task.get_loop()) or _Poller(task.get_loop())
        self._poller.watches.add(self)

    @property
    def is_the_only_cause(self) -> bool:
        """Several cancellations arrive as one. A parent's, in the same task, must not end with its child."""
        return self.was_asked and self._task.cancelling() <= self._cancellations + 1

    def close(self) -> None:
        self._closed = True
        self._poller.drop(self)
        if self.was_asked:
            self._task.uncancel()

    async def look(self) -> None:
        if self._looking or self._closed or self.was_asked:
            return
        self._looking = True
        try:
            if await self._journal.stop_requested(self._run_id) and not self._closed:
                self.was_asked = True
                self._task.cancel()
        finally:
            self._looking = False


class _Poller:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.watches: set[StopWatch] = set()
        self._loop = loop
        self._rounds: set[asyncio.Task[None]] = set()
        # In a context of no run's, so that a workflow does not take the timer or a round for its own.
        self._timer = contextvars.Context().run(loop.call_later, STOP_POLL_SECONDS, self._begin_round)
        _pollers[loop] = self

    def drop(self, watch: StopWatch) -> None:
        self.watches.remove(watch)
        if not self.watches:
            del _pollers[self._loop]
            self._timer.cancel()
            for each in self._rounds:
                each.cancel()

    def _begin_round(self) -> None:
        """One task looks at all runs, unless a slow journal is holding up an earlier one."""
        self._timer = self._loop.call_later(STOP_POLL_SECONDS, self._begin_round)
        for watches in [[watch] for watch in self.watches] if self._rounds else [list(self.watches)]:
            self._rounds.add(task := self._loop.create_task(_look_at(watches)))
            task.add_done_callback(self._rounds.discard)


async def _look_at(watches: list[StopWatch]) -> None:
    for watch in watches:
        with contextlib.suppress(Exception):  # the driver's own next commit will report it
            await watch.look()


_pollers: weakref.WeakValueDictionary[asyncio.AbstractEventLoop, _Poller] = weakref.WeakValueDictionary()
