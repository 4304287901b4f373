"""From a path to a checked `Agentfile`. None of the user's code runs."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from stepwell.agentfile.document import read_document
from stepwell.agentfile.format import BUILT_INS, Definition, Governance, Root, Runtime, ToolEntry, Trigger, Volume
from stepwell.agentfile.problems import Key, Report, choose_from
from stepwell.agentfile.variables import UNSET, expanded, runtime_overrides
from stepwell.errors import UsageError

_NEEDS = {
    "list": "a list",
    "dict": "a map of keys",
    "model": "a map of keys",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "string": "text",
}
_PLACEHOLDER = "dropped://"
"""Keeps the place of a list's item that could not be read, so that the later ones keep their lines."""


@dataclass
class Agentfile:
    report: Report
    root: Root
    written: dict[str, Any]
    """The YAML, with its environment merged in and no variable filled in."""
    environment: str | None

    @property
    def path(self) -> Path:
        return self.report.path

    @property
    def agents(self) -> dict[str, Definition]:
        return self.root.agents

    def place(self, written: str) -> Path:
        """Where a path in the file leads."""
        return Path(os.path.abspath(self.path.parent / os.path.expanduser(written.replace("\\", "/"))))

    def entry(self, key: str | None) -> str:
        if key and key not in self.agents:
            raise UsageError(f"{self.path.name} has no agent {key!r}. {choose_from(key, self.agents)}")
        return key or next(iter(self.agents))

    def team_of(self, key: str) -> list[str]:
        """The agent, and all that it can hand work to."""
        team = [key]
        for member in team:
            team += [each for each in self.collaborators(member) if each not in team]
        return team

    def collaborators(self, key: str) -> list[str]:
        return [each for each in dict.fromkeys(self.agents[key].collaborators) if each in self.agents and each != key]

    def governance(self, key: str) -> tuple[Key, Governance]:
        own = self.agents[key].governance
        if own and (own.model_fields_set or own.model_extra):
            return ("agents", key, "governance"), own
        return ("governance",), self.root.governance

    def tools(self, key: str) -> list[tuple[Key, ToolEntry]]:
        """With `all` written out."""
        definition, at = self.agents[key], ("agents", key, "tools")
        entries: list[tuple[Key, ToolEntry]] = [((*at, index), each) for index, each in enumerate(definition.tools)]
        listed = [(where, each) for where, each in entries if each.source.lower() not in ("all", _PLACEHOLDER)]
        if definition.builtin or any(each.source.lower() == "all" for each in definition.tools):
            named = {each.target for _, each in listed if each.kind == "builtin"}
            listed += [(at, ToolEntry(source=name)) for name in BUILT_INS if name not in named]
        return listed

    def triggers(self) -> list[tuple[Key, str, Trigger]]:
        """Each with its place and the agent that it is aimed at."""
        found: list[tuple[Key, str, Trigger]] = [
            (("triggers", index), each.target_agent or next(iter(self.agents), ""), each)
            for index, each in enumerate(self.root.triggers)
        ]
        for key, agent in self.agents.items():
            found += [(("agents", key, "triggers", index), key, each) for index, each in enumerate(agent.triggers)]
        return [(at, key, each) for at, key, each in found if each.endpoint != _PLACEHOLDER]

    def volumes(self, key: str) -> list[Volume]:
        """The local ones."""
        listed = self.agents[key].volumes
        found = [self.root.volumes.get(each.name) if each.model_fields_set == {"name"} else each for each in listed]
        return [each for each in found if each and each.provider == "local" and each.host_path]

    def runtime(self, key: str) -> Runtime:
        """With the AGENTFILE_ variables applied."""
        runtime = self.agents[key].runtime
        if not (overrides := runtime_overrides()):
            return runtime
        try:
            return Runtime.model_validate(runtime.model_dump(exclude_unset=True) | overrides)
        except ValidationError as error:
            problem = error.errors()[0]
            variable = f"AGENTFILE_{str(problem['loc'][0]).upper()}"
            raise UsageError(f"{variable} is {problem['input']!r}. {_needs(problem)}") from None


def read_agentfile(path: Path, environment: str | None = None) -> Agentfile:
    """Raises only if the YAML cannot be read. Other problems go to its report, and it is read without them."""
    from stepwell.agentfile.checks import check

    report = Report(path)
    written = read_document(report, environment)
    agentfile = Agentfile(report, _typed(_without_blanks(expanded(written, report)), report), written, environment)
    check(agentfile)
    return agentfile


def _without_blanks(value: Any, key: Key = ()) -> Any:
    """A key with nothing after it counts as absent. So does one that needs an unset variable."""
    if len(key) == 3 and key[2] == "output_type":
        return value or None
    if isinstance(value, list):
        return [_stand_in(key) if item is UNSET else _without_blanks(item, (*key, 0)) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("source") is UNSET:
        return _stand_in(key[:-1])
    if key == ("agents",):
        value = {name: item or {} for name, item in value.items()}
    blank = {name for name, item in value.items() if item is UNSET or (item is None and name != "temperature")}
    return {name: _without_blanks(item, (*key, name)) for name, item in value.items() if name not in blank}


def _stand_in(list_key: Key) -> Any:
    return {"type": "webhook", "endpoint": _PLACEHOLDER} if list_key[-1:] == ("triggers",) else _PLACEHOLDER


def is_placeholder(text: str) -> bool:
    return text == _PLACEHOLDER


def _typed(data: dict[str, Any], report: Report) -> Root:
    """Each wrong value is reported and left out, so that the rest can still be checked."""
    dropped: list[Key] = []
    while True:
        try:
            return Root.model_validate(data)
        except ValidationError as error:
            problems = error.errors(include_url=False)
        fresh = [each for each in problems if tuple(each["loc"]) not in dropped]
        for problem in fresh:
            key = tuple(problem["loc"])
            if problem["type"] == "missing":
                report.error(key[:-1], f"It has no {key[-1]}.", f"Add {key[-1]}: to it.")
            elif cure := _for_other_shape(key):
                report.warn(key[:5], "Stepwell does not act on it in this form.", cure)
            else:
                report.error(key, f"It is {_described(problem['input'])}.", _needs(problem))
        for problem in problems:
            key = tuple(problem["loc"])
            dropped.append(_drop(data, key[:-1] if problem["type"] == "missing" else key))


def _for_other_shape(key: Key) -> str | None:
    """These keys are Stepwell's additions, so a file written for another loader may use them in its own way."""
    if key == ("mcp_servers",):
        return "List the servers in mcp.json, or give the path of such a file."
    if key[2:3] == ("tools",) and key[4:5] == ("env",):
        return 'For bash, list the names of variables. Give an MCP server its "env" in mcp.json.'
    return None


def _drop(data: dict[str, Any], key: Key) -> Key:
    holder: Any = data
    for depth, part in enumerate(key):
        if isinstance(holder, dict) and part not in holder:
            break
        inner = holder[part]
        following = key[depth + 1] if depth + 1 < len(key) else None
        if following is not None and isinstance(inner, list if isinstance(following, int) else dict):
            holder = inner
            continue
        if isinstance(holder, list):
            holder[int(part)] = _stand_in(key[:depth])
        elif key[0] == "agents" and depth == 1:
            holder[part] = {}
        else:
            del holder[part]
        break
    return key


def _described(value: Any) -> str:
    if isinstance(value, dict | list):
        return "a map" if isinstance(value, dict) else "a list"
    return "empty" if value in (None, "") else repr(value)[:80]


def _needs(problem: ErrorDetails) -> str:
    if problem["type"] == "literal_error":
        return choose_from(str(problem["input"]), re.findall(r"'(\w+)'", problem["msg"]))
    if kind := _NEEDS.get(problem["type"].partition("_")[0]):
        return f"Give {kind}."
    return problem["msg"].replace("Input should be", "Give a number") + "."
