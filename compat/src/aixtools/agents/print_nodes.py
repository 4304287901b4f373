"""Nodes as indented text."""

from collections.abc import Iterable

from aixtools.agents.foreign.nodes import from_sdk
from aixtools.agents.nodes import CallToolsNode, End, ModelRequestNode, ToolCallPart, UserPromptNode
from stepwell.cli.terminal import safe


def format_node(node: object) -> str:
    match node := from_sdk(node):
        case UserPromptNode():
            return f"Prompt:\n{_barred(node.user_prompt)}"
        case ModelRequestNode():
            return f"Model request: ~ {sum(len(part.content) for part in node.request.parts)} chars"
        case CallToolsNode():
            return "\n".join(
                f"Tool: {part.tool_name}, args: {part.args_as_json_str()}"
                if isinstance(part, ToolCallPart)
                else f"Text: {_barred(part.content)}"
                for part in node.model_response.parts
            )
        case End():
            return ""
    return f"{type(node).__name__}: {node}"


def print_node(n: object) -> None:
    if text := format_node(n):
        print(safe(text))


def print_nodes(nodes: Iterable[object]) -> None:
    for node in nodes:
        print_node(node)


def _barred(text: str) -> str:
    return "\n".join(f"\t|{line}" for line in text.split("\n"))
