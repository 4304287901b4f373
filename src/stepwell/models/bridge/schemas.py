"""Tools as pydantic-ai's definitions, with schemas in a form that the model's provider accepts."""

from pydantic_ai.models import Model as SdkModel
from pydantic_ai.tools import ToolDefinition

from stepwell import plain
from stepwell.messages import ToolSpec
from stepwell.models.bridge.kinds import is_a
from stepwell.tools.references import without_references
from stepwell.tools.top_level import one_object


def definition(spec: ToolSpec, name: str, model: SdkModel) -> ToolDefinition:
    key = f"bridge {name}"
    if key not in spec.cache:
        schema = one_object(plain.loads(plain.wire(spec.parameters)))
        if not _follows_references(model):
            schema = without_references(schema)
        # Strict mode narrows what a schema may hold, and the loop checks the arguments anyway.
        spec.cache[key] = ToolDefinition(
            name=spec.name, description=spec.description or None, parameters_json_schema=schema, strict=False
        )
    made: ToolDefinition = spec.cache[key]
    return made


def _follows_references(model: SdkModel) -> bool:
    """Gemini takes references only in some places and loops, and pydantic-ai knows which models take none."""
    transformer = model.profile.get("json_schema_transformer")
    inlines = transformer is not None and transformer({}).prefer_inlined_defs
    return not inlines and not is_a(model, "GoogleModel", "GoogleInteractionsModel")
