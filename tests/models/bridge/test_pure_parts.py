"""The parts that do no I/O: deltas, what is stored of a response, and schemas."""

import json

from hypothesis import given
from hypothesis import strategies as st
from pydantic_ai import messages as sdk

from stepwell import Message, plain
from stepwell.events import ArgumentText, Discard, Text, ToolName
from stepwell.models.bridge.history import sdk_messages
from stepwell.models.bridge.replies import Deltas, reply_of
from stepwell.tools.references import MAX_UNROLLED_BYTES, without_references

DETAILS = st.none() | st.fixed_dictionaries({"thought_signature": st.text()})
PARTS = st.one_of(
    st.builds(sdk.TextPart, st.text().filter(str.strip), provider_name=st.just("p"), provider_details=DETAILS),
    st.builds(sdk.ThinkingPart, st.text(), signature=st.none() | st.text(), provider_name=st.just("p")),
    st.builds(
        sdk.ToolCallPart,
        st.just("add"),
        st.dictionaries(st.text(), st.integers(), max_size=2),
        st.text(min_size=1),
        provider_name=st.just("p"),
        provider_details=DETAILS,
    ),
)


def sent_back(reply, signed):
    message = Message("assistant", reply.text, (), reply.calls, reply.reasoning, signed, reply.model)
    return sdk_messages([message], reply.model)[0].parts


@given(st.lists(PARTS, min_size=1, max_size=6).filter(lambda parts: parts[-1].part_kind != "thinking"))
def test_any_response_goes_back_as_it_came(parts):
    reply = reply_of(sdk.ModelResponse(parts), "p:m")
    assert sent_back(reply, json.loads(plain.dumps(reply.signed))) == parts


def test_signed_data_that_cannot_be_read_is_left_out():
    reply = reply_of(sdk.ModelResponse([sdk.ThinkingPart("Hm."), sdk.TextPart("Hi.")]), "p:m")
    for signed in ({}, {"response": 5}, {"response": {"parts": [{"part_kind": "unheard of"}]}}):
        assert sent_back(reply, signed) == [sdk.TextPart("Hi.")]


def test_a_part_that_the_provider_replaces_is_taken_back():
    deltas = Deltas()
    deltas.of(sdk.PartStartEvent(index=0, part=sdk.TextPart("Adding.")))
    deltas.of(sdk.PartStartEvent(index=1, part=sdk.ToolCallPart("add", '{"a":')))
    assert deltas.of(sdk.PartStartEvent(index=1, part=sdk.ToolCallPart("add", '{"a":1'))) == [ArgumentText(0, "1")]
    again = deltas.of(sdk.PartStartEvent(index=1, part=sdk.ToolCallPart("add", '{"b":2}')))
    assert again == [Discard(), Text("Adding."), ToolName(0, "add"), ArgumentText(0, '{"b":2}')]


def test_references_with_no_loop_are_written_out_in_full():
    chain = {f"T{n}": {"type": "array", "items": {"$ref": f"#/definitions/T{n + 1}"}} for n in range(9)}
    schema = {
        "properties": {"a": {"$ref": "#/definitions/T0", "description": "Mine."}, "b": {"$ref": "#/properties/a"}}
    }
    written = without_references(schema | {"definitions": chain | {"T9": {"type": "string"}}})
    assert json.dumps(written).count('"array"') == 18
    assert json.dumps(written).count('"string"') == 2
    assert written["properties"]["a"]["description"] == "Mine."


def test_types_that_all_hold_each_other_stay_small():
    names = [f"T{n}" for n in range(12)]
    holds_all = {"type": "object", "properties": {name: {"$ref": f"#/$defs/{name}"} for name in names}}
    written = plain.dumps(without_references(holds_all | {"$defs": dict.fromkeys(names, holds_all)}))
    assert "$ref" not in written
    assert len(written) <= MAX_UNROLLED_BYTES


def test_a_reference_to_the_whole_schema():
    assert "$ref" not in plain.dumps(without_references({"type": "object", "properties": {"next": {"$ref": "#"}}}))
