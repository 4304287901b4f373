"""The card that tells other agents what this one does and how to reach it."""

from collections.abc import Mapping, Sequence
from typing import Any

from a2a import types
from google.protobuf.json_format import ParseDict, ParseError

from stepwell import __version__
from stepwell.a2a.parts import DEDUPLICATES, clean
from stepwell.agent.agent import Agent
from stepwell.errors import UsageError
from stepwell.tools.tool import Tool

Skill = Mapping[str, Any] | types.AgentSkill
PATH = "/a2a"
_MODES = ("text/plain", "application/json", "*/*")


def card_of(agent: Agent, name: str, description: str, skills: Sequence[Skill] | None, push: bool) -> types.AgentCard:
    """It never quotes the instructions, which are the operator's own."""
    name = clean(name or agent.name)
    description = clean(description or f"The agent {name}.")
    if skills is None:
        tools = [tool for tool in agent.tools if isinstance(tool, Tool)]
        skills = [{"name": tool.name, "description": _summary(tool)} for tool in tools]
    if isinstance(skills, str | Mapping):
        raise UsageError('skills takes a list. Write skills=[{"name": ..., "description": ...}].')
    deduplicates = types.AgentExtension(uri=DEDUPLICATES, description="A message sent twice is acted on once.")
    return types.AgentCard(
        name=name,
        description=description,
        version=__version__,
        capabilities=types.AgentCapabilities(streaming=True, push_notifications=push, extensions=[deduplicates]),
        default_input_modes=_MODES,
        default_output_modes=_MODES,
        skills=[_skill(each) for each in skills or [{"name": name, "description": description}]],
    )


def _summary(tool: Tool[..., Any]) -> str:
    """A sub-agent's default description quotes its instructions."""
    return f"Hand a task to {tool.name}." if tool.delegates else clean(tool.spec.description.partition("\n\n")[0])


def _skill(given: Skill) -> types.AgentSkill:
    skill = types.AgentSkill()
    try:
        if isinstance(given, types.AgentSkill):
            skill.CopyFrom(given)
        else:
            ParseDict(dict(given), skill)
    except (ParseError, TypeError, ValueError) as error:
        fields = ", ".join(types.AgentSkill.DESCRIPTOR.fields_by_name)
        raise UsageError(f"{given!r} is not a skill. Give a dict with some of: {fields}.") from error
    if not (skill.name or skill.id):
        raise UsageError(f"The skill {given!r} has no name. Give it one.")
    skill.name, skill.id = skill.name or skill.id, skill.id or skill.name
    skill.description = skill.description or skill.name
    if not skill.tags:
        skill.tags.append(skill.id)  # the protocol requires one
    return skill


def published(card: types.AgentCard, base: str, bearer: bool) -> types.AgentCard:
    """The card as seen at the address `base`."""
    url = base.rstrip("/") + PATH
    offered = [("JSONRPC", "1.0"), ("HTTP+JSON", "1.0"), ("JSONRPC", "0.3")]
    interfaces = [types.AgentInterface(url=url, protocol_binding=kind, protocol_version=v) for kind, v in offered]
    shown = types.AgentCard(supported_interfaces=interfaces)
    shown.MergeFrom(card)
    if bearer:
        shown.security_schemes["bearer"].http_auth_security_scheme.scheme = "Bearer"
        shown.security_requirements.add().schemes["bearer"].SetInParent()
    return shown
