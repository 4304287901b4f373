"""What a `@Workflow` function can await besides tools, agents and other workflows. See docs/workflows.md."""

from stepwell.workflow.errors import Denied
from stepwell.workflow.primitives import ask, map, now, random, retrying, sleep, uuid

__all__ = ["Denied", "ask", "map", "now", "random", "retrying", "sleep", "uuid"]
