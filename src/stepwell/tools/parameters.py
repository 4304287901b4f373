"""A function's parameters: their schema, and a model's arguments checked against them."""

import functools
import inspect
import math
import re
import sys
import types
import typing
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import fields, is_dataclass
from inspect import Parameter
from typing import Any

from pydantic import BaseModel, ConfigDict, PydanticUserError, TypeAdapter, ValidationError

from stepwell import plain
from stepwell.errors import ToolError, UsageError
from stepwell.tools.context import ToolContext
from stepwell.tools.schema import Schema, explain, schema_of, without_null

# NaN compares false with everything, so it would slip past an approval rule such as `amount > 100`.
_CONFIG = ConfigDict(allow_inf_nan=False, val_json_bytes="base64")
_SPELLS_NON_FINITE = re.compile(rb'"\s*[-+]?(nan|inf|infinity|[\d._]+e\+?\d{3,})\s*"', re.IGNORECASE)


class Parameters:
    """`schema` comes from the type hints, unless one is given: then only names are checked here."""

    def __init__(
        self, function: Callable[..., Any], descriptions: Mapping[str, str], schema: Schema | None = None
    ) -> None:
        self._function = function
        self._all = list(inspect.signature(function).parameters.values())
        if self._all and self._all[0].name in ("self", "cls") and self._all[0].annotation is Parameter.empty:
            del self._all[0]  # a method that is not yet bound
        hints = {item.name: self._hint(item) for item in self._all}
        self._context = next((name for name, hint in hints.items() if _is_context(hint)), None)
        self.takes_context = self._context is not None
        asked = [
            item.replace(annotation=hints[item.name])
            for item in self._all
            if item.name != self._context and item.kind is not Parameter.VAR_POSITIONAL
        ]
        self._takes_any_name = any(item.kind is Parameter.VAR_KEYWORD for item in asked)
        self._adapter: TypeAdapter[Any] | None = None
        if schema is None:
            self._adapter, schema = self._derive(asked)
        properties = {
            name: _described(part, descriptions.get(name)) for name, part in (schema.get("properties") or {}).items()
        }
        self.schema: Schema = {"type": "object"} | schema | {"properties": properties}

    def validate(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments as the Python values that the function declares, or a `ToolError`."""
        if self._adapter is not None:
            try:
                values = dict(self._adapter.validate_json(text := plain.wire(arguments)))
            except ValidationError as error:
                raise ToolError(explain(error)) from error
            if _SPELLS_NON_FINITE.search(text) and _holds_non_finite(values):  # a nested model has its own config
                raise ToolError("every number must be finite")
            return values
        problems = [f"{name}: is required" for name in self.schema.get("required") or () if name not in arguments]
        if self.schema.get("additionalProperties") is False or not self._takes_any_name:
            unknown = [name for name in arguments if name not in self.schema["properties"]]
            problems += [f"{name}: is not a parameter of this tool" for name in unknown]
        if problems:
            raise ToolError("; ".join(problems))
        return dict(plain.loads(plain.dumps(arguments)))  # a copy, so that a tool cannot change the history

    def bind(self, values: Mapping[str, Any], context: ToolContext[Any] | None) -> tuple[list[Any], dict[str, Any]]:
        """Positional and keyword arguments for the function."""
        positional, named = [], dict(values)
        for item in self._all:
            if item.kind is Parameter.POSITIONAL_ONLY:
                positional.append(context if item.name == self._context else named.pop(item.name, item.default))
            elif item.name == self._context:
                named[item.name] = context
        return positional, named

    def named(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments of a call from Python, by name. Raises `TypeError` as the function would."""
        if not kwargs and self._plain_names is not None and len(args) == len(self._plain_names):
            return dict(zip(self._plain_names, args, strict=True))
        if any(item.kind is Parameter.VAR_POSITIONAL for item in self._all) and self._adapter is not None:
            raise UsageError("A step's arguments are recorded by name, so its function cannot take *args. Take a list.")
        if args and self._takes_any_name and len(self._signature.parameters) == 1:  # known only by its schema
            return dict(zip(self.schema["properties"], args, strict=False)) | dict(kwargs)
        given = self._signature.bind(*args, **kwargs).arguments
        rest = next((item.name for item in self._all if item.kind is Parameter.VAR_KEYWORD), "")
        return {name: value for name, value in given.items() if name != rest} | dict(given.get(rest, {}))

    @functools.cached_property
    def defaults(self) -> dict[str, Any]:
        given = {item.name: item.default for item in self._signature.parameters.values()}
        return {name: value for name, value in given.items() if value is not Parameter.empty}

    @functools.cached_property
    def _plain_names(self) -> list[str] | None:
        is_plain = all(item.kind is Parameter.POSITIONAL_OR_KEYWORD for item in self._all)
        return list(self._signature.parameters) if is_plain else None

    @functools.cached_property
    def _signature(self) -> inspect.Signature:
        asked = [item for item in self._all if item.name != self._context and item.kind is not item.VAR_POSITIONAL]
        return inspect.Signature(asked)

    def unusable_hint(self, parameter: Parameter, why: str) -> Any:
        """Called for a hint that cannot be resolved or has no JSON form."""
        name = getattr(self._function, "__name__", "the tool")
        raise UsageError(
            f"Parameter {parameter.name!r} of {name} {why}. Use JSON types, enums, dates, dataclasses or "
            "pydantic models, defined at the top of the module. Pass other objects through ToolContext.deps."
        )

    def missing_hint(self, parameter: Parameter) -> Any:
        return Any

    def _hint(self, parameter: Parameter) -> Any:
        if parameter.annotation is Parameter.empty:
            return self.missing_hint(parameter)
        if type(parameter.annotation) is type:
            return parameter.annotation
        source = inspect.unwrap(getattr(self._function, "func", self._function))
        names = getattr(source, "__globals__", None) or vars(sys.modules[source.__module__])
        holder = types.SimpleNamespace(__annotations__={"hint": parameter.annotation})
        try:
            return typing.get_type_hints(holder, names, include_extras=True)["hint"]
        except (NameError, AttributeError, SyntaxError, TypeError) as error:
            return self.unusable_hint(parameter, f"has a type that cannot be resolved ({error})")

    def _derive(self, asked: list[Parameter]) -> tuple[TypeAdapter[Any], Schema]:
        try:
            return _adapter_and_schema(asked)
        except PydanticUserError:
            return _adapter_and_schema([self._usable(item) for item in asked])

    def _usable(self, parameter: Parameter) -> Parameter:
        try:
            _adapter_and_schema([parameter])
        except PydanticUserError as error:
            why = f"cannot be written as JSON ({error.message.splitlines()[0].split('. ')[0]})"
            return parameter.replace(annotation=self.unusable_hint(parameter, why))
        return parameter


def _described(part: Schema | bool, description: str | None) -> Schema | bool:
    part = {} if part is True else part
    return part | {"description": description} if description and isinstance(part, dict) else part


def _adapter_and_schema(asked: list[Parameter]) -> tuple[TypeAdapter[Any], Schema]:
    optional = [
        item.name
        for item in asked
        if item.default is Parameter.empty and item.kind is not item.VAR_KEYWORD and _allows_none(item.annotation)
    ]

    def collect(**values: Any) -> dict[str, Any]:
        return values

    by_name = [
        item
        if item.kind is Parameter.VAR_KEYWORD
        else item.replace(kind=Parameter.KEYWORD_ONLY, default=None if item.name in optional else item.default)
        for item in asked
    ]
    collect.__signature__ = inspect.Signature(by_name)  # type: ignore[attr-defined]
    collect.__annotations__ = {item.name: item.annotation for item in by_name}
    adapter: TypeAdapter[Any] = TypeAdapter(typing.cast(Any, collect), config=_CONFIG)
    schema = schema_of(adapter)
    schema.pop("additionalProperties", None)
    for name, part in schema["properties"].items():
        if name in optional:
            part.pop("default", None)
        if name not in schema.get("required", ()):
            schema["properties"][name] = without_null(part)
    return adapter, schema


def _holds_non_finite(value: object) -> bool:
    if isinstance(value, float):
        return not math.isfinite(value)
    if isinstance(value, BaseModel):
        value = dict(value)
    elif is_dataclass(value):
        value = [getattr(value, field.name) for field in fields(value)]
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple | Set) else ()
    return any(map(_holds_non_finite, items))


def _choices(hint: Any) -> tuple[Any, ...]:
    if typing.get_origin(hint) is typing.Annotated:
        return _choices(typing.get_args(hint)[0])
    return typing.get_args(hint) if typing.get_origin(hint) in (typing.Union, types.UnionType) else (hint,)


def _allows_none(hint: Any) -> bool:
    return types.NoneType in _choices(hint)


def _is_context(hint: Any) -> bool:
    return any((typing.get_origin(choice) or choice) is ToolContext for choice in _choices(hint))
