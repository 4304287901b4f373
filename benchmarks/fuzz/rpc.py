"""The target for JSON-RPC: both framings, and the peer that answers what they deliver."""

import asyncio
import functools
import json
from typing import Any

from benchmarks.fuzz.target import Target, however_cut
from stepwell.rpc.framing import Framer, HeaderFramer, LineFramer
from stepwell.rpc.messages import RpcError, notification, request, result_reply
from stepwell.rpc.peer import Peer

LIMIT = 200
"""Small, so that the fuzzer can pass it."""


@functools.cache
def _loop() -> asyncio.AbstractEventLoop:
    return asyncio.new_event_loop()


def _messages(kind: type[Framer], pieces: list[bytes], limit: int = LIMIT) -> list[str | RpcError]:
    framer = kind(limit)
    return [message for piece in pieces for message in framer.feed(piece)] + framer.close()


async def _echo(method: str, params: Any) -> Any:
    return params


async def _answer(texts: list[str]) -> None:
    peer = Peer(_echo)
    _, waiting = peer.request("ping")
    for text in texts:
        if (sent := await peer.receive(text)) is not None:
            assert "\n" not in sent
            replies = json.loads(sent.encode("ascii"))
            for reply in replies if isinstance(replies, list) else [replies]:
                assert reply.keys() in ({"jsonrpc", "id", "result"}, {"jsonrpc", "id", "error"}), reply
    if not waiting.cancel():
        assert isinstance(waiting.exception(), RpcError | None)


def check(data: bytes) -> None:
    found = [
        each for kind in (LineFramer, HeaderFramer) for each in however_cut(data, functools.partial(_messages, kind))
    ]
    texts = [each for each in found if isinstance(each, str)]
    assert all(len(text.encode()) <= LIMIT for text in texts), "a message passed the limit"
    assert _messages(LineFramer, [data, b"\n{}\n"])[-1] == "{}", "a bad line spoilt the next"
    text = "." + data.decode("utf-8", "replace")
    assert _messages(HeaderFramer, [HeaderFramer().frame(text) * 2], 1 << 30) == [text, text]
    _loop().run_until_complete(_answer(texts))


def seeds() -> list[bytes]:
    texts = [request(1, "eval", {"a": [1.5, "é"]}), notification("log", []), result_reply(1, None)]
    texts += [f"[{texts[0]},{texts[1]},7]", '{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"no","data":2}}']
    framed = [kind().frame(text) for kind in (LineFramer, HeaderFramer) for text in texts]
    return [*framed, b"Content-Type: a\r\n" + framed[5] + framed[6], b"Content-Length: 999\n\n{}" + framed[5]]


RPC = Target(check, seeds, ["Content-Length: ", "\r\n", "\r\n\r\n", "\ufeff", "1e999", "NaN", "\\ud83d", "null"], True)
