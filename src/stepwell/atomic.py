"""Replacing a file so that a reader, a crash or a power cut finds the old one or the new one."""

import contextlib
import errno
import os
import stat
import sys
import time


def replace_file(path: str | os.PathLike[str], data: bytes, *, draft_name: str = "", patience: float = 5.0) -> None:
    """A link is followed, and permissions are kept.

    A caller that holds a lock gives `draft_name`, so that a draft left by a crash is replaced, not joined by others.
    Windows refuses while a reader has the file open: `patience` is how many seconds to wait for that.
    """
    path = os.path.realpath(path)
    folder = os.path.dirname(path)
    draft = os.path.join(folder, draft_name or f".draft-{os.urandom(8).hex()}")
    mode = _mode_to_keep(path)
    try:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)
        with open(
            draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o666 if mode is None else mode)
        ) as file:
            if mode is not None:
                os.chmod(draft, mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _rename(draft, path, patience)
    except BaseException as error:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        if isinstance(error, OSError):
            raise OSError(error.errno, error.strerror, path) from error  # not the draft's name
        raise
    with contextlib.suppress(OSError):  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _mode_to_keep(path: str) -> int | None:
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise OSError(errno.EISDIR if stat.S_ISDIR(mode) else errno.EINVAL, "Not a regular file", path)
    if not os.access(path, os.W_OK):  # a rename would not ask
        raise OSError(errno.EACCES, os.strerror(errno.EACCES), path)
    return stat.S_IMODE(mode)


def _rename(draft: str, path: str, patience: float) -> None:
    deadline = time.monotonic() + patience
    while True:
        try:
            return os.replace(draft, path)
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() >= deadline:
                raise
            time.sleep(0.01)
