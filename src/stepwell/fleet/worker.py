"""A process that drives the runs that Temporal gives it."""

import asyncio
import contextvars
import logging
from dataclasses import dataclass
from datetime import timedelta

from temporalio import activity
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError
from temporalio.worker import Worker as TemporalWorker

from stepwell import __version__
from stepwell.agent import outside
from stepwell.errors import StepwellError
from stepwell.fleet.agents import Agents
from stepwell.fleet.attempt import ActivityAttempt
from stepwell.fleet.connection import PATIENCE, Fleet
from stepwell.fleet.driving import Look
from stepwell.fleet.schedule import CANCEL, LOOK, Schedule
from stepwell.journal.store import Journal, Query

log = logging.getLogger("stepwell.fleet")

_BEATS_PER_TIMEOUT = 5
_TIMEOUT = timedelta(seconds=PATIENCE)


@dataclass(frozen=True)
class Limits:
    concurrency: int
    rate: float | None
    """How many runs the whole fleet starts or wakes in a second."""
    heartbeat_timeout: float
    drain_seconds: float


class Worker:
    def __init__(self, fleet: Fleet, journal: Journal, agents: Agents, limits: Limits) -> None:
        self._fleet, self._journal, self._agents, self._limits = fleet, journal, agents, limits
        self._looks: dict[asyncio.Task[float | None], Look] = {}
        self._draining = asyncio.Event()

    async def connect(self) -> None:
        """Reports a wrong journal, address or namespace before any run is taken."""
        await self._journal.rows(Query(limit=1))
        self._client = await self._fleet.connect()
        try:
            request = DescribeNamespaceRequest(namespace=self._fleet.namespace)
            await self._client.workflow_service.describe_namespace(request, retry=True, timeout=_TIMEOUT)
        except RPCError as error:
            raise self._fleet.explain(error) from None

    async def run(self) -> None:
        """Until it has drained."""
        limits, temporal = self._limits, self._temporal_worker()
        polling = asyncio.create_task(temporal.run())
        stopping = asyncio.create_task(self._draining.wait())
        await asyncio.wait([polling, stopping], return_when=asyncio.FIRST_COMPLETED)
        if not self._draining.is_set():
            self.drain()
        timer = asyncio.get_running_loop().call_later(limits.drain_seconds, self._cut_off)
        leaving = asyncio.create_task(temporal.shutdown())
        try:
            while self._looks:
                await asyncio.wait(self._looks)
            # Every run is safe in the journal by now. If Temporal is away, it finds that out by its timeouts.
            await asyncio.wait([polling], timeout=PATIENCE)
            if polling.done():
                polling.result()
        except (RuntimeError, RPCError) as error:
            raise self._fleet.explain(error) from None
        finally:
            timer.cancel()
            leaving.cancel()

    def drain(self) -> None:
        """Take no more runs, and hand back each one at its next safe point. Called again, do not wait for that."""
        if self._draining.is_set():
            return self._cut_off()
        log.info("Draining: handing back %d in progress.", len(self._looks))
        self._draining.set()
        for look in self._looks.values():
            look.draining.set()
        return None

    def _cut_off(self) -> None:
        for task in self._looks:
            if not task.cancelling():
                task.cancel()

    def _temporal_worker(self) -> TemporalWorker:
        limits = self._limits
        Schedule.heartbeat_timeout = limits.heartbeat_timeout
        return TemporalWorker(
            self._client,
            task_queue=self._fleet.queue,
            workflows=[Schedule],
            activities=[self._look, self._cancel],
            build_id=f"stepwell-{__version__}",  # or the SDK hashes every module that is loaded
            max_concurrent_activities=limits.concurrency,
            max_task_queue_activities_per_second=limits.rate,
            disable_eager_activity_execution=True,  # it would go round the queue, and so round the rate limit
            max_heartbeat_throttle_interval=timedelta(seconds=limits.heartbeat_timeout / _BEATS_PER_TIMEOUT),
            sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
            graceful_shutdown_timeout=timedelta(seconds=limits.drain_seconds + PATIENCE),
        )

    @activity.defn(name=LOOK)
    async def _look(self, run_id: str) -> float | None:
        info = activity.info()
        timeout = info.heartbeat_timeout.total_seconds() if info.heartbeat_timeout else self._limits.heartbeat_timeout
        attempt = ActivityAttempt(self._client, patience=timeout / 3)
        look = Look(self._journal, self._agents, run_id, attempt)
        if self._draining.is_set():
            look.draining.set()
        task = asyncio.create_task(look.take(), context=contextvars.Context())
        self._looks[task] = look
        task.add_done_callback(self._looks.pop)
        while not task.done():
            try:
                if not (await asyncio.wait([task], timeout=timeout / _BEATS_PER_TIMEOUT))[0]:
                    attempt.beat()
            except asyncio.CancelledError:  # Temporal no longer counts on this worker, which is no reason to cancel
                look.draining.set()
                await asyncio.wait([task])
        if task.cancelled() or task.exception():
            attempt.survived()
        if task.cancelled():
            if attempt.is_retry:  # only a retry may take the run from its holder
                raise ApplicationError("The worker shut down.")
            return 0.0
        if error := task.exception():
            raise _without_content(run_id, error)
        return task.result()

    @activity.defn(name=CANCEL)
    async def _cancel(self, run_id: str) -> None:
        try:
            if await self._journal.row(run_id):
                await outside.cancel(self._journal, run_id)
        except Exception as error:  # noqa: BLE001
            raise _without_content(run_id, error) from None


def _without_content(run_id: str, error: BaseException) -> ApplicationError:
    """Temporal stores a failure's message, and this one may quote the run."""
    log.warning(
        "Run %s will be tried again: %s", run_id, error, exc_info=not isinstance(error, StepwellError) and error
    )
    return ApplicationError("See the worker's log.", type=type(error).__name__)
