"""Serving one request from a file."""

import contextlib
import os
import stat

from stepwell import rpc, settings
from stepwell.atomic import replace_file
from stepwell.grading.handlers import FileHandler, Handler, file_error
from stepwell.grading.servers.base import Server


class FileServer(Server):
    """Reads one request, writes its reply, and returns."""

    def __init__(
        self,
        request_file_path: str | os.PathLike[str],
        response_file_path: str | os.PathLike[str],
        handler: Handler | None = None,
    ) -> None:
        super().__init__(handler or FileHandler())
        self._request_file_path = request_file_path
        self._response_file_path = response_file_path

    async def run(self) -> None:
        destination = os.path.abspath(self._response_file_path)  # a handler may change the working folder
        with open(self._request_file_path, "rb") as file:
            request = file.read(self._max_bytes + 1)
        if len(request) > self._max_bytes:
            reply = file_error(rpc.RpcError.too_large(self._max_bytes))
        else:
            reply = await self.dispatch(settings.decode_text(request))
        try:
            _write_whole(destination, reply.encode())
        except OSError as error:
            raise OSError(error.errno, error.strerror, destination) from error  # a write in place names no file


def _write_whole(path: str, data: bytes) -> None:
    """Make `data` appear at `path` whole or not at all.

    The platform's client opens the file before starting this process and reads through that handle
    afterwards, so the file that a rename displaces must get the reply as well.
    """
    if not os.path.exists(path):
        replace_file(path, data)
        return
    with open(path, "ab", buffering=0) as original:
        if stat.S_ISREG(os.fstat(original.fileno()).st_mode):
            # A sandbox may allow no new file, and Windows no rename over an open one.
            with contextlib.suppress(OSError):
                replace_file(path, data, patience=0)
            original.truncate(0)
        try:
            rest = memoryview(data)
            while rest:
                rest = rest[original.write(rest) :]
        except OSError:
            with contextlib.suppress(OSError):
                original.truncate(0)
            raise
