from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

Deps_co = TypeVar("Deps_co", covariant=True)
Report = Callable[[str, dict[str, Any]], None]

current_branch: ContextVar[Any] = ContextVar("current_branch", default=None)
"""Set while a workflow's own code runs: the `workflow.branches.Branch` that turns its calls into steps."""


@dataclass(frozen=True)
class ToolContext(Generic[Deps_co]):
    """What a tool gets in a parameter of this type. The model never sees that parameter."""

    deps: Deps_co
    call_id: str = ""
    """Unique across runs, and the same on every attempt: pass it on as an idempotency key."""
    run_id: str = ""
    attempt: int = 1
    user: str = ""
    """The run's `owner`. On a server, who made the request."""
    session: str = ""
    """The conversation of the outermost run."""
    metadata: dict[str, Any] = field(default_factory=dict)
    last_progress: dict[str, Any] = field(default_factory=dict)
    """The data of the last progress that an earlier attempt at this call journaled."""
    retried: bool = False
    """A person asked for this attempt, knowing that the last may have taken effect."""
    _report: Report | None = field(default=None, repr=False)

    def progress(self, text: str, /, **data: object) -> None:
        """Journal a line of progress and show it to whoever watches the run. Safe from any thread."""
        if self._report:
            self._report(text, data)
