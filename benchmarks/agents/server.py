"""The scripted model: `server FOLDER`. The prompt names the work and its size, and every result sent is checked."""

import asyncio
import json
import socket
import ssl
import sys
from pathlib import Path

import certifi
import trustme
from aiohttp import web
from pydantic_core import from_json

from benchmarks.agents.work import ARGUMENT_CHUNK, PACE, SLOW_REPLY, WORD, long_text

HEAD = {"id": "c", "created": 1, "model": "m"}


def event(delta: dict[str, object], finish: str | None = None, **fields: object) -> bytes:
    choices = [{"index": 0, "delta": delta, "finish_reason": finish}] if delta or finish else []
    return (
        b"data: %s\n\n" % json.dumps(HEAD | {"object": "chat.completion.chunk", "choices": choices, **fields}).encode()
    )


def calling(name: str, arguments: str, number: int) -> dict[str, object]:
    call = {"index": 0, "id": f"call_{number}", "type": "function", "function": {"name": name, "arguments": arguments}}
    return {"role": "assistant", "tool_calls": [call]}


def deltas(kind: str, size: int, results: list[str]) -> list[dict[str, object]]:
    if kind in ("text", "paced"):
        return [{"role": "assistant", "content": ""}, *[{"content": WORD}] * size]
    if kind == "argument" and not results:
        text = json.dumps({"text": long_text(size)})
        pieces = [text[at : at + ARGUMENT_CHUNK] for at in range(0, len(text), ARGUMENT_CHUNK)]
        rest = [{"tool_calls": [{"index": 0, "function": {"arguments": piece}}]} for piece in pieces]
        return [calling("save", "", 0), *rest]
    if results != ([str(size)] if kind == "argument" else list(map(str, range(1, len(results) + 1)))):
        raise web.HTTPBadRequest(text="this client did not send the results that the others did")
    if kind != "argument" and len(results) < size:
        return [calling("add", json.dumps({"a": len(results), "b": 1}), len(results))]
    return [{"role": "assistant", "content": f"counted {size}"}]


async def complete(request: web.Request) -> web.StreamResponse:
    body = from_json(await request.read())
    kind, size = next(message["content"] for message in body["messages"] if message["role"] == "user").split()
    results = [message["content"] for message in body["messages"] if message["role"] == "tool"]
    streams = bool(body.get("stream"))
    if len(body["tools"]) != 1 or not (streams or body["model"] == "whole"):
        raise web.HTTPBadRequest(text="this client did not ask as the others did")
    parts, done = deltas(kind, int(size), results), len(results)
    finish = "tool_calls" if "tool_calls" in parts[0] else "stop"
    usage = {"prompt_tokens": 50 + 20 * done, "completion_tokens": 10, "total_tokens": 60 + 20 * done}
    if not streams:
        choice = {"index": 0, "message": parts[0], "finish_reason": finish}
        return web.json_response(HEAD | {"object": "chat.completion", "choices": [choice], "usage": usage})
    if kind == "slow":
        await asyncio.sleep(SLOW_REPLY)
    events, end = list(map(event, parts)), event({}, finish) + event({}, usage=usage) + b"data: [DONE]\n\n"
    if len(events) == 1:
        return web.Response(body=events[0] + end, content_type="text/event-stream")
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    for each in events:
        await response.write(each)
        if kind == "paced":
            await asyncio.sleep(PACE)
    await response.write_eof(end)
    return response


async def main(folder: str) -> None:
    app = web.Application(client_max_size=1 << 26)
    app.router.add_post("/v1/chat/completions", complete)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    # Beside the usual authorities, since loading those is part of a real cold start.
    Path(folder, "ca.pem").write_bytes(Path(certifi.where()).read_bytes() + authority.cert_pem.bytes())
    for scheme, context in (("http", None), ("https", tls)):
        listener = socket.create_server(("127.0.0.1", 0))
        await web.SockSite(runner, listener, ssl_context=context, backlog=1024).start()
        print(f"{scheme}://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
