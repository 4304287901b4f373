"""A real Temporal on loopback, and workers as processes of their own."""

import atexit
import contextlib
import functools
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests.support.processes import STEPWELL, wait_until

MISSING = "temporal is not on PATH"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Temporal:
    """The development server. With `database` it keeps its state through `stop` and `start`."""

    def __init__(self, database=None):
        self.port, self.process = free_port(), None
        self.address = f"127.0.0.1:{self.port}"
        self._options = ["--db-filename", str(database)] if database else []

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        command = ["temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", str(self.port)]
        command += ["--namespace", "other", "--log-level", "never", *self._options]
        with tempfile.NamedTemporaryFile() as log:
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            try:
                wait_until(
                    lambda: (
                        self.process.poll() is not None
                        or self.address in Path(log.name).read_text()
                        or f"localhost:{self.port}" in Path(log.name).read_text()
                    ),
                    120,
                )
                assert self.process.poll() is None, Path(log.name).read_text()
            except BaseException:
                self.stop()
                raise

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None


@functools.cache
def shared_temporal():
    """One server for this process. Start your own to stop it."""
    if not shutil.which("temporal"):
        pytest.skip(MISSING)
    server = Temporal().__enter__()
    atexit.register(server.__exit__)
    return server


class WorkerProcess(subprocess.Popen):
    def __init__(self, words, environment, log):
        self._log = log
        with log.open("wb") as file:
            command = [*STEPWELL, "worker", *map(str, words)]
            super().__init__(
                command, env=environment, cwd=log.parent, stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )

    @property
    def said(self):
        return self._log.read_text()

    def ready(self):
        wait_until(lambda: "Taking up to" in self.said or self.poll() is not None, 120)
        assert self.poll() is None, self.said
        return self


class Workers:
    """A queue of its own. `settings` is what every process of this fleet needs."""

    def __init__(self, temporal, journal, folder, **settings):
        self.queue = f"test-{time.time_ns()}"
        self.settings = {
            "STEPWELL_FLEET": temporal.address,
            "STEPWELL_FLEET_QUEUE": self.queue,
            "STEPWELL_JOURNAL": str(journal),
            **settings,
        }
        self.started = []
        self.folder = Path(folder).resolve()
        self.folder.mkdir(exist_ok=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for worker in self.started:
            with contextlib.suppress(OSError):
                worker.kill()
            worker.wait()

    def start(self, *words, **settings):
        log = self.folder / f"worker-{len(self.started)}.log"
        self.started.append(WorkerProcess(words, os.environ | self.settings | settings, log))
        return self.started[-1]
