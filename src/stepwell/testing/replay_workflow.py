"""Today's workflow against a recorded run. It catches up as a resumed run does, and may start no step."""

import copy
from dataclasses import replace

from stepwell import events, overrides, plain
from stepwell.agent.agent import Agent
from stepwell.agent.asking import new_call_id
from stepwell.agent.calling import HELD, Failure, attempt
from stepwell.agent.driver import Driver, current_parent
from stepwell.agent.open_call import OpenCall, child_id
from stepwell.agent.run import Run
from stepwell.agent.state import fold
from stepwell.agent.subagent import deps_for
from stepwell.errors import JournalError, UsageError
from stepwell.events import Pending
from stepwell.journal.memory import MemoryJournal
from stepwell.messages import Call
from stepwell.testing.facts import Difference
from stepwell.testing.masking import matches
from stepwell.testing.recording import Recording
from stepwell.testing.replay import Manner, Replayed, replay
from stepwell.testing.stage import Differs
from stepwell.workflow.halts import Diverged, Halt
from stepwell.workflow.rehearsal import Rehearsal
from stepwell.workflow.steps import ChildStep, Step, ToolStep


class _Stops(JournalError):
    def __init__(self, outcome: Replayed) -> None:
        self.outcome = outcome


async def replay_workflow(workflow: Agent, recording: Recording, manner: Manner) -> Replayed:
    root, journal = recording.run_id, MemoryJournal(keep=None)
    state = recording.state(root)
    if not state.configured or state.configured.model != events.WORKFLOW:
        raise UsageError(f"Run {root} is not a workflow's. Replay it with the agent that ran it.")
    for run_id, stored in recording.runs.items():
        unended = len(stored) - (run_id == root and state.status == "finished")
        history = recording.history(run_id)
        row = fold(history[: len(history) - len(stored) + unended]).row
        await journal.append(row, copy.deepcopy(stored[:unended]))
    recorded = replace(Run.of(state), status="interrupted") if state.status == "running" else Run.of(state)
    audit, token = _Audit(recording, recorded, manner), current_parent.set(None)
    try:
        run = await overrides.changed(workflow, journal=journal, _rehearsal=audit).resume(root, deps=manner.deps)
    except _Stops as stop:
        return stop.outcome
    except Differs as stop:
        return Replayed(replace(recorded, status="failed", output=None, error=str(stop.difference)), stop.difference)
    finally:
        current_parent.reset(token)
    before, after = _ending(recorded), _ending(run)
    if matches(before, after) or not audit.record_is_whole:
        return Replayed(run if audit.record_is_whole else recorded, None)
    what = "the output" if run.status == recorded.status == "finished" else "how the run ends"
    return Replayed(run, Difference(what, max(1, state.steps), before, after, state.seq, run_id=root))


def _ending(run: Run) -> str:
    """Without the line that raised, which moves with every edit."""
    return plain.as_text(run.output) if run.status == "finished" else (run.error or run.status).rpartition(" (")[0]


class _Audit(Rehearsal):
    def __init__(self, recording: Recording, recorded: Run, manner: Manner) -> None:
        self.record_is_whole = recorded.status == "finished" or recorded.error_kind == "raised"
        self._recording, self._recorded, self._manner = recording, recorded, manner
        self._numbers = {key: number for number, key in enumerate(recording.state(recorded.id).workflow_steps, 1)}

    def is_recorded_as(self, step: Step, call: Call) -> bool:
        before, after = plain.signature(call.name, call.arguments), plain.signature(step.name, step.arguments)
        return super().is_recorded_as(step, call) or matches(before, after)

    def before_start(self, step: Step) -> None:
        if not self.record_is_whole:
            raise _Stops(Replayed(self._recorded, None))
        raise self._differs(step.key, f"step {step.key}", "", plain.signature(step.name, step.arguments))

    def halted(self, halt: Halt) -> None:
        if isinstance(halt, Diverged):
            raise self._differs(halt.step.key, f"step {halt.step.key}", halt.before, halt.after, halt.step.seq)
        if halt.ending.error != self._recorded.error:
            raise self._differs(
                "", "how the run ends", self._recorded.error or self._recorded.status, halt.ending.error
            )

    async def before_result(self, driver: Driver, step: Step, call: OpenCall) -> None:
        child = child_id(call.call.id)
        if isinstance(step, ChildStep) and child in self._recording.runs:
            manner = self._manner._replace(deps=deps_for(step.agent, driver))
            inner = await replay(step.agent, Recording(child, self._recording.runs), **manner._asdict())
            if not inner.same:
                raise _Stops(replace(inner, run=replace(inner.run, id=self._recorded.id)))
        elif isinstance(step, ToolStep) and self._manner.real_tools and call.attempts:
            await self._run_for_real(driver, step, call)

    async def _run_for_real(self, driver: Driver, step: ToolStep, call: OpenCall) -> None:
        assert call.finished is not None
        if step.tool.effect != "read" and not self._manner.allow_writes:
            waiting = Pending(call.call.id, step.name, call.arguments, "approval", HELD)
            answer = self._manner.ask(waiting) if self._manner.ask else None
            if not answer or answer.verdict != "approve" or answer.arguments:
                raise _Stops(Replayed(Run(self._recorded.id, "paused", pending=[waiting]), None, waits=True))
        value = await attempt(
            driver, replace(call, call=replace(call.call, id=new_call_id())), step.tool, step.values(call)
        )
        now = (
            str(value.error)
            if isinstance(value, Failure)
            else step.shape.narrowed_to(step.shape.narrowed_by(value)).store(value)[0]
        )
        before = call.finished.raised.get("message", call.finished.text)
        if not matches(before, now):
            raise self._differs(step.key, f"the result of {step.name}", before, now, call.finished.seq)

    def _differs(self, key: str, what: str, before: str, after: str, event: int | None = None) -> Differs:
        number = self._numbers.get(key, len(self._numbers) + 1)
        return Differs(Difference(what, number, before, after, event, run_id=self._recorded.id))
