"""What every store of runs must do. tests/journal/test_contract.py holds each one to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from stepwell.errors import RunBusy, UsageError
from stepwell.events import Event, Status

Release = Callable[[], None]


@dataclass
class RunRow:
    """A run's summary, so that listing runs reads no events."""

    id: str
    status: Status = "running"
    agent: str = ""
    model: str = ""
    parent: str = ""
    owner: str = ""
    conversation: str = ""
    title: str = ""
    created: float = 0.0
    updated: float = 0.0
    wake_at: float | None = None
    seq: int = 0
    steps: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Query:
    """Which runs to list. None matches everything; `parent=""` means top-level runs."""

    id_prefix: str | None = None
    status: Status | None = None
    agent: str | None = None
    parent: str | None = None
    owner: str | None = None
    conversation: str | None = None
    before: float | None = None
    """Last written to before this time: the next page of a listing."""
    limit: int | None = None
    due_by: float | None = None
    """With a `wake_at` that is set and no later than this time, whatever the status."""

    @property
    def equalities(self) -> dict[str, str]:
        """The stored columns that must match. An interrupted run is stored as running."""
        status = "running" if self.status == "interrupted" else self.status
        wanted = {"status": status, "agent": self.agent, "parent": self.parent, "owner": self.owner}
        wanted["conversation"] = self.conversation
        return {column: value for column, value in wanted.items() if value is not None}


@runtime_checkable
class Journal(Protocol):
    async def append(self, row: RunRow, events: Sequence[Event], *, durable: bool = False) -> None:
        """Store `events` and the run's new summary, all or nothing.

        Raises `RunBusy` unless the first event's number follows the last one stored. What is
        appended survives a killed process; with `durable` it survives a power cut too.
        """

    async def events(self, run_id: str, after: int = 0, limit: int | None = None) -> list[Event]:
        """The run's events numbered above `after`, in order: all, or the first `limit`."""

    async def wait(self, run_id: str, after: int, timeout: float) -> None:
        """Return once the run has an event numbered above `after`, or in `timeout` seconds. It need not exist yet."""

    async def row(self, run_id: str) -> RunRow | None:
        """A run that is stored as running, but whose id nobody holds, is reported as interrupted."""

    async def rows(self, query: Query) -> list[RunRow]:
        """The matching runs, the one last written to first."""

    async def delete(self, run_id: str) -> None:
        """Remove a run, and the blobs that only it used."""

    async def hold(self, name: str) -> Release | None:
        """Take a lock that ends with this process, or return None if anyone has it.

        The returned function releases it, from any thread. A run's driver holds the run's id.
        """

    async def request_stop(self, run_id: str) -> None:
        """Ask the run's driver to cancel it. The request lapses when the run stops or is resumed."""

    async def stop_requested(self, run_id: str) -> bool: ...


def conversation_lock(name: str, owner: str) -> str:
    """Held while a turn is added. The Postgres store knows such a hold by its first word."""
    return f"conversation {name} of {owner}"


def stale_driver(run_id: str) -> RunBusy:
    return RunBusy(f"Run {run_id} was changed by another driver, so this one stopped. See: stepwell show {run_id}")


async def find_run(journal: Journal, name: str) -> RunRow:
    """The run that `name` means: an id, a unique prefix of one, or `last`."""
    if name == "last":
        found = await journal.rows(Query(parent="", limit=1))
        if not found:
            raise UsageError("The journal has no runs yet. Start one with: stepwell run PROMPT")
        return found[0]
    if row := await journal.row(name):
        return row
    found = await journal.rows(Query(id_prefix=name, limit=4)) if name else []
    if not found:
        raise UsageError(f"The journal has no run {name!r}. List its runs with: stepwell runs")
    if len(found) > 1:
        raise UsageError(f"Several runs begin with {name!r}: {', '.join(row.id for row in found)}. Give more of it.")
    return found[0]
