"""The body of a chat-completions request. Each message and tool is encoded once and kept."""

import functools
import sys
from collections.abc import Mapping, Sequence
from itertools import islice
from operator import is_
from typing import Any

from stepwell import plain
from stepwell.messages import Attachment, Call, Message, ToolSpec
from stepwell.models.model import Request
from stepwell.tools.top_level import REFUSED_AT_TOP, one_object

_SENT_AS_GIVEN = ("temperature", "top_p", "stop", "seed", "reasoning_effort")
_AUDIO_FORMATS = {"mpeg": "mp3", "x-wav": "wav", "wave": "wav", "vnd.wave": "wav"}


def request_body(request: Request, model: str, fixed: Mapping[str, Any], limit_field: str) -> bytes:
    """`model` is the `provider:name` that is asked; `fixed` holds the fields that the endpoint needs."""
    settings: Mapping[str, Any] = request.settings
    head = {**fixed, **{name: settings[name] for name in _SENT_AS_GIVEN if name in settings}}
    if "max_tokens" in settings:
        head[limit_field] = settings["max_tokens"]
    if request.tools:
        if choice := settings.get("tool_choice"):
            named = {"type": "function", "function": {"name": choice}}
            head["tool_choice"] = choice if choice in ("auto", "none", "required") else named
        if "parallel_tool_calls" in settings:
            head["parallel_tool_calls"] = settings["parallel_tool_calls"]
    head |= settings.get("extra_body", {})
    parts = [plain.wire({name: value for name, value in head.items() if value is not None})[:-1]]
    if request.tools:
        parts += b',"tools":[', b",".join([_tool(spec) for spec in request.tools]), b"]"
    system = _system(request.instructions) if request.instructions else b""
    history = _messages(request.messages, model)
    parts += b',"messages":[', system, b"," if system and history else b"", history, b"]}"
    return b"".join(parts)


def _messages(messages: Sequence[Message], model: str) -> bytes:
    """A request usually adds only a reply and its results to the one before, which its first message remembers."""
    if not messages:
        return b""
    key, slot = sys.intern(f"chat {model}"), ("last request", model)
    followers, encoded = messages[0].cache.pop(slot, ([], []))
    new = messages[len(followers) + 1 :]
    if encoded and new and new[0].role == "assistant" and all(map(is_, followers, islice(messages, 1, None))):
        followers += new
        encoded += _encode_from(new, model, key)
    else:
        followers, encoded = list(messages[1:]), _encode_from(messages, model, key)
    joined = b",".join(encoded)
    messages[0].cache[slot] = followers, encoded
    return joined


@functools.lru_cache(maxsize=16)
def _system(instructions: str) -> bytes:
    return plain.wire({"role": "system", "content": instructions})


def _encode_from(messages: Sequence[Message], model: str, key: str) -> list[bytes]:
    encoded: list[bytes] = []
    media: list[bytes] = []
    reply, with_media = None, f"{key} media"
    for message in messages:
        if media and message.role != "tool":
            encoded += media
            media = []
        if message.calls:
            reply = message
        slot = with_media if message.call and message.attachments else key
        if slot not in message.cache:
            own = (reply if reply and message.call else message).model == model
            body = plain.wire(_message(message, own))
            message.cache[slot] = body if slot is key else (body, _result_media(message))
        body, *attached = (message.cache[key],) if slot is key else message.cache[slot]
        encoded.append(body)
        media += attached
    return encoded + media


def _message(message: Message, own: bool) -> dict[str, Any]:
    """`own`: the model that is asked wrote the message, or made the call that it answers."""
    if message.call:
        return {
            "role": "tool",
            "tool_call_id": _wire_id(message.call, own),
            "content": message.text,
        }
    if message.role == "user":
        return {"role": "user", "content": _content(message.text, message.attachments)}
    body: dict[str, Any] = {"role": "assistant", "content": message.text or (None if message.calls else "")}
    if message.calls:
        body["tool_calls"] = [_call(call, own) for call in message.calls]
    if own and "reasoning_details" in message.signed:
        body["reasoning_details"] = message.signed["reasoning_details"]
    elif own and "reasoning_field" in message.signed:
        body[message.signed["reasoning_field"]] = message.reasoning
    return body


def _call(call: Call, own: bool) -> dict[str, Any]:
    function = {"name": call.name, "arguments": plain.wire(call.arguments).decode()}
    body = {"id": _wire_id(call, own), "type": "function", "function": function}
    if own and "extra_content" in call.signed:
        body["extra_content"] = call.signed["extra_content"]
    return body


def _wire_id(call: Call, own: bool) -> str:
    """Another provider's id may have a length or characters that this one refuses."""
    return (call.wire_id or call.id) if own else (call.id or call.wire_id)


def _result_media(message: Message) -> bytes:
    """A tool message can hold only text, so its attachments follow the results as a user message."""
    assert message.call is not None
    content = _content(f"Attached by the {message.call.name} tool:", message.attachments)
    return plain.wire({"role": "user", "content": content})


def _content(text: str, attachments: Sequence[Attachment]) -> str | list[dict[str, Any]]:
    return [{"type": "text", "text": text}, *map(_attachment, attachments)] if attachments else text


def _attachment(attachment: Attachment) -> dict[str, Any]:
    kind, _, subtype = attachment.media_type.partition("/")
    if kind == "audio":
        audio = {"data": attachment.base64, "format": _AUDIO_FORMATS.get(subtype, subtype)}
        return {"type": "input_audio", "input_audio": audio}
    url = f"data:{attachment.media_type};base64,{attachment.base64}"
    if kind == "image":
        return {"type": "image_url", "image_url": {"url": url}}
    return {"type": "file", "file": {"filename": attachment.name or "file", "file_data": url}}


def _tool(spec: ToolSpec) -> bytes:
    if "chat" not in spec.cache:
        schema = one_object(spec.parameters) if spec.parameters.keys() & REFUSED_AT_TOP else spec.parameters
        function = {"name": spec.name, "description": spec.description, "parameters": schema}
        spec.cache["chat"] = plain.wire({"type": "function", "function": function})
    encoded: bytes = spec.cache["chat"]
    return encoded
