"""`RemoteAgent`: an A2A agent to send messages to, or to give to an agent as a tool."""

import base64
import mimetypes
import os
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from a2a.types import AgentCard, CancelTaskRequest, Message, Part, Role, Task

from stepwell.a2a.connection import Connection
from stepwell.a2a.exchange import Exchange
from stepwell.a2a.failures import explained
from stepwell.a2a.parts import clean, data_part, struct_of, text_part
from stepwell.a2a.tool import Delegation, Metadata, described
from stepwell.errors import UsageError
from stepwell.messages import Attachment
from stepwell.tools.tool import AnyTool, check_choice, check_positive

File = str | os.PathLike[str] | Attachment | Part


class RemoteAgent:
    """The agent at a URL. Its card is fetched when it is first used.

    docs/a2a.md explains each argument.
    """

    def __init__(
        self,
        url: str,
        /,
        *,
        name: str | None = None,
        description: str | None = None,
        token: str | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float = 3600,
        poll: float = 2,
        approval: bool = False,
        metadata: Metadata = None,
        trust_card: bool = False,
    ) -> None:
        check_positive("timeout", timeout or 0)
        check_positive("poll", poll or 0)
        check_choice("approval", approval, (True, False))
        bearer = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        self._connection = Connection(url, {**(headers or {}), **bearer}, trust_card)
        self.name = name or self._connection.address
        self._tool_name, self._description = name, description
        self._timeout, self._poll = timeout, poll
        self._delegation = Delegation(self._connection, timeout, poll, approval, metadata)

    def __repr__(self) -> str:
        return f"<RemoteAgent {self.name}>"

    async def card(self) -> AgentCard:
        return await self._connection.card()

    async def send(
        self,
        text: str | Message = "",
        *,
        files: Sequence[File] = (),
        data: Any = None,
        context_id: str = "",
        task_id: str = "",
        metadata: Mapping[str, Any] | None = None,
        wait: bool = True,
        timeout: float | None = None,
        on_task: Callable[[Task], object] | None = None,
    ) -> Task | Message:
        """Send a message, and poll until its task ends or asks for input. Some agents answer with a `Message`."""
        check_positive("timeout", timeout)
        message = Message(message_id=str(uuid.uuid4()), role=Role.ROLE_USER, context_id=context_id, task_id=task_id)
        if isinstance(text, Message):
            message.MergeFrom(text)
        elif not isinstance(text, str):
            raise UsageError(f"The message is a {type(text).__name__}. Give text, or pass it as data=.")
        elif text:
            message.parts.append(text_part(text))
        if isinstance(files, str | os.PathLike):
            raise UsageError("files takes a list. Write files=[...].")
        message.parts.extend([*map(_file_part, files), *([] if data is None else [data_part(data)])])
        if not message.parts:
            raise UsageError("The message is empty. Give text, files= or data=.")
        if metadata:
            message.metadata.MergeFrom(struct_of(metadata))
        exchange = Exchange(self._connection, self._poll, on_task)
        async with exchange.within(timeout or self._timeout):
            result = await exchange.send(message)
            return await exchange.follow(result) if wait and isinstance(result, Task) else result

    async def get(self, task_id: str) -> Task:
        return await Exchange(self._connection, self._poll).get(task_id)

    async def wait(
        self, task_id: str, *, timeout: float | None = None, on_task: Callable[[Task], object] | None = None
    ) -> Task:
        """Poll until the task ends or asks for input."""
        check_positive("timeout", timeout)
        exchange = Exchange(self._connection, self._poll, on_task)
        async with exchange.within(timeout or self._timeout):
            return await exchange.follow(await exchange.get(task_id, patiently=True))

    async def cancel(self, task_id: str) -> Task:
        async with self._connection.client() as client:
            with explained(self._connection.address):
                return await client.cancel_task(CancelTaskRequest(id=task_id))

    async def get_tools(self) -> list[AnyTool]:
        name, description = self._tool_name, self._description
        if not name or not description:
            card_name, card_description = described(await self.card())
            name, description = name or card_name, description or card_description
        return [self._delegation.tool(name, description)]


def _file_part(file: File) -> Part:
    if isinstance(file, Part):
        return file
    if isinstance(file, Attachment):
        return Part(raw=base64.b64decode(file.base64), media_type=file.media_type, filename=file.name)
    path = Path(file)
    try:
        return Part(raw=path.read_bytes(), media_type=mimetypes.guess_type(path)[0], filename=clean(path.name))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Give a file's path, or Part(url=...).") from error
