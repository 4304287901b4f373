"""
examples:
  stepwell serve --agent agent.py                     # the runs API, OpenAI's routes and A2A at http://127.0.0.1:8000
  stepwell serve --agent agent.py --host 0.0.0.0      # with STEPWELL_TOKENS=ann:TOKEN,bob:TOKEN
  stepwell serve --agent agent.py --chat              # also a chat page
  stepwell serve --mcp --tools tools.py               # each tool over MCP, on stdin and stdout
  stepwell serve --mcp --agent agent.py --port 8000   # the agent as one tool, at http://127.0.0.1:8000/mcp

Any address but loopback needs STEPWELL_TOKEN or STEPWELL_TOKENS. Clients send theirs as a bearer token.
"""

import argparse
import asyncio
import contextlib
import logging
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from stepwell.agent.agent import Agent
from stepwell.agent.setup import Setup, all_tools, tools_by_name
from stepwell.cli.agent_options import add_agent_options, build_agent, reference_from
from stepwell.cli.journal_options import count
from stepwell.cli.live import reserved_stdout
from stepwell.cli.main import FINISHED
from stepwell.cli.terminal import note, safe
from stepwell.errors import MissingExtra, UsageError
from stepwell.mcp.listening import LOOPBACK, USUAL_PORT, listen
from stepwell.models.choose import configured_model
from stepwell.serve.service import DRAIN_SECONDS, MAX_QUEUE, MAX_RUNS, Service

if TYPE_CHECKING:
    from stepwell.serve import AgentServer

_LIMITS = ("max_runs", "max_queue", "drain_seconds")
_HTTP_ONLY = ("allow_origin", "pause_timeout", "pause_webhook", "no_access_log", "allow_url_host", "public_url")


def configure(parser: argparse.ArgumentParser) -> None:
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--mcp", dest="over_mcp", action="store_true", help="speak MCP instead: on stdio, or --port")
    instead.add_argument("--stdio", action="store_true", help="serve one client instead, as JSON-RPC on stdio")
    instead.add_argument("--chat", action="store_true", help="add a chat page at /chat (needs the chainlit extra)")
    parser.add_argument("--port", metavar="N", type=count, help=f"default {USUAL_PORT}; 0 takes a free one")
    parser.add_argument("--host", metavar="ADDRESS", help=f"where to listen (default {LOOPBACK})")
    parser.add_argument("--allow-host", metavar="NAME", action="append", help="a Host that a proxy passes on")
    parser.add_argument("--allow-origin", metavar="URL", action="append", help="a site whose pages may call the server")
    parser.add_argument("--journal", metavar="PATH", help="instead of STEPWELL_JOURNAL or .stepwell/journal.db")
    parser.add_argument("--no-access-log", action="store_true", default=None, help="print no line for each request")
    limits = parser.add_argument_group("limits")
    limits.add_argument("--max-runs", metavar="N", type=count, help=f"runs driven at once (default {MAX_RUNS})")
    limits.add_argument("--max-queue", metavar="N", type=count, help=f"runs that wait their turn (default {MAX_QUEUE})")
    limits.add_argument("--max-body", metavar="MB", type=_megabytes, help="the size of a request (default 32)")
    limits.add_argument(
        "--drain-seconds",
        metavar="S",
        type=_amount,
        help=f"how long SIGTERM waits (default {DRAIN_SECONDS:g})",
    )
    pauses = parser.add_argument_group("pauses")
    pauses.add_argument("--pause-timeout", metavar="S", type=_amount, help="deny what nobody has answered in S seconds")
    pauses.add_argument("--pause-webhook", metavar="URL", help="post each pause, signed with STEPWELL_WEBHOOK_SECRET")
    a2a = parser.add_argument_group("A2A")
    a2a.add_argument("--allow-url-host", metavar="HOST", action="append", help="where callers' URLs may point")
    a2a.add_argument("--public-url", metavar="URL", help="this server's address in its card, when behind a proxy")
    add_agent_options(parser, mcp_flag="--with-mcp")


def execute(options: argparse.Namespace) -> int:
    reference = reference_from(options)
    names_an_agent = bool(reference["agent"] or options.model or options.instructions)
    if not (names_an_agent or options.tools or options.mcp) and (options.over_mcp or not configured_model()):
        raise UsageError("There is nothing to serve: no agentfile.yaml here, and no --agent, --tools or --model.")
    if options.over_mcp:
        _refuse(options, (*_LIMITS, "max_body", *_HTTP_ONLY), "--mcp")
        return _serve_mcp(options, reference, is_agent=names_an_agent)
    with _logging_to_stderr(requests=not options.no_access_log):
        if options.stdio:
            _refuse(options, ("port", "host", "allow_host", *_HTTP_ONLY), "--stdio")
            _serve_stdio(options, reference)
        else:
            asyncio.run(_serve_http(_agent(options, reference), options))
    return FINISHED


def _serve_stdio(options: argparse.Namespace, reference: dict[str, Any]) -> None:
    from stepwell.serve.clients import serve_stdio

    with reserved_stdout():  # what a file prints as it is imported must not reach the client
        what = asyncio.run(_checked_agent(agent := _agent(options, reference)))
    service = Service(agent, **_given(options, _LIMITS))
    note(f"Serving {what} over JSON-RPC on stdio")
    asyncio.run(serve_stdio(service, max_body=options.max_body))


async def _serve_http(agent: Agent, options: argparse.Namespace) -> None:
    from stepwell.serve import AgentServer
    from stepwell.serve.triggers import add_webhooks

    settings = _given(options, (*_LIMITS, "max_body", "pause_timeout", "pause_webhook"))
    app = AgentServer(
        agent, allowed_hosts=options.allow_host or (), allowed_origins=options.allow_origin or (), **settings
    )
    host, port = LOOPBACK if options.host is None else options.host, options.port
    listener, origin = app.listen(host, USUAL_PORT if port is None else port)
    with listener:
        what = await _checked_agent(agent)
        offers = {"runs": "/runs, described at /openapi.json", "OpenAI": "/v1"} | _add_protocols(app, options)
        _add_front_page(app, offers)
        offers = offers | add_webhooks(app, **settings)
        lines = "".join(f"\n  {name:10}{where}" for name, where in offers.items())
        await app.serve(listener, lambda: note(f"Serving {what} at {origin}{lines}"))


def _add_protocols(app: "AgentServer", options: argparse.Namespace) -> dict[str, str]:
    """Gives where each of them is."""
    from stepwell.serve.clients import add_rpc

    add_rpc(app)
    offers = {"JSON-RPC": "/rpc, a WebSocket", "A2A": "/.well-known/agent-card.json"}
    try:
        from stepwell.serve.a2a import add_a2a
    except MissingExtra:
        if options.allow_url_host or options.public_url:
            raise
        offers["A2A"] = "not offered. Install it with: pip install 'stepwell[a2a]'"
    else:
        add_a2a(app, public_url=options.public_url, url_hosts=options.allow_url_host or ())
    if options.chat:
        from stepwell.serve.chat import add_chat

        add_chat(app)
        offers["chat"] = "/chat/"
    return offers


def _add_front_page(app: "AgentServer", offers: dict[str, str]) -> None:
    """For whoever opens the address that was printed."""
    from starlette.responses import JSONResponse, RedirectResponse
    from starlette.routing import Route

    def answer(request: object) -> Any:
        return RedirectResponse("chat/") if "chat" in offers else JSONResponse(offers)

    app.add_routes([Route("/", answer)], public=True)


def _serve_mcp(options: argparse.Namespace, reference: dict[str, Any], *, is_agent: bool) -> int:
    if options.port is None and (options.host is not None or options.allow_host):
        raise UsageError("--host and --allow-host are for HTTP. Add --port N.")
    from stepwell.serve.mcp import mcp_server

    with reserved_stdout():  # what a file prints as it is imported must not reach a client
        agent = _agent(options, reference)
        server = mcp_server(agent, name=agent.name) if is_agent else mcp_server(*agent.tools)
        if options.port is not None:
            server.check_host(host := LOOPBACK if options.host is None else options.host)
        what = asyncio.run(_checked_agent(agent) if is_agent else _checked_tools(agent))
    how: dict[str, Any] = {"transport": "stdio"}
    if options.port is not None:
        listener, origin = listen(host, options.port)
        how = {"transport": "http", "host": host, "sockets": [listener], "path": "/mcp"}
        how["allowed_hosts"] = options.allow_host
    note(f"Serving {what} over MCP {'on stdio' if options.port is None else f'at {origin}/mcp'}")
    server.run(log_level="warning", **how)
    return FINISHED


def _agent(options: argparse.Namespace, reference: dict[str, Any]) -> Agent:
    agent = build_agent(reference)
    agent.journal = options.journal or agent.journal
    return agent


async def _checked_agent(agent: Agent) -> str:
    """A mistake in the agent is reported now, and not to each client."""
    model = getattr(agent.model, "wanted", agent.model)  # an agentfile's rate limit wraps it
    if agent.needs_model and model is None and not configured_model():
        raise UsageError("No model is configured. Add --model PROVIDER:NAME, or --model local for the embedded one.")
    if trouble := (await Setup.of(agent)).trouble:
        raise trouble
    return f"the agent {agent.name}"


async def _checked_tools(agent: Agent) -> str:
    tools = tools_by_name(await all_tools(agent.tools))
    if guarded := [name for name, tool in tools.items() if tool.options.get("approval")]:
        note(f"Calls that need approval will be refused: {', '.join(guarded)}. A served agent pauses for them instead.")
    return f"{len(tools)} tool{'s' * (len(tools) != 1)}"


def _given(options: argparse.Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def _refuse(options: argparse.Namespace, names: tuple[str, ...], mode: str) -> None:
    if name := next(iter(_given(options, names)), None):
        raise UsageError(f"--{name.replace('_', '-')} does not apply to {mode}. Leave one of them out.")


def _amount(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 up")


def _megabytes(text: str) -> int:
    return round(_amount(text) * 2**20)


class _SafeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return safe(super().format(record))


@contextlib.contextmanager
def _logging_to_stderr(*, requests: bool) -> Iterator[None]:
    handler, logger = logging.StreamHandler(), logging.getLogger("stepwell.serve")
    handler.setFormatter(_SafeFormatter("%(asctime)s %(message)s", "%Y-%m-%dT%H:%M:%S"))
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    logging.getLogger("a2a").addHandler(logging.NullHandler())  # its tracebacks for bad requests can quote a prompt
    logger.getChild("access").disabled = not requests
    try:
        yield
    finally:
        logger.removeHandler(handler)
