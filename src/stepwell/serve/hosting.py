"""A `Server` on uvicorn."""

from __future__ import annotations

import contextlib
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import uvicorn
from starlette.types import Receive, Scope, Send

if TYPE_CHECKING:
    from stepwell.serve.server import Server

WANTED_FILES = 65536


class _Uvicorn(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """`host` does, around the lifespan too. Uvicorn's own would end the process before that is left."""
        yield


async def host(app: Server, listener: socket.socket, patience: float, on_ready: Callable[[], object]) -> None:
    state: dict[str, object] = {}

    async def with_state(scope: Scope, receive: Receive, send: Send) -> None:
        scope["state"] = dict(state)
        await app(scope, receive, send)

    config = uvicorn.Config(
        with_state,
        lifespan="off",
        log_config=None,
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_keep_alive=75,  # above the 60 s of common load balancers
        timeout_graceful_shutdown=round(patience),
        ws_max_size=app.max_body,
    )
    server = _Uvicorn(config)
    _allow_more_files()
    with listener, _stopping(server):
        async with app.lifespan() as given:
            state |= given
            on_ready()
            await server.serve([listener])


@contextlib.contextmanager
def _stopping(server: uvicorn.Server) -> Iterator[None]:
    def handle(number: int, frame: object) -> None:
        if server.should_exit and number == signal.SIGINT:  # a second Ctrl-C; the journal takes it as a crash
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        server.should_exit = True

    is_main = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM) if is_main}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _allow_more_files() -> None:
    """Each streaming run takes two sockets, and the usual soft limit is 1,024 or less."""
    if sys.platform == "win32":
        return
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < WANTED_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (WANTED_FILES if hard < 0 else min(hard, WANTED_FILES), hard))
