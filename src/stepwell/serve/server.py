"""A web server that is closed by default, and starts and stops the apps that are mounted on it."""

import asyncio
import contextlib
import contextvars
import signal
import socket
import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Match, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from stepwell.errors import StepwellError, UsageError
from stepwell.mcp.listening import LOOPBACK, USUAL_PORT, is_loopback, listen
from stepwell.serve.access import TOKEN_SETTING, Access, Identify
from stepwell.serve.gate import Gate, error_body, error_response, json_response
from stepwell.serve.lifespans import lifespan_of
from stepwell.serve.service import Service
from stepwell.tools.tool import check_positive

MAX_BODY = 32 << 20
CLOSING_SECONDS = 2.0

Lifespan = Callable[[], AbstractAsyncContextManager[Any]]


class Server(Starlette):
    """docs/serving.md explains the arguments."""

    def __init__(
        self,
        *,
        tokens: Mapping[str, str] | None = None,
        identify: Identify | None = None,
        middleware: Sequence[Middleware] = (),
        allowed_hosts: Iterable[str] = (),
        allowed_origins: Iterable[str] = (),
        max_body: int = MAX_BODY,
    ) -> None:
        check_positive("max_body", max_body)
        self.access = Access(tokens, identify, allowed_hosts, allowed_origins)
        self.max_body = max_body
        self.services: list[Service] = []
        self._public: list[BaseRoute] = []
        self._mounted: list[Server] = []
        self._lifespans: list[Lifespan] = []
        self._alive = 0
        self._stand_in: tuple[asyncio.Task[None], asyncio.Future[None]] | None = None
        self._gate = Middleware(Gate, self.access, self._is_public, max_body)
        handlers: Any = {StepwellError: _refused, HTTPException: _not_routed, ClientDisconnect: _gone}
        super().__init__(middleware=[*middleware, self._gate], exception_handlers=handlers, lifespan=self.lifespan)
        self.add_routes([Route("/health", self._health)], public=True)

    def add_routes(self, routes: Iterable[BaseRoute], *, public: bool = False) -> None:
        """A route gets its caller from `user_of`. One that is `public` is open to anyone."""
        routes = list(routes)
        self.router.routes[:0] = routes  # ahead of an app that is mounted at the root
        self._public += routes if public else []

    def add_lifespan(self, lifespan: Lifespan) -> None:
        """`lifespan()` is entered when the server starts, and left when it stops."""
        self._lifespans.append(lifespan)

    def add_service(self, service: Service) -> None:
        """The service runs while the server does, and drains on SIGTERM."""
        self.services.append(service)
        self.add_lifespan(lambda: service)

    def mount(self, path: str, app: ASGIApp, name: str | None = None) -> None:
        """Serve any ASGI app under `path`, behind this server's authentication, and run its lifespan."""
        if not callable(app):
            raise UsageError(f"Only an ASGI app can be mounted, and this is a {type(app).__name__}.")
        if self._alive:
            raise UsageError("The server has started, so this app's lifespan would not run. Mount it before.")
        super().mount("/" + path.strip("/"), app, name)
        self._mounted += [app] if isinstance(app, Server) else []
        self.add_lifespan(lambda: lifespan_of(app))

    @contextlib.asynccontextmanager
    async def lifespan(self, app: object = None) -> AsyncIterator[dict[str, Any]]:
        """For an app that this one is mounted in: `FastAPI(lifespan=server.lifespan)`."""
        state: dict[str, Any] = {}
        async with contextlib.AsyncExitStack() as stack:
            for lifespan in self._lifespans:
                if isinstance(given := await stack.enter_async_context(lifespan()), Mapping):
                    state |= given
            stack.enter_context(_on_exit_signals(self._drain))
            stack.callback(self._drain)  # all at once, not one after another
            self._alive += 1
            try:
                yield state
            finally:
                self._alive -= 1

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan" and not self._alive and self.services:
            await self._start_unasked()
        await super().__call__(scope, receive, send)

    def build_middleware_stack(self) -> ASGIApp:
        stack = super().build_middleware_stack()
        if not self.access.origins:
            return stack
        exposed = ["Location", "Retry-After", "Stepwell-Run"]
        return CORSMiddleware(stack, self.access.origins, ["*"], ["*"], expose_headers=exposed)

    @property
    def identifies_callers(self) -> bool:
        """Middleware may. If it turns out not to, the requests are refused."""
        has_middleware = any(each is not self._gate for each in self.user_middleware)
        return bool(self.access.tokens or self.access.identify or has_middleware)

    def listen(self, host: str = LOOPBACK, port: int = USUAL_PORT) -> tuple[socket.socket, str]:
        """The socket to pass to `serve`, and its origin."""
        if not is_loopback(host) and not self.identifies_callers:
            raise UsageError(
                f"Anyone who can reach {host or 'this machine'} could use this server. Set {TOKEN_SETTING} to a long "
                "random value, which clients send as 'Authorization: Bearer ...', or serve on 127.0.0.1."
            )
        self.access.is_public = not is_loopback(host)
        return listen(host, port)

    async def serve(self, listener: socket.socket, on_ready: Callable[[], object] = lambda: None) -> None:
        """Until SIGTERM or Ctrl-C. A lifespan that fails raises its own error."""
        from stepwell.serve.hosting import host

        patience = max((service.drain_seconds for service in self._all_services()), default=0) + CLOSING_SECONDS
        await host(self, listener, patience, on_ready)

    def run(self, host: str = LOOPBACK, port: int = USUAL_PORT) -> None:
        listener, origin = self.listen(host, port)
        asyncio.run(self.serve(listener, lambda: print(f"Serving at {origin}", file=sys.stderr, flush=True)))

    def _all_services(self) -> list[Service]:
        return [*self.services, *(service for app in self._mounted for service in app._all_services())]

    def _drain(self) -> None:
        for service in self._all_services():
            service.drain()

    def _is_public(self, scope: Scope) -> bool:
        """Decided by the route that will answer, which may be one of a mounted server's."""
        for route in self.routes:
            match, inner = route.matches(scope)
            if match == Match.FULL:
                app = getattr(route, "app", None)
                return app._is_public({**scope, **inner}) if isinstance(app, Server) else route in self._public
        return False

    async def _health(self, request: Request) -> Response:
        services = self._all_services()
        if any(service.draining for service in services):
            return json_response({"status": "draining"}, 503)
        try:
            async with asyncio.timeout(5):
                for service in services:
                    await service.journal.row("health")
        except (StepwellError, TimeoutError):
            return json_response({"status": "no_journal"}, 503)
        running, queued = (sum(service.load[part] for service in services) for part in (0, 1))
        return json_response({"status": "ok", "running": running, "queued": queued})

    async def _start_unasked(self) -> None:
        """Starlette and FastAPI run no lifespan for a mounted app, so the first request starts it."""

        async def live(ready: asyncio.Future[None]) -> None:
            async with self.lifespan():
                ready.set_result(None)
                await asyncio.Event().wait()

        if self._stand_in is None or self._stand_in[0].done():
            ready = asyncio.get_running_loop().create_future()
            self._stand_in = asyncio.create_task(live(ready), context=contextvars.Context()), ready
        task, ready = self._stand_in
        await asyncio.wait([task, ready], return_when=asyncio.FIRST_COMPLETED)
        if task.done():
            task.result()


@contextlib.contextmanager
def _on_exit_signals(act: Callable[[], None]) -> Iterator[None]:
    """ASGI servers end the lifespan only after every response, and an event stream would keep them waiting."""
    loop = asyncio.get_running_loop()
    previous: dict[int, Callable[[int, Any], object]] = {}

    def handle(number: int, frame: Any) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(act)
        previous[number](number, frame)

    if threading.current_thread() is threading.main_thread():
        for number in map(int, (signal.SIGTERM, signal.SIGINT)):
            if callable(handler := signal.getsignal(number)):
                previous[number] = handler
                signal.signal(number, handle)
    try:
        yield
    finally:
        for number, handler in previous.items():
            if signal.getsignal(number) is handle:
                signal.signal(number, handler)


async def _refused(request: Request, error: StepwellError) -> Response:
    return error_response(error)


async def _not_routed(request: Request, error: HTTPException) -> Response:
    code = {404: "not_found", 405: "method_not_allowed"}.get(error.status_code, "error")
    message = f"{error.detail}: {request.method} {request.scope['path'][:200]}" if code != "error" else error.detail
    return json_response(error_body(code, message), error.status_code, dict(error.headers or {}))


async def _gone(request: Request, error: ClientDisconnect) -> Response:
    return Response(status_code=499)
