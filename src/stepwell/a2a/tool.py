"""A remote agent as a tool. The call's id is the message's, and the task's id is journaled as progress."""

import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from a2a.types import AgentCard, Message, Part, Role, Task, TaskState
from a2a.utils.constants import INTERRUPTED_TASK_STATES

from stepwell.a2a.connection import Connection
from stepwell.a2a.exchange import Exchange, deduplicates
from stepwell.a2a.failures import RemoteError, TaskGone
from stepwell.a2a.parts import DEDUPLICATES, as_text, parts_of, pending_in, saved, struct_of, text_of, text_part
from stepwell.a2a.polling import has_message, state_of
from stepwell.agent.driver import current_parent
from stepwell.agent.recorder import conversation_events
from stepwell.errors import OutcomeUnknown, ToolError
from stepwell.events import CallProgress
from stepwell.messages import Attachment
from stepwell.threads import ThreadCall
from stepwell.tools.context import ToolContext
from stepwell.tools.tool import AnyTool, Tool

Metadata = Mapping[str, Any] | Callable[[ToolContext[Any]], Mapping[str, Any]] | None
MAX_DESCRIPTION = 1000
MOVED_ON = "The task has moved on since it asked, so your answer was not sent."


class _RecoveringTool(Tool[..., Any]):
    recovers = True


def described(card: AgentCard) -> tuple[str, str]:
    """A tool's name and description."""
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", card.name).strip("_")[:64] or "remote_agent"
    skills = "; ".join(f"{skill.name}: {skill.description}" for skill in card.skills)
    text = f"Hand a task to the agent {card.name} and get its answer. {card.description}"
    return name, (f"{text}\nIts skills: {skills}" if skills else text)[:MAX_DESCRIPTION]


@dataclass
class Delegation:
    connection: Connection
    timeout: float
    poll: float
    approval: bool
    metadata: Metadata

    def tool(self, name: str, description: str) -> AnyTool:
        async def delegate(context: ToolContext[Any], prompt: str, task_id: str | None = None) -> Any:
            return await self._delegate(context, prompt, task_id or "")

        descriptions = {
            "prompt": "The whole task. It sees nothing else of this conversation.",
            "task_id": "Leave it out, unless this answers a question that came with a task_id.",
        }
        tool: AnyTool = _RecoveringTool(
            delegate,
            name=name,
            description=description,
            descriptions=descriptions,
            approval=self.approval or self._is_for_a_person,
        )
        return tool

    async def _is_for_a_person(self, task_id: str | None = None) -> bool:
        """The model may answer a remote agent's question, but not grant what that agent asks a person for."""
        if not task_id:
            return False
        try:
            task = await Exchange(self.connection, self.poll).get(task_id)
        except TaskGone:
            return False
        if not (calls := pending_in(task)):  # a Stepwell agent that lists none has been killing its server
            return task.status.state in INTERRUPTED_TASK_STATES and deduplicates(await self.connection.card())
        return any(not isinstance(call, dict) or call.get("reason") != "input" for call in calls)

    async def _delegate(self, context: ToolContext[Any], prompt: str, task_id: str) -> Any:
        message = Message(message_id=context.call_id, role=Role.ROLE_USER, task_id=task_id, parts=[text_part(prompt)])
        if metadata := self.metadata(context) if callable(self.metadata) else self.metadata:
            message.metadata.MergeFrom(struct_of(metadata))

        def note(task: Task) -> None:
            context.progress(f"task {task.id} is {state_of(task)}", task_id=task.id, waits_for=_waits_for(task))

        asked = await _last_heard(task_id) if task_id else None
        exchange = Exchange(self.connection, self.poll, note)
        try:
            async with exchange.within(self.timeout):
                if deduplicates(await self.connection.card()):
                    message.extensions.append(DEDUPLICATES)
                moved = None if asked is None else await _moved_on(exchange, message, asked)
                result = moved or await _start_or_find(exchange, message, context)
                if isinstance(result, Task):
                    result = await exchange.follow(result)
        except RemoteError as error:
            unknown = error.may_have_arrived or exchange.task or context.attempt > 1
            raise (OutcomeUnknown if unknown else ToolError)(str(error).rstrip(".")) from None
        outcome = await _outcome(result)
        if moved:
            return f"{MOVED_ON}\n\n{outcome}" if isinstance(outcome, str) else [MOVED_ON, *outcome]
        return outcome


def _waits_for(task: Task) -> list[str]:
    return [f"{call.get('id')} {call.get('attempt')}" for call in pending_in(task) if isinstance(call, dict)]


async def _last_heard(task_id: str) -> list[str] | None:
    """What the task waited for when this conversation last saw it.

    All users share the remote agent's token, so the remote agent cannot keep one from answering another's task.
    """
    if (parent := current_parent.get()) is None:
        return None
    for event in reversed(await conversation_events(parent.recorder.journal, parent.recorder.run_id)):
        if isinstance(event, CallProgress) and event.data.get("task_id") == task_id:
            return event.data.get("waits_for")
    raise ToolError(f"this conversation has no task {task_id[:100]!r}. Leave task_id out to start a new one.")


async def _moved_on(exchange: Exchange, answer: Message, asked: list[str]) -> Task | None:
    """The task, if the answer would reach another question than the one that it was written for."""
    try:
        task = await exchange.get(answer.task_id, patiently=True)
    except RemoteError as error:
        error.may_have_arrived = False
        raise
    return None if has_message(task, answer) or _waits_for(task) == asked else task


async def _start_or_find(exchange: Exchange, message: Message, context: ToolContext[Any]) -> Task | Message:
    if known := context.last_progress.get("task_id"):
        try:
            return await exchange.get(known, patiently=True)
        except TaskGone:
            if not context.retried:
                raise
    if context.retried and (found := await exchange.find(message)):
        return found
    return await exchange.send(message, in_doubt=context.attempt > 1 and not context.retried)


async def _outcome(result: Task | Message) -> Any:
    if isinstance(result, Task) and result.status.state in INTERRUPTED_TASK_STATES:
        return f"{text_of(result)}\n\n[The task is not done. To answer, call this tool with task_id={result.id}]"
    if isinstance(result, Task) and result.status.state != TaskState.TASK_STATE_COMPLETED:
        said = text_of(result) or "It gave no reason."
        raise ToolError(f"its task ended as {state_of(result)}. {said} What it had done by then stays done.")
    parts = parts_of(result)
    shown: list[str | Attachment] = [text for part in parts if not part.HasField("raw") and (text := as_text(part))]
    if files := [part for part in parts if part.HasField("raw")]:
        shown += await ThreadCall(functools.partial(_views, files)).result()
    texts = [each for each in shown if isinstance(each, str)]
    return shown if len(texts) < len(shown) else "\n".join(texts) or "It finished, and said nothing."


def _views(files: list[Part]) -> list[str | Attachment]:
    from stepwell.files import read_file

    shown: list[str | Attachment] = []
    with saved(files) as paths:
        for part, path in zip(files, paths, strict=True):
            view = read_file(path)
            shown.append(f"{as_text(part)}\n{view.content}".rstrip())
            if view.data and view.media_type:
                shown.append(Attachment.from_bytes(view.data, view.media_type, path.name))
    return shown
