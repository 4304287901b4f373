"""`stepwell run --image`: the same command, inside a container."""

import argparse
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from stepwell import settings
from stepwell.agentfile.checks import MEMORY
from stepwell.agentfile.finding import find_in, locate
from stepwell.agentfile.image.dockerfile import ENVIRONMENT_LABEL, VARIABLES_LABEL
from stepwell.agentfile.image.engines import Container, Engine, engine_with
from stepwell.agentfile.providers import effective, model_name, variables_of
from stepwell.agentfile.reading import read_agentfile
from stepwell.agentfile.variables import OVERRIDES
from stepwell.cli.main import FAILED, PAUSED
from stepwell.cli.terminal import note
from stepwell.errors import UsageError

_ALWAYS = (
    *(f"AGENTFILE_{name.upper()}" for name in (*OVERRIDES, "system_prompt", "thread_id")),
    *("MODEL_TIMEOUT", "STEPWELL_MODEL_RETRIES", "STEPWELL_CONTEXT_WINDOW", "STEPWELL_TOKEN"),
)
_THE_IMAGES_OWN = ("PATH", "HOME", "USER", "PWD", "TMPDIR", "PYTHONPATH", "STEPWELL_JOURNAL", "AGENTFILE_MEMORY_DIR")
_LOOPBACK = re.compile(r"://([^/@]*@)?(localhost|127(\.\d+){3}|\[::1\])([:/]|$)")
_BYTES = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30}


def run_in_image(options: argparse.Namespace) -> int:
    if options.tools or options.mcp or options.journal:
        raise UsageError("An image has its own tools and journal. Leave out --tools, --mcp and --journal.")
    image = options.image
    engine = engine_with(image, options.engine or settings.get("STEPWELL_ENGINE"))
    if engine is None:
        raise UsageError(f"No container engine here has the image {image}. Pull it, or make it: stepwell build")
    labels = engine.labels(image) or {}
    environment = unquote(labels.get(ENVIRONMENT_LABEL, ""))
    if options.environment not in (None, environment):
        raise UsageError(f"{image} was not built for that. Use: stepwell build --environment {options.environment}")
    if options.exec is not None and (options.prompt or not options.exec):
        raise UsageError("--exec takes the place of the prompt, and comes last: --exec resume last --approve")
    container = Container(options.exec or [], mounts=[engine.data_mount(image)])
    container.words = options.exec or _run_words(options, container.mounts)
    container.variables = _variables(labels.get(VARIABLES_LABEL, "").split(), options)
    container.host_network = "serve" in container.words[:1] or any(
        _LOOPBACK.search(os.environ[name]) for name in container.variables
    )
    if options.agent or find_in():
        _add_resources(container, engine, options.agent, environment or None)
    if container.variables:
        note(f"Passing {', '.join(container.variables)} to {image}.")
    code = engine.run(image, container)
    if code in (PAUSED, FAILED) and container.words[0] in ("run", "resume", "chat"):
        note(f"To go on, put this in place of stepwell: stepwell run --image {shlex.quote(image)} --exec")
    return code


def _run_words(options: argparse.Namespace, mounts: list[str]) -> list[str]:
    named = ("model", "instructions", "dialect", "max_steps", "conversation")
    words = [f"--{name.replace('_', '-')}={getattr(options, name)}" for name in named if getattr(options, name)]
    if options.agent and (key := locate(options.agent)[1]):
        words.append(f"--agent=/app/agentfile.yaml:{key}")
    words += ["--continue"] * options.go_on + ["--json"] * options.json
    for number, given in enumerate(options.file, 1):
        if not (path := Path(given).expanduser().absolute()).is_file():
            raise UsageError(f"There is no file {given}. Correct --file.")
        mounts.append(_mount(path, inside := f"/files/{number}/{path.name}", read_only=True))
        words.append(f"--file={inside}")
    return ["run", *words, "--", options.prompt]


def _variables(declared: Sequence[str], options: argparse.Namespace) -> list[str]:
    """Those that are set, of what the image says it reads, what its model needs, and what was asked for."""
    asked = []
    for given in options.env:
        name, has_value, value = given.partition("=")
        if not name.isidentifier() or not (has_value or name in os.environ):
            raise UsageError(f"There is no variable {name!r} to pass. Set it, or write --env NAME=VALUE.")
        os.environ[name] = value if has_value else os.environ[name]
        asked.append(name)
    overriding = model_name(settings.get("AGENTFILE_PROVIDER") or "", settings.get("AGENTFILE_MODEL") or "")
    models = [options.model, overriding]
    if "STEPWELL_MODEL" in declared and not any(models):  # its agentfile names none
        os.environ["STEPWELL_MODEL"] = effective(None)
        models.append(os.environ["STEPWELL_MODEL"])
    names = [*declared, *(name for model in models if model for name in variables_of(model)), *_ALWAYS]
    return list(
        dict.fromkeys([*(each for each in names if os.environ.get(each) and each not in _THE_IMAGES_OWN), *asked])
    )


def _add_resources(container: Container, engine: Engine, named: str | None, environment: str | None) -> None:
    """From the agentfile here, and never from the image: an image must not choose what of this machine it sees."""
    path, key = locate(named)
    file = read_agentfile(path, environment)
    file.report.raise_for("error")
    key = file.entry(key)
    volumes = {each.container_path: each for member in file.team_of(key) for each in file.volumes(member)}
    for inside, volume in volumes.items():
        if not (place := file.place(volume.host_path)).exists():
            raise UsageError(f"There is no {place} to mount at {inside}. Make it, or correct host_path.")
        container.mounts.append(_mount(place, inside, read_only=volume.read_only))
        note(f"Mounting {place} at {inside}.")
    resources = file.agents[key].runtime.resources
    if resources.cpu:
        container.limits += ["--cpu-period", "100000", "--cpu-quota", str(int(resources.cpu * 100_000))]
    if resources.memory:
        if not (size := MEMORY.fullmatch(resources.memory)):
            raise UsageError(f"The memory limit {resources.memory!r} is not a size. Write it like 512Mi.")
        container.limits += ["--memory", str(int(float(size[1]) * _BYTES[(size[2] or "").lower()]))]
    if container.limits and engine.isolation:
        note("Warning: buildah's chroot cannot enforce resources.cpu and resources.memory. Use docker or podman.")


def _mount(place: Path, inside: str, *, read_only: bool) -> str:
    if ":" in str(place)[2:] + inside:
        raise UsageError(f"{place} cannot be mounted, since a path has a colon in it. Rename it.")
    return f"{place}:{inside}{':ro' * read_only}"
