"""One attempt at the activity that looks at a run, and its heartbeats.

The journal counts the drivers that die, but a worker that dies setting up the agent has recorded nothing. That count
is in the heartbeat, which Temporal hands to the next attempt.
"""

import contextlib
import contextvars
from datetime import timedelta

from temporalio import activity
from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode

from stepwell.fleet.connection import PATIENCE


class ActivityAttempt:
    """Made inside the activity, and usable outside its context."""

    def __init__(self, client: Client, patience: float) -> None:
        info, self._context = activity.info(), contextvars.copy_context()
        self.is_retry, self.patience = info.attempt > 1, patience
        self._handle = client.get_async_activity_handle(task_token=info.task_token)
        self._inherited = self._details = tuple(info.heartbeat_details)
        """Nothing, or the number of the run's last event and the deaths since."""

    def beat(self) -> None:
        self._context.run(activity.heartbeat, *self._details)

    async def is_current(self) -> bool:
        """Unlike `beat`, this waits for the answer."""
        try:
            await self._handle.heartbeat(*self._details, rpc_timeout=timedelta(seconds=PATIENCE))
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise
            return False
        return True

    def deaths_at(self, seq: int) -> int:
        return int(self._inherited[1]) if self._inherited[:1] == (seq,) else 0

    async def begin_set_up(self, seq: int) -> None:
        if self._details != (details := (seq, self.deaths_at(seq) + 1)):
            self._details = details
            self.beat()  # replaces any that the SDK is holding back
            with contextlib.suppress(RPCError):  # the run goes on while Temporal is away
                await self.is_current()

    def survived(self) -> None:
        """The attempt has failed, and not by this worker's death."""
        if self._details != self._inherited:
            self._details = self._inherited or (0, 0)
            self.beat()
