"""From the bytes of a streamed chat completion to one reply. No I/O.

Servers bend the protocol in many ways; each rule here answers one that is seen in practice.
"""

import re
from dataclasses import dataclass, field
from typing import Any

from stepwell import plain
from stepwell.errors import ModelError
from stepwell.events import ArgumentText, Emit, Finish, Reasoning, Reply, Text, ToolName
from stepwell.messages import Call, Tokens
from stepwell.models.chat.sse import EventStream
from stepwell.models.failures import provider_error

_NUMBER = int | float
# Each server has its own words, for a whole reply too, so a reason is known by a part of it.
_CUT_SHORT = re.compile(
    r"(?P<length>length|max_?(output_?)?token|limit|context)"
    r"|(?P<filter>filter|safety|sensitive|recitation|prohibit|blocklist|refusal|guardrail)"
    r"|(?P<broken>error|abort|cancel|timeout|interrupt|insufficient|repetition|malformed|incomplete)",
    re.IGNORECASE,
)


class _Pieces:
    """Text that arrives in pieces, which may split a UTF-16 pair between them."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._half = ""

    def add(self, text: str) -> str:
        """Returns what can be shown now."""
        if self._half:
            text = (self._half + text).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
            self._half = ""
        if "\ud800" <= text[-1] <= "\udbff":
            text, self._half = text[:-1], text[-1]
        self._parts.append(text)
        return text

    def shown(self) -> str:
        return "".join(self._parts)

    def whole(self) -> str:
        return "".join(self._parts) + self._half


@dataclass
class _Draft:
    position: int
    wire_id: str
    name: str = ""
    announced: bool = False
    name_repeated: bool = False
    arguments: _Pieces = field(default_factory=_Pieces)
    signed: dict[str, Any] = field(default_factory=dict)

    def ends_before(self, wire_id: str, name: str, arguments: str) -> bool:
        """Whether a named fragment at this call's index begins another call, or only repeats this one's name."""
        new_id = bool(wire_id and self.wire_id and wire_id != self.wire_id)
        if name != self.name:
            return new_id or self.announced
        if not arguments.lstrip().startswith("{"):
            return new_id and not arguments.strip()
        so_far = self.arguments.whole()
        return new_id or (so_far.rstrip().endswith("}") and not plain.parse_call(name, so_far).problem)

    def call(self) -> Call:
        call = plain.parse_call(self.name, self.arguments.whole(), self.wire_id)
        call.signed = self.signed
        return call


class Assembler:
    def __init__(self, model: str, emit: Emit | None, *, keep_bytes: bool = False) -> None:
        self.received: list[bytes] = []
        self._keep_bytes = keep_bytes
        self._model = model
        self._emit = emit
        self._stream = EventStream()
        self._text, self._reasoning = _Pieces(), _Pieces()
        self._reasoning_field = ""
        self._details: list[dict[str, Any]] = []
        self._drafts: list[_Draft] = []
        self._by_index: dict[object, _Draft] = {}
        self._finish: Finish | None = None
        self._refused = False
        self._usage: dict[str, Any] = {}
        self.done = False

    def feed(self, chunk: bytes) -> bool:
        """Returns whether `chunk` completed an event. Keep-alive comments are not events."""
        if self._keep_bytes:
            self.received.append(chunk)
        events = self._stream.feed(chunk)
        for data in events:
            self._event(data)
        return bool(events)

    def feed_whole(self, body: bytes) -> None:
        """For a server that ignores `stream` and answers with one JSON object."""
        self.received.append(body)
        self._event(body)
        self.done = True

    def close(self) -> Reply:
        for data in self._stream.close():
            self._event(data)
        if not self.done and not self._finish:
            raise ModelError(f"{self._model} ended its stream in the middle of the reply.")
        for draft in self._drafts:
            self._announce(draft)
        signed: dict[str, Any] = {}
        if self._drafts and self._reasoning_field:
            signed["reasoning_field"] = self._reasoning_field
        if self._details:
            signed["reasoning_details"] = plain.as_json(self._details)  # a NaN could not be stored
        return Reply(
            text=self._text.whole(),
            calls=tuple(draft.call() for draft in self._drafts),
            reasoning=self._reasoning.whole(),
            signed=signed,
            finish="filter" if self._refused else self._finish or "stop",
            model=self._model,
            tokens=self._tokens(),
        )

    def _event(self, data: bytes) -> None:
        if self.done or data == b"[DONE]":
            self.done = True
            return
        try:
            self._chunk(plain.loads(data))
        except ValueError as error:
            if b"\n" in data and not data.startswith(b"{\n"):  # events with no blank line between them
                for line in data.split(b"\n"):
                    self._event(line)
            elif data.strip() == b"[DONE]":
                self.done = True
            elif data.strip():
                raise ModelError(f"{self._model} sent an event that is not whole JSON.") from error
        except (AttributeError, TypeError, LookupError) as error:
            raise ModelError(f"{self._model} sent an event that is not a chat completion.") from error

    def _chunk(self, chunk: dict[str, Any]) -> None:
        if chunk.get("error") or chunk.get("object") == "error":
            raise self._error(chunk)
        if usage := chunk.get("usage"):
            self._usage = dict(usage)
        for choice in chunk.get("choices") or ():
            if choice.get("index"):  # only the first of several completions is read
                continue
            if delta := choice.get("delta") or choice.get("message"):
                self._delta(delta)
            if reason := choice.get("finish_reason"):
                self._finished(str(reason), choice)

    def _finished(self, reason: str, choice: dict[str, Any]) -> None:
        cut = None if reason in ("stop", "tool_calls") else _CUT_SHORT.search(reason)
        if cut and cut["broken"]:
            raise self._error(choice if choice.get("error") else {"error": f"finish reason {reason}"})
        if self._finish in (None, "stop"):  # a later "stop" does not undo a cut
            self._finish = "stop" if cut is None else "length" if cut["length"] else "filter"

    def _delta(self, delta: dict[str, Any]) -> None:
        content = delta.get("content")
        if len(delta) > 1 or not content:
            self._thinking(delta)
            if refusal := delta.get("refusal"):
                content, self._refused = refusal, True
        if isinstance(content, list):
            content = "".join(part.get("text") or "" for part in content)
        if content and (text := self._text.add(content)) and self._emit:
            self._emit(Text(text))
        for fragment in delta.get("tool_calls") or ():
            self._fragment(fragment)

    def _thinking(self, delta: dict[str, Any]) -> None:
        name = "reasoning_content" if delta.get("reasoning_content") else "reasoning"
        if thought := delta.get(name):
            if not isinstance(thought, str):
                raise TypeError(name)
            self._reasoning_field = name
            if (text := self._reasoning.add(thought)) and self._emit:
                self._emit(Reasoning(text))
        for detail in delta.get("reasoning_details") or ():
            last = self._details[-1] if self._details else {}
            key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail.get("type"))
            if key and (last.get("type"), last.get("index")) == (detail["type"], detail.get("index")):
                joined = (last.get(key) or "") + (detail.get(key) or "")
                last.update({name: value for name, value in detail.items() if value}, **{key: joined})
            else:
                self._details.append(detail)

    def _fragment(self, fragment: dict[str, Any]) -> None:
        function = fragment.get("function") or {}
        name, arguments = str(function.get("name") or ""), function.get("arguments")
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else plain.as_text(arguments)
        wire_id = str(fragment.get("id") or "")
        index = fragment.get("index")
        draft = self._continued(index, wire_id)
        if draft and draft.name_repeated:  # only the arguments that follow show whether that began a call
            name = name or draft.name
        if draft is None or (name and draft.name and draft.ends_before(wire_id, name, arguments)):
            draft = self._by_index[index] = _Draft(len(self._drafts), wire_id)
            self._drafts.append(draft)
        draft.name_repeated = name == draft.name and not arguments
        draft.wire_id = draft.wire_id or wire_id
        if name and name != draft.name and not draft.announced:  # a name may come in pieces
            draft.name += name
        if extra := fragment.get("extra_content"):
            draft.signed["extra_content"] = plain.as_json(extra)
        if arguments:
            text = draft.arguments.add(arguments)
            if draft.announced and self._emit and text:
                self._emit(ArgumentText(draft.position, text))
            elif draft.name:
                self._announce(draft)

    def _continued(self, index: object, wire_id: str) -> _Draft | None:
        draft = self._by_index.get(index) or (self._drafts[-1] if index is None and self._drafts else None)
        if draft and wire_id and wire_id != draft.wire_id:
            # Calls that share an index, or have none, can interleave only by id.
            return next((other for other in reversed(self._drafts) if other.wire_id == wire_id), draft)
        return draft

    def _announce(self, draft: _Draft) -> None:
        if not draft.announced and self._emit:
            self._emit(ToolName(draft.position, draft.name))
            if so_far := draft.arguments.shown():
                self._emit(ArgumentText(draft.position, so_far))
        draft.announced = True

    def _error(self, chunk: dict[str, Any]) -> ModelError:
        error = chunk.get("error") or chunk
        code = str(error.get("code")) if isinstance(error, dict) else ""
        return provider_error(self._model, int(code) if code.isdecimal() and 400 <= int(code) < 500 else None, chunk)

    def _tokens(self) -> Tokens | None:
        usage = self._usage
        tokens = Tokens(self._model, _count(usage, "prompt_tokens"), _count(usage, "completion_tokens"))
        if details := usage.get("prompt_tokens_details"):
            tokens.cache_read = _count(details, "cached_tokens")
            tokens.cache_write = _count(details, "cache_write_tokens")
        if isinstance(cost := usage.get("cost"), _NUMBER) and 0 <= cost < 1e9:
            tokens.cost = cost
        return tokens if tokens.input or tokens.output else None


def _count(counts: object, name: str) -> int:
    value = counts.get(name) if isinstance(counts, dict) else None
    return int(value) if isinstance(value, _NUMBER) and 0 < value < 1e12 else 0
