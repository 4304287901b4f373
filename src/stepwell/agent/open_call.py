"""A call between the reply that asks for it and its result."""

from dataclasses import dataclass, field
from typing import Any, Literal

from stepwell import events, plain
from stepwell.errors import JournalError
from stepwell.events import Pending
from stepwell.messages import Call, Effect

Phase = Literal["new", "waiting", "asked", "cleared", "settled", "started", "lost", "subtask", "child", "finished"]

_STARTABLE: dict[str, Phase] = {"approval_requested": "waiting", "input_requested": "asked", "call_started": "started"}

# Every legal step of a call, by event type or by a decision's verdict. Any unfinished call can finish.
TRANSITIONS: dict[Phase, dict[str, Phase]] = {
    "new": _STARTABLE,
    "waiting": {"approve": "cleared", "deny": "settled", "result": "settled"},
    "asked": {"deny": "settled", "result": "settled", "call_started": "asked"},  # a client takes it on
    "cleared": _STARTABLE,
    "settled": {"input_requested": "asked"},  # a workflow could not use the result that it was given
    "started": {
        **_STARTABLE,  # again after a crash, if its effect allows
        "call_progress": "started",
        "call_lost": "lost",
        "subtask_opened": "subtask",
        "child_stopped": "child",
    },
    "lost": {"retry": "cleared", "deny": "settled", "result": "settled"},
    "subtask": {},
    "child": {"run_resumed": "started", "call_started": "started"},
    "finished": {},
}
WAITS_FOR: dict[Phase, Literal["approval", "unknown", "input"]] = {
    "waiting": "approval",
    "lost": "unknown",
    "asked": "input",
}


@dataclass
class OpenCall:
    call: Call
    phase: Phase = "new"
    effect: Effect = "read"
    """As declared at its last start."""
    attempts: int = 0
    asked_schema: str = ""
    approved_schema: str = ""
    edited: dict[str, Any] | None = None
    detail: str = ""
    decision: events.Decision | None = None
    child: events.ChildStopped | None = None
    child_requests: int = 0
    """How many of the child run's requests are already in this run's usage."""
    finished: events.CallFinished | None = None
    last_progress: dict[str, Any] = field(default_factory=dict)
    retry_at: int = 0
    """The attempt that a person last asked for."""
    step: events.Step | None = None
    dropped: events.StepDropped | None = None

    @property
    def arguments(self) -> dict[str, Any]:
        return self.call.arguments if self.edited is None else self.edited

    @property
    def may_have_acted(self) -> bool:
        return self.attempts > 0 and self.effect != "read"

    @property
    def pending(self) -> tuple[Pending, ...]:
        if reason := WAITS_FOR.get(self.phase):
            return (Pending(self.call.id, self.call.name, self.arguments, reason, self.detail, self.attempts),)
        return self.child.pending if self.child and self.phase == "child" else ()

    def apply(self, event: events.CallEvent) -> None:
        self.advance(event.verdict if isinstance(event, events.Decision) else event.type)
        match event:
            case events.CallStarted():
                self.effect, self.attempts = event.effect, self.attempts + 1
                if self.phase == "asked":
                    self.detail = "a client started it and gave no result"
            case events.CallFinished():
                self.finished = event
            case events.ApprovalRequested():
                self.asked_schema, self.detail = event.schema, event.detail
            case events.InputRequested():
                self.detail = event.detail
            case events.Decision():
                self.decision = event
                if event.verdict == "retry":
                    self.retry_at = self.attempts + 1
                if event.verdict == "approve":
                    self.approved_schema = self.asked_schema
                    self.edited = self.edited if event.arguments is None else event.arguments
            case events.CallProgress():
                self.last_progress = event.data
            case events.CallLost():
                self.detail = event.cause
            case events.ChildStopped():
                self.child = event
                self.child_requests += len(event.spent)

    def advance(self, step: str) -> None:
        if step == "call_finished" and self.phase != "finished":
            self.phase = "finished"
        elif step in TRANSITIONS[self.phase]:
            self.phase = TRANSITIONS[self.phase][step]
        else:
            raise JournalError(f"Call {self.call.id} is {self.phase}, so {step} cannot follow. The run is damaged.")


def child_id(call_id: str) -> str:
    """The id of the sub-agent's run behind a call."""
    return plain.digest(["child", call_id])
