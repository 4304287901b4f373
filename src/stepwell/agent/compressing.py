"""When to compress, and how much room there is."""

import functools
import re
from dataclasses import replace
from typing import Any

from stepwell import events, overrides
from stepwell.agent.driver import Driver
from stepwell.context.paging import PAGING_TOOL, paging_tool
from stepwell.context.strategy import History, checkpoint
from stepwell.context.window import Window, size_of
from stepwell.errors import ModelError
from stepwell.messages import Message, Tokens
from stepwell.models.choose import resolve_model
from stepwell.models.model import Request
from stepwell.models.usage import listed_window

UNKNOWN_WINDOW = 128_000
FULL_AT = 0.8
CUT_TO = 0.4
WORTH_CUTTING = 0.1

_STATED_WINDOW = re.compile(r"(?:context (?:length|size|window)(?: is| of)?(?: only)? \(?|> ?)(\d{3,9})(?![\d,])")
_listed_window = functools.cache(listed_window)


async def compress_if_due(driver: Driver) -> None:
    state, strategy = driver.state, driver.setup.strategy
    overflow = state.failure if state.failure and state.failure.kind == "too_long" else None
    spent: list[Tokens] = []
    history = _history(driver, spent, forced=overflow is not None)
    if strategy and (history.full or strategy.due(history)):
        await driver.commit()
        if cut := checkpoint(strategy.name, history, await strategy.compress(history)):
            driver.record(replace(cut, spent=tuple(spent)))
            return
    if overflow:
        cure = "Nothing more can be compressed" if strategy else "Compression is off"
        error = f"{overflow.error} {cure}: shorten the input, lower max_result_tokens, or use a larger model."
        driver.record(events.RunFailed(error, "too_long"))


def window_shown_by(driver: Driver, error: ModelError) -> int:
    """The provider refused the request, so its window is smaller than that, and it may say how large."""
    refused = int((driver.setup.overhead + driver.state.frame.window.tokens) * _scale(driver))
    stated = _STATED_WINDOW.search(str(error))
    return max(1, min(refused, int(stated[1]) if stated else refused))


def result_limit(driver: Driver) -> int:
    """The tokens that one result may take. The latest results are never compressed, so they must fit."""
    share = _known_window(driver) or UNKNOWN_WINDOW
    return max(100, min(driver.setup.agent.max_result_tokens, share // (2 + max(1, len(driver.state.frame.calls)))))


def offer_paging(driver: Driver) -> None:
    """The paging tool appears with the first clipped result, so most runs never pay for its schema."""
    if driver.state.clipped and PAGING_TOOL not in driver.setup.tools:
        driver.setup.tools[PAGING_TOOL] = paging_tool(driver.state.clipped, result_limit(driver))


def _history(driver: Driver, spent: list[Tokens], *, forced: bool) -> History:
    window, overhead, scale = driver.state.frame.window, driver.setup.overhead, _scale(driver)
    size = _known_window(driver)
    if not size:  # the price table is slow to load, so it is consulted only when its answer could lead to a cut
        runs_out = (overhead + window.tokens) * scale > UNKNOWN_WINDOW * FULL_AT / 2
        size = (runs_out and _has_a_past(window) and _listed_window(driver.setup.model.name)) or UNKNOWN_WINDOW
    room = max(0.0, (size - min(driver.setup.settings.get("max_tokens", 0), size // 2)) / scale - overhead)
    budget = min(room, window.tokens) if forced else room
    ask = functools.partial(_ask_aside, driver, spent)
    history = History(window.messages, window.tokens, int(budget * CUT_TO), forced, window.task, ask)
    if not forced and window.tokens > room * FULL_AT:
        fixed = sum(size_of(message) for message in window.messages if message.id in history.protected)
        history.full = window.tokens - fixed > room * WORTH_CUTTING
    return history


def _has_a_past(window: Window) -> bool:
    """Whether it holds more than the task and the latest calls with their results, which are never cut."""
    first, *rest = window.messages[:2]
    latest = 1 + len(rest[0].calls) if rest and rest[0].calls else 0
    return first.id != window.task or len(window.messages) > 1 + latest


def _known_window(driver: Driver) -> int:
    setup = driver.setup
    given = setup.settings.get("context_window") or getattr(setup.plain_model, "context_window", 0)
    return min(filter(None, (given, driver.state.learned_window)), default=0)


def _scale(driver: Driver) -> float:
    """How many of the provider's tokens make one of our estimate, within what tokenizers really do."""
    if driver.state.measured is None:
        return 1.0
    counted, estimated = driver.state.measured
    return min(3.0, max(0.7, counted / max(1, estimated + driver.setup.overhead)))


async def _ask_aside(driver: Driver, spent: list[Tokens], instructions: str, text: str, chosen: Any = None) -> str:
    setup = driver.setup
    model = setup.plain_model
    if chosen is not None:
        model = resolve_model(overrides.applied_to(overrides.changed(setup.agent, model=chosen)).model)
    settings = setup.settings.copy()
    settings.pop("stop", None)
    if chosen is not None:  # these may hold the other provider's keys
        settings.pop("extra_headers", None)
        settings.pop("extra_body", None)
    asked = Message("user", text)
    reply = await model.complete(Request([asked], instructions, settings=settings), None)
    tokens = reply.tokens or Tokens(model.name, size_of(asked), size_of(Message("user", reply.text)), estimated=True)
    if chosen is None and setup.agent.price:
        tokens.cost = setup.agent.price.of(tokens)
    spent.append(tokens)
    if reply.finish != "stop":
        cure = "Raise max_tokens" if reply.finish == "length" else "Compress with another model or strategy"
        raise ModelError(f"{model.name} did not finish its summary. {cure}, then resume.", "refused")
    if not reply.text.strip():
        raise ModelError(f"{model.name} wrote an empty summary.")
    return reply.text
