"""Python values as plain JSON, and back."""

import dataclasses
import functools
import hashlib
import json
from collections.abc import Callable
from typing import Any

import pydantic_core

from stepwell.messages import Call


@functools.cache
def _defaults(kind: type, left_out: tuple[str, ...]) -> list[tuple[str, object]]:
    return [
        (field.name, field.default if field.default_factory is dataclasses.MISSING else field.default_factory())
        for field in dataclasses.fields(kind)
        if field.init and field.name not in left_out
    ]


def fields_of(record: object, left_out: tuple[str, ...] = ()) -> dict[str, Any]:
    """The fields of one of our dataclasses that differ from their defaults."""
    kind: type = type(record)
    fields = {}  # a comprehension takes half as long again
    for name, default in _defaults(kind, left_out):
        if (value := getattr(record, name)) != default:
            fields[name] = value
    return fields


def _compact_encoder() -> Callable[[object], str]:
    """`JSONEncoder.encode` builds its C encoder anew for each value, which costs more than encoding a small one."""
    encoder = json.JSONEncoder(
        ensure_ascii=False, separators=(",", ":"), allow_nan=False, check_circular=False, default=fields_of
    )
    try:
        make = json.encoder.c_make_encoder  # type: ignore[attr-defined]
        pieces = make(None, fields_of, json.encoder.encode_basestring, None, ":", ",", False, False, False)
    except (AttributeError, TypeError):
        return encoder.encode
    return lambda value: "".join(pieces(value, 0))


_encode = _compact_encoder()


def dumps(value: object) -> str:
    """Compact JSON that is always valid UTF-8: a lone surrogate is kept as an escape."""
    text = _encode(value)
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def wire(value: object) -> bytes:
    """Compact JSON for a server. Most refuse a lone surrogate, so it becomes a question mark."""
    return _encode(value).encode("utf-8", "replace")


def loads(data: str | bytes) -> Any:
    """Parse JSON. The fast parser refuses lone surrogates, which models do write."""
    try:
        return pydantic_core.from_json(data)
    except (ValueError, TypeError):
        try:
            return json.loads(data if isinstance(data, str) else data.decode("utf-8", "replace"))
        except RecursionError:
            raise ValueError("the JSON is nested too deeply") from None


def digest(value: object) -> str:
    return hashlib.sha256(dumps(value).encode()).hexdigest()[:16]


def signature(name: str, arguments: dict[str, Any]) -> str:
    return f"{name}({', '.join(f'{key}={dumps(value)}' for key, value in arguments.items())})"


def as_json(value: object) -> Any:
    """Any value as JSON data. What has no JSON form becomes its `repr`."""
    return value if isinstance(value, str) else loads(_serialise(value))


def as_text(value: object) -> str:
    """Any value as a model should read it: text as it is, the rest as JSON."""
    return value if type(value) is str else _unquoted(_serialise(value))


def _unquoted(text: str) -> str:
    return str(loads(text)) if text.startswith('"') else text


def _serialise(value: object) -> str:
    for bytes_mode in ("utf8", "base64"):
        try:
            return pydantic_core.to_json(
                value, fallback=_unusual, inf_nan_mode="strings", bytes_mode=bytes_mode
            ).decode()
        except ValueError:
            continue
    try:
        return json.dumps(value, allow_nan=False)  # lone surrogates
    except (ValueError, TypeError, RecursionError):
        return dumps(repr(value))  # cycles


def _unusual(value: Any) -> object:
    if hasattr(value, "tolist"):  # NumPy
        return value.tolist()
    if hasattr(value, "keys") and hasattr(value, "__getitem__"):  # database rows, data frames
        return {str(key): value[key] for key in value.keys()}  # noqa: SIM118
    return repr(value)


MAX_ARGUMENT_DEPTH = 100
CUT_OFF = "The reply was cut off before its calls were complete, so none of them ran. Send them again, whole."


def parse_call(name: str, arguments: str, wire_id: str = "") -> Call:
    """A call from its arguments' JSON text. Text that is not one whole object is never repaired."""
    call = Call(name, wire_id=wire_id)
    try:
        value = loads(arguments) if arguments.strip() else {}
        if isinstance(value, str) and value.lstrip().startswith("{"):  # encoded twice
            value = loads(value)
        if isinstance(value, dict):
            _check(value, MAX_ARGUMENT_DEPTH)
            call.arguments = value
        elif value is not None:
            call.problem = "The arguments must be one JSON object of names and values. Send the call again."
    except ValueError as error:
        cut = isinstance(error, json.JSONDecodeError) and _ends_early(arguments)
        call.problem = CUT_OFF if cut else f"The arguments are not valid JSON: {error}. Send the call again."
    return call


def _ends_early(text: str) -> bool:
    try:
        pydantic_core.from_json(text.encode("utf-8", "replace"))
    except ValueError as error:
        return str(error).startswith("EOF")
    return False


def _check(value: object, depth: int) -> None:
    if isinstance(value, float) and value - value != 0:
        raise ValueError("a number is not finite")
    if isinstance(value, (dict, list)):
        if not depth:
            raise ValueError(f"they are nested more than {MAX_ARGUMENT_DEPTH} deep")
        for item in value.values() if isinstance(value, dict) else value:
            _check(item, depth - 1)
