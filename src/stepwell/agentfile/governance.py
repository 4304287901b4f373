"""Budgets, rate limits and approvals."""

import functools
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from stepwell.agent.subagent import AgentTool
from stepwell.agentfile.format import ALIASES, Governance, Prices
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


def guarded_names(governance: Governance) -> frozenset[str]:
    approval = governance.human_approval
    names = set(map(usable_name, approval.actions if approval.enabled else ()))
    return frozenset(names | {ALIASES[name] for name in names if name in ALIASES})


def usable_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def with_approval(tool: AnyTool) -> AnyTool:
    """A copy, since another agent may have the same tool unguarded."""
    if isinstance(tool, AgentTool):
        return AgentTool.of(tool.agent, tool.options | {"approval": True})
    twin = tool.standing_in(tool.function)
    twin.options, twin.is_async = tool.options | {"approval": True}, tool.is_async
    return twin


def unmatched(guarded: Collection[str], names: Collection[str]) -> Iterator[tuple[str, str | None]]:
    """Each guarded name that no tool has, and the unguarded tool that was probably meant."""
    unguarded = [name for name in names if name not in guarded]
    spellings = {*names, *(name for pair in ALIASES.items() if set(pair) & set(names) for name in pair)}
    for name in sorted(set(guarded) - spellings):
        yield name, closest(name, unguarded, 0.8)
