"""JSON Schema in the short form that models read best."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

Schema = dict[str, Any]

MAX_PROBLEMS_SHOWN = 10
_PLAINER = {
    "missing": "is required",
    "missing_argument": "is required",
    "missing_keyword_only_argument": "is required",
    "unexpected_keyword_argument": "is not a parameter of this tool",
}
_HOLDS_SCHEMAS = ("items", "additionalProperties", "not", "anyOf", "oneOf", "allOf", "prefixItems")


class _Generator(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value

    def bytes_schema(self, schema: core_schema.BytesSchema) -> JsonSchemaValue:
        return {"type": "string", "contentEncoding": "base64"}


def schema_of(adapter: TypeAdapter[Any]) -> Schema:
    """The adapter's schema with no titles, and with `$defs` only for types that are shared or recursive."""
    schema = adapter.json_schema(schema_generator=_Generator)
    definitions: dict[str, Schema] = schema.pop("$defs", {})
    uses: Counter[str] = Counter()

    def count(node: Schema) -> Schema:
        uses[_target(node)] += 1
        return node

    for part in (schema, *definitions.values()):
        rewrite(part, count)
    inlined = {name for name, part in definitions.items() if uses[name] == 1 or "enum" in part}

    def shorten(node: Schema) -> Schema:
        if (name := _target(node)) in inlined:
            del node["$ref"]
            node = rewrite(definitions[name], shorten) | node
        return _shortened(node)

    short = rewrite(schema, shorten)
    if kept := {name: rewrite(part, shorten) for name, part in definitions.items() if name not in inlined}:
        short["$defs"] = kept
    return short


def rewrite(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """A copy of `schema` with `change` applied to every schema in it, innermost first."""
    if isinstance(schema, bool):  # which allows anything, or nothing
        return schema
    node = dict(schema)
    for key in ("properties", "patternProperties"):
        if node.get(key):
            node[key] = {name: rewrite(part, change) for name, part in node[key].items()}
    for key in _HOLDS_SCHEMAS:
        if isinstance(node.get(key), dict):
            node[key] = rewrite(node[key], change)
        elif isinstance(node.get(key), list):
            node[key] = [rewrite(part, change) for part in node[key]]
    return change(node)


def without_null(schema: Schema) -> Schema:
    """`Optional[T]` as plain T, for a parameter that the model can simply leave out."""
    choices = [choice for choice in schema.get("anyOf", ()) if choice != {"type": "null"}]
    if not choices:
        return schema
    rest = {key: value for key, value in schema.items() if key != "anyOf"}
    return (choices[0] if len(choices) == 1 else {"anyOf": choices}) | rest


def explain(error: ValidationError) -> str:
    """A validation error in words that a model can act on."""
    problems = error.errors(include_url=False, include_input=False)
    lines = [
        f"{'.'.join(map(str, problem['loc'])) or 'the value'}: {_PLAINER.get(problem['type'], problem['msg'])}"
        for problem in problems[:MAX_PROBLEMS_SHOWN]
    ]
    if len(problems) > MAX_PROBLEMS_SHOWN:
        lines.append(f"and {len(problems) - MAX_PROBLEMS_SHOWN} more")
    return "; ".join(lines)


def _target(node: Schema) -> str:
    return str(node.get("$ref", "")).removeprefix("#/$defs/")


def _shortened(node: Schema) -> Schema:
    node.pop("title", None)
    node.pop("discriminator", None)  # its mapping points at definitions that may be gone
    if "const" in node:
        node["enum"] = [node.pop("const")]
    if node.get("additionalProperties") is True:
        del node["additionalProperties"]
    return node
