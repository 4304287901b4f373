"""What a `@Workflow` function can await besides tools, agents and other workflows. See docs/workflows.md."""

from stepwell.workflow.primitives import ask, map, now, random, retrying, sleep, uuid
from stepwell.workflow.values import Denied

__all__ = ["Denied", "ask", "map", "now", "random", "retrying", "sleep", "uuid"]
