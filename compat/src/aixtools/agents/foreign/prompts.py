"""Instructions and system prompts, some of which are functions."""

import inspect
from collections import OrderedDict
from collections.abc import Callable, Iterable
from typing import Any

from aixtools.agents.foreign.context import context_of_request
from aixtools.agents.foreign.refusal import is_sdk
from aixtools.agents.foreign.tools import called
from stepwell.agent.hooks import Hooks, RequestDraft
from stepwell.errors import UsageError

_RUNS_REMEMBERED = 1024


def split_prompts(name: str, given: Any) -> tuple[list[str], list[Hooks]]:
    """The fixed texts, and a hook for each function."""
    parts = list(given) if isinstance(given, list | tuple) else [given]
    for part in parts:
        if not (isinstance(part, str | None) or callable(part) or is_sdk(part, "InstructionPart")):
            raise UsageError(f"{name} takes text, a function that gives text, or a list of those.")
    fixed = [_text(part) for part in parts if not callable(part)]
    return [text for text in fixed if text], [prompt_hook(part) for part in parts if callable(part)]


def joined(texts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, texts))


def prompt_hook(function: Callable[..., Any], *, once: bool = False) -> Hooks:
    """Adds what `function` gives to the instructions. With `once`, it is asked only at a run's first request."""
    takes_context = bool(inspect.signature(function).parameters)
    known: OrderedDict[str, str] = OrderedDict()

    async def add(draft: RequestDraft) -> None:
        text = known.get(draft.run_id)
        if text is None:
            arguments = [context_of_request(draft)] if takes_context else []
            text = _text(await called(function, *arguments))
        if once:
            known[draft.run_id] = text
            if len(known) > _RUNS_REMEMBERED:
                known.popitem(last=False)
        draft.instructions = joined([draft.instructions, text])

    return Hooks(before_request=add)


def remembered_prompts(texts: Iterable[str]) -> Hooks:
    """Adds the system prompts of a message history, but for those that the agent gives anyway."""

    def add(draft: RequestDraft) -> None:
        draft.instructions = joined([*(text for text in texts if text not in draft.instructions), draft.instructions])

    return Hooks(before_request=add)


def _text(given: Any) -> str:
    if isinstance(given, list | tuple):
        return joined(map(_text, given))
    return str(getattr(given, "content", given) or "")
