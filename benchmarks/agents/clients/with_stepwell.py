"""Default settings: the journal is on disk, and the tool counts as a write, so each start is synced."""

from stepwell import Agent, Tool


def make(tool, without=""):
    """`without` is for the profile alone: "sync", or the whole "disk"."""
    tools = [Tool(tool, effect="read") if without else tool]
    agent = Agent("openai:m", tools=tools, max_steps=None, journal=False if without == "disk" else None)

    async def run(prompt):
        return "".join([event.text async for event in agent.stream(prompt) if event.type == "text"])

    return run
