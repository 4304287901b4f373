"""Native calls that a server failed to parse, and passed on as text."""

import base64
import json
import re
from collections.abc import Sequence

from stepwell import plain
from stepwell.dialects.dialect import Tools
from stepwell.dialects.json import CLOSE, OPEN, open_envelope
from stepwell.dialects.members import end_of
from stepwell.dialects.prose import SPACE, Prose, marks, unfinished, unopened_thoughts
from stepwell.dialects.values import typed
from stepwell.messages import Call, Message

_FUNCTION = "<function="
_MARKS = marks(f"{OPEN}|{_FUNCTION}|{unfinished(OPEN, _FUNCTION)}")
_OPENING = re.compile(rf"(?:{OPEN}\s*)?({_FUNCTION}([^\s<>]{{1,128}})>\s*)|{OPEN}\s*(?=\{{)")
_MAY_OPEN = re.compile(rf"{_FUNCTION}|{OPEN}(?:\s{{32}}|\s*(?:[{{<]|\Z))|{unfinished(OPEN, _FUNCTION)}")
_PARAMETER = re.compile(r"<parameter=([^<>\n]{1,256})>(?:\r?\n)?(.*?)(?:\r?\n)?</parameter>\s*", re.DOTALL)
_FUNCTION_END = re.compile(rf"\s*(</function>)(?:\s*{CLOSE})?\s*")
_JSON_END = re.compile(rf"\s*{CLOSE}\s*")
_UNICODE_ESCAPE = re.compile(r"\\+u([0-9a-fA-F]{4})")
_LAYOUT = re.compile(r"\\+[nrt]?|\s+")
_decode_json = json.JSONDecoder().raw_decode


class LeakGate(Prose):
    """Lets live text through up to the first place where a leaked call may begin."""

    def __init__(self) -> None:
        super().__init__(_MARKS)
        self._shut = False

    @property
    def is_holding(self) -> bool:
        return self._shut or bool(self._held)

    def _opening(self, text: str, at: int) -> int:
        found = _MAY_OPEN.match(text, at)
        if found is None:
            return self._pass(text, at, at + 1)
        if found.end() == len(text):
            return self._hold(text, at)
        self._shut, self._state = True, self._ignore
        return len(text)


class _Recovery(Prose):
    """Reads a whole reply at once."""

    def __init__(self, tools: Tools, history: Sequence[Message]) -> None:
        super().__init__(_MARKS)
        self.calls: list[Call] = []
        self._tools, self._history = tools, history

    def _opening(self, text: str, at: int) -> int:
        opening = _OPENING.match(text, at)
        if opening is None:
            return self._pass(text, at, at + 1)
        found = self._function(text, opening) if opening[1] else self._envelope(text, opening.end())
        if found is None:  # half of the reply's calls is not acted on
            self.calls.clear()
            return len(text)
        call, source, end = found
        if call.name not in self._tools or _stands_in(source, self._history):
            return self._pass(text, at, end)
        self.calls.append(call)
        self._since = len(self._said)
        return end

    def _envelope(self, text: str, at: int) -> tuple[Call, str, int] | None:
        envelope, end = _object_at(text, at)
        name, arguments = open_envelope(envelope.arguments)
        closing = _JSON_END.match(text, end)
        if envelope.problem or arguments is None or not closing:
            return None
        return Call(name, arguments), text[at:end], closing.end()

    def _function(self, text: str, opening: re.Match[str]) -> tuple[Call, str, int] | None:
        call, at = _object_at(text, opening.end()) if text.startswith("{", opening.end()) else (Call(""), opening.end())
        call.name = opening[2]
        while parameter := _PARAMETER.match(text, at):
            name, value = parameter.groups()
            if name in call.arguments or "<parameter=" in value:
                return None
            call.arguments[name], at = typed(self._tools.get(call.name), name, value), parameter.end()
        closing = _FUNCTION_END.match(text, end_of(SPACE, text, at))
        if call.problem or not closing:
            return None
        return call, text[opening.start(1) : closing.end(1)], closing.end()

    def read_whole(self, text: str) -> str:
        self.feed(text)
        return self.text + self._held


def recover(text: str, tools: Tools, history: Sequence[Message]) -> tuple[str, list[Call]]:
    """The reply's text without the calls that can be trusted, and those calls."""
    recovery = _Recovery(tools, history)
    rest = recovery.read_whole(text)
    if thoughts := unopened_thoughts(text, rest):
        recovery = _Recovery(tools, history)
        rest = thoughts + recovery.read_whole(text[len(thoughts) :])
    return (rest, recovery.calls) if recovery.calls else (text, [])


def _object_at(text: str, at: int) -> tuple[Call, int]:
    try:
        end = _decode_json(text, at)[1]
    except (ValueError, RecursionError):
        return Call("", problem=plain.CUT_OFF), at
    return plain.parse_call("", text[at:end]), end


def _stands_in(source: str, history: Sequence[Message]) -> bool:
    """A file's text is part of the prompt, so the user's messages are searched as well as the results."""
    wanted = _squeezed(source)
    return any(wanted in _searchable(message) for message in history if message.role != "assistant")


def _searchable(message: Message) -> str:
    if "searchable" not in message.cache:
        files = [each for each in message.attachments if not each.media_type.startswith(("image/", "audio/"))]
        texts = [message.text, *(base64.b64decode(each.base64).decode("utf-8", "ignore") for each in files)]
        message.cache["searchable"] = _squeezed("".join(text for text in texts if "name" in text or "function" in text))
    return str(message.cache["searchable"])


def _squeezed(text: str) -> str:
    """Without spacing and JSON's escapes, which differ between a result and a model's copy of it."""
    text = _UNICODE_ESCAPE.sub(lambda found: chr(int(found[1], 16)), re.sub(r"\\+", r"\\", text))
    return _LAYOUT.sub("", text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
