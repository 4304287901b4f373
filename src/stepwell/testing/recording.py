"""A run with all that it needs, and its form as a JSON Lines file. docs/replay.md describes the file."""

import functools
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from stepwell import events, plain, settings
from stepwell.agent.recorder import conversation_events
from stepwell.agent.state import State, fold
from stepwell.atomic import replace_file
from stepwell.errors import JournalError, UsageError
from stepwell.events import Event
from stepwell.journal.codec import FORMAT, from_plain, to_plain
from stepwell.journal.memory import MemoryJournal
from stepwell.journal.rename import renamed
from stepwell.journal.store import Journal, Query, find_run
from stepwell.testing.masking import Masker
from stepwell.tools.schema import explain

_HEADER, _TRAILER = "stepwell_recording", "stepwell_end"
_LAST_TIME = 253_402_000_000  # late in the year 9999
_MOST_TOKENS = 10**12


@dataclass
class Recording:
    run_id: str
    runs: dict[str, list[Event]]
    """The run, the earlier runs of its conversation, and the children of all of those. Earlier ones come first."""

    @classmethod
    async def of(cls, journal: Journal, run: str = "last") -> Self:
        """`run` is an id, a unique prefix or `last`."""
        recording = cls((await find_run(journal, run)).id, {})
        waiting = [recording.run_id]
        while waiting:
            found: dict[str, list[Event]] = {}
            for event in await conversation_events(journal, waiting.pop(0)):
                found.setdefault(event.run_id, []).append(event)
            for run_id in [run_id for run_id in found if run_id not in recording.runs]:
                children = sorted(await journal.rows(Query(parent=run_id)), key=lambda row: row.created)
                waiting += [child.id for child in children]
            recording.runs = recording.runs | {
                k: v for k, v in found.items() if len(v) > len(recording.runs.get(k, ()))
            }
        return recording

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Nothing in the file is run, and what it says of its agent's code is marked as not to be trusted."""
        records = _records(Path(path))
        try:
            (header, *body), trailer = records[:-1], records[-1]
            ids, times, runs = trailer["ids"], iter(trailer["times"]), dict[str, list[Event]]()
            for record in body:
                event = from_plain(renamed(record, lambda alias: str(ids.get(alias, alias))))
                run = runs.setdefault(event.run_id, [])
                event.seq, event.time = len(run) + 1, float(next(times, run[-1].time if run else 0))
                if isinstance(event, events.Configured) and event.reference:
                    event.reference["imported"] = True
                run.append(event)
            recording = cls(ids.get(header["run"], header["run"]), runs)
            _check_events([event for run in runs.values() for event in run])
            for run_id in (recording.run_id, *runs):
                if recording.state(run_id).started is not runs[run_id][0]:
                    raise ValueError("a run does not begin with its one run_started event")
        except (JournalError, LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            why = explain(error) if isinstance(error, ValidationError) else error
            raise UsageError(f"{path} is damaged ({why}). Export the run again.") from error
        return recording

    def save(self, path: str | os.PathLike[str], *, mask: Iterable[str] = ()) -> None:
        write_whole(Path(path), self.text(mask=mask))

    def text(self, *, mask: Iterable[str] = ()) -> str:
        """Ids and times, which differ on every run, all stand in the last line."""
        masker, aliases, times = Masker(mask), dict[str, str](), []

        def alias(real: str) -> str:
            return aliases.setdefault(real, f"#{len(aliases) + 1}")

        lines: list[object] = [{"type": _HEADER, "format": FORMAT, "run": alias(self.run_id)}]
        for event in (event for run in self.runs.values() for event in run):
            record = renamed(to_plain(event), alias)
            del record["seq"]
            times.append(round(record.pop("time", 0), 4))
            if "reference" in record:
                record["reference"] = relative_reference(record["reference"], Path.cwd())
            lines.append(masker.record(record))
        ours = self.runs.keys() | {real for real in aliases if real.startswith("call_")}  # others are the user's names
        ids = {short: real if real in ours else masker.value(real) for real, short in aliases.items()}
        lines.append({"type": _TRAILER, "ids": ids, "times": times})
        return "".join(plain.dumps(line) + "\n" for line in lines)

    def masked(self, patterns: Iterable[str] = ()) -> Self:
        masker = Masker(patterns)
        runs = {
            run: [from_plain(masker.record(to_plain(each))) for each in stored] for run, stored in self.runs.items()
        }
        for started, *_ in runs.values():
            if isinstance(started, events.RunStarted):
                started.conversation = masker.value(started.conversation)
        return type(self)(self.run_id, runs)

    def history(self, run_id: str) -> list[Event]:
        """The run's events, after those of the runs that it continues."""
        chain = [self.runs[run_id]]
        while isinstance(started := chain[-1][0], events.RunStarted) and started.previous:
            if len(chain) > len(self.runs):
                raise JournalError("its runs continue each other in a circle")
            chain.append(self.runs[started.previous][: started.previous_seq])
        return [event for run in reversed(chain) for event in run]

    def state(self, run_id: str) -> State:
        return fold(self.history(run_id))

    async def add_to(self, journal: Journal) -> int:
        """Store the runs that the journal lacks, and return how many. Those that it has stay as they are."""
        missing = [run_id for run_id in self.runs if not await journal.row(run_id)]
        for run_id in sorted(missing, key=lambda run_id: run_id == self.run_id):  # it appears last, and so whole
            await journal.append(self.state(run_id).row, self.runs[run_id])
        return len(missing)

    async def in_memory(self) -> MemoryJournal:
        journal = MemoryJournal(keep=None)
        await self.add_to(journal)
        return journal


def relative_reference(reference: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Without the paths of this machine."""

    def relative(path: str) -> str:
        return Path(os.path.relpath(path, folder)).as_posix() if os.path.isabs(path) else path

    moved = reference | {"agent": reference.get("agent") and relative(reference["agent"])}
    if "tools" in reference:
        moved["tools"] = list(map(relative, reference["tools"]))
    if "mcp" in reference:
        moved["mcp"] = [server | {"cwd": relative(server["cwd"])} for server in reference["mcp"]]
    return moved


def write_whole(path: Path, text: str) -> None:
    """The file appears whole or not at all."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, text.encode())
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error


def json_lines(path: Path) -> list[dict[str, Any]]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Give the path of a recording.") from error
    if data.startswith(b"\x80") or re.match(rb"(\([dl]p0|ccopy_reg)\n|[\]}]q\x00", data):
        raise UsageError(f"{path} is a pickle, which could run any code and is never loaded. Record it again.")
    records = []
    for number, line in enumerate(settings.decode_text(data).replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        try:
            records += [dict(plain.loads(line))] if line.strip() else []
        except (ValueError, TypeError) as error:
            raise UsageError(f"{path}, line {number}, is not a JSON object. Repair it, or record it again.") from error
    return records


def _records(path: Path) -> list[dict[str, Any]]:
    records = json_lines(path)
    if not records or records[0].get("type") != _HEADER:
        raise UsageError(f"{path} is not a recording. Make one with: stepwell export RUN")
    if records[0].get("format") != FORMAT:
        raise UsageError(f"{path} has format {records[0].get('format')!r}, and this reads {FORMAT}. Upgrade Stepwell.")
    if records[-1].get("type") != _TRAILER:
        raise UsageError(f"{path} is cut short: its last line is missing. Export the run again.")
    return records


def _check_events(stored: list[Event]) -> None:
    """A journal is trusted to hold what Stepwell wrote. A file may have been edited."""
    for event in stored:
        _validator(event.type).validate_json(plain.wire(event), strict=True)
    most_messages = sum(1 + len(getattr(event, "history", ())) for event in stored)
    for event in stored:
        if not all(0 <= time < _LAST_TIME for time in (event.time, getattr(event, "wake_at", None) or 0)):
            raise ValueError(f"a {event.type} event has a time that is no date")
        for used in filter(None, [getattr(event, "tokens", None), *getattr(event, "spent", ())]):
            counts = (used.input, used.output, used.cache_read, used.cache_write, used.cost or 0)
            if not all(0 <= count < _MOST_TOKENS for count in counts):
                raise ValueError(f"a {event.type} event has an impossible count of tokens or cost")
        for ranges in (getattr(event, name, ()) for name in ("messages", "kept", "compressed", "cleared")):
            if sum(abs(last - first) + 1 for first, last in ranges) > most_messages:
                raise ValueError(f"a {event.type} event names more messages than there are")


@functools.cache
def _validator(kind: str) -> TypeAdapter[Event]:
    return TypeAdapter(events.STORED[kind])
