"""Events as JSON and back. docs/journal.md describes the format."""

import hashlib
from collections.abc import Callable
from typing import Any

from stepwell import plain
from stepwell.errors import JournalError
from stepwell.events import STORED, Event, Pending
from stepwell.messages import Attachment, Call, Example, Message, Tokens, ToolSpec

FORMAT = 1
BLOB_SIZE = 2048
"""A field whose JSON has at least this many characters is stored once, under its hash."""

_ENVELOPE = ("run_id", "seq", "time")
_BLOBS = "$blobs"
# A field's name says what it holds, in whichever record it stands.
NESTED: dict[str, type] = {
    "attachments": Attachment,
    "call": Call,
    "calls": Call,
    "examples": Example,
    "history": Message,
    "pending": Pending,
    "spent": Tokens,
    "tokens": Tokens,
    "tools": ToolSpec,
}


def to_plain(event: Event) -> dict[str, Any]:
    """The event as one self-contained JSON object."""
    return {"type": event.type, **plain.loads(plain.dumps(event))}


def from_plain(record: dict[str, Any]) -> Event:
    fields = dict(record)
    kind = fields.pop("type", None)
    if kind not in STORED:
        raise JournalError(f"The journal holds an event of unknown type {kind!r}. Upgrade Stepwell to read it.")
    try:
        event: Event = _build(STORED[kind], fields)
    except (TypeError, AttributeError) as error:
        raise JournalError(
            f"A {kind} event cannot be read ({error}). It is damaged, or needs a newer Stepwell."
        ) from error
    return event


def encode(event: Event, blobs: dict[str, str]) -> str:
    """The event's body. Large fields are moved into `blobs`, by hash."""
    fields = plain.fields_of(event, _ENVELOPE)
    body = plain.dumps(fields)
    if len(body) < BLOB_SIZE:
        return body
    moved = {}
    for name in list(fields):
        if len(text := plain.dumps(fields[name])) >= BLOB_SIZE:
            moved[name] = hashlib.sha256(text.encode()).hexdigest()
            blobs[moved[name]] = text
            del fields[name]
    return plain.dumps(fields | {_BLOBS: moved}) if moved else body


def decode(run_id: str, seq: int, time: float, kind: str, body: str, blob: Callable[[str], str]) -> Event:
    try:
        fields = plain.loads(body)
        for name, key in fields.pop(_BLOBS, {}).items():
            fields[name] = plain.loads(blob(key))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise JournalError(f"Event {seq} of run {run_id} is damaged. Restore the journal from a backup.") from error
    fields.update(type=kind, run_id=run_id, seq=seq, time=time)
    return from_plain(fields)


def _build(kind: type, fields: dict[str, Any]) -> Any:
    for name in fields.keys() & NESTED.keys():
        value, nested = fields[name], NESTED[name]
        fields[name] = (
            _build(nested, dict(value))
            if isinstance(value, dict)
            else tuple(_build(nested, dict(item)) for item in value)
        )
    if "streamable" in fields:
        fields["streamable"] = tuple(fields["streamable"])
    return kind(**fields)
