"""Schemas from type hints and docstrings, in the plain form that ninetrix gives."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from stepwell.tools.docstring import Docstring
from stepwell.tools.parameters import Parameters
from stepwell.tools.schema import Schema, rewrite, without_null


class LenientParameters(Parameters):
    """A parameter whose type is missing or unknown is text."""

    def missing_hint(self, parameter: inspect.Parameter) -> Any:
        return Any if parameter.kind is parameter.VAR_KEYWORD else str

    def unusable_hint(self, parameter: inspect.Parameter, why: str) -> Any:
        return str


def type_to_json_schema(annotation: Any) -> Schema:
    def holder(value: Any) -> None: ...

    holder.__annotations__ = {} if annotation is None else {"value": annotation}
    schema = build_parameters_schema(holder, {})
    return dict(schema["properties"]["value"]) | ({"$defs": schema["$defs"]} if "$defs" in schema else {})


def parse_docstring(docstring: str | None) -> tuple[str, dict[str, str]]:
    parsed = Docstring.parse(docstring)
    return " ".join(parsed.summary.split()), parsed.parameters


def build_parameters_schema(fn: Callable[..., Any], param_docs: Mapping[str, str] | None = None) -> Schema:
    return rewrite(LenientParameters(fn, param_docs or {}).schema, _plain)


def _plain(node: Schema) -> Schema:
    if len(node.get("prefixItems", ())) == 1:
        node = {"type": "array", "items": node["prefixItems"][0]} | {
            key: node[key] for key in ("description", "default") if key in node
        }
    dropped = ("uniqueItems", "additionalProperties", "propertyNames", *(() if node.get("items") else ("items",)))
    return without_null({key: value for key, value in node.items() if key not in dropped})
