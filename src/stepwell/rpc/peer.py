"""One end of a conversation in which either end may call the other."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any

from stepwell.rpc.messages import Id, RpcError, error_reply, loads, request, result_reply

MAX_BATCH = 10_000

answering: ContextVar[Id] = ContextVar("answering", default=None)
"""Inside `call`, the id of the request that it answers."""


class Peer:
    """Answers the other end's calls through `call(method, params)`, and matches replies to its own.

    The caller moves the text. Run each `receive` as a task, so that a method which waits for the
    other end does not hold up the reply that it waits for.
    """

    def __init__(self, call: Callable[[str, Any], Awaitable[Any]]) -> None:
        self._call = call
        self._waiting: dict[Id, asyncio.Future[Any]] = {}
        self.last_id = 0

    async def receive(self, text: str) -> str | None:
        """Act on a message or a batch, and give the text to send back, if any."""
        try:
            message = loads(text)
        except RpcError as error:
            return error_reply(error)
        if not isinstance(message, list):
            return await self._receive_one(message)
        if not 0 < len(message) <= MAX_BATCH:
            return error_reply(RpcError.invalid_request(f"A batch holds 1 to {MAX_BATCH:,} messages."))
        replies = [reply for reply in await asyncio.gather(*map(self._receive_one, message)) if reply]
        return f"[{','.join(replies)}]" if replies else None

    def request(self, method: str, params: Any = None) -> tuple[str, asyncio.Future[Any]]:
        """The text to send, and a future for its result or its `RpcError`. Cancel that to stop waiting."""
        id = self.last_id = self.last_id + 1
        text = request(id, method, params)
        future = self._waiting[id] = asyncio.get_running_loop().create_future()
        future.add_done_callback(lambda _: self._waiting.pop(id))
        return text, future

    def close(self) -> None:
        """Fail every request that still waits, because the connection has ended."""
        for future in self._waiting.values():
            if not future.done():
                future.set_exception(ConnectionError("The connection ended before the reply came."))

    async def _receive_one(self, message: Any) -> str | None:
        if fault := _envelope_fault(message):
            return error_reply(RpcError.invalid_request(fault))
        # Never answer an error, or two peers could complain to each other for ever.
        if "method" not in message and ("error" in message or ("result" in message and self.last_id)):
            self._settle(message)
            return None
        if fault := _call_fault(message):
            return error_reply(RpcError.invalid_request(fault))
        answering.set(message.get("id"))
        try:
            result = await self._call(message["method"], message.get("params"))
            return result_reply(message["id"], result) if "id" in message else None
        except RpcError as error:
            failure = error
        except Exception as error:  # noqa: BLE001 - the caller is owed a reply; the text may be private
            failure = RpcError.internal(type(error).__name__)
        return error_reply(failure, message["id"]) if "id" in message else None

    def _settle(self, reply: dict[str, Any]) -> None:
        future = self._waiting.get(reply.get("id"))
        if future is None or future.done():
            return
        match reply.get("error"):
            case None:
                future.set_result(reply.get("result"))
            case {"code": int(code), "message": str(message)} as error:
                future.set_exception(RpcError(code, message, error.get("data")))
            case _:
                future.set_exception(RpcError.internal("The reply's error has no code or no message."))


def _envelope_fault(message: Any) -> str | None:
    if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
        return 'A message is an object with "jsonrpc": "2.0".'
    id = message.get("id")
    if isinstance(id, bool | list | dict) or id in (math.inf, -math.inf):
        return '"id" is a string, a number or null.'
    return None


def _call_fault(message: dict[str, Any]) -> str | None:
    if not isinstance(message.get("method"), str):
        return '"method" is a string.'
    if not isinstance(message.get("params"), list | dict | None):
        return '"params" is an array or an object.'
    return None
