"""The SDK's two transports, set up so that a server's end is seen at once and ours ends the server."""

import asyncio
import os
import shutil
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import httpx2
import mcp_types as types
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from stepwell.mcp.address import Local, Remote
from stepwell.mcp.exchange import note_response
from stepwell.mcp.failures import Failure

MAX_MESSAGE_BYTES = 256 << 20
_LINE_BYTES = 8192
_SHOWN_CHARACTERS = 80
# Less than servers allow, which is often 5 s. A write on a socket that the server is closing would be lost.
_KEEP_ALIVE_SECONDS = 1.5
_SIDE_REQUEST_SECONDS = 3
_GUARD = os.path.join(os.path.dirname(__file__), "guard.py")


@asynccontextmanager
async def over_http(address: Remote, connect_timeout: float) -> AsyncIterator[Any]:
    async def limit_goodbye(request: httpx2.Request) -> None:
        if request.method == "DELETE":
            request.extensions["timeout"] = httpx2.Timeout(_SIDE_REQUEST_SECONDS).as_dict()

    async with (
        httpx2.AsyncClient(
            headers=dict(address.headers),
            auth=address.auth,
            timeout=httpx2.Timeout(None, connect=connect_timeout),  # each request has its own deadline
            limits=httpx2.Limits(max_connections=None, keepalive_expiry=_KEEP_ALIVE_SECONDS),
            event_hooks={"request": [limit_goodbye], "response": [note_response]},
        ) as http,
        streamable_http_client(
            address.url, http_client=http, max_sse_event_size=MAX_MESSAGE_BYTES, keep_open_on_network_error=True
        ) as streams,
    ):
        yield streams


@asynccontextmanager
async def over_stdio(
    address: Local, on_stderr: Callable[[str], None], on_end: Callable[[], None]
) -> AsyncIterator[Any]:
    parameters = _parameters(address)
    reading, writing = os.pipe()
    reader = threading.Thread(target=_read_lines, args=(reading, on_stderr), daemon=True)
    reader.start()
    relay_in, relay_out = anyio.create_memory_object_stream[Any]()

    async def relay(incoming: Any) -> None:
        with relay_in, suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            async for message in incoming:
                if isinstance(message, ValidationError):
                    message = _unreadable(message, on_stderr)
                await relay_in.send(message)
        on_end()

    try:
        with open(writing, "w") as errors, relay_in, relay_out:
            async with stdio_client(parameters, errors) as (incoming, outgoing):
                relaying = asyncio.create_task(relay(incoming))
                try:
                    yield relay_out, outgoing
                finally:
                    relaying.cancel()
    finally:
        for _ in range(50):  # its last words explain a failure
            if reader.is_alive():
                await asyncio.sleep(0.01)


def _unreadable(error: ValidationError, on_stderr: Callable[[str], None]) -> SessionMessage | Exception:
    """The SDK drops a line that it cannot read, and its request would wait out the deadline with no word of why."""
    problems = error.errors()
    if problems[0]["type"] == "json_invalid" and (line := str(problems[0]["input"]).strip()):
        # Not taken for an answer, even if one ends it: a proxy may print its own traffic.
        on_stderr(f"not JSON, on stdout: {line[:_SHOWN_CHARACTERS]}")
    for problem in problems:
        if problem["type"] == "missing" and problem["loc"][1:] == ("method",):
            sent = problem["input"]
            if sent.get("jsonrpc") == "2.0" and type(sent.get("id")) in (int, str):
                reason = types.ErrorData(code=types.PARSE_ERROR, message="it is neither a result nor an error")
                return SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=sent["id"], error=reason))
    return error


def _parameters(address: Local) -> StdioServerParameters:
    program, *arguments = address.command
    if not os.path.isdir(address.cwd):
        raise Failure("refused", f"cannot start: there is no folder {address.cwd}. Correct its cwd")
    wanted = os.path.join(address.cwd, os.path.expanduser(program)) if os.path.dirname(program) else program
    if not (found := shutil.which(wanted, path=address.env.get("PATH"))):
        raise Failure(
            "refused",
            f"cannot start: there is no program {program!r}. Give a command on the PATH, such as "
            "'python server.py', or a URL that begins with http",
        )
    command = [os.path.abspath(found), *arguments]
    if sys.platform != "win32":
        command = [sys.executable, "-I", "-S", _GUARD, str(os.getpid()), address.env.get("LC_CTYPE", ""), *command]
    return StdioServerParameters(command=command[0], args=command[1:], env=dict(address.env), cwd=address.cwd)


def _read_lines(descriptor: int, on_line: Callable[[str], None]) -> None:
    with open(descriptor, "rb") as pipe:
        while data := pipe.readline(_LINE_BYTES):
            if line := data.decode("utf-8", "replace").rstrip():
                on_line(line)
