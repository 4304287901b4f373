"""What both ends of the client protocol agree on."""

import dataclasses
from typing import Any

from stepwell import events
from stepwell.events import Decision, Delta, Event, Pending
from stepwell.journal.codec import from_plain, to_plain
from stepwell.rpc.connection import BUSY

PROTOCOL = 1
FAILED, NOT_FOUND, CONFLICT, INVALID = -32000, -32004, -32009, -32602
CODE_FOR_STATUS = {400: INVALID, 404: NOT_FOUND, 409: CONFLICT, 429: BUSY, 503: BUSY}

_DELTAS: dict[str, Any] = {
    kind.type: kind
    for kind in vars(events).values()
    if isinstance(kind, type) and issubclass(kind, Delta) and kind is not Delta
}


def event_as_json(event: Event | Delta) -> dict[str, Any]:
    if isinstance(event, Event):
        return to_plain(event)
    fields = dataclasses.fields(_DELTAS[event.type])
    return {"type": event.type, "run_id": event.run_id, **{field.name: getattr(event, field.name) for field in fields}}


def event_from(item: dict[str, Any]) -> Event | Delta | None:
    """None for a type that only a newer server knows."""
    if kind := _DELTAS.get(item["type"]):
        delta: Delta = kind(*(item[field.name] for field in dataclasses.fields(kind)))
        delta.run_id = item["run_id"]
        return delta
    return from_plain(item) if item["type"] in events.STORED else None


def pending_from(call: dict[str, Any]) -> Pending:
    return Pending(call["id"], call["name"], call["arguments"], call["reason"], call["detail"], call["attempt"])


def answer_params(run_id: str, decision: Decision) -> dict[str, Any]:
    verdict = "error" if decision.failed else decision.verdict
    rest = {"approve": {"arguments": decision.arguments}, "result": {"result": decision.text}, "retry": {}}
    params = {"run_id": run_id, "call_id": decision.call_id, "attempt": decision.attempt or 0, "verdict": verdict}
    return params | rest.get(verdict, {"reason": decision.text})  # type: ignore[operator]
