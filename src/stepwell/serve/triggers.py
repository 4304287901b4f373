"""An agentfile's webhook triggers: each POST of a message queues a run."""

from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Match, Mount, Route

from stepwell.agentfile.finding import is_agentfile, locate
from stepwell.errors import UsageError
from stepwell.serve import AgentServer, user_of
from stepwell.serve.api import RunsApi
from stepwell.serve.gate import error_body, json_response
from stepwell.serve.openapi import routes_of
from stepwell.serve.service import Service
from stepwell.serve.shapes import json_of

if TYPE_CHECKING:
    from stepwell.agent.agent import Agent


def add_webhooks(app: AgentServer, **options: Any) -> dict[str, str]:
    """Adds those of the served agent's file, if it has one, and says where they are.

    Another agent that a webhook aims at gets the runs API under `/agents/KEY`, with these `AgentServer` options.
    """
    served = app.service.agent
    if not is_agentfile(served.reference.get("agent") or "none"):
        return {}
    from stepwell.agentfile.checks import ENDPOINT
    from stepwell.agentfile.reading import read_agentfile

    path, chosen = locate(served.reference["agent"])
    file = read_agentfile(path, served.reference.get("environment"))
    services, endpoints = {served.name: (app.service, "")}, dict[str, str]()
    for _, key, trigger in file.triggers():
        endpoint = "/" + trigger.endpoint.strip("/")
        is_servable = trigger.type == "webhook" and ENDPOINT.fullmatch(trigger.endpoint)
        if not is_servable or endpoint in endpoints or (chosen and key != chosen):
            continue
        scope = {"type": "http", "method": "POST", "path": endpoint, "headers": []}
        if any(isinstance(route, Route) and route.matches(scope)[0] == Match.FULL for route in app.routes):
            raise UsageError(f"The server already answers at {endpoint}. Give the webhook another endpoint.")
        if key not in services:
            service = AgentServer(_other_agent(served, f"{path}:{key}"), **options).service
            services[key] = service, f"/agents/{key}"
            app.add_service(service)
            app.add_routes([Mount(f"/agents/{key}", routes=routes_of(RunsApi(service).operations()))])
        app.add_routes([_webhook(endpoint, *services[key])])
        endpoints[endpoint] = f"POST {endpoint}" + (f" (for {key})" if key != served.name else "")
    return {"webhooks": ", ".join(endpoints.values())} if endpoints else {}


def _other_agent(served: "Agent", named: str) -> "Agent":
    from stepwell.agentfile import load_agent

    flags: dict[str, Any] = {name: served.reference.get(name) for name in ("environment", "model", "dialect")}
    agent = load_agent(named, **flags)
    agent.journal = served.journal
    return agent


def _webhook(endpoint: str, service: Service, prefix: str) -> Route:
    async def receive(request: Request) -> Response:
        body = await json_of(request)
        message, thread = (body.get("message"), body.get("thread_id")) if isinstance(body, dict) else (None, None)
        if not isinstance(message, str) or not message.strip():
            return json_response(error_body("no_message", 'There is no message. Send {"message": "..."}.'), 422)
        key = request.headers.get("idempotency-key")
        run = await service.start(user_of(request), message, conversation=thread, idempotency_key=key)
        place = quote(f"{request.scope.get('root_path', '')}{prefix}/runs/{run.id}")
        return json_response({"run_id": run.id, "status": "queued"}, 202, {"Location": place})

    return Route(endpoint, receive, methods=["POST"])
