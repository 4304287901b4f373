"""Agents to serve, and servers to talk to."""

import asyncio
import contextlib
import copy
import inspect
import json
import re
import subprocess
import time
from pathlib import Path

from stepwell import Agent, Tool
from stepwell.events import Reply, Text
from stepwell.testing import call
from tests.support.processes import STEPWELL, wait_until


class Talker:
    """A model for any number of runs at once. It makes `calls` one per reply, and if `held` stops after a word."""

    name = "talker"

    def __init__(self, *, words=3, calls=(), held=False):
        self.answer = "".join(f"w{number} " for number in range(words))
        self.calls, self.requests = calls, []
        self.active = self.most_active = 0
        self.go = asyncio.Event()
        if not held:
            self.go.set()

    async def complete(self, request, emit):
        self.requests.append(list(request.messages))
        self.active += 1
        self.most_active = max(self.most_active, self.active)
        try:
            for word in re.findall(r"\S+ ", self.answer):
                if emit:
                    emit(Text(word))
                await self.go.wait()
                await asyncio.sleep(0)
        finally:
            self.active -= 1
        return Reply(self.answer, tuple(map(copy.copy, self.calls[request.step - 1 : request.step])))


def shop(**options):
    """An agent whose every run asks to refund order 7, and the orders that were refunded."""
    refunds = []

    @Tool(approval=True)
    def refund(order: int) -> str:
        """Refund an order."""
        refunds.append(order)
        return "refunded"

    return Agent(Talker(calls=[call("refund", order=7)]), tools=[refund], name="shop", **options), refunds


async def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while True:
        value = condition()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        assert time.monotonic() < deadline, "the condition never came true"
        await asyncio.sleep(0.01)


@contextlib.asynccontextmanager
async def hosted(app):
    """Any ASGI app on a real socket, on this event loop. Gives its origin."""
    import uvicorn

    from stepwell.mcp.listening import listen

    listener, origin = listen("127.0.0.1", 0)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=1))
    task = asyncio.create_task(server.serve([listener]))
    try:
        await eventually(lambda: server.started or task.done())
        yield origin
    finally:
        server.should_exit = True
        await task


@contextlib.contextmanager
def serving(*flags, command=(*STEPWELL, "serve", "--port", "0")):
    """`stepwell serve` in a process of its own, which gains `origin`, and `log`, the path of its stderr."""
    log = Path(f"serve-{time.monotonic_ns()}.log").absolute()
    with log.open("wb") as errors:
        process = subprocess.Popen([*command, *map(str, flags)], stdin=subprocess.DEVNULL, stderr=errors)
    try:
        said = wait_until(lambda: re.search(r"at http://\S+?:(\d+)\D", log.read_text()) or process.poll() is not None)
        assert said is not True, log.read_text()
        process.origin, process.log = f"http://127.0.0.1:{said[1]}", log
        yield process
    finally:
        process.kill()
        process.wait()


def frames(text):
    """Server-sent events as dicts of their fields."""
    blocks = [dict(line.split(": ", 1) for line in block.splitlines()) for block in text.split("\n\n")]
    parse = {"id": int, "data": json.loads, "event": str}
    return [{name: parse[name](value) for name, value in block.items()} for block in blocks if "data" in block]
