"""Reading a run from its journal, and appending to it."""

import asyncio
import contextlib
import inspect
import threading
import time
from collections.abc import AsyncIterator, Callable

from stepwell.agent.state import State, fold
from stepwell.errors import JournalError, RunBusy, StepwellError, UsageError
from stepwell.events import Delta, Event, Listener, RunStarted
from stepwell.journal.store import Journal


class ListenerError(StepwellError):
    """Keeps an error in `on_event` from being taken for the model's or a tool's."""


class Recorder:
    """`record` changes the state at once and `commit` stores what was recorded, in one transaction.

    The listener hears of an event only when it is stored. Commit before doing anything that can be seen.
    """

    def __init__(self, journal: Journal, run_id: str, state: State, listener: Listener | None = None) -> None:
        if inspect.iscoroutinefunction(listener):
            raise UsageError("on_event must be a plain function. To await things, use agent.stream.")
        self.journal = journal
        self.run_id = run_id
        self.state = state
        self.listener = listener
        self.staged: list[Event] = []
        self.observer: Callable[[Event], None] | None = None
        self._loop, self._thread = asyncio.get_running_loop(), threading.get_ident()
        self._in_doubt = False
        self._durable_up_to = 0
        self.between_commits = asyncio.Lock()
        self._background: asyncio.Task[None] | None = None

    @staticmethod
    async def loaded(journal: Journal, run_id: str) -> "Recorder":
        """For adding to a stored run, which the caller holds."""
        return Recorder(journal, run_id, await load(journal, run_id))

    def record(self, event: Event) -> None:
        event.run_id, event.time = self.run_id, time.time()
        event.seq = 1 if isinstance(event, RunStarted) else self.state.seq + 1
        self.state.apply(event)
        self.staged.append(event)

    async def commit(self, *, durable: bool = False) -> None:
        if durable:  # another task's commit may be the one that takes these events
            self._durable_up_to = self.state.seq
        async with self.between_commits:
            if self._in_doubt:  # the last append was interrupted, before or after it took effect
                row = await self.journal.row(self.run_id)
                self._in_doubt = False
                self._publish(sum(event.seq <= row.seq for event in self.staged) if row else 0)
            if batch := self.staged[:]:
                try:
                    await self.journal.append(self.state.row, batch, durable=batch[0].seq <= self._durable_up_to)
                except asyncio.CancelledError:
                    self._in_doubt = True
                    raise
                self._publish(len(batch))

    def record_soon(self, event: Event, only_if: Callable[[], bool] = lambda: True) -> None:
        """From any thread, for code that cannot wait. If the commit fails, the next one reports it."""
        if threading.get_ident() != self._thread:
            with contextlib.suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(self.record_soon, event, only_if)
        elif self.state.status == "running" and only_if():
            self.record(event)
            if self._background is None or self._background.done():
                # Not by the loop's task factory, which would take it for a branch of a workflow.
                self._background = asyncio.Task(self._commit_quietly())

    async def settle(self) -> None:
        """Wait for `record_soon`."""
        if self._background is not None:
            await asyncio.wait([self._background])
            self._background = None

    def emit(self, delta: Delta) -> None:
        delta.run_id = self.run_id
        self._tell(delta)

    async def _commit_quietly(self) -> None:
        with contextlib.suppress(StepwellError):
            while self.staged:
                await self.commit()

    def _publish(self, count: int) -> None:
        stored, self.staged = self.staged[:count], self.staged[count:]
        for event in stored:
            if self.observer:
                self.observer(event)
            self._tell(event)

    def _tell(self, event: Event | Delta) -> None:
        if self.listener is not None:
            try:
                self.listener(event)
            except Exception as error:
                self.listener = None
                raise ListenerError(f"on_event raised {type(error).__name__}: {error}") from error


async def conversation_events(journal: Journal, run_id: str) -> list[Event]:
    """The run's events, after those of the runs that it continues."""
    runs, upto, later = [], None, run_id
    while run_id:
        events = (await journal.events(run_id))[:upto]
        if not events or not isinstance(events[0], RunStarted):
            raise JournalError(f"Run {later} needs run {run_id}, which is not in the journal. Start a new run.")
        runs.append(events)
        later, run_id, upto = run_id, events[0].previous, events[0].previous_seq
    return [event for events in reversed(runs) for event in events]


async def load(journal: Journal, run_id: str) -> State:
    return fold(await conversation_events(journal, run_id))


@contextlib.asynccontextmanager
async def holding(journal: Journal, name: str, busy: str = "") -> AsyncIterator[None]:
    """Be the one driver of the run `name`."""
    release = await journal.hold(name)
    if release is None:
        raise RunBusy(busy or f"Run {name} already has a driver. Wait for it, or stop it: stepwell cancel {name}")
    try:
        yield
    finally:
        release()
