"""pydantic-ai's prompts, messages and results as Stepwell's, and messages back again."""

import importlib.util
from collections.abc import Iterable, Sequence
from typing import Any

from aixtools.agents.foreign.refusal import is_sdk, refusal
from stepwell import plain
from stepwell.errors import UsageError
from stepwell.messages import Attachment, Call, Message

_BY_ADDRESS = ("FileUrl", "UploadedFile", "CachePoint")


def content_of(given: Any, where: str) -> tuple[str, tuple[Attachment, ...]]:
    """The text and the attachments of a prompt, which may be a list of both."""
    parts = [_piece(part, where) for part in (given if isinstance(given, list | tuple) else [given])]
    for part in parts:
        if not isinstance(part, str | Attachment | None):
            raise UsageError(f"{where} holds a {type(part).__name__}. Give text, BinaryContent, or a list of those.")
    text = "\n".join(part for part in parts if isinstance(part, str) and part)
    return text, tuple(part for part in parts if isinstance(part, Attachment))


def result_of(value: Any) -> Any:
    """What a tool returned, with pydantic-ai's wrappers taken off."""
    if is_sdk(value, "ToolReturn"):
        if value.tools:
            raise refusal("tools", "a ToolReturn")
        text, attachments = content_of(value.content, "A ToolReturn's content")
        if not text and not attachments:
            return result_of(value.return_value)
        returned = result_of(value.return_value)
        parts = returned if isinstance(returned, list) and Attachment in map(type, returned) else [returned]
        return (
            [*parts, text, *attachments] if parts is returned or attachments else f"{plain.as_text(returned)}\n{text}"
        )
    if type(value) in (list, tuple):
        return [_piece(part, "a tool's result") for part in value]
    return _piece(value, "a tool's result")


def history_of(given: Iterable[Any]) -> tuple[list[Message], list[str]]:
    """The messages, and the system prompts that were among them."""
    messages: list[Message] = []
    system: list[str] = []
    calls: dict[str, Call] = {}
    for number, message in enumerate(given, 1):
        if isinstance(message, Message):
            messages.append(message)
        elif type(message).__name__ == "ModelResponse":
            messages.append(_reply(message.parts))
            calls = {call.wire_id: call for call in messages[-1].calls}
        elif type(message).__name__ == "ModelRequest":
            system += [part.content for part in message.parts if part.part_kind == "system-prompt"]
            told = [_told(part, calls) for part in message.parts if part.part_kind != "system-prompt"]
            messages += sorted(told, key=lambda each: each.role != "tool")  # results must follow their calls
        else:
            raise UsageError(
                f"Item {number} of message_history is a {type(message).__name__}. Give result.all_messages(), "
                "or what ModelMessagesTypeAdapter reads from its JSON."
            )
    return messages, system


def as_sdk_messages(messages: Sequence[Message]) -> list[Any]:
    """pydantic-ai's messages. Where it is not installed no program can expect those, so Stepwell's serve."""
    if not importlib.util.find_spec("pydantic_ai"):
        return list(messages)
    from stepwell.models.bridge.history import sdk_messages

    return sdk_messages(messages, "aixtools")


def _piece(part: Any, where: str) -> Any:
    if is_sdk(part, "TextContent"):
        return part.content
    if is_sdk(part, *_BY_ADDRESS):
        raise refusal(type(part).__name__, where, "Give text, or the bytes as BinaryContent")
    if is_sdk(part, "BinaryContent") or type(part).__name__ == "BinaryContent":  # read_file's has mime_type
        return Attachment.from_bytes(part.data, getattr(part, "media_type", None) or part.mime_type)
    return part


def _reply(parts: Sequence[Any]) -> Message:
    for part in parts:
        if part.part_kind not in ("text", "thinking", "tool-call"):
            raise refusal(f"a {type(part).__name__}", "message_history")
    text, reasoning = ("".join(p.content for p in parts if p.part_kind == kind) for kind in ("text", "thinking"))
    calls = (
        Call(part.tool_name, part.args_as_dict(), part.tool_call_id, part.tool_call_id)
        for part in parts
        if part.part_kind == "tool-call"
    )
    return Message("assistant", text, calls=tuple(calls), reasoning=reasoning)


def _told(part: Any, calls: dict[str, Call]) -> Message:
    if part.part_kind == "user-prompt":
        return Message("user", *content_of(part.content, "message_history"))
    if part.part_kind == "retry-prompt":
        if part.tool_name is None:
            return Message("user", part.model_response())
        return Message("tool", part.model_response(), call=calls.get(part.tool_call_id), is_error=True)
    if part.part_kind != "tool-return":
        raise refusal(f"a {type(part).__name__}", "message_history")
    value = result_of(part.content)
    pieces = value if isinstance(value, list) and Attachment in map(type, value) else [value]
    text, attachments = content_of([p if isinstance(p, Attachment) else plain.as_text(p) for p in pieces], "A result")
    failed = getattr(part, "outcome", "success") != "success"
    return Message("tool", text, attachments, call=calls.get(part.tool_call_id), is_error=failed)
