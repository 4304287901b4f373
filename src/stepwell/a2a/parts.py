"""A2A's parts as Python values, and back. The client and the server share these."""

import contextlib
import mimetypes
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from a2a.types import Message, Part, Task, TaskState
from google.protobuf.json_format import MessageToDict, ParseDict, ParseError, SerializeToJsonError
from google.protobuf.message import Message as ProtoMessage
from google.protobuf.struct_pb2 import Struct, Value

from stepwell import plain
from stepwell.errors import UsageError

DEDUPLICATES = "urn:stepwell:a2a:deduplicates:1"
"""An extension on a card: a message that is sent twice is acted on once, and both sends get the same task."""
_EXACT = 2**53
_MAX_DEPTH = 25  # protobuf's limit is 100 messages, and each level of JSON takes up to three


def clean(text: str) -> str:
    """Protobuf refuses the lone surrogates that models do write."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def text_part(text: str) -> Part:
    return Part(text=clean(text))


def data_part(value: object) -> Part:
    """Data that is nested too deeply for protobuf goes as JSON text."""
    try:
        return Part(data=ParseDict(_sendable(plain.as_json(value)), Value()), media_type="application/json")
    except ParseError:
        return Part(text=clean(plain.as_text(value)), media_type="application/json")


def struct_of(mapping: object) -> Struct:
    return ParseDict(_sendable(plain.as_json(mapping)), Struct())


def value_of(data: ProtoMessage) -> Any:
    """Protobuf has only floats, so whole numbers are made integers again."""
    try:
        return _whole(MessageToDict(data))
    except (ValueError, SerializeToJsonError):
        raise UsageError("The message holds a number that is not finite. Send it as text.") from None


def _sendable(value: Any, depth: int = 0) -> Any:
    if depth > _MAX_DEPTH:
        raise ParseError(f"the data is nested more than {_MAX_DEPTH} deep")
    if isinstance(value, dict):
        return {clean(key): _sendable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_sendable(item, depth + 1) for item in value]
    if isinstance(value, int) and abs(value) > _EXACT:
        return str(value)  # as a float it would be another number
    return clean(value) if isinstance(value, str) else value


def _whole(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _whole(value[key]) for key in sorted(value)}  # protobuf's own order differs between processes
    if isinstance(value, list):
        return [_whole(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) <= _EXACT else value


def parts_of(result: Task | Message) -> list[Part]:
    """What the agent said: a completed task's artifacts, else its status message."""
    if isinstance(result, Message):
        return list(result.parts)
    made = [part for artifact in result.artifacts for part in _joined(artifact.parts)]
    said = list(result.status.message.parts)
    if result.status.state != TaskState.TASK_STATE_COMPLETED:
        return said or made
    return made or said


def _joined(parts: Sequence[Part]) -> list[Part]:
    """A streamed artifact is stored as one part for each chunk."""
    return [Part(text="".join(part.text for part in parts))] if all(p.HasField("text") for p in parts) else list(parts)


def as_text(part: Part) -> str:
    """Data as JSON, and a file as a line about it."""
    if part.HasField("data"):
        return plain.dumps(value_of(part.data))
    if part.HasField("url"):
        return f"[{part.filename or 'file'}]({part.url})"
    if part.HasField("raw"):
        return f"[{part.filename or 'file'}: {part.media_type or 'binary data'}, {len(part.raw):,} bytes]"
    return part.text


def text_of(result: Task | Message) -> str:
    """The answer, question or error in what a remote agent returned."""
    return "\n".join(filter(None, map(as_text, parts_of(result))))


def pending_in(task: Task) -> list[Any]:
    """The calls that a Stepwell agent's task lists as waiting."""
    values = [value_of(part.data) for part in task.status.message.parts if part.HasField("data")]
    lists = [value.get("pending") for value in values if isinstance(value, dict)]
    return [call for calls in lists if isinstance(calls, list) for call in calls]


@contextlib.contextmanager
def saved(files: Sequence[Part]) -> Iterator[list[Path]]:
    """The bytes of each part in a temporary file, for `read_file`. The sender chooses no more than its name."""
    if not files:
        yield []
        return
    with tempfile.TemporaryDirectory(prefix="stepwell-") as folder:
        paths = [Path(folder, str(number), _file_name(part)) for number, part in enumerate(files)]
        for path, part in zip(paths, files, strict=True):
            path.parent.mkdir()
            path.write_bytes(part.raw)
        yield paths


def _file_name(part: Part) -> str:
    name = re.sub(r"[^\w .()+-]", "_", re.split(r"[/\\]", part.filename)[-1])[-60:].strip(" .") or "file"
    if re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)", name):  # devices, on Windows
        name = f"_{name}"
    return name if "." in name else name + (mimetypes.guess_extension(part.media_type.partition(";")[0].strip()) or "")
