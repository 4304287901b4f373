from collections.abc import AsyncGenerator
from typing import Any

from azad.compression.registry import CompressionStrategyRegistry
from azad.prompts.dialects.registry import PromptDialectRegistry
from azad.server_tools.adapter import as_tool
from azad.type_definitions import TaskConfig, ToolMetadata
from stepwell.agent.agent import Agent
from stepwell.agent.run import Run
from stepwell.events import Decision, Delta, Event
from stepwell.journal.memory import MemoryJournal
from stepwell.rpc.methods import methods_of


class AzadAgent:
    """Runs a task config. `options` are arguments of `stepwell.Agent`, and win over the config."""

    def __init__(self, task_config: TaskConfig | None = None, **options: Any) -> None:
        self.task_config = task_config or TaskConfig()
        # Each run has an agent of its own, so an unrecorded run's memory has to be kept here.
        self._options: dict[str, Any] = (
            options | {"journal": MemoryJournal()} if options.get("journal") is False else options
        )

    def as_agent(self) -> Agent:
        """The Stepwell agent for the task config as it stands now, with this object's marked methods."""
        config, options = self.task_config, dict(self._options)
        metadata = map(ToolMetadata.model_validate, config.tool_metadata)  # nothing checks what is appended
        tools = [as_tool(each, config.tool_config.get(each.name)) for each in metadata]
        configured: dict[str, Any] = {
            "model": config.model_name,
            "instructions": config.system_prompt,
            "tools": [*tools, *options.pop("tools", ())],
            "dialect": PromptDialectRegistry.create(config.dialect_name, config.dialect_config),
        }
        if config.compression_config:
            configured["compression"] = CompressionStrategyRegistry.create(config.compression_config)
        # Under names of their own, so that a method called `cancel` or `name` does not replace the agent's.
        offered = {f"_offered_{name}": staticmethod(method.function) for name, method in methods_of(self).items()}
        kind: type[Agent] = type(type(self).__name__, (Agent,), offered) if offered else Agent
        return kind(**configured | options)

    async def run(self, prompt: str, **options: Any) -> Run:
        return await self.as_agent().run(prompt, **options)

    def stream(self, prompt: str, **options: Any) -> AsyncGenerator[Event | Delta]:
        return self.as_agent().stream(prompt, **options)

    async def resume(self, run_id: str, *decisions: Decision, **options: Any) -> Run:
        return await self.as_agent().resume(run_id, *decisions, **options)
