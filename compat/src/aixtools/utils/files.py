"""Reading and writing whole text files."""

import io
import os
from pathlib import Path

from stepwell.atomic import replace_file
from stepwell.errors import UsageError
from stepwell.files.encoding import Transcoder, decode, known

FilePath = str | os.PathLike[str]
_TEXT_TYPES = ("application/json", "application/xml", "application/javascript")


def read_file(path: FilePath, encoding: str | None = None, *, newline: str | None = None) -> str:
    """The whole text. Its encoding is detected unless given, and `newline` is that of `open`."""
    data = Path(path).read_bytes()
    try:
        text = data.decode(known(encoding)) if encoding else _decoded(data)
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not {error.encoding} at byte {error.start}. Name its encoding.") from error
    if "\0" in text and not encoding:
        raise UsageError(f"{path} is not text. Read it with Path.read_bytes, or name its encoding.")
    text = text.lstrip("\ufeff")
    return io.StringIO(text, newline=None).read() if newline is None else text


def write_file(path: FilePath, content: str | bytes, encoding: str = "utf-8") -> Path:
    """The file appears whole or not at all, in a folder that is made if need be. Line ends are written as given."""
    if not isinstance(content, str | bytes):
        raise UsageError(f"The content is a {type(content).__name__}. Give text or bytes.")
    try:
        data = content.encode(known(encoding)) if isinstance(content, str) else content
    except UnicodeEncodeError as error:
        raise UsageError(f"{encoding} cannot hold {error.object[error.start]!a}. Choose another encoding.") from error
    ensure_directory(Path(path).parent)
    replace_file(path, data)
    return Path(path)


def ensure_directory(path: FilePath) -> Path:
    Path(path).mkdir(parents=True, exist_ok=True)
    return Path(path)


def is_text_content(data: bytes, mime_type: str | None) -> bool:
    """Whether the type is one of text, or the bytes are UTF-8."""
    kind = (mime_type or "").partition(";")[0].strip().lower()
    return kind.startswith("text/") or kind in _TEXT_TYPES or data.decode("utf-8", "ignore").encode() == data


def _decoded(data: bytes) -> str:
    transcoder = Transcoder(None)
    next(transcoder.blocks([data]), None)
    return decode(data) if transcoder.name in (None, "utf-8") else data.decode(str(transcoder.name))
