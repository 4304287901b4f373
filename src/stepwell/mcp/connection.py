"""One session with a server, or one life of its process."""

import asyncio
import functools
import logging
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import TypeVar
from urllib.parse import urlsplit

import mcp_types as types
from mcp import Client

from stepwell import __version__
from stepwell.mcp.address import Address, Local, Remote
from stepwell.mcp.background import background
from stepwell.mcp.exchange import Exchange
from stepwell.mcp.failures import Failure
from stepwell.mcp.mending import mend
from stepwell.mcp.notices import Notices
from stepwell.mcp.transports import over_http, over_stdio

T = TypeVar("T")


@dataclass(frozen=True)
class Plan:
    address: Address
    notices: Notices
    protocol: str
    connect_timeout: float


class Connection:
    """The SDK's client must be entered and left by one task, so each has a task of its own."""

    def __init__(self, plan: Plan) -> None:
        self.usable = True
        self.answered = False
        self._plan = plan
        self._client: Client | None = None
        self._failure = Failure("turned_away", "was closed")
        self._requests = 0
        self._second_try = False
        self._last_words: deque[str] = deque(maxlen=3)
        self._settled, self._ending = asyncio.Event(), asyncio.Event()
        self._opening: asyncio.Timeout | None = None
        self.task = background().keep(self._live(), self.close)

    async def ready(self) -> None:
        await self._settled.wait()
        if not self._client:
            raise Failure(self._failure.kind, str(self._failure), self._failure.retry_after)

    async def send(self, request: Callable[[Client], Awaitable[T]]) -> T:
        if not self._client or not self.usable:
            raise Failure("turned_away", "closed the connection")
        exchange = Exchange()
        self._requests += 1
        try:
            with exchange.watching():
                return await request(self._client)
        except Exception as error:  # noqa: BLE001
            raise exchange.failure(error) from None
        finally:
            self._requests -= 1
            if not self.usable:
                self.retire()

    def retire(self) -> None:
        """Take no more requests, and close once those in flight have ended."""
        self.usable = False
        if not self._requests:
            self.close()

    def close(self) -> None:
        self.usable = False
        self._ending.set()
        if self._opening and not self._opening.expired():
            self._opening.reschedule(0)

    @property
    def is_closing(self) -> bool:
        return self._ending.is_set()

    async def _live(self) -> None:
        _keep_sdk_quiet()
        plan: Plan | None = self._plan
        try:
            while plan and not self._ending.is_set():
                exchange = Exchange()
                try:
                    await self._serve(plan, exchange)
                    return
                except Exception as error:  # noqa: BLE001
                    failure = exchange.failure(error)
                    self.answered |= bool(exchange.status)
                    if self._client or self._ending.is_set():
                        return
                    self._failure = self._not_opened(plan, failure)
                    plan, self._second_try = _second_guess(plan, exchange, failure), True
        finally:
            self.usable = False
            self._settled.set()

    async def _serve(self, plan: Plan, exchange: Exchange) -> None:
        self._last_words.clear()
        if isinstance(plan.address, Remote):
            transport = over_http(plan.address, plan.connect_timeout)
        else:
            transport = over_stdio(plan.address, self._on_stderr, self._on_end)
        client = Client(
            transport,
            mode=plan.protocol,
            client_info=types.Implementation(name="stepwell", version=__version__),
            logging_callback=self._on_log,
            log_level="info",
            cache=None,
            middleware=[mend],
            validate_tool_results=False,  # it could ask the server again, and fail a write that has succeeded
        )
        try:
            async with asyncio.timeout(plan.connect_timeout) as self._opening:
                with exchange.watching():
                    await client.__aenter__()
        except TimeoutError:
            raise Failure("late", f"did not answer in {plan.connect_timeout:g} s") from None
        finally:
            self._opening = None
        try:
            self._client, self.answered = client, True
            self._settled.set()
            await self._ending.wait()
        finally:
            await client.__aexit__(None, None, None)

    def _not_opened(self, plan: Plan, failure: Failure) -> Failure:
        """No request of the caller's has been sent, whatever became of the handshake."""
        said = f" It said: {' | '.join(self._last_words)}" if self._last_words else ""
        if failure.kind == "late":
            return Failure("refused", f"{failure}. Check that it speaks MCP, or raise connect_timeout.{said}")
        if isinstance(plan.address, Local) and failure.kind != "refused":
            return Failure("refused", f"did not start: it {failure}.{said}")
        if failure.kind in ("lost", "failed", "expired"):
            return Failure("turned_away", str(failure))
        return failure

    def _on_stderr(self, line: str) -> None:
        self._last_words.append(line.strip()[:300])
        if self._client or not self._second_try:  # a server that cannot start would say it all twice
            self._plan.notices.aside(line)

    def _on_end(self) -> None:
        if self._client:
            self.retire()

    async def _on_log(self, params: types.LoggingMessageNotificationParams) -> None:
        self._plan.notices.log(params.level, params.data, params.logger)


def _second_guess(plan: Plan, exchange: Exchange, failure: Failure) -> Plan | None:
    address = plan.address
    if isinstance(address, Local):
        # Servers on early SDKs exit at a request that they do not know, which is how the revision is found.
        return replace(plan, protocol="legacy") if plan.protocol == "auto" and failure.kind == "lost" else None
    parts = urlsplit(address.url)
    if exchange.status in (404, 405) and parts.path in ("", "/"):
        return replace(plan, address=replace(address, url=parts._replace(path="/mcp").geturl()))
    return None


@functools.cache
def _keep_sdk_quiet() -> None:
    """It logs tracebacks for faults that are handled here. A program that configures logging still gets them."""
    for name in ("mcp.client", "mcp.shared", "client"):
        logging.getLogger(name).addHandler(logging.NullHandler())
