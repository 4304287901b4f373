"""Requests that must not overlap, in this process or in another on the same journal."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TypeVar

from stepwell import plain
from stepwell.agent.recorder import holding
from stepwell.errors import RunBusy
from stepwell.events import RunStarted
from stepwell.journal.store import Journal, Query
from stepwell.serve.refusals import Conflict
from stepwell.serve.served import first_event

BUSY_SECONDS = 10.0
T = TypeVar("T")


async def when_free(attempt: Callable[[], Awaitable[T]]) -> T:
    """A caller hears of a pause just before the driver lets go of the run."""
    deadline, pause = time.monotonic() + BUSY_SECONDS, 0.005
    while True:
        try:
            return await attempt()
        except RunBusy:
            if time.monotonic() > deadline:
                raise Conflict("The run is in progress. Try again when it has stopped.") from None
        await asyncio.sleep(pause := min(pause * 2, 0.2))


@contextlib.asynccontextmanager
async def turn(journal: Journal, name: str) -> AsyncIterator[None]:
    async with contextlib.AsyncExitStack() as stack:
        await when_free(lambda: stack.enter_async_context(holding(journal, name)))
        yield


async def let_go(journal: Journal, run_id: str) -> None:
    """Wait for the driver of a run that has stopped to release it."""
    async with turn(journal, run_id):
        pass


@contextlib.asynccontextmanager
async def free_conversation(
    journal: Journal, user: str, name: str, may_continue: Callable[[RunStarted], bool]
) -> AsyncIterator[str]:
    """Gives the conversation's own name, which any of its runs' ids stands for."""
    if (named := await journal.row(name)) and named.owner == user:
        name = named.conversation
    async with turn(journal, f"continuing {plain.dumps([user, name])}"):
        rows = await journal.rows(Query(conversation=name, owner=user))
        if last := max(rows, key=lambda row: row.created, default=None):
            if not may_continue(await first_event(journal, last.id)):
                raise Conflict("That conversation is with another agent. Give this one a name of its own.")
            if last.status in ("running", "interrupted", "paused") or last.wake_at is not None:
                doing = "waits for a decision" if last.status == "paused" and not last.wake_at else "is in progress"
                raise Conflict(f"Run {last.id} of this conversation {doing}. Let it end, or cancel it, first.")
            await let_go(journal, last.id)
        yield name
