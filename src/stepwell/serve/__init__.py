"""Ways to put an agent behind a server. docs/serving.md is the manual."""

from typing import TYPE_CHECKING

from stepwell.errors import needs_extra
from stepwell.registry import lazy_exports

if TYPE_CHECKING:
    from stepwell.serve.access import user_of as user_of
    from stepwell.serve.app import AgentServer as AgentServer
    from stepwell.serve.served import ServedRun as ServedRun
    from stepwell.serve.server import Server as Server
    from stepwell.serve.service import Service as Service
else:
    __all__, _find = lazy_exports(
        __name__, AgentServer="app", ServedRun="served", Server="server", Service="service", user_of="access"
    )
    __getattr__ = needs_extra("server", "Serving over HTTP")(_find)
