"""A run as the users of a server see it."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from stepwell import events
from stepwell.agent.due import is_due
from stepwell.agent.recorder import load
from stepwell.agent.waiting import waiting_calls
from stepwell.events import Event, Pending
from stepwell.journal.store import Journal, RunRow

RESERVED = "stepwell"
"""The key of a run's metadata that only the server writes."""

ServedStatus = Literal["queued", "running", "sleeping", "paused", "finished", "failed", "cancelled"]
STOPPED = ("paused", "finished", "failed", "cancelled")


@dataclass(frozen=True)
class ServedRun:
    id: str
    status: ServedStatus
    """A run is queued whenever it waits for a driver, and sleeping until `wake_at`. Both go on by themselves."""
    user: str
    conversation: str
    title: str
    created: float
    updated: float
    seq: int
    """The number of its last event."""
    steps: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    output: Any = None
    """As JSON data. None unless the run finished."""
    pending: list[Pending] = field(default_factory=list)
    error: str | None = None
    """Why it failed, was cancelled, or was paused with no call waiting."""
    error_kind: str | None = None
    wake_at: float | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    private: dict[str, Any] = field(default_factory=dict)
    """What the protocol that started it keeps with it. It is not for callers."""

    @property
    def stopped(self) -> bool:
        """Nothing more happens unless someone acts."""
        return self.status in STOPPED


def mark_of(started: events.RunStarted) -> dict[str, Any]:
    """What the server noted when it accepted the run. Forks and children copy the note, which is not about them."""
    mark = started.metadata.get(RESERVED)
    return mark if isinstance(mark, dict) and mark.get("run") == started.run_id else {}


async def first_event(journal: Journal, run_id: str) -> events.RunStarted:
    """A blank one if there is no such run."""
    found = await journal.events(run_id, 0, 1)
    return found[0] if found and isinstance(found[0], events.RunStarted) else events.RunStarted()


async def describe(journal: Journal, row: RunRow, started: events.RunStarted) -> ServedRun:
    status: ServedStatus = "queued" if row.status == "interrupted" or is_due(row) else row.status
    pending = await waiting_calls(journal, row.id) if status in ("paused", "failed") else []
    if status in ("paused", "failed") and row.wake_at is not None and not pending:
        status = "sleeping"
    ending = await _ending(journal, row) if status in STOPPED else None
    return ServedRun(
        row.id,
        status,
        row.owner,
        row.conversation,
        row.title,
        row.created,
        row.updated,
        row.seq,
        row.steps,
        row.input_tokens,
        row.output_tokens,
        output=getattr(ending, "output", None),
        pending=pending,
        error=getattr(ending, "error", None) or getattr(ending, "reason", None) or None,
        error_kind=getattr(ending, "kind", None),
        wake_at=row.wake_at if status == "sleeping" else None,
        metadata=_callers_part(started.metadata),
        private=mark_of(started).get("private", {}),
    )


def for_callers(event: Event) -> Event:
    """The event without what is the operator's: instructions, paths, debug logs and the server's own notes."""
    match event:
        case events.RunStarted():
            return replace(event, metadata=_callers_part(event.metadata))
        case events.Configured():
            return replace(event, instructions="", tools=(), settings={}, reference={})
        case events.Logged():
            return replace(event, value=None)
    return event


def _callers_part(metadata: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in metadata.items() if name != RESERVED}


async def _ending(journal: Journal, row: RunRow) -> Event | None:
    last = await journal.events(row.id, row.seq - 1, 1)
    if last and last[0].type == f"run_{row.status}":
        return last[0]
    return (await load(journal, row.id)).ending
