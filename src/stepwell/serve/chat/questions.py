"""A waiting call as a question with buttons, and a person's reply as a decision."""

import json
from typing import Any

from stepwell.events import Decision, Pending
from stepwell.serve.chat.markdown import block, literal

BUTTONS = {
    "approval": {"approve": "Approve", "deny": "Deny"},
    "unknown": {"result": "It happened", "retry": "Run it again", "deny": "Go on without it"},
    "input": {"deny": "Skip"},
}
_HEADINGS = {"approval": "needs your approval", "unknown": "may or may not have run", "input": "needs your answer"}


def arguments_block(arguments: dict[str, Any]) -> str:
    return block(json.dumps(arguments, indent=2, ensure_ascii=False), "json")


def question(call: Pending) -> str:
    if call.reason == "input" and list(call.arguments) == ["question"]:
        return literal(str(call.arguments["question"]))
    detail = literal(f" ({call.detail})") if call.detail else ""
    return f"**{literal(call.name)}** {_HEADINGS[call.reason]}{detail}\n\n{arguments_block(call.arguments)}"


def clicked(call: Pending, verdict: str, by: str = "") -> Decision:
    if verdict == "result":
        return call.result("A person confirmed that it took effect.", by=by)
    return {"approve": call.approve, "retry": call.retry, "deny": call.deny}[verdict](by=by)


def typed(call: Pending, text: str, by: str = "") -> Decision:
    """Words answer a question, and never approve."""
    return call.result(text, by=by) if call.reason == "input" else call.deny(text, by=by)
