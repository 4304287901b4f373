"""What the ready page does with a message or a click. Its runs are the service's, so they outlive the page."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import chainlit as cl

from stepwell import events
from stepwell.errors import StepwellError, UsageError
from stepwell.events import Pending
from stepwell.messages import Attachment
from stepwell.serve.chat import questions
from stepwell.serve.chat.markdown import literal
from stepwell.serve.chat.page import owner_of, requester
from stepwell.serve.chat.view import RunView
from stepwell.serve.refusals import explain
from stepwell.serve.served import ServedRun
from stepwell.serve.service import Service
from stepwell.threads import ThreadCall

log = logging.getLogger("stepwell.serve")
_ACTION = "stepwell"


def register(service: Service) -> None:
    def talk() -> _Talk:
        if (found := cl.user_session.get(_ACTION)) is None:
            cl.user_session.set(_ACTION, found := _Talk(service, owner_of(cl.context.session)))
        return found  # type: ignore[no-any-return]

    async def on_start() -> None:
        await talk().guarded(talk().offer_unfinished)

    async def on_message(message: Any) -> None:
        await talk().guarded(lambda: talk().hear(message))

    async def on_stop() -> None:
        await talk().stop()

    async def on_click(action: Any) -> None:
        if requester.get() == talk().user:
            talk().click(action.id)

    cl.on_chat_start(on_start)
    cl.on_stop(on_stop)
    cl.action_callback(_ACTION)(on_click)
    cl.config.config.code.on_message = on_message  # `cl.on_message` would nest each turn in a step of its own


class _Talk:
    """One page's conversation. It does one thing at a time."""

    def __init__(self, service: Service, user: str) -> None:
        self.user, self._service = user, service
        self._run: ServedRun | None = None
        self._view, self._seen = RunView(), 0
        self._asked: Pending | None = None
        self._offer: Any = None
        self._clicks: dict[str, Callable[[], Awaitable[None]]] = {}
        self._turn = asyncio.Lock()
        self._starting: asyncio.Future[None] | None = None

    async def guarded(self, work: Callable[[], Awaitable[None]]) -> None:
        async with self._turn:
            try:
                await work()
            except StepwellError as error:
                await cl.ErrorMessage(literal(explain(error)[2])).send()
            except Exception:
                log.exception("The chat page failed.")
                await cl.ErrorMessage("Something went wrong on the server. Its log says what.").send()

    async def offer_unfinished(self) -> None:
        latest = await self._service.list(self.user, limit=1)
        if latest and latest[0].status not in ("finished", "cancelled", "failed"):

            async def go_on() -> None:
                self._take(latest[0])
                await self._watch(with_prompt=True)

            text = f"Your last request is {latest[0].status}: {literal(latest[0].title)}"
            await self._put(text, {"Go back to it": go_on})

    async def hear(self, message: Any) -> None:
        if self._run and self._asked:
            if message.elements:
                raise UsageError("A file cannot go with an answer. Answer first, then send it.")
            await self._decide(questions.typed(self._asked, message.content))
            return
        files = [await ThreadCall(lambda each=each: _attachment(each)).result() for each in message.elements or ()]  # type: ignore[misc]
        await self._withdraw()
        if self._run and (await self._service.get(self.user, self._run.id)).status == "paused":
            await self._service.cancel(self.user, self._run.id)
        # Stop may be pressed meanwhile, and has to find the run that this stores.
        self._starting = asyncio.ensure_future(self._start(message.content, files))
        await asyncio.shield(self._starting)
        await self._watch()

    def click(self, action_id: str) -> None:
        """Returns at once, since it answers an HTTP request. Only the first click on a question counts."""
        if work := self._clicks.get(action_id):
            self._clicks = {}
            cl.context.session.current_task = asyncio.create_task(self._busy_with(work))

    async def stop(self) -> None:
        if self._starting:
            await asyncio.wait([self._starting])
        await self.guarded(self._cancel)

    async def _busy_with(self, work: Callable[[], Awaitable[None]]) -> None:
        await cl.context.emitter.task_start()
        try:
            await self._withdraw()
            await self.guarded(work)
        finally:
            await cl.context.emitter.task_end()

    async def _start(self, text: str, files: list[Attachment]) -> None:
        conversation = self._run.conversation if self._run else None
        self._take(await self._service.start(self.user, text, files=files, conversation=conversation))

    def _take(self, run: ServedRun) -> None:
        self._run, self._view, self._seen = run, RunView(), 0

    async def _cancel(self) -> None:
        if self._run:
            await self._service.cancel(self.user, self._run.id)
            await self._watch()

    async def _resume(self) -> None:
        assert self._run is not None
        await self._service.resume(self.user, self._run.id)
        await self._watch()

    async def _decide(self, decision: events.Decision) -> None:
        assert self._run is not None
        await self._withdraw()
        try:
            await self._service.decide(self.user, self._run.id, decision)
        except StepwellError as error:  # it may have been settled elsewhere, so the run is shown as it now is
            await cl.ErrorMessage(literal(explain(error)[2])).send()
        await self._watch()

    async def _watch(self, *, with_prompt: bool = False) -> None:
        assert self._run is not None
        try:
            async with contextlib.aclosing(self._service.follow(self.user, self._run.id, self._seen)) as items:
                async for item in items:
                    self._seen = getattr(item, "seq", self._seen)
                    if with_prompt and isinstance(item, events.Prompt):
                        await cl.Message(self._run.title, type="user_message").send()
                    await self._view.show(item)
        finally:
            await self._view.stopped()
        run = self._run = await self._service.get(self.user, self._run.id)
        if run.status == "paused" and run.pending:
            await self._ask(run.pending[0])
        elif run.status != "finished":
            lost = [call for call in run.pending if call.reason == "unknown"]
            text = "\n\n".join(
                [literal(f"This turn is {run.status}. {run.error or ''}".strip()), *map(questions.question, lost)]
            )
            await self._put(text, {"Go on with it": self._resume})

    async def _ask(self, call: Pending) -> None:
        def pressing(verdict: str, label: str) -> Callable[[], Awaitable[None]]:
            async def press() -> None:
                await cl.Message(label, type="user_message").send()
                await self._decide(questions.clicked(call, verdict))

            return press

        buttons = {label: pressing(verdict, label) for verdict, label in questions.BUTTONS[call.reason].items()}
        await self._put(questions.question(call), buttons)
        self._asked = call

    async def _put(self, text: str, buttons: dict[str, Callable[[], Awaitable[None]]]) -> None:
        await self._withdraw()
        actions = [cl.Action(_ACTION, {}, label) for label in buttons]
        self._clicks = {action.id: buttons[action.label] for action in actions}
        self._offer = await cl.Message(text, actions=actions).send()

    async def _withdraw(self) -> None:
        offer, self._offer, self._asked, self._clicks = self._offer, None, None, {}
        if offer:
            await offer.remove_actions()


def _attachment(upload: Any) -> Attachment:
    return Attachment.from_bytes(Path(upload.path).read_bytes(), upload.mime or "", upload.name)
