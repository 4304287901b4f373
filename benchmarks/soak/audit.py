"""Holding the journal against the ledger, once every worker is gone."""

import contextlib
import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from benchmarks.soak import plans
from benchmarks.soak.ledger import Ledger, digest
from benchmarks.soak.worker import MODEL_FAILURES
from stepwell import events
from stepwell.agent.state import State
from stepwell.errors import JournalError
from stepwell.journal.location import journal_location, open_journal
from stepwell.journal.store import Query, RunRow

CHECKS = {
    "repeated": "No write was repeated",
    "missing": "Every planned write was made",
    "forbidden": "No denied call ran, nor any of half a reply",
    "unrecorded": "Every effect has its start in the journal",
    "lost": "No acknowledged event was lost or changed",
    "causeless": "Every pause and failure has its cause",
    "unfinished": "Every run finished in the end, with the right answer",
    "damaged": "The database is intact, and each run folds to its summary",
    "problems": "No worker raised or hung, and the model got every result",
}


@dataclass
class Audit:
    breaches: dict[str, list[str]] = field(default_factory=lambda: {check: [] for check in CHECKS})
    counts: Counter[str] = field(default_factory=Counter)
    _stored: dict[tuple[str, int], str] = field(default_factory=dict)
    _starts: Counter[str] = field(default_factory=Counter)

    @property
    def failed(self) -> list[str]:
        return [check for check, found in self.breaches.items() if found]

    def read_run(self, row: RunRow, stored: list[events.Event]) -> None:
        state = State()
        for event in stored:
            state.apply(event)
            self._stored[row.id, event.seq] = digest(event)
            self._read_event(event, state)
        self.counts["child runs" if row.parent else "runs"] += 1
        if state.status != "running" and state.row != row:
            self.breaches["damaged"].append(f"The events of {row.id} give {state.row}, and its summary is {row}.")
        asked = state.prompt and (state.prompt.arguments or {}).get("prompt", state.prompt.text)
        if state.status != "finished" or state.ending.output != plans.done(asked):
            self.breaches["unfinished"].append(f"Run {row.id} is {row.status}: {state.ending}")

    def _read_event(self, event: events.Event, state: State) -> None:
        where = f"Event {event.seq} of {event.run_id}"
        match event:
            case events.CallStarted():
                self._starts[event.call_id] += 1
            case events.CallLost():
                self.counts["writes whose outcome was unknown"] += 1
            case events.Decision():
                self.counts[f"decisions: {event.verdict}"] += 1
            case events.Compressed():
                self.counts["compressions"] += 1
            case events.RunPaused() if not (state.pending or event.reason or event.wake_at):
                self.breaches["causeless"].append(f"{where} is a pause that waits for nothing.")
            case events.RunPaused():
                self.counts["pauses after three deaths in a row" if event.reason else "pauses"] += 1
            case events.RunFailed() if event.kind in MODEL_FAILURES and event.error:
                self.counts["failures of the model, resumed"] += 1
            case events.RunFailed() | events.RunCancelled():
                self.breaches["causeless"].append(f"{where} is not the model's doing: {event}")

    def read_effects(self, job: str, effects: list[list[str]], abandoned: set[str]) -> None:
        made = defaultdict(list)
        for key, call_id in effects:
            made[key].append(call_id)
        for call_id, times in Counter(call_id for _, call_id in effects).items():
            if times > self._starts[call_id]:
                self.breaches["unrecorded"].append(f"{call_id} of {job} acted more often than it started.")
        for tool, key in plans.all_tasks(job):
            if tool not in (*plans.WRITES, "put") or (tool == "refund" and not plans.is_approved(key)):
                continue
            call_ids = made.pop(key, [])
            self.counts["idempotent calls" if tool == "put" else "writes"] += bool(call_ids)
            if len(set(call_ids) if tool == "put" else call_ids) > 1:
                self.breaches["repeated"].append(f"{key} was made {len(call_ids)} times.")
            if not call_ids and key not in abandoned:
                self.breaches["missing"].append(f"{key} was never made.")
        self.breaches["forbidden"] += [f"{key} was made." for key in made]

    def read_acknowledged(self, ledger: Ledger) -> None:
        for run_id, seq, seen in ledger.acknowledged():
            self.counts["events acknowledged"] += 1
            if self._stored.get((run_id, seq)) != seen:
                self.breaches["lost"].append(f"Event {seq} of {run_id} is not as it was acknowledged.")


async def audit(location: str, tag: str, jobs: list[str], ledger: Ledger) -> Audit:
    found, journal = Audit(), open_journal(location)
    if isinstance(path := journal_location(location), str):
        found.breaches["damaged"] += _integrity_problems(path)
    rows = []
    try:
        for row in (rows := await journal.rows(Query(owner=tag))):
            found.read_run(row, await journal.events(row.id))
    except JournalError as error:
        found.breaches["damaged"].append(str(error))
    found.breaches["unfinished"] += [f"Run {job} is missing." for job in set(jobs) - {row.id for row in rows}]
    abandoned = set(ledger.notes("abandoned"))
    for job in ledger.jobs().union(jobs):
        found.read_effects(job, ledger.effects(job), abandoned)
    found.read_acknowledged(ledger)
    found.breaches["problems"] += ledger.notes("problems")
    found.counts.update(f"model faults: {fault}" for fault in ledger.notes("faults"))
    found.counts.update(f"refused: {what}" for what in ledger.notes("refusals"))
    return found


def _integrity_problems(path: str) -> list[str]:
    try:
        with contextlib.closing(sqlite3.connect(path)) as database:
            return [line for (line,) in database.execute("PRAGMA integrity_check") if line != "ok"]
    except sqlite3.DatabaseError as error:
        return [str(error)]
