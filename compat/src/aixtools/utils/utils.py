"""Small helpers."""

import hashlib
import json
import uuid
from datetime import UTC, datetime
from typing import Any

from stepwell.text import truncate_df_to_csv

_ROWS_SHOWN = 20


def safe_json_loads(text: str | bytes | None, default: Any = None) -> Any:
    """`default` for anything that is not JSON."""
    try:
        return json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text or "")
    except (ValueError, TypeError, RecursionError):
        return default


def timestamp_now() -> str:
    """ISO 8601 in UTC, always of one length, so that timestamps sort as text."""
    return datetime.now(UTC).isoformat(timespec="microseconds")


def timestamp_with_uuid() -> str:
    """The local time and eight random digits, like 2026-01-31.09:30:00.5f3a9c1e."""
    return f"{datetime.now():%Y-%m-%d.%H:%M:%S}.{uuid.uuid4().hex[:8]}"


def hash_string(text: str, algorithm: str = "sha256") -> str:
    """The hex digest of the text as UTF-8."""
    return hashlib.new(algorithm, text.encode("utf-8", "surrogatepass")).hexdigest()


def truncate(s: object, max_len: int = 76, ellipsis: str = "...") -> str:
    text = str(s)
    return text if len(text) <= max_len else (text[: max(0, max_len - len(ellipsis))] + ellipsis)[: max(0, max_len)]


def to_str(data: Any) -> str:
    """For reading: text in quotes, containers as indented JSON, a DataFrame as a short CSV."""
    if isinstance(data, dict | list | tuple):
        return json.dumps(data, indent=2, default=str)
    if hasattr(data, "columns") and hasattr(data, "iloc"):
        return str(truncate_df_to_csv(data, max_rows=_ROWS_SHOWN))
    return f"'{data}'" if isinstance(data, str) else str(data)


def str2bool(v: object) -> bool:
    return str(v).strip().lower() in ("1", "on", "true", "yes")
