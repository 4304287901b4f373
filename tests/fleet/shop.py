"""The agents that the fleet's tests run. Each write goes into a ledger, which is outside the journal."""

import asyncio
import os
from pathlib import Path

from stepwell import Agent, Tool, ToolContext, Workflow, workflow


def enter(what):
    with open(os.environ["LEDGER"], "a") as ledger:
        ledger.write(f"{what} {os.getpid()}\n")


@Tool(effect="read")
def whoami(context: ToolContext) -> str:
    return f"{os.getpid()} {context.deps}"


@Tool(approval=True)
def refund(order: str) -> str:
    enter(f"refund:{order}")
    return "refunded"


@Tool
async def charge(order: str, seconds: float = 0.0) -> str:
    await asyncio.sleep(seconds)
    enter(f"charge:{order}")
    await asyncio.sleep(seconds)
    return "charged"


@Tool
async def ship(order: str, gate: str) -> str:
    """Has its effect, then waits until the file `gate` exists."""
    enter(f"ship:{order}")
    while not Path(gate).exists():
        await asyncio.sleep(0.02)
    return "shipped"


@Tool(effect="read")
async def check(order: str, gate: str) -> str:
    enter(f"check:{order}")
    while not Path(gate).exists():
        await asyncio.sleep(0.02)
    return "checked"


agent = Agent(name="shop", tools=[whoami, refund, charge, ship, check], deps="from-the-file")
manager = Agent(name="manager", tools=[agent])


@Workflow(max_wait=0)
async def subscription(order: str, rounds: int, seconds: float) -> str:
    for _ in range(rounds):
        await workflow.sleep(seconds)
    await charge(order)
    return (await agent.run(await workflow.ask("Say what?"))).output
