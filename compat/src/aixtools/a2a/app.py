"""An agent as an ASGI app that speaks A2A."""

import functools
import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from aixtools.agents.foreign import as_stepwell_agent
from aixtools.context import session_id_var, user_id_var
from stepwell import Agent, overrides
from stepwell.errors import UsageError, needs_extra

with needs_extra("a2a", "aixtools.a2a"):
    from starlette.requests import HTTPConnection

    from stepwell.serve import AgentServer, ServedRun, Service
    from stepwell.serve.a2a import add_a2a
    from stepwell.serve.access import DEFAULT_USER
    from stepwell.serve.drivers import log


class AgentWorkerWithMetadataParser:
    """A name for `worker_class`. Every served agent gets the metadata of its message."""


class AgentWorkerWithDataPartSupport(AgentWorkerWithMetadataParser):
    """A name for `worker_class`. Every served agent gets data parts."""


def agent_to_a2a(
    agent: Any,
    name: str,
    description: str,
    skills: Sequence[Any],
    worker_class: type = AgentWorkerWithMetadataParser,
    *,
    auth_provider: Any = None,
    public_url: str | None = None,
    url_hosts: Sequence[str] = (),
) -> AgentServer:
    """`agent` comes from `get_agent`, Stepwell or pydantic-ai."""
    if worker_class not in (AgentWorkerWithMetadataParser, AgentWorkerWithDataPartSupport):
        raise UsageError(
            f"worker_class={getattr(worker_class, '__name__', worker_class)} cannot be used: tasks are runs, and have "
            "no FastA2A worker. Leave it out, and change what the model sees with the agent's hooks."
        )
    if auth_provider is not None and not any(hasattr(auth_provider, m) for m in ("verify_auth_header", "verify_token")):
        raise UsageError("auth_provider needs a method verify_auth_header(header) or verify_token(token).")
    service = _SessionService(_named(as_stepwell_agent(agent), name))
    service.adapt("aixtools", _with_session)
    app = AgentServer(service, identify=None if auth_provider is None else functools.partial(_identify, auth_provider))
    add_a2a(app, name=name, description=description, skills=skills, public_url=public_url, url_hosts=url_hosts)
    return app


def _named(agent: Agent, name: str) -> Agent:
    """Services that share a journal tell their runs apart by the agent's name."""
    return overrides.changed(agent, name=name) if name and agent.name == "agent" else agent


class _SessionService(Service):
    async def start(self, user: str, prompt: str, **options: Any) -> ServedRun:
        """A caller who has proved an identity cannot claim another in the metadata."""
        metadata = options.get("metadata") or {}
        session = {
            "user": metadata.get("user_id") if user == DEFAULT_USER else user,
            "session": metadata.get("session_id") or options.get("conversation"),
        }
        options["private"] = {**(options.get("private") or {}), "aixtools": session}
        return await super().start(user, prompt, **options)


def _with_session(agent: Agent, session: Mapping[str, Any]) -> Agent:
    """It is called in the task that drives the run, after a restart too."""
    user_id_var.set(session["user"])
    session_id_var.set(session["session"])
    return agent


async def _identify(provider: Any, connection: HTTPConnection) -> str | None:
    header = connection.headers.get("authorization")
    scheme, _, token = (header or "").partition(" ")
    try:
        if hasattr(provider, "verify_auth_header"):
            found = provider.verify_auth_header(header)
        else:
            found = provider.verify_token(token.strip()) if scheme.lower() == "bearer" else None
        found = await found if inspect.isawaitable(found) else found
    except Exception as error:  # noqa: BLE001  (a provider refuses with an error of its own)
        log.info("auth_provider refused a request: %s", type(error).__name__)
        return None
    return found if isinstance(found, str) else getattr(found, "client_id", None)
