"""The ASGI middleware in front of every route: access, the size of the body, and the access log."""

import logging
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stepwell import plain
from stepwell.errors import StepwellError
from stepwell.serve.access import USER_KEY, Access
from stepwell.serve.refusals import Refusal, TooLarge, explain

log = logging.getLogger("stepwell.serve")
access_log = logging.getLogger("stepwell.serve.access")
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "1"}}


def json_response(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", **(headers or {})}
    return Response(plain.dumps(value), status, headers, "application/json")


def error_body(code: str, message: str) -> dict[str, Any]:
    """In the shape that OpenAI's clients read."""
    return {"error": {"code": code, "type": code, "message": message}}


def error_response(error: StepwellError) -> Response:
    status, code, message = explain(error)
    if status >= 500 and not isinstance(error, Refusal):
        log.warning("%s", error)
    return json_response(error_body(code, message), status, _HEADERS.get(status))


class Gate:
    def __init__(self, app: ASGIApp, access: Access, is_public: Callable[[Scope], bool], max_body: int) -> None:
        self._app, self._access, self._is_public, self._max_body = app, access, is_public, max_body

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        if access_log.isEnabledFor(logging.INFO) and "stepwell.logged" not in scope:
            send = _logging(scope, send)
        connection = HTTPConnection(scope)
        try:
            self._access.check_source(connection)
            if not self._is_public(scope):
                scope[USER_KEY] = await self._access.user(connection)
            if scope["type"] == "http":
                receive = await self._within_limit(connection, receive)
        except ClientDisconnect:
            return
        except Refusal as refusal:
            if scope["type"] == "http" or "websocket.http.response" in scope.get("extensions", {}):
                await error_response(refusal)(scope, receive, send)
            else:
                await send({"type": "websocket.close", "code": 1008})
            return
        await self._app(scope, receive, send)

    async def _within_limit(self, connection: HTTPConnection, receive: Receive) -> Receive:
        """A body of unknown length is read here, so that no route can act on a part of it."""
        too_large = TooLarge(f"The request's body is over the limit of {self._max_body:,} bytes. Send less.")
        length = connection.headers.get("content-length", "")
        if length.isdecimal() and "transfer-encoding" not in connection.headers:
            if len(length) > 18 or int(length) > self._max_body:
                raise too_large
            return receive
        if connection.scope["method"] in ("GET", "HEAD") and "transfer-encoding" not in connection.headers:
            return receive
        body, more = bytearray(), True
        while more:
            if (message := await receive())["type"] != "http.request":
                raise ClientDisconnect
            body += message.get("body", b"")
            more = message.get("more_body", False)
            if len(body) > self._max_body:
                raise too_large
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return replay


def _logging(scope: Scope, send: Send) -> Send:
    """No query, header or body is logged, since any of them may hold a prompt or a token."""
    scope["stepwell.logged"], began = True, time.perf_counter()
    method, path = scope.get("method", "WebSocket"), quote(scope["path"][:200], errors="replace")

    async def logged(message: Message) -> None:
        if status := message.get("status") or (message["type"] == "websocket.accept" and 101):
            is_routed = "endpoint" in scope or status != 404
            user, took = quote(scope.get(USER_KEY, "-"), "@+", errors="replace"), time.perf_counter() - began
            access_log.info("%s %s %s %d %.0f ms", user, method, path if is_routed else "-", status, took * 1000)
        await send(message)

    return logged
