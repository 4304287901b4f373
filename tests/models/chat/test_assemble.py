import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwell import plain
from stepwell.errors import ModelError
from stepwell.models.chat import sse
from stepwell.models.chat.assemble import Assembler
from tests.support.model_server import DONE, chunk


def assemble(*pieces):
    deltas = []
    assembler = Assembler("m", deltas.append)
    for piece in pieces:
        assembler.feed(piece)
    return assembler.close(), deltas


def split(whole, cuts):
    edges = [0, *sorted(cut % (len(whole) + 1) for cut in cuts), len(whole)]
    return [whole[a:b] for a, b in zip(edges, edges[1:], strict=False)]  # noqa: RUF007


def fragment(arguments="", name=None, **fields):
    return chunk(tool_calls=[{**fields, "function": {"name": name, "arguments": arguments}}])


CUTS = st.lists(st.integers(0, 10_000), max_size=12)
VALUES = st.recursive(st.none() | st.integers() | st.text(), lambda inner: st.lists(inner, max_size=3), max_leaves=5)


@given(
    st.text(),
    st.lists(st.dictionaries(st.text(max_size=4), VALUES, max_size=3), max_size=3),
    st.sampled_from([b"\n", b"\r\n", b"\r"]),
    CUTS,
    CUTS,
)
def test_a_reply_is_the_same_however_it_is_split(text, calls, line_end, delta_cuts, byte_cuts):
    def in_utf16_pieces(whole):  # as JavaScript servers cut, even through an emoji
        return [
            part.decode("utf-16-le", "surrogatepass")
            for part in split(
                whole.encode("utf-16-le"), [2 * cut % (len(whole.encode("utf-16-le")) + 2) for cut in delta_cuts]
            )
        ]

    events = [chunk(content=part) for part in in_utf16_pieces(text)]
    for index, arguments in enumerate(calls):
        events.append(fragment(name="f", index=index, id=f"c{index}"))
        events += [fragment(part, index=index) for part in in_utf16_pieces(json.dumps(arguments, ensure_ascii=False))]
    reply, deltas = assemble(*split(b"".join([b": hi\n\n", *events, DONE]).replace(b"\n", line_end), byte_cuts))
    assert (reply.text, [call.arguments for call in reply.calls]) == (text, calls)
    assert "".join(delta.text for delta in deltas if delta.type == "text") == text


@given(st.integers(0, 10_000))
def test_no_prefix_of_a_stream_yields_a_runnable_half(cut):
    whole = fragment('{"n": 12', "f", index=0, id="a") + fragment("3}", index=0) + chunk("tool_calls") + DONE
    try:
        reply, _ = assemble(whole[: cut % len(whole)])
    except ModelError:
        return
    assert [call.arguments for call in reply.calls] == [{"n": 123}]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(
                [
                    "content",
                    "tool_calls",
                    "function",
                    "name",
                    "arguments",
                    "index",
                    "id",
                    "reasoning",
                    "reasoning_details",
                    "type",
                    "text",
                ]
            ),
            inner,
            max_size=4,
        )
    ),
    max_leaves=8,
)


@given(st.lists(JSON, max_size=3), JSON)
def test_nonsense_is_a_model_error_or_a_storable_reply(deltas, usage):
    events = [{"choices": [{"delta": delta}], "usage": usage} for delta in deltas]
    try:
        reply, _ = assemble(*(b"data: %s\n\n" % json.dumps(event).encode() for event in events), DONE)
    except ModelError:
        return
    assert plain.loads(plain.dumps(reply))["model"] == "m"


@pytest.mark.parametrize(
    ("events", "calls"),
    [
        ([fragment(name="get_", index=0, id="a"), fragment("{}", "time", index=0)], [("get_time", {})]),
        ([fragment('{"a": 1}', "f", index=0), fragment('{"a": 2}', "f", index=0)], [("f", {"a": 1}), ("f", {"a": 2})]),
        ([fragment("{}", "f", id="x"), fragment("{}", "g", id="x")], [("f", {}), ("g", {})]),
        ([fragment('{"a": ', "f", index=0, id="x"), fragment("{}}", "f", index=0, id="x")], [("f", {"a": {}})]),
        ([fragment("{}", "f", index=0, id="x"), fragment("", "f", index=0, id="x")], [("f", {})]),
        ([fragment("{}", "f", index=0, id="x"), fragment("", "f", index=0)], [("f", {})]),
        ([fragment('{"a": ', "f", index=0, id="x"), fragment("1}", "f", index=0, id="y")], [("f", {"a": 1})]),
        ([fragment("", "f", index=0), fragment("{}", "g", index=0, id="y")], [("fg", {})]),
        (
            [
                fragment('{"a":', "f", id="x"),
                fragment('{"b":', "g", id="y"),
                fragment("1}", id="x"),
                fragment("2}", id="y"),
            ],
            [("f", {"a": 1}), ("g", {"b": 2})],
        ),
        ([fragment('"{\\"a\\": 1}"', "f", index=0)], [("f", {"a": 1})]),
        (
            [fragment("{}", "f", index=0), fragment("", "f", index=0), fragment('{"a": 1}', index=0)],
            [("f", {}), ("f", {"a": 1})],
        ),
        ([fragment("null", "f", index=0)], [("f", {})]),
    ],
)
def test_bent_call_fragments(events, calls):
    assert [(call.name, call.arguments) for call in assemble(*events, DONE)[0].calls if not call.problem] == calls


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ('{"a": 1', "cut off"),
        ('{"a": "x', "cut off"),
        ("{'a': 1}", "not valid JSON"),
        ('{"a": 1}{"a": 2}', "not valid JSON"),
        ('{"a": NaN}', "not finite"),
        ('{"a": 1e999}', "not finite"),
        ("[1]", "one JSON object"),
        ('{"a":' * 150 + "1" + "}" * 150, "nested"),
        ("[" * 100_000, "nested"),
    ],
    ids=lambda value: value[:16],
)
def test_bad_arguments_are_never_repaired(arguments, problem):
    call = plain.parse_call("f", arguments)
    assert call.arguments == {}
    assert problem in call.problem


@pytest.mark.parametrize(
    "body",
    [
        b"\xef\xbb\xbf" + chunk(content="hi") + DONE,
        (chunk(content="h") + chunk(content="i") + DONE).replace(b"\n\n", b"\n"),
        chunk("stop", content="hi").rstrip(),
        b"event: message\nid: 1\n" + chunk(content="hi").replace(b"data: ", b"data:") + DONE + b"data: junk\n\n",
        b'data: {"choices":\ndata: [{"delta": {"content": [{"type": "text", "text": "hi"}]}}]}\n\n' + DONE,
    ],
)
def test_bent_framing(body):
    assert assemble(body)[0].text == "hi"


def test_reasoning_details_in_pieces_are_joined_with_their_signature():
    parts = [{"text": "a"}, {"text": "b"}, {"signature": "sig"}]
    reply, _ = assemble(*(chunk(reasoning_details=[{"type": "reasoning.text", "index": 0, **p}]) for p in parts), DONE)
    assert reply.signed["reasoning_details"] == [
        {"type": "reasoning.text", "index": 0, "text": "ab", "signature": "sig"}
    ]


def test_an_endless_event_is_refused(monkeypatch):
    monkeypatch.setattr(sse, "MAX_EVENT_BYTES", 100)
    with pytest.raises(ModelError, match="over"):
        assemble(b"data: ", *[b"x" * 10] * 11)


@pytest.mark.parametrize(
    ("finish", "reasons"),
    [
        ("stop", "stop STOP eos end_turn stop_sequence tool_calls function_call COMPLETE"),
        ("length", "length MAX_TOKENS model_length max_output_tokens model_context_window_exceeded"),
        ("filter", "content_filter SAFETY sensitive RECITATION guardrail_intervened refusal"),
        (None, "error abort network_error insufficient_system_resource server_timeout cancelled repetition"),
    ],
)
def test_each_servers_word_for_a_cut_reply_is_understood(finish, reasons):
    for reason in reasons.split():
        ending = b'data: {"choices": [{"finish_reason": "%b"}]}\n\n' % reason.encode()
        if finish:
            assert assemble(chunk(content="a"), ending, DONE)[0].finish == finish, reason
        else:
            with pytest.raises(ModelError, match=reason):
                assemble(chunk(content="a"), ending, DONE)
