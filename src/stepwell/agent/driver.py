"""A run while it is being driven."""

import copy
import sys
import threading
from collections import Counter
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, NamedTuple

from stepwell import settings
from stepwell.agent.open_call import OpenCall, child_id
from stepwell.agent.recorder import Recorder
from stepwell.agent.setup import Setup
from stepwell.agent.state import State
from stepwell.events import Listener
from stepwell.journal.store import Journal
from stepwell.tools.context import Report, ToolContext

OUR_METADATA = "stepwell"
"""The key under which a server keeps its own notes on a run."""
OTLP_VARIABLES = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")


def tracing_is_on() -> bool:
    """Checked before importing anything, since most programs do not trace."""
    if "opentelemetry.sdk.trace" not in sys.modules and not any(map(settings.get, OTLP_VARIABLES)):
        return False
    try:
        from stepwell.agent.tracing import tracer
    except ModuleNotFoundError:  # the variable may be meant for other programs on this machine
        return False
    return tracer() is not None


class Driver(Recorder):
    def __init__(self, journal: Journal, run_id: str, state: State, setup: Setup, listener: Listener | None) -> None:
        super().__init__(journal, run_id, state, listener)
        self.setup = setup
        parent = current_parent.get()
        self._outer = parent.recorder if parent and isinstance(parent.recorder, Driver) else None
        call = parent.call if parent else None
        self._behind = call if self._outer and call and child_id(call.call.id) == run_id else None
        self.writing: Counter[str] = Counter()
        """For each call with a child run behind it, the writes that are running in that."""
        if tracing_is_on():
            from stepwell.agent.tracing import Spans

            self.observer = Spans(state, parent.recorder.observer if parent else None, parent.call if parent else None)
        self._described: tuple[str, int] | None = None
        self.draining: threading.Event | None = None
        """Given by a server or a worker, which sets it to be rid of the run."""

    @property
    def must_let_go(self) -> bool:
        if self._behind and self._outer and (self._behind.dropped or self._outer.must_let_go):
            return True
        return self.draining is not None and self.draining.is_set()

    @property
    def fork_id(self) -> str:
        """The fork that this run is, or is a part of."""
        return (self._outer.fork_id if self._outer else "") or (self.run_id if self.state.is_fork else "")

    def count_write(self, change: int) -> None:
        if self._behind and self._outer:
            self._outer.writing[self._behind.call.id] += change
            self._outer.count_write(change)

    @property
    def session(self) -> str:
        return self._outer.session if self._outer else self.state.started.conversation

    def context(self, call: OpenCall | None = None, report: Report | None = None) -> ToolContext[Any]:
        started = self.state.started
        return ToolContext(
            self.setup.deps,
            call.call.id if call else "",
            self.run_id,
            call.attempts if call else 1,
            started.owner,
            self.session,
            {name: copy.deepcopy(value) for name, value in started.metadata.items() if name != OUR_METADATA},
            call.last_progress if call else {},
            call is not None and call.retry_at == call.attempts,
            report,
        )

    def configure(self, instructions: str) -> None:
        """Journal the instructions, tools and model, if they are not what the journal last said."""
        if self._described != (instructions, len(self.setup.tools)):
            self._described = instructions, len(self.setup.tools)
            now, before = self.setup.describe(instructions), self.state.configured
            if before and not now.reference:
                now.reference = before.reference
            if not before or replace(before, run_id="", seq=0, time=0.0) != now:
                self.record(now)


class Parent(NamedTuple):
    recorder: Recorder
    call: OpenCall | None = None


current_parent: ContextVar[Parent | None] = ContextVar("current_parent", default=None)
"""Set while a tool runs. A run started meanwhile becomes a child, in the same journal."""
