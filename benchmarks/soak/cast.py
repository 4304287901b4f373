"""The agents, workflows and tools of one worker. Each marks on the board where it is."""

import asyncio
import contextlib
import random
import time
from collections.abc import Iterator
from typing import Any

from benchmarks.soak import plans
from benchmarks.soak.board import Board
from benchmarks.soak.ledger import Ledger
from benchmarks.soak.world import SUMMARY_INSTRUCTIONS
from stepwell import Agent, Tool, ToolContext, Workflow, workflow
from stepwell.context.strategies import Summarise
from stepwell.events import Reply
from stepwell.mcp import McpServer
from stepwell.models.chat.model import ChatModel
from stepwell.models.model import ModelSettings, Request

SETTINGS = ModelSettings(chunk_timeout=0.5, first_byte_timeout=1, max_retries=1)


class WatchedModel(ChatModel):
    def __init__(self, url: str, board: Board, place: str = "request") -> None:
        super().__init__("soak", f"{url}/v1", use_proxy=False)
        self._board, self._place = board, place

    async def complete(self, request: Request, emit: Any) -> Reply:
        with contextlib.ExitStack() as place:
            place.enter_context(self._board.at(self._place))
            waiting = self._place == "request"

            def watch(delta: object) -> None:
                nonlocal waiting
                if waiting:
                    waiting = False
                    place.close()
                    place.enter_context(self._board.at("stream"))
                if emit:
                    emit(delta)

            return await super().complete(request, watch)


def make_tools(ledger: Ledger, board: Board) -> dict[str, Any]:
    def write(key: str, call_id: str) -> Iterator[float]:
        """Yields how long to wait, so that sync and async tools can share it."""
        with board.at("before_effect"):
            yield random.uniform(0, 0.006)
        ledger.act(key, call_id)
        with board.at("after_effect"):
            yield random.uniform(0, 0.006)

    def pay(prompt: str, context: ToolContext[None]) -> str:
        for seconds in write(prompt, context.call_id):
            time.sleep(seconds)
        return plans.done(prompt)

    async def send(prompt: str, context: ToolContext[None]) -> str:
        context.progress("sending")
        for seconds in write(prompt, context.call_id):
            await asyncio.sleep(seconds)
        return plans.done(prompt)

    async def put(prompt: str, context: ToolContext[None]) -> str:
        ledger.act(prompt, context.call_id)
        return await look(prompt)

    async def look(prompt: str) -> str:
        await asyncio.sleep(random.uniform(0, 0.004))
        return plans.done(prompt)

    async def fetch(prompt: str) -> str:
        return plans.done(prompt) + " filler" * 300  # enough to be stored as a blob

    return {
        "pay": Tool(pay),
        "send": Tool(send),
        "refund": Tool(send, name="refund", approval=True),
        "put": Tool(put, effect="idempotent"),
        "look": Tool(look, effect="read"),
        "fetch": Tool(fetch, effect="read"),
    }


def make_cast(url: str, ledger: Ledger, board: Board) -> dict[str, Agent]:
    """Who does each kind of job."""
    tools, model = make_tools(ledger, board), WatchedModel(url, board)

    def agent(kind: str, **options: Any) -> Agent:
        offered = [tools[name] for name in dict.fromkeys(plans.TOOLS_BY_KIND[kind])]
        return Agent(model, tools=offered, **{"name": kind, "model_settings": SETTINGS} | options)

    async def take(task: plans.Task) -> None:
        match task.tool:
            case "sleep":
                return await workflow.sleep(0.02)
            case "ask":
                result = await workflow.ask(task.key)
            case "helper":
                result = (await tools["helper"].run(task.key)).require_output()
            case _:
                result = await tools[task.tool](task.key)
        if result != plans.done(task.key):
            raise AssertionError(f"{task.key} gave {result!r}")
        return None

    async def take_unless_denied(task: plans.Task) -> None:
        with contextlib.suppress(workflow.Denied):
            await take(task)

    async def errand(prompt: str) -> str:
        with board.at("workflow"):
            token = await workflow.uuid()
            for step in plans.steps(prompt):
                await asyncio.gather(*map(take_unless_denied, step))
            await tools["look"](str(token))  # a resume fails here unless the token is the one on record
        return plans.done(prompt)

    tools["remote"] = McpServer(f"{url}/mcp", protocol="legacy")
    tools["helper"] = agent("subagent", name="helper")
    tools["errand"] = Workflow(errand, max_wait=0.01)
    notes = Summarise(WatchedModel(url, board, "summary"), SUMMARY_INSTRUCTIONS)
    small_window = SETTINGS | ModelSettings(context_window=4500)
    return {kind: agent(kind) for kind in ("agent", "approvals", "subagents", "mcp")} | {
        "compression": agent("compression", compression=notes, model_settings=small_window),
        "workflow": tools["errand"],
    }
