"""Telling Temporal that a run is, or is about to be, due."""

import asyncio
import contextlib
import logging
import math
import os
import time
import weakref
from datetime import timedelta

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.service import RPCError

from stepwell.fleet.connection import PATIENCE, Fleet, FleetError
from stepwell.fleet.schedule import EXPECT_SECONDS, NAME
from stepwell.journal.store import Journal

log = logging.getLogger("stepwell.fleet")

_TIMEOUT = timedelta(seconds=PATIENCE)
_SIGNAL_TIMEOUT = timedelta(seconds=60)
"""For a server that is up but behind, as after a burst of runs. One that is down is given up on in 10 s."""
_REMEMBERED = 10_000
_SECONDS_BETWEEN_CHECKS = 60.0


class TemporalRunner:
    """Serves any thread and any event loop of a process."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._clients: dict[tuple[int, Fleet], Client] = {}
        self._connecting: weakref.WeakValueDictionary[int, asyncio.Lock] = weakref.WeakValueDictionary()
        self._expected: set[str] = set()
        self._checked = -math.inf

    async def expect(self, journal: Journal, run_id: str) -> None:
        await self._signal("expect", run_id, timedelta(seconds=EXPECT_SECONDS))
        if len(self._expected) > _REMEMBERED:
            self._expected.clear()
        self._expected.add(run_id)

    async def wake(self, journal: Journal, run_id: str) -> None:
        try:
            await self._signal("wake", run_id, None)
        except FleetError as error:
            if run_id not in self._expected:
                raise
            log.warning("Run %s is stored, and goes on when Temporal is back. %s", run_id, error)
        finally:
            self._expected.discard(run_id)

    async def still_waits(self, journal: Journal, run_id: str) -> None:
        if time.monotonic() < self._checked + _SECONDS_BETWEEN_CHECKS:
            return
        self._checked = time.monotonic()
        try:
            if trouble := await self._why_it_waits(journal, run_id):
                log.warning("Run %s is waiting. %s", run_id, trouble)
        except FleetError as error:
            log.warning("Run %s is waiting. %s", run_id, error)

    async def _why_it_waits(self, journal: Journal, run_id: str) -> str:
        fleet = Fleet.at(self._address)
        client, before = await self._client(fleet), await journal.row(run_id)
        request = DescribeTaskQueueRequest(
            namespace=fleet.namespace,
            task_queue=TaskQueue(name=fleet.queue),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
        )
        try:
            if not (await client.workflow_service.describe_task_queue(request, timeout=_TIMEOUT)).pollers:
                return f"No worker takes runs from the queue {fleet.queue!r}. Start one with: stepwell worker"
        except RPCError as error:
            raise fleet.explain(error) from None
        with contextlib.suppress(RPCError):
            described = await client.get_workflow_handle(fleet.workflow_id(run_id)).describe(rpc_timeout=_TIMEOUT)
            if described.status == WorkflowExecutionStatus.COMPLETED and await journal.row(run_id) == before:
                return "A worker looked for it in vain. Give the workers and this process the same STEPWELL_JOURNAL."
        return ""

    async def _signal(self, signal: str, run_id: str, start_delay: timedelta | None) -> None:
        """Starts the run's workflow unless it is open, so a run never has two."""
        fleet = Fleet.at(self._address)
        client = await self._client(fleet)
        try:
            await client.start_workflow(
                NAME,
                run_id,
                id=fleet.workflow_id(run_id),
                task_queue=fleet.queue,
                start_signal=signal,
                start_delay=start_delay,
                rpc_timeout=_SIGNAL_TIMEOUT,
            )
        except RPCError as error:
            raise fleet.explain(error) from None

    async def _client(self, fleet: Fleet) -> Client:
        if (key := (os.getpid(), fleet)) not in self._clients:
            lock = self._connecting.setdefault(id(asyncio.get_running_loop()), asyncio.Lock())
            async with lock:  # a batch would otherwise open a connection for each of its first items
                if key not in self._clients:
                    self._clients[key] = await fleet.connect()
        return self._clients[key]
