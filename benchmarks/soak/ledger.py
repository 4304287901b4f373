"""The truth, kept apart from the journal. A line is one system call, so a kill cannot take it back."""

import contextlib
import hashlib
import json
import os
from pathlib import Path
from typing import Any

from benchmarks.soak.plans import job_of
from stepwell.events import Event
from stepwell.journal.codec import to_plain


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        (folder / "effects").mkdir(parents=True, exist_ok=True)

    def act(self, key: str, call_id: str) -> None:
        """The side effect itself."""
        self._add(f"effects/{job_of(key)}", [key, call_id])

    def effects(self, job: str) -> list[list[str]]:
        return self._read(f"effects/{job}")

    def jobs(self) -> set[str]:
        return set(os.listdir(self._folder / "effects"))

    def acknowledge(self, event: Event) -> None:
        self._add("acknowledged", [event.run_id, event.seq, digest(event)])

    def acknowledged(self) -> list[list[Any]]:
        return self._read("acknowledged")

    def note(self, topic: str, text: str) -> None:
        self._add(f"{topic}.notes", text)

    def notes(self, topic: str) -> list[str]:
        return self._read(f"{topic}.notes")

    def _add(self, name: str, record: object) -> None:
        with open(self._folder / name, "ab", buffering=0) as file:
            file.write(b"\n" + json.dumps(record).encode())

    def _read(self, name: str) -> list[Any]:
        path, records = self._folder / name, []
        for line in path.read_bytes().split(b"\n") if path.exists() else ():
            with contextlib.suppress(ValueError):  # a kill can tear a line at a page's end, and then it never was
                records.append(json.loads(line))
        return records


def digest(event: Event) -> str:
    return hashlib.sha256(json.dumps(to_plain(event), sort_keys=True).encode()).hexdigest()[:16]
