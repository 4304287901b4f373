"""Many queries at once, as one Stepwell batch."""

import contextlib
from collections.abc import AsyncIterator, Iterable
from typing import Any

from pydantic import BaseModel, ConfigDict

from aixtools.agents.agent import get_agent, run_agent
from aixtools.agents.foreign import as_stepwell_agent
from aixtools.agents.foreign.refusal import refuse_given
from stepwell import overrides
from stepwell.agent.agent import Agent
from stepwell.agent.batch import run_batch
from stepwell.agent.run import Run
from stepwell.errors import RunIncomplete


class AgentQueryParams(BaseModel):
    model_config = ConfigDict(extra="forbid")

    prompt: str
    id: str = ""
    agent: Any = None
    model: Any = None
    debug: bool = False
    output_type: Any = str
    tools: list[Any] | None = []

    async def run(self) -> Any:
        output, _ = await run_agent(_agent_of(self), self.prompt, debug=self.debug)
        return output


async def agent_batch(query_parameters: Iterable[AgentQueryParams], batch_size: int = 10) -> AsyncIterator[Any]:
    """Yield each query's output, in the order given. One with no answer yields its `RunIncomplete` instead."""
    jobs = [(_agent_of(query), query.prompt) for query in query_parameters]
    ended: dict[int, Run] = {}
    position = 0
    async with contextlib.aclosing(run_batch(jobs, concurrency=batch_size, name=None, progress=None)) as ends:
        async for index, run in ends:
            ended[index] = run
            while position in ended:
                yield _output_or_error(ended.pop(position))
                position += 1


run_agent_batch = agent_batch


def _agent_of(query: AgentQueryParams) -> Agent:
    if query.agent is None:
        agent: Agent = get_agent(query.model, tools=query.tools, output_type=query.output_type)
    else:
        own = {"model": query.model, "tools": query.tools or None, "output_type": query.output_type is not str}
        refuse_given("an AgentQueryParams that has an agent", **own)
        agent = as_stepwell_agent(query.agent)
    return overrides.changed(agent, debug=True) if query.debug else agent


def _output_or_error(run: Run) -> Any:
    try:
        return run.require_output()
    except RunIncomplete as error:
        return error
