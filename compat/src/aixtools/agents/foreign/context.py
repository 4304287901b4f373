"""pydantic-ai's `RunContext`, filled from a Stepwell run."""

import itertools
from collections.abc import Sequence
from typing import Any, NoReturn

from aixtools.agents.foreign.messages import as_sdk_messages
from aixtools.agents.foreign.refusal import is_sdk, refusal
from stepwell.agent.driver import Driver, current_parent
from stepwell.agent.hooks import RequestDraft
from stepwell.messages import Message
from stepwell.models.usage import Usage


class _NoDepsYet:
    def _refuse(self, *_: object) -> NoReturn:
        raise refusal("ctx.deps", "a function that chooses or changes tools", "Check it inside the tool")

    __getattr__ = __getitem__ = __bool__ = __eq__ = __contains__ = __iter__ = __str__ = _refuse


def sdk_usage(usage: Usage, tool_calls: int = 0) -> Any:
    from pydantic_ai.usage import RunUsage

    names = ("requests", "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
    return RunUsage(**{name: getattr(usage, name) for name in names}, tool_calls=tool_calls)


def context_for_listing() -> Any:
    """Toolsets are asked for their tools before there is a run."""
    return _context(_NoDepsYet(), None, Usage())


def context_of_request(draft: RequestDraft) -> Any:
    return _context(
        draft.deps,
        None,
        Usage(requests=draft.step - 1),
        prompt=draft.prompt or _last_prompt(draft.history),
        messages=as_sdk_messages(draft.history),
        run_step=draft.step,
        run_id=draft.run_id,
    )


def context_of_caller(max_retries: int | None = None) -> Any:
    """For the tool or the output validator that is running."""
    driver, call = current_parent.get() or (None, None)
    if not isinstance(driver, Driver):
        return _context(None, None, Usage())
    state, agent = driver.state, driver.setup.agent
    return _context(
        driver.setup.deps,
        agent.model if is_sdk(agent.model, "Model") else driver.setup.plain_model,
        state.usage,
        agent=agent,
        prompt=next((each.text for each in state.transcript if each.id == state.frame.window.task), None),
        messages=as_sdk_messages(state.transcript),
        tool_call_id=call.call.id if call else None,
        tool_name=call.call.name if call else None,
        tool_call_approved=bool(call and call.approved_schema),
        retry=failures_in_a_row(state.transcript, call.call.name) if call else state.rejections,
        max_retries=agent.retries if max_retries is None else max_retries,
        run_step=state.steps,
        run_id=driver.run_id,
        conversation_id=state.started.conversation,
        user_id=state.started.owner or None,
        metadata=state.started.metadata or None,
    )


def failures_in_a_row(transcript: Sequence[Message], tool: str) -> int:
    this_turn = itertools.takewhile(lambda each: each.role != "user", reversed(transcript))
    results = (each for each in this_turn if each.call and each.call.name == tool)
    return sum(1 for _ in itertools.takewhile(lambda each: each.is_error, results))


def _last_prompt(history: Sequence[Message]) -> str | None:
    return next((each.text for each in reversed(history) if each.role == "user"), None)


def _context(deps: Any, model: Any, usage: Usage, **fields: Any) -> Any:
    from pydantic_ai import RunContext

    return RunContext(deps=deps, model=model, usage=sdk_usage(usage), **fields)
