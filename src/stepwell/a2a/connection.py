"""Finding an agent's card, and the SDK's client for it."""

import contextlib
from collections.abc import AsyncIterator, Mapping

import httpx
from a2a.client import A2ACardResolver, Client, ClientConfig, ClientFactory
from a2a.types import AgentCard
from a2a.utils.constants import TransportProtocol
from yarl import URL

from stepwell.a2a.failures import RemoteError, explained
from stepwell.errors import UsageError
from stepwell.models.chat.http import proxy_for, tls_context

CONNECT_SECONDS = 10.0
CARD_SECONDS = 30.0
ANSWER_SECONDS = 60.0
_BINDINGS: list[str] = [TransportProtocol.JSONRPC, TransportProtocol.HTTP_JSON]
_ONLY_TRUE_AT_HOME = (None, "localhost", "127.0.0.1", "::1", "0.0.0.0", "::")


class Connection:
    def __init__(self, url: str, headers: Mapping[str, str], trust_card: bool) -> None:
        try:
            self._url = URL(url)
        except (ValueError, TypeError):
            self._url = URL()
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise UsageError("A remote agent needs an http:// or https:// URL, such as http://127.0.0.1:8000.")
        if self._url.user or self._url.password:
            raise UsageError("The remote agent's URL holds credentials. Pass them as token= or headers=.")
        for name, value in headers.items():
            if not isinstance(value, str) or not (name + value).isascii() or not (name + value).isprintable():
                raise UsageError(f"The header {name!r} must be one line of ASCII text. Check the token or the value.")
        self.address = str(self._url.with_query(None)).rstrip("/")
        self._headers, self._trust_card = dict(headers), trust_card
        self._card: AgentCard | None = None

    async def card(self) -> AgentCard:
        if self._card is None:
            async with self._http(CARD_SECONDS) as http:
                card = await self._fetch(http)
            self._place(card)
            self._card = card
        return self._card

    @contextlib.asynccontextmanager
    async def client(self, patience: float | None = ANSWER_SECONDS) -> AsyncIterator[Client]:
        """One for each exchange, so that the agent belongs to no event loop and needs no closing."""
        card = await self.card()
        async with self._http(patience) as http:
            config = ClientConfig(streaming=False, polling=True, httpx_client=http)
            config.supported_protocol_bindings = _BINDINGS
            with explained(self.address):
                client = ClientFactory(config).create(card)
            yield client

    def _http(self, patience: float | None) -> httpx.AsyncClient:
        proxy = proxy_for(self._url)
        return httpx.AsyncClient(
            headers=self._headers,
            timeout=httpx.Timeout(patience, connect=CONNECT_SECONDS),
            verify=tls_context(),
            proxy=str(proxy) if proxy else None,
            trust_env=False,
        )

    async def _fetch(self, http: httpx.AsyncClient) -> AgentCard:
        with explained(self.address):
            if self._url.path.endswith(".json"):
                return await A2ACardResolver(http, str(self._url), "").get_agent_card()
            return await A2ACardResolver(http, self.address).get_agent_card()

    def _place(self, card: AgentCard) -> None:
        """Keep the interfaces on the host that the user named. Cards often give the address the server bound."""
        offered = [each for each in card.supported_interfaces if each.protocol_binding in _BINDINGS]
        if not offered:
            raise RemoteError(f"The card at {self.address} offers neither JSON-RPC nor HTTP+JSON.")
        kept = []
        for interface in offered:
            with explained(self.address):
                url = URL(interface.url or self.address)
            if (url.scheme, url.host) == (self._url.scheme, self._url.host):
                interface.url = str(url)
            elif url.host in (*_ONLY_TRUE_AT_HOME, self._url.host):
                interface.url = str(self._url.origin().join(url.relative() if url.absolute else url))
            elif not self._trust_card:
                continue
            kept.append(interface)
        if not kept:
            raise RemoteError(
                f"The card at {self.address} sends callers to another host, {offered[0].url}. "
                "To send messages and credentials there, pass trust_card=True."
            )
        placed = AgentCard(supported_interfaces=kept)
        del card.supported_interfaces[:]
        card.MergeFrom(placed)
