"""A model's advice on one tool, and the choice of tools for a task."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel

from stepwell.doctor import Rewrite
from stepwell.doctor.examine import read_runs, specs_of
from stepwell.doctor.words import rank_tools
from stepwell.errors import UsageError
from stepwell.journal.location import open_journal
from stepwell.messages import ToolSpec
from stepwell.threads import blocking

_TASK_KEYS = ("task", "prompt", "query", "goal", "instructions")


class ArgumentRecommendation(BaseModel):
    arg_name: str
    arg_type: str
    arg_description_improvement: str


class ToolRecommendation(BaseModel):
    name: str = ""
    needs_improvement: bool = False
    description_improvement: str = ""
    return_description_improvement: str = ""
    arguments: list[ArgumentRecommendation] = []

    @classmethod
    def of(cls, rewrite: Rewrite) -> Self:
        return cls(
            name=rewrite.tool,
            needs_improvement=rewrite.needs_improvement,
            description_improvement=rewrite.description,
            return_description_improvement=rewrite.returns,
            arguments=[
                ArgumentRecommendation(
                    arg_name=each.name, arg_type=each.type, arg_description_improvement=each.description
                )
                for each in rewrite.parameters
            ],
        )

    def recommend_tools(self, agent_context: Any, tools: Any = None) -> list[dict[str, Any]]:
        """The `name`, `description` and `score` of each known tool, the best for the task first.

        The context is the task, or a mapping or an agent with a task and tools. Without tools, the journal's are used.
        """
        known = agent_context if isinstance(agent_context, Mapping) else getattr(agent_context, "__dict__", {})
        texts = [known[key] for key in _TASK_KEYS if known.get(key)]
        task = agent_context if isinstance(agent_context, str) else " ".join(map(str, texts))
        if not task.strip():
            raise UsageError("recommend_tools needs a task: text, or {'task': ..., 'tools': [...]}.")
        specs = blocking(_known_tools(tools or known.get("tools") or known.get("available_tools")))
        return [
            {"name": spec.name, "description": spec.description, "score": score}
            for spec, score in rank_tools(task, specs)
        ]


async def _known_tools(given: Any) -> list[ToolSpec]:
    if given:
        return await specs_of(_definition(each) for each in given)
    return list((await read_runs(open_journal(create=False))).specs.values())


def _definition(given: Any) -> Any:
    if isinstance(given, Mapping):
        return ToolSpec(given["name"], given.get("description", ""), given.get("parameters", {}))
    return ToolSpec(given, "", {}) if isinstance(given, str) else given
