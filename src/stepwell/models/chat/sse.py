"""Server-sent events from bytes, however they are split. No I/O."""

import codecs

from stepwell.errors import ModelError

MAX_EVENT_BYTES = 64 << 20
_DATA = (b"data:", codecs.BOM_UTF8 + b"data:")


class EventStream:
    def __init__(self) -> None:
        self._tail = bytearray()
        self._data: list[bytes] = []
        self._size = 0
        self._after_cr = False

    def feed(self, chunk: bytes) -> list[bytes]:
        """The data of each event that `chunk` completes."""
        if not chunk:
            return []
        if self._after_cr and chunk.startswith(b"\n"):  # the rest of a split CRLF
            chunk = chunk[1:]
        self._after_cr = chunk.endswith(b"\r")
        lines = chunk.splitlines()  # on bytes: only CR, LF and CRLF
        rest = lines.pop() if lines and not chunk.endswith((b"\n", b"\r")) else b""
        if lines and self._tail:
            lines[0] = bytes(self._tail) + lines[0]
            self._tail.clear()
        self._tail += rest
        events = self._read(lines)
        if self._size + len(self._tail) > MAX_EVENT_BYTES:
            raise ModelError(f"One event of the reply is over {MAX_EVENT_BYTES >> 20} MB.", "refused")
        return events

    def close(self) -> list[bytes]:
        """The last event, for servers that leave out the final blank line. It may be cut short."""
        return self.feed(b"\n\n\n") if self._tail or self._data else []

    def _read(self, lines: list[bytes]) -> list[bytes]:
        events, data = [], self._data
        for line in lines:
            if not line:
                if data:
                    events.append(b"\n".join(data))
                    data.clear()
                    self._size = 0
            elif line.startswith(_DATA):
                data.append(line.partition(b":")[2].removeprefix(b" "))
                self._size += len(line)
            elif line.startswith(b"error:"):  # older llama.cpp
                data.append(b'{"error":' + line[6:] + b"}")
        return events
