"""Files that callers send. They send bytes, and never name a path or a URL for the server to open."""

import base64
import contextlib
import os
import re
import tempfile
from collections.abc import Iterator, Sequence

from stepwell.errors import UsageError
from stepwell.messages import Attachment

MAX_FILES = 100
_SHOWN_AS_THEY_ARE = re.compile(r"image/(png|jpeg|gif|webp)|audio/[\w.+-]+")


@contextlib.contextmanager
def as_run_files(files: Sequence[Attachment]) -> Iterator[list[str | Attachment]]:
    """Pictures and sounds go to the model. Any other file is put where `read_file` can make its view."""
    if len(files) > MAX_FILES:
        raise UsageError(f"There are {len(files)} files. Send up to {MAX_FILES}.")
    with contextlib.ExitStack() as stack:
        given: list[str | Attachment] = []
        folders = []
        for number, file in enumerate(files, 1):
            data = _decoded(file, number)
            if _SHOWN_AS_THEY_ARE.fullmatch(file.media_type):
                given.append(Attachment.from_bytes(data, file.media_type, file.name))
                continue
            folders.append(stack.enter_context(tempfile.TemporaryDirectory(prefix="stepwell-upload-")))
            given.append(path := os.path.join(folders[-1], _file_name(file, number)))
            with open(path, "wb") as saved:
                saved.write(data)
        try:
            yield given
        except UsageError as error:
            message = str(error)
            for folder in folders:
                message = message.replace(folder + os.sep, "")
            if message == str(error):
                raise
            raise UsageError(message) from None


def _decoded(file: Attachment, number: int) -> bytes:
    if not isinstance(file, Attachment):
        raise UsageError(f"File {number} must be an Attachment. A server opens no path for its callers.")
    text = "".join(file.base64.split()).replace("-", "+").replace("_", "/").rstrip("=")
    try:
        return base64.b64decode(text + "=" * (-len(text) % 4), validate=True)
    except ValueError:
        raise UsageError(f"File {number} is not valid base64. Send its bytes, encoded as base64.") from None


def _file_name(file: Attachment, number: int) -> str:
    import mimetypes

    name = re.sub(r"[^\w .,()+-]", "_", re.split(r"[/\\]", file.name)[-1])[-60:].strip(". ") or f"file{number}"
    return name if "." in name else name + (mimetypes.guess_extension(file.media_type.partition(";")[0]) or "")
