"""A step's arguments, result and error as JSON, and back."""

import contextlib
import dataclasses
import functools
import inspect
import re
import sys
import types
import typing
from collections.abc import Callable, Iterator, Mapping, Set
from typing import Any

import pydantic_core
from pydantic import BaseModel, ConfigDict, PydanticUserError, TypeAdapter, ValidationError

from stepwell import plain
from stepwell.errors import StepwellError, ToolError
from stepwell.tools.schema import explain

_CONFIG = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="strings")
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_PRIVATE = re.compile(r"^_|key|token|secret|password|auth|header", re.IGNORECASE)
_OS_ERROR_FIELDS = ("errno", "strerror", "filename", "filename2")
_SCALARS = (str, int, bool, types.NoneType)


class Denied(StepwellError):
    """Raised by a step that a person denied. The message holds their reason."""


def comparable(value: Any) -> Any:
    """JSON data that is the same in every process, so with no set's order and no object's address."""
    if type(value) in _SCALARS:
        return value
    if isinstance(value, BaseModel):
        value = value.model_dump(by_alias=True, round_trip=True)
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {plain.as_text(comparable(key)): comparable(item) for key, item in value.items()}
    if isinstance(value, Set):
        return sorted(map(comparable, value), key=plain.dumps)
    if isinstance(value, list | tuple):
        return list(map(comparable, value))
    if isinstance(value, bytes | bytearray):
        return pydantic_core.to_jsonable_python(value, bytes_mode="base64")
    if isinstance(value, Iterator):  # reading it would use it up
        return f"<{type(value).__name__}>"
    data = plain.as_json(value)
    return _ADDRESS.sub("", data) if isinstance(data, str) and not isinstance(value, str) else data


def return_hint(function: Callable[..., Any]) -> Any:
    """`Any` if there is none. Raises `NameError` for one that cannot be resolved."""
    source = inspect.unwrap(getattr(function, "func", function))
    hint = getattr(source, "__annotations__", {}).get("return", Any)
    if type(hint) is type or hint is Any:
        return hint
    names = getattr(source, "__globals__", None) or vars(sys.modules[source.__module__])
    holder = types.SimpleNamespace(__annotations__={"hint": hint})
    return typing.get_type_hints(holder, names, include_extras=True)["hint"]


class Shape:
    """A type, as the way to store a value and to get it back. Each method raises `ValueError` with the reason."""

    def __init__(self, hint: Any) -> None:
        self._hint = hint
        try:
            # In a tuple, since a model or a dataclass alone takes no config.
            self._adapter: TypeAdapter[Any] = TypeAdapter(tuple[hint], config=_CONFIG)
        except PydanticUserError:
            raise ValueError(f"{hint!r} has no JSON form") from None

    def store(self, value: Any) -> tuple[str, bool]:
        """The text, and whether that is JSON. What does not fit the type is stored all the same."""
        if type(value) is str:
            return value, False
        try:
            return self._adapter.dump_json((value,), by_alias=True, round_trip=True, warnings=False)[
                1:-1
            ].decode(), True
        except (pydantic_core.PydanticSerializationError, UnicodeEncodeError) as error:
            if "surrogate" in str(error):
                return plain.dumps(comparable(value)), True
            raise ValueError(f"a {type(value).__name__} has no JSON form") from None

    def load(self, text: str, is_json: bool) -> Any:
        if self._hint is Any or (self._hint is str and not is_json):
            return plain.loads(text) if is_json else text
        try:
            try:
                data = f"[{text if is_json else plain.dumps(text)}]"
                return self._adapter.validate_json(data, by_alias=True, by_name=True)[0]
            except ValidationError as error:
                if error.errors()[0]["type"] != "json_invalid":
                    raise
                return self._adapter.validate_python((plain.loads(text) if is_json else text,))[0]  # lone surrogates
        except ValidationError as error:
            raise ValueError(re.sub(r"(^|; )0(: |\.)", r"\1", explain(error))) from None

    def is_json(self, typed: str) -> bool:
        """How to read what a person gave, which may be JSON or bare text."""
        readings = [False]
        with contextlib.suppress(ValueError):
            plain.dumps(plain.loads(typed))
            readings = [False] if self._hint is str else [True, False]
        problems = []
        for is_json in readings:
            try:
                self.load(typed, is_json)
            except ValueError as error:
                problems.append(error)
            else:
                return is_json
        raise problems[0]


_shapes = functools.lru_cache(maxsize=1024)(Shape)


def shape_of(hint: Any) -> Shape:
    try:
        hash(hint)
    except TypeError:
        return Shape(hint)
    return _shapes(hint)


def error_record(error: BaseException) -> dict[str, Any]:
    fields = {name: getattr(error, name) for name in _OS_ERROR_FIELDS} if isinstance(error, OSError) else {}
    named = {name: value for name, value in fields.items() if value is not None} | vars(error)
    kinds = [kind for kind in type(error).__mro__ if issubclass(kind, Exception)]
    return {
        "classes": [f"{kind.__module__}:{kind.__qualname__}" for kind in kinds],
        "message": str(error),
        "args": list(error.args) if _is_plain(list(error.args)) else [str(error)],
        "attributes": {name: value for name, value in named.items() if _is_plain(value) and not _PRIVATE.search(name)},
    }


def error_from(record: Mapping[str, Any]) -> Exception:
    """The recorded error, of the nearest class that is loaded. No module is imported and no constructor run."""
    known, message = list(_subclasses(Exception)), str(record["message"])
    for path in record["classes"]:
        module, _, name = path.partition(":")
        # A script's module is __main__ in one process and has its file's name in the next.
        named = [kind for kind in known if kind.__qualname__ == name]
        for kind in [kind for kind in reversed(named) if kind.__module__ == module] or named:
            with contextlib.suppress(Exception):
                return _rebuilt(kind, record, message)
    return ToolError(message)


def _rebuilt(kind: type[Exception], record: Mapping[str, Any], message: str) -> Exception:
    with contextlib.suppress(Exception):
        if str(error := _instance(kind, record)) == message:
            return error
    members = {"__str__": lambda _: message, "__module__": kind.__module__, "__qualname__": kind.__qualname__}
    return _instance(type(kind.__name__, (kind,), members | {"_rebuilt": True}), record)


def _instance(kind: type[Exception], record: Mapping[str, Any]) -> Exception:
    if issubclass(kind, BaseExceptionGroup):
        raise TypeError("its members are not recorded")
    error = (OSError if issubclass(kind, OSError) else Exception).__new__(kind)
    error.args = tuple(record["args"])
    for name, value in record["attributes"].items():
        if not name.startswith("_"):
            object.__setattr__(error, name, value)
    return error


def _subclasses(kind: type[Exception]) -> Iterator[type[Exception]]:
    if "_rebuilt" not in vars(kind):
        yield kind
        for below in type.__subclasses__(kind):
            yield from _subclasses(below)


def _is_plain(value: object, depth: int = 20) -> bool:
    if type(value) is list:
        return depth > 0 and all(_is_plain(item, depth - 1) for item in value)
    if type(value) is dict:
        return depth > 0 and all(type(key) is str and _is_plain(item, depth - 1) for key, item in value.items())
    return type(value) in _SCALARS or (type(value) is float and value - value == 0)
