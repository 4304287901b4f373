"""A model that remembers its replies."""

import os
from pathlib import Path
from typing import Any, cast

from stepwell import plain
from stepwell.context.window import digest_of
from stepwell.errors import JournalError, UsageError
from stepwell.events import Emit, Reply
from stepwell.journal.codec import from_plain, to_plain
from stepwell.models.choose import resolve_model
from stepwell.models.model import Model, Request
from stepwell.testing.facts import Fact, compare
from stepwell.testing.masking import Masker
from stepwell.testing.recording import json_lines, write_whole
from stepwell.testing.scripted import emit_whole

FORMAT = 1
"""A later one is marked by `format` in each entry."""
_NOT_OF_THE_REQUEST = ("connect_timeout", "first_byte_timeout", "chunk_timeout", "max_retries", "extra_headers")


class Shelf:
    """Replies by request: in memory, and in a JSON Lines file if there is one."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = None if path is None else Path(path)
        self.entries: dict[str, dict[str, Any]] = {}
        self.used: set[str] = set()
        self.secrets = {f"[masked:{name}]": secret for secret, name in Masker().secrets.items()}
        self._size = 0
        self.refresh()

    def refresh(self) -> None:
        """Read the file again if someone else has added to it."""
        if self.path and self.path.exists() and (size := self.path.stat().st_size) != self._size:
            try:
                stored = json_lines(self.path)
                if (found := max((entry.get("format", 1) for entry in stored), default=1)) > FORMAT:
                    raise UsageError(f"{self.path} has format {found}, and this reads {FORMAT}. Upgrade Stepwell.")
                self.entries = {entry["key"]: entry for entry in stored if from_plain(entry["reply"])}
            except (JournalError, LookupError, TypeError, ValueError) as error:
                if isinstance(error, UsageError):
                    raise
                raise UsageError(f"{self.path} is not a response cache. Delete it, or choose another path.") from error
            self._size = size

    def reply_to(self, key: str) -> Reply | None:
        """With its secrets put back."""
        entry = self.entries.get(key)
        return cast(Reply, from_plain(_replaced(entry["reply"], self.secrets))) if entry else None

    def add(self, key: str, asked: dict[str, str], reply: Reply) -> None:
        entry = self.entries[key] = {"key": key, "request": asked, "reply": to_plain(reply)}
        if self.path:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a+b") as file:  # one append, so that processes can share the file
                file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
                gap = b"" if file.read(1) in b"\n" else b"\n"  # an editor may have taken the last line's end
                self._size += file.write(gap + _line(entry, Masker()).encode())

    def save(self, path: Path) -> None:
        masker = Masker()
        write_whole(path, "".join(_line(entry, masker) for entry in self.entries.values()))


class ResponseCache:
    """Asks `model` only what it has not asked before. The key is the whole request, less its ids.

    With `frozen`, a new request is an error, and `model` is never built, so it needs no key.
    """

    def __init__(
        self, model: Any = None, path: str | os.PathLike[str] | Shelf | None = None, *, frozen: bool = False
    ) -> None:
        self._shelf = path if isinstance(path, Shelf) else Shelf(path)
        self._inner: Model | None = None if frozen else resolve_model(model)
        named = model if isinstance(model, str) else getattr(model, "name", "")
        self.name: str = self._inner.name if self._inner else named or self._recorded_name()
        self.context_window = getattr(self._inner, "context_window", None) or self._recorded_window()

    async def complete(self, request: Request, emit: Emit | None) -> Reply:
        settings = {name: value for name, value in request.settings.items() if name not in _NOT_OF_THE_REQUEST}
        messages = [digest_of(message).hex() for message in request.messages]
        key = plain.digest([self.name, request.instructions, request.tools, plain.as_json(settings), messages])
        self._shelf.used.add(key)
        if reply := self._shelf.reply_to(key):
            emit_whole(reply, emit)
            return reply
        if self._inner is None:
            raise AssertionError(self._explain_miss(self._outline(request)))
        reply = await self._inner.complete(request, emit)
        self._shelf.add(key, self._outline(request), reply)
        return reply

    def _outline(self, request: Request) -> dict[str, str]:
        """Enough of a request to say, on a miss, what changed."""
        return {
            "the model": self.name,
            "the instructions": request.instructions,
            "the tools": "\n".join(plain.dumps(tool) for tool in request.tools),
            "the last message": request.messages[-1].text,
            "window": str(self.context_window or ""),
        }

    def _explain_miss(self, asked: dict[str, str]) -> str:
        unused = (entry for key, entry in self._shelf.entries.items() if key not in self._shelf.used)
        expected = next((entry.get("request", {}) for entry in unused), asked)
        difference = compare(Fact((1,), 0, expected), Fact((1,), 0, asked), "")
        why = f"It differs from the next recorded one in {difference.what}:\n{difference.diff}\n" if difference else ""
        return f"This request is not in {self._shelf.path}. {why}To record again: pytest --stepwell-rerecord"

    def _recorded_name(self) -> str:
        return next((entry["request"]["the model"] for entry in self._shelf.entries.values()), "cached")

    def _recorded_window(self) -> int | None:
        """The window decides what is clipped and compressed, and so what is asked."""
        outlines = (entry["request"] for entry in self._shelf.entries.values())
        return next(
            (int(each["window"]) for each in outlines if each["the model"] == self.name and each["window"]), None
        )


def _line(entry: dict[str, Any], masker: Masker) -> str:
    """A secret in a reply is replaced by its variable's name, since a tool may need it again."""
    named = _replaced(entry["reply"], {secret: f"[masked:{name}]" for secret, name in masker.secrets.items()})
    return plain.dumps(entry | {"request": masker.value(entry["request"]), "reply": named}) + "\n"


def _replaced(value: Any, words: dict[str, str]) -> Any:
    """In every text of a plain reply but its type."""
    if isinstance(value, dict):
        return {key: item if key == "type" else _replaced(item, words) for key, item in value.items()}
    if isinstance(value, list):
        return [_replaced(item, words) for item in value]
    if isinstance(value, str):
        for old in sorted(words, key=len, reverse=True):
            value = value.replace(old, words[old])
    return value
