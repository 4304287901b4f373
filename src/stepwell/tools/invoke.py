"""Running a tool's function, and telling a failure from an unknown outcome."""

import asyncio
import inspect
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any

from stepwell.errors import OutcomeUnknown, RunIncomplete, ToolError
from stepwell.threads import ThreadCall
from stepwell.tools.context import ToolContext
from stepwell.tools.tool import AnyTool

# Matched by name, so that no client library has to be imported or installed.
_BROKEN_CONNECTION = frozenset(
    {
        *("ConnectionError", "TimeoutError", "SSLError", "IncompleteRead", "IncompleteReadError"),
        *("SMTPServerDisconnected", "BrokenResourceError", "TimeoutExpired"),
        *("TransportError", "ClientConnectionError", "ClientPayloadError"),  # httpx, aiohttp
        *("Timeout", "ChunkedEncodingError", "ProtocolError"),  # requests, urllib3
        *("APIConnectionError", "HTTPClientError", "DisconnectionError"),  # SDKs, botocore, SQLAlchemy
        "ConnectionDoesNotExistError",  # asyncpg
    }
)


class Invocation:
    """One attempt at a call."""

    def __init__(self, tool: AnyTool, values: Mapping[str, Any], context: ToolContext[Any] | None) -> None:
        self._tool = tool
        self._positional, self._named = tool.parameters.bind(values, context)
        self._thread: Future[Any] | None = None

    async def result(self) -> Any:
        if self._tool.is_async:
            return await self._tool.function(*self._positional, **self._named)
        thread = ThreadCall(lambda: self._tool.function(*self._positional, **self._named))
        self._thread = thread.outcome
        value = await thread.result()
        return await value if inspect.isawaitable(value) else value

    @property
    def still_runs(self) -> bool:
        """A thread cannot be stopped, so a sync tool goes on after a timeout or a cancellation."""
        return self._thread is not None and not self._thread.done()

    def when_done(self, callback: Callable[[], None]) -> None:
        assert self._thread is not None
        self._thread.add_done_callback(lambda _: callback())


def leaves_outcome_unknown(error: BaseException) -> bool:
    """Whether a write that raised `error` may have taken effect. A `ToolError` is the tool's word that it failed."""
    seen, causes = set(), [error]
    while causes:
        cause = causes.pop()
        if id(cause) in seen or isinstance(cause, ToolError):
            continue
        seen.add(id(cause))
        if isinstance(cause, OutcomeUnknown | RunIncomplete | asyncio.CancelledError):
            return True
        if any(kind.__name__ in _BROKEN_CONNECTION for kind in type(cause).__mro__):
            return True
        if isinstance(cause, BaseExceptionGroup):
            causes += cause.exceptions
        if earlier := cause.__cause__ or cause.__context__:
            causes.append(earlier)
    return False
