"""The client's two ways to a server. Each yields an open `Connection`, and reports trouble as `OSError`."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Mapping, Sequence

from stepwell.errors import UsageError
from stepwell.rpc.connection import Connection
from stepwell.rpc.framing import LineFramer
from stepwell.rpc.messages import MAX_MESSAGE_BYTES, RpcError

HEARTBEAT_SECONDS = 30.0
CONNECT_SECONDS = 15.0
EXIT_SECONDS = 45.0
_REFUSALS = {
    401: "wants a token that it knows. Pass token=",
    403: "refused the connection. Check the token, and the host name that it is reached by",
    404: "has nothing at that path. The usual one is /rpc",
}


@contextlib.asynccontextmanager
async def over_websocket(url: str, headers: Mapping[str, str]) -> AsyncIterator[Connection]:
    import aiohttp

    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=CONNECT_SECONDS)) as session:
        try:
            socket = await session.ws_connect(
                url, headers=headers, heartbeat=HEARTBEAT_SECONDS, max_msg_size=MAX_MESSAGE_BYTES
            )
        except aiohttp.WSServerHandshakeError as error:
            if error.status >= 500 or error.status == 429:
                raise ConnectionError(f"it answered {error.status}") from error
            why = _REFUSALS.get(error.status, f"answered {error.status}, not a WebSocket. The usual path is /rpc")
            raise UsageError(f"The server at {url} {why}.") from error
        except aiohttp.InvalidURL as error:
            raise UsageError(f"{url!r} is not a URL. Write it as ws://HOST:PORT/rpc.") from error
        except aiohttp.ClientError as error:
            raise ConnectionError(str(error)) from error

        async def incoming() -> AsyncIterator[str]:
            async for message in socket:
                if message.type is aiohttp.WSMsgType.TEXT:
                    yield message.data

        async with socket, _serving(Connection(socket.send_str), incoming()) as connection:
            yield connection


@contextlib.asynccontextmanager
async def over_stdio(command: Sequence[str]) -> AsyncIterator[Connection]:
    pipe = asyncio.subprocess.PIPE
    try:
        process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
    except OSError as error:
        raise UsageError(f"Cannot start {command[0]}: {error.strerror}. Give the program, then its words.") from error
    stdin, stdout, framer = process.stdin, process.stdout, LineFramer()
    assert stdin is not None
    assert stdout is not None

    async def send(text: str) -> None:
        stdin.write(framer.frame(text))
        await stdin.drain()

    async def incoming() -> AsyncIterator[str | RpcError]:
        while chunk := await stdout.read(1 << 16):
            for message in framer.feed(chunk):
                yield message

    try:
        async with _serving(Connection(send), incoming()) as connection:
            yield connection
    finally:
        stdin.close()  # which asks the server to drain and leave
        try:
            await asyncio.wait_for(process.communicate(), EXIT_SECONDS)
        except TimeoutError:
            process.kill()
            await process.wait()


@contextlib.asynccontextmanager
async def _serving(connection: Connection, incoming: AsyncIterator[str | RpcError]) -> AsyncIterator[Connection]:
    reading = asyncio.create_task(connection.serve(incoming))
    try:
        yield connection
    finally:
        reading.cancel()
        await asyncio.gather(reading, return_exceptions=True)
