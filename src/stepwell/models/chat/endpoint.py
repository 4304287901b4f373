"""A URL to post to, with its key, its proxy and its certificates."""

import re
from collections.abc import Mapping

import aiohttp
from yarl import URL

from stepwell.errors import ModelError, UsageError
from stepwell.models.chat import http
from stepwell.models.failures import provider_error

_SHORTEST_SECRET = 8


class Endpoint:
    def __init__(self, base_url: str, headers: Mapping[str, str], key_variable: str, *, use_proxy: bool) -> None:
        try:
            self._base = URL(base_url)
        except ValueError:
            self._base = URL()
        if self._base.scheme not in ("http", "https") or not self._base.host or self._base.user:
            raise UsageError("The base URL must look like https://host/v1, with no user name or password in it.")
        self.host = self._base.host
        self.key_variable = key_variable
        self._headers = dict(headers)
        _check_headers(headers, key_variable)
        self._proxy = http.proxy_for(self._base) if use_proxy else None
        self._tls = http.tls_context() if self._base.scheme == "https" else None

    def __str__(self) -> str:
        through = f" through the proxy {self._proxy.origin()}" if self._proxy else ""
        return f"{self._base.origin()}{through}"

    def url(self, route: str) -> URL:
        path = self._base.path.rstrip("/").removesuffix("/chat/completions")
        return self._base.with_path(f"{path}/{route}").with_query(self._base.query)

    async def post(
        self, url: URL, body: bytes, timeout: aiohttp.ClientTimeout, headers: Mapping[str, str] = {}
    ) -> aiohttp.ClientResponse:
        _check_headers(headers, "")
        session, may_be_stale = await http.session(), True
        while True:
            try:
                return await session.post(
                    url,
                    data=_Body(body),
                    headers={**self._headers, **headers} if headers else self._headers,
                    proxy=self._proxy,
                    ssl=self._tls or True,
                    allow_redirects=False,
                    timeout=timeout,
                )
            except (
                aiohttp.ServerDisconnectedError,
                aiohttp.ClientOSError,
                aiohttp.ClientConnectionResetError,
            ) as error:
                if isinstance(error, aiohttp.ClientConnectorError) or not may_be_stale:
                    raise
                may_be_stale = False  # a kept connection that the server had closed, as llama.cpp does after a stream

    def explain(self, error: Exception) -> ModelError:
        if isinstance(error, aiohttp.ClientConnectorCertificateError):
            cure = "Set SSL_CERT_FILE to a file with your CA's certificate."
            return ModelError(
                f"The certificate of {self} is not trusted ({error.certificate_error}). {cure}", "refused"
            )
        if isinstance(error, aiohttp.ClientHttpProxyError):  # its text holds the proxy's password
            return provider_error(
                f"The proxy for {self._base.origin()}", error.status, error.message, None, "HTTPS_PROXY"
            )
        if isinstance(error, aiohttp.ClientConnectorError):
            return ModelError(f"Cannot reach {self}: {error.strerror}. Check the URL and that it is up.")
        return ModelError(f"The connection to {self} broke in mid-reply ({type(error).__name__}).")

    def without_secrets(self, text: str, headers: Mapping[str, str] = {}) -> str:
        """Some servers quote the key that they refuse, and errors are journaled."""
        for value in (*self._headers.values(), *headers.values()):
            if len(secret := re.sub(r"^(Bearer|Basic) ", "", value)) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[hidden]")
        return text


class _Body(aiohttp.BytesPayload):
    """Skips aiohttp's warning about bodies over 1 MB, which a long conversation rightly is."""

    def __init__(self, value: bytes) -> None:
        aiohttp.Payload.__init__(self, value, content_type="application/json")
        self._size = len(value)


def _check_headers(headers: Mapping[str, str], variable: str) -> None:
    for name, value in headers.items():
        if not (name + value).isprintable() or not (name + value).isascii():
            raise UsageError(
                f"{variable or f'Header {name!r}'} holds a line break or a character outside ASCII. Retype it."
            )
