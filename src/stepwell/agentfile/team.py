"""Handing work to collaborators and sub-agents. Each piece of work is a child run."""

from collections.abc import Callable, Mapping
from typing import Any

from stepwell import plain
from stepwell.agent.agent import Agent
from stepwell.agent.subagent import AgentTool
from stepwell.agentfile.governance import FileAgent, Guarded
from stepwell.errors import ToolError
from stepwell.events import Emit, Reply
from stepwell.messages import Call, Tokens
from stepwell.models.model import Request
from stepwell.models.usage import Price
from stepwell.tools.tool import AnyTool, ToolOptions

TRANSFER, PARALLEL, SUB_AGENT = "transfer_to_agent", "transfer_to_agents_parallel", "sub_agent"
MAX_TRANSFERS = 32
_MESSAGE = {"type": "string", "description": "The whole task. The agent sees nothing else of this conversation."}


class _Handover(AgentTool):
    """Chooses its agent anew for each call, so agents may name each other."""

    choose: Callable[[Mapping[str, Any]], Agent]

    def agent_for(self, arguments: Mapping[str, Any]) -> Agent:
        return self.choose(arguments)


def _handover(
    choose: Callable[[Mapping[str, Any]], Agent], prompt: Callable[[Mapping[str, Any]], str], options: ToolOptions
) -> AnyTool:
    async def hand_over(**arguments: Any) -> Any:
        return await tool._delegate(prompt(arguments))

    tool: _Handover = _Handover(hand_over, **options | {"effect": "idempotent"})
    tool.choose, tool.agent = choose, Agent(name=tool.name)
    return tool


def transfer_tools(
    about: Mapping[str, str], agents: Mapping[str, Agent], options: ToolOptions, guarded: Guarded
) -> list[AnyTool]:
    """`about` describes each collaborator. `agents` need not hold them until a run begins."""
    one = {
        "type": "object",
        "properties": {"agent": {"type": "string", "enum": list(about)}, "message": _MESSAGE},
        "required": ["agent", "message"],
    }
    several = {"properties": {"transfers": {"type": "array", "items": one}}, "required": ["transfers"]}
    listed = "".join(f"\n- {key}: {text}" if text else f"\n- {key}" for key, text in about.items())

    def message(transfer: Any) -> str:
        if not isinstance(transfer, Mapping) or not isinstance(key := transfer.get("agent"), str) or key not in about:
            raise ToolError(f"Give agent as one of: {', '.join(about)}.")
        return _text(transfer, "message")

    def messages(arguments: Mapping[str, Any]) -> str:
        transfers = arguments["transfers"]
        if not isinstance(transfers, list) or not 0 < len(transfers) <= MAX_TRANSFERS:
            raise ToolError(f"Give transfers as a list of 1 to {MAX_TRANSFERS}, each with an agent and a message.")
        return plain.dumps([{"message": message(each), "agent": each["agent"]} for each in transfers])

    def single(*, approval: bool) -> AnyTool:
        description = f"Hand a task to another agent and get its answer. The agents are:{listed}"
        own = ToolOptions(name=TRANSFER, description=description, parameters=one, approval=approval)
        return _handover(lambda arguments: agents[arguments["agent"]], message, options | own)

    fan_out = FileAgent(_FanOut(), name=PARALLEL, tools=[single(approval=False)], price=Price(0, 0), compression=None)
    fan_out.max_result_tokens, fan_out.max_steps = 1 << 30, None  # the caller clips what it is given
    parallel = ToolOptions(
        name=PARALLEL,
        description=f"Hand out several independent tasks at once, as {TRANSFER} does one, and get all the answers.",
        parameters=several,
        approval=guarded.any_of([TRANSFER, PARALLEL]),
        timeout=(options.get("timeout") or 0) * (MAX_TRANSFERS + 1) or None,  # each transfer has its own
    )
    return [single(approval=TRANSFER in guarded), _handover(lambda _: fan_out, messages, options | parallel)]


def sub_agent_tool(helper: Callable[[], Agent], options: ToolOptions) -> AnyTool:
    description = "Hand a self-contained task to a fresh copy of yourself, which has your tools, and get its answer."
    parameters = {"properties": {"task": _MESSAGE}, "required": ["task"]}
    own = ToolOptions(name=SUB_AGENT, description=description, parameters=parameters)
    return _handover(lambda _: helper(), lambda arguments: _text(arguments, "task"), options | own)


def _text(arguments: Mapping[str, Any], name: str) -> str:
    if not isinstance(text := arguments.get(name), str) or not text.strip():
        raise ToolError(f"Give {name} as text that says what to do.")
    return text


class _FanOut:
    """Stands where a model would: it makes one call for each transfer, then answers with their results.

    So a call, which has one child run, gets many, and they pause and resume as any others do.
    """

    name = "fan-out"
    context_window = 1 << 30
    is_code = True
    """So a test that replaces every model leaves it."""

    async def complete(self, request: Request, emit: Emit | None) -> Reply:
        transfers, free = plain.loads(request.messages[0].text), Tokens(self.name, cost=0.0)
        if len(request.messages) == 1:
            return Reply(calls=tuple(Call(TRANSFER, each) for each in transfers), tokens=free)
        answers = [
            {"agent": transfer["agent"], "error" if result.is_error else "answer": result.text}
            for transfer, result in zip(transfers, request.messages[2:], strict=True)
        ]
        return Reply(plain.dumps(answers), tokens=free)
