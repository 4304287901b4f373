"""What is never killed: a model that often fails, and an MCP server whose tool writes to the ledger."""

import asyncio
import contextlib
import json
import multiprocessing
import random
import socket
from typing import Any

from aiohttp import web

from benchmarks.soak import plans
from benchmarks.soak.ledger import Ledger
from benchmarks.soak.wire import SSE, Call, reply_events

FAULTS = {"429": 0.03, "500": 0.02, "stall": 0.01, "cut stream": 0.02}
SUMMARY_INSTRUCTIONS = "Summarise."
_REMOTE = {"name": "remote", "inputSchema": {"type": "object", "properties": {"prompt": {"type": "string"}}}}


class World:
    def __init__(self, ledger: Ledger, seed: int) -> None:
        self._ledger, self._chance = ledger, random.Random(seed)

    def serve(self, listener: socket.socket) -> None:
        async def listen() -> None:
            await asyncio.get_running_loop().create_server(web.Server(self._answer, access_log=None), sock=listener)
            await asyncio.to_thread(multiprocessing.parent_process().join)

        asyncio.run(listen())

    async def _answer(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.method == "POST":
            with contextlib.suppress(ConnectionError):  # the worker was killed
                body = json.loads(await request.read())
                return await (self._mcp(body) if request.path == "/mcp" else self._complete(request, body["messages"]))
        return web.Response(status=405)

    async def _mcp(self, message: dict[str, Any]) -> web.Response:
        if "id" not in message:
            return web.Response(status=202)
        result: dict[str, Any] = {"tools": [_REMOTE]} if message["method"] == "tools/list" else {}
        if message["method"] == "initialize":
            about = {"name": "world", "version": "1"}
            result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
        elif message["method"] == "tools/call":
            key = message["params"]["arguments"]["prompt"]
            await self._dawdle()
            self._ledger.act(key, message["params"]["_meta"]["stepwell/call_id"])
            await self._dawdle()
            result = {"content": [{"type": "text", "text": plans.done(key)}]}
        return web.json_response({"jsonrpc": "2.0", "id": message["id"], "result": result})

    async def _complete(self, request: web.BaseRequest, messages: list[dict[str, Any]]) -> web.StreamResponse:
        is_summary = messages[0]["content"].startswith(SUMMARY_INSTRUCTIONS)
        text, calls = ("Some steps were taken.", []) if is_summary else self._next_step(messages)
        [fault] = self._chance.choices([*FAULTS, ""], [*FAULTS.values(), 1 - sum(FAULTS.values())])
        if fault:
            self._ledger.note("faults", fault)
        if fault.isdigit():
            return web.json_response({"error": {"message": "No."}}, status=int(fault), headers={"Retry-After": "0"})
        events = reply_events(text, calls)
        if fault:  # every argument may arrive, but never the word that the reply is whole
            events = reply_events(
                text, [(name, {"prompt": f"{given['prompt']}.{plans.HALF}"}) for name, given in calls]
            )
            events = events[: self._chance.choice([len(events) - 1, self._chance.randrange(len(events))])]
        response = web.StreamResponse(headers=SSE)
        await response.prepare(request)
        for piece in (events[:1], events[1:]):
            await self._dawdle()
            await response.write(b"".join(piece))
        while fault == "stall" and request.transport:
            await asyncio.sleep(0.1)
        if fault and request.transport and self._chance.random() < 0.5:  # else the body ends in good order
            request.transport.close()
        return response

    def _next_step(self, messages: list[dict[str, Any]]) -> tuple[str, list[Call]]:
        """It knows only what it is sent. So, like a real model, it asks again for whatever a run forgets."""
        keys, step = {}, 0
        name = next(each["content"] for each in messages if each["role"] == "user" and " " not in each["content"])
        for message in messages:
            if message["role"] == "tool":
                key, result = keys.pop(message["tool_call_id"], "no call"), message["content"]
                if not result.startswith((plans.done(key), "A person denied")):
                    self._ledger.note("problems", f"The model was sent {result[:200]!r} as the result of {key}.")
                continue
            if keys:
                break
            for call in message.get("tool_calls", ()):
                keys[call["id"]] = json.loads(call["function"]["arguments"])["prompt"]
                step = plans.step_of(keys[call["id"]]) + 1
        if keys:
            self._ledger.note("problems", f"The model was sent no result for {', '.join(keys.values())}.")
        if step == len(plans.steps(name)):
            return plans.done(name), []
        return "Working.", [(task.tool, {"prompt": task.key}) for task in plans.steps(name)[step]]

    async def _dawdle(self) -> None:
        await asyncio.sleep(self._chance.uniform(0, 0.004))
