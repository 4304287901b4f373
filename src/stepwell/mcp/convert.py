"""A server's tools and results in Stepwell's terms."""

from __future__ import annotations

import base64
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from stepwell import plain
from stepwell.errors import OutcomeUnknown, ToolError
from stepwell.mcp.failures import OUTCOME_KEY
from stepwell.messages import Attachment, Effect

if TYPE_CHECKING:
    import mcp_types as types


def usable_names(names: Sequence[str]) -> dict[str, str]:
    """MCP allows names that providers refuse. Only those change."""
    plainer = {name: re.sub(r"[^A-Za-z0-9_-]", "_", name) for name in names}
    taken = list(plainer.values())
    return {
        name: new if 0 < len(new) <= 64 and (new == name or taken.count(new) == 1) else _distinct(new, name)
        for name, new in plainer.items()
    }


def _distinct(new: str, name: str) -> str:
    return f"{new[:55]}_{plain.digest(name)[:8]}"


def schema_of(tool: types.Tool) -> dict[str, Any]:
    schema = {key: value for key, value in tool.input_schema.items() if key != "$schema" and value is not None}
    if not isinstance(schema.get("properties"), dict):
        schema["properties"] = {}
    if not isinstance(schema.get("required", []), list):
        del schema["required"]
    return schema


def hinted_effect(tool: types.Tool) -> Effect:
    hints = tool.annotations
    return "read" if hints and hints.read_only_hint else "idempotent" if hints and hints.idempotent_hint else "write"


def value_of(result: types.CallToolResult) -> str | list[str | Attachment]:
    """Text, or texts and attachments. An error result is raised."""
    parts = [_part(block) for block in result.content]
    texts = [part for part in parts if isinstance(part, str)]
    if result.structured_content is not None and not _repeats(result.structured_content, texts):
        texts.append(plain.as_text(result.structured_content))
    text = "\n".join(texts)
    if result.is_error:
        unknown = (result.meta or {}).get(OUTCOME_KEY) == "unknown"
        raise (OutcomeUnknown if unknown else ToolError)(text or "it failed, and the server did not say why")
    attachments = [part for part in parts if isinstance(part, Attachment)]
    return [*texts, *attachments] if attachments else text


def _part(block: types.ContentBlock) -> str | Attachment:
    if block.type == "text":
        return block.text
    if block.type == "image" or block.type == "audio":
        return _media(block.mime_type, block.data)
    if block.type == "resource_link":
        return " ".join(filter(None, (f"[{block.name}]({block.uri})", block.description)))
    resource: Any = block.resource
    kind = resource.mime_type or "binary data"
    if hasattr(resource, "text"):
        return f"{resource.uri}:\n{resource.text}"
    if kind.startswith(("image/", "audio/")):
        return _media(kind, resource.blob, str(resource.uri))
    data = _decoded(resource.blob) if kind.startswith("text/") or kind.endswith(("json", "xml")) else None
    return f"{resource.uri}:\n{data}" if data else f"[{resource.uri}: {kind}, {len(resource.blob) * 3 // 4:,} bytes]"


def _media(kind: str, data: str, name: str = "") -> str | Attachment:
    """A provider refuses a request with a file that it cannot read, and the file would be in every later one."""
    data = "".join(re.sub(r"^data:[^,]*,", "", data).split()).replace("-", "+").replace("_", "/").rstrip("=")
    if not re.fullmatch(r"[A-Za-z0-9+/]+", data) or len(data) % 4 == 1:
        return f"[{name or kind}: empty, or not base64]"
    data += "=" * (-len(data) % 4)
    if kind.startswith("image/svg"):
        return _decoded(data) or f"[{name or kind}: not text]"
    return Attachment(kind, data, name)


def _decoded(blob: str) -> str | None:
    try:
        return base64.b64decode(blob).decode()
    except ValueError:
        return None


def _repeats(structured: Any, texts: list[str]) -> bool:
    """Most servers send the same value in both forms, and wrap one that is not an object."""
    forms = [structured, *(structured.values() if isinstance(structured, dict) and len(structured) == 1 else ())]
    values = [_parsed(text) for text in texts]
    return bool(texts) and any(form in texts or form in values or form in (values, texts) for form in forms)


def _parsed(text: str) -> Any:
    try:
        return plain.loads(text)
    except ValueError:
        return text
