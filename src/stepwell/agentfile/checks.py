"""What types cannot say about an agentfile: references, files, and keys that have no effect."""

import re
from typing import Any

from stepwell.agent.output import typed_output
from stepwell.agentfile import format as blocks
from stepwell.agentfile.format import BUILT_INS, MISSING_BUILT_INS, MISSING_SCHEMES, Block, ToolEntry, Unused
from stepwell.agentfile.governance import RATE_FORMS, seconds_between
from stepwell.agentfile.problems import Key, Report, choose_from, closest
from stepwell.agentfile.providers import DEFAULT_MODEL, PROVIDERS
from stepwell.agentfile.reading import Agentfile, is_placeholder
from stepwell.errors import UsageError

VERSIONS = ("", "1", "1.0", "1.1")
MEMORY = re.compile(r"(\d+(?:\.\d+)?) ?([kmg]i?)?b?", re.IGNORECASE)
ENDPOINT = re.compile(r"[\w.~/-]+", re.ASCII)
_RESTRICTS = re.compile(r"budget|approv|rate.?limit|max.?cost|govern", re.IGNORECASE)
_RESTRICTS_IN = {
    "governance": re.compile(r"limit|max|cost|spend|usd|confirm", re.IGNORECASE),
    "tools": re.compile(r"confirm|exclude|include|deny|allow|only$|^(tools|functions)$", re.IGNORECASE),
}
_RESTRICTING_KEYS = ("governance", "max_budget_per_run", "rate_limit", "human_approval", "approval", "actions")
_HOMES: dict[str, type[Block]] = {
    "governance": blocks.Governance,
    "runtime": blocks.Runtime,
    "metadata": blocks.Metadata,
    "an agent": blocks.Definition,
}
_TRIGGERS = {
    "schedule": ("cron", "Use cron or a systemd timer with stepwell run, or have it call a webhook trigger."),
    "channel": ("channels", "Have a bot call stepwell serve or a webhook trigger, or use an MCP server."),
}


def check(file: Agentfile) -> None:
    report, root = file.report, file.root
    _keys(root, (), report)
    if not root.agents:
        report.error(("agents",), "There is no agent.", "Add one under agents:, or start over with: stepwell init")
    for name in ("schema_version", "version"):
        if (version := getattr(root, name)) not in VERSIONS:
            report.warn((name,), f"Version {version} is not known, and is read as 1.1.", 'Write "1.1".')
    for key in root.agents:
        _runtime(file, key)
        _references(file, key)
        for at, entry in file.tools(key):
            _tool(file, at, entry)
        _governance(file, key)
    _triggers(file)
    for name, volume in root.volumes.items():
        _volume(volume, ("volumes", name), report)


def _keys(value: Any, at: Key, report: Report) -> None:
    if isinstance(value, list | dict):
        for name, item in enumerate(value) if isinstance(value, list) else value.items():
            _keys(item, (*at, name), report)
    if not isinstance(value, Block) or (isinstance(value, blocks.Trigger) and value.type != "webhook"):
        return
    fields = type(value).model_fields
    for name in value.model_extra or ():
        if not name.startswith(("x-", ".", "_", "$")):  # where YAML's anchors are usually kept
            _unknown_key(name, list(fields), at, report)
    for name in value.model_fields_set & fields.keys():
        given = getattr(value, name)
        unused = next((each for each in fields[name].metadata if isinstance(each, Unused)), None)
        if unused and (given or name == "durability") and given not in unused.harmless:
            report.warn((*at, name), "Stepwell does not act on this key.", unused.instead)
        elif not unused:
            _keys(given, (*at, name), report)


def _unknown_key(name: str, known: list[str], at: Key, report: Report) -> None:
    close = closest(name, known, 0.75)
    home = next((where for where, block in _HOMES.items() if name in block.model_fields), None)
    within = at[-2] if at and isinstance(at[-1], int) else at[-1] if at and len(at) != 2 else ""
    if within in ("tools", "triggers", "volumes", "skills") and home != "governance":
        home = None
    cure = f"Move it under {home}." if home else f"Did you mean {close}?" if close else ""
    is_prose = at[-1:] == ("metadata",) and not home  # such as approved_by
    restricts = _RESTRICTS.search(name) or _RESTRICTS_IN.get(str(within), _RESTRICTS).search(name)
    is_misspelt = closest(name, known, 0.8) in _RESTRICTING_KEYS
    if (restricts and not is_prose) or is_misspelt or at[-1:] == ("human_approval",):
        message = "This key is not known here, and looks meant to restrict the agent."
        report.error((*at, name), message, cure or f"Remove it. The keys here are: {', '.join(known)}.")
    else:
        report.warn((*at, name), "This key is not known here, and has no effect.", cure or "Remove it.")


def _governance(file: Agentfile, key: str) -> None:
    (at, own), top = file.governance(key), file.root.governance
    if seconds_between(own.rate_limit) is None:
        file.report.add("unready", (*at, "rate_limit"), f"{own.rate_limit!r} is not a rate.", RATE_FORMS)
    written = {
        "max_budget_per_run": top.max_budget_per_run,
        "rate_limit": seconds_between(top.rate_limit),
        "human_approval": top.human_approval.enabled and top.human_approval.actions,
    }
    if lost := [name for name, value in written.items() if value and name not in own.model_fields_set]:
        message = f"It replaces the top-level block whole, so {key} has no {' and no '.join(lost)} of its own."
        file.report.warn(at, message, "Repeat here what should hold for it.")


def _runtime(file: Agentfile, key: str) -> None:
    report, definition, at = file.report, file.agents[key], ("agents", key, "runtime")
    runtime = definition.runtime
    provider = runtime.provider.lower()
    if provider and provider not in PROVIDERS:
        report.error((*at, "provider"), f"There is no provider {provider!r}.", choose_from(provider, PROVIDERS))
    elif provider not in ("", "anthropic", "local") and "model" not in _written_runtime(file, key):
        report.warn(at, f"It names no model, so {provider} is asked for {DEFAULT_MODEL}.", "Add model: to it.")
    elif provider == "local" and runtime.model not in ("", "local"):
        report.warn((*at, "model"), "local is the one embedded model.", "Remove this, or use the provider ollama.")
    if (memory := runtime.resources.memory) and not MEMORY.fullmatch(memory):
        report.add("warning", (*at, "resources", "memory"), f"{memory!r} is not a size.", "Write it like 512Mi.")
    try:
        typed_output(definition.output_type)
    except UsageError as error:
        report.error(("agents", key, "output_type"), str(error))


def _written_runtime(file: Agentfile, key: str) -> Any:
    return file.written["agents"][key]["runtime"]


def _references(file: Agentfile, key: str) -> None:
    report, definition, at = file.report, file.agents[key], ("agents", key)
    for index, name in enumerate(definition.collaborators):
        if name == key:
            report.error((*at, "collaborators", index), "An agent cannot be its own collaborator.", "Use sub_agent.")
        elif name not in file.agents and not is_placeholder(name):
            others = [each for each in file.agents if each != key]
            report.error((*at, "collaborators", index), f"There is no agent {name!r}.", choose_from(name, others))
    for index, volume in enumerate(definition.volumes):
        if volume.model_fields_set != {"name"}:
            _volume(volume, (*at, "volumes", index), report)
        elif volume.name not in file.root.volumes and not is_placeholder(volume.name):
            cure = choose_from(volume.name, file.root.volumes)
            report.warn((*at, "volumes", index), f"There is no volume {volume.name!r}.", cure)


def _volume(volume: blocks.Volume, at: Key, report: Report) -> None:
    if volume.provider != "local":
        report.warn(at, "Stepwell does not sync S3 volumes.", "Mount the bucket on the host, or use an MCP server.")
    elif not volume.host_path:
        report.warn(at, "It has no host_path, so nothing is mounted.", "Add host_path: to it.")


def _tool(file: Agentfile, at: Key, entry: ToolEntry) -> None:
    report = file.report
    if entry.kind == "file":
        if not file.place(entry.target).is_file():
            report.error(at, f"There is no file {entry.target}.", "Give its path from the agentfile's folder.")
    elif entry.kind == "builtin" and entry.target in MISSING_BUILT_INS:
        report.warn(at, f"Stepwell has no built-in {entry.target}.", MISSING_BUILT_INS[entry.target])
    elif entry.kind == "builtin" and entry.target not in BUILT_INS:
        cure = f"{choose_from(entry.target, BUILT_INS)} Other tools come from ./file.py or mcp://NAME."
        report.error(at, f"There is no built-in {entry.target!r}.", cure)
    elif entry.kind not in ("builtin", "mcp"):
        cure = MISSING_SCHEMES.get(entry.kind, "Tools come from ./file.py, mcp://NAME or a built-in.")
        name = entry.name or entry.kind if "://" in entry.target else entry.target  # a URL may hold a key
        report.warn(at, f"Stepwell does not load {entry.kind}:// tools, so the agent lacks {name}.", cure)
    elif at[-1] == "tools" and entry.target == BUILT_INS[-1]:
        report.warn(at, f"All built-ins leaves out {', '.join(MISSING_BUILT_INS)}.", "Use MCP servers for those.")
    if not all(map(is_placeholder, entry.env)) and (entry.kind, entry.target) != ("builtin", "bash"):
        report.warn((*at, "env"), "Only bash takes this key.", 'Give an MCP server its "env" in mcp.json.')


def _triggers(file: Agentfile) -> None:
    report, endpoints = file.report, set[str]()
    for at, key, trigger in file.triggers():
        if key not in file.agents and trigger.target_agent:
            report.error((*at, "target_agent"), f"There is no agent {key!r}.", choose_from(key, file.agents))
        if trigger.type != "webhook":
            needed, cure = _TRIGGERS[trigger.type]
            report.warn(at, f"Stepwell does not run {trigger.type} triggers.", cure)
            if not getattr(trigger, needed):
                report.error(at, f"A {trigger.type} trigger needs {needed}.", "Add it, or remove the trigger.")
        elif not trigger.endpoint:
            report.error(at, "A webhook needs a path as its endpoint.", "Write it like /hooks/orders.")
        elif not ENDPOINT.fullmatch(trigger.endpoint):
            report.warn((*at, "endpoint"), "It is not a plain path, and is not served.", "Write it like /hooks/orders.")
        elif (path := trigger.endpoint.strip("/")) in endpoints:
            report.warn((*at, "endpoint"), f"An earlier webhook has /{path}, and gets its requests.", "Rename one.")
        else:
            endpoints.add(path)
