"""Having a run driven somewhere else. `fleet/` implements the protocol."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import importlib
import time
from contextvars import ContextVar
from typing import Protocol, cast

from stepwell import events, overrides, settings
from stepwell.agent.due import is_due
from stepwell.errors import RunBusy
from stepwell.events import Listener
from stepwell.journal.store import Journal

FOLLOW_SECONDS = 5.0

drives_here: ContextVar[bool] = ContextVar("drives_here", default=False)
"""Set in a worker, which must not hand its runs on."""


class Runner(Protocol):
    async def expect(self, journal: Journal, run_id: str) -> None:
        """The caller holds the run, to make it due. It must then be driven, even if the caller dies before `wake`."""

    async def wake(self, journal: Journal, run_id: str) -> None:
        """The run is due. Returns without waiting for a driver."""

    async def still_waits(self, journal: Journal, run_id: str) -> None:
        """The run has been due for a while, and someone waits for it. Log why, if something is wrong."""


def configured_runner() -> Runner | None:
    """None when runs are driven by the process that starts them, as they are under test."""
    address = settings.get("STEPWELL_FLEET")
    return _fleet(address) if address and not drives_here.get() and not overrides.any_apply() else None


@functools.cache
def _fleet(address: str) -> Runner:
    return cast(Runner, importlib.import_module("stepwell.fleet").runner_at(address))


async def follow(journal: Journal, run_id: str, after: int, listener: Listener | None) -> None:
    """Return once the run has stopped. Cancelling this cancels the run, as it would one that is driven here."""
    try:
        while row := await journal.row(run_id):
            if listener and row.seq > after:
                for event in await journal.events(run_id, after, row.seq - after):
                    _tell(listener, event)
            after = row.seq
            has_stopped = row.status != "running" and not is_due(row)
            if has_stopped and (release := await journal.hold(run_id)):
                release()  # its driver has let go, so the caller's next move is not refused
                if (again := await journal.row(run_id)) and again.seq == after:
                    return
            elif is_due(row) and time.time() > row.updated + FOLLOW_SECONDS and (runner := configured_runner()):
                await runner.still_waits(journal, run_id)
            await journal.wait(run_id, after, 0.05 if has_stopped else FOLLOW_SECONDS)
    except asyncio.CancelledError:
        from stepwell.agent.outside import cancel

        with contextlib.suppress(RunBusy):
            await cancel(journal, run_id)
        raise


def _tell(listener: Listener, event: events.Event) -> None:
    """Deltas never leave the driver's process, so a reply's text comes here in one piece."""
    if isinstance(event, events.Reply):
        for delta in (events.Reasoning(event.reasoning), events.Text(event.text)):
            if delta.text:
                delta.run_id = event.run_id
                listener(delta)
    listener(event)
