"""On a fleet only workers ask the model, so nobody else needs its key."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from stepwell import settings
from stepwell.errors import UsageError
from stepwell.events import Emit, Reply
from stepwell.models.choose import configured_model, resolve_model
from stepwell.models.model import Model, Request

if TYPE_CHECKING:
    from stepwell.agent.agent import Agent


@dataclass
class _LeftToWorkers:
    name: str
    why: UsageError

    async def complete(self, request: Request, emit: Emit | None) -> Reply:
        raise self.why


def model_of(agent: Agent, recorded: str) -> Model:
    if not settings.get("STEPWELL_FLEET"):
        return resolve_model(agent.model, recorded=recorded)
    from stepwell.agent.runner import configured_runner

    try:
        model = resolve_model(agent.model, recorded=recorded)
        _ = model.name  # an agentfile's model is made only now
    except UsageError as error:
        named = getattr(agent.model, "wanted", agent.model) or configured_model(recorded)
        named = named[0] if isinstance(named, list | tuple) else named
        if not (configured_runner() and isinstance(named, str)):
            raise
        return _LeftToWorkers(named, error)
    return model
