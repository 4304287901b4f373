"""Serving one message a line over a Unix socket, a Windows named pipe or TCP."""

import asyncio
import contextlib
import os
import socket
import stat
import sys
from abc import abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import Any, cast

from stepwell import rpc
from stepwell.errors import UsageError
from stepwell.grading.handlers import Handler
from stepwell.grading.servers.addresses import DEFAULT_ADDRESS, is_loopback, listening_on, split_address
from stepwell.grading.servers.base import Server
from stepwell.grading.servers.conversation import Conversation, Message, stop_all

DEFAULT_ENDPOINT = r"\\.\pipe\eval" if sys.platform == "win32" else "/tmp/eval.sock"
_BACKLOG = 1024

Connect = Callable[[], asyncio.BaseProtocol]


class _Connection(asyncio.BufferedProtocol):
    """A protocol, since asyncio's streams would add a third to the cost of a quick request."""

    def __init__(
        self, reply: Callable[[Message], Awaitable[str]], limit: int, connections: set[asyncio.Task[None]]
    ) -> None:
        self._conversation = Conversation(reply, self._send)
        self._framer = rpc.LineFramer(limit)
        self._connections = connections
        self._buffer = memoryview(bytearray(64 * 1024))
        self._ended = False
        self._not_reading = asyncio.Event()
        self._all_sent = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.set_write_buffer_limits(0)
        self._all_sent.set()
        task = asyncio.create_task(self._serve())
        self._connections.add(task)
        task.add_done_callback(self._connections.discard)

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        for message in self._framer.feed(bytes(self._buffer[:nbytes])):
            self._conversation.start(message)
        if self._conversation.crowded:
            self._transport.pause_reading()
            self._not_reading.set()

    def eof_received(self) -> bool:
        for message in self._framer.close():
            self._conversation.start(message)
        self._ended = True
        self._not_reading.set()
        return True  # the client may still be waiting for its replies

    def connection_lost(self, exc: Exception | None) -> None:
        self._ended = True
        self._not_reading.set()
        self._all_sent.set()

    def pause_writing(self) -> None:
        self._all_sent.clear()

    def resume_writing(self) -> None:
        self._all_sent.set()

    async def _send(self, text: str) -> None:
        if not self._transport.is_closing():
            self._transport.write(self._framer.frame(text))
            await self._all_sent.wait()

    async def _serve(self) -> None:
        with contextlib.closing(self._transport):
            async with self._conversation:
                while not self._ended:
                    await self._not_reading.wait()
                    self._not_reading.clear()
                    await self._conversation.room()
                    self._transport.resume_reading()


class _ListeningServer(Server):
    @abstractmethod
    def _listen(self, connect: Connect) -> contextlib.AbstractAsyncContextManager[None]: ...

    async def run(self) -> None:
        connections: set[asyncio.Task[None]] = set()
        try:
            async with self._listen(lambda: _Connection(self._reply, self._max_bytes, connections)):
                await asyncio.Future()
        finally:
            await stop_all(connections)


class TCPServer(_ListeningServer):
    """Listens on `host:port`. The host must be loopback, since this wire has no place for a token."""

    def __init__(self, address: str | None = None, handler: Handler | None = None) -> None:
        super().__init__(handler)
        self.address = address or DEFAULT_ADDRESS
        self._host, self._port, _ = split_address(self.address, "tcp")
        if not is_loopback(self._host):
            raise UsageError(
                f"Other machines could reach {self.address}, and TCP has no way to check who calls. "
                f"Use 127.0.0.1:{self._port}, or the http transport with STEPWELL_GRADING_TOKEN."
            )

    @contextlib.asynccontextmanager
    async def _listen(self, connect: Connect) -> AsyncIterator[None]:
        with listening_on(self.address):
            loop = asyncio.get_running_loop()
            listener = await loop.create_server(connect, self._host, self._port, backlog=_BACKLOG)
        with contextlib.closing(listener):
            yield


class IPCServer(_ListeningServer):
    """Listens on a Unix socket, or on Windows a named pipe (untested)."""

    def __init__(self, endpoint: str | os.PathLike[str] | None = None, handler: Handler | None = None) -> None:
        super().__init__(handler)
        self.endpoint = os.fspath(endpoint or DEFAULT_ENDPOINT)

    @contextlib.asynccontextmanager
    async def _listen(self, connect: Connect) -> AsyncIterator[None]:
        with contextlib.ExitStack() as stack:
            with listening_on(self.endpoint):
                loop = asyncio.get_running_loop()
                if sys.platform == "win32":
                    [listener] = await cast(Any, loop).start_serving_pipe(connect, self.endpoint)
                else:
                    bound = stack.enter_context(_socket_file(self.endpoint))
                    listener = await loop.create_unix_server(connect, sock=bound, backlog=_BACKLOG)
            stack.callback(listener.close)
            yield


@contextlib.contextmanager
def _socket_file(path: str) -> Iterator[socket.socket]:
    """Bound here, because asyncio would take the path from a live server."""
    _remove_if_stale(path)
    with _unix_socket() as bound:
        bound.bind(path)
        bound.listen(_BACKLOG)
        place, ours = os.path.abspath(path), os.stat(path)  # a handler may change the working folder
        try:
            yield bound
        finally:
            with contextlib.suppress(OSError):
                if os.path.samestat(os.stat(place), ours):
                    os.unlink(place)


def _unix_socket() -> socket.socket:
    if sys.platform == "win32":
        raise UsageError("Windows has no Unix sockets. Give a named pipe as the endpoint.")
    return socket.socket(socket.AF_UNIX)


def _remove_if_stale(path: str) -> None:
    if not os.path.lexists(path):
        return
    if not stat.S_ISSOCK(os.lstat(path).st_mode):
        raise UsageError(f"Cannot listen on {path}: it exists and is not a socket. Choose another endpoint.")
    with _unix_socket() as probe:
        probe.settimeout(1)
        try:
            probe.connect(path)
        except ConnectionRefusedError:
            os.unlink(path)
            return
        except (BlockingIOError, TimeoutError):
            pass  # live, and busy
    raise UsageError(f"Another server is listening on {path}. Stop it, or choose another endpoint.")
