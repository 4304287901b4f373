"""The events of a streamed chat completion."""

import json
from collections.abc import Sequence

Call = tuple[str, dict[str, object]]
SSE = {"Content-Type": "text/event-stream"}


def event(delta: dict[str, object], finish: str | None = None) -> bytes:
    return b"data: %s\n\n" % json.dumps({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}).encode()


def reply_events(text: str, calls: Sequence[Call] = ()) -> list[bytes]:
    """Only the last one says that the reply is whole."""
    events = [event({"content": half}) for half in (text[:3], text[3:]) if half]
    for index, (name, arguments) in enumerate(calls):
        written = json.dumps(arguments)
        first = {"index": index, "id": f"wire_{index}", "function": {"name": name, "arguments": written[:5]}}
        rest = {"index": index, "function": {"arguments": written[5:]}}
        events += [event({"tool_calls": [first]}), event({"tool_calls": [rest]})]
    return [*events, event({}, "tool_calls" if calls else "stop") + b"data: [DONE]\n\n"]
