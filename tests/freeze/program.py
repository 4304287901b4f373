"""The program whose runs are stored in format-1/. Like a user's, it must go on working unchanged."""

import asyncio
from dataclasses import dataclass

from stepwell import Agent, Attachment, OutcomeUnknown, Tool, ToolContext, Workflow, log, workflow
from stepwell.context import KeepLast
from stepwell.errors import ModelError
from stepwell.events import Reply
from stepwell.testing import call

ODD_TEXT = "é🚀\0\ud800 "
mishaps = []
"""Raised by the model, one for each request, while there are any."""
writes = []


@dataclass
class Receipt:
    amount: int
    note: str


@Tool(approval=True)
def pay(amount: int, context: ToolContext) -> Receipt:
    context.progress("paying", amount=amount)
    log({"amount": amount}, "audit")
    writes.append(amount)
    return Receipt(amount, ODD_TEXT * 500)


@Tool
def send() -> None:
    writes.append("sent")
    raise OutcomeUnknown("the line went dead")


@Tool(effect="read")
def look(name: str) -> str:
    raise KeyError(name)


@Tool(effect="read", task="entry")
def research(topic: str) -> str:
    return f"Research {topic}."


class ByStep:
    name = "by-step"

    def __init__(self, *steps):
        self._steps = steps

    async def complete(self, request, emit):
        if mishaps:
            raise mishaps.pop(0)
        step = self._steps[request.step - 1]
        return Reply(step, reasoning="Thought.") if isinstance(step, str) else Reply(calls=(call(step[0], **step[1]),))


def is_right(response, answer, params):
    return response == answer


clerk = Agent(
    ByStep(("pay", {"amount": 1}), ("send", {}), ("research", {"topic": "tea"}), "Found.", "wrong", "right"),
    name="clerk",
    tools=[pay, send, research],
    check=is_right,
    check_answer="right",
    compression=KeepLast(2),
)
cashier = Agent(ByStep(("pay", {"amount": 3}), "Paid."), name="cashier", tools=[pay])


@Workflow
async def day(amount: int) -> list[str]:
    try:
        await look("ghost")
    except KeyError as error:
        missing = error.args[0]
    racers = [asyncio.create_task(workflow.sleep(seconds)) for seconds in (0, 9999)]
    await asyncio.wait(racers, return_when=asyncio.FIRST_COMPLETED)
    racers[1].cancel()
    await asyncio.sleep(0.001)
    run = await clerk.run("Work", files=[Attachment.from_bytes(b"\x89PNG", "image/png")])
    receipt, name = await pay(amount), await workflow.ask("Who?")
    return [missing, run.output, str(receipt.note == ODD_TEXT * 500), name, (await cashier.run("Pay")).output]


def cached(model):
    """A recorded test finds its replies by a hash of each request, so the hash is part of the format."""
    return Agent(model, instructions="Be brief.", tools=[Tool(lambda name: name, name="look")], journal=False)


class Letters:
    """Embeds a text as its counts of a few letters."""

    name = "letters"

    def embed(self, texts):
        return [[text.count(letter) + 0.01 for letter in "aeiou"] for text in texts]


def unavailable():
    return [ModelError("busy", retry_after=0), ModelError("no key", "refused")]
