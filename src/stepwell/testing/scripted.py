"""A model that says what it is told to, so that a test drives the real loop."""

import copy
import inspect
from dataclasses import replace
from typing import Any

from stepwell import plain
from stepwell.errors import UsageError
from stepwell.events import ArgumentText, Emit, Reply, Text, ToolName
from stepwell.messages import Call
from stepwell.models.model import Request


def call(name: str, /, **arguments: object) -> Call:
    return Call(name, plain.as_json(arguments))


class Scripted:
    """Gives one step per request: text, a `call`, a list of those, a whole `Reply`, an exception to
    raise, or a function of the request that returns one of these. `requests` holds what it was sent.
    """

    def __init__(self, *steps: Any, name: str = "scripted") -> None:
        self.name = name
        self.requests: list[Request] = []
        self._steps = steps

    async def complete(self, request: Request, emit: Emit | None) -> Reply:
        if len(self.requests) == len(self._steps):
            raise AssertionError(f"The script has {len(self._steps)} steps, and the agent asked for another.")
        step = self._steps[len(self.requests)]
        self.requests.append(replace(request, messages=list(request.messages)))
        if callable(step):
            step = step(request)
            step = await step if inspect.isawaitable(step) else step
        if isinstance(step, BaseException):
            raise step
        reply = _as_reply(copy.deepcopy(step))
        emit_whole(reply, emit)
        return reply


def emit_whole(reply: Reply, emit: Emit | None) -> None:
    """The deltas of a reply that is already complete."""
    if emit:
        if reply.text:
            emit(Text(reply.text))
        for index, each in enumerate(reply.calls):
            emit(ToolName(index, each.name))
            emit(ArgumentText(index, plain.dumps(each.arguments)))


def _as_reply(step: Any) -> Reply:
    if isinstance(step, Reply):
        return step
    parts = step if isinstance(step, list | tuple) else [step]
    for part in parts:
        if not isinstance(part, str | Call):
            raise UsageError(f"A step of the script holds a {type(part).__name__}. Give text, or call(name, ...).")
    text = "".join(part for part in parts if not isinstance(part, Call))
    return Reply(text, tuple(copy.copy(part) for part in parts if isinstance(part, Call)))
