"""`ObjectLogger` keeps its objects as one run of the journal."""

import logging
import os
from collections.abc import Generator
from pathlib import Path
from typing import Any, Self

from aixtools.agents.print_nodes import print_node
from stepwell import events
from stepwell.agent.logbook import Logbook
from stepwell.journal.location import journal_path, open_journal
from stepwell.journal.store import Query
from stepwell.threads import blocking


class _Done:
    """`log` works with or without `await`."""

    def __await__(self) -> Generator[None, None, None]:
        yield from ()


class ObjectLogger:
    def __init__(
        self,
        log_dir: str | os.PathLike[str] | None = None,
        verbose: bool = True,
        debug: bool | None = None,
        parent_logger: logging.Logger | None = None,
    ) -> None:
        place = journal_path(None if log_dir is None else Path(log_dir) / "journal.db")
        self.log_file = place if "://" in place else Path(place)
        self._verbose, self._logger = verbose or debug, parent_logger
        self._book = Logbook("Logged objects", None if log_dir is None else self.log_file)

    def log(self, obj: object) -> _Done:
        self._book.log(obj, type(obj).__name__)
        if self._logger:
            self._logger.debug("%s", obj)
        if self._verbose:
            print_node(obj)
        return _Done()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._book.close()


def load_from_log(log_file: str | os.PathLike[str]) -> list[Any]:
    """Every value logged in that journal, as plain data, oldest first."""

    async def read() -> list[Any]:
        journal = open_journal(log_file, create=False)
        runs = [await journal.events(row.id) for row in reversed(await journal.rows(Query(agent="log")))]
        return [event.value for run in runs for event in run if isinstance(event, events.Logged)]

    return blocking(read())
