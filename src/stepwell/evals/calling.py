"""Calling a user's target, evaluator or scorer, so that whatever goes wrong in it is an ordinary error."""

import asyncio
import inspect
import threading
from collections.abc import Callable, Coroutine
from concurrent import futures
from typing import Any, TypeVar

import anyio

from stepwell.errors import StepwellError
from stepwell.threads import ThreadCall

T = TypeVar("T")
SECONDS_TO_STOP = 5


class Stopped(StepwellError):
    """The function exited, or was cancelled from within."""


class _ThreadEach(futures.ThreadPoolExecutor):
    """For `asyncio.to_thread`. In asyncio's own pool, stuck calls hold up the other cases and then the report."""

    def __init__(self) -> None:
        super().__init__()
        self._running: set[futures.Future[Any]] = set()

    def submit(self, work: Callable[..., T], /, *arguments: Any, **named: Any) -> futures.Future[T]:
        outcome = futures.Future[T]()
        outcome.set_running_or_notify_cancel()

        def run() -> None:
            try:
                outcome.set_result(work(*arguments, **named))
            except BaseException as error:  # noqa: BLE001
                outcome.set_exception(error)

        self._running.add(outcome)
        outcome.add_done_callback(self._running.discard)
        threading.Thread(target=run, daemon=True).start()
        return outcome

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        if wait:
            futures.wait(self._running.copy(), SECONDS_TO_STOP)


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run`, but threads that are stuck at the end are left behind."""
    with asyncio.Runner() as runner:
        runner.get_loop().set_default_executor(_ThreadEach())
        return runner.run(work)


async def call(function: Callable[..., Any], *arguments: object, timeout: float | None = None) -> Any:
    """A plain function gets a thread, where it may block or use `run_sync`. The context goes with it."""
    # pydantic-evals cancels through anyio, at every await. In a task of its own, a run can record how it stopped.
    task = asyncio.create_task(_call(function, arguments))
    try:
        done, _ = await asyncio.wait([task], timeout=timeout)
    finally:
        if task.cancel():
            with anyio.CancelScope(shield=True):
                await asyncio.wait([task], timeout=SECONDS_TO_STOP)
    if not done:
        raise TimeoutError(f"no answer after {timeout:g} s, the limit that --timeout set")
    if task.cancelled():
        raise Stopped("it was cancelled from within")
    return task.result()


def name_of(function: object) -> str:
    return str(getattr(function, "__name__", None) or getattr(function, "name", None) or type(function).__name__)


def positions(function: Callable[..., Any]) -> tuple[int, float]:
    """The fewest and the most positional arguments that it takes."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # some built-ins do not say
        return 0, float("inf")
    placed = [each for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    open_ended = any(each.kind is each.VAR_POSITIONAL for each in parameters)
    return sum(each.default is each.empty for each in placed), float("inf") if open_ended else len(placed)


async def _call(function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
    try:
        if inspect.iscoroutinefunction(function):
            return await function(*arguments)
        result = await ThreadCall(lambda: function(*arguments)).result()
        return await result if inspect.isawaitable(result) else result
    except ExceptionGroup as group:  # its own message only counts the errors in it
        first: Exception = group
        while isinstance(first, ExceptionGroup):
            first = first.exceptions[0]
        raise first from group
    except (Exception, asyncio.CancelledError, KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:  # sys.exit(0) must not end the eval as a success
        raise Stopped(f"it raised {error!r}") from error
