"""Raw text as the value that a tool's schema asks for, and back."""

import json
import re
from collections.abc import Callable
from typing import Any

from stepwell import plain
from stepwell.messages import Call, ToolSpec
from stepwell.tools.references import referred_to
from stepwell.tools.top_level import one_object

_KINDS: dict[type, str] = {
    str: "string",
    bool: "boolean",
    int: "number",
    float: "number",
    list: "array",
    dict: "object",
    type(None): "null",
}
_ANY = frozenset(_KINDS.values())
_TEXT = frozenset({"string"})
_WORDS = {"true": True, "false": False, "null": None, "none": None}
_SMALL_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_NOT_JSON = object()

spaced_json = json.JSONEncoder(ensure_ascii=False).encode
"""With a space after each comma and colon, as models are used to."""


def schema_of(tool: ToolSpec) -> dict[str, Any]:
    """Its parameters under `properties`, even where the schema reaches them by a reference or by alternatives."""
    if "one object" not in tool.cache:
        tool.cache["one object"] = one_object(tool.parameters)
    schema: dict[str, Any] = tool.cache["one object"]
    return schema


def typed(tool: ToolSpec | None, name: str, text: str) -> Any:
    """Text that does not fit the schema stays text, so that validation tells the model what is wrong."""
    kinds = _kinds_of(tool, name)
    if kinds == _TEXT:
        return text
    bare = text.strip()
    value = _parsed(bare)
    if value is _NOT_JSON or (kind := _KINDS[type(value)]) == "string":
        return text
    if "string" not in kinds:
        return value
    # Where text will do as well, nothing may be lost: 1.10 stays a version number.
    return value if kind in kinds and (kind in ("array", "object") or spaced_json(value) == bare) else text


def raw_values(call: Call, tool: ToolSpec | None, is_writable: Callable[[str], object]) -> dict[str, str] | None:
    """Each argument as raw text, or None if a name cannot be written or a value would read back as another."""
    written = {}
    for name, value in call.arguments.items():
        text = written[name] = value if isinstance(value, str) else spaced_json(value)
        if not is_writable(name) or isinstance(typed(tool, name, text), str) != isinstance(value, str):
            return None
    return written


def json_body(value: object) -> str:
    """JSON in which no closing tag stands."""
    return spaced_json(value).replace("</", "<\\/").encode("utf-8", "backslashreplace").decode()


def _parsed(text: str) -> Any:
    if _SMALL_INTEGER.fullmatch(text):
        return int(text)
    if len(text) <= len("false") and text.lower() in _WORDS:
        return _WORDS[text.lower()]
    try:
        value = plain.loads(text)
    except ValueError:
        return _NOT_JSON
    # The limits on depth and on numbers are those of a native call.
    return _NOT_JSON if plain.parse_call("", f'{{"":{text}}}').problem else value


def _kinds_of(tool: ToolSpec | None, name: str) -> frozenset[str]:
    if tool is None:
        return _ANY
    if "kinds" not in tool.cache:
        root, top = tool.parameters, schema_of(tool)
        declared = {key: _kinds(part, root, set()) for key, part in top["properties"].items()}
        tool.cache["kinds"] = declared, _kinds(top.get("additionalProperties"), root, set())
    declared, others = tool.cache["kinds"]
    kinds: frozenset[str] = declared.get(name, others)
    return kinds


def _kinds(schema: Any, root: dict[str, Any], followed: set[str]) -> frozenset[str]:
    if not isinstance(schema, dict):
        return _ANY
    if named := schema.get("type"):
        names = [named] if isinstance(named, str) else named
        kinds = {"number" if name == "integer" else name for name in names}
        return frozenset(kinds | {"null"} if schema.get("nullable") else kinds)
    if "enum" in schema or "const" in schema:
        return frozenset(_KINDS[type(value)] for value in schema.get("enum", [schema.get("const")]))
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return frozenset().union(*(_kinds(choice, root, followed) for choice in choices))
    if parts := schema.get("allOf"):
        return _ANY.intersection(*(_kinds(part, root, followed) for part in parts))
    if (reference := schema.get("$ref")) and reference not in followed:
        return _kinds(referred_to(root, reference), root, followed | {reference})
    return _ANY
