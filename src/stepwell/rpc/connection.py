"""A `Peer` on an open connection: concurrent calls in both directions, and results that stream.

A stream is a request that is answered by any number of `$/item` notifications and then its reply.
`$/cancel` ends a request early. Both name the request by its id.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterable, Awaitable, Callable
from typing import Any

from stepwell.rpc.messages import Id, RpcError, error_reply, notification
from stepwell.rpc.peer import Peer, answering

MAX_OPEN_REQUESTS = 256
BUSY, CANCELLED = -32029, -32800

SendItem = Callable[[Any], Awaitable[None]]
Answer = Callable[[str, Any, SendItem], Awaitable[Any]]


async def _no_methods(method: str, _params: Any, _send_item: SendItem) -> None:
    raise RpcError.method_not_found(method)


class Connection:
    """`send` raises `OSError` once the other end has gone."""

    def __init__(self, send: Callable[[str], Awaitable[None]], answer: Answer = _no_methods) -> None:
        self._send, self._answer = send, answer
        self._peer = Peer(self._called)
        self._turn = asyncio.Lock()
        self._open: dict[asyncio.Future[Any], Id] = {}
        self._readers: dict[Id, Callable[[Any], object]] = {}
        self.closed = False

    async def serve(self, incoming: AsyncIterable[str | RpcError], *, grace: float = 0) -> None:
        """Until `incoming` ends. The calls that are still open then have `grace` seconds to be answered."""
        tasks: set[asyncio.Task[None]] = set()
        try:
            async for message in incoming:
                task = asyncio.create_task(self._receive(message))
                tasks.add(task)
                task.add_done_callback(tasks.discard)
                if len(tasks) > 2 * MAX_OPEN_REQUESTS:  # the other end writes and does not read
                    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            if tasks:
                await asyncio.wait(tasks, timeout=grace)
        finally:
            self.closed = True
            self._peer.close()
            for task in tasks:
                task.cancel()
            if tasks:
                await asyncio.wait(tasks)

    async def request(self, method: str, params: Any = None, on_item: Callable[[Any], object] | None = None) -> Any:
        """The result, an `RpcError`, or `ConnectionError`. Cancelling this cancels the call at the other end."""
        if self.closed:
            raise ConnectionError("The connection has ended.")
        text, reply = self._peer.request(method, params)
        id = self._peer.last_id

        def read(item: Any) -> None:
            try:
                if on_item and not reply.done():
                    on_item(item)
            except Exception as error:  # noqa: BLE001  (it is raised to the caller)
                reply.set_exception(error)

        self._readers[id] = read
        try:
            await self._write(text)
            return await reply
        except BaseException as error:
            if not isinstance(error, RpcError) and not self.closed:
                with contextlib.suppress(OSError):
                    await self._write(notification("$/cancel", {"id": id}))
            raise
        finally:
            del self._readers[id]
            if not reply.cancel() and not reply.cancelled():
                reply.exception()  # so that asyncio does not report it as overlooked

    async def _write(self, text: str) -> None:
        async with self._turn:
            await self._send(text)

    async def _receive(self, message: str | RpcError) -> None:
        reply = error_reply(message) if isinstance(message, RpcError) else await self._peer.receive(message)
        if reply:
            with contextlib.suppress(OSError):
                await self._write(reply)

    async def _called(self, method: str, params: Any) -> Any:
        if method in ("$/item", "$/cancel"):
            return self._about_a_request(method, params)
        if len(self._open) >= MAX_OPEN_REQUESTS:
            raise RpcError(BUSY, f"This connection has {MAX_OPEN_REQUESTS} requests open. Wait for one to end.")
        id = answering.get()

        async def send_item(item: Any) -> None:
            await self._write(notification("$/item", {"id": id, "item": item}))

        work = asyncio.ensure_future(self._answer(method, params, send_item))
        self._open[work] = id
        try:
            return await work
        except asyncio.CancelledError:
            if self.closed:
                raise
            raise RpcError(CANCELLED, "The request was cancelled.") from None
        finally:
            del self._open[work]

    def _about_a_request(self, method: str, params: Any) -> None:
        if not isinstance(params, dict) or not isinstance(id := params.get("id"), str | int | float):
            raise RpcError.invalid_params(f"{method} takes the id of a request.")
        if method == "$/cancel":
            for work in [work for work, its_id in self._open.items() if its_id == id]:
                work.cancel()
        elif read := self._readers.get(id):
            read(params.get("item"))
