"""An agent that gives back recorded nodes."""

import dataclasses
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from aixtools.agents import nodes as kinds
from aixtools.agents.foreign.nodes import as_node
from stepwell import events, plain
from stepwell.agent.agent import Agent
from stepwell.agent.run import Run
from stepwell.errors import UsageError
from stepwell.messages import Call
from stepwell.testing.masking import Masker
from stepwell.testing.recording import json_lines, write_whole


class AgentMock(Agent):
    """Whatever it is asked, it reports `nodes` and answers `result_output`. It runs and stores nothing."""

    def __init__(self, nodes: Iterable[Any], result_output: Any = None) -> None:
        super().__init__(journal=False)
        self.nodes = list(map(as_node, nodes))
        ends = [node.data.output for node in self.nodes if isinstance(node, kinds.End)]
        self.result_output = ends[-1] if result_output is None and ends else result_output

    async def run(self, prompt: str, *, on_event: events.Listener | None = None, **options: Any) -> Run:
        if on_event:
            for event in (*_events(self.nodes), events.RunFinished(self.result_output)):
                on_event(event)
        return Run("mock", "finished", self.result_output)

    def save(self, path: str | os.PathLike[str]) -> None:
        """As JSON, whatever the file is called. Secrets are masked, as in a recording."""
        nodes = [dataclasses.asdict(node) for node in self.nodes]
        saved = Masker().value(plain.as_json({"nodes": nodes, "output": self.result_output}))
        write_whole(Path(path), plain.dumps(saved) + "\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            [saved] = json_lines(Path(path))
            return cls(TypeAdapter(list[kinds.Node]).validate_python(saved["nodes"]), saved["output"])
        except UsageError:
            raise
        except (ValidationError, ValueError, KeyError) as error:
            raise UsageError(f"{path} was not written by AgentMock.save. Save the mock again.") from error


def _events(nodes: Iterable[kinds.Node]) -> Iterator[events.Event]:
    prompt = None
    for node in nodes:
        if isinstance(node, kinds.UserPromptNode):
            yield events.Prompt(prompt := node.user_prompt)
        elif isinstance(node, kinds.ModelRequestNode):
            for part in node.request.parts:
                if isinstance(part, kinds.ToolReturnPart):
                    yield events.CallFinished(part.tool_call_id, part.content)
                elif part.content != prompt:
                    yield events.Feedback(part.content)
            yield events.Requested([], "")
        elif isinstance(node, kinds.CallToolsNode):
            parts = node.model_response.parts
            text = "".join(part.content for part in parts if isinstance(part, kinds.TextPart))
            calls = (Call(p.tool_name, p.args, p.tool_call_id) for p in parts if isinstance(p, kinds.ToolCallPart))
            yield events.Reply(text, tuple(calls), model=node.model_response.model_name)
