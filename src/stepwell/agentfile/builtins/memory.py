"""`memory`: notes that outlast a run. Each agent and each user has their own."""

import contextlib
import datetime
import re
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from stepwell.errors import ToolError
from stepwell.tools.context import ToolContext
from stepwell.tools.tool import AnyTool, Tool

FORMAT = 1
"""A later one is marked by `PRAGMA user_version`."""
MAX_SHOWN = 50
MAX_NOTE_CHARACTERS = 10_000
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS notes (call TEXT UNIQUE, agent TEXT, user TEXT, day TEXT, category TEXT, content TEXT);
    CREATE INDEX IF NOT EXISTS notes_by_day ON notes (agent, user, day);
"""
_Note = tuple[str, str, str]


class Notes:
    def __init__(self, path: Path, agent: str) -> None:
        self._path, self._agent = path, agent

    def tools(self) -> list[AnyTool]:
        readers = (self.memory_recall, self.memory_search, self.memory_summary)
        return [Tool(self.memory_save, effect="idempotent"), *(Tool(each, effect="read") for each in readers)]

    def memory_save(self, context: ToolContext[Any], content: str, category: str = "facts") -> str:
        """Keep a note for later conversations.

        Args:
            content: What to remember, in a sentence that makes sense alone.
            category: Such as facts, decisions, tasks or preferences.
        """
        if not 0 < len(content.strip()) <= MAX_NOTE_CHARACTERS:
            raise ToolError(f"A note has 1 to {MAX_NOTE_CHARACTERS:,} characters. Save what matters most.")
        note = (context.call_id or None, self._agent, context.user, _today(), category[:100], content.strip())
        with self._opened() as database:
            database.execute("INSERT OR IGNORE INTO notes VALUES (?, ?, ?, ?, ?, ?)", note)
        return "Saved."

    def memory_recall(self, context: ToolContext[Any], date: datetime.date | None = None) -> str:
        """Read the notes of one day.

        Args:
            date: The day, in UTC. Today if left out.
        """
        day = date.isoformat() if date else _today()
        return _listed([note for note in self._notes(context) if note[0] == day], f"There are no notes of {day}.")

    def memory_search(self, context: ToolContext[Any], query: str) -> str:
        """Find notes by their words. The best matches come first.

        Args:
            query: Words to look for.
        """
        words = set(re.findall(r"\w+", query.casefold())) or {query}
        scored = [(sum(word in " ".join(note).casefold() for word in words), note) for note in self._notes(context)]
        found = [note for score, note in sorted(scored, key=lambda pair: -pair[0]) if score]
        return _listed(found, "No note has those words. Try others, or memory_summary.")

    def memory_summary(self, context: ToolContext[Any]) -> str:
        """Read the latest notes, to catch up at the start of a conversation."""
        return _listed(self._notes(context), "There are no notes yet.")

    def _notes(self, context: ToolContext[Any]) -> list[_Note]:
        if not self._path.exists():
            return []
        query = "SELECT day, category, content FROM notes WHERE agent = ? AND user = ? ORDER BY rowid DESC"
        with self._opened() as database:
            return database.execute(query, (self._agent, context.user)).fetchall()

    @contextlib.contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with contextlib.closing(sqlite3.connect(self._path, timeout=20, isolation_level=None)) as database:
                if (found := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
                    raise ToolError(
                        f"The notes in {self._path} have format {found}, and this reads {FORMAT}. Upgrade Stepwell."
                    )
                database.executescript(_SCHEMA)
                yield database
        except (sqlite3.Error, OSError) as error:
            raise ToolError(f"The notes in {self._path} cannot be used: {error}.") from None


def _today() -> str:
    return datetime.datetime.now(datetime.UTC).date().isoformat()


def _listed(notes: Sequence[_Note], if_none: str) -> str:
    lines = [f"{day} [{category}] {content}" for day, category, content in notes[:MAX_SHOWN]]
    more = [f"and {len(notes) - MAX_SHOWN:,} more. Narrow it with memory_search."] * (len(notes) > MAX_SHOWN)
    return "\n".join(lines + more) or if_none
