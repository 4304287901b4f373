"""What a provider wants back with its reply, as plain JSON: signatures, ids, and the order of the parts.

The text, the reasoning and the arguments are stored in the reply itself, so here they are only pointed at.
"""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError
from pydantic_ai import messages as sdk

from stepwell import plain

RESPONSE = "response"
CALL_ID = "call_id"
BETWEEN_THOUGHTS = "\n\n"

_KEPT = {"parts", "model_name", "provider_name", "canonical_system", "provider_response_id", "provider_details"}


def store(response: sdk.ModelResponse) -> dict[str, Any]:
    hollow = dataclasses.replace(response, parts=[_hollow(part) for part in response.parts])
    [dumped] = plain.loads(sdk.ModelMessagesTypeAdapter.dump_json([hollow], exclude_none=True))
    for part, stored in zip(response.parts, dumped["parts"], strict=True):
        if isinstance(part, sdk.TextPart | sdk.ThinkingPart):
            del stored["content"]
            stored["length"] = len(part.content)
        elif isinstance(part, sdk.ToolCallPart):
            del stored["tool_name"], stored["tool_call_id"]
    return {RESPONSE: {key: value for key, value in dumped.items() if key in _KEPT}}


def restore(
    signed: Mapping[str, Any], text: str, reasoning: str, calls: Sequence[sdk.ToolCallPart]
) -> sdk.ModelResponse | None:
    """The response that `store` was given, holding this text and these calls: a dialect may have changed them."""
    try:
        stored = signed[RESPONSE]
        parts = _filled(stored["parts"], text, reasoning, calls)
        [response] = sdk.ModelMessagesTypeAdapter.validate_json(
            plain.wire([{**stored, "kind": "response", "parts": parts}])
        )
    except (KeyError, TypeError, ValidationError):  # nothing stored, or in a form that is no longer read
        return None
    return response if isinstance(response, sdk.ModelResponse) else None


def _hollow(part: sdk.ModelResponsePart) -> sdk.ModelResponsePart:
    if isinstance(part, sdk.TextPart | sdk.ThinkingPart):
        return dataclasses.replace(part, content="")
    if isinstance(part, sdk.ToolCallPart):
        return dataclasses.replace(part, args=None)
    return part


def _filled(
    stored: Sequence[dict[str, Any]], text: str, reasoning: str, calls: Sequence[sdk.ToolCallPart]
) -> list[dict[str, Any]]:
    text_is_changed = sum(part["length"] for part in stored if part["part_kind"] == "text") != len(text)
    waiting = [{"tool_name": call.tool_name, "args": call.args, "tool_call_id": call.tool_call_id} for call in calls]
    parts: list[dict[str, Any]] = []
    for part in map(dict, stored):
        length = part.pop("length", 0)
        if part["part_kind"] == "thinking":
            part["content"] = reasoning[:length]
            reasoning = reasoning[length + len(BETWEEN_THOUGHTS) :] if length else reasoning
        elif part["part_kind"] == "text":
            length = len(text) if text_is_changed else length
            part["content"], text = text[:length], text[length:]
            if not part["content"].strip() and not part.get("provider_details"):  # blank text is refused
                continue
        elif part["part_kind"] == "tool-call":
            if not waiting:
                continue
            part |= waiting.pop(0)
        parts.append(part)
    if text.strip():
        parts.append({"part_kind": "text", "content": text})
    parts += [{"part_kind": "tool-call", **call} for call in waiting]
    if {part.get("id") for part in stored} - {None, *(part.get("id") for part in parts)}:
        # OpenAI ties reasoning to the id of the item after it, and refuses either without the other.
        parts = [part | {"id": None} for part in parts if part["part_kind"] != "thinking"]
    while parts and parts[-1]["part_kind"] == "thinking":  # no provider takes reasoning that leads to nothing
        parts.pop()
    return parts
