"""How a service tells users, agents and requests apart."""

import dataclasses
import hashlib
import json
import os
import re

from stepwell import plain
from stepwell.agent.agent import Agent
from stepwell.errors import UsageError

MAX_NAME = 256
_UNSTORABLE = re.compile("[\x00-\x1f\ud800-\udfff]")


def source_of(agent: Agent) -> str:
    """Tells apart agents that share a journal and were given no name. The folder changes between releases."""
    if agent.name != "agent":
        return ""
    return os.path.basename(agent.reference.get("agent") or "").removesuffix(":agent")


def check_name(what: str, name: str | None) -> None:
    if not name and what != "user":
        return
    if not isinstance(name, str) or not 0 < len(name) <= MAX_NAME or _UNSTORABLE.search(name):
        raise UsageError(f"The {what} must be text of 1 to {MAX_NAME} characters, with no control characters.")


def fingerprint(request: object) -> str:
    """The same whatever the order of an object's keys."""

    def as_data(value: object) -> object:
        return plain.fields_of(value) if dataclasses.is_dataclass(value) else plain.as_json(value)

    return hashlib.sha256(json.dumps(request, sort_keys=True, default=as_data).encode()).hexdigest()[:32]
