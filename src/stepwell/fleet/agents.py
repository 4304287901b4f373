"""From the reference that a run recorded to this worker's agent."""

import asyncio
import contextlib
import functools
import json
import os
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from stepwell import overrides
from stepwell.agent.agent import Agent
from stepwell.errors import UsageError
from stepwell.journal.store import RunRow
from stepwell.models.choose import configured_model
from stepwell.threads import ThreadCall

KEPT_AGENTS = 256
IMPORT_SECONDS = 300.0
Build = Callable[[Mapping[str, Any]], Agent]
_NAMED = re.compile(r"(.+?)(:[^:/\\]+)?", re.DOTALL)


class Code:
    """Where this worker has the files that runs name. Each place is `FOLDER`, or `THEIRS=FOLDER`."""

    def __init__(self, places: Sequence[str] = ()) -> None:
        self._folders: list[Path] = []
        self._exact: dict[tuple[str, ...], Path] = {}
        for place in places:
            theirs, _, ours = ("", "", place) if os.path.isdir(place) else place.rpartition("=")
            if not ours or not os.path.isdir(folder := Path(os.path.abspath(os.path.expanduser(ours)))):
                raise UsageError(f"There is no folder {ours!r}. Give --code FOLDER, or --code THEIR_FOLDER=FOLDER.")
            if theirs:
                self._exact[_parts(theirs)] = folder
            else:
                self._folders.append(folder)
        self._all = [*self._folders, *self._exact.values()]

    def is_a_guess(self, path: str) -> bool:
        return bool(self._folders) and self._place_of(path) is None

    def moved(self, reference: Mapping[str, Any]) -> dict[str, Any]:
        here = dict(reference)
        if named := _NAMED.fullmatch(reference.get("agent") or ""):
            here["agent"] = self._file(named[1]) + (named[2] or "")
        if reference.get("tools"):
            here["tools"] = [self._file(path) for path in reference["tools"]]
        if reference.get("mcp"):
            here["mcp"] = [{**server, "cwd": self._folder(server["cwd"])} for server in reference["mcp"]]
        return here

    def _file(self, path: str) -> str:
        if found := self._find(path):
            return found
        if not self._all:
            raise UsageError(f"It has no {path}. If its copy is elsewhere, start it with: --code FOLDER")
        raise UsageError(f"It has nothing like {path} in {', '.join(map(str, self._all))}.")

    def _folder(self, path: str) -> str:
        return self._find(path) or str(self._all[0] if self._all else Path.cwd())

    def _find(self, path: str) -> str | None:
        """Where the path belongs, or failing a rule for it, its longest end that one of the folders has."""
        if not self._all:
            return path if os.path.exists(path) else None
        if ".." in (parts := _parts(path)):
            return None
        guesses = (folder.joinpath(*parts[start:]) for start in range(len(parts)) for folder in self._folders)
        place = self._place_of(path)
        return next((str(each) for each in ([place] if place else guesses) if os.path.exists(each)), None)

    def _place_of(self, path: str) -> Path | None:
        parts = _parts(path)
        for length in range(len(parts), -1, -1):
            if folder := self._exact.get(parts[:length]):
                return folder.joinpath(*parts[length:])
        return Path(path) if any(map(Path(path).is_relative_to, self._all)) else None


def _parts(path: str) -> tuple[str, ...]:
    """Of a path from any system. A drive's colon goes, or on Windows the path would escape its folder."""
    return tuple(part.removesuffix(":") for part in re.split(r"[/\\]", path) if part)


class Agents:
    """Builds each agent once. A failure is not remembered, so a file that arrives late is found."""

    def __init__(self, build: Build, code: Code) -> None:
        self._build, self._code = build, code
        self._built: dict[str, tuple[Agent, bool]] = {}
        self._importing = asyncio.Lock()
        self._stuck: dict[str, ThreadCall[tuple[Agent, bool]]] = {}

    async def of(
        self, row: RunRow, reference: Mapping[str, Any], before_import: Callable[[], Awaitable[None]] | None = None
    ) -> Agent:
        if not reference:
            raise UsageError("The run does not say where its agent is defined. Resume it with: --agent FILE.py:NAME")
        if reference.get("imported"):
            raise UsageError("The run comes from a file, so the code it names is not run. Resume it with --agent.")
        key = json.dumps(reference, sort_keys=True)
        if key not in self._built:
            async with self._importing:
                if key not in self._built:
                    if before_import:
                        await before_import()
                    self._built[key] = await self._in_time(key, reference)
        agent, is_a_guess = self._built[key] = self._built.pop(key)
        if len(self._built) > KEPT_AGENTS:
            del self._built[next(iter(self._built))]
        if is_a_guess and agent.name != row.agent:
            raise UsageError(
                f"What it found for {reference['agent']} is the agent {agent.name!r}, not {row.agent!r}. "
                "Say exactly where that is, with: --code THEIR_FOLDER=FOLDER"
            )
        return agent

    async def _in_time(self, key: str, reference: Mapping[str, Any]) -> tuple[Agent, bool]:
        """In a thread, since a slow import would stop the heartbeats. One that hangs must not hold up other agents."""
        stuck = self._stuck.pop(key, None)
        call = stuck or ThreadCall(functools.partial(self._new, reference))
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(0 if stuck else IMPORT_SECONDS):
                await call.result()
        if not call.outcome.done():
            self._stuck[key] = call
            raise UsageError(f"Importing it has taken over {IMPORT_SECONDS:g} s. Move the slow work into a tool.")
        return call.outcome.result()

    def _new(self, reference: Mapping[str, Any]) -> tuple[Agent, bool]:
        agent = self._build(self._code.moved(reference))
        agent.reference = dict(reference)  # the next worker may have the code at a third path
        return agent, bool(reference.get("agent")) and self._code.is_a_guess(reference["agent"])


def naming_models(top: Agent, recorded: str) -> overrides.Override:
    """Keeps the run's agents from falling back to the embedded model, even if the process that queued it did."""
    inherited = recorded if top.needs_model and top.model is None and recorded != "local" else ""

    def with_model(agent: Agent) -> Agent:
        if agent.model is not None or not agent.needs_model:
            return agent
        if not (model := configured_model(inherited)):
            raise UsageError(
                "It has no model. Set its STEPWELL_MODEL to PROVIDER:NAME, or to local for the embedded one."
            )
        return overrides.changed(agent, model=model)

    return with_model
