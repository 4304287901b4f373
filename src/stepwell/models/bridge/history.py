"""Our messages as pydantic-ai's. Each is converted once for a model and kept."""

import base64
import dataclasses
import hashlib
import re
from collections.abc import Sequence
from typing import Any

from pydantic_ai import messages as sdk

from stepwell import plain
from stepwell.messages import Call, Message
from stepwell.models.bridge import signed

# Mistral wants exactly nine letters or digits, and every other provider takes those too.
_ID_LENGTH = 9
_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_-]")
_LONGEST_NAME = 64
_BLANK = "(empty)"
"""Anthropic and Bedrock refuse blank text."""


def sdk_messages(messages: Sequence[Message], model: str, *, alternate: bool = False) -> list[sdk.ModelMessage]:
    """`model` is the `provider:name` that is asked. What lies between two replies becomes one turn.

    With `alternate`, a turn of the user's stands before every reply, the first included.
    """
    key = _key(model)
    turns: list[sdk.ModelMessage] = []
    parts: list[sdk.ModelRequestPart] = []
    own = False
    for message in messages:
        if message.role == "assistant":
            own = message.model == model
        if key not in message.cache:
            message.cache[key] = _response(message, own) if message.role == "assistant" else _part(message, own)
        if message.role != "assistant":
            parts.append(message.cache[key])
        elif message.cache[key].parts:
            if alternate and not parts:
                parts = [sdk.UserPromptPart(_BLANK)]
            turns += [sdk.ModelRequest(parts), message.cache[key]] if parts else [message.cache[key]]
            parts = []
    return [*turns, sdk.ModelRequest(parts)] if parts else turns


def drop_signatures(messages: Sequence[Message], model: str) -> bool:
    """From now on, these replies go to `model` without their reasoning. False if that changes nothing."""
    key, dropped = _key(model), False
    for message in messages:
        if message.model == model and message.signed and f"{key} unsigned" not in message.cache:
            message.cache[key] = _response(dataclasses.replace(message, signed={}), own=True)
            message.cache[f"{key} unsigned"] = dropped = True
    return dropped


def valid_text(text: str) -> str:
    """The SDKs cannot encode a lone surrogate, so it becomes a question mark."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def valid_name(name: str) -> str:
    """A model may have called a tool that cannot exist, and providers check the names in a history too."""
    return _NOT_IN_A_NAME.sub("_", name)[:_LONGEST_NAME] or "unnamed"


def _key(model: str) -> str:
    return f"bridge {model}"


def _part(message: Message, answers_own_call: bool) -> sdk.ModelRequestPart:
    text = valid_text(message.text)
    files = [
        sdk.BinaryContent(base64.b64decode(each.base64), media_type=each.media_type) for each in message.attachments
    ]
    content: Any = ([text, *files] if files else text) if text.strip() else files or _BLANK
    if message.call is None:
        return sdk.UserPromptPart(content)
    call_id = _wire_id(message.call, answers_own_call)
    outcome: Any = "failed" if message.is_error else "success"
    return sdk.ToolReturnPart(valid_name(message.call.name), content, call_id, outcome=outcome)


def _response(message: Message, own: bool) -> sdk.ModelResponse:
    text = valid_text(message.text)
    calls = [
        sdk.ToolCallPart(valid_name(call.name), plain.loads(plain.wire(call.arguments)), _wire_id(call, own))
        for call in message.calls
    ]
    if own and (restored := signed.restore(message.signed, text, valid_text(message.reasoning), calls)):
        return restored
    return sdk.ModelResponse([sdk.TextPart(text), *calls] if text.strip() else calls)


def _wire_id(call: Call, own: bool) -> str:
    """Another provider's id may be too long, hold the wrong characters, or repeat in every reply."""
    if own and (given := call.signed.get(signed.CALL_ID) or call.wire_id):
        return str(given)
    digest = hashlib.sha256(plain.wire(call.id or call.wire_id)).digest()
    return base64.b64encode(digest, altchars=b"Aa")[:_ID_LENGTH].decode()
