"""The client's connection, made again whenever it is lost."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from stepwell.errors import StepwellError, UsageError
from stepwell.rpc.connection import BUSY, Connection
from stepwell.rpc.messages import RpcError, dumps
from stepwell.serve.clients.transports import over_stdio, over_websocket
from stepwell.serve.clients.wire import PROTOCOL

MAX_RETRY_WAIT = 2.0
_ENVELOPE_BYTES = 200


class Unreachable(StepwellError, ConnectionError):
    """The server did not come back in time. Its runs are kept."""


class Link:
    def __init__(self, server: str | Sequence[str], headers: Mapping[str, str], patience: float) -> None:
        if not server or (isinstance(server, str) and urlsplit(server).scheme not in ("ws", "wss", "http", "https")):
            raise UsageError(
                f"{server!r} is no server. Give a URL such as ws://127.0.0.1:8000/rpc, or a command's list."
            )
        self._server, self._headers, self._patience = server, headers, patience
        self._name = server if isinstance(server, str) else " ".join(server)
        self._stack = contextlib.AsyncExitStack()
        self._turn = asyncio.Lock()
        self._connection: Connection | None = None
        self.about: dict[str, Any] = {}

    async def open(self) -> None:
        """A server that was never there is a mistake, so this does not wait for one."""
        try:
            await self._connected()
        except OSError as error:
            raise Unreachable(f"Cannot reach {self._name}: {str(error).rstrip('.')}. Is the server up?") from error

    async def close(self) -> None:
        self._connection = None
        await self._stack.aclose()

    async def once(self, method: str, params: Any, on_item: Callable[[Any], object] | None = None) -> Any:
        """For a call that may not be safe to repeat."""
        await self.open()
        return await self._request(await self._connected(), method, params, on_item)

    async def surely(
        self,
        method: str,
        params: dict[str, Any],
        on_item: Callable[[Any], object] | None = None,
        on_loss: Callable[[], None] = lambda: None,
    ) -> Any:
        """Sends `params`, as they then stand, again after each lost connection or busy answer."""
        if not self.about:
            await self.open()
        since, wait = None, 0.05
        while True:
            connection = None
            try:
                connection = await self._connected()
                began = time.monotonic()
                return await self._request(connection, method, params, on_item)
            except (OSError, RpcError) as error:
                lost = connection is None or connection.closed or isinstance(error, ConnectionError)
                if not (error.code == BUSY if isinstance(error, RpcError) else lost):
                    raise
                on_loss()
                if since is None or (connection and time.monotonic() - began > MAX_RETRY_WAIT):
                    since, wait = time.monotonic(), 0.05
                if time.monotonic() - since >= self._patience:
                    run = f" Run {params['run_id']} is kept: resume it." if "run_id" in params else ""
                    raise Unreachable(f"Gave up on {self._name} after {self._patience:g} s ({error}).{run}") from error
            await asyncio.sleep(wait := min(wait * 2, MAX_RETRY_WAIT))

    def fits(self, params: Any) -> bool:
        return bool(len(dumps(params)) + _ENVELOPE_BYTES <= self.about["max_message_bytes"])

    async def _request(
        self, connection: Connection, method: str, params: Any, on_item: Callable[[Any], object] | None
    ) -> Any:
        if not self.fits(params):  # the server could not say which request it refused
            raise UsageError(f"{method} is over the server's limit of {self.about['max_message_bytes']:,} bytes.")
        return await connection.request(method, params, on_item)

    async def _connected(self) -> Connection:
        async with self._turn:
            if self._connection is None or self._connection.closed:
                await self.close()
                server = self._server
                opening = over_websocket(server, self._headers) if isinstance(server, str) else over_stdio(server)
                try:
                    connection = await self._stack.enter_async_context(opening)
                    self.about = await connection.request("server.describe")
                    if self.about.get("protocol") != PROTOCOL:
                        raise UsageError(f"{self._name} speaks another version of the protocol. Upgrade the older end.")
                except BaseException:
                    await self.close()
                    raise
                self._connection = connection
            return self._connection
