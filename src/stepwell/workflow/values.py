"""A step's arguments and result as JSON, and back."""

import contextlib
import copy
import dataclasses
import functools
import inspect
import re
import sys
import types
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from typing import Any

import pydantic_core
from pydantic import (
    BaseModel,
    ConfigDict,
    PydanticUserError,
    Secret,
    SecretBytes,
    SecretStr,
    TypeAdapter,
    ValidationError,
)

from stepwell import plain
from stepwell.tools.schema import explain

_CONFIG = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="strings")
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_SCALARS = (str, int, bool, types.NoneType)


def comparable(value: Any) -> Any:
    """JSON data that is the same in every process, so with no set's order and no object's address."""
    if type(value) in _SCALARS:
        return value
    if type(value) is dict and all(type(key) is str for key in value):
        return {key: comparable(item) for key, item in value.items()}
    if isinstance(value, BaseModel):
        value = value.model_dump(by_alias=True, round_trip=True)
    elif _is_record(value):
        value = _fields(value)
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


def own_copy(value: Any) -> Any:
    """Of data. A tool that changed the workflow's own would do so on the first pass only."""
    if type(value) in _SCALARS:
        return value
    if type(value) is dict:
        return {key: own_copy(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(own_copy, value))
    if isinstance(value, dict | list | set | bytearray) or _is_record(value):
        with contextlib.suppress(Exception):
            return copy.deepcopy(value)
    return value


def lost_on_the_way(sent: Any, back: Any) -> str:
    """What JSON could not carry: a secret, or which of several classes a record had."""
    if isinstance(sent, SecretStr | SecretBytes | Secret):
        return "a secret is never stored. Pass it through deps"
    if _is_record(sent):
        if _is_record(back) and type(sent) is not type(back):
            return (
                f"a {type(sent).__name__} would come back as a {type(back).__name__}. "
                "Name each class in the type, and give each a Literal field that tells them apart"
            )
        sent, back = _fields(sent), _fields(back) if _is_record(back) else back
    pairs: Iterable[tuple[Any, Any]] = ()
    if isinstance(sent, Mapping) and isinstance(back, Mapping):
        pairs = ((item, back[key]) for key, item in sent.items() if key in back)
    elif isinstance(sent, list | tuple) and isinstance(back, list | tuple):
        pairs = zip(sent, back, strict=False)
    return next(filter(None, (lost_on_the_way(*pair) for pair in pairs if type(pair[0]) not in _SCALARS)), "")


def identity_of(value: object, names: Mapping[str, Any]) -> str:
    """What tells an agent, or a method's object, from others of its kind in every process. May be empty."""
    if variable := next((name for name, each in list(names.items()) if each is value), ""):
        return variable
    config = getattr(value, "model_config", {}) if isinstance(value, BaseModel) else {}
    frozen = config.get("frozen") or getattr(getattr(value, "__dataclass_params__", None), "frozen", False)
    return f"{type(value).__name__} {plain.digest(comparable(value))}" if frozen else ""


def _is_record(value: object) -> bool:
    return isinstance(value, BaseModel) or (dataclasses.is_dataclass(value) and not isinstance(value, type))


def _fields(record: Any) -> dict[str, Any]:
    if isinstance(record, BaseModel):
        return dict(record)
    return {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}


def _classes_in(hint: Any) -> Iterator[type]:
    if typing.get_origin(hint) is typing.Annotated:
        yield from _classes_in(typing.get_args(hint)[0])
    elif typing.get_origin(hint) in (typing.Union, types.UnionType):
        for choice in typing.get_args(hint):
            yield from _classes_in(choice)
    elif isinstance(hint, type) and (issubclass(hint, BaseModel) or dataclasses.is_dataclass(hint)):
        yield hint
        for below in type.__subclasses__(hint):
            yield from _classes_in(below)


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

    def narrowed_by(self, value: Any) -> str:
        """The name of the value's class, if that is only one of those that the type allows."""
        is_one_of_several = type(value) is not self._hint and _is_record(value)
        return type(value).__qualname__ if is_one_of_several and type(value) in _classes_in(self._hint) else ""

    def narrowed_to(self, name: str) -> "Shape":
        if not name:
            return self
        if found := [kind for kind in _classes_in(self._hint) if kind.__qualname__ == name]:
            return shape_of(found[-1])
        raise ValueError(f"it is a {name}")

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
            raise ValueError(f"a {type(value).__name__} has no JSON form. Use JSON types or models") from None

    def check_round_trip(self, value: Any, text: str, is_json: bool) -> None:
        if type(value) not in _SCALARS:
            try:
                back = self.load(text, is_json)
            except ValueError:
                return  # it is kept for code with the right type
            if lost := lost_on_the_way(value, back):
                raise ValueError(lost)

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


def is_plain(value: object, depth: int = 20) -> bool:
    if type(value) is list:
        return depth > 0 and all(is_plain(item, depth - 1) for item in value)
    if type(value) is dict:
        return depth > 0 and all(type(key) is str and is_plain(item, depth - 1) for key, item in value.items())
    return type(value) in _SCALARS or (type(value) is float and value - value == 0)
