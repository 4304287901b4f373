"""From a checked agentfile to ordinary agents."""

import functools
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from stepwell import settings
from stepwell.agent.agent import Agent
from stepwell.agentfile import providers
from stepwell.agentfile.finding import locate
from stepwell.agentfile.format import Runtime
from stepwell.agentfile.governance import FileAgent, is_priced, price_for, seconds_between, shared_pace
from stepwell.agentfile.problems import Problem, choose_from
from stepwell.agentfile.reading import Agentfile, read_agentfile
from stepwell.agentfile.skills import instructions_of
from stepwell.agentfile.toolbox import FileTools, Toolbox
from stepwell.errors import UsageError
from stepwell.models.model import ModelSettings
from stepwell.models.paced import PacedModel
from stepwell.tools.tool import AnyTool, Tool, Toolset

TEMPERATURE, MAX_TOKENS = 0.2, 8192


def load_agent(
    path: str | os.PathLike[str] | None = None,
    *,
    environment: str | None = None,
    model: str | None = None,
    dialect: str | None = None,
    tools: Sequence[AnyTool | Toolset] = (),
) -> Agent:
    """The first agent of `FILE.yaml`, or the one in `FILE.yaml:KEY`. With no path, the current folder's.

    `model` and `dialect` replace those of every agent in the file. `tools` are added, under the file's approvals.
    Errors are raised together, and warnings are logged.
    """
    file_path, key = locate(path)
    file = read_agentfile(file_path, environment)
    if not file.agents:
        file.report.raise_for("error")
    key = file.entry(key)
    agent = assemble(file, [key], model=model, dialect=dialect, added=tools)[key]
    _note_container_keys(file, key)
    file.report.raise_for("error", "unready")
    for problem in file.report.at("warning"):
        _log_once(file.path, problem)
    agent.instructions = settings.get("AGENTFILE_SYSTEM_PROMPT") or agent.instructions
    return agent


def assemble(
    file: Agentfile,
    keys: Sequence[str],
    *,
    model: str | None = None,
    dialect: str | None = None,
    added: Sequence[AnyTool | Toolset] = (),
    file_tools: FileTools | None = None,
) -> dict[str, Agent]:
    """The agents and their collaborators. Problems go to the file's report. The first gets the `added` tools."""
    agents: dict[str, Agent] = {}
    toolbox = Toolbox(file, agents, file_tools)
    toolbox.servers |= {each.name: each for each in added if not isinstance(each, Tool)}
    for key in dict.fromkeys(member for each in keys for member in file.team_of(each)):
        agent = FileAgent(name=key, instructions=instructions_of(file, key), **_settings(file, key, model))
        agent.tools = toolbox.tools(key, () if agents else added)
        agent.dialect = dialect or agent.dialect
        agent.output_type = file.agents[key].output_type or str
        named = str(file.path) if key == file.entry(None) else f"{file.path}:{key}"
        given = {"environment": file.environment, "model": model, "dialect": dialect}
        agent.reference = {"agent": named, **{name: value for name, value in given.items() if value}}
        agents[key] = agent
    toolbox.check_approvals()
    for key in agents:
        _check_prices(file, key, model)
    return agents


def written_model(file: Agentfile, key: str) -> str | None:
    runtime = file.agents[key].runtime
    return providers.model_name(runtime.provider, runtime.model)


def chosen_model(file: Agentfile, key: str, override: str | None = None) -> str | None:
    if override:
        return override
    runtime = file.runtime(key)
    if (provider := settings.get("AGENTFILE_PROVIDER")) and provider.lower() not in providers.PROVIDERS:
        raise UsageError(f"AGENTFILE_PROVIDER is {provider!r}. {choose_from(provider, providers.PROVIDERS)}")
    return providers.model_name(runtime.provider, runtime.model) or providers.default_model()


def _settings(file: Agentfile, key: str, override: str | None) -> dict[str, Any]:
    runtime, (block, governance) = file.runtime(key), file.governance(key)
    name, written = chosen_model(file, key, override), written_model(file, key)
    gap = seconds_between(governance.rate_limit)
    model: Any = name
    if gap or providers.is_ours(name):
        model = PacedModel(name, providers.make_model, shared_pace(file.path, block, gap) if gap else None)
    return {
        "model": model,
        "model_settings": _model_settings(runtime, name, has_defaults=written not in (None, "local")),
        "max_steps": runtime.max_turns,
        "tool_timeout": runtime.tool_timeout,
        "max_cost": governance.max_budget_per_run,
        "warn_cost": governance.budget_warning_usd or None,
        "price": price_for(runtime.price, name or "", overridden=written not in (None, name)),
    }


def _model_settings(runtime: Runtime, model: str | None, *, has_defaults: bool) -> ModelSettings:
    """The defaults are for hosted models. They depend on the file alone, so that a replay sees the same."""
    chosen = ModelSettings(temperature=TEMPERATURE, max_tokens=MAX_TOKENS) if has_defaults else ModelSettings()
    if runtime.temperature is not None:
        chosen["temperature"] = runtime.temperature
    elif "temperature" in runtime.model_fields_set:  # null, for a model that takes none
        chosen.pop("temperature", None)
    if runtime.max_tokens:
        chosen["max_tokens"] = runtime.max_tokens
    if history := runtime.history_window_tokens:
        chosen["context_window"] = history + min(history, chosen.get("max_tokens", 0))
        if providers.effective(model) == "local":
            from stepwell.models.local.model import CONTEXT_WINDOW

            chosen["context_window"] = min(chosen["context_window"], CONTEXT_WINDOW)
    return chosen


def _check_prices(file: Agentfile, key: str, override: str | None) -> None:
    block, governance = file.governance(key)
    if not (governance.max_budget_per_run or governance.budget_warning_usd):
        return
    at = (*block, "max_budget_per_run" if governance.max_budget_per_run else "budget_warning_usd")
    for member in file.team_of(key):
        model = providers.effective(chosen_model(file, member, override))
        if not file.agents[member].runtime.price and not is_priced(model):
            cure = f"Under agents.{member}.runtime, give dollars per million tokens: price: {{input: 3, output: 15}}"
            file.report.error(at, f"A budget needs a price, and that of {model} is not known.", cure)


def _note_container_keys(file: Agentfile, key: str) -> None:
    resources, cure = file.agents[key].runtime.resources, "Use stepwell build, then stepwell run --image."
    for name in ("cpu", "memory"):
        if getattr(resources, name):
            file.report.warn(("agents", key, "runtime", "resources", name), "It limits only a container.", cure)
    if file.volumes(key):
        file.report.warn(("agents", key, "volumes"), "They are mounted only in a container.", cure)


@functools.cache
def _log_once(path: Path, problem: Problem) -> None:
    logging.getLogger(__name__).warning("%s", problem)
