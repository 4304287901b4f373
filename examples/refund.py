"""An agent that is killed in the middle of a refund. The README shows what resuming it does."""

import os
import signal

from stepwell import Agent, Tool


@Tool
def refund(order_id: int, amount: float) -> str:
    """Refund an order."""
    print(f"Refunded {amount} on order {order_id}.", flush=True)
    os.kill(os.getpid(), signal.SIGTERM)  # the process dies before it can record the result
    return "done"


agent = Agent(instructions="You run a shop's help desk.", tools=[refund])
