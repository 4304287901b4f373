"""Changes made to agents from outside, by tests and replays. Cheap to import, for the pytest plugin."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stepwell.agent.agent import Agent

Override = Callable[["Agent"], "Agent"]

everywhere: list[Override] = []
"""Applied in every thread and task, after those of `overriding`."""

journals: dict[str, str] = {}
"""A journal's real path, and the path to use in its place."""

_here: ContextVar[tuple[Override, ...]] = ContextVar("overrides", default=())


@contextmanager
def overriding(override: Override) -> Iterator[None]:
    """Pass each agent that starts or resumes a run in this context through `override`. The innermost is last."""
    token = _here.set((*_here.get(), override))
    try:
        yield
    finally:
        _here.reset(token)


def any_apply() -> bool:
    return bool(everywhere or _here.get())


def applied_to(agent: Agent) -> Agent:
    for override in (*_here.get(), *everywhere):
        agent = override(agent)
    return agent


def changed(agent: Agent, **fields: object) -> Agent:
    """A copy that keeps the agent's reference and its journal in memory."""
    _ = agent.reference  # it is found by identity, so a copy could not find it
    twin = copy.copy(agent)
    vars(twin).update(fields)
    return twin


def with_model(agent: Agent, model: object) -> Agent:
    """Leaves alone code that stands in a model's place, as a workflow's does."""
    return agent if getattr(agent.model, "is_code", False) else changed(agent, model=model)
