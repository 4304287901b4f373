"""A run's events in the shape of the nodes that aixtools programs read."""

import sys
from dataclasses import dataclass, field
from typing import Any

from stepwell import events, plain

_SDK_HOMES = ("pydantic_ai", "pydantic_graph", "pydantic_ai.result")


class _Lookalike:
    """Programs sort nodes and parts with `isinstance` and pydantic-ai's class of the same name, so that holds too."""

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        found = (getattr(sys.modules.get(home), type(self).__name__, None) for home in _SDK_HOMES)
        return next(filter(None, found), type(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(vars(self).values())


@dataclass
class TextPart(_Lookalike):
    content: str
    part_kind: str = "text"


@dataclass
class UserPromptPart(_Lookalike):
    content: str
    part_kind: str = "user-prompt"


@dataclass
class ToolCallPart(_Lookalike):
    tool_name: str
    args: dict[str, Any] = field(default_factory=dict)
    tool_call_id: str = ""
    part_kind: str = "tool-call"

    def args_as_dict(self) -> dict[str, Any]:
        return self.args

    def args_as_json_str(self) -> str:
        return plain.dumps(self.args)


@dataclass
class ToolReturnPart(_Lookalike):
    tool_name: str
    content: str
    tool_call_id: str = ""
    part_kind: str = "tool-return"


@dataclass
class ModelRequest(_Lookalike):
    parts: list[UserPromptPart | ToolReturnPart]


@dataclass
class ModelResponse(_Lookalike):
    parts: list[TextPart | ToolCallPart]
    model_name: str = ""


@dataclass
class FinalResult(_Lookalike):
    output: Any


@dataclass
class UserPromptNode(_Lookalike):
    user_prompt: str


@dataclass
class ModelRequestNode(_Lookalike):
    request: ModelRequest


@dataclass
class CallToolsNode(_Lookalike):
    model_response: ModelResponse


@dataclass
class End(_Lookalike):
    data: FinalResult


Node = UserPromptNode | ModelRequestNode | CallToolsNode | End


class NodeReader:
    """Give it a run's events in order. A request's node holds what is new since the last one."""

    def __init__(self) -> None:
        self._new: list[UserPromptPart | ToolReturnPart] = []
        self._tools: dict[str, str] = {}

    def read(self, event: object) -> Node | None:
        match event:
            case events.Prompt():
                self._new.append(UserPromptPart(event.text))
                return UserPromptNode(event.text)
            case events.Feedback():
                self._new.append(UserPromptPart(event.text))
            case events.CallFinished():
                self._new.append(ToolReturnPart(self._tools.get(event.call_id, ""), event.text, event.call_id))
            case events.Requested() if self._new:  # a retry sends nothing new
                parts, self._new = self._new, []
                return ModelRequestNode(ModelRequest(parts))
            case events.Reply():
                self._tools |= {call.id: call.name for call in event.calls}
                said = [TextPart(event.text)] if event.text else []
                calls = [ToolCallPart(call.name, call.arguments, call.id) for call in event.calls]
                return CallToolsNode(ModelResponse([*said, *calls], event.model))
            case events.RunFinished():
                return End(FinalResult(event.output))
        return None
