"""pydantic-ai's `UsageLimits` for one run."""

from collections import Counter
from typing import Any

from aixtools.agents.foreign.assembly import add_checks, add_hooks
from aixtools.agents.foreign.errors import run_error
from aixtools.agents.foreign.refusal import refuse_given
from stepwell import events
from stepwell.agent.agent import Agent
from stepwell.agent.hooks import CallDraft, Hooks
from stepwell.agent.output import OUTPUT_TOOL
from stepwell.models.usage import Usage

_COUNTED = ("input_tokens", "output_tokens", "total_tokens", "per_request_input_tokens", "tool_calls")


class Meter:
    """What a run has used, from its events."""

    def __init__(self) -> None:
        self.usage = Usage()
        self.delegated = Usage()
        """By the runs that its tools started with `usage=ctx.usage`."""
        self.tool_calls = self.replies = 0
        self._asked = self._largest_request = 0
        self._limits: dict[str, int] = {}
        self._run_id = ""
        self._tools: dict[str, str] = {}

    def hear(self, event: object) -> None:
        match event:
            case events.RunStarted():
                self._run_id = event.run_id
            case events.Reply():
                self._tools |= {call.id: call.name for call in event.calls}
                self._asked = 0
                self.replies += bool(event.calls or (event.text.strip() and event.finish == "stop"))
                if event.tokens:
                    self.usage.add([event.tokens])
                    self._largest_request = max(self._largest_request, event.tokens.input)
            case events.ChildStopped() | events.Compressed():
                self.usage.add(event.spent)
            case events.CallFinished(outcome="ok") if self._tools.get(event.call_id) != OUTPUT_TOOL:
                self.tool_calls += 1

    def limit(self, agent: Agent, limits: Any) -> None:
        """Hold `agent`, a copy made for this run, to `limits`."""
        given = dict(vars(limits))
        agent.max_steps = given.pop("request_limit", agent.max_steps)
        if (dollars := given.pop("cost_limit", None)) is not None:
            agent.max_cost = float(dollars)
        self._limits = {name: most for name in _COUNTED if (most := given.pop(f"{name}_limit", None)) is not None}
        refuse_given("usage_limits", **given)
        if self._limits:
            add_hooks(agent, Hooks(before_request=self._check, before_call=self._count))
            add_checks(agent, self.usage_limits)

    def usage_limits(self, *_: object) -> bool:
        self._check()
        return True

    def _count(self, draft: CallDraft) -> None:
        self._asked += draft.name != OUTPUT_TOOL
        self._check()

    def _check(self, *_: object) -> None:
        used = Counter(per_request_input_tokens=self._largest_request, tool_calls=self.tool_calls + self._asked)
        for usage in (self.usage, self.delegated):
            used.update({name: getattr(usage, name) for name in _COUNTED[:3]})
        for name, most in self._limits.items():
            if used[name] > most:
                message = f"Run {self._run_id} exceeded its {name}_limit of {most} ({name}={used[name]}). Raise it."
                raise run_error("limit", message, self._run_id, "failed")
