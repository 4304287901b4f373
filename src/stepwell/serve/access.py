"""Who a request is from, and whether it may come in."""

import hashlib
import hmac
import inspect
import ipaddress
import re
import uuid
from collections.abc import Awaitable, Callable, Iterable, Mapping

from starlette.requests import HTTPConnection
from starlette.types import Scope

from stepwell import settings
from stepwell.errors import UsageError
from stepwell.mcp.listening import is_loopback
from stepwell.serve.refusals import Forbidden, Unauthorized

TOKEN_SETTING = "STEPWELL_TOKEN"
TOKENS_SETTING = "STEPWELL_TOKENS"
DEFAULT_USER = "default"
"""Whoever has STEPWELL_TOKEN, and every local caller of a server that has no authentication."""
USER_KEY = "stepwell.user"
_PROVEN_KEY = "stepwell.proven"  # what a mounted server may take over from the one around it
_NAMING = ("identity", "id", "username")
SEND_A_TOKEN = "Send a valid token, in the header Authorization: Bearer TOKEN"

Identify = Callable[[HTTPConnection], str | Awaitable[str | None] | None]


def user_of(connection: HTTPConnection) -> str:
    """The identity behind a `Request` or a `WebSocket` that came through a Stepwell server."""
    if user := connection.scope.get(USER_KEY):
        return str(user)
    raise Unauthorized(SEND_A_TOKEN)


class Tokens:
    """Bearer tokens by their users' names. With None, those of the settings."""

    def __init__(self, named: Mapping[str, str] | None = None) -> None:
        self._users: dict[bytes, str] = {}
        for user, token in _configured_tokens() if named is None else named.items():
            if not user or not re.fullmatch(r"[!-~]+", token or ""):
                raise UsageError(f"The token of {user!r} needs a name, and must be ASCII with no spaces. Make another.")
            if self._users.setdefault(hashlib.sha256(token.encode()).digest(), user) != user:
                raise UsageError(f"{user} has the same token as another user. Give each their own.")

    def __bool__(self) -> bool:
        return bool(self._users)

    def user(self, connection: HTTPConnection) -> str | None:
        scheme, _, token = connection.headers.get("authorization", "").strip().partition(" ")
        given = hashlib.sha256(token.strip().encode("latin-1")).digest()
        matches = [user for known, user in self._users.items() if hmac.compare_digest(known, given)]
        return matches[0] if matches and scheme.lower() == "bearer" else None


class Access:
    def __init__(
        self, tokens: Mapping[str, str] | None, identify: Identify | None, hosts: Iterable[str], origins: Iterable[str]
    ) -> None:
        if isinstance(tokens, str) or isinstance(hosts, str) or isinstance(origins, str):
            raise UsageError('Write tokens={"NAME": "TOKEN"}, allowed_hosts=[...] and allowed_origins=[...].')
        self.tokens, self.identify = Tokens({} if identify and tokens is None else tokens), identify
        self.hosts = {_host_name(host) for host in hosts}
        self.origins = [origin.lower().rstrip("/") for origin in origins]
        self.is_public = False
        """It listens on more than loopback, so nobody is let in without an identity, under whatever host name."""
        self._has_own_rules = bool(tokens or identify)

    def check_source(self, connection: HTTPConnection) -> None:
        """Another site's page reaches a server either under its own name, by DNS rebinding, or from its own origin."""
        host, origin = connection.headers.get("host", "").lower(), connection.headers.get("origin")
        if connection.scope.setdefault("stepwell.gate", self) is not self:
            return  # it is mounted in a server that has checked
        if self._is_local(connection):
            name, own = _host_name(host), (connection.scope.get("server") or [""])[0]
            if not (is_loopback(name) or name == own or self.hosts & {name, "*"}):
                raise Forbidden(f"This server does not answer as {name!r}. Its operator can add --allow-host NAME.")
        if origin is not None:
            is_own = origin.lower().partition("://")[2] == host or _host_name(origin.partition("://")[2]) in self.hosts
            if not (is_own or origin.lower() in self.origins):
                raise Forbidden(f"Pages of {origin!r} may not call this server. Its operator can add --allow-origin.")

    async def user(self, connection: HTTPConnection) -> str:
        scope = connection.scope
        user, theirs = self.tokens.user(connection), self._from_middleware(scope)
        if not user and self.identify:
            found = self.identify(connection)
            user = _name_of(await found if inspect.isawaitable(found) else found)
        elif not user and not self._has_own_rules:
            user = next(filter(None, map(_name_of, theirs)), scope.get(_PROVEN_KEY))
        if user:
            scope[_PROVEN_KEY] = user
            return user
        if self.tokens or self.identify or theirs:
            raise Unauthorized(SEND_A_TOKEN)
        if not self._is_local(connection):
            raise Unauthorized(
                f"This server cannot tell who you are. Its operator must set {TOKEN_SETTING}, or pass identify=."
            )
        return DEFAULT_USER

    def _from_middleware(self, scope: Scope) -> list[object]:
        """`request.user` and `request.state.user`. A lifespan can set the second too, so it overrules no token."""
        places = [scope] if self.tokens else [scope, scope.get("state", {})]
        return [place["user"] for place in places if "user" in place]

    def _is_local(self, connection: HTTPConnection) -> bool:
        if self.is_public or not (server := connection.scope.get("server")):
            return False
        try:
            address = ipaddress.ip_address(server[0])
        except ValueError:  # a Unix socket, or a test client in this process
            return True
        return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _name_of(user: object) -> str | None:
    """From a name, an id, a token's claims, or a user object of Starlette's kind."""
    if user is None or isinstance(user, bool):
        return None
    if isinstance(user, str | int | uuid.UUID):
        return str(user)
    if isinstance(user, Mapping):
        return _name_of(next((user[key] for key in ("sub", *_NAMING) if user.get(key) is not None), None))
    if getattr(user, "is_authenticated", True):
        for attribute in _NAMING:
            try:
                if (name := getattr(user, attribute, None)) not in (None, ""):
                    return str(name)
            except NotImplementedError:
                continue
    return None


def _host_name(host: str) -> str:
    return (host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]).lower()


def _configured_tokens() -> list[tuple[str, str]]:
    pairs = [(DEFAULT_USER, token)] if (token := settings.get(TOKEN_SETTING)) else []
    for number, item in enumerate(filter(str.strip, re.split(r"[,\n]", settings.get(TOKENS_SETTING) or "")), 1):
        if not (named := re.fullmatch(r"\s*([^:=\s][^:=]*?)\s*[:=]\s*([^\s=]\S*)\s*", item)):
            raise UsageError(f"Item {number} of {TOKENS_SETTING} is not NAME:TOKEN. Write alice:TOKEN,bob:TOKEN")
        pairs.append((named[1], named[2]))
    return pairs
