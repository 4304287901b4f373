"""Other agents, reached over A2A. docs/a2a.md is the manual."""

from stepwell.errors import needs_extra

with needs_extra("a2a", "A2A"):
    from stepwell.a2a.client import RemoteAgent
    from stepwell.a2a.failures import RemoteError, TaskTimeout
    from stepwell.a2a.parts import text_of

__all__ = ["RemoteAgent", "RemoteError", "TaskTimeout", "text_of"]
