"""The HTTP session that all runs on one event loop share, with proxy and CA settings."""

import asyncio
import functools
import os
import ssl
import sys
import time
import urllib.request
from collections.abc import AsyncGenerator
from types import TracebackType
from typing import Self

import aiohttp
from yarl import URL

from stepwell import __version__, settings
from stepwell.errors import UsageError

CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")

_sessions: dict[asyncio.AbstractEventLoop, tuple[aiohttp.ClientSession, AsyncGenerator[None]]] = {}


async def session() -> aiohttp.ClientSession:
    loop = asyncio.get_running_loop()
    if loop not in _sessions:
        client = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": f"stepwell/{__version__}"},
        )
        closer = _close_with_loop(loop, client)
        _sessions[loop] = client, closer
        await anext(closer)
    return _sessions[loop][0]


async def _close_with_loop(loop: asyncio.AbstractEventLoop, client: aiohttp.ClientSession) -> AsyncGenerator[None]:
    """A loop that shuts down closes its open async generators, which is the only such hook it has."""
    try:
        yield
    finally:
        del _sessions[loop]
        await client.close()


def proxy_for(url: URL) -> URL | None:
    """Looked up once per model. aiohttp's `trust_env` would do it in a thread on every request."""
    names = (f"{url.scheme}_proxy", "all_proxy")
    proxy = next(filter(None, (settings.get(spelling) for name in names for spelling in (name, name.upper()))), None)
    if proxy:
        exempt = {"no": settings.get("no_proxy") or settings.get("NO_PROXY") or ""}
        if urllib.request.proxy_bypass_environment(f"{url.host}:{url.port}", exempt):  # type: ignore[attr-defined]
            return None
    elif sys.platform in ("darwin", "win32") and not urllib.request.proxy_bypass(url.host or ""):
        proxy = urllib.request.getproxies().get(url.scheme)  # the system's own settings
    if not proxy:
        return None
    try:
        parsed = URL(proxy if "://" in proxy else f"http://{proxy}")
    except ValueError:
        parsed = URL()
    if parsed.scheme not in ("http", "https"):
        raise UsageError(f"The proxy must be an http:// or https:// URL. Set {names[0].upper()} to one, or NO_PROXY.")
    return parsed


def tls_context() -> ssl.SSLContext:
    named = [(name, settings.get(name)) for name in CA_VARIABLES]
    return _tls_context(tuple({path: name for name, path in named if path}.items()))


@functools.lru_cache(maxsize=4)
def _tls_context(bundles: tuple[tuple[str, str], ...]) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if bundles else ssl.create_default_context()
    for path, variable in bundles:
        try:
            context.load_verify_locations(*((None, path) if os.path.isdir(path) else (path, None)))
        except OSError as error:
            raise UsageError(f"{variable} is {path}, which holds no certificate. Correct or unset it.") from error
    if bundles and (folder := settings.get("SSL_CERT_DIR")):
        context.load_verify_locations(capath=folder)
    return context


class Silence:
    """Raises `TimeoutError` in its block after `first` seconds with no sign of life, or later `between`.

    Noting a sign of life only reads the clock. Resetting a timer per chunk would cost more than parsing it.
    """

    def __init__(self, first: float, between: float) -> None:
        self.heard = False
        self._first, self._between = first, between
        self._expired = False

    def alive(self) -> None:
        self.heard = True
        self._deadline = time.monotonic() + self._between

    def __enter__(self) -> Self:
        task = asyncio.current_task()
        assert task is not None
        self._task, self._cancellations = task, task.cancelling()
        self._deadline = time.monotonic() + self._first
        self._check()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._timer.cancel()
        if self._expired and self._task.uncancel() <= self._cancellations and kind is asyncio.CancelledError:
            raise TimeoutError from error

    def _check(self) -> None:
        left = self._deadline - time.monotonic()
        action = self._check if left > 0 else self._expire
        self._timer = self._task.get_loop().call_later(min(left, self._between), action)

    def _expire(self) -> None:
        """A turn after the deadline, so that what arrived while the loop was blocked has been heard."""
        if time.monotonic() < self._deadline:
            self._check()
        else:
            self._expired = True
            self._task.cancel()
