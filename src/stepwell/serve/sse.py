"""A response of server-sent events."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from stepwell import plain

KEEP_ALIVE_SECONDS = 15.0
BUFFERED_CHARACTERS = 16384


def frame(data: object, name: str = "", number: int | None = None) -> str:
    """JSON has no line breaks, so no text inside it can end the frame."""
    head = (f"id: {number}\n" if number else "") + (f"event: {name}\n" if name else "")
    return f"{head}data: {plain.dumps(data)}\n\n"


class EventStream(Response):
    """Frames that are ready together go out in one write. No more are made while the reader is not reading."""

    media_type = "text/event-stream"

    def __init__(self, frames: AsyncGenerator[str], headers: dict[str, str] | None = None) -> None:
        self.status_code, self.background = 200, None
        self.init_headers({"Cache-Control": "no-store", "X-Accel-Buffering": "no", **(headers or {})})
        self._frames = frames
        self._ready: list[str] = []
        self._size = 0
        self._filled, self._emptied = asyncio.Event(), asyncio.Event()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        making, leaving = asyncio.create_task(self._make()), asyncio.create_task(_disconnect(receive))
        for task in (making, leaving):
            task.add_done_callback(lambda _: self._filled.set())
        self._keep_alive(is_first=True)
        try:
            while not leaving.done() and (self._ready or not making.done()):
                await self._filled.wait()
                self._filled.clear()
                body, self._ready, self._size = "".join(self._ready).encode(), [], 0
                self._emptied.set()
                await send({"type": "http.response.body", "body": body, "more_body": True})
            if making.done():
                making.result()
            await send({"type": "http.response.body"})
        except OSError:
            pass  # how some servers say that the reader has left
        finally:
            self._timer.cancel()
            leaving.cancel()
            making.cancel()

    async def _make(self) -> None:
        async with contextlib.aclosing(self._frames):
            async for text in self._frames:
                self._ready.append(text)
                self._size += len(text)
                self._filled.set()
                if self._size > BUFFERED_CHARACTERS:
                    self._emptied.clear()
                    await self._emptied.wait()

    def _keep_alive(self, is_first: bool = False) -> None:
        if not is_first and not self._ready:
            self._ready.append(": keep-alive\n\n")
            self._filled.set()
        self._timer = asyncio.get_running_loop().call_later(KEEP_ALIVE_SECONDS, self._keep_alive)


async def _disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
