"""Sorting a provider's errors into those worth retrying and those that are not."""

import re
import time
from collections.abc import Mapping
from typing import Any

from stepwell import plain
from stepwell.errors import ModelError, ModelErrorKind

MAX_QUOTED = 500

_SPENT = re.compile(
    r"insufficient[_ ](quota|credits|balance|funds)|billing_(hard_limit|not_active)|credit balance is too low",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"context[_ ]length[_ ]exceeded|exceed_context_size|(maximum|available) context|context (window|size|length)"
    r"|(prompt|input|context) (is )?too long|input token count.*exceeds|maximum prompt length|request_too_large"
    r"|exceeds? (the )?context limit|too many (input tokens|total text bytes)|input tokens exceed"
    r"|reduce the length of the (messages|prompt)",
    re.IGNORECASE,
)
_ABOVE_THE_RATE = re.compile(r"request too large for .{0,200} per min", re.IGNORECASE)
_STATED_WAIT = re.compile(
    r"(?:try again|retry) (?:in|after) (?:(\d{1,4})h)?(?:(\d{1,4})m(?!s))?(?:(\d{1,6}(?:\.\d+)?) ?(ms|s))?",
    re.IGNORECASE,
)
_HOLDS_THE_MESSAGE = ("error", "message", "detail", "Error", "Message")
_RETRIED = (408, 409, 425, 429, 499)


def provider_error(
    source: str,
    status: int | None,
    body: Any,
    headers: Mapping[str, str] | None = None,
    key_variable: str = "",
) -> ModelError:
    """`status` is None for an error that arrived inside a stream. `body` is text or parsed JSON."""
    whole = body if isinstance(body, str) else plain.as_text(body)
    said = f"{source} answered {status}" if status else f"{source} broke off its reply"
    said += f": {quoted(_message(body)) or 'no reason given'}."
    kind: ModelErrorKind = "refused"
    if status == 402 or _SPENT.search(whole):
        said += " The quota is spent: add credit, or choose another model."
    elif status in (401, 403):
        said += f" Check {key_variable or 'the API key'}."
    elif status == 413 or (status != 429 and _TOO_LONG.search(whole)):
        kind = "too_long"
    elif _ABOVE_THE_RATE.search(whole):
        said += " No wait will help: set context_window and max_tokens below that limit."
    elif status is None or status in _RETRIED or status >= 500:
        kind = "timeout" if status in (408, 504) else "unavailable"
    elif status == 404:
        said += " Check the model's name and the base URL."
    elif 300 <= status < 400:
        said += " Redirects are not followed, since they would carry the key. Set the base URL to the new address."
    wait = _retry_after(headers or {})
    return ModelError(said, kind, _stated_wait(whole) if wait is None and status in (None, 429) else wait)


def quoted(text: str) -> str:
    """`text` as one short line. It is cut between words: half of a key would not be recognised and hidden."""
    line = " ".join(text.split())
    if len(line) > MAX_QUOTED:
        line = re.sub(r"[A-Za-z0-9_.~+/=:-]*$", "", line[:MAX_QUOTED]).rstrip()
    return line.rstrip(".")


def _message(body: Any) -> str:
    if isinstance(body, str):
        try:
            body = plain.loads(body)
        except ValueError:
            return re.sub(r"<[^<>]{0,200}>", " ", body[: MAX_QUOTED * 8]) if body.lstrip().startswith("<") else body
    while not isinstance(body, str):
        if isinstance(body, list) and body:
            body = body[0]
        elif isinstance(body, dict) and (inner := next(filter(None, map(body.get, _HOLDS_THE_MESSAGE)), None)):
            body = inner
        else:
            return plain.as_text(body)
    return body


def _retry_after(headers: Mapping[str, str]) -> float | None:
    lowered = {name.lower(): value for name, value in headers.items()}
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if re.fullmatch(r"\s*\d{1,12}(\.\d+)?\s*", lowered.get(name, "")):
            return float(lowered[name]) * unit
    if "retry-after" not in lowered:
        return None
    from email.utils import mktime_tz, parsedate_tz

    date = parsedate_tz(lowered["retry-after"])
    try:
        return max(0.0, mktime_tz(date) - time.time()) if date else None
    except (ValueError, OverflowError):
        return None


def _stated_wait(text: str) -> float | None:
    """An error inside a stream has no headers, and gives the wait in words."""
    found = _STATED_WAIT.search(text)
    if found is None or not any(found.groups()):
        return None
    hours, minutes, rest = (float(each or 0) for each in found.groups()[:3])
    return hours * 3600 + minutes * 60 + (rest / 1000 if (found[4] or "").lower() == "ms" else rest)
