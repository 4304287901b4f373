"""The build context: all that an engine needs, and nothing that must stay on this machine."""

import contextlib
import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from stepwell.agentfile import providers
from stepwell.agentfile.assemble import written_model
from stepwell.agentfile.examining import examine
from stepwell.agentfile.format import BUILT_INS, ToolEntry
from stepwell.agentfile.governance import Guarded, labels_of
from stepwell.agentfile.image.dockerfile import DATA, DEFAULT_BASE, FIRST_LINE, Recipe, dockerfile
from stepwell.agentfile.image.mcp_servers import looks_secret, portable
from stepwell.agentfile.image.project import Project
from stepwell.agentfile.image.wheels import COMPAT_PACKAGES, wheel_of
from stepwell.agentfile.problems import Key
from stepwell.agentfile.reading import Agentfile
from stepwell.agentfile.servers import USUAL_NAMES, config_path, entry_for
from stepwell.agentfile.skills import skill_files
from stepwell.agentfile.variables import NEEDS_VARIABLE
from stepwell.errors import UsageError
from stepwell.mcp.config import VARIABLE
from stepwell.testing.masking import Masker

_AS_WRITTEN = ("metadata", "output_type", "collaborators", "transfer_timeout")
_RUNTIME = ("provider", "model", "temperature", "max_tokens", "max_turns", "tool_timeout", "history_window_tokens")
_SHORTEST_SEARCHED = 12
"""A shorter secret, such as the password `postgres`, is also an ordinary word."""


class Context:
    """Problems go to the file's report, and are raised if any is an error."""

    def __init__(
        self, file: Agentfile, key: str | None, *, base: str | None, extras: Sequence[str], include: Sequence[Path]
    ) -> None:
        self._file, self._project = file, Project(file.path.parent)
        self._servers: dict[str, Any] = {}
        if not file.agents:
            file.report.raise_for("error")
        self.key = file.entry(key)
        self._keys = file.team_of(key) if key else list(file.agents)
        self._found = examine(file, self._keys)
        for problem in file.report.at("unready"):
            if problem.message.startswith(NEEDS_VARIABLE) and re.search(r"\.(tools|skills)\b", problem.key):
                file.report.add("error", (problem.key,), problem.message, problem.suggestion, line=problem.line)
        file.report.raise_for("error")
        base = base or file.agents[self.key].runtime.resources.base_image or DEFAULT_BASE
        if not re.fullmatch(r"\w[\w./:@-]*", base, re.ASCII):
            raise UsageError(f"{base!r} is not the name of an image. Write it like {DEFAULT_BASE}.")
        self.recipe = Recipe(
            base, extras=set(extras), serves=file.agents[self.key].serve, environment=file.environment or ""
        )
        self.manifest: list[dict[str, Any]] = []
        self._document = {"agents": {each: self._agent(each) for each in self._keys}} | self._governance(file.written)
        for path in include:
            self._project.include(path)
        file.report.raise_for("error")

    def write(self, folder: Path) -> None:
        files = self._files()
        try:
            if folder.exists() and any(folder.iterdir()):
                marker = folder / "Dockerfile"
                if not marker.is_file() or not marker.read_bytes().startswith(FIRST_LINE.encode()):
                    raise UsageError(f"{folder} holds other files. Name a new or empty folder for the context.")
                for name in ("app", "wheels", "install"):
                    shutil.rmtree(folder / name, ignore_errors=True)
            for name, data in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(data)
                if data.startswith(b"#!"):
                    (folder / name).chmod(0o755)
        except OSError as error:
            raise UsageError(f"Cannot write {error.filename}: {error.strerror}. Name another folder.") from error

    def _files(self) -> dict[str, bytes]:
        recipe, project = self.recipe, self._project
        texts = {"app/agentfile.yaml": yaml.safe_dump(self._document, sort_keys=False, allow_unicode=True, width=120)}
        if self._servers:
            texts["app/mcp.json"] = json.dumps({"mcpServers": self._servers}, indent=2)
        recipe.variables |= {match[1] for text in texts.values() for match in VARIABLE.finditer(text)}
        never = {config_path(self._file), self._file.path, *map(self._file.place, USUAL_NAMES)}
        copied = {f"app/{name}": path.read_bytes() for name, path in project.files.items() if path not in never}
        recipe.variables |= {name for data in copied.values() for name in _variables_read_by(data)}
        recipe.extras |= {"mcp"} if self._servers else set()
        wheels = [wheel_of("stepwell", ["stepwell"])]
        wheels += [wheel_of("stepwell-compat", COMPAT_PACKAGES)] if project.imports & {*COMPAT_PACKAGES} else []
        required = [f"./wheels/{name}" for name, _ in wheels]
        required[0] += f"[{','.join(sorted(recipe.extras))}]" if recipe.extras else ""
        texts["requirements.txt"] = "\n".join(dict.fromkeys([*required, *recipe.pip])) + "\n"
        texts["app/tools_manifest.json"] = json.dumps(self.manifest, indent=2)
        texts |= {f"install/{number}.sh": text + "\n" for number, text in enumerate(recipe.commands, 1)}
        files = {"Dockerfile": dockerfile(recipe).encode()} | copied
        files |= {name: text.encode() for name, text in texts.items()}
        _refuse_secrets(files)
        with contextlib.chdir(project.folder):  # for the project's own .env
            _refuse_secrets(files)
        return files | {f"wheels/{name}": data for name, data in wheels}

    def _agent(self, key: str) -> dict[str, Any]:
        """The keys that are acted on at run time, with their variables still to be filled in."""
        file, written = self._file, self._file.written["agents"][key] or {}
        agent = {name: written[name] for name in _AS_WRITTEN if written.get(name)}
        runtime = {
            name: value for name, value in (written.get("runtime") or {}).items() if name in (*_RUNTIME, "price")
        }
        entries = [(at, each) for at, each in file.tools(key) if each.kind in ("file", "mcp") or _is_built_in(each)]
        hooks = [each for _, aim, each in file.triggers() if aim == key and each.type == "webhook"]
        mounted = {file.place(each.host_path): each.container_path for each in file.volumes(key)}
        workspace = mounted.get(file.place(file.agents[key].workspace)) or next(iter(mounted.values()), None)
        made = {
            "runtime": runtime,
            "tools": [self._tool(key, at, each) for at, each in entries],
            "skills": [f"./{self._project.add(path, path.parent.parent)}" for _, path in skill_files(file, key)],
            "triggers": [{"type": "webhook", "endpoint": each.endpoint} for each in hooks],
            "workspace": workspace or f"{DATA}/workspace",
        }
        self._needs(key)
        self.recipe.serves |= bool(hooks)
        self.recipe.extras |= {"server"} if self.recipe.serves else set()
        return agent | {name: value for name, value in made.items() if value} | self._governance(written)

    def _governance(self, written: dict[str, Any]) -> dict[str, Any]:
        block = dict(written.get("governance") or {})
        if approval := block.get("human_approval"):
            block["human_approval"] = {name: value for name, value in approval.items() if name != "notify_url"}
        return {"governance": block} if block else {}

    def _tool(self, key: str, at: Key, entry: ToolEntry) -> dict[str, Any]:
        tool = entry.model_dump(include={"name", "source", "actions", "approval", "env"}, exclude_defaults=True)
        self.recipe.variables |= set(filter(str.isidentifier, entry.env))
        if entry.kind == "file":
            name = self._project.add_code(path := self._file.place(entry.target))
            tool["source"] = f"./{name}"
            guarded = Guarded(self._file.governance(key)[1])
            if guarded.any_of(labels_of(entry)) and not guarded.any_of(labels_of(ToolEntry(**tool))):
                tool["approval"] = True  # it was named by a path that it no longer has
            if name not in self.recipe.tool_files:
                self.recipe.tool_files.append(name)
                place = {"source_file": name, "source_module": path.stem}
                described = ("name", "description", "parameters", "effect")
                self.manifest += [{part: each[part] for part in described} | place for each in self._found[path].tools]
        elif entry.kind == "mcp" and (server := entry_for(self._file, at, entry.target)) is not None:
            folder, report = config_path(self._file).parent, self._file.report
            self._servers[entry.target] = portable(entry.target, server, folder, self._project, self.recipe, report, at)
        elif entry.kind == "mcp":
            self.recipe.extras.add("mcp")
        elif entry.target == "bash":
            tool.setdefault("approval", False)  # the container confines it. A named approval still holds.
        return tool

    def _needs(self, key: str) -> None:
        file, recipe = self._file, self.recipe
        model = written_model(file, key)
        if model is None:
            recipe.variables |= {"STEPWELL_MODEL"}
        model = providers.effective(model)
        recipe.variables |= set(filter(str.isidentifier, providers.variables_of(model)))
        recipe.extras |= providers.extras_for(model)
        for index, package in enumerate(file.agents[key].packages):
            manager, _, name = package.partition(":")
            manager, name = (manager, name) if manager in ("pip", "npm", "apt") else ("apt", package)
            self._package(manager, name.strip(), ("agents", key, "packages", index))
        for at, entry in file.tools(key):
            for manager in ("pip", "apt", "npm"):
                for index, name in enumerate(getattr(entry.dependencies, manager)):
                    self._package(manager, name, (*at, "dependencies", manager, index))
            if entry.dependencies.install and entry.dependencies.install not in recipe.commands:
                recipe.commands.append(entry.dependencies.install)

    def _package(self, manager: str, name: str, at: Key) -> None:
        if not re.match(r"[\w@]", name) or not name.isprintable() or "\\" in name:
            self._file.report.error(at, f"{name!r} is not the name of a package.", "Give a name, with any version.")
        elif "://" in name and looks_secret(name):
            self._file.report.error(
                at, "Its URL holds what looks like a secret.", "Use a package index: pip's is used."
            )
        else:
            getattr(self.recipe, manager).append(name)
            self.recipe.apt += ["nodejs", "npm"] if manager == "npm" else []


def _is_built_in(entry: ToolEntry) -> bool:
    return entry.kind == "builtin" and entry.target in BUILT_INS


def _variables_read_by(source: bytes) -> set[str]:
    found = re.findall(rb"""(?:environ\[|environ\.get\(|getenv\()\s*["']([A-Za-z_]\w*)["']""", source)
    return {name.decode() for name in found}


def _refuse_secrets(files: dict[str, bytes]) -> None:
    for secret, holder in Masker().secrets.items():
        for name, data in files.items() if len(secret) >= _SHORTEST_SEARCHED else ():
            if (position := data.find(secret.encode(errors="replace"))) >= 0:
                line, variable = data.count(b"\n", 0, position) + 1, holder.rpartition(":")[0]
                raise UsageError(
                    f"{name.removeprefix('app/')}, line {line}, holds the value of {variable}, which must not go "
                    "into an image. Read it from the environment there."
                )
