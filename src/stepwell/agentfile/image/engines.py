"""docker, podman and buildah: finding one that works, and building and running with it."""

import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from stepwell.agentfile.image.dockerfile import DATA
from stepwell.agentfile.image.network import lent_secrets
from stepwell.errors import StepwellError, UsageError

ENGINES = ("docker", "podman", "buildah")
PROBE_SECONDS = 60


@dataclass
class Container:
    """What one run of an image is given."""

    words: Sequence[str]
    variables: Sequence[str] = ()
    """Names only, so that no command line holds a key. The values are this process's."""
    mounts: list[str] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)
    host_network: bool = False


@dataclass(frozen=True)
class Engine:
    name: str
    options: tuple[str, ...] = ()
    isolation: tuple[str, ...] = ()

    @property
    def _program(self) -> list[str]:
        return [shutil.which(self.name) or self.name, *self.options]

    def works(self) -> bool:
        return bool(shutil.which(self.name)) and self._ask("info") is not None

    def labels(self, image: str) -> dict[str, str] | None:
        """None if it lacks the image. Nothing is pulled."""
        if (text := self._ask("inspect", "--type", "image", image)) is None:
            return None
        described = json.loads(text)
        config = described["OCIv1"]["config"] if self.name == "buildah" else described[0]["Config"]
        return dict(config.get("Labels") or {})

    def build(self, context: Path, image: str) -> None:
        with lent_secrets() as secrets:
            command = [*self._program, "build", *self.isolation, *secrets, "--tag", image, str(context)]
            environment = os.environ | {"DOCKER_BUILDKIT": "1"}
            if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, env=environment).returncode:
                raise StepwellError(
                    f"{self.name} could not build {image}, and says why above. The context is {context}"
                )

    def push(self, image: str) -> None:
        if subprocess.run([*self._program, "push", image], stdout=sys.stderr).returncode:
            raise StepwellError(f"{self.name} could not push {image}. Name your registry in --tag, and log in to it.")

    def data_mount(self, image: str) -> str:
        """The same for every tag of an image, so that its runs outlast a new build."""
        name = re.sub(r"[^\w.-]+", "-", re.sub(r"^localhost/|(:[^/]*|@.*)$", "", image))
        if self.name != "buildah":
            return f"{name}-data:{DATA}"
        (folder := Path(".stepwell", "volumes", name).absolute()).mkdir(parents=True, exist_ok=True)
        return f"{folder}:{DATA}:U"

    def run(self, image: str, container: Container) -> int:
        options = [word for mount in container.mounts for word in ("--volume", mount)]
        options += ["--network", "host"] * container.host_network
        terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
        if self.name != "buildah":
            options[:0] = [word for name in container.variables for word in ("--env", name)]
            options += ["--rm", "--interactive", *["--tty"] * terminal, *container.limits]
            return _in_foreground([*self._program, "run", *options, image, *container.words])
        with self._working_container(image, container.limits) as name, _handed_over(container.variables) as folder:
            options += [*self.isolation, f"--terminal={str(terminal).lower()}", "--volume", f"{folder}:/run/handover"]
            start = ["sh", "-c", '. /run/handover/env && rm -f /run/handover/env && exec stepwell "$@"', "sh"]
            return _in_foreground([*self._program, "run", *options, name, "--", *start, *container.words])

    @contextlib.contextmanager
    def _working_container(self, image: str, limits: Sequence[str]) -> Iterator[str]:
        made = subprocess.run([*self._program, "from", "--pull-never", *limits, image], capture_output=True, text=True)
        if made.returncode:
            raise StepwellError(f"buildah cannot start {image}: {made.stderr.strip()}")
        try:
            yield made.stdout.strip()
        finally:
            subprocess.run([*self._program, "rm", made.stdout.strip()], capture_output=True)

    def _ask(self, *words: str) -> bytes | None:
        try:
            command = [*self._program, *words]
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=PROBE_SECONDS)
        except (OSError, subprocess.TimeoutExpired):
            return None
        return None if done.returncode else done.stdout


def working_engines(wanted: str | None = None) -> Iterator[Engine]:
    if wanted and wanted not in ENGINES:
        raise UsageError(f"There is no engine {wanted!r}. Choose one of: {', '.join(ENGINES)}.")
    chroot = ("--isolation", "chroot")
    has_runtime = any(map(shutil.which, ("crun", "runc"))) or "BUILDAH_ISOLATION" in os.environ
    candidates = [
        Engine("docker"),
        Engine("podman"),
        Engine("buildah", isolation=() if has_runtime else chroot),
        Engine("buildah", ("--storage-driver", "vfs"), chroot),  # what works inside another container
    ]
    return (each for each in candidates if wanted in (None, each.name) and each.works())


def engine_with(image: str, wanted: str | None = None) -> Engine | None:
    return next((each for each in working_engines(wanted) if each.labels(image) is not None), None)


def engine_for_building(base: str, wanted: str | None = None) -> Engine | None:
    """A base that is in no registry decides it."""
    is_local = base.startswith("localhost/")
    return (engine_with(base, wanted) if is_local else None) or next(working_engines(wanted), None)


@contextlib.contextmanager
def _handed_over(variables: Sequence[str]) -> Iterator[Path]:
    """Older buildahs take a value only on the command line, which anyone can read. The container deletes this file."""
    with tempfile.TemporaryDirectory() as private:
        (folder := Path(private, "handover")).mkdir()
        lines = "".join(f"export {name}={shlex.quote(os.environ[name])}\n" for name in variables if name.isidentifier())
        (folder / "env").write_bytes(os.fsencode(lines))
        (folder / "env").chmod(0o644)
        folder.chmod(0o777)
        yield folder


def _in_foreground(command: list[str]) -> int:
    with subprocess.Popen(command) as process:
        before = signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        try:
            while True:
                with contextlib.suppress(KeyboardInterrupt):  # the engine got it too, and is left to finish
                    code = process.wait()
                    return code if code >= 0 else 128 - code
        finally:
            signal.signal(signal.SIGTERM, before)
