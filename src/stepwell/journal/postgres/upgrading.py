"""Creating a journal's database, and bringing its schema up to date with Alembic."""

import contextlib
import logging.config
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from stepwell import settings
from stepwell.errors import JournalError, StepwellError, UsageError, needs_extra
from stepwell.journal.postgres.url import PostgresUrl, is_postgres

with needs_extra("postgres", "Migrating a database"):
    import psycopg
    import sqlalchemy as sa
    from alembic import command, context
    from alembic.config import Config
    from alembic.script import ScriptDirectory
    from alembic.util import CommandError
    from psycopg import sql

    from stepwell.journal.postgres.connecting import REVISION, SCHEMA, explain, parameters

MIGRATIONS = Path(__file__).with_name("migrations")
OLDEST_SERVER = 14
_MIGRATION_LOCK = "SELECT pg_advisory_xact_lock(1400139863, 2)"


class Upgraded(NamedTuple):
    created: bool
    before: str | None
    after: str | None


def upgrade(url: PostgresUrl) -> Upgraded:
    """Safe to run again, and from several processes at once."""
    created = ensure_database(url)
    with _migrating(url) as connection:
        before = _revision(connection)
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
        return Upgraded(created, before, _revision(connection))


def ensure_database(url: PostgresUrl) -> bool:
    """Create the database unless it exists. True if this call did."""
    given = parameters(url)
    try:
        psycopg.connect(**given).close()
        return False
    except psycopg.Error as error:
        refusal = explain(url, error)
        if isinstance(error, psycopg.errors.ConnectionTimeout) or not (name := given.get("dbname")):
            raise refusal from None
    for other in ("postgres", "template1"):
        given["dbname"] = other
        try:
            connection = psycopg.connect(**given, autocommit=True)
        except psycopg.Error:
            continue
        with connection, _explained(url):
            if connection.execute("SELECT FROM pg_database WHERE datname = %s", (name,)).rowcount:
                return False
            with contextlib.suppress(psycopg.errors.DuplicateDatabase, psycopg.errors.UniqueViolation):
                create = sql.SQL("CREATE DATABASE {} ENCODING 'UTF8' TEMPLATE template0")
                connection.execute(create.format(sql.Identifier(name)))
                return True
            return False
    raise refusal


def is_behind(url: PostgresUrl, found: str) -> bool:
    """Raises if it is ahead. A revision that the user generated on top of ours is neither."""
    scripts = ScriptDirectory(str(MIGRATIONS))
    if found not in {script.revision for script in scripts.walk_revisions()}:
        raise JournalError(
            f"The schema of the journal {url.shown} is ahead: it is at revision {found}, and this Stepwell knows "
            f"up to {REVISION}. Upgrade Stepwell."
        )
    return REVISION not in {script.revision for script in scripts.walk_revisions(head=found)}


def url_for_alembic() -> PostgresUrl:
    """For those who run Alembic themselves, and so mean POSTGRES_URL in any spelling."""
    for name in ("POSTGRES_URL", "STEPWELL_JOURNAL"):
        if is_postgres(text := settings.get(name) or ""):
            return PostgresUrl.parse(text)
    raise UsageError("No database is named. Set POSTGRES_URL=postgresql+asyncpg://user:password@host:5432/database")


def run_environment() -> None:
    if connection := context.config.attributes.get("connection"):
        return _run_migrations(connection)
    if context.config.config_file_name and context.config.file_config.has_section("loggers"):
        logging.config.fileConfig(context.config.config_file_name, disable_existing_loggers=False)
    try:
        if context.is_offline_mode():
            raise UsageError("These migrations look at the database, so they cannot be printed. Leave out --sql.")
        with _migrating(url_for_alembic()) as connection:
            _run_migrations(connection, **_comparison())
    except StepwellError as error:
        raise CommandError(str(error)) from None


def _comparison() -> dict[str, Any]:
    """Autogenerate compares the A2A SDK's tables alone, so it never proposes to drop another program's."""
    try:
        from a2a.server.models import Base
    except ImportError:
        return {}
    tables = Base.metadata.tables
    return {"target_metadata": Base.metadata, "include_name": lambda name, kind, _: kind != "table" or name in tables}


def _run_migrations(connection: sa.Connection, **options: Any) -> None:
    context.configure(connection, version_table_schema=SCHEMA, **options)
    context.run_migrations()


@contextlib.contextmanager
def _migrating(url: PostgresUrl) -> Iterator[sa.Connection]:
    """One transaction, for which any other migration waits."""
    engine = sa.create_engine(
        "postgresql+psycopg://",
        creator=lambda: psycopg.connect(**parameters(url)),
        poolclass=sa.NullPool,
        isolation_level="READ COMMITTED",
    )
    with _explained(url), engine.begin() as connection:
        if int(connection.exec_driver_sql("SHOW server_version_num").scalar_one()) // 10_000 < OLDEST_SERVER:
            raise JournalError(f"The server of {url.shown} is too old. Use Postgres {OLDEST_SERVER} or later.")
        if (encoding := connection.exec_driver_sql("SHOW server_encoding").scalar()) != "UTF8":
            raise JournalError(f"The database {url.shown} is encoded in {encoding}. Name a new one, or one in UTF8.")
        connection.exec_driver_sql(_MIGRATION_LOCK)
        if found := _revision(connection):
            is_behind(url, found)
        else:
            connection.exec_driver_sql(f"CREATE SCHEMA IF NOT EXISTS {SCHEMA}")
        yield connection


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version", schema=SCHEMA):
        return None
    return connection.exec_driver_sql(f"SELECT version_num FROM {SCHEMA}.alembic_version").scalar()


@contextlib.contextmanager
def _explained(url: PostgresUrl) -> Iterator[None]:
    try:
        yield
    except (psycopg.Error, sa.exc.DBAPIError) as error:
        cause = getattr(error, "orig", error)
        assert isinstance(cause, psycopg.Error)
        raise explain(url, cause) from None
