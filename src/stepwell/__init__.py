"""Stepwell: LLM agents whose every run is a journal."""

__version__ = "0.1.0"

TYPE_CHECKING = False  # importing `typing` would double the time of `stepwell --help`
if TYPE_CHECKING:
    from stepwell.agent.agent import Agent as Agent
    from stepwell.agent.hooks import Hooks as Hooks
    from stepwell.agent.logbook import log as log
    from stepwell.agent.run import Run as Run
    from stepwell.cli.agent_options import build_agent as build_agent
    from stepwell.errors import Blocked as Blocked
    from stepwell.errors import OutcomeUnknown as OutcomeUnknown
    from stepwell.errors import StepwellError as StepwellError
    from stepwell.errors import ToolError as ToolError
    from stepwell.files import read_file as read_file
    from stepwell.memory import Database as Database
    from stepwell.memory import VectorDB as VectorDB
    from stepwell.messages import Attachment as Attachment
    from stepwell.messages import Example as Example
    from stepwell.messages import Message as Message
    from stepwell.models.usage import Price as Price
    from stepwell.tools import Tool as Tool
    from stepwell.tools import ToolContext as ToolContext
    from stepwell.workflow.definition import Workflow as Workflow

# Imported on first use, so that a program pays only for the parts that it needs.
_HOMES = {
    "Agent": "agent.agent",
    "Attachment": "messages",
    "Blocked": "errors",
    "Database": "memory",
    "Example": "messages",
    "Hooks": "agent.hooks",
    "Message": "messages",
    "OutcomeUnknown": "errors",
    "Price": "models.usage",
    "Run": "agent.run",
    "StepwellError": "errors",
    "Tool": "tools",
    "ToolContext": "tools",
    "ToolError": "errors",
    "VectorDB": "memory",
    "Workflow": "workflow.definition",
    "build_agent": "cli.agent_options",
    "log": "agent.logbook",
    "read_file": "files",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'stepwell' has no attribute {name!r}")
        value = globals()[name] = getattr(__import__(f"stepwell.{_HOMES[name]}", fromlist=[name]), name)
        return value

    def __dir__() -> list[str]:
        return [*_HOMES, "__version__"]
