"""The one place that reads settings: the environment first, then `.env` in the working folder."""

import codecs
import functools
import io
import math
import os
import stat
from pathlib import Path

from stepwell.errors import UsageError

ENV_FILE = ".env"


def get(name: str) -> str | None:
    """A setting's value. A blank one counts as not set."""
    value = os.environ.get(name)
    if value is None:
        value = _env_file().get(name, "")
    return value.strip() or None


def everything() -> dict[str, str]:
    return {**_env_file(), **os.environ}


def number(name: str, default: float) -> float:
    """A setting that must be a number above zero."""
    text = get(name)
    if text is None:
        return default
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise UsageError(f"{name} is {text!r}. Set it to a number above zero, such as {default:g}.")
    return value


def integer(name: str, default: int, *, minimum: int = 1) -> int:
    """A setting that must be a whole number of at least `minimum`."""
    text = get(name)
    if text is None:
        return default
    if not text.replace("_", "").isdecimal() or int(text.replace("_", "")) < minimum:
        raise UsageError(f"{name} is {text!r}. Set it to a whole number from {minimum} up, such as {default}.")
    return int(text.replace("_", ""))


def cache_folder() -> Path:
    """Where downloaded models are kept."""
    if chosen := get("STEPWELL_CACHE"):
        return Path(chosen).expanduser()
    return Path(get("XDG_CACHE_HOME") or get("LOCALAPPDATA") or Path.home() / ".cache") / "stepwell"


def export_env_file() -> None:
    """Copy `.env` into the environment, for code that looks only there. Set variables win."""
    for name, value in _env_file().items():
        if value:
            os.environ.setdefault(name, value)


def decode_text(data: bytes) -> str:
    """Text that a person saved or piped: UTF-8, UTF-16 with a byte order mark, else Windows-1252."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    text = data.decode("utf-8-sig", "replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode())  # one that was written is no error
    whole = len(text) - len(text.encode("ascii", "ignore")) - broken
    return text if whole >= broken else data.decode("cp1252", "replace")  # `head -c` may cut one character


def _env_file() -> dict[str, str]:
    if not os.access(ENV_FILE, os.F_OK):  # the usual case, and much quicker than an exception
        return {}
    try:
        status = os.stat(ENV_FILE)
    except OSError:
        return {}
    if not stat.S_ISREG(status.st_mode):  # a virtual environment is often called .env
        return {}
    return _parse_env_file(os.path.abspath(ENV_FILE), status.st_mtime_ns, status.st_size)


@functools.lru_cache(maxsize=1)
def _parse_env_file(path: str, *_version: int) -> dict[str, str]:
    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    try:
        text = decode_text(Path(path).read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Fix its permissions or remove it.") from error
    for binding in parse_stream(io.StringIO(text, newline=None)):
        if binding.error:
            # The line itself may hold a key, so only its number is shown.
            source = binding.original.string
            line = binding.original.line + source[: len(source) - len(source.lstrip())].count("\n")
            raise UsageError(f"{path}, line {line}, is not NAME=value. Fix it, or start it with #.")
    values = dotenv_values(stream=io.StringIO(text, newline=None))
    return {name: value for name, value in values.items() if value is not None}
