"""Serving over standard input and output."""

import os
import sys

from stepwell.grading.servers.streams import Stream, StreamServer
from stepwell.grading.threads import Threads


class StdioServer(StreamServer):
    """Serves until standard input ends.

    From `run` on, the process's standard output is standard error and its standard input is empty,
    so neither a handler, a C library nor a child process can disturb the messages.
    """

    async def run(self) -> None:
        await self._handle_client(StandardStreams())


class StandardStreams(Stream):
    """Threads do the reading and writing, since an event loop cannot watch a file or a Windows pipe."""

    def __init__(self) -> None:
        self._input, self._output = os.dup(0), os.dup(1)
        if sys.platform == "win32":
            import msvcrt

            msvcrt.setmode(self._input, os.O_BINARY)
            msvcrt.setmode(self._output, os.O_BINARY)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdout.flush()  # only now, so that what was printed while importing goes to stderr too
        sys.stdout = sys.stderr
        self._reader, self._writer = Threads(1), Threads(1)

    async def read(self, size: int) -> bytes:
        return await self._reader.call(os.read, self._input, size)

    async def write(self, data: bytes) -> None:
        await self._writer.call(self._write_all, memoryview(data))

    def _write_all(self, data: memoryview) -> None:
        while data:
            data = data[os.write(self._output, data) :]
