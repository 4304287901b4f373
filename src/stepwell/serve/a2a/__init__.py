"""An agent served over A2A. docs/a2a.md is the manual."""

from stepwell.errors import needs_extra

with needs_extra("a2a", "Serving over A2A"):
    from stepwell.serve.a2a.routes import add_a2a

__all__ = ["add_a2a"]
