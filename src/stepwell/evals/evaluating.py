"""One case through pydantic-evals, with the agent runs inside it stored under the attempt's own run."""

import contextlib
import copy
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass, replace
from typing import Any, Self

from pydantic import BaseModel
from pydantic_evals import Case, increment_eval_metric, set_eval_attribute
from pydantic_evals.evaluators import (
    EqualsExpected,
    EvaluationReason,
    Evaluator,
    EvaluatorContext,
    EvaluatorSpec,
    FunctionEvaluator,
)
from pydantic_evals.reporting import ReportCase, ReportCaseFailure

from stepwell import plain
from stepwell.agent.agent import Agent
from stepwell.agent.driver import Parent, current_parent
from stepwell.agent.outside import cancel
from stepwell.agent.recorder import Recorder, load
from stepwell.agent.run import Run
from stepwell.errors import RunBusy
from stepwell.evals.calling import call, positions
from stepwell.evals.judging import Graded
from stepwell.evals.path import ATTRIBUTE, RunPath, children, read_path
from stepwell.evals.suite import Suite
from stepwell.journal.store import Journal

LARGEST_SCORE = 1e100
"""So that sums and squares of scores are finite."""


@dataclass(repr=False)
class Guarded(Evaluator):
    """Any evaluator, kept from blocking the event loop or ending the process."""

    inner: Evaluator
    name: str

    @classmethod
    def of(cls, evaluator: Evaluator, name: str | None = None) -> Self:
        if isinstance(evaluator, cls):
            return evaluator
        name = name or evaluator.get_default_evaluation_name()
        if isinstance(evaluator, FunctionEvaluator) and positions(evaluator.function)[0] > 1:
            evaluator = Graded(evaluator.function)
        return cls(evaluator, name)

    def get_default_evaluation_name(self) -> str:
        return self.name

    def as_spec(self) -> EvaluatorSpec:
        return EvaluatorSpec(name=self.name, arguments=None)

    def __repr__(self) -> str:
        return self.name

    async def evaluate(self, ctx: EvaluatorContext) -> Any:
        inner = self.inner
        if type(inner) is EqualsExpected and _is_model_against_json(ctx.output, ctx.expected_output):
            ctx = replace(ctx, output=plain.as_json(ctx.output))
        if type(inner).evaluate_async is not Evaluator.evaluate_async:
            return _plain_mark(await call(inner.evaluate_async, ctx))
        return _plain_mark(await call(inner.function if isinstance(inner, FunctionEvaluator) else inner.evaluate, ctx))


def _is_model_against_json(output: object, expected: object) -> bool:
    """A recorded run or a file holds a structured answer as a dict, which no model or dataclass equals."""
    if isinstance(output, list) and isinstance(expected, list):
        return bool(output) and all(map(_is_model_against_json, output, expected))
    return isinstance(expected, dict) and (isinstance(output, BaseModel) or is_dataclass(output))


def _plain_mark(mark: Any) -> Any:
    """pydantic-evals takes NumPy's False for a score of 0, which fails nothing."""
    if isinstance(mark, Mapping):
        return {name: _plain_mark(each) for name, each in mark.items()}
    if isinstance(mark, EvaluationReason):
        return replace(mark, value=_plain_mark(mark.value))
    if hasattr(mark, "tolist"):
        mark = mark.tolist()
    if isinstance(mark, int | float) and (abs(mark) > LARGEST_SCORE or math.isnan(mark)):
        raise ValueError(f"A score must be a number within ±{LARGEST_SCORE:g}, and not NaN. For no score, return {{}}.")
    return mark


async def stop_stragglers(journal: Journal, attempt_id: str) -> None:
    """A thread cannot be stopped, but its agent can, before it spends or writes any more. So can one on a fleet."""
    for row in await children(journal, attempt_id):
        may_go_on = row.status == "interrupted" or row.wake_at is not None
        if row.status == "running" or (may_go_on and (await load(journal, row.id)).was_queued):
            with contextlib.suppress(RunBusy):
                await cancel(journal, row.id)


class Trial:
    """Runs the target and the evaluators once. Afterwards its fields say what each did."""

    def __init__(self, suite: Suite, recorder: Recorder, timeout: float | None) -> None:
        self.seconds = 0.0
        self.path = self.judging = RunPath()
        self._suite = suite
        self._recorder = recorder
        self._timeout = timeout
        self._known: set[str] = set()

    async def run(self, case: Case) -> ReportCase | ReportCaseFailure:
        if self._recorder.state.seq > 2:  # what an interrupted try began is not this one's
            await self._new_runs()
        case = copy.copy(case)
        case.evaluators = [Guarded.of(each) for each in (*case.evaluators, *self._suite.evaluators)]
        alone = self._suite.dataset.model_copy(update={"cases": [case], "evaluators": [], "report_evaluators": []})
        token = current_parent.set(Parent(self._recorder))
        report = None
        try:
            report = await alone.evaluate(self._task, name=self._suite.name, progress=False)
        finally:
            current_parent.reset(token)
            if report is None or report.failures:
                await stop_stragglers(self._recorder.journal, self._recorder.run_id)
        self.judging = await read_path(self._recorder.journal, await self._new_runs())
        return report.cases[0] if report.cases else report.failures[0]

    async def _task(self, inputs: Any) -> Any:
        journal, target = self._recorder.journal, self._suite.target_func
        function, argument = (target.run, plain.as_text(inputs)) if isinstance(target, Agent) else (target, inputs)
        began = time.perf_counter()
        try:
            output = await call(function, argument, timeout=self._timeout)
        finally:
            self.seconds = time.perf_counter() - began
            self.path = await read_path(journal, await self._new_runs())
        if isinstance(output, Run):
            output = output.require_output()
        elif output is None and self.path.runs:  # `run.output` of a run that failed is no answer to be marked
            Run.of(await load(journal, self.path.runs[-1])).require_output()
        set_eval_attribute(ATTRIBUTE, self.path)
        for name, amount in self.path.spent().items():
            if isinstance(amount, int | float) and amount:
                increment_eval_metric(name, amount)
        return output

    async def _new_runs(self) -> list[str]:
        rows = await children(self._recorder.journal, self._recorder.run_id)
        new = [row.id for row in rows if row.id not in self._known]
        self._known.update(new)
        return new
