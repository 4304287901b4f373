"""An attempt is one try at one case: a child run of the eval, whose output is its result."""

import collections
import contextlib
import copy
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, cast

from pydantic_evals import Case
from pydantic_evals.evaluators import EvaluationResult
from pydantic_evals.reporting import ReportCase, ReportCaseFailure

from stepwell import events, plain
from stepwell.agent.recorder import Recorder, holding, load
from stepwell.agent.state import State
from stepwell.evals.calling import name_of
from stepwell.evals.evaluating import Trial, stop_stragglers
from stepwell.evals.fingerprint import stable_digest
from stepwell.evals.path import ATTRIBUTE, RunPath, children, read_path
from stepwell.evals.results import ATTEMPT, Attempt, Crash, Mark
from stepwell.evals.suite import Suite
from stepwell.journal.store import Journal


@dataclass
class Job:
    id: str
    suite: Suite
    case: Case
    name: str
    key: str
    """What pairs the case with itself in another eval."""
    repeat: int
    result: Attempt | None = None
    live: ReportCase | None = None
    """With the output as the target gave it, if that was in this process."""
    held: bool = False


def plan(eval_id: str, suite: Suite, repeat: int) -> Iterator[Job]:
    """An id follows from the eval, the case and the repeat's number, so that resuming finds the attempt."""
    seen: collections.Counter[str] = collections.Counter()
    for number, case in enumerate(suite.cases, 1):
        name = f"Case {number}" if case.name in (None, "") else str(case.name)
        key = f"name {case.name}" if case.name else f"inputs {stable_digest(case.inputs)}"
        seen[key] += 1
        key += f" #{seen[key]}" if seen[key] > 1 else ""
        content = stable_digest([case.inputs, case.expected_output, case.metadata])
        for turn in range(1, repeat + 1):
            own = copy.copy(case)
            if repeat > 1:  # a target may change its inputs
                with contextlib.suppress(Exception):
                    own.inputs = copy.deepcopy(case.inputs)
            run_id = plain.digest([eval_id, suite.name, key, content, turn])
            yield Job(run_id, suite, own, name, key, turn)


async def attempt(job: Job, journal: Journal, eval_id: str, *, timeout: float | None, retry: bool) -> Attempt:
    result = _blank(job)
    begun = await journal.row(job.id)
    async with holding(journal, job.id):
        recorder = Recorder(journal, job.id, await load(journal, job.id) if begun else State())
        if begun:
            await stop_stragglers(journal, job.id)  # a fleet goes on with them after the eval has died
            if not retry and await _hold_back(job, journal, result):
                return result
            recorder.record(events.RunResumed())
        else:
            recorder.record(events.RunStarted(ATTEMPT, conversation=job.id, parent=eval_id))
            recorder.record(events.Prompt(f"{job.suite.name}: {job.name}"))
        await recorder.commit()
        trial = Trial(job.suite, recorder, timeout)
        _note_outcome(job, await trial.run(job.case), result)
        _note_path(trial.path, result)
        result["seconds"] = trial.seconds
        result["judge_runs"], result["judge_usage"] = trial.judging.runs, trial.judging.spent()
        recorder.record(events.RunFinished(result))
        await recorder.commit()
    return result


async def _hold_back(job: Job, journal: Journal, result: Attempt) -> bool:
    """A target starts again from its first line, so it would repeat any write that its last try had begun."""
    path = await read_path(journal, [row.id for row in await children(journal, job.id)])
    if writes := [call for call in path.calls if call.wrote]:
        calls = "; ".join(
            f"{call.name} {plain.dumps(call.arguments)} {'ran' if call.outcome else 'may have run'}" for call in writes
        )
        message = f"Not run again, because it was interrupted after it began to write: {calls}"
        result["errors"] = [Crash(source="target", name=name_of(job.suite.target_func), message=message, traceback="")]
        _note_path(path, result)
        job.held = True
    return job.held


def _blank(job: Job) -> Attempt:
    return Attempt(
        id=job.id,
        case=job.name,
        key=job.key,
        repeat=job.repeat,
        status="error",
        inputs=plain.as_json(job.case.inputs),
        expected_output=plain.as_json(job.case.expected_output),
        metadata=plain.as_json(job.case.metadata),
        output=None,
        assertions={},
        scores={},
        labels={},
        errors=[],
        metrics={},
        attributes={},
        seconds=0.0,
        runs=[],
        tools=[],
        usage=RunPath().spent(),
        judge_runs=[],
        judge_usage=RunPath().spent(),
    )


def _note_path(path: RunPath, result: Attempt) -> None:
    result["runs"], result["tools"], result["usage"] = path.runs, path.tools, path.spent()


def _note_outcome(job: Job, outcome: ReportCase | ReportCaseFailure, result: Attempt) -> None:
    if isinstance(outcome, ReportCaseFailure):
        name, message, trace = name_of(job.suite.target_func), outcome.error_message, outcome.error_stacktrace
        result["errors"] = [Crash(source="target", name=name, message=message, traceback=trace)]
        return
    job.live = outcome
    del outcome.attributes[ATTRIBUTE]
    result["output"] = _storable(outcome.output)
    result["metrics"] = plain.as_json(outcome.metrics)
    result["attributes"] = {str(name): _storable(value) for name, value in outcome.attributes.items()}
    result["assertions"], result["scores"] = _marks(outcome.assertions), _marks(outcome.scores)
    result["labels"] = _marks(outcome.labels)
    result["errors"] = [
        Crash(source="evaluator", name=each.name, message=each.error_message, traceback=each.error_stacktrace)
        for each in outcome.evaluator_failures
    ]
    if not result["errors"]:
        values = [each.value for each in outcome.assertions.values()]
        result["status"] = "unscored" if not values else "passed" if all(values) else "failed"


def _storable(value: object) -> Any:
    """A value has been judged by now, and the eval must not end because it cannot be written down."""
    try:
        return plain.as_json(value)
    except Exception as error:  # noqa: BLE001
        return f"<{type(value).__name__} that cannot be stored: {type(error).__name__}>"


def _marks(results: Mapping[str, EvaluationResult[Any]]) -> dict[str, Mark]:
    marks = {name: Mark(value=each.value, reason=each.reason) for name, each in results.items()}
    return cast(dict[str, Mark], plain.as_json(marks))
