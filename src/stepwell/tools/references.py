"""Following a schema's `$ref`s, and writing them out."""

import sys
from typing import Any

from stepwell import plain
from stepwell.tools.schema import Schema, rewrite

MAX_UNROLLED_DEPTH = 5
MAX_UNROLLED_BYTES = 20_000
_HOLDS_DEFINITIONS = ("$defs", "definitions")


def referred_to(root: Schema, reference: object) -> Schema | None:
    if not isinstance(reference, str) or not reference.startswith("#"):
        return None
    node: Any = root
    for step in reference.split("/")[1:]:
        if isinstance(node, list):
            node = dict(enumerate(node)).get(int(step)) if step.isdecimal() else None
        else:
            node = node.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(node, dict) else None
    return node if isinstance(node, dict) else None


def without_references(schema: Schema) -> Schema:
    """Recursion is written out as deep as the limits allow, and below that left open."""
    if not _is_recursive(schema):
        return _written_out(schema, schema, sys.maxsize)
    best = _written_out(schema, schema, 1)
    for depth in range(2, MAX_UNROLLED_DEPTH + 1):
        deeper = _written_out(schema, schema, depth)
        if len(plain.dumps(deeper)) > MAX_UNROLLED_BYTES:
            break
        best = deeper
    return best


def _written_out(part: Schema, root: Schema, depth: int) -> Schema:
    def replace(node: Schema) -> Schema:
        if (target := referred_to(root, reference := node.get("$ref"))) is None:
            return node
        del node["$ref"]
        if depth:
            return _written_out(target, root, depth - 1) | node
        named = str(reference).rpartition("/")[2].strip("#") or "value"
        left_open = {"description": f"Another {named}, of the same form as the one that holds it."}
        return ({"type": "object"} if target.get("type") == "object" else {}) | left_open | node

    return rewrite(_without_definitions(part), replace)


def _is_recursive(schema: Schema) -> bool:
    finished: set[str] = set()

    def loops(part: Schema, above: frozenset[str]) -> bool:
        for reference in _references(part):
            target = None if reference in finished else referred_to(schema, reference)
            if reference in above or (target and loops(target, above | {reference})):
                return True
            finished.add(reference)
        return False

    return loops(schema, frozenset("#"))


def _references(part: Schema) -> list[str]:
    found: list[str] = []

    def note(node: Schema) -> Schema:
        if isinstance(node.get("$ref"), str):
            found.append(node["$ref"])
        return node

    rewrite(part, note)
    return found


def _without_definitions(schema: Schema) -> Schema:
    return {key: value for key, value in schema.items() if key not in _HOLDS_DEFINITIONS}
