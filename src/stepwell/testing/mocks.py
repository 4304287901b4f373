"""Stand-ins for a tool, a model and a whole agent."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

from stepwell import overrides, plain
from stepwell.agent.agent import Agent
from stepwell.agent.output import OUTPUT_TOOL
from stepwell.context.paging import PAGING_TOOL
from stepwell.errors import ToolError
from stepwell.testing.playback import Playback
from stepwell.testing.recording import Recording
from stepwell.tools.tool import AnyTool, Tool

_ONE_INPUT = {"type": "object", "properties": {"input": {"type": "string"}}}


class MockTool(Tool[..., Any]):
    """A tool with canned results. `calls` holds the arguments of each call.

    Give it a name, or a real tool whose name, schema and options it then has. A key of `response_map` is the
    value of a call's one argument, or a tuple of them all. An exception, as a response, is raised.
    """

    def __new__(cls, *_: object, **__: object) -> Any:
        return object.__new__(cls)

    def __init__(
        self,
        name: str | AnyTool,
        description: str | None = None,
        *,
        response: object = None,
        response_map: Mapping[Any, object] | None = None,
        **options: Any,
    ) -> None:
        self.calls: list[dict[str, Any]] = []
        self.response, self.response_map = response, dict(response_map or {})

        def respond(*values: object, **arguments: object) -> object:
            return self._respond(dict(zip(self.spec.parameters["properties"], values, strict=False)) | arguments)

        if isinstance(name, Tool):
            spec = name.spec
            given = {"name": spec.name, "description": description or spec.description, "parameters": spec.parameters}
            options = {**name.options, **given, **options}
        else:
            given = {"name": name, "description": description or f"The {name} tool.", "parameters": _ONE_INPUT}
            options = {"effect": "read", **given, **options}
        super().__init__(respond, **options)

    def _respond(self, arguments: dict[str, Any]) -> object:
        self.calls.append(arguments)
        order = [*self.spec.parameters["properties"], *arguments]
        values = tuple(arguments[name] for name in dict.fromkeys(order) if name in arguments)
        key = values[0] if len(values) == 1 else values
        found = [response for known, response in self.response_map.items() if known == key]
        if not found and self.response_map and self.response is None:
            raise ToolError(f"The mock has no response for {plain.as_text(key)}. It knows: {list(self.response_map)}.")
        response = found[0] if found else self.response
        if isinstance(response, BaseException):
            raise response
        return response


def override_model(model: Any) -> AbstractContextManager[None]:
    """Within the block every agent, sub-agents included, uses `model`. Other tasks and threads do not."""
    return overrides.overriding(lambda agent: overrides.with_model(agent, model))


def mock_agent(recording: Recording | str | os.PathLike[str], **arguments: Any) -> Agent:
    """An agent that does what the recorded one did, whatever it is asked. It takes `Agent`'s arguments."""
    recording = recording if isinstance(recording, Recording) else Recording.load(recording)
    playback = Playback(recording.runs[recording.run_id])
    own = (PAGING_TOOL, OUTPUT_TOOL) if "output_type" in arguments else (PAGING_TOOL,)
    tools = [playback.recorded_tool(spec) for name, spec in playback.specs.items() if name not in own]
    started = recording.state(recording.run_id).started
    defaults: dict[str, Any] = {"name": started.agent, "journal": False, "max_steps": None, "compression": None}
    return Agent(playback, tools=tools, **defaults | arguments)
