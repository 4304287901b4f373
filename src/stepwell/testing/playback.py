"""A model, tools and a compression strategy that answer from one run's events."""

import copy
from collections.abc import Iterable
from typing import Any

from stepwell import events, plain
from stepwell.agent.driver import current_parent
from stepwell.context.strategy import Cut, History
from stepwell.context.window import ids_in
from stepwell.errors import JournalError
from stepwell.events import Emit, Event, Reply
from stepwell.messages import ToolSpec
from stepwell.models.model import Request
from stepwell.testing.scripted import emit_whole
from stepwell.tools.tool import AnyTool, Tool


class NotRecorded(JournalError):
    """The record has no answer. As a journal's error, it stops the run without being shown to a model."""


class Playback:
    """Is the model and the strategy. A replayed call carries its recorded id as its wire id."""

    replies_are_parsed = True

    def __init__(self, run: Iterable[Event]) -> None:
        self.name = "recorded"
        self.specs: dict[str, ToolSpec] = {}
        self.effects: dict[str, Any] = {}
        self.decisions: dict[str, events.Decision] = {}
        self.approved: set[str] = set()
        """The arguments, as JSON, of the calls that needed approval."""
        self._replies: list[Reply] = []
        self._outcomes: dict[str, events.CallEvent] = {}
        self._cuts: dict[frozenset[int], events.Compressed] = {}
        for event in run:
            match event:
                case events.Configured():
                    self.name = event.model
                    self.specs |= {spec.name: spec for spec in event.tools}
                case Reply():
                    self._replies.append(event)
                case events.CallStarted():
                    self.effects[event.name] = event.effect
                case events.CallFinished() | events.SubtaskOpened():
                    self._outcomes.setdefault(event.call_id, event)
                case events.ApprovalRequested() if self._replies:  # a workflow has none
                    asked = (call for call in self._replies[-1].calls if call.id == event.call_id)
                    self.approved |= {plain.dumps(call.arguments) for call in asked}
                case events.Decision():
                    self.decisions.setdefault(event.call_id, event)
                case events.Compressed():
                    self._cuts[frozenset(ids_in([*event.kept, *event.compressed]))] = event

    @property
    def steps(self) -> int:
        return len(self._replies)

    async def complete(self, request: Request, emit: Emit | None) -> Reply:
        if request.step > len(self._replies):
            raise NotRecorded(f"the agent asks for reply {request.step}, and the record has {len(self._replies)}")
        reply = copy.copy(self._replies[request.step - 1])
        reply.calls, reply.tokens = tuple(map(copy.copy, reply.calls)), copy.copy(reply.tokens)
        for call in reply.calls:
            call.wire_id = call.id
        emit_whole(reply, emit)
        return reply

    def due(self, history: History) -> bool:
        return bool(self._cuts) and self._ids(history) in self._cuts

    async def compress(self, history: History) -> Cut:
        cut = self._cuts.get(self._ids(history))
        return Cut(ids_in(cut.compressed), ids_in(cut.cleared), cut.summary, cut.metadata) if cut else Cut()

    async def answer(self, /, *_: object, **__: object) -> events.CallEvent:
        """Stands in for any tool's function."""
        parent = current_parent.get()
        assert parent is not None
        assert parent.call is not None
        if parent.call.call.wire_id not in self._outcomes:
            raise NotRecorded(f"the agent calls {parent.call.call.name}, and the record has no result for that")
        return self._outcomes[parent.call.call.wire_id]

    def recorded_tool(self, spec: ToolSpec) -> AnyTool:
        """A tool known only from the record."""
        effect = self.effects.get(spec.name, "read")
        tool: AnyTool = Tool(self.answer, name=spec.name, parameters=spec.parameters, effect=effect)
        tool.spec = spec
        return tool

    @staticmethod
    def _ids(history: History) -> frozenset[int]:
        return frozenset(message.id for message in history.messages)
