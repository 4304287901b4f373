"""What a caller gets back."""

from dataclasses import dataclass, field
from typing import Any, Self

from stepwell import events
from stepwell.agent.output import TypedOutput
from stepwell.agent.state import State
from stepwell.errors import RunIncomplete, ToolError, UsageError
from stepwell.events import Pending, Status
from stepwell.messages import Message
from stepwell.models.usage import Usage


@dataclass(frozen=True)
class Run:
    id: str
    status: Status
    output: Any = None
    """None unless the run finished."""
    usage: Usage = field(default_factory=Usage)
    pending: list[Pending] = field(default_factory=list)
    error: str | None = None
    error_kind: str | None = None
    conversation: str = ""
    messages: list[Message] = field(default_factory=list, repr=False)
    """The whole conversation so far, with nothing compressed."""
    wake_at: float | None = None
    """When it is due to go on, in Unix seconds: the end of a workflow's sleep, or of a provider's long wait."""
    reason: str = ""
    """Why it is paused, if that is not for a call in `pending`."""

    @classmethod
    def of(cls, state: State, typed: TypedOutput | None = None) -> Self:
        ending, run_id = state.ending, state.started.run_id
        failed = ending if isinstance(ending, events.RunFailed) else None
        output = ending.output if isinstance(ending, events.RunFinished) else None
        if typed and state.status == "finished":
            try:
                output = typed.from_json(output)
            except ToolError as error:
                raise UsageError(
                    f"Run {run_id} finished with another output_type. Use the agent that ran it."
                ) from error
        return cls(
            run_id,
            "interrupted" if state.queued else state.status,
            output,
            state.usage,
            state.pending,
            error=failed.error if failed else None,
            error_kind=failed.kind if failed else None,
            conversation=state.started.conversation,
            messages=state.transcript,
            wake_at=state.wake_at,
            reason=ending.reason if isinstance(ending, events.RunPaused) else "",
        )

    def require_output(self) -> Any:
        """The output, for a caller that cannot pause. Raises `RunIncomplete` unless the run finished."""
        if self.status == "finished":
            return self.output
        waits = "; ".join(
            f"the outcome of {call.name} is unknown ({call.detail})"
            if call.reason == "unknown"
            else f"{call.name} needs {call.reason}"
            for call in self.pending
        )
        why = self.error or (f"{waits}." if waits else self.reason or "it has no answer yet.")
        raise RunIncomplete(
            f"Run {self.id} is {self.status}: {why} Go on with: stepwell resume {self.id}", self.id, self.status
        )
