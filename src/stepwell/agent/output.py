"""Typed output. The model gives it by calling a tool, which works with every provider and dialect."""

import copy
import functools
import itertools
import json
import re
from collections.abc import Callable
from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from stepwell import plain
from stepwell.errors import ToolError, UsageError
from stepwell.tools.schema import MAX_PROBLEMS_SHOWN, explain, schema_of
from stepwell.tools.tool import AnyTool, Tool

OUTPUT_TOOL = "final_result"
_FENCED = re.compile(r"\s*```(?:json)?\s*(.*?)```\s*", re.DOTALL)


class TypedOutput:
    def __init__(self, kind: Any) -> None:
        try:
            self._adapter: TypeAdapter[Any] = TypeAdapter(Any if isinstance(kind, dict) else kind)
            schema = copy.deepcopy(kind) if isinstance(kind, dict) else schema_of(self._adapter)
        except PydanticUserError as error:
            raise UsageError(
                f"output_type {kind!r} has no JSON form. Use JSON types, a dataclass, a pydantic model or a schema."
            ) from error
        self._problems = _checker(kind) if isinstance(kind, dict) else None
        schema.pop("$schema", None)
        # A tool's arguments must be an object with names.
        self._wrapped = not schema.get("properties") or schema.get("type", "object") != "object"
        if self._wrapped:
            definitions = {name: schema.pop(name) for name in ("$defs", "definitions") if name in schema}
            schema = {"type": "object", "properties": {"response": schema}, "required": ["response"]} | definitions
        self.tool: AnyTool = Tool(
            self._receive,
            name=OUTPUT_TOOL,
            description="Give your final answer by calling this tool. It ends the task.",
            effect="read",
            task="exit",
            parameters=schema,
        )

    def from_json(self, data: Any) -> Any:
        if self._problems and (problems := self._problems(data)):
            raise ToolError(f"The answer is not valid: {problems}. Call {OUTPUT_TOOL} with it fixed.")
        try:
            return self._adapter.validate_json(plain.wire(data), by_alias=True, by_name=True)
        except ValidationError as error:
            raise ToolError(f"The answer is not valid: {explain(error)}. Call {OUTPUT_TOOL} with it fixed.") from error

    def from_text(self, text: str) -> Any:
        """A model that writes the JSON as text, and calls nothing, has still answered."""
        fenced = _FENCED.fullmatch(text)
        try:
            data = plain.as_json(plain.loads(fenced[1] if fenced else text))
        except ValueError:
            try:
                return self.from_json(text.strip())
            except ToolError:
                raise ToolError(f"Give the answer by calling the {OUTPUT_TOOL} tool.") from None
        if self._wrapped and isinstance(data, dict) and data.keys() == {"response"}:
            data = data["response"]
        return self.from_json(data)

    def to_json(self, value: Any) -> Any:
        return plain.as_json(
            self._adapter.dump_python(value, mode="json", by_alias=True, round_trip=True, warnings=False)
        )

    async def _receive(self, /, **arguments: Any) -> Any:
        data = arguments["response"] if self._wrapped else arguments
        self.from_json(data)
        return data


def _checker(schema: dict[str, Any]) -> Callable[[Any], str]:
    """For a JSON Schema: a function that says what is wrong with a value. Nothing is ever fetched."""
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry

    try:
        kind = validators.validator_for(schema, Draft202012Validator) if "$schema" in schema else Draft202012Validator
        kind.check_schema(schema)
    except (SchemaError, TypeError, AttributeError) as error:
        where = f"at {error.json_path}, {error.message}" if isinstance(error, SchemaError) else "$schema is no URL"
        raise UsageError(f"output_type is not a JSON Schema: {where}. Correct it.") from error
    _check_references(schema)
    validator = kind(schema, registry=Registry())

    def problems(data: Any) -> str:
        found = itertools.islice(validator.iter_errors(data), MAX_PROBLEMS_SHOWN)
        return "; ".join(f"{'.'.join(map(str, each.path)) or 'the value'}: {each.message[-300:]}" for each in found)

    return problems


def _check_references(schema: dict[str, Any]) -> None:
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    root = DRAFT202012.create_resource(schema)
    waiting = [(root, Registry().resolver_with_root(root))]
    for resource, resolver in waiting:
        if isinstance(resource.contents, dict):
            try:
                resolver.lookup(target := resource.contents.get("$ref", "#"))
            except Unresolvable:
                raise UsageError(f"output_type refers to {target}, which it lacks. Define it under $defs.") from None
            parts = [each for each in resource.subresources() if isinstance(each.contents, dict)]
            waiting += [(each, resolver.in_subresource(each)) for each in parts]


_cached = functools.lru_cache(maxsize=64)(TypedOutput)


@functools.lru_cache(maxsize=64)
def _of_schema(text: str) -> TypedOutput:
    return TypedOutput(json.loads(text))


def typed_output(kind: Any) -> TypedOutput | None:
    if kind is str or kind is None:
        return None
    if isinstance(kind, dict):
        return _of_schema(json.dumps(kind, default=repr))
    try:
        hash(kind)
    except TypeError:
        return TypedOutput(kind)
    return _cached(kind)
