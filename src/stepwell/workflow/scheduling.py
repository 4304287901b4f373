"""The tasks and timers that a workflow's code makes. Those of other code on the loop pass through untouched."""

from __future__ import annotations

import asyncio
import contextvars
import sys
from collections.abc import Callable
from typing import Any

from stepwell.tools.context import current_branch

_AS_COMPLETED = (
    "asyncio.as_completed starts coroutines in no fixed order, so a resumed workflow could not tell them apart. "
    "Give it tasks: as_completed([asyncio.create_task(...) for ...])"
)


def watch_loop(loop: asyncio.AbstractEventLoop) -> None:
    if not isinstance(earlier := loop.get_task_factory(), _TaskFactory):
        loop.set_task_factory(_TaskFactory(earlier))
    if "call_at" not in vars(loop):
        _watch_timers(loop)


class _TaskFactory:
    """Only a loop's task factory sees tasks in the order of their creation."""

    def __init__(self, earlier: Any) -> None:
        self._earlier = earlier or (lambda loop, coroutine, **options: asyncio.Task(coroutine, loop=loop, **options))

    def __call__(self, loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> Any:
        branch = current_branch.get()
        if branch is None or branch.execution.closed:
            return self._earlier(loop, coroutine, **options)
        if not getattr(coroutine, "has_its_key", False) and _is_for_as_completed():
            branch.execution.refuse(_AS_COMPLETED)
        given = options.get("context")
        options["context"] = contextvars.copy_context() if given is None else given.copy()
        options["context"].run(current_branch.set, branch.split())
        return branch.execution.watch(self._earlier(loop, coroutine, **options))


def _is_for_as_completed() -> bool:
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("asyncio."):
        if frame.f_code.co_qualname.startswith(("as_completed", "_AsCompletedIterator")):
            return True
        frame = frame.f_back
    return False


class Timer:
    """One of asyncio's, behind a timeout or a sleep. Its firing is an outcome like a step's, and is journaled."""

    handle: asyncio.TimerHandle

    def __init__(self, key: str, fire: Callable[[], object]) -> None:
        self.key, self._fire = key, fire

    def fire(self) -> None:
        if not self.handle.cancelled():
            self.handle.cancel()
            self._fire()


def _watch_timers(loop: Any) -> None:
    """asyncio has no hook for timers, so these take the place of two methods, on this one loop."""
    call_at, call_later = loop.call_at, loop.call_later

    def watched(schedule: Callable[..., asyncio.TimerHandle]) -> Callable[..., asyncio.TimerHandle]:
        def set_timer(when: float, callback: Any, *args: Any, context: Any = None) -> asyncio.TimerHandle:
            branch = current_branch.get()
            if branch is None or branch.execution.closed:
                return schedule(when, callback, *args, context=context)
            own = context or contextvars.copy_context()
            timer = Timer(branch.next_key("timer"), lambda: own.run(callback, *args))
            elsewhere = contextvars.Context()  # one of the two methods calls the other
            timer.handle = elsewhere.run(schedule, when, branch.execution.timer_is_up, timer)
            branch.execution.timer_is_set(timer)
            return timer.handle

        return set_timer

    loop.call_at, loop.call_later = watched(call_at), watched(call_later)
