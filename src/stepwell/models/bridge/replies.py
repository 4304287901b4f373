"""From pydantic-ai's stream to our deltas, and from its response to one reply. No I/O."""

import re
from dataclasses import dataclass, field

from pydantic_ai import messages as sdk

from stepwell import plain
from stepwell.errors import ModelError
from stepwell.events import ArgumentText, Delta, Discard, Finish, Reasoning, Reply, Text, ToolName
from stepwell.messages import Call, Tokens
from stepwell.models.bridge import signed

_FINISHES: dict[str | None, Finish] = {"length": "length", "content_filter": "filter"}
_BROKEN_FINISHES = ("OTHER", "IMAGE_OTHER", "abort", "error", "insufficient_system_resource")
# What other servers say for a whole reply. Any further reason that pydantic-ai does not know may be for half of one.
_WHOLE_FINISHES = ("", "stop", "eos", "eos_token", "end", "end_turn", "stop_sequence", "tool_use", "tool_calls")
_AT_THE_LIMIT = ("max_tokens", "model_length")
_ID_THAT_ALL_TAKE = re.compile(r"[A-Za-z0-9_-]{1,40}")

_Shown = sdk.TextPart | sdk.ThinkingPart | sdk.ToolCallPart


@dataclass
class _Draft:
    part: _Shown
    position: int
    pieces: list[str] = field(default_factory=list)


class Deltas:
    def __init__(self) -> None:
        self._drafts: dict[int, _Draft] = {}
        self._calls = 0
        self._last_thought: _Draft | None = None

    def of(self, event: sdk.ModelResponseStreamEvent) -> list[Delta]:
        if isinstance(event, sdk.PartDeltaEvent):
            piece = getattr(event.delta, "content_delta", None) or getattr(event.delta, "args_delta", None)
            draft = self._drafts.get(event.index)
            return self._add(draft, piece) if draft and isinstance(piece, str) else []
        if isinstance(event, sdk.PartStartEvent | sdk.PartEndEvent) and isinstance(event.part, _Shown):
            return self.of_part(event.index, event.part, ended=isinstance(event, sdk.PartEndEvent))
        return []

    def of_part(self, index: int, part: _Shown, *, ended: bool = True) -> list[Delta]:
        """What `part` holds beyond what was shown of it."""
        deltas: list[Delta] = []
        if index not in self._drafts:
            self._drafts[index] = _Draft(part, self._calls)
            if isinstance(part, sdk.ToolCallPart):
                deltas.append(ToolName(self._calls, part.tool_name))
                self._calls += 1
        if isinstance(part, sdk.ToolCallPart) and isinstance(part.args, dict) and not ended:
            return deltas  # keys may yet be added, which JSON text cannot take at its end
        draft, whole = self._drafts[index], _text_of(part)
        shown = "".join(draft.pieces)
        if whole.startswith(shown):
            return deltas + self._add(draft, whole[len(shown) :])
        draft.pieces = [whole]
        return self._again()

    def _add(self, draft: _Draft, piece: str) -> list[Delta]:
        if not piece:
            return []
        draft.pieces.append(piece)
        if isinstance(draft.part, sdk.ToolCallPart):
            return [ArgumentText(draft.position, piece)]
        if isinstance(draft.part, sdk.TextPart):
            return [Text(piece)]
        gap = signed.BETWEEN_THOUGHTS if self._last_thought and self._last_thought is not draft else ""
        self._last_thought = draft
        return [Reasoning(gap + piece)]

    def _again(self) -> list[Delta]:
        """The provider has replaced a part that was already shown."""
        deltas: list[Delta] = [Discard()]
        self._last_thought = None
        for draft in self._drafts.values():
            whole, draft.pieces = "".join(draft.pieces), []
            if isinstance(draft.part, sdk.ToolCallPart):
                deltas.append(ToolName(draft.position, draft.part.tool_name))
            deltas += self._add(draft, whole)
        return deltas


def stated_finish(response: sdk.ModelResponse) -> str | None:
    """Why the reply ended, in the provider's own word."""
    return (response.provider_details or {}).get("finish_reason")


def reply_of(response: sdk.ModelResponse, model: str) -> Reply:
    parts, finish = response.parts, _finish(response, model)
    text = "".join(part.content for part in parts if isinstance(part, sdk.TextPart))
    thoughts = [part.content for part in parts if isinstance(part, sdk.ThinkingPart) and part.content]
    return Reply(
        text=text or str((response.provider_details or {}).get("refusal") or ""),
        calls=tuple(_call(part) for part in parts if isinstance(part, sdk.ToolCallPart)),
        reasoning=signed.BETWEEN_THOUGHTS.join(thoughts),
        signed=signed.store(response),
        finish=finish,
        model=model,
        tokens=_tokens(response, model),
    )


def _finish(response: sdk.ModelResponse, model: str) -> Finish:
    stated, known = str(stated_finish(response) or ""), response.finish_reason
    if stated == "model_context_window_exceeded":  # a higher max_tokens would not help, and compressing does
        raise ModelError(f"{model} filled its context window in mid-reply.", "too_long")
    if stated in _AT_THE_LIMIT:
        return "length"
    unknown = known is None and stated.lower() not in _WHOLE_FINISHES
    if unknown or known == "error" or stated in _BROKEN_FINISHES or response.state != "complete":
        raise ModelError(f"{model} broke off its reply: finish reason {stated or response.state}.")
    return _FINISHES.get(known, "stop")


def _text_of(part: _Shown) -> str:
    if not isinstance(part, sdk.ToolCallPart):
        return part.content
    return plain.as_text(part.args) if part.args else ""


def _call(part: sdk.ToolCallPart) -> Call:
    call = plain.parse_call(part.tool_name, _text_of(part))
    if _ID_THAT_ALL_TAKE.fullmatch(part.tool_call_id):
        call.wire_id = part.tool_call_id
    else:  # the chat-completions adapter would send it on to the next model
        call.signed[signed.CALL_ID] = part.tool_call_id
    return call


def _tokens(response: sdk.ModelResponse, model: str) -> Tokens | None:
    usage = response.usage
    if not usage.input_tokens and not usage.output_tokens:
        return None
    cost = None if usage.cost is None else float(usage.cost)
    return Tokens(
        model, usage.input_tokens, usage.output_tokens, usage.cache_read_tokens, usage.cache_write_tokens, cost=cost
    )
