"""A run inside a handler of the user's own Chainlit app."""

import contextlib
import functools
from collections.abc import Awaitable, Callable
from typing import Any

import chainlit as cl

from stepwell.agent.agent import Agent
from stepwell.agent.entry import RunOptions
from stepwell.agent.run import Run
from stepwell.agent.streaming import stream_of
from stepwell.events import Decision, Listener, Pending
from stepwell.serve.chat import questions
from stepwell.serve.chat.markdown import literal
from stepwell.serve.chat.view import RunView

ANSWER_SECONDS = 3600


async def run_and_show(agent: Agent, prompt: str, message: Any, listener: Listener | None, options: RunOptions) -> Run:
    view = RunView(message)
    run = await _shown(functools.partial(agent.run, prompt, **options), view, listener)
    while run.status == "paused" and run.pending and (decision := await _ask(run.pending[0])):
        run = await _shown(functools.partial(agent.resume, run.id, decision, deps=options.get("deps")), view, listener)
    if run.status != "finished":
        await cl.ErrorMessage(literal(f"Run {run.id} is {run.status}. {run.error or ''}".strip())).send()
    return run


async def _shown(drive: Callable[..., Awaitable[Run]], view: RunView, listener: Listener | None) -> Run:
    runs = []

    async def keep(on_event: Listener) -> None:
        runs.append(await drive(on_event=on_event))

    try:
        async with contextlib.aclosing(stream_of(keep)) as events:
            async for event in events:
                if listener:
                    listener(event)
                await view.show(event)
    finally:
        await view.stopped()
    return runs[0]


async def _ask(call: Pending) -> Decision | None:
    by, text = getattr(cl.context.session.user, "identifier", ""), questions.question(call)
    if call.reason == "input":
        reply = await cl.AskUserMessage(text, timeout=ANSWER_SECONDS).send()
        return questions.typed(call, reply["output"], by) if reply else None
    await cl.Message(text).send()  # apart, since Chainlit replaces the text above the buttons with the choice
    actions = [cl.Action(verdict, {}, label) for verdict, label in questions.BUTTONS[call.reason].items()]
    reply = await cl.AskActionMessage("What should happen?", actions, timeout=ANSWER_SECONDS).send()
    return questions.clicked(call, reply["name"], by) if reply else None
