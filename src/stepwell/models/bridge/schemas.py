"""Tools as pydantic-ai's definitions, with schemas in a form that the model's provider accepts."""

import sys

from pydantic_ai.models import Model as SdkModel
from pydantic_ai.tools import ToolDefinition

from stepwell import plain
from stepwell.messages import ToolSpec
from stepwell.models.bridge.kinds import is_a
from stepwell.tools.schema import Schema, rewrite
from stepwell.tools.top_level import COMBINERS, one_object, referred_to

MAX_UNROLLED_DEPTH = 5
MAX_UNROLLED_BYTES = 20_000
_HOLDS_DEFINITIONS = ("$defs", "definitions")


def definition(spec: ToolSpec, name: str, model: SdkModel) -> ToolDefinition:
    key = f"bridge {name}"
    if key not in spec.cache:
        written = plain.wire(spec.parameters)
        schema = plain.loads(written)
        if any(f'"#/{combiner}/'.encode() in written for combiner in COMBINERS):  # these are about to go
            schema = without_references(schema)
        schema = one_object(schema)
        if not _follows_references(model):
            schema = without_references(schema)
        # Strict mode narrows what a schema may hold, and the loop checks the arguments anyway.
        spec.cache[key] = ToolDefinition(
            name=spec.name, description=spec.description or None, parameters_json_schema=schema, strict=False
        )
    made: ToolDefinition = spec.cache[key]
    return made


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


def _follows_references(model: SdkModel) -> bool:
    """Gemini takes references only in some places and loops, and pydantic-ai knows which models take none."""
    transformer = model.profile.get("json_schema_transformer")
    inlines = transformer is not None and transformer({}).prefer_inlined_defs
    return not inlines and not is_a(model, "GoogleModel", "GoogleInteractionsModel")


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
