"""Every problem of an agentfile, with none of its code run in this process."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from stepwell.agentfile.assemble import assemble
from stepwell.agentfile.discovery import Found, discover
from stepwell.agentfile.document import environments_in
from stepwell.agentfile.problems import AgentfileError, Key, Problem
from stepwell.agentfile.reading import Agentfile, read_agentfile
from stepwell.agentfile.tool_files import how_to_install
from stepwell.tools.tool import AnyTool, Tool


def validate(path: Path, environment: str | None = None, model: str | None = None) -> list[Problem]:
    """With no environment named, each of them is checked too."""
    try:
        file = read_agentfile(path, environment)
    except AgentfileError as error:
        return error.problems
    examine(file, list(file.agents), model)
    for key in file.agents:
        if not file.tools(key) and not file.agents[key].collaborators:
            file.report.warn(("agents", key), "It has no tools, so it can only talk.", "Add some under tools:.")
    problems = file.report.at("error", "unready", "warning")
    for name in () if environment else environments_in(file.report):
        for each in validate(path, name, model):
            if not any((each.key, each.message) == (known.key, known.message) for known in problems):
                problems.append(replace(each, key=f"{each.key} (with --environment {name})"))
    return sorted(problems, key=lambda each: each.line)


def examine(file: Agentfile, keys: Sequence[str], model: str | None = None) -> dict[Path, Found]:
    """Adds to the file's report, and returns what each tool file holds."""
    places: dict[Path, Key] = {}
    forgiving = set()
    for key in keys:
        entries = file.tools(key)
        declares = file.agents[key].packages or any(each.dependencies.model_fields_set for _, each in entries)
        for at, entry in entries:
            if entry.kind == "file" and (path := file.place(entry.target)).is_file():
                places.setdefault(path, at)
                forgiving |= {path} if declares else set()
    found = discover(list(places), file.path.parent, forgiving=forgiving)
    for path, each in found.items():
        if each.error:
            file.report.error(places[path], each.error, how_to_install(next(iter(each.missing), None)))
        elif each.missing:
            message = f"It imports {', '.join(each.missing)}, which this machine lacks."
            file.report.add("unready", places[path], message, "To run it outside an image, install its dependencies.")
    stand_ins: dict[tuple[str, int], AnyTool] = {}

    def file_tools(path: Path) -> list[AnyTool] | None:
        tools = [stand_ins.setdefault((each["name"], each["origin"]), _stand_in(each)) for each in found[path].tools]
        return None if found[path].error else tools

    assemble(file, keys, model=model, file_tools=file_tools)
    return found


def _stand_in(described: dict[str, Any]) -> AnyTool:
    return Tool(lambda: None, name=described["name"], parameters=described["parameters"])
