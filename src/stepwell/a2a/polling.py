"""Following a task until it stops."""

import asyncio
import itertools
from collections.abc import AsyncIterator, Iterable, Iterator

from a2a.client import Client
from a2a.types import GetTaskRequest, Message, Task, TaskState, TaskStatus
from a2a.utils.constants import INTERRUPTED_TASK_STATES, TERMINAL_TASK_STATES

from stepwell.a2a.failures import RemoteError, explained

FIRST_PAUSE = 0.05


def has_stopped(task: Task) -> bool:
    """It has ended, or will not go on until its caller answers."""
    return task.status.state in TERMINAL_TASK_STATES or task.status.state in INTERRUPTED_TASK_STATES


def has_message(task: Task, message: Message) -> bool:
    return any(each.message_id == message.message_id for each in task.history)


def question_for(task: Task, answer: Message) -> TaskStatus | None:
    """The status that an answer is about to end, unless the task has had that answer."""
    return None if has_message(task, answer) else task.status


def still_shows(task: Task, answered: TaskStatus | None) -> bool:
    """A server may keep its old status for a moment after an answer, with or without the question's text."""
    now = task.status
    if answered is None or (now.state, now.timestamp) != (answered.state, answered.timestamp):
        return False
    return not now.HasField("message") or now.message == answered.message


def state_of(task: Task) -> str:
    known = task.status.state in TaskState.values()
    name = TaskState.Name(task.status.state) if known else "unspecified"
    return name.removeprefix("TASK_STATE_").lower().replace("_", "-")


def growing(longest: float) -> Iterator[float]:
    """Pauses that are short while a quick task may still end."""
    short = itertools.takewhile(lambda pause: pause < longest, (FIRST_PAUSE * 1.5**n for n in itertools.count()))
    return itertools.chain(short, itertools.repeat(longest))


async def polled(
    client: Client, address: str, task: Task, pauses: Iterable[float], answered: TaskStatus | None = None
) -> AsyncIterator[Task]:
    """The task, and then the task after each pause, until it stops. A server that is restarting is waited for."""
    yield task
    for pause in pauses:
        if has_stopped(task) and not still_shows(task, answered):
            return
        await asyncio.sleep(pause)
        try:
            with explained(address):
                task = await client.get_task(GetTaskRequest(id=task.id))
        except RemoteError as error:
            if not error.passing:
                error.may_have_arrived = True
                raise
        else:
            yield task
