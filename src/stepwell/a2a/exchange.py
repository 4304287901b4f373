"""One message, from its sending until its task stops."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable

from a2a.client import Client
from a2a.types import AgentCard, GetTaskRequest, ListTasksRequest, Message, SendMessageRequest, Task, TaskStatus

from stepwell.a2a.connection import Connection
from stepwell.a2a.failures import RemoteError, TaskTimeout, explained
from stepwell.a2a.parts import DEDUPLICATES
from stepwell.a2a.polling import growing, has_message, polled, question_for, state_of

PAGES_SEARCHED = 5


def deduplicates(card: AgentCard) -> bool:
    return any(extension.uri == DEDUPLICATES for extension in card.capabilities.extensions)


class Exchange:
    """`on_task` hears of the task when it is first known, and whenever its status changes."""

    def __init__(self, connection: Connection, poll: float, on_task: Callable[[Task], object] | None = None) -> None:
        self._connection, self._address = connection, connection.address
        self._poll, self._on_task = poll, on_task
        self._answered: TaskStatus | None = None
        self.task: Task | None = None

    @contextlib.asynccontextmanager
    async def within(self, seconds: float) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(seconds) as deadline:
                yield
        except TimeoutError:
            if not deadline.expired():
                raise
            late = f"still has task {self.task.id} {state_of(self.task)}" if self.task else "has not answered"
            message = f"The agent at {self._address} {late} after {seconds:g} s. Wait again, or raise timeout."
            raise TaskTimeout(message, self.task) from None

    async def send(self, message: Message, *, in_doubt: bool = False) -> Task | Message:
        """A message that may already have arrived is sent again only to a server that deduplicates."""
        card = await self._connection.card()
        repeatable = deduplicates(card)
        pauses, trouble = growing(self._poll), ""
        # Some servers hold the request until the task stops, whatever they are asked.
        async with self._connection.client(patience=None) as client:
            while True:
                if in_doubt and not repeatable:
                    if found := await self.find(message):
                        return found
                    doubt = RemoteError(
                        f"{trouble}The message {message.message_id} may have reached the agent at {self._address}, "
                        "which shows no task for it and could act on it twice. Check there before sending it again."
                    )
                    doubt.may_have_arrived = True
                    raise doubt
                try:
                    return await self._send_once(client, message, repeatable)
                except RemoteError as error:
                    in_doubt = error.may_have_arrived = in_doubt or error.may_have_arrived
                    if not in_doubt or (repeatable and not error.passing):
                        raise
                    trouble = f"{error} "
                await asyncio.sleep(next(pauses))

    async def _send_once(self, client: Client, message: Message, repeatable: bool) -> Task | Message:
        if message.task_id and not repeatable:
            try:
                self._answered = question_for(await self.get(message.task_id), message)
            except RemoteError as error:
                error.may_have_arrived = False
                raise
        with explained(self._address):
            (response,) = [each async for each in client.send_message(SendMessageRequest(message=message))]
        return response.task if response.HasField("task") else response.message

    async def find(self, message: Message) -> Task | None:
        """The task that has the message in its history, if the server can show it."""
        with contextlib.suppress(RemoteError), explained(self._address):
            if message.task_id:
                return task if has_message(task := await self.get(message.task_id), message) else None
            request = ListTasksRequest(context_id=message.context_id, page_size=100)
            async with self._connection.client() as client:
                for _ in range(PAGES_SEARCHED):
                    page = await client.list_tasks(request)
                    if found := next((task for task in page.tasks if has_message(task, message)), None):
                        return await self.get(found.id)
                    if not page.next_page_token:
                        break
                    request.page_token = page.next_page_token
        return None

    async def get(self, task_id: str, *, patiently: bool = False) -> Task:
        pauses = growing(self._poll)
        async with self._connection.client() as client:
            while True:
                try:
                    with explained(self._address):
                        return await client.get_task(GetTaskRequest(id=task_id))
                except RemoteError as error:
                    if not (patiently and error.passing):
                        raise
                await asyncio.sleep(next(pauses))

    async def follow(self, task: Task) -> Task:
        self._saw(task)
        async with self._connection.client() as client:
            async for latest in polled(client, self._address, task, growing(self._poll), self._answered):
                self._saw(latest)
        return latest

    def _saw(self, task: Task) -> None:
        before, self.task = self.task, task
        if self._on_task and (before is None or before.status != task.status):
            self._on_task(task)
