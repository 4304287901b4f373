"""A remote agent behind a client of a2a-sdk 1."""

import contextlib
import inspect
import itertools
import uuid
from collections.abc import AsyncGenerator, Callable
from typing import Any, cast

from stepwell.errors import UsageError, needs_extra

with needs_extra("a2a", "aixtools.a2a"):
    from a2a import types
    from a2a.client import Client
    from a2a.compat.v0_3 import conversions
    from a2a.compat.v0_3 import types as old_types

    from stepwell.a2a import RemoteError, TaskTimeout
    from stepwell.a2a.parts import text_part
    from stepwell.a2a.polling import has_stopped, polled, question_for, state_of, still_shows

Sendable = types.Message | old_types.Message | str


def is_in_terminal_or_interrupted_state(task: types.Task | old_types.Task) -> bool:
    task = conversions.to_core_task(task) if isinstance(task, old_types.Task) else task
    return has_stopped(task) or task.status.state == types.TaskState.TASK_STATE_UNSPECIFIED


class RemoteAgentConnection:
    """A card or a message of `a2a.compat.v0_3.types` gets results in those types."""

    def __init__(self, card: types.AgentCard | old_types.AgentCard, client: Client) -> None:
        if not hasattr(client, "send_message"):
            raise UsageError("client must be a client of a2a-sdk. Write: client=await a2a.client.create_client(card)")
        self._card, self._client = card, client

    def get_agent_card(self) -> Any:
        return self._card

    async def send_message(self, message: Sendable) -> Any:
        """The agent's message, or its task as the client last saw it."""
        return self._like(message, await self._send(_current(message), at_once=False))

    async def send_message_with_polling(
        self,
        message: Sendable,
        *,
        sleep_time: float = 2.0,
        max_iter: int = 1000,
        on_task_submitted: Callable[[str], object] | None = None,
    ) -> Any:
        """The agent's message, or its task once that has stopped. After `max_iter` polls: `TimeoutError`."""
        sent = _current(message)
        answered = question_for(await self._get(sent.task_id), sent) if sent.task_id else None
        result = await self._send(sent, at_once=True)
        if isinstance(result, types.Message):
            return self._like(message, result)
        if on_task_submitted and inspect.isawaitable(told := on_task_submitted(result.id)):
            await told
        async for task in polled(
            self._client, self._card.name, result, itertools.repeat(sleep_time, max_iter), answered
        ):
            if is_in_terminal_or_interrupted_state(task) and not still_shows(task, answered):
                return self._like(message, task)
        raise TaskTimeout(f"Task {task.id} is still {state_of(task)} after {max_iter} polls. Raise max_iter.", task)

    async def cancel_task(self, task_id: str) -> Any:
        return self._like(None, await self._client.cancel_task(types.CancelTaskRequest(id=task_id)))

    async def _send(self, message: types.Message, *, at_once: bool) -> types.Task | types.Message:
        request = types.SendMessageRequest(message=message)
        request.configuration.return_immediately = at_once
        last = None
        stream = cast(AsyncGenerator[types.StreamResponse], self._client.send_message(request))
        async with contextlib.aclosing(stream):
            async for event in stream:
                last = getattr(event, event.WhichOneof("payload") or "", last)
                if at_once or has_stopped(types.Task(status=event.status_update.status)):
                    break
        if last is None:
            raise RemoteError(f"The agent {self._card.name} answered with neither a task nor a message.")
        return last if isinstance(last, types.Task | types.Message) else await self._get(last.task_id)

    async def _get(self, task_id: str) -> types.Task:
        return await self._client.get_task(types.GetTaskRequest(id=task_id))

    def _like(self, message: Sendable | None, result: types.Task | types.Message) -> Any:
        model = self._card if message is None or isinstance(message, str) else message
        if not isinstance(model, old_types.Message | old_types.AgentCard):
            return result
        if isinstance(result, types.Task):
            return conversions.to_compat_task(result)
        return conversions.to_compat_message(result)


def _current(message: Sendable) -> types.Message:
    if isinstance(message, str):
        return types.Message(message_id=str(uuid.uuid4()), role=types.Role.ROLE_USER, parts=[text_part(message)])
    if isinstance(message, old_types.Message):
        return conversions.to_core_message(message)
    if not isinstance(message, types.Message):
        raise UsageError(f"The message is a {type(message).__name__}. Give an a2a.types.Message, or text.")
    return message
