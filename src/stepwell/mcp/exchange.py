"""From the SDK's errors to a `Failure`. The SDK hides HTTP statuses, so they are noted on the way."""

import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import httpx2
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp_types import CONNECTION_CLOSED, INVALID_REQUEST, PARSE_ERROR, REQUEST_TIMEOUT
from pydantic import ValidationError

from stepwell.mcp.failures import Failure
from stepwell.tools.schema import explain

_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
# The protocol asks for 404, but servers that follow the TypeScript SDK's examples say 400 with these words.
_SESSION_IS_GONE = re.compile(rb"session|not initiali[sz]ed", re.IGNORECASE)
_MAY_HAVE_ACTED = (302, 303, 408)  # the first two send a client on to the result of its POST
_PARSER_DETAIL = re.compile(r": \d+ validation errors? for .*", re.DOTALL)
_NO_REASON = "Server returned an error response"
_current: ContextVar["Exchange | None"] = ContextVar("exchange", default=None)


@dataclass
class Exchange:
    """What HTTP said to one attempt at a request."""

    status: int = 0
    accepted: bool = False
    """A POST got a 2xx, so a later failure to connect is one to resume its stream, and proves nothing."""
    session_is_gone: bool = False
    is_json: bool = False
    retry_after: float = 0.0

    @contextmanager
    def watching(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def failure(self, error: BaseException) -> Failure:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, Failure):
            return error
        if isinstance(error, ValidationError):
            return Failure("lost", f"sent an answer that breaks the protocol ({explain(error)})")
        if not isinstance(error, MCPError):
            if self.status in (401, 403) and not self.accepted:
                return Failure("refused", f"answered HTTP {self.status}, and logging in failed ({error})")
            return Failure("lost", f"could not be understood ({type(error).__name__}: {error})")
        if isinstance(error, ConnectionClosedError):
            if isinstance(error.__cause__, _NEVER_SENT) and not self.accepted:
                return _not_connected(error.__cause__)
            return Failure("lost", "closed the connection before it answered")
        if self.status >= 300:
            return self._from_status(error)
        # The SDK uses these codes for an answer that it could not read, and proxies for one that never came.
        if error.code in (CONNECTION_CLOSED, PARSE_ERROR, REQUEST_TIMEOUT) or (
            error.code == INVALID_REQUEST and self.accepted
        ):
            return Failure("lost", f"gave no usable answer ({_PARSER_DETAIL.sub('', error.message)})")
        return Failure("failed", f"answered with an error: {error.message}")

    def _from_status(self, error: MCPError) -> Failure:
        has_reason = (self.is_json or self.status < 400) and error.message != _NO_REASON
        said = f"answered HTTP {self.status}" + (f" ({error.message})" if has_reason else "")
        if self.status >= 500 or self.status in _MAY_HAVE_ACTED or self.accepted:
            return Failure("lost", said)
        if self.session_is_gone:
            return Failure("expired", f"{said}: it has lost the session")
        if self.status == 429:
            return Failure("turned_away", f"{said}: too many requests", self.retry_after or 0.5)
        if self.status == 404 and not self.is_json:
            return Failure("turned_away", f"{said}. Check the URL's path, which is usually /mcp")
        if self.status in (401, 403):
            return Failure("refused", f"{said}. Check the credentials in its headers")
        if self.status == 405:
            return Failure("refused", f"{said}. Give its streamable HTTP URL: the older SSE transport is not supported")
        return Failure("refused", said)


async def note_response(response: httpx2.Response) -> None:
    """An HTTP client's hook. The SDK sends each message in the context of whoever made it."""
    if (exchange := _current.get()) and response.request.method == "POST" and "accept" in response.request.headers:
        if "text/event-stream" not in response.request.headers["accept"]:
            return  # a login's own request
        wait = response.headers.get("retry-after", "")
        exchange.status = response.status_code
        exchange.accepted |= response.is_success
        exchange.session_is_gone = "mcp-session-id" in response.request.headers and (
            response.status_code == 404
            or (response.status_code == 400 and bool(_SESSION_IS_GONE.search(await response.aread())))
        )
        exchange.is_json = response.headers.get("content-type", "").startswith("application/json")
        exchange.retry_after = float(wait) if wait.isdecimal() else 0.0


def _not_connected(error: BaseException) -> Failure:
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLError):
            return Failure("refused", f"cannot be reached over TLS ({cause}). Check the scheme, or set SSL_CERT_FILE")
        cause = cause.__cause__ or cause.__context__
    return Failure("unreachable", f"cannot be reached ({error or type(error).__name__}). Check that it is running")
