"""Time, chance, people, retries and fan-out, each as recorded steps."""

import asyncio
import datetime
import random as chance
import uuid as ids
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, ParamSpec, TypeVar, cast, overload

from stepwell.agent.run import Run
from stepwell.errors import OutcomeUnknown, UsageError
from stepwell.tools.context import current_branch
from stepwell.tools.tool import check_positive
from stepwell.workflow.branches import Awaited, Branch
from stepwell.workflow.errors import Denied, leaves_of
from stepwell.workflow.steps import Chance, Question, Sleep

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")

_LONGEST_SLEEP = 100 * 365 * 86400


def sleep(seconds: float | datetime.timedelta) -> Awaitable[None]:
    """A sleep that outlives its process. A long one pauses the run."""
    return _branch("sleep").take(Sleep(_seconds("sleep", seconds)))


@overload
def ask(question: str, *, timeout: float | datetime.timedelta | None = None) -> Awaitable[str]: ...
@overload
def ask(question: str, answer: type[T], *, timeout: float | datetime.timedelta | None = None) -> Awaitable[T]: ...
def ask(question: str, answer: Any = str, *, timeout: float | datetime.timedelta | None = None) -> Awaitable[Any]:
    """Pause until a person gives a value of the type `answer`. Raises `Denied`, or `TimeoutError`."""
    return _branch("ask").take(Question(question, answer, None if timeout is None else _seconds("ask", timeout)))


def now() -> Awaitable[datetime.datetime]:
    """In UTC."""
    return _branch("now").take(Chance("now", lambda: datetime.datetime.now(datetime.UTC), datetime.datetime))


def random() -> Awaitable[float]:
    """From 0 up to 1."""
    return _branch("random").take(Chance("random", chance.SystemRandom().random, float))


def uuid() -> Awaitable[ids.UUID]:
    return _branch("uuid").take(Chance("uuid", ids.uuid4, ids.UUID))


def map(function: Callable[[T], Awaitable[R] | R], items: Iterable[T], *, concurrency: int = 8) -> Awaitable[list[R]]:
    """The results in the order of `items`. After an error no more begin, and the earliest item's error is raised."""
    check_positive("concurrency", concurrency)

    async def fan_out() -> list[R]:
        slots, tasks, failed = asyncio.Semaphore(concurrency), list[asyncio.Task[R]](), False

        async def one(item: T) -> R:
            nonlocal failed
            try:
                return cast(R, await _awaitable(function, function(item)))
            except Exception:
                failed = True
                raise
            finally:
                slots.release()

        try:
            for item in items:
                await slots.acquire()
                if failed:
                    break
                tasks.append(asyncio.create_task(one(item)))
            await asyncio.gather(*tasks, return_exceptions=True)
        finally:
            for task in tasks:
                task.cancel()
        return [task.result() for task in tasks]

    return Awaited(_branch("map").execution, "workflow.map", fan_out)


def retrying(
    step: Callable[P, Awaitable[R] | R],
    *,
    attempts: int = 3,
    backoff: float = 1.0,
    max_backoff: float = 300.0,
    on: type[Exception] | tuple[type[Exception], ...] = Exception,
) -> Callable[P, Awaitable[R]]:
    """`step`, tried again after an error. The wait starts at `backoff` seconds, and doubles.

    A denial is never retried, and nor is a write whose outcome is unknown.
    """
    check_positive("attempts", attempts)

    async def tries(*args: P.args, **kwargs: P.kwargs) -> R:
        wait, left = backoff, attempts
        while True:
            left -= 1
            try:
                result = await _awaitable(step, step(*args, **kwargs))
                if left <= 0 or not (isinstance(result, Run) and result.status == "failed"):
                    return cast(R, result)
            except on as error:
                if left <= 0 or any(
                    isinstance(each, Denied | OutcomeUnknown | UsageError) for each in leaves_of(error)
                ):
                    raise
            await sleep(min(wait, max_backoff))
            wait = min(wait * 2, max_backoff)

    def call(*args: P.args, **kwargs: P.kwargs) -> Awaitable[R]:
        name = getattr(step, "__name__", "workflow.retrying")
        return Awaited(_branch("retrying").execution, name, lambda: tries(*args, **kwargs))

    return call


def _awaitable(function: object, value: Any) -> Awaitable[Any]:
    if not isinstance(value, Awaitable):
        name = getattr(function, "__name__", repr(function))
        raise UsageError(f"{name} is a plain function, so nothing of it is recorded. Put @Tool on it.")
    return value


def _branch(name: str) -> Branch:
    if not isinstance(branch := current_branch.get(), Branch):
        raise UsageError(f"workflow.{name} works only in a @Workflow function, and not inside the tools that it calls.")
    return branch


def _seconds(name: str, given: float | datetime.timedelta) -> float:
    seconds = given.total_seconds() if isinstance(given, datetime.timedelta) else given
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not seconds <= _LONGEST_SLEEP:
        raise UsageError(f"workflow.{name} was given {given!r}. Give seconds or a timedelta, of up to 100 years.")
    return max(seconds, 0)
