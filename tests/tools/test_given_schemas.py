"""Schemas that come from elsewhere use more of JSON Schema than those made from type hints."""

import pytest

from stepwell import Agent, Tool
from stepwell.tools.references import without_references
from tests.support.tools import results

TEXT = {"type": "string"}
EITHER = {
    "oneOf": [
        {"properties": {"a": TEXT, "b": TEXT}, "required": ["a", "b"]},
        {"properties": {"a": TEXT, "c": {"$ref": "#/oneOf/0/properties/b"}}, "required": ["a"]},
    ]
}


def take(**values):
    """Take.

    Args:
        a: The first.
    """
    return values["a"]


@pytest.mark.parametrize("dialect", ["native", "json", "xml", "lines"])
@pytest.mark.parametrize(
    "schema", [{"properties": None, "required": None}, {"properties": {"a": True, "b": False, "c": True}}, EITHER]
)
async def test_an_unusual_schema_can_be_offered(server, schema, dialect):
    server.script = ["Done."]
    assert (await Agent(tools=[Tool(take, parameters=schema)], dialect=dialect).run("go")).output == "Done."
    assert "#/oneOf" not in str(without_references(schema))


@pytest.mark.parametrize("schema", [{"properties": None, "required": None}, {"properties": {"a": True}}, EITHER])
async def test_it_is_sent_as_one_object_and_can_be_called(server, schema):
    server.script = [("take", {"a": "x"}), "Done."]
    run = await Agent(tools=[Tool(take, parameters=schema)]).run("go")
    assert results(run) == ["x"]
    if schema is EITHER:
        sent = server.requests[0]["tools"][0]["function"]["parameters"]
        assert sent == {"type": "object", "properties": dict.fromkeys("abc", TEXT), "required": ["a"]}
