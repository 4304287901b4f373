"""URLs that a caller chooses. The server contacts only the hosts that its operator lists."""

import asyncio
import base64
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote_to_bytes

import aiohttp
from a2a.types import Part
from yarl import URL

from stepwell.a2a.parts import clean
from stepwell.errors import UsageError
from stepwell.messages import Attachment
from stepwell.models.chat.http import proxy_for, session, tls_context
from stepwell.serve.uploads import MAX_FILES

MAX_DOWNLOAD = 50 * 2**20
"""For all the URLs of one message."""
MAX_REDIRECTS = 5
SECONDS = 60
_ENTRY = re.compile(r"(\*\.)?([\w.-]+|\[[0-9A-Fa-f:.]+\])(?::(\d{1,5}))?")


class AllowedHosts:
    """Each entry is `host`, `host:port` or `*.domain`."""

    def __init__(self, entries: Sequence[str]) -> None:
        if isinstance(entries, str):
            raise UsageError(f"The allowed hosts are a list. Write [{entries!r}].")
        self._entries = [_entry(each) for each in entries]

    def __bool__(self) -> bool:
        return bool(self._entries)

    def checked(self, text: str | URL) -> URL:
        """The request must go to the URL that is returned, so that no second parser can read it otherwise."""
        try:
            url = URL(text)
            host, port = (url.raw_host or "").lower().removesuffix("."), url.port
        except ValueError:
            url, host, port = URL(), "", None
        if url.scheme not in ("http", "https") or not host or url.raw_user or url.raw_password:
            raise UsageError("A URL must start with http:// or https://, and hold no user name or password.")
        for below, name, only_port in self._entries:
            if (host.endswith(f".{name}") if below else host == name) and only_port in (None, port):
                return url
        raise UsageError(
            f"This server may not contact {url.host_port_subcomponent}. Its operator can allow that: --allow-url-host"
        )


def _entry(text: str) -> tuple[bool, str, int | None]:
    try:
        if match := _ENTRY.fullmatch(text.strip()):
            host = (URL(f"http://{match[2]}").raw_host or "").lower().removesuffix(".")
            return bool(match[1]), host, int(match[3]) if match[3] else None
    except ValueError:
        pass
    raise UsageError(f"{text!r} is not a host. Write files.example.com, files.example.com:8443 or *.example.com.")


def request_options(url: URL) -> dict[str, Any]:
    return {"allow_redirects": False, "proxy": proxy_for(url), "ssl": tls_context()}


async def downloaded(files: Sequence[Part], hosts: AllowedHosts) -> list[Attachment]:
    """Each file with its bytes."""
    if len(files) > MAX_FILES:
        raise UsageError(f"There are {len(files)} files. Send up to {MAX_FILES}.")
    whole, room = [], MAX_DOWNLOAD
    try:
        async with asyncio.timeout(SECONDS):
            for part in files:
                if part.HasField("url"):
                    part = _inline(part) if part.url[:5].lower() == "data:" else await _download(part, hosts, room)
                    room -= len(part.raw)
                whole.append(Attachment.from_bytes(part.raw, part.media_type, part.filename))
    except (aiohttp.ClientError, TimeoutError) as error:
        why = f"it took over {SECONDS} s" if isinstance(error, TimeoutError) else type(error).__name__
        raise UsageError(f"A file's URL could not be fetched ({why}). Check it, or send the bytes.") from error
    return whole


def _inline(part: Part) -> Part:
    head, _, body = part.url[5:].partition(",")
    try:
        data = base64.b64decode(unquote_to_bytes(body)) if head.endswith(";base64") else unquote_to_bytes(body)
    except ValueError:
        raise UsageError("A data: URL does not hold valid base64. Send the file's bytes.") from None
    return Part(raw=data, filename=part.filename, media_type=part.media_type or head.partition(";")[0])


async def _download(part: Part, hosts: AllowedHosts, room: int) -> Part:
    url = hosts.checked(part.url)
    name = part.filename or clean(url.name)
    for _ in range(MAX_REDIRECTS + 1):
        async with (await session()).get(url, **request_options(url)) as response:
            if response.status in (301, 302, 303, 307, 308) and "Location" in response.headers:
                try:
                    target = url.join(URL(response.headers["Location"]))
                except ValueError:
                    target = URL()
                url = hosts.checked(target)
                continue
            if response.status != 200:
                raise UsageError(f"{url.host} answered {response.status} for {name or 'a file'}. Check its URL.")
            data = bytearray()
            async for chunk in response.content.iter_chunked(2**16):
                data += chunk
                if len(data) > room:
                    raise UsageError(f"The files at the message's URLs are over {MAX_DOWNLOAD >> 20} MiB. Send less.")
            return Part(raw=bytes(data), filename=name, media_type=part.media_type or clean(response.content_type))
    raise UsageError(f"A file's URL redirects more than {MAX_REDIRECTS} times. Give the final one.")
