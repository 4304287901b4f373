"""The one Temporal workflow. It has a worker look at a run whenever that may be due, and ends when it will not be.

A signal says only "look": what to do is in the journal. So a signal too many is harmless, and none carries data.
"""

import asyncio
import contextlib
from datetime import timedelta
from typing import ClassVar

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, CancelledError

NAME, LOOK, CANCEL = "StepwellRun", "look", "cancel"
EXPECT_SECONDS = 5.0
"""How long a caller who said `expect` has to say `wake`, before a worker looks anyway."""
HISTORY_EVENTS = 200
_FOR_EVER = timedelta(days=3650)
_RETRIES = RetryPolicy(initial_interval=timedelta(seconds=0.5), maximum_interval=timedelta(seconds=15))


@workflow.defn(name=NAME, sandboxed=False)
class Schedule:
    heartbeat_timeout: ClassVar[float] = 30.0
    """Set by the worker. A replay does not compare timeouts, so workers need not agree on it."""

    def __init__(self) -> None:
        self._look_at: float | None = None
        self._has_begun = False

    @workflow.signal
    def expect(self) -> None:
        # The signal that starts the workflow is delivered only after its start's delay.
        sent = workflow.time() if self._has_begun else workflow.info().workflow_start_time.timestamp()
        self._look_by(sent + EXPECT_SECONDS)

    @workflow.signal
    def wake(self) -> None:
        self._look_by(workflow.time())

    @workflow.run
    async def run(self, run_id: str, look_at: float | None = None) -> None:
        self._has_begun = True
        if look_at is not None:
            self._look_by(look_at)
        while self._look_at is not None:
            if workflow.info().get_current_history_length() > HISTORY_EVENTS:
                workflow.continue_as_new(args=[run_id, self._look_at])
            try:
                if await self._is_time(self._look_at):
                    await self._look(run_id)
            except (asyncio.CancelledError, ActivityError) as error:
                if isinstance(error, ActivityError) and not isinstance(error.cause, CancelledError):
                    raise
                self._look_at = None
                # A local activity needs no free slot, and the run to be stopped may have the last.
                await workflow.execute_local_activity(
                    CANCEL, run_id, start_to_close_timeout=timedelta(seconds=90), retry_policy=_RETRIES
                )
                if self._look_at is None:  # or else someone has resumed it since
                    raise

    def _look_by(self, time: float) -> None:
        self._look_at = time if self._look_at is None else min(self._look_at, time)

    async def _is_time(self, planned: float) -> bool:
        """Wait for that time. False if a signal brought it forward."""
        if (seconds := planned - workflow.time()) > 0.001:
            with contextlib.suppress(TimeoutError):
                await workflow.wait_condition(lambda: self._look_at != planned, timeout=seconds)
                return False
        return True

    async def _look(self, run_id: str) -> None:
        self._look_at = None
        again_in = await workflow.execute_activity(
            LOOK,
            run_id,
            start_to_close_timeout=_FOR_EVER,
            heartbeat_timeout=timedelta(seconds=self.heartbeat_timeout),
            retry_policy=_RETRIES,
            cancellation_type=workflow.ActivityCancellationType.ABANDON,
        )
        if again_in is not None:
            self._look_by(workflow.time() + again_in)
