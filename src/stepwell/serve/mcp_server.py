"""A FastMCP server that records its calls, and is closed by default."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import fastmcp
from fastmcp.server.dependencies import get_http_request
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from starlette.middleware import Middleware as HttpMiddleware
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from stepwell import plain
from stepwell.errors import UsageError
from stepwell.mcp.listening import is_loopback
from stepwell.mcp.notices import tell
from stepwell.serve.access import DEFAULT_USER, SEND_A_TOKEN, TOKEN_SETTING, USER_KEY, Tokens
from stepwell.serve.gate import error_response
from stepwell.serve.refusals import Unauthorized

KEPT_CALLS = 1000
KEPT_CHARACTERS = 1000
MAX_REQUEST_BYTES = 32 << 20


@dataclass(frozen=True)
class CallRecord:
    kind: Literal["tool", "resource", "prompt"]
    name: str
    arguments: str
    """As JSON. This and `text` are cut to 1,000 characters."""
    started: float
    seconds: float
    outcome: Literal["ok", "error", "cancelled"]
    text: str
    """The result, or what went wrong."""


class LoggingServer(fastmcp.FastMCP[Any]):
    """Each call goes to `calls`, and to `on_call`, which by default prints a line on stderr."""

    def __init__(
        self,
        name: str | None = None,
        *args: Any,
        on_call: Callable[[CallRecord], object] | None = None,
        token: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(name, *args, **options)
        self.calls: deque[CallRecord] = deque(maxlen=KEPT_CALLS)
        self._on_call = on_call or self._print
        self._token = token
        self.middleware.insert(0, _Recorder(self._keep))

    async def run_async(self, transport: Any = None, show_banner: bool | None = None, **options: Any) -> None:
        await super().run_async(transport, bool(show_banner), **options)  # the banner asks PyPI for updates

    async def run_http_async(self, show_banner: bool = False, *args: Any, **options: Any) -> None:
        host = options.get("host")
        if not options.get("middleware"):
            self.check_host(fastmcp.settings.host if host is None else host)
        options.setdefault("host_origin_protection", "auto")
        await super().run_http_async(show_banner, *args, **options)

    def http_app(self, path: str | None = None, middleware: Any = None, *args: Any, **options: Any) -> Any:
        defaults = {
            "host_origin_protection": "auto",
            "allowed_origins": fastmcp.settings.http_allowed_origins or [],  # with a list, Origin is always checked
            "max_request_body_size": MAX_REQUEST_BYTES,
        }
        options |= {name: value for name, value in defaults.items() if options.get(name) is None}
        if tokens := self._tokens():
            middleware = [HttpMiddleware(_RequireToken, tokens), *(middleware or ())]
        return super().http_app(path, middleware, *args, **options)

    def check_host(self, host: str) -> None:
        if not (is_loopback(host) or self.auth or self._tokens()):
            raise UsageError(
                f"Anyone who can reach {host or 'this machine'} could call these tools. Set {TOKEN_SETTING} to a long "
                "random value, which clients send as 'Authorization: Bearer ...', or serve on 127.0.0.1."
            )

    def _tokens(self) -> Tokens:
        return Tokens({DEFAULT_USER: self._token} if self._token else {} if self.auth else None)

    def _keep(self, record: CallRecord) -> None:
        self.calls.append(record)
        try:
            self._on_call(record)
        except Exception as error:  # noqa: BLE001  (the call has run, and its client must hear how it went)
            tell(self.name, f"on_call raised {error!r}")

    def _print(self, record: CallRecord) -> None:
        call = f"{record.kind} {record.name} {_cut(record.arguments, 200)}"
        tell(self.name, f"{call} {record.outcome} in {record.seconds * 1000:,.0f} ms: {_cut(record.text, 200)}")


class _Recorder(Middleware):
    def __init__(self, keep: Callable[[CallRecord], None]) -> None:
        self._keep = keep

    async def on_call_tool(self, context: MiddlewareContext[Any], call_next: CallNext[Any, Any]) -> Any:
        return await self._timed("tool", context.message.name, context, call_next)

    async def on_read_resource(self, context: MiddlewareContext[Any], call_next: CallNext[Any, Any]) -> Any:
        return await self._timed("resource", str(context.message.uri), context, call_next)

    async def on_get_prompt(self, context: MiddlewareContext[Any], call_next: CallNext[Any, Any]) -> Any:
        return await self._timed("prompt", context.message.name, context, call_next)

    async def _timed(self, kind: Any, name: str, context: MiddlewareContext[Any], call_next: CallNext[Any, Any]) -> Any:
        arguments = _cut(plain.as_text(getattr(context.message, "arguments", None) or {}), KEPT_CHARACTERS)
        started, clock = time.time(), time.perf_counter()

        def keep(outcome: Any, text: str) -> None:
            seconds = time.perf_counter() - clock
            self._keep(CallRecord(kind, name, arguments, started, seconds, outcome, _cut(text, KEPT_CHARACTERS)))

        try:
            result = await call_next(context)
        except asyncio.CancelledError:
            keep("cancelled", "")
            raise
        except Exception as error:
            cause = error.__cause__ or error
            keep("error", f"{type(cause).__name__}: {cause}")
            raise
        text = " ".join(getattr(block, "text", f"[{block.type}]") for block in getattr(result, "content", ()))
        keep("error" if getattr(result, "is_error", False) else "ok", text)
        return result


class _RequireToken:
    def __init__(self, app: ASGIApp, tokens: Tokens) -> None:
        self._app, self._tokens = app, tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            if not (user := self._tokens.user(HTTPConnection(scope))):
                await error_response(Unauthorized(SEND_A_TOKEN))(scope, receive, send)
                return
            # With this, the SDK keeps a session to the user who opened it.
            scope["user"] = AuthenticatedUser(AccessToken(token="", client_id=user, scopes=[]))
        await self._app(scope, receive, send)


def caller() -> str:
    """Who made the MCP request that is being answered. Empty on stdio, and with no authentication."""
    try:
        scope = get_http_request().scope
    except RuntimeError:
        return ""
    if isinstance(user := scope.get("user"), AuthenticatedUser):
        return user.access_token.subject or user.access_token.client_id
    return str(scope.get(USER_KEY, ""))


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
