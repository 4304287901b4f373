"""Connection settings, the schema's version, and from psycopg's errors to ours."""

from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from stepwell.errors import JournalError, UsageError
from stepwell.journal.postgres.url import MALFORMED, PostgresUrl

SCHEMA = "stepwell_journal"
REVISION = "0002"
"""The latest in migrations/versions."""

# A peer that vanishes, as when its machine loses power, is noticed at both ends in about 25 seconds.
_DEFAULTS = {
    "connect_timeout": 10,
    "fallback_application_name": "stepwell",
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 25_000,
}
PREPARE_SESSION = """
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SET idle_session_timeout = 0; SET jit = off; SET extra_float_digits = 1;
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
"""

UPGRADE = "stepwell db upgrade"
# By SQLSTATE. A failure to connect has none, so those go by the server's words.
_CURES = {
    "53100": "Free some space on its disk, then resume the run",
    "42501": f"Use the role that owns the database, or grant this one the schema {SCHEMA} and its tables",
    "25006": "Point the URL at the primary server",
    "password": "Check the user and the password. It can stand in the URL, in PGPASSWORD or in ~/.pgpass",
    "too many": "Close other connections, or raise max_connections",
    'database "': f"Check the name, or create it with: {UPGRADE}",
}


def parameters(url: PostgresUrl) -> dict[str, Any]:
    try:
        given = conninfo_to_dict(url.shown)
    except psycopg.Error:
        raise UsageError(MALFORMED) from None
    return {**_DEFAULTS, **given, **dict(url.secrets), "client_encoding": "UTF8"}


def is_passing(error: psycopg.Error) -> bool:
    """Whether trying again can help: a restart, a failover, a broken connection or a deadlock."""
    if error.sqlstate is None:
        return isinstance(error, psycopg.OperationalError)
    return error.sqlstate.startswith(("08", "40", "57P", "25006", "53300", "55P03"))


def explain(url: PostgresUrl, error: psycopg.Error) -> JournalError:
    reason = (error.diag.message_primary or str(error)).strip().partition("\n")[0]
    reason = reason.rpartition("failed: ")[2].removeprefix("FATAL:").strip().rstrip(".")
    if error.sqlstate:
        cure = _CURES.get(error.sqlstate, "See the server's log")
    else:
        usual = "Check that the server runs, and the URL's host, port and user"
        cure = next((cure for words, cure in _CURES.items() if words in reason and not words.isdigit()), usual)
    return JournalError(f"The journal {url.shown} cannot be used: {reason}. {cure}.")


def check_revision(url: PostgresUrl, found: str | None) -> None:
    if found is None:
        raise JournalError(f"The database {url.shown} has no journal yet. Create its tables with: {UPGRADE}.")
    if found != REVISION:
        from stepwell.journal.postgres.upgrading import is_behind

        if is_behind(url, found):
            raise JournalError(
                f"The schema of the journal {url.shown} is behind: it is at revision {found}, and this Stepwell "
                f"needs {REVISION}. Run: {UPGRADE}."
            )
