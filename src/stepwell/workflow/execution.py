"""One pass through a workflow's function.

Outcomes, and the firings of its timers, reach the function one at a time and in the journal's order, each once every
branch has come to rest. That makes a resumed function take the turns that it took before, however its branches raced.
No step starts until the function has asked again for every step on record, so changed code is caught before it can
repeat anything.
"""

from __future__ import annotations

import asyncio
import collections
import contextlib
import contextvars
import heapq
import time
from collections.abc import Callable, Coroutine
from typing import Any

from stepwell import events
from stepwell.agent.asking import new_call_id
from stepwell.agent.driver import Driver, Parent, current_parent
from stepwell.agent.open_call import OpenCall
from stepwell.agent.waiting import waiting_calls
from stepwell.errors import JournalError
from stepwell.messages import Call
from stepwell.tools.context import current_branch
from stepwell.workflow.branches import Branch
from stepwell.workflow.halts import Diverged, Halt, described, never_awaited
from stepwell.workflow.rehearsal import Rehearsal
from stepwell.workflow.scheduling import Timer, watch_loop
from stepwell.workflow.steps import Step

MAX_RUNNING_STEPS = 256
CATCH_UP_PATIENCE = 10.0
UNATTENDED_WAIT = 1.0
_IDLE_TURNS = 6
_CLEAN_UP_PATIENCE = 5.0


class Execution:
    def __init__(self, driver: Driver, rehearsal: Rehearsal, max_wait: float, names: dict[str, Any]) -> None:
        self.rehearsal, self.names, self.state = rehearsal, names, driver.state
        self.conversations: dict[str, str] = {}
        """For each conversation that a step has named, the run that last took a turn in it."""
        self.closed = False
        self.unreached = dict(driver.state.workflow_steps)
        self.unawaited: dict[int, str] = {}
        self.forgotten: list[str] = []
        self._driver, self._calls = driver, driver.state.workflow_steps
        self._max_wait = max_wait if driver.draining is None else min(max_wait, UNATTENDED_WAIT)
        self._tasks: set[asyncio.Task[Any]] = set()
        self._waiters: dict[str, asyncio.Future[Any]] = {}
        self._due: collections.deque[Step] = collections.deque()
        self._running: dict[str, asyncio.Task[None]] = {}
        self._parked: dict[str, Step] = {}
        self._ready: list[tuple[int, str, Step | Timer]] = []
        self._timers_up: list[Timer] = []
        self._to_stop: list[str] = []
        self._trouble: BaseException | None = None
        self._news = asyncio.Event()
        self._stirrings = 0

    async def run(self, function: Callable[[], Coroutine[Any, Any, Any]]) -> asyncio.Task[Any] | events.Event:
        """The function's task once it is done, or else the event that stops the run. May raise `Halt`."""
        loop = asyncio.get_running_loop()
        watch_loop(loop)
        context = contextvars.copy_context()
        context.run(current_branch.set, Branch(self))
        context.run(current_parent.set, Parent(self._driver))
        root = self.watch(loop.create_task(function(), context=context))
        try:
            while not (end := await self._turn(root)):
                pass
            return end
        finally:
            await self._close()

    def watch(self, task: asyncio.Task[Any]) -> asyncio.Task[Any]:
        self._tasks.add(task)
        task.add_done_callback(self._task_ended)
        self._stir()
        return task

    def refuse(self, problem: str) -> None:
        self._trouble = self._trouble or Halt(events.RunFailed(problem, "error"))

    def timer_is_set(self, timer: Timer) -> None:
        if fired_at := self.state.fired_timers.get(timer.key):
            heapq.heappush(self._ready, (fired_at, timer.key, timer))
            self._stir()

    def timer_is_up(self, timer: Timer) -> None:
        if self.closed:
            timer.fire()
        elif timer.key not in self.state.fired_timers:
            self._timers_up.append(timer)
            self._stir()

    async def outcome_of(self, step: Step) -> Any:
        if self.closed:  # a `finally` block, in a function that is being put away for a pause
            raise asyncio.CancelledError
        waiter = self._waiters[step.key] = asyncio.get_running_loop().create_future()
        call = self.unreached.pop(step.key, None)
        if call and call.step and not (step.on == call.step.on and self.rehearsal.is_recorded_as(step, call.call)):
            self._trouble = self._trouble or Diverged(call, described(step.name, step.arguments, step.on), step.line)
        else:
            if call and (ended := call.dropped or call.finished):
                heapq.heappush(self._ready, (ended.seq, step.key, step))
            if not (call and call.finished):
                self._due.append(step)
        self._stir()
        try:
            return await waiter
        except asyncio.CancelledError:
            self._drop(step)
            raise

    async def _turn(self, root: asyncio.Task[Any]) -> asyncio.Task[Any] | events.Event | None:
        await self._come_to_rest()
        self._news.clear()
        raised = root.done() and (root.cancelled() or root.exception() is not None)
        if self.forgotten and not raised:
            self._trouble = self._trouble or never_awaited(self.forgotten[0])
        if self._to_stop:
            await self._stop_dropped_steps()
        if self._trouble or raised or self._driver.must_let_go:
            return await self._wind_down(root if raised else None)
        if not self.unreached:
            self._start_due_steps()
        if self._ready:
            outcome = heapq.heappop(self._ready)[2]
            outcome.fire() if isinstance(outcome, Timer) else await self._deliver(outcome)
        elif self._timers_up:
            self._fire(self._timers_up.pop(0))
        elif self.unreached:
            await self._wait_to_catch_up(root)
        elif root.done() and not self._running and not self._due and not self._close_parked_steps():
            if self.unawaited:
                raise never_awaited(next(iter(self.unawaited.values())))
            return root
        else:
            return await self._wait()
        return None

    async def _come_to_rest(self) -> None:
        idle = 0
        while idle < _IDLE_TURNS and self._tasks and not self._awaits_one_step():
            before = self._stirrings
            await asyncio.sleep(0)
            idle = idle + 1 if before == self._stirrings or len(self._tasks) == 1 else 0

    def _awaits_one_step(self) -> bool:
        return len(self._tasks) == 1 == len(self._waiters) and not next(iter(self._waiters.values())).done()

    async def _wind_down(self, root: asyncio.Task[Any] | None) -> asyncio.Task[Any] | events.Event:
        """Steps that are running get to finish, so that none is left with an unknown outcome."""
        while self._running and not isinstance(self._trouble, JournalError):
            await asyncio.wait(list(self._running.values()), return_when=asyncio.FIRST_COMPLETED)
        if self._trouble:
            raise self._trouble
        if root and self.state.frame.calls:
            await self._driver.commit()
            if any(call.reason == "unknown" for call in await waiting_calls(self._driver.journal, self._driver.run_id)):
                return events.RunPaused("It has raised an error, which it reports once every write's outcome is known.")
        return root or events.RunQueued()

    async def _wait_to_catch_up(self, root: asyncio.Task[Any]) -> None:
        """A task that waits for no step may be waiting for something else, and so still reach the missing one."""
        first = next(iter(self.unreached.values()))
        hopeless = not self._tasks or self._awaits_one_step()
        if hopeless or not await self._hear(CATCH_UP_PATIENCE if self._waiters or root.done() else None):
            raise Diverged(first)

    async def _wait(self) -> events.RunPaused | None:
        if self._due and len(self._running) < MAX_RUNNING_STEPS:
            return None
        now, wake_at = time.time(), None
        for key, step in list(self._parked.items()):
            if (at := step.wake_at(self._calls[key])) and at <= now:
                self._due.append(self._parked.pop(key))
            if at:
                wake_at = min(at, wake_at or at)
        if self._parked and not self._running and not self._due:
            # Nobody can answer while a driver holds the run, so a sleep is waited out only if nothing is asked.
            asks = any(self._calls[key].pending for key in self._parked)
            if asks or not wake_at or wake_at - now > self._max_wait:
                return events.RunPaused("It is asleep." if wake_at and not asks else "", wake_at)
        await self._hear(wake_at and max(0.0, wake_at - now))
        return None

    async def _hear(self, seconds: float | None) -> bool:
        if seconds is None:
            return await self._news.wait()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                return await self._news.wait()
        return False

    def _start_due_steps(self) -> None:
        while self._due and len(self._running) < MAX_RUNNING_STEPS:
            step = self._due.popleft()
            if step.key not in self._calls and step.key not in self._waiters:
                continue  # dropped before it began
            self.rehearsal.before_start(step)
            if step.key not in self._calls:
                self._driver.record(events.Step(step.key, Call(step.name, step.arguments, id=new_call_id()), step.on))
            task = self._running[step.key] = asyncio.create_task(self._perform(step, self._calls[step.key]))
            task.add_done_callback(lambda task, step=step: self._step_stopped(step, task))  # type: ignore[misc]

    async def _perform(self, step: Step, call: OpenCall) -> None:
        step.is_abandoned = call.dropped is not None
        if not call.finished:
            await (step.abandon if call.dropped else step.advance)(self._driver, call)
        await self._driver.commit()

    def _step_stopped(self, step: Step, task: asyncio.Task[None]) -> None:
        del self._running[step.key]
        call = self._calls[step.key]
        if not task.cancelled() and (error := task.exception()):
            self._trouble = self._trouble if self._trouble and not isinstance(error, JournalError) else error
        elif call.finished:
            if not call.dropped:
                heapq.heappush(self._ready, (call.finished.seq, step.key, step))
        elif call.dropped and not step.is_abandoned:
            self._due.append(step)
        else:
            self._parked[step.key] = step
        self._news.set()

    async def _deliver(self, step: Step) -> None:
        call, value, error = self._calls[step.key], None, None
        if step.key not in self._waiters:
            return
        if call.dropped:
            self._trouble = Diverged(call, why="the code stopped waiting for it then, but does not now")
            return
        await self.rehearsal.before_result(self._driver, step, call)
        try:
            value = await step.result(self._driver, call)
        except Halt as halt:
            self._trouble = halt
            return
        except Exception as raised:
            if isinstance(raised, JournalError) and call.finished and not call.finished.raised:
                raise
            error = raised
        if (waiter := self._waiters.pop(step.key, None)) and not waiter.done():
            waiter.set_exception(error) if error else waiter.set_result(value)

    def _drop(self, step: Step) -> None:
        self._waiters.pop(step.key, None)
        call = self._calls.get(step.key)
        if call and not call.dropped and not self.closed and not self._trouble:
            self._driver.record(events.StepDropped(step.key))
            if step.key in self._parked:
                self._due.append(self._parked.pop(step.key))
            elif step.key in self._running and step.can_be_stopped:
                self._to_stop.append(step.key)
        self._stir()

    async def _stop_dropped_steps(self) -> None:
        """A child that is in the middle of a write is left to stop by itself after that."""
        while self._to_stop:
            async with self._driver.between_commits:  # a commit that is cut short may not have synced
                call = self._calls[key := self._to_stop.pop()]
                if key in self._running and not call.finished and not self._driver.writing[call.call.id]:
                    self._running[key].cancel()

    def _fire(self, timer: Timer) -> None:
        if not timer.handle.cancelled():
            self._driver.record(events.TimerFired(timer.key))
            timer.fire()

    def _close_parked_steps(self) -> bool:
        """The function has returned. True while there is a step to close, or a write to account for."""
        for key in list(self._parked):
            if key in self._waiters:
                self._waiters[key].cancel()
                self._drop(self._parked[key])
        return bool(self._due or self._parked)

    def _task_ended(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        self._stir()

    def _stir(self) -> None:
        self._stirrings += 1
        self._news.set()

    async def _close(self) -> None:
        self.closed = True
        steps, branches = list(self._running.values()), list(self._tasks)
        for timer in self._timers_up:
            timer.fire()
        for task in (*steps, *branches):
            task.cancel()
        if steps:
            await asyncio.wait(steps)
        if branches:
            await asyncio.wait(branches, timeout=_CLEAN_UP_PATIENCE)
            for task in branches:
                _ = task.done() and not task.cancelled() and task.exception()
