"""Targets for what a model sends: the event stream, and each dialect."""

import functools
import json
from collections.abc import Iterable
from typing import Any

from benchmarks.fuzz.target import Target, cuts, however_cut
from benchmarks.soak.wire import event, reply_events
from stepwell import plain
from stepwell.dialects.dialect import Dialect, dialect_for
from stepwell.dialects.leaks import recover
from stepwell.dialects.live import NativeRelay
from stepwell.errors import ModelError
from stepwell.events import ArgumentText, Delta, Discard, ParameterChunk, Reply, Text, ToolName
from stepwell.journal import codec
from stepwell.messages import Call, Message, ToolSpec
from stepwell.models.chat.assemble import Assembler

_KINDS = {"text": "string", "path": "string", "count": "integer", "ratio": "number", "tags": "array", "on": "boolean"}
_PROPERTIES = {name: {"type": kind} for name, kind in _KINDS.items()} | {"extra": {}}
TOOLS = {
    "save": ToolSpec("save", "", {"type": "object", "properties": _PROPERTIES}, streamable=("text",)),
    "ping": ToolSpec("ping", "", {"type": "object", "properties": {}}),
}
CALLS = [
    Call("ping"),
    Call("save", {"text": 'if a < b:\n\tsay("é😀\\")', "count": 3}),
    Call("save", {"path": "</save>]]>\nEND_TOOL\nTEXT: </tool_call>", "tags": [1, {"a": None}], "on": True}),
    Call("save", {"extra": "1", "ratio": -1.5e3}),
]
_PROSE = ["<think>", "</think>", "```", "~~~", "`", "\n", "\r\n", "\\ud83d", "\\ude00", "\\u", "😀", "1e999", "NaN"]
_TAGS = ["<tool_call>", "</tool_call>", '"name":', '"arguments":', '"text":', '"save"', "<tool_response>"]
_WORDS = {
    "native": [*_TAGS, "<function=save>", "</function>", "<parameter=text>", "</parameter>"],
    "json": _TAGS,
    "xml": ["<save>", "</save>", "<ping/>", "<text>", "</text>", "<count>", "<![CDATA[", "]]>", "<tool_result"],
    "lines": ["USE_TOOL: ", "save", "\nEND_TOOL", "\nTEXT: ", "\nCOUNT: ", "TOOL_RESULT: ", "END_RESULT", "\n\\"],
}


def _merged(deltas: Iterable[Delta]) -> list[list[Any]]:
    """With neighbouring pieces of the same text joined."""
    rows: list[list[Any]] = []
    for delta in deltas:
        row = [delta.type, *(getattr(delta, name) for name in delta.__match_args__)]
        if rows and hasattr(delta, "text") and rows[-1][:-1] == row[:-1]:
            rows[-1][-1] += row[-1]
        elif getattr(delta, "text", True):
            rows.append(row)
    return rows


def _check_storable(reply: Reply) -> None:
    blobs: dict[str, str] = {}
    assert codec.decode("", 0, 0.0, reply.type, codec.encode(reply, blobs), blobs.__getitem__).type == reply.type
    assert not any(call.problem and call.arguments for call in reply.calls), "a faulty call kept arguments"


def check_stream(data: bytes) -> None:
    def read(pieces: list[bytes]) -> object:
        deltas: list[Delta] = []
        assembler = Assembler("model", NativeRelay(deltas.append, TOOLS, guard=False).relay)
        try:
            for piece in pieces:
                assembler.feed(piece)
            reply = assembler.close()
        except ModelError as error:
            return str(error), error.kind
        _check_storable(reply)
        assert reply.text.startswith("".join(delta.text for delta in deltas if isinstance(delta, Text)))
        assert b"[DONE]" in data or b"finish_reason" in data or b"\\u" in data, "half a reply was accepted"
        return reply, _merged(deltas)

    however_cut(data, read)


def stream_seeds() -> list[bytes]:
    whole = b"".join(reply_events("Hi é😀", [(call.name, call.arguments) for call in CALLS[:2]]))
    usage = b'{"prompt_tokens":9,"completion_tokens":2,"cost":0.1,"prompt_tokens_details":{"cached_tokens":1}}'
    detail = {"type": "reasoning.text", "text": "a", "index": 0}
    signed = {"id": "a", "function": {"name": "ping", "arguments": {}}, "extra_content": {"key": "b"}}
    deltas = [{"reasoning": "hm", "reasoning_details": [detail, detail]}, {"refusal": "No"}, {"tool_calls": [signed]}]
    deltas += [{"content": "\ud83d"}, {"content": [{"text": "\ude00"}]}, {"reasoning_content": "so"}]
    return [
        whole,
        b"\xef\xbb\xbf: ping\r\n" + whole.replace(b"\n", b"\r\n"),
        event({"content": "a"}, "length") + b'data: {"usage":%s}\n\n' % usage,
        b'data: {"error":{"code":429,"message":"Try again in 2s"}}\n\n',
        b'error: {"code":400,"message":"context length"}\n\n',
        *(event(delta) + event({}, "stop") for delta in deltas),
    ]


def _parse(dialect: Dialect, pieces: list[bytes]) -> tuple[str, list[Call], list[list[Any]]]:
    parser = dialect.parser(TOOLS)
    deltas = [delta for piece in pieces for delta in parser.feed(piece)] + parser.close()
    assert "".join(delta.text for delta in deltas if isinstance(delta, Text)) == parser.text, "other text was shown"
    return parser.text, list(parser.calls), _merged(deltas)


def check_dialect(name: str, data: bytes) -> None:
    dialect, as_text = dialect_for(name), data.decode("utf-8", "replace")
    text, calls, _ = however_cut(data, functools.partial(_parse, dialect))
    _check_storable(Reply(text, tuple(calls)))
    for call in [*calls[:3], Call("save", {"text": as_text, "extra": as_text})]:
        if not call.problem and plain.dumps(call).encode() == plain.wire(call):  # lone surrogates are never sent
            written = dialect.format_call(call, TOOLS)
            again = _parse(dialect, [written.encode()])[1]
            assert again == [call], f"{call} is written {written!r}, which reads as {again}"
    result = dialect.format_result(Message("tool", as_text, call=Call("ping")), TOOLS)
    assert not _parse(dialect, [result.encode()])[1], f"The result {result!r} reads as a call"


def check_native(data: bytes) -> None:
    """The input is taken once as a reply's text, which may hold leaked calls, and once as a call's arguments."""
    written = data.decode("utf-8", "replace")
    text, calls = recover(written, TOOLS, [])
    _check_storable(Reply(text, tuple(calls)))
    assert all(call.name in TOOLS for call in calls)
    assert not recover(written, TOOLS, [Message("tool", written)])[1], "a call was recovered from a result's text"
    for pieces in cuts(written):
        deltas: list[Delta] = []
        relay = NativeRelay(deltas.append, TOOLS, guard=True)
        for piece in filter(None, pieces):
            relay.relay(Text(piece))
        relay.finish(Reply(text, tuple(calls)))
        start = max((at for at, delta in enumerate(deltas) if isinstance(delta, Discard)), default=0)
        assert "".join(delta.text for delta in deltas[start:] if isinstance(delta, Text)) == text

    call = plain.parse_call("save", written)
    _check_storable(Reply(calls=(call,)))

    def read(pieces: list[str]) -> object:
        deltas: list[Delta] = []
        relay = NativeRelay(deltas.append, TOOLS, guard=True)
        for delta in [ToolName(0, "save"), *(ArgumentText(0, piece) for piece in pieces if piece)]:
            relay.relay(delta)
        relay.finish(Reply(calls=(call,)))
        chunks = [delta.text for delta in deltas if isinstance(delta, ParameterChunk) and delta.name == "text"]
        if isinstance(value := call.arguments.get("text"), str) and _keys_are_unique(written):
            assert "".join(chunks) == value, f"{chunks} was shown for {value!r}"
        return None if call.problem else _merged(deltas)

    however_cut(written, read)


def _keys_are_unique(text: str) -> bool:
    pairs = json.loads(text, object_pairs_hook=list)
    return isinstance(pairs, str) or len(pairs) == len(dict(pairs))


def dialect_seeds(name: str) -> list[bytes]:
    if name == "native":
        written = [dialect_for("json").format_call(call, TOOLS) for call in CALLS]
        written += ["<function=save><parameter=count>1</parameter></function>", '<function=save>{"on":true}</function>']
    else:
        written = [dialect_for(name).format_call(call, TOOLS) for call in CALLS]
    framed = [f"<think>{written[0]}</think>\n{written[1]}", f"```\n{written[0]}\n```\nSo `a` is:\n{written[0]}\nDone."]
    arguments = [json.dumps(call.arguments) for call in CALLS] if name == "native" else []
    return [text.encode() for text in (*written, *framed, "\n".join(written[:2]), *arguments)]


def dialect_target(name: str) -> Target:
    check = check_native if name == "native" else functools.partial(check_dialect, name)
    return Target(check, functools.partial(dialect_seeds, name), [*_PROSE, *_WORDS[name]])


STREAM = Target(check_stream, stream_seeds, ["data:", "error:", "[DONE]", "\n\n", "\r", "\\ud83d", "null"], True)
NATIVE, JSON, XML, LINES = map(dialect_target, ("native", "json", "xml", "lines"))
