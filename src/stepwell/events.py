"""The events of a run. Stored ones make up its journal; deltas are live only.

docs/journal.md describes the stored form.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from stepwell.messages import Attachment, Call, Effect, Message, Tokens, ToolSpec

Status = Literal["running", "interrupted", "paused", "finished", "failed", "cancelled"]
Verdict = Literal["approve", "deny", "retry", "result"]
Outcome = Literal["ok", "invalid", "error", "denied", "unknown", "skipped"]
Finish = Literal["stop", "length", "filter"]

WORKFLOW = "workflow"
"""What a workflow's run has in place of a model's name."""


@dataclass(kw_only=True)
class Event:
    """A stored event. The journal numbers a run's events from 1."""

    type: ClassVar[str]
    run_id: str = ""
    seq: int = 0
    time: float = 0.0


@dataclass
class RunStarted(Event):
    type = "run_started"
    agent: str = ""
    conversation: str = ""
    previous: str = ""
    """The run whose messages this one continues, as they stood at its event `previous_seq`."""
    previous_seq: int = 0
    history: tuple[Message, ...] = ()
    """Earlier messages that come from outside the journal."""
    parent: str = ""
    owner: str = ""
    call_id: str = ""
    """The parent's call that started it, if a call did."""
    hold_writes: bool = False
    """Every call that is not a read waits for approval, here and in the runs that this one starts."""
    metadata: dict[str, Any] = field(default_factory=dict)
    tools: tuple[ToolSpec, ...] = ()
    """Tools of this run alone, which the client that started it runs."""


@dataclass
class Forked(Event):
    """The events before this one are copies of those of the run `source`."""

    type = "forked"
    source: str


@dataclass
class Configured(Event):
    """What the following requests hold besides the messages. Recorded again whenever it changes."""

    type = "configured"
    model: str
    fingerprint: str
    instructions: str = ""
    tools: tuple[ToolSpec, ...] = ()
    dialect: str = "native"
    settings: dict[str, Any] = field(default_factory=dict)
    reference: dict[str, Any] = field(default_factory=dict)
    """How the command line can build the agent again."""


@dataclass
class Prompt(Event):
    type = "prompt"
    text: str
    attachments: tuple[Attachment, ...] = ()
    arguments: dict[str, Any] | None = None
    """Those of a workflow that was called from Python. `text` then only shows them."""


@dataclass
class Requested(Event):
    type = "request"
    messages: list[list[int]]
    """The ids of the messages sent, as inclusive ranges."""
    hash: str
    """Of the instructions, the tools and those messages' content, leaving out ids and times."""


@dataclass
class RequestFailed(Event):
    type = "request_failed"
    error: str
    kind: str
    retry_in: float | None = None
    """Seconds until it is worth asking again, or None if it never will be."""
    window: int = 0
    """After `too_long`: the most tokens that the model can be assumed to take."""


@dataclass
class Reply(Event):
    """A model's whole reply."""

    type = "reply"
    text: str = ""
    calls: tuple[Call, ...] = ()
    reasoning: str = ""
    signed: dict[str, Any] = field(default_factory=dict)
    finish: Finish = "stop"
    model: str = ""
    tokens: Tokens | None = None


@dataclass
class Checked(Event):
    """A grader's verdict on an answer."""

    type = "checked"
    grader: str
    passed: bool
    feedback: str = ""


@dataclass
class Feedback(Event):
    """The answer was not accepted, and the model is told why."""

    type = "feedback"
    text: str


@dataclass
class Compressed(Event):
    """A checkpoint: later requests show only `kept`. Nothing is erased."""

    type = "compressed"
    strategy: str
    kept: list[list[int]]
    compressed: list[list[int]] = field(default_factory=list)
    cleared: list[list[int]] = field(default_factory=list)
    """Kept tool results whose text is no longer shown. All three are inclusive ranges of ids."""
    summary: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    spent: tuple[Tokens, ...] = ()


@dataclass
class Logged(Event):
    """A value kept for whoever reads the run. No model sees it."""

    type = "logged"
    value: Any
    label: str = ""
    key: str = ""
    """Where a workflow logged it, so that a resumed one does not log it again."""


@dataclass
class Step(Event):
    """A workflow makes a call. `key` is its branch and its position there."""

    type = "step"
    key: str
    call: Call
    on: str = ""
    """Which object's method it is, or which of several agents with no name."""

    @property
    def calls(self) -> tuple[Call, ...]:
        return (self.call,)


@dataclass
class StepDropped(Event):
    """The workflow stopped waiting for a step, as it does at a timeout or for the loser of a race."""

    type = "step_dropped"
    key: str


@dataclass
class TimerFired(Event):
    """One of asyncio's timers, which a workflow set, ran out."""

    type = "timer_fired"
    key: str


@dataclass
class CallEvent(Event):
    call_id: str


@dataclass
class ApprovalRequested(CallEvent):
    type = "approval_requested"
    schema: str
    """The tool's fingerprint. An approval holds only while it is the same."""
    detail: str = ""


@dataclass
class InputRequested(CallEvent):
    """The call's result must come from outside: from a person, or from a client that has the tool."""

    type = "input_requested"
    detail: str = ""


@dataclass
class Decision(CallEvent):
    """A person's answer to one waiting call."""

    type = "decision"
    verdict: Verdict
    arguments: dict[str, Any] | None = None
    text: str = ""
    """The reason for a denial, or the result that was supplied."""
    by: str = ""
    attempt: int | None = None
    """How often the call had started when the person looked. A verdict on one attempt is void after the next."""
    screened: bool = False
    """The hooks have seen its arguments or its result."""
    failed: bool = False
    """The result that was supplied is an error."""


@dataclass
class CallStarted(CallEvent):
    type = "call_started"
    name: str
    effect: Effect


@dataclass
class CallProgress(CallEvent):
    type = "call_progress"
    text: str
    data: dict[str, Any] = field(default_factory=dict)


@dataclass
class CallLost(CallEvent):
    """A write started, and nobody knows whether it took effect."""

    type = "call_lost"
    cause: str


@dataclass
class CallFinished(CallEvent):
    type = "call_finished"
    text: str
    outcome: Outcome = "ok"
    attachments: tuple[Attachment, ...] = ()
    clip: int = 0
    """If not 0, the model sees only this many characters of `text`, and pages through the rest."""
    exits: bool = False
    """The call closes its subtask, or ends the run with `output`."""
    output: Any = None
    is_json: bool = False
    """Of a workflow's step: `text` is JSON, and not the value itself."""
    of_class: str = ""
    """Of a workflow's step: the result's class, if its type allows several."""
    raised: dict[str, Any] = field(default_factory=dict)
    """Of a workflow's step: what it takes to raise its error again."""


@dataclass
class SubtaskOpened(CallEvent):
    """An entry tool opened a message window of its own, which starts with `text`."""

    type = "subtask_opened"
    text: str


@dataclass(frozen=True)
class Pending:
    """A call that waits for a person. Its methods make the decision to pass to `Agent.resume`."""

    id: str
    name: str
    arguments: dict[str, Any]
    reason: Literal["approval", "unknown", "input"]
    detail: str = ""
    attempt: int = 0

    def approve(
        self, arguments: dict[str, Any] | None = None, *, without: Sequence[str] = (), by: str = ""
    ) -> Decision:
        """Let the call run. Any `arguments` replace those of the same name, and those in `without` are left out."""
        kept = {name: value for name, value in self.arguments.items() if name not in without}
        edited = kept | (arguments or {}) if arguments is not None or without else None
        return Decision(self.id, "approve", edited, by=by, attempt=self.attempt)

    def deny(self, reason: str = "", *, by: str = "") -> Decision:
        """Do not run the call, or not again. The model is told the reason."""
        return Decision(self.id, "deny", text=reason, by=by, attempt=self.attempt)

    def retry(self, *, by: str = "") -> Decision:
        """Run again a call whose outcome is unknown."""
        return Decision(self.id, "retry", by=by, attempt=self.attempt)

    def result(self, value: object, *, by: str = "") -> Decision:
        """Do not run the call; give the model `value` as its result."""
        from stepwell.plain import as_text

        return Decision(self.id, "result", text=as_text(value), by=by, attempt=self.attempt)

    def error(self, text: str, *, by: str = "") -> Decision:
        """Like `result`, for a call that failed."""
        return Decision(self.id, "result", text=text, by=by, attempt=self.attempt, failed=True)


@dataclass
class ChildStopped(CallEvent):
    """The child run behind a call has ended or paused."""

    type = "child_stopped"
    child: str
    status: Status
    spent: tuple[Tokens, ...] = ()
    """What it used since it last reported."""
    pending: tuple[Pending, ...] = ()
    error: str = ""
    kind: str = ""
    wake_at: float | None = None


@dataclass
class RunQueued(Event):
    """The run waits for any driver: it is new, was handed over, or its last driver let go in good order."""

    type = "run_queued"


@dataclass
class RunPaused(Event):
    type = "run_paused"
    reason: str = ""
    """Why, if it is not for a waiting call."""
    wake_at: float | None = None


@dataclass
class RunResumed(Event):
    type = "run_resumed"


@dataclass
class RunFinished(Event):
    type = "run_finished"
    output: Any = None


@dataclass
class RunFailed(Event):
    type = "run_failed"
    error: str
    kind: str
    wake_at: float | None = None
    """When the provider said that it would take requests again."""
    raised: dict[str, Any] = field(default_factory=dict)
    """Of a workflow: what it takes to raise its error again in the workflow that called it."""


@dataclass
class RunCancelled(Event):
    type = "run_cancelled"
    reason: str = ""


STORED: dict[str, type[Event]] = {
    kind.type: kind for kind in (*Event.__subclasses__(), *CallEvent.__subclasses__()) if kind is not CallEvent
}


class Delta:
    """A piece of a reply that is still being written. It is never stored, and `Discard` takes it back."""

    type: ClassVar[str]
    __slots__ = ("run_id",)
    run_id: str


@dataclass(slots=True)
class Text(Delta):
    type = "text"
    text: str


@dataclass(slots=True)
class Reasoning(Delta):
    type = "reasoning"
    text: str


@dataclass(slots=True)
class ToolName(Delta):
    """A call begins. `index` is its position in the reply, from 0."""

    type = "tool_name"
    index: int
    name: str


@dataclass(slots=True)
class ArgumentText(Delta):
    """Raw JSON of a native call. The dialect turns it into parameter deltas before a consumer sees it."""

    type = "argument_text"
    index: int
    text: str


@dataclass(slots=True)
class ParameterStart(Delta):
    type = "parameter_start"
    index: int
    name: str


@dataclass(slots=True)
class ParameterChunk(Delta):
    """Decoded text of a value: piece by piece if the parameter is streamable, else whole."""

    type = "parameter_chunk"
    index: int
    name: str
    text: str


@dataclass(slots=True)
class ParameterEnd(Delta):
    type = "parameter_end"
    index: int
    name: str


@dataclass(slots=True)
class Discard(Delta):
    """Forget the deltas since the last request: that reply broke off."""

    type = "discard"


Emit = Callable[[Delta], None]
Listener = Callable[[Event | Delta], object]
