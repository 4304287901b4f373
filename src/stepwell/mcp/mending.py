"""The SDK refuses a whole answer for one flaw. These are the flaws that leave no doubt about what was meant."""

import math
from collections.abc import Awaitable, Callable
from typing import Any

AS_SENT_KEY = "stepwell/schema_as_sent"
"""In the `_meta` of a listed tool whose schema was mended."""
_BLOCKS = ("text", "image", "audio", "resource", "resource_link")


async def mend(message: Any, send: Callable[[Any], Awaitable[dict[str, Any]]]) -> dict[str, Any]:
    """A client's middleware."""
    result = await send(message)
    if message.method == "tools/list" and isinstance(result.get("tools"), list):
        return result | {"tools": [_tool(each) if isinstance(each, dict) else each for each in result["tools"]]}
    if message.method == "tools/call" and result.get("resultType", "complete") == "complete":
        if result.get("content") is None and ("structuredContent" in result or "isError" in result):
            return result | {"content": []}
        if isinstance(result.get("content"), list):
            return result | {"content": [_block(each) for each in result["content"]]}
    return result


def _tool(tool: dict[str, Any]) -> dict[str, Any]:
    """One tool's schema must not cost the others. The server still checks the arguments."""
    sent = _finite(tool["inputSchema"]) if isinstance(tool.get("inputSchema"), dict) else {}
    schema = sent | {"type": "object"}
    if "properties" in sent:
        listed = sent["properties"].items() if isinstance(sent["properties"], dict) else ()
        schema["properties"] = {name: part if isinstance(part, dict | bool) else {} for name, part in listed}
    if not isinstance(sent.get("required"), list) or not all(isinstance(name, str) for name in sent["required"]):
        schema.pop("required", None)
    # Results are not checked against outputSchema, so it need not be sound.
    rest = {key: value for key, value in tool.items() if key != "outputSchema"}
    return rest | {"inputSchema": schema, "_meta": {} if schema == sent else {AS_SENT_KEY: sent}}


def _finite(value: Any) -> Any:
    """Python servers write a bound or a default of Infinity, which is not JSON."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items() if _is_json(item)}
    return [_finite(item) for item in value if _is_json(item)] if isinstance(value, list) else value


def _is_json(value: object) -> bool:
    return not isinstance(value, float) or math.isfinite(value)


def _block(block: Any) -> Any:
    if isinstance(block, dict) and isinstance(kind := block.get("type"), str) and kind not in _BLOCKS:
        return {"type": "text", "text": f"[content of the unknown type {kind!r}]"}
    return block
