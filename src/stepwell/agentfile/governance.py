"""Budgets, rate limits and approvals."""

import fnmatch
import functools
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from stepwell.agent.agent import Agent
from stepwell.agent.decide import LimitNames
from stepwell.agent.subagent import AgentTool
from stepwell.agentfile.format import ALIASES, Governance, Prices, ToolEntry
from stepwell.agentfile.problems import Key, closest
from stepwell.messages import Tokens
from stepwell.models.paced import Pace
from stepwell.models.usage import Price, cost_of
from stepwell.tools.tool import AnyTool

RATE_FORMS = "Write it like 10_requests_per_minute, 2_per_second, 10_rpm or 2_rps, or turn it off with none."
_RATE = re.compile(
    r"(\d+(?:\.\d+)?)[ _-]*(?:rp|(?:requests?|calls?|reqs?)?[ _-]*(?:per|/)[ _-]*)"
    r"(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?)"
)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_OFF = ("", "0", "none", "disabled", "unlimited", "off", "false")


class FileAgent(Agent):
    """Its errors name its limits as the agentfile does."""

    _limit_names = LimitNames("max_turns", "max_budget_per_run", "runtime.price")


def seconds_between(rate_limit: str) -> float | None:
    """The gap between model calls: 0 for no limit, None for text that is not a rate."""
    text = rate_limit.strip().lower()
    if text in _OFF:
        return 0
    if not (rate := _RATE.fullmatch(text)):
        return None
    return _SECONDS[rate[2][0]] / float(rate[1]) if float(rate[1]) else 0


@functools.cache
def shared_pace(file: Path, block: Key, gap: float) -> Pace:
    """One for each governance block, however often a process builds its agents."""
    return Pace(gap)


def is_priced(model: str) -> bool:
    return cost_of(Tokens(model, 1, 1)) is not None


def price_for(written: Prices | None, model: str, *, overridden: bool) -> Price | None:
    """The file's price is for the file's model, and for another only if that has none."""
    return Price(written.input, written.output) if written and not (overridden and is_priced(model)) else None


class Guarded:
    """The names that wait for approval, in any case. A `*` stands for any text."""

    def __init__(self, governance: Governance) -> None:
        approval = governance.human_approval
        listed = [each.strip() for action in approval.actions if approval.enabled for each in action.split(",")]
        self._patterns = {each: _pattern(each) for each in listed if each}

    def __contains__(self, name: object) -> bool:
        return any(_matches(str(name), pattern) for pattern in self._patterns.values())

    def any_of(self, names: Iterable[str]) -> bool:
        return any(name in self for name in names)

    def unmatched(self, names: Collection[str]) -> list[tuple[str, str | None]]:
        """Each action that names nothing, and the unguarded tool that was probably meant."""
        unguarded = [name for name in names if name not in self]
        return [
            (action, closest(pattern, unguarded, 0.8))
            for action, pattern in self._patterns.items()
            if not any(_matches(name, pattern) for name in names)
        ]


def labels_of(entry: ToolEntry) -> set[str]:
    """What an approval may call all of a source's tools."""
    written = entry.name, entry.target, entry.source, entry.source.rpartition("://")[2]
    return {usable_name(each.removeprefix("./")) for each in written if each}


def _pattern(action: str) -> str:
    action = action.lower().removeprefix("./")
    return "*" if action == "all" else "*".join(map(usable_name, action.split("*")))


def _matches(name: str, pattern: str) -> bool:
    return fnmatch.fnmatchcase(name.lower(), pattern) or name == ALIASES.get(pattern)


def usable_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def with_approval(tool: AnyTool) -> AnyTool:
    """A copy, since another agent may have the same tool unguarded."""
    if isinstance(tool, AgentTool):
        return AgentTool.of(tool.agent, tool.options | {"approval": True})
    twin = tool.standing_in(tool.function)
    twin.options, twin.is_async = tool.options | {"approval": True}, tool.is_async
    return twin
