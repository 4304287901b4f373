"""An eval is a run with no model. Its children are the attempts, and its output is the report."""

import asyncio
import contextlib
import os
from collections.abc import Callable, Coroutine, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

from stepwell import events, plain
from stepwell.agent.recorder import Recorder, holding, load
from stepwell.agent.state import State
from stepwell.agent.stops import STOP_POLL_SECONDS
from stepwell.errors import JournalError, UsageError
from stepwell.evals.attempts import Job, attempt, plan
from stepwell.evals.results import EVAL, FORMAT, Attempt, EvalResult, as_stored, output_of
from stepwell.evals.scoring import Bar, score
from stepwell.evals.suite import Suite
from stepwell.journal.store import Journal, Query, RunRow


@dataclass(frozen=True)
class Setup:
    """What an eval records of its command, so that `--resume` needs no other flag."""

    paths: list[str]
    filter: str | None = None
    repeat: int = 1
    timeout: float | None = None
    min_assertions: float = 1.0
    max_errors: int = 0
    include_evaluator_failures: bool = False

    @property
    def conversation(self) -> str:
        """Evals that differ only in their thresholds share it."""
        return f"{EVAL} {plain.digest([self.paths, self.filter, self.repeat])}"

    @classmethod
    async def recorded(cls, journal: Journal, run_id: str) -> tuple[Self, str]:
        """With the eval's fingerprint."""
        configured = (await load(journal, run_id)).configured
        assert configured is not None
        if configured.settings.keys() - cls.__annotations__.keys():
            raise UsageError(f"Eval {run_id} was begun by a newer Stepwell. Upgrade to resume it, or pass --fresh.")
        return cls(**configured.settings), configured.fingerprint


async def left_unfinished(journal: Journal, setup: Setup) -> RunRow | None:
    """The latest eval of the same files, if it stopped before its end."""
    latest = await journal.rows(Query(conversation=setup.conversation, limit=1))
    return latest[0] if latest and latest[0].status not in ("running", "finished") else None


class Eval:
    def __init__(self, journal: Journal, suites: Sequence[Suite], setup: Setup, run_id: str | None = None) -> None:
        self.id = run_id or os.urandom(8).hex()
        self._journal = journal
        self._setup = setup
        self._resumed = run_id is not None
        self._plans = [(suite, list(plan(self.id, suite, setup.repeat))) for suite in suites]
        self.jobs = [job for _, jobs in self._plans for job in jobs]

    async def recall(self) -> int:
        """Pick up the results that are already stored, and count them."""
        for job in self.jobs if self._resumed else ():
            job.result = await output_of(self._journal, job.id)
        return sum(job.result is not None for job in self.jobs)

    async def run(
        self, fingerprint: str, bar: Bar, *, concurrency: int, retry: bool, on_result: Callable[[Attempt], None]
    ) -> EvalResult:
        """Raises `CancelledError` if the task is cancelled, or the eval by `stepwell cancel`."""
        async with holding(self._journal, self.id):
            recorder = await self._begin(fingerprint)
            try:
                waiting = (job for job in self.jobs if job.result is None)
                await self._oversee([self._work(waiting, retry, on_result) for _ in self.jobs[:concurrency]])
                datasets = [await score(suite, jobs, bar) for suite, jobs in self._plans]
            except (asyncio.CancelledError, KeyboardInterrupt):
                recorder.record(events.RunCancelled())
                with contextlib.suppress(JournalError):
                    await recorder.commit()
                raise
            held = any(job.held for job in self.jobs)
            passed = not held and all(dataset["passed"] for dataset in datasets)
            result = EvalResult(
                format=FORMAT, id=self.id, status="paused" if held else "finished", passed=passed, datasets=datasets
            )
            recorder.record(events.RunPaused() if held else events.RunFinished(as_stored(result)))
            await recorder.commit(durable=True)
            return result

    async def _begin(self, fingerprint: str) -> Recorder:
        recorder = Recorder(self._journal, self.id, await load(self._journal, self.id) if self._resumed else State())
        if self._resumed:
            recorder.record(events.RunResumed())
        else:
            recorder.record(events.RunStarted(EVAL, conversation=self._setup.conversation))
            recorder.record(events.Prompt(", ".join(suite.name for suite, _ in self._plans)))
        recorder.record(events.Configured("", fingerprint, settings=asdict(self._setup)))
        await recorder.commit()
        return recorder

    async def _work(self, waiting: Iterator[Job], retry: bool, on_result: Callable[[Attempt], None]) -> None:
        for job in waiting:
            job.result = await attempt(job, self._journal, self.id, timeout=self._setup.timeout, retry=retry)
            on_result(job.result)

    async def _oversee(self, workers: Sequence[Coroutine[Any, Any, None]]) -> None:
        running = {asyncio.create_task(worker) for worker in workers}
        try:
            while running:
                done, running = await asyncio.wait(running, timeout=STOP_POLL_SECONDS)
                for error in [task.exception() for task in done]:
                    if error:
                        raise error
                if await self._journal.stop_requested(self.id):
                    raise asyncio.CancelledError
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)
