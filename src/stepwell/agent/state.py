"""The fold: all that is known about a run, derived from its events alone. No I/O."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from stepwell import events, plain
from stepwell.agent.open_call import OpenCall
from stepwell.context.paging import page
from stepwell.context.window import Window
from stepwell.errors import JournalError
from stepwell.events import Event, Pending, Status
from stepwell.journal.store import RunRow
from stepwell.messages import Message
from stepwell.models.usage import Usage

TITLE_LENGTH = 100
_STATUS_AFTER: dict[str, Status] = {
    "run_queued": "running",
    "run_resumed": "running",
    "run_paused": "paused",
    "run_finished": "finished",
    "run_failed": "failed",
    "run_cancelled": "cancelled",
}
_OF_WORKFLOWS = (events.Step, events.StepDropped, events.TimerFired, events.Logged)
_PROGRESS = frozenset({"reply", "call_finished", "decision", "run_paused", "run_failed", "run_cancelled"})


@dataclass
class Answer:
    """The model's last word, not yet checked: its text, or what an exit tool returned."""

    text: str
    from_tool: bool = False
    output: Any = None


@dataclass
class Frame:
    """The run itself, or a subtask within it."""

    window: Window = field(default_factory=Window)
    calls: dict[str, OpenCall] = field(default_factory=dict)
    answer: Answer | None = None
    entry: OpenCall | None = None

    @property
    def unanswered(self) -> list[OpenCall]:
        return [call for call in self.calls.values() if call.phase != "finished"]


class State:
    """Applying a second `RunStarted` begins the conversation's next run, on the same messages."""

    def __init__(self) -> None:
        self.frame = Frame()
        """The last of `frames`."""
        self.frames = [self.frame]
        self.transcript: list[Message] = []
        """Every message of the conversation, compressed or not, leaving out those inside subtasks."""
        self.clipped: list[str] = []
        self._message_ids = 0
        self.seq = 0
        self._begin(events.RunStarted())

    @property
    def pending(self) -> list[Pending]:
        return [pending for call in self.frame.calls.values() for pending in call.pending]

    @property
    def row(self) -> RunRow:
        started = self.started
        return RunRow(  # by position, which is twice as quick
            started.run_id,
            self.status,
            started.agent,
            self.configured.model if self.configured else "",
            started.parent,
            started.owner,
            started.conversation,
            self.title or "",
            started.time,
            self.updated,
            self.wake_at,
            self.seq,
            self.steps,
            self.usage.input_tokens,
            self.usage.output_tokens,
        )

    def apply(self, event: Event) -> None:
        if isinstance(event, events.RunStarted):
            self._begin(event)
        if event.seq != self.seq + 1 or self.status == "finished":
            raise JournalError(f"Event {event.seq} of run {event.run_id} is out of place. The run is damaged.")
        if isinstance(event, events.CallEvent):
            self._apply_to_call(event)
        elif event.type in _STATUS_AFTER:
            self._change_status(event)
        elif isinstance(event, _OF_WORKFLOWS):
            self._apply_to_workflow(event)
        else:
            self._apply_to_conversation(event)
        if event.type in _PROGRESS:
            self.deaths = 0
        self.seq, self.updated = event.seq, event.time

    def _begin(self, started: events.RunStarted) -> None:
        self.started = started
        self.status: Status = "running"
        self.ending: Event | None = None
        self.queued = False
        self.was_queued = False
        """It has been handed to a server or a fleet, which then goes on with it whenever it is due."""
        self.wake_at: float | None = None
        """When a run that has stopped should next be driven."""
        self.deaths = 0
        """How often it has been resumed from a dead driver since it last made progress."""
        self.prompt: events.Prompt | None = None
        self.workflow_steps: dict[str, OpenCall] = {}
        self.fired_timers: dict[str, int] = {}
        self.logged_keys: set[str] = set()
        self.is_fork = False
        self.seq = self.steps = 0
        self.updated = started.time
        self.title: str | None = None
        self.configured: events.Configured | None = None
        self.usage = Usage()
        self.measured: tuple[int, int] | None = None
        """The last request's tokens as the provider counted them, and its messages' as estimated."""
        self.frame.answer = None
        self._forgive()
        for message in started.history:
            self._add(replace(message))

    def _forgive(self) -> None:
        """A person who resumes a run gives it a new set of chances."""
        self.prepared = False
        """The hooks have already seen the coming request."""
        self.mistakes = self.rejections = self.failures = self.learned_window = 0
        self.last_mistake = ""
        self.failure: events.RequestFailed | None = None
        self.unusable: events.Reply | None = None

    def _change_status(self, event: Event) -> None:
        resumed, from_queue = isinstance(event, events.RunResumed), self.queued
        self.deaths += resumed and self.status == "running" and not from_queue
        self.status, self.queued = _STATUS_AFTER[event.type], isinstance(event, events.RunQueued)
        self.was_queued |= self.queued
        self.ending = None if self.status == "running" else event
        self.wake_at = getattr(event, "wake_at", None)
        if resumed:
            prepared = self.prepared and from_queue and not self.failure
            self._forgive()
            self.prepared = prepared
            for call in self.frame.calls.values():
                if call.phase == "child" and not call.step:  # a workflow starts again only the children that are due
                    call.advance(event.type)

    def _apply_to_workflow(self, event: Event) -> None:
        match event:
            case events.Step():
                self.steps += 1
                self.frame.calls[event.call.id] = self.workflow_steps[event.key] = OpenCall(event.call, step=event)
            case events.StepDropped():
                if event.key not in self.workflow_steps:
                    raise JournalError(f"Run {event.run_id} has no step {event.key}. The run is damaged.")
                self.workflow_steps[event.key].dropped = event
            case events.TimerFired():
                self.fired_timers[event.key] = event.seq
            case events.Logged() if event.key:
                self.logged_keys.add(event.key)

    def _apply_to_conversation(self, event: Event) -> None:
        match event:
            case events.Reply():
                self._replied(event)
            case events.Configured():
                self.configured = event
            case events.Forked():
                self.is_fork = True
                for call in (
                    call for frame in self.frames for call in frame.calls.values() if self.started.hold_writes
                ):
                    call.approved_schema = ""  # that approval was for the original
            case events.Prompt():
                self._set_task(Message("user", event.text, event.attachments))
                self.frame.answer, self.prompt = None, event
                asked = event.text.rpartition("</attached_file>")[2] or event.text
                title = " ".join(asked[: TITLE_LENGTH * 4].split())[:TITLE_LENGTH]
                self.title, self.prepared = title.encode("utf-8", "replace").decode().replace("\0", "?"), True
            case events.RequestFailed():
                self.failure, self.failures = event, self.failures + 1
                self.learned_window = event.window or self.learned_window
            case events.Feedback():
                self._add(Message("user", event.text))
                self.frame.answer = None
                self.rejections, self.last_mistake = self.rejections + 1, event.text
            case events.Compressed():
                self._message_ids += 1
                self.frame.window.compress(event, self._message_ids)
                self.usage.add(event.spent)
                self.failure = None

    def _replied(self, reply: events.Reply) -> None:
        frame = self.frame
        self.steps += 1
        self.prepared = False
        self.failure, self.failures = None, 0
        if reply.tokens:
            self.usage.add([reply.tokens])
            self.measured = None if reply.tokens.estimated else (reply.tokens.input, frame.window.tokens)
        if not reply.calls and reply.finish != "stop":
            self.unusable = reply
            return
        if reply.calls or reply.text.strip():
            self._add(Message("assistant", reply.text, (), reply.calls, reply.reasoning, reply.signed, reply.model))
        frame.calls = {call.id: OpenCall(call) for call in reply.calls}
        frame.answer = None if reply.calls else Answer(reply.text)

    def _apply_to_call(self, event: events.CallEvent) -> None:
        entry = self.frame.entry
        if entry and entry.call.id == event.call_id and isinstance(event, events.CallFinished):
            self.frames.pop()
            self.frame = self.frames[-1]
            self.measured = None
        call = self.frame.calls.get(event.call_id)
        if call is None:
            raise JournalError(f"Run {event.run_id} has no open call {event.call_id}. The run is damaged.")
        call.apply(event)
        if isinstance(event, events.CallFinished):
            if call.step:
                del self.frame.calls[event.call_id]
            elif not self.frame.unanswered:
                self._show_results()
        elif isinstance(event, events.Decision) and self.status in ("paused", "failed"):
            self.wake_at = event.time
        elif isinstance(event, events.ChildStopped):
            self.usage.add(event.spent)
        elif isinstance(event, events.SubtaskOpened):
            self.frame = Frame(entry=call)
            self.frames.append(self.frame)
            self._set_task(Message("user", event.text))
            self.measured = None

    def _show_results(self) -> None:
        """Results enter the window together and in the order of their calls, whichever finished first."""
        frame = self.frame
        results = [(call, call.finished) for call in frame.calls.values() if call.finished]
        frame.calls = {}
        for call, result in results:
            text = self._as_shown(call, result)
            self._add(Message("tool", text, result.attachments, call=call.call, is_error=result.outcome != "ok"))
            if result.exits and not frame.answer:
                frame.answer = Answer(result.text, True, result.output)
        if any(result.outcome == "ok" for _, result in results):
            self.mistakes = 0
        elif wrong := [result for _, result in results if result.outcome in ("invalid", "error")]:
            self.mistakes, self.last_mistake = self.mistakes + 1, wrong[-1].text

    def _as_shown(self, call: OpenCall, result: events.CallFinished) -> str:
        text = result.text
        if result.clip:
            self.clipped.append(text)
            text = page(text, len(self.clipped), 0, result.clip)
        if call.edited is not None and call.edited != call.call.arguments:
            text = f"[The person who approved this call changed its arguments to {plain.dumps(call.edited)}]\n{text}"
        return text

    def _set_task(self, message: Message) -> None:
        self._add(message)
        self.frame.window.task = message.id

    def _add(self, message: Message) -> None:
        self._message_ids += 1
        message.id = self._message_ids
        self.frame.window.append(message)
        if len(self.frames) == 1:
            self.transcript.append(message)


def fold(history: Iterable[Event]) -> State:
    state = State()
    for event in history:
        state.apply(event)
    return state
