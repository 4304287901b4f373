from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwell import Tool
from stepwell.doctor.definitions import check_definitions
from stepwell.doctor.words import rank_tools
from stepwell.messages import ToolSpec

GOOD = "Look up an order's delivery date."
NO_PARAMETERS = {"type": "object", "properties": {}}


def spec(name="order", description=GOOD, **schema):
    return ToolSpec(name, description, NO_PARAMETERS | schema)


def found(*specs):
    return [(each.tool, each.check) for each in check_definitions(specs) if each.severity != "note"]


def test_ordinary_tools_are_left_alone():
    def add(a: int, b: int):
        """Add two numbers."""

    def multiply(a: int, b: int):
        """Multiply two numbers."""

    def start_server(name: str | None, unit: Literal["C", "F"], tags: list[str]):
        """Start the named game server of this account in the chosen region, wait for it, then report its status."""

    def stop_server(name: str):
        """Stop the named game server of this account in the chosen region, wait for it, then report its status."""

    assert found(*(Tool(each).spec for each in (add, multiply, start_server, stop_server))) == []
    assert found(spec("weather", "查询城市的天气")) == []


@pytest.mark.parametrize("description", ["Get weather.", "Gets the weather", "Does stuff", "TODO", "A helper tool."])
def test_vague_descriptions(description):
    assert found(spec("getWeather", description)) == [("getWeather", "vague-description")]


def test_missing_descriptions_and_types():
    def search(query, data: str):
        pass

    checks = [check for _, check in found(Tool(search).spec)]
    assert checks == ["missing-description", "untyped-parameter", "undescribed-parameter"]


def test_opposite_directions_are_not_duplicates():
    assert found(spec("csv_to_json", "Convert CSV to JSON."), spec("jsonToCsv", "Convert JSON to CSV.")) == []
    assert found(spec("copy_to_pod"), spec("copy_from_pod")) == []
    assert found(spec("csv_to_json"), spec("json_from_csv")) == [("json_from_csv", "near-duplicate")]


def test_near_duplicates():
    assert found(spec("a"), spec("b")) == [("b", "near-duplicate")]
    assert found(spec("get_user", "A customer by id."), spec("fetchUsers", "People who match a filter.")) == [
        ("fetchUsers", "near-duplicate")
    ]


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ({"type": "array", "items": {}}, "not an object"),
        ({"oneOf": []}, "oneOf at the top"),
        ({"properties": {"rows": {"type": "array", "items": {"type": "array"}}}}, "In rows[], an array has no items"),
        ({"properties": {"count": {"type": "int"}}}, "'int' is not a JSON Schema type"),
        ({"properties": {"ids[]": {"type": "string"}}}, "refuses the name 'ids[]'"),
        ({"properties": {"size": {"$ref": "#/$defs/Size"}}}, "points at nothing"),
        ({"properties": {"size": {"type": "string", "required": True}}}, "must be a list"),
        ({"properties": {"size": {"enum": [1, 2]}}}, "Gemini"),
        ({"required": ["size"]}, "required but not defined"),
    ],
)
def test_schemas_that_providers_reject(schema, words):
    (finding,) = [each for each in check_definitions([spec(**schema)]) if each.check == "rejected-schema"]
    assert words in finding.message


def test_a_parameter_named_like_a_keyword_and_a_sound_reference_pass():
    properties = {"type": {"$ref": "#/$defs/a~1b"}, "required": {"type": "boolean"}, "items": {"$ref": "#"}}
    assert found(spec(properties=properties, **{"$defs": {"a/b": {"type": "string"}}})) == []


def test_cost():
    assert found(spec(properties={"country": {"enum": [f"country {n}" for n in range(300)]}})) == [
        ("order", "costly-schema")
    ]
    assert ("", "too-many-tools") in found(*(spec(f"t{n}", f"Item {n} of the list.") for n in range(129)))


KEYS = st.sampled_from(["type", "properties", "items", "required", "enum", "$ref", "anyOf", "description", "$defs"])
LEAVES = st.none() | st.booleans() | st.integers() | st.sampled_from(["array", "object", "#/properties/0"])


@given(
    st.dictionaries(
        KEYS, st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=6)
    )
)
def test_any_json_gives_findings_and_no_crash(schema):
    findings = check_definitions([ToolSpec("t", GOOD, schema)])
    assert schema.get("type") == "object" or any("not an object" in each.message for each in findings)


def test_ranking():
    specs = [spec("send_email", "Send a message."), spec("forecast", "Tomorrow's weather in a city."), spec()]
    ranked = rank_tools("What is the weather in these cities?", specs)
    assert [(each.name, score > 0) for each, score in ranked][:2] == [("forecast", True), ("send_email", False)]
