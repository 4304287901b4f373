"""A run's events as an async iterator."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable, Coroutine
from typing import Any

from stepwell.errors import UsageError
from stepwell.events import Delta, Event, Listener
from stepwell.tools.context import current_branch


async def stream_of(run: Callable[[Listener], Coroutine[Any, Any, object]]) -> AsyncGenerator[Event | Delta]:
    """The run has a task of its own, so a slow reader does not hold it up. A reader that leaves cancels it."""
    if current_branch.get():
        raise UsageError("A resumed workflow could not stream a run again. Write: await agent.run(prompt)")
    queue: deque[Event | Delta] = deque()
    news: asyncio.Future[None] | None = None

    def wake(_: object = None) -> None:
        if news is not None and not news.done():
            news.set_result(None)

    def listen(event: Event | Delta) -> None:
        if not queue:
            wake()
        queue.append(event)

    task = asyncio.create_task(run(listen))
    task.add_done_callback(wake)
    try:
        while queue or not task.done():
            if not queue:
                await (news := task.get_loop().create_future())
            while queue:
                yield queue.popleft()
        task.result()
    finally:
        if not task.done():
            task.cancel()
            await asyncio.wait([task])
