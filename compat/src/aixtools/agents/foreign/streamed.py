"""What `agent.run_stream` gives."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from aixtools.agents.foreign.errors import output_of
from aixtools.agents.foreign.running import Result
from stepwell import events
from stepwell.agent.streaming import stream_of
from stepwell.errors import ModelError, UsageError


class StreamedResult:
    """Once the stream has ended, it has the members of a `Result` too."""

    _result: Result | None = None

    def __init__(self, run: Callable[[events.Listener], Awaitable[Result]]) -> None:
        async def keep(listener: events.Listener) -> None:
            self._result = await run(listener)

        self.events = stream_of(keep)

    @property
    def is_complete(self) -> bool:
        return self._result is not None

    async def stream_text(self, *, delta: bool = False, debounce_by: float | None = None) -> AsyncIterator[str]:
        """Each piece, or the reply so far. `debounce_by` is the longest that pieces may be held, and none are."""
        reply = ""
        async for event in self.events:
            if isinstance(event, events.Text):
                reply += event.text
                yield event.text if delta else reply
            elif isinstance(event, events.Discard) and delta and reply:
                raise ModelError("The reply broke off, and its pieces cannot be taken back. Run it again.")
            elif isinstance(event, events.Discard | events.Requested):
                reply = ""
        await self.get_output()

    async def stream_output(self, *, debounce_by: float | None = None) -> AsyncIterator[Any]:
        """The output, once it is whole and valid."""
        yield await self.get_output()

    async def get_output(self) -> Any:
        async for _ in self.events:
            pass
        if self._result is None:
            raise UsageError("This stream was closed before its run ended. Read it inside the async with block.")
        return output_of(self._result)

    def __getattr__(self, name: str) -> Any:
        if self._result is None and not name.startswith("_"):
            raise UsageError(f"{name} is known when the stream has ended. Read it to its end, or await get_output().")
        return getattr(self._result, name)
