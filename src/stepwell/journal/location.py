"""From a path, a URL, or the STEPWELL_JOURNAL setting, to an open journal."""

import atexit
import collections
import functools
import importlib.util
import os
import re
import threading
import weakref

from stepwell import overrides, settings
from stepwell.errors import UsageError, needs_extra
from stepwell.journal.memory import MemoryJournal
from stepwell.journal.postgres.url import MALFORMED, PostgresUrl, is_postgres
from stepwell.journal.sqlite import SqliteJournal
from stepwell.journal.store import Journal

DEFAULT_PATH = os.path.join(".stepwell", "journal.db")

_ADOPTED = f" The URL is from POSTGRES_URL. If that is meant for another program, set STEPWELL_JOURNAL={DEFAULT_PATH}"
_MISSPELT_POSTGRES = re.compile(r"^postgres(ql)?(\+\w+)?:|(^|\s)(host|dbname|password)=", re.IGNORECASE)

_open: weakref.WeakValueDictionary[str, SqliteJournal] = weakref.WeakValueDictionary()
_databases: weakref.WeakValueDictionary[PostgresUrl, Journal] = weakref.WeakValueDictionary()
_recent: collections.deque[Journal] = collections.deque(maxlen=4)  # spares reopening between runs
_mutex = threading.RLock()


def journal_location(location: str | os.PathLike[str] | None = None) -> str | PostgresUrl:
    """A file's real path, or a database's URL."""
    text = os.fspath(location or _configured())
    text = overrides.journals.get(text, text).removeprefix("sqlite:///")
    if is_postgres(text):
        url = PostgresUrl.parse(text)
        if location and not url.secrets and is_postgres(_configured()):  # as printed, so without its password
            usual = PostgresUrl.parse(_configured())
            return journal_location() if usual.shown == url.shown else url
        return url
    if _MISSPELT_POSTGRES.search(text):  # as a file's name it would show the password
        raise UsageError(MALFORMED)
    if "://" in text:
        raise UsageError(
            f"A journal cannot be a {text.partition('://')[0]} URL. Give a SQLite file's path or a postgresql:// URL."
        )
    if text == ":memory:":
        raise UsageError("A journal's location must be a file. For a journal in memory, pass journal=False.")
    path = os.path.realpath(os.path.expanduser(text))
    return overrides.journals.get(path, path)


def journal_path(location: str | os.PathLike[str] | None = None) -> str:
    """Where the journal is, fit to print: a real path, or a URL without its password."""
    found = journal_location(location)
    return found.shown if isinstance(found, PostgresUrl) else found


def _configured() -> str:
    return settings.get("STEPWELL_JOURNAL") or _adopted_url() or DEFAULT_PATH


def _adopted_url() -> str | None:
    """Many hosts set POSTGRES_URL for other programs, though not in this spelling."""
    url = settings.get("POSTGRES_URL") or ""
    return url if url.startswith("postgresql+asyncpg://") and importlib.util.find_spec("psycopg") else None


def open_journal(location: str | os.PathLike[str] | None = None, *, create: bool = True) -> Journal:
    """The journal at `location`. Without `create`, a missing file reads as empty and is not made."""
    path = journal_location(location)
    if isinstance(path, PostgresUrl):
        return _open_postgres(path, adopted=not location and not settings.get("STEPWELL_JOURNAL"))
    try:
        inode = os.stat(path).st_ino
    except OSError:
        inode = None
    if inode is None and not create:
        return MemoryJournal()
    with _mutex:
        journal = _open.get(path)
        if journal is None or journal.file.inode not in (None, inode):  # new, or deleted since
            _watch_process()
            journal = _open[path] = SqliteJournal(path)
            weakref.finalize(journal, journal.file.close).atexit = False
            _recent.append(journal)
        return journal


def _open_postgres(url: PostgresUrl, *, adopted: bool) -> Journal:
    with _mutex:
        journal = _databases.get(url)
        if journal is None:
            with needs_extra("postgres", "A Postgres journal"):
                from stepwell.journal.postgres.store import PostgresJournal
            _watch_process()
            journal = _databases[url] = PostgresJournal(url, _ADOPTED if adopted else "")
            _recent.append(journal)
        return journal


@functools.cache
def _watch_process() -> None:
    atexit.register(_close_all)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_in_child)


def _close_all() -> None:
    for journal in list(_open.values()):
        with journal.file.mutex:
            journal.file.close()


_paused: list[SqliteJournal] = []


def _before_fork() -> None:
    """A SQLite connection that crosses a fork can corrupt its file. Both sides reopen theirs."""
    _mutex.acquire()
    _paused.extend(_open.values())
    for journal in _paused:
        journal.file.mutex.acquire()
        journal.file.close()


def _after_fork() -> None:
    while _paused:
        _paused.pop().file.mutex.release()
    _mutex.release()


def _in_child() -> None:
    for journal in _paused:
        journal.locks.forget()
    _after_fork()
