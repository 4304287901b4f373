"""A Postgres URL in any usual spelling, taken apart so that its password is never shown."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from stepwell.errors import UsageError

_SCHEME = re.compile(r"postgres(ql)?(\+\w+)?://", re.IGNORECASE)
_QUERY = re.compile(r"\?(?=\w+=|$)")
_HOST = r"(\[[^\]]+\]|[^:/,\[\]]*)(:[0-9]*)?"
_PLACE = re.compile(f"{_HOST}(,{_HOST})*(/[^/]*)?")
_SECRETS = ("password", "sslpassword", "oauth_client_secret", "scram_client_key", "scram_server_key")
_ASYNCPG_ONLY = ("prepared_statement_cache_size", "statement_cache_size", "command_timeout", "async_fallback")
_ASYNCPG_NAMES = {"ssl": "sslmode", "timeout": "connect_timeout"}
_SSL_MODES = {"true": "require", "false": "disable"}

MALFORMED = (
    "The journal's Postgres URL cannot be read. Write postgresql://user:password@host:5432/database, "
    "with only libpq's options after a ?, and percent-encode any ? or % in the password."
)


def is_postgres(location: str) -> bool:
    return _SCHEME.match(location) is not None


@dataclass(frozen=True)
class PostgresUrl:
    shown: str
    """As libpq spells it, without secrets."""
    secrets: tuple[tuple[str, str], ...] = field(repr=False)

    @classmethod
    def parse(cls, text: str) -> "PostgresUrl":
        """libpq's parser would quote the password in its errors, and misreads one with a bare @ or /."""
        address, *query = _QUERY.split(text.partition("://")[2], maxsplit=1)
        login, _, place = address.rpartition("@")
        user, _, password = login.partition(":")
        if not is_postgres(text) or not _PLACE.fullmatch(place) or not text.isprintable():
            raise UsageError(MALFORMED)
        secrets, options = {"password": unquote(password)} if password else {}, []
        for option in filter(None, "".join(query).split("&")):
            name, _, value = map(unquote, option.partition("="))
            if name in _SECRETS:
                secrets[name] = value
            elif name not in _ASYNCPG_ONLY:
                value = _SSL_MODES.get(value.lower(), value) if name == "ssl" else value
                options.append(f"{quote(_ASYNCPG_NAMES.get(name, name))}={quote(value)}")
        shown = f"postgresql://{quote(unquote(user), safe='')}{'@' * bool(user)}{place}"
        return cls(f"{shown}?{'&'.join(options)}" if options else shown, tuple(secrets.items()))

    @property
    def with_secrets(self) -> str:
        """For a child process's environment."""
        options = "&".join(f"{name}={quote(value, safe='')}" for name, value in self.secrets)
        return f"{self.shown}{'&' if '?' in self.shown else '?'}{options}" if options else self.shown
