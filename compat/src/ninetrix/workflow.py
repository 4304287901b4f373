"""Stepwell's `Workflow`, with ninetrix's names for its options."""

from typing import Any

from stepwell.agent.run import Run
from stepwell.workflow import definition


class Workflow(definition.Workflow):
    def __new__(cls, function: Any = None, /, **options: Any) -> Any:
        return super().__new__(cls, function, **options)

    def __init__(self, function: Any = None, /, *, durable: bool = True, **options: Any) -> None:
        """Every workflow is durable, whatever `durable` says."""
        for theirs, ours in (("max_budget", "max_cost"), ("db_url", "journal")):
            if value := options.pop(theirs, None):
                options[ours] = value
        super().__init__(function, **options)

    async def arun(self, /, *args: Any, thread_id: str | None = None, **named: Any) -> Run:
        """With a `thread_id` that has a run, it goes on with that one."""
        named |= {"run_id": thread_id} if thread_id else {}
        return await self.run(*args, **named)
