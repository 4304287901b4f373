"""Replace this with your own agent, or point APP at its folder."""

import socket

from stepwell import Agent, Tool


@Tool(effect="read")
def host_name() -> str:
    """The name of the machine that runs this call."""
    return socket.gethostname()


agent = Agent(name="assistant", tools=[host_name])
