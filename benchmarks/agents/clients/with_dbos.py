"""pydantic-ai on DBOS, at its cheapest: not streaming, and with its SQLite file in WAL mode."""

import contextlib
import sqlite3

from dbos import DBOS
from pydantic_ai import Agent, UsageLimits
from pydantic_ai.durable_exec.dbos import DBOSDurability
from pydantic_ai.models.openai import OpenAIChatModel


def make(tool):
    with contextlib.closing(sqlite3.connect("store.db")) as store:
        store.execute("PRAGMA journal_mode=WAL")
    DBOS(config={"name": "bench", "system_database_url": "sqlite:///store.db", "log_level": "ERROR"})
    agent = Agent(OpenAIChatModel("whole"), name="agent", tools=[DBOS.step()(tool)], capabilities=[DBOSDurability()])

    @DBOS.workflow()
    async def run(prompt):
        return (await agent.run(prompt, usage_limits=UsageLimits(request_limit=None))).output

    DBOS.launch()
    return run
