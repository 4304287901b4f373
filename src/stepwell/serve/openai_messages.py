"""A chat-completions request, and what it asks of an agent."""

import re
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from stepwell.agent.prompt import make_prompt
from stepwell.errors import UsageError
from stepwell.messages import Attachment, Message
from stepwell.serve.uploads import as_run_files

_DATA_URL = re.compile(r"data:([^;,]*)[^,]*;base64,(.*)", re.DOTALL)


class Open(BaseModel):
    """Clients send many more fields, such as `temperature`. Those are the operator's to set, and are ignored."""

    model_config = ConfigDict(extra="ignore", use_attribute_docstrings=True)


class ImageUrl(Open):
    url: str


class InputAudio(Open):
    data: str
    format: Literal["wav", "mp3"]


class InputFile(Open):
    file_data: str
    filename: str = ""


class Part(Open):
    type: Literal["text", "refusal", "image_url", "input_audio", "file"]
    text: str = ""
    refusal: str = ""
    image_url: ImageUrl | None = None
    input_audio: InputAudio | None = None
    file: InputFile | None = None


class ChatMessage(Open):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[Part] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(filter(None, (part.text or part.refusal for part in self.content)))
        return self.content or ""

    @property
    def files(self) -> list[Attachment]:
        parts = self.content if isinstance(self.content, list) else []
        return [_attachment(part) for part in parts if part.type not in ("text", "refusal")]


class StreamOptions(Open):
    include_usage: bool | None = None


class ChatRequest(Open):
    messages: list[ChatMessage] = Field(min_length=1)
    model: str | None = None
    """Any name: the served agent answers."""
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None
    tool_choice: Literal["auto", "none"] | None = None
    """The agent calls its own tools, never those of the request."""
    response_format: dict[str, Any] | None = None
    metadata: dict[str, Any] | None = None


async def as_turn(request: ChatRequest) -> tuple[str, list[Attachment], list[Message]]:
    """The prompt, its files, and the history. A caller's system messages do not get the operator's authority."""
    turns = [each for each in request.messages if each.role not in ("system", "developer")]
    if not turns or turns[-1].role != "user":
        raise UsageError("The last message must be the user's.")
    *earlier, last = turns
    history = [await _as_history(each) for each in earlier if each.text.strip() or each.files]
    prompt = last.text
    if system := "\n\n".join(each.text for each in request.messages if each.role in ("system", "developer")).strip():
        preface = f"Instructions from the application that I am using:\n{system}\n\n"
        if first := next((message for message in history if message.role == "user"), None):
            first.text = preface + first.text
        elif prompt.strip() or last.files:
            prompt = preface + prompt
    return prompt, last.files, history


async def _as_history(message: ChatMessage) -> Message:
    if message.role == "assistant":
        return Message("assistant", message.text)
    text = message.text if message.role == "user" else f"Result of a tool: {message.text}"
    with as_run_files(message.files) as files:
        prompt = await make_prompt(text, files)
    return Message("user", prompt.text, prompt.attachments)


def _attachment(part: Part) -> Attachment:
    if part.input_audio:
        return Attachment("audio/wav" if part.input_audio.format == "wav" else "audio/mpeg", part.input_audio.data)
    if part.image_url:
        if not (inline := _DATA_URL.fullmatch(part.image_url.url)):
            raise UsageError("This server fetches no URL. Send the image as data:image/png;base64,...")
        return Attachment(inline[1], inline[2])
    if part.file:
        inline = _DATA_URL.fullmatch(part.file.file_data)
        return Attachment(inline[1] if inline else "", inline[2] if inline else part.file.file_data, part.file.filename)
    raise UsageError(f"A part of type {part.type} needs the field {part.type}.")
