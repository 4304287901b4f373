"""One pass through a workflow's function.

Outcomes reach the function one at a time and in the journal's order, each once every branch has come to rest. That
makes a resumed function take the turns that it took before, however its branches raced. No step starts until the
function has asked again for every step on record, so changed code is caught before it can repeat anything.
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
from stepwell.errors import JournalError
from stepwell.messages import Call
from stepwell.plain import signature
from stepwell.tools.context import current_branch
from stepwell.tools.tool import AnyTool
from stepwell.workflow.branches import Branch, number_tasks
from stepwell.workflow.steps import Halt, Step

MAX_RUNNING_STEPS = 256
CATCH_UP_PATIENCE = 10.0
UNATTENDED_WAIT = 1.0
_IDLE_TURNS = 6
_CLEAN_UP_PATIENCE = 5.0
_SHOWN = 200


class Diverged(Halt):
    def __init__(self, call: OpenCall, now: str, line: str = "") -> None:
        assert call.step is not None
        self.step, self.before, self.after = call.step, signature(call.call.name, call.call.arguments), now
        before, after = _where_they_part(self.before, now)
        asks = f"{line} now calls {after}" if now else "the code no longer reaches it"
        super().__init__(
            events.RunFailed(
                f"The workflow no longer matches its record. Step {call.step.key} (event {call.step.seq}) was "
                f"{before}, and {asks}. Resume with the code as it was, or keep the steps before it: "
                f"stepwell fork {call.step.run_id} --at {call.step.seq - 1}",
                "diverged",
            )
        )


class Rehearsal:
    """Where tests and replays step in. This one changes nothing."""

    def cast(self, tool: AnyTool) -> AnyTool:
        return tool

    def is_recorded_as(self, step: Step, call: Call) -> bool:
        return (step.name, step.arguments) == (call.name, call.arguments)

    async def before_result(self, driver: Driver, step: Step, call: OpenCall) -> None:
        pass

    def before_start(self, step: Step) -> None:
        pass

    def halted(self, halt: Halt) -> None:
        pass


class Execution:
    def __init__(self, driver: Driver, rehearsal: Rehearsal, max_wait: float) -> None:
        self.rehearsal = rehearsal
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
        self._ready: list[tuple[int, str, Step]] = []
        self._trouble: BaseException | None = None
        self._news = asyncio.Event()
        self._stirrings = 0

    async def run(self, function: Callable[[], Coroutine[Any, Any, Any]]) -> asyncio.Task[Any] | events.Event:
        """The function's task once it is done, or else the event that stops the run. May raise `Halt`."""
        loop = asyncio.get_running_loop()
        number_tasks(loop)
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

    async def outcome_of(self, step: Step) -> Any:
        if self.closed:  # a `finally` block, in a function that is being put away for a pause
            raise asyncio.CancelledError
        waiter = self._waiters[step.key] = asyncio.get_running_loop().create_future()
        call = self.unreached.pop(step.key, None)
        if call and not self.rehearsal.is_recorded_as(step, call.call):
            self._trouble = self._trouble or Diverged(call, signature(step.name, step.arguments), step.line)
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
            self._trouble = self._trouble or _never_awaited(self.forgotten[0])
        if self._trouble or raised or self._driver.must_let_go:
            return await self._wind_down(root if raised else None)
        if not self.unreached:
            self._start_due_steps()
        if self._ready:
            await self._deliver(heapq.heappop(self._ready)[2])
        elif self.unreached:
            await self._wait_to_catch_up(root)
        elif root.done() and not self._running and not self._due and not self._close_parked_steps():
            if self.unawaited:
                raise _never_awaited(next(iter(self.unawaited.values())))
            return root
        else:
            return await self._wait()
        return None

    async def _come_to_rest(self) -> None:
        idle = 0
        while idle < _IDLE_TURNS and self._tasks and not (len(self._tasks) == 1 == len(self._waiters) and idle):
            before = self._stirrings
            await asyncio.sleep(0)
            idle = idle + 1 if before == self._stirrings or len(self._tasks) == 1 else 0

    async def _wind_down(self, root: asyncio.Task[Any] | None) -> asyncio.Task[Any] | events.Event:
        """Steps that are running get to finish, so that none is left with an unknown outcome."""
        while self._running and not isinstance(self._trouble, JournalError):
            await asyncio.wait(list(self._running.values()), return_when=asyncio.FIRST_COMPLETED)
        if self._trouble:
            raise self._trouble
        return root or events.RunQueued()

    async def _wait_to_catch_up(self, root: asyncio.Task[Any]) -> None:
        """A task that waits for no step may be waiting for something else, and so still reach the missing one."""
        hopeless = not self._tasks or len(self._tasks) == 1 == len(self._waiters)
        if hopeless or not await self._hear(CATCH_UP_PATIENCE if self._waiters or root.done() else None):
            raise Diverged(next(iter(self.unreached.values())), "")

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
            sleeps = [at for key, step in self._parked.items() if (at := self._sleeps_until(key, step))]
            if not sleeps or min(sleeps) - now > self._max_wait:
                return events.RunPaused("It is asleep." if sleeps else "", wake_at)
        await self._hear(wake_at and max(0.0, wake_at - now))
        return None

    def _sleeps_until(self, key: str, step: Step) -> float | None:
        """Nobody can answer a question while a driver holds the run, so only a sleep is waited out here."""
        return None if self._calls[key].pending else step.wake_at(self._calls[key])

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
                self._driver.record(events.Step(step.key, Call(step.name, step.arguments, id=new_call_id())))
            task = self._running[step.key] = asyncio.create_task(self._perform(step, self._calls[step.key]))
            task.add_done_callback(lambda task, step=step: self._step_stopped(step, task))  # type: ignore[misc]

    async def _perform(self, step: Step, call: OpenCall) -> None:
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
        elif call.dropped and not (call.may_have_acted and not step.can_be_stopped):
            self._due.append(step)
        else:
            self._parked[step.key] = step
        self._news.set()

    async def _deliver(self, step: Step) -> None:
        call, value, error = self._calls[step.key], None, None
        if step.key not in self._waiters:
            return
        if call.dropped:  # by the clock, since nothing that is on record has cancelled it this time
            error = TimeoutError()
        else:
            await self.rehearsal.before_result(self._driver, step, call)
            try:
                value = await step.result(self._driver, call)
            except Halt as halt:
                self._trouble = halt
                return
            except Exception as raised:
                if isinstance(raised, JournalError) and call.finished and not call.finished.raised:
                    raise
                error = raised  # type: ignore[assignment]
        if (waiter := self._waiters.pop(step.key, None)) and not waiter.done():
            waiter.set_exception(error) if error else waiter.set_result(value)

    def _drop(self, step: Step) -> None:
        self._waiters.pop(step.key, None)
        call = self._calls.get(step.key)
        if call and not call.dropped and not self.closed and not self._trouble:
            self._driver.record(events.StepDropped(step.key))
            if step.key in self._parked:
                self._due.append(self._parked.pop(step.key))
            elif step.key in self._running and step.can_be_stopped and not call.finished:
                self._running[step.key].cancel()
        self._stir()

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
        for task in (*steps, *branches):
            task.cancel()
        if steps:
            await asyncio.wait(steps)
        if branches:
            await asyncio.wait(branches, timeout=_CLEAN_UP_PATIENCE)
            for task in branches:
                _ = task.done() and not task.cancelled() and task.exception()


def _where_they_part(one: str, other: str) -> tuple[str, str]:
    common = next((at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), 0)
    start = common - _SHOWN // 2 if common > _SHOWN // 2 else 0

    def cut(text: str) -> str:
        return "…" * bool(start) + text[start : start + _SHOWN] + "…" * (len(text) > start + _SHOWN)

    return cut(one), cut(other)


def _never_awaited(problem: str) -> Halt:
    cure = "In a workflow every tool call is awaited, that of a sync tool too. Add await, then resume."
    return Halt(events.RunFailed(f"{problem} {cure}", "error"))
