"""`get_agent` makes a Stepwell agent, and `run_agent` runs it."""

import contextlib
import logging
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from aixtools.agents.foreign import as_stepwell_agent
from aixtools.agents.foreign.agent import SdkAgent
from aixtools.agents.foreign.assembly import add_prompts, add_tools, retries_of
from aixtools.agents.foreign.either import Offered
from aixtools.agents.foreign.errors import output_of
from aixtools.agents.foreign.output import output_type_of
from aixtools.agents.foreign.refusal import refuse_given
from aixtools.agents.foreign.running import run_as_sdk
from aixtools.agents.foreign.settings import model_with_settings
from aixtools.agents.nodes import End, FinalResult, Node, NodeReader
from aixtools.agents.print_nodes import format_node, print_node
from aixtools.context import shared_by_one_run
from stepwell import overrides, settings
from stepwell.agent.agent import Agent
from stepwell.agent.run import Run
from stepwell.agent.streaming import stream_of
from stepwell.errors import UsageError
from stepwell.events import Listener
from stepwell.models.choose import family_model, resolve_model
from stepwell.models.model import Model
from stepwell.serve.mcp_steps import steps_to


def get_model(
    model_family: str | None = None, model_name: str | None = None, http_client: object = None, **kwargs: object
) -> Model:
    refuse_given("get_model", http_client=http_client, **kwargs)
    if model_name and not model_family and not family_model(name=model_name):
        raise UsageError("get_model was given a model's name but no family. Pass model_family, or set MODEL_FAMILY.")
    return Offered(resolve_model(family_model(model_family, model_name)))


def get_agent(
    model: Any = None,
    *,
    instructions: Any = None,
    system_prompt: str | Sequence[str] = (),
    tools: Sequence[Any] | None = (),
    toolsets: Sequence[Any] | None = (),
    model_settings: Mapping[str, Any] | None = None,
    output_type: Any = str,
    deps_type: Any = None,  # only ever a hint for type checkers
    http_client: object = None,
    retries: int = 1,
    on_compaction: object = None,
    name: str | None = None,
    **others: object,
) -> SdkAgent:
    refuse_given("get_agent", http_client=http_client, on_compaction=on_compaction, **others)
    settings.export_env_file()  # a program's own tools expect .env in os.environ
    model, chosen = model_with_settings(model, model_settings)
    agent = SdkAgent(
        model,
        name=name or "agent",
        model_settings=chosen,
        output_type=output_type_of(output_type),
        retries=retries_of(retries),
    )
    add_prompts(agent, "system_prompt", system_prompt)
    add_prompts(agent, "instructions", instructions)
    add_tools(agent, tools, toolsets)
    return agent


async def run_agent(
    agent: Any,
    prompt: Any,
    message_history: Sequence[Any] | None = None,
    usage_limits: object = None,
    verbose: bool = False,
    debug: bool = False,
    log_model_requests: bool = False,
    parent_logger: logging.Logger | None = None,
    catch_exceptions: bool = False,
    show_usage: bool = False,
    ctx: Any = None,
    *,
    deps: Any = None,
) -> tuple[Any, list[Node]]:
    """The output and the nodes. A run that pauses or fails raises `RunIncomplete`, which names it."""
    agent = as_stepwell_agent(agent)
    if debug or log_model_requests:
        agent = overrides.changed(agent, debug=True)
    reader, nodes, runs = NodeReader(), list[Node](), list[Run]()
    logger = parent_logger or logging.getLogger("aixtools")

    async def run(listener: Listener) -> None:
        start = Agent.run if isinstance(agent, SdkAgent) else type(agent).run
        options = {"message_history": message_history, "usage_limits": usage_limits, "deps": deps}
        runs.append(await run_as_sdk(agent, prompt, start, on_event=listener, **options))

    try:
        telling = contextlib.nullcontext() if ctx is None else steps_to(ctx)
        with shared_by_one_run():
            async with telling as tell_client, contextlib.aclosing(stream_of(run)) as stream:
                async for event in stream:
                    if node := reader.read(event):
                        nodes.append(node)
                        _announce(node, logger, tell_client, on_stdout=verbose or debug)
        if show_usage:
            print(f"Usage: {runs[0].usage}", file=sys.stderr)
        output = output_of(runs[0])
    except Exception as error:
        if not catch_exceptions:
            raise
        logger.error("The agent gave no answer: %s", error)
        return None, nodes
    nodes[-1] = End(FinalResult(output))  # typed, where the event holds JSON
    return output, nodes


def _announce(
    node: Node, logger: logging.Logger, tell_client: Callable[[str], None] | None, *, on_stdout: bool
) -> None:
    logger.debug("%s", node)
    if on_stdout:
        print_node(node)
    if tell_client and (text := format_node(node)):
        tell_client(text)
