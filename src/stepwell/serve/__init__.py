"""Ways to put an agent behind a server. docs/serving.md is the manual."""

import importlib
from typing import TYPE_CHECKING

from stepwell.errors import needs_extra

if TYPE_CHECKING:
    from stepwell.serve.access import user_of as user_of
    from stepwell.serve.app import AgentServer as AgentServer
    from stepwell.serve.served import ServedRun as ServedRun
    from stepwell.serve.server import Server as Server
    from stepwell.serve.service import Service as Service

_HOMES = {"AgentServer": "app", "ServedRun": "served", "Server": "server", "Service": "service", "user_of": "access"}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        with needs_extra("server", "Serving over HTTP"):
            return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
