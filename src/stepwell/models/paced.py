"""A model whose requests wait their turn."""

import asyncio
import functools
import threading
import time
from collections.abc import Callable

from stepwell.events import Emit, Reply
from stepwell.models.model import Model, Request
from stepwell.models.wrapper import Wrapper


class Pace:
    """Spaces turns evenly, for every task and thread that shares it."""

    def __init__(self, seconds_between: float) -> None:
        self._gap, self._next, self._mutex = seconds_between, 0.0, threading.Lock()

    async def turn(self) -> None:
        with self._mutex:
            now = time.monotonic()
            ours = max(now, self._next)
            after = self._next = ours + self._gap
        try:
            await asyncio.sleep(ours - now)
        except asyncio.CancelledError:
            with self._mutex:
                if self._next == after:
                    self._next = ours
            raise


class PacedModel(Wrapper):
    """The model is made when first needed, so that an agent can be built, and replayed, without its key."""

    def __init__(self, wanted: str | None, make: Callable[[str | None], Model], pace: Pace | None = None) -> None:
        self.wanted, self._make, self._pace = wanted, make, pace

    @functools.cached_property
    def _model(self) -> Model:  # type: ignore[override]
        return self._make(self.wanted)

    async def complete(self, request: Request, emit: Emit | None) -> Reply:
        if self._pace:
            await self._pace.turn()
        return await self._model.complete(request, emit)
