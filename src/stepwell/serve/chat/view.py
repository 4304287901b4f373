"""A run's events as Chainlit messages and steps. Import it only once Chainlit is set up."""

from typing import Any

import chainlit as cl
from chainlit.utils import utc_now

from stepwell import events, plain
from stepwell.events import Delta, Event
from stepwell.messages import Call
from stepwell.serve.chat.markdown import block, literal, prose
from stepwell.serve.chat.questions import arguments_block
from stepwell.text.truncate import truncate_text_middle

MAX_STEP_CHARACTERS = 20_000
MAX_PROGRESS_LINES = 20


class RunView:
    """`message`, if given, is the one that the first text goes into."""

    def __init__(self, message: Any = None) -> None:
        self._message = message
        self._thinking: Any = None
        self._calls: dict[str, Call] = {}
        self._arguments: dict[str, dict[str, Any]] = {}
        self._steps: dict[str, Any] = {}
        self._progress: dict[str, list[str]] = {}
        self._last_text = ""

    async def show(self, event: Event | Delta) -> None:
        match event:
            case events.Text():
                self._message = self._message or cl.Message("")
                await self._message.stream_token(literal(event.text))
            case events.Reasoning():
                self._thinking = self._thinking or await _begin(cl.Step("reasoning", "llm"))
                await self._thinking.stream_token(literal(event.text))
            case events.Discard():
                await self._take_back()
            case events.Reply():
                self._calls |= {call.id: call for call in event.calls}
                await self._say(event.text)
            case events.Step():
                self._calls[event.call.id] = event.call
            case events.CallEvent():
                await self._about_call(event)
            case events.RunFinished() if (text := plain.as_text(event.output)) != self._last_text:
                await self._say(text if isinstance(event.output, str) else f"```json\n{text}\n```")

    async def stopped(self) -> None:
        """Half a reply is not an answer, and no step is still at work."""
        await self._take_back()
        for step in self._steps.values():
            if not step.end:
                await _end(step)

    async def _say(self, text: str) -> None:
        if self._thinking:
            await _end(self._thinking)
        self._thinking, self._last_text = None, text
        if text.strip():
            message, self._message = self._message or cl.Message(""), None
            message.content = prose(text.strip("\n"))
            await message.send()
        else:
            await self._take_back()

    async def _take_back(self) -> None:
        if self._thinking:
            await self._thinking.remove()
        if self._message and self._message.streaming:
            await self._message.remove()
            self._message.content, self._message.streaming = "", False
        self._thinking = None

    async def _about_call(self, event: events.CallEvent) -> None:
        match event:
            case events.Decision() if event.arguments is not None:
                self._arguments[event.call_id] = event.arguments
            case events.CallStarted():
                await self._step(event.call_id)
            case events.CallProgress():
                lines = self._progress.setdefault(event.call_id, [])
                lines[:] = [*lines, event.text][-MAX_PROGRESS_LINES:]
                step = await self._step(event.call_id)
                step.output = _clipped("\n".join(lines))
                await step.update()
            case events.CallFinished():
                step = await self._step(event.call_id)
                step.output, step.is_error = _clipped(event.text), event.outcome != "ok"
                step.name += f" ({event.outcome})" if step.is_error else ""
                await _end(step)
            case events.CallLost():
                step = await self._step(event.call_id)
                step.output, step.is_error = _clipped(f"It may or may not have taken effect: {event.cause}"), True
                await _end(step)

    async def _step(self, call_id: str) -> Any:
        if call_id not in self._steps:
            call = self._calls.get(call_id, Call("a tool"))
            step = self._steps[call_id] = cl.Step(call.name, "tool", show_input=True)
            step.input = arguments_block(self._arguments.get(call_id, call.arguments))
            await _begin(step)
        return self._steps[call_id]


async def _begin(step: Any) -> Any:
    """Placed beside the messages around it, which Chainlit puts inside the step that is open."""
    if around := cl.context.current_step:
        step.parent_id = around.id
    step.start = utc_now()
    return await step.send()


async def _end(step: Any) -> None:
    step.end = utc_now()
    await step.update()


def _clipped(text: str) -> str:
    return block(truncate_text_middle(text, MAX_STEP_CHARACTERS)[0])
