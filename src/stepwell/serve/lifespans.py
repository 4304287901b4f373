"""Running the lifespan of any ASGI app, as a server would."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any

from starlette.applications import Starlette
from starlette.types import ASGIApp, Message

from stepwell.errors import UsageError


@contextlib.asynccontextmanager
async def lifespan_of(app: ASGIApp) -> AsyncIterator[dict[str, Any]]:
    """Gives the state that the app wants its requests to have."""
    state: dict[str, Any] = {}
    inbox, outbox = asyncio.Queue[Message](), asyncio.Queue[Message]()
    listened = False

    async def receive() -> Message:
        nonlocal listened
        listened = True
        return await inbox.get()

    async def live() -> None:
        try:
            await app({"type": "lifespan", "asgi": {"version": "3.0"}, "state": state}, receive, outbox.put)
        except Exception:
            if listened:  # otherwise it is saying, as ASGI allows, that it has no lifespan
                raise
        finally:
            outbox.put_nowait({"type": "ended"})

    async def step(name: str) -> None:
        if not task.done():
            inbox.put_nowait({"type": f"lifespan.{name}"})
            answer = await outbox.get()
            if answer["type"] == f"lifespan.{name}.failed":
                await asyncio.wait([task], timeout=1)
                cause = task.exception() if task.done() else None
                raise cause or UsageError(f"The {name} of a mounted app failed: {answer.get('message', '')}")
        if task.done():
            task.result()

    task = asyncio.create_task(live())
    try:
        await step("startup")
        try:
            yield state
        finally:
            await step("shutdown")
    finally:
        task.cancel()


def mount_with_lifespan(parent: Starlette, path: str, app: ASGIApp, name: str | None = None) -> None:
    """For a Starlette or FastAPI app, whose own `mount` would leave the lifespan out."""
    own = parent.router.lifespan_context

    @contextlib.asynccontextmanager
    async def both(outer: Any) -> AsyncIterator[Any]:
        async with own(outer) as outer_state, lifespan_of(app) as state:
            yield {**state, **(outer_state or {})} or None

    parent.mount("/" + path.strip("/"), app, name)
    parent.router.lifespan_context = both
