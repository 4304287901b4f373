"""Nodes from elsewhere: pydantic-ai's own, and the plain data that a log or a file gives back."""

from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError

from aixtools.agents import nodes as ours
from stepwell import plain
from stepwell.errors import UsageError


def as_node(given: object) -> ours.Node:
    node = from_sdk(given)
    if isinstance(node, ours.Node):
        return node
    problem = UsageError(f"A {type(given).__name__} is not a node. Give the nodes from run_agent.")
    if not isinstance(given, Mapping):
        raise problem
    try:
        return TypeAdapter(ours.Node).validate_python(given)
    except ValidationError as error:
        raise problem from error


def from_sdk(given: Any) -> object:
    """Anything but one of pydantic-ai's nodes comes back as it is."""
    match type(given).__name__ if type(given).__module__.startswith(("pydantic_ai", "pydantic_graph")) else "":
        case "UserPromptNode":
            return ours.UserPromptNode(_text(given.user_prompt))
        case "ModelRequestNode":
            told = [_told(part) for part in given.request.parts if part.part_kind != "system-prompt"]
            return ours.ModelRequestNode(ours.ModelRequest(told))
        case "CallToolsNode":
            response = given.model_response
            said = [_said(part) for part in response.parts if part.part_kind in ("text", "tool-call")]
            return ours.CallToolsNode(ours.ModelResponse(said, response.model_name or ""))
        case "End":
            return ours.End(ours.FinalResult(getattr(given.data, "output", given.data)))
    return given


def _told(part: Any) -> ours.UserPromptPart | ours.ToolReturnPart:
    if getattr(part, "tool_name", None):
        return ours.ToolReturnPart(part.tool_name, plain.as_text(part.content), part.tool_call_id)
    return ours.UserPromptPart(_text(getattr(part, "content", "")))


def _said(part: Any) -> ours.TextPart | ours.ToolCallPart:
    if part.part_kind == "text":
        return ours.TextPart(part.content)
    return ours.ToolCallPart(part.tool_name, part.args_as_dict(), part.tool_call_id)


def _text(content: object) -> str:
    pieces = content if isinstance(content, list | tuple) else [content or ""]
    return "\n".join(piece if isinstance(piece, str) else f"[{type(piece).__name__}]" for piece in pieces)
