"""The runs that this process drives, and those that wait for their turn."""

import asyncio
import contextvars
import logging
import threading
from collections.abc import Awaitable, Callable

from stepwell import events
from stepwell.agent import entry
from stepwell.agent.agent import Agent
from stepwell.agent.decide import CRASHED
from stepwell.agent.due import is_due
from stepwell.agent.loop import stop
from stepwell.agent.recorder import Recorder, holding
from stepwell.agent.runner import drives_here
from stepwell.errors import JournalError, RunBusy, StepwellError
from stepwell.journal.store import Journal
from stepwell.serve.feed import Feed, Feeds

log = logging.getLogger("stepwell.serve")


class Draining(threading.Event):
    """Also counts as set once `keeper` is cancelled.

    An event loop that closes cancels all its tasks at once. Its runs must then be put aside, not cancelled.
    """

    keeper: asyncio.Task[None] | None = None

    def is_set(self) -> bool:
        return super().is_set() or bool(self.keeper and (self.keeper.cancelling() or self.keeper.done()))


class Drivers:
    def __init__(self, journal: Journal, agent_for: Callable[[str], Awaitable[Agent]], limit: int) -> None:
        self.feeds = Feeds()
        self.draining = Draining()
        self.queued: dict[str, None] = {}
        self.running: dict[str, asyncio.Task[None]] = {}
        self._journal, self._agent_for, self._limit = journal, agent_for, limit
        self._again: set[str] = set()
        self._context = contextvars.copy_context()  # a run sees nothing of the request that happened to wake it

    def __contains__(self, run_id: str) -> bool:
        return run_id in self.running or run_id in self.queued

    def __len__(self) -> int:
        return len(self.running) + len(self.queued)

    def add(self, run_id: str) -> None:
        if run_id in self.running:
            self._again.add(run_id)
        else:
            self.queued[run_id] = None
            self._fill()

    def drop(self, run_id: str) -> None:
        self.queued.pop(run_id, None)
        self.feeds.notify(run_id)

    def begin_draining(self) -> None:
        self.draining.set()
        self.queued.clear()
        for feed in self.feeds.open.values():
            feed.notify()

    async def drain(self, seconds: float) -> None:
        self.begin_draining()
        try:
            if self.running:
                await asyncio.wait(self.running.values(), timeout=seconds)
        finally:
            if late := list(self.running.values()):
                for task in late:
                    task.cancel()
                await asyncio.wait(late, timeout=5)

    def _fill(self) -> None:
        while self.queued and len(self.running) < self._limit and not self.draining.is_set():
            del self.queued[run_id := next(iter(self.queued))]
            self.running[run_id] = asyncio.create_task(self._job(run_id), context=self._context.copy())

    async def _job(self, run_id: str) -> None:
        with self.feeds.of(run_id) as feed:
            try:
                await self._drive(run_id, feed)
            except RunBusy:
                pass  # another process has it, or else the next sweep will
            except JournalError as error:
                log.warning("Run %s stopped, and will be resumed: %s", run_id, error)
            finally:
                feed.driven_here = False
                del self.running[run_id]
                if run_id in self._again:
                    self._again.remove(run_id)
                    self.queued[run_id] = None
                self._fill()
                feed.notify()

    async def _drive(self, run_id: str, feed: Feed) -> None:
        def listen(item: events.Event | events.Delta) -> None:
            feed.driven_here = True
            feed.add(item)

        drives_here.set(True)
        try:
            agent = await self._agent_for(run_id)
            await entry.resume(agent, self._journal, run_id, None, listen, unattended=True, draining=self.draining)
        except JournalError:
            raise
        except (Exception, SystemExit) as error:
            log.exception("Run %s failed", run_id)
            await self._fail_if_due(run_id, f"{type(error).__name__}: {error}")

    async def _fail_if_due(self, run_id: str, reason: str) -> None:
        """An agent that cannot even be set up would otherwise be tried again at every sweep."""
        if (row := await self._journal.row(run_id)) and is_due(row):
            async with holding(self._journal, run_id):
                recorder = await Recorder.loaded(self._journal, run_id)
                if recorder.state.seq == row.seq:
                    recorder.record(events.RunResumed())
                    stop(recorder, {}, events.RunFailed(reason, "error"), CRASHED)
                    await recorder.commit()


async def every(seconds: float, look: Callable[[], Awaitable[None]], purpose: str) -> None:
    """For ever, whatever goes wrong. A trouble that lasts is logged once."""
    last_trouble = ""
    while True:
        try:
            await look()
            last_trouble = ""
        except Exception as error:
            if last_trouble != (last_trouble := str(error)):
                log.warning("Cannot %s: %s", purpose, error, exc_info=not isinstance(error, StepwellError))
        await asyncio.sleep(seconds)
