"""An agent as an ASGI app."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from stepwell.agent.agent import Agent
from stepwell.errors import UsageError
from stepwell.serve.api import RunsApi
from stepwell.serve.gate import json_response
from stepwell.serve.openai_api import OpenAIApi
from stepwell.serve.openapi import document, routes_of
from stepwell.serve.server import Server
from stepwell.serve.service import Service

_LIMITS = ("max_runs", "max_queue", "drain_seconds", "sweep_seconds")


class AgentServer(Server):
    """The runs API and the OpenAI routes for one agent. It also takes the options of `Server` and of `Service`."""

    def __init__(
        self,
        agent: Agent | Service,
        *,
        pause_timeout: float | None = None,
        pause_webhook: str | None = None,
        webhook_secret: str | None = None,
        **options: Any,
    ) -> None:
        limits = {name: options.pop(name) for name in _LIMITS if name in options}
        if limits and isinstance(agent, Service):
            raise UsageError(f"The service is already made, so give {', '.join(limits)} to it.")
        super().__init__(**options)
        self.service = service = agent if isinstance(agent, Service) else Service(agent, **limits)
        self.add_service(service)
        if pause_timeout is not None or pause_webhook:
            from stepwell.serve.pauses import Expiry, PauseWebhook

            service.chores += [] if pause_timeout is None else [Expiry(service, pause_timeout)]
            service.chores += [PauseWebhook(service, pause_webhook, webhook_secret)] if pause_webhook else []
        self._operations = [*RunsApi(service).operations(), *OpenAIApi(service).operations()]
        self.add_routes(routes_of(self._operations))
        self.add_routes([Route("/openapi.json", self._openapi)], public=True)

    async def _openapi(self, request: Request) -> Response:
        return json_response(document(self.service.agent.name, self._operations, request.scope.get("root_path", "")))
