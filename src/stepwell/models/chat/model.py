"""A model behind a chat-completions URL."""

import asyncio
import contextlib
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import aiohttp

from stepwell import plain
from stepwell.errors import ModelError
from stepwell.events import Emit, Reply
from stepwell.models.chat import http
from stepwell.models.chat.assemble import Assembler
from stepwell.models.chat.encode import request_body
from stepwell.models.chat.endpoint import Endpoint
from stepwell.models.failures import provider_error
from stepwell.models.model import CONNECT_TIMEOUT, SILENCE_TIMEOUT, Request

MAX_REPLY_BYTES = 1 << 30
MAX_ERROR_BYTES = 64 << 10
_END_OF_BODY_PATIENCE = 0.1


class ChatModel:
    """A model at any server that speaks chat completions. `base_url` usually ends in `/v1`."""

    def __init__(
        self,
        model: str,
        base_url: str,
        api_key: str | None = None,
        *,
        name: str | None = None,
        headers: Mapping[str, str] | None = None,
        key_variable: str = "",
        use_proxy: bool = True,
    ) -> None:
        self.name = name or f"openai:{model}"
        authorised = {**(headers or {}), **({"Authorization": f"Bearer {api_key}"} if api_key else {})}
        self.endpoint = Endpoint(base_url, authorised, key_variable, use_proxy=use_proxy)
        self._url = self.endpoint.url("chat/completions")
        self._fixed: dict[str, Any] = {"model": model, "stream": True, "stream_options": {"include_usage": True}}
        # OpenAI's newer models refuse the old name, and many other servers ignore the new one.
        self._limit_field = "max_completion_tokens" if self.endpoint.host == "api.openai.com" else "max_tokens"

    async def complete(self, request: Request, emit: Emit | None) -> Reply:
        headers = request.settings.get("extra_headers", {})
        while True:
            sent = self._limit_field, "stream_options" in self._fixed
            try:
                return await self._attempt(request, headers, emit)
            except ModelError as error:
                if not self._adapt_to(error, *sent):
                    said = self.endpoint.without_secrets(str(error), headers)
                    raise ModelError(said, error.kind, error.retry_after) from None

    def _adapt_to(self, error: ModelError, limit_field: str, asked_for_usage: bool) -> bool:
        """Change a field that this server says it does not take. Each changes once, so this ends."""
        if error.kind == "refused" and asked_for_usage and "stream_options" in str(error):
            self._fixed.pop("stream_options", None)
            return True
        if error.kind == "refused" and limit_field == "max_tokens" and "max_completion_tokens" in str(error):
            self._limit_field = "max_completion_tokens"
            return True
        return False

    async def _attempt(self, request: Request, headers: Mapping[str, str], emit: Emit | None) -> Reply:
        connect = request.settings.get("connect_timeout", CONNECT_TIMEOUT)
        first = request.settings.get("first_byte_timeout", SILENCE_TIMEOUT)
        between = request.settings.get("chunk_timeout", SILENCE_TIMEOUT)
        silence = http.Silence(first, between)
        assembler = None  # made late: while many runs wait, each object is work for the garbage collector
        body = request_body(request, self.name, self._fixed, self._limit_field)
        try:
            with silence:
                async with await self.endpoint.post(self._url, body, _timeout(connect), headers) as response:
                    assembler = Assembler(self.name, emit, keep_bytes=request.tap is not None)
                    await self._read(response, assembler, silence)
        except aiohttp.ConnectionTimeoutError as error:
            raise ModelError(
                f"No connection to {self.endpoint} in {connect:g} s (connect_timeout).", "timeout"
            ) from error
        except TimeoutError as error:
            waited = (
                f"{between:g} s in mid-reply (chunk_timeout)" if silence.heard else f"{first:g} s (first_byte_timeout)"
            )
            raise ModelError(f"{self.name} sent nothing for {waited}.", "timeout") from error
        except (aiohttp.ClientError, OSError) as error:
            raise self.endpoint.explain(error) from error
        finally:
            if request.tap:
                self._tap(request.tap, request, body, assembler.received if assembler else ())
        return assembler.close()

    def _tap(self, tap: Callable[[str, object], None], request: Request, body: bytes, reply: Sequence[bytes]) -> None:
        """Headers are left out, and so are the values of `extra_body`, which may hold keys."""
        sent = plain.loads(body) | dict.fromkeys(request.settings.get("extra_body", ()), "[hidden]")
        received = b"".join(reply).decode("utf-8", "replace")
        tap("raw request", sent)
        tap("raw reply", self.endpoint.without_secrets(received, request.settings.get("extra_headers", {})))

    async def _read(self, response: aiohttp.ClientResponse, assembler: Assembler, silence: http.Silence) -> None:
        content = response.content
        if response.status != 200:
            body = (await _read_up_to(content, MAX_ERROR_BYTES)).decode("utf-8", "replace")
            raise provider_error(self.name, response.status, body, response.headers, self.endpoint.key_variable)
        chunk = await content.readany()
        if not response.headers.get("Content-Type", "").lower().startswith("text/event-stream"):
            if chunk.lstrip().startswith(b"{"):
                return assembler.feed_whole(chunk + await _read_up_to(content, MAX_REPLY_BYTES))
            if chunk.lstrip().startswith(b"<"):
                raise ModelError(f"{self.endpoint} answered with a web page. Check the base URL.", "refused")
        while chunk:
            if assembler.feed(chunk):
                silence.alive()
            if assembler.done:
                return await _drain(content)
            if content.total_bytes > MAX_REPLY_BYTES:
                raise ModelError(f"{self.name} sent over 1 GB in one reply. Set max_tokens.", "refused")
            chunk = await content.readany()
        return None


@functools.lru_cache(maxsize=8)
def _timeout(connect: float) -> aiohttp.ClientTimeout:
    return aiohttp.ClientTimeout(connect=connect)


async def _read_up_to(content: aiohttp.StreamReader, limit: int) -> bytes:
    body = bytearray()
    while len(body) < limit and (chunk := await content.readany()):
        body += chunk
    return bytes(body)


async def _drain(content: aiohttp.StreamReader) -> None:
    """The reply is whole. Its connection can be used again if the body ends soon."""
    if not content.is_eof():
        with contextlib.suppress(TimeoutError, aiohttp.ClientError):
            async with asyncio.timeout(_END_OF_BODY_PATIENCE):
                await content.wait_eof()
