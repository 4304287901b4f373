"""What a paused task asks, and what a caller's answer decides. No I/O.

Text decides only when all of it is one of a few fixed forms, so "yes, but only half" approves nothing.
"""

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from a2a.types import Part
from pydantic import ValidationError

from stepwell import plain
from stepwell.a2a.parts import as_text, data_part, text_part, value_of
from stepwell.errors import UsageError
from stepwell.events import Decision, Pending
from stepwell.serve.shapes import Verdict

CHOICES = {
    "approval": ("approve", "deny", "result"),
    "unknown": ("retry", "deny", "result"),
    "input": ("result", "deny"),
}
_SYNONYMS = {"approved": "approve", "yes": "approve", "no": "deny", "denied": "deny", "reject": "deny"}
_FORM = re.compile(r"([a-z]+)(?:[ \t]+([\w-]+))?[ \t]*(?:[.!]|:\s*(.*))?", re.IGNORECASE | re.DOTALL | re.ASCII)
_HINTS = {"approve": "approve{}", "retry": "retry{}", "deny": "deny{}: REASON", "result": "result{}: VALUE"}


def question(pending: Sequence[Pending], reason: str = "") -> list[Part]:
    """The same thing twice: as text for a person, and as data for a program."""
    lines = [_asking(call, f" {call.id}" if len(pending) > 1 else "") for call in pending]
    text = "\n".join(lines) or f"The task is paused: {reason.rstrip('.') or 'it stopped'}. Answer: retry"
    calls = [asdict(call) | {"choices": CHOICES[call.reason]} for call in pending]
    listed = data_part({"pending": calls})
    if not listed.HasField("data"):  # arguments too deep for protobuf
        listed = data_part({"pending": [call | {"arguments": plain.dumps(call["arguments"])} for call in calls]})
    return [text_part(text), listed]


def _asking(call: Pending, which: str) -> str:
    shown, detail = f"{call.name}({plain.dumps(call.arguments)})", f" ({call.detail})" if call.detail else ""
    hints = " | ".join(_HINTS[choice].format(which) for choice in CHOICES[call.reason])
    if call.reason == "approval":
        return f"{shown} needs approval{detail}. Answer: {hints}"
    if call.reason == "unknown":
        return f"{shown} may or may not have taken effect{detail}. Answer: {hints}"
    begun = " A client began it, so it may or may not have taken effect." if call.attempt else ""
    return f"{shown} needs input.{begun} " + (f"Answer: {hints}" if which else "Your answer is its result.")


def asks_to_retry(parts: Sequence[Part]) -> bool:
    """For a task that is paused with no call waiting."""
    if given := _verdicts(parts):
        return given == [{"verdict": "retry"}]
    return "".join(map(as_text, parts)).strip().rstrip(".!").lower() == "retry"


def decisions_in(parts: Sequence[Part], pending: Sequence[Pending]) -> list[Decision]:
    """Empty if the answer is not understood. Data that names a verdict and is wrong raises `UsageError`."""
    if given := _verdicts(parts):
        decisions = [_from_data(each, pending) for each in given]
        if len({decision.call_id for decision in decisions}) < len(decisions):
            raise UsageError("The message decides one call twice. Give one verdict for each.")
        return decisions
    if any(part.WhichOneof("content") not in ("text", "data") for part in parts):
        return []
    text = "\n".join(map(as_text, parts)).strip()
    if len(pending) == 1 and pending[0].reason == "input":
        return [pending[0].result(text)] if text else []
    return _from_text(text, pending) if all(part.HasField("text") for part in parts) else []


def _verdicts(parts: Sequence[Part]) -> list[dict[str, Any]]:
    values = [value_of(part.data) for part in parts if part.HasField("data")]
    return [value for value in values if isinstance(value, dict) and "verdict" in value]


def _from_text(text: str, pending: Sequence[Pending]) -> list[Decision]:
    if not (form := _FORM.fullmatch(text)):
        return []
    word, which, rest = form[1].lower(), form[2] or "", form[3]
    verdict = _SYNONYMS.get(word, word)
    everything = which.lower() == "all" or (not which and len(pending) == 1)
    calls = [call for call in pending if everything or call.id == which]
    if any(verdict not in CHOICES[call.reason] or (word != verdict and call.reason != "approval") for call in calls):
        return []
    if (verdict in ("approve", "retry") and rest is not None) or (verdict == "result" and not rest):
        return []
    fields = {"deny": {"reason": rest or ""}, "result": {"result": rest}}.get(verdict, {})
    return [_from_data({"verdict": verdict, **fields}, [call]) for call in calls]


def _from_data(given: dict[str, Any], pending: Sequence[Pending]) -> Decision:
    """The same object as a decision over HTTP, with `call` and `attempt` optional."""
    calls = [call for call in pending if given.get("call", call.id) == call.id]
    if len(calls) != 1:
        waiting = ", ".join(f"{call.id} ({call.name})" for call in pending)
        raise UsageError(f'"call" must name one of the calls that wait: {waiting}.')
    call = calls[0]
    if (verdict := given["verdict"]) not in CHOICES[call.reason]:
        raise UsageError(f"The verdict on {call.name} is {verdict!r}. Choose: {', '.join(CHOICES[call.reason])}.")
    try:
        return Verdict.model_validate({"call": call.id, "attempt": call.attempt} | given).decision()
    except ValidationError as error:
        problems = "; ".join(": ".join([*map(str, each["loc"]), each["msg"]]) for each in error.errors())
        fields = ", ".join(Verdict.model_fields)
        raise UsageError(f"The decision is not valid ({problems}). Its fields are: {fields}.") from None
