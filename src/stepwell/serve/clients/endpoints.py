"""The client protocol on a server's WebSocket, and on standard input and output."""

from __future__ import annotations

import asyncio
import contextlib
import signal
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from stepwell.errors import needs_extra
from stepwell.rpc.framing import LineFramer, whole_message
from stepwell.rpc.messages import RpcError

if TYPE_CHECKING:
    from starlette.websockets import WebSocket

    from stepwell.serve.app import AgentServer
    from stepwell.serve.service import Service

LAST_ANSWERS_SECONDS = 5.0


def add_rpc(server: AgentServer, path: str = "/rpc") -> None:
    """Let clients with tools of their own connect at `path`. The server's access rules and body limit apply."""
    from starlette.routing import WebSocketRoute
    from starlette.websockets import WebSocketDisconnect

    from stepwell.serve.access import user_of
    from stepwell.serve.clients.protocol import ClientProtocol

    protocol = ClientProtocol(server.service, server.max_body)

    async def connected(socket: WebSocket) -> None:
        async def send(text: str) -> None:
            try:
                await socket.send_text(text)
            except (WebSocketDisconnect, RuntimeError) as error:
                connection.closed = True
                raise ConnectionError("The client has left.") from error

        async def incoming() -> AsyncIterator[str | RpcError]:
            while (message := await socket.receive())["type"] == "websocket.receive":
                yield whole_message(message.get("bytes") or (message.get("text") or "").encode(), server.max_body)

        connection = protocol.connection(user_of(socket), send)
        await socket.accept()
        await connection.serve(incoming())

    server.add_routes([WebSocketRoute(path, connected)])


async def serve_stdio(service: Service, *, max_body: int | None = None) -> None:
    """Serve one client, a message a line, until its input ends or SIGTERM; then drain.

    From here on, what the process prints goes to standard error.
    """
    from stepwell.grading.servers.stdio import StandardStreams
    from stepwell.grading.servers.streams import read_messages

    with needs_extra("server", "Serving on stdio"):
        from stepwell.serve.access import DEFAULT_USER
        from stepwell.serve.clients.protocol import ClientProtocol
        from stepwell.serve.server import MAX_BODY

    limit = max_body or MAX_BODY
    protocol, streams, framer = ClientProtocol(service, limit), StandardStreams(), LineFramer(limit)

    async def send(text: str) -> None:
        try:
            await streams.write(framer.frame(text))
        except OSError:
            connection.closed = True
            raise

    connection = protocol.connection(DEFAULT_USER, send)
    async with service:
        serving = asyncio.create_task(connection.serve(read_messages(streams, framer), grace=LAST_ANSWERS_SECONDS))
        with contextlib.suppress(NotImplementedError, RuntimeError):  # Windows, or not the main thread
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, serving.cancel)
        try:
            await asyncio.wait([serving])
        finally:
            serving.cancel()
        if not serving.cancelled():
            serving.result()
