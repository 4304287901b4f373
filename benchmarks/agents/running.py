"""Starting the scripted model, and the processes that are measured."""

import contextlib
import os
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import ROOT, peer_python

REQUIREMENTS = (
    *("pydantic-ai-slim[openai]==2.82.0", "agno==3.1.10", "openai-agents==0.28.0", "aiohttp==3.14.5", "dbos==3.9.0"),
    *("langchain==1.7.1", "langchain-openai==1.8.11", "langgraph==1.3.6", "langgraph-checkpoint-sqlite==3.1.2"),
)
_QUIET = {"AGNO_TELEMETRY": "false", "LANGSMITH_TRACING": "false", "OPENAI_AGENTS_DISABLE_TRACING": "1"}


class Measured(NamedTuple):
    printed: list[float]
    stored_bytes: int


def scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(dir=ROOT, prefix=".venv-scratch-")  # a real disk, unlike some /tmp


@contextlib.contextmanager
def scripted_model() -> Iterator[tuple[dict[str, str], dict[str, str]]]:
    """The settings that reach it in the clear, and over TLS."""
    with scratch() as folder:
        command = [sys.executable, "-m", "benchmarks.agents.server", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT) as server:
            try:
                clear, secure = ({"OPENAI_BASE_URL": server.stdout.readline().strip()} for _ in range(2))
                yield clear, secure | {"SSL_CERT_FILE": f"{folder}/ca.pem"}
            finally:
                server.terminate()


def environment(given: Mapping[str, str]) -> dict[str, str]:
    foreign = ("STEPWELL_", "OTEL_", "POSTGRES_URL", "SSL_CERT_", "REQUESTS_CA_", "CURL_CA_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    return kept | _QUIET | {"OPENAI_API_KEY": "none", "PYTHONPATH": str(ROOT), "no_proxy": "127.0.0.1"} | dict(given)


def measure(words: Sequence[str], settings: Mapping[str, str], *, ours: bool) -> Measured:
    """Runs `python -m WORDS` in an empty folder. Each store is checkpointed before it is weighed."""
    python = sys.executable if ours else peer_python("agents", REQUIREMENTS)
    with scratch() as folder:
        done = subprocess.run(
            [python, "-m", *words], cwd=folder, env=environment(settings), capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(f"{' '.join(words)} failed:\n{done.stderr[-3000:]}")
        stores = list(Path(folder).rglob("*.db"))
        for path in stores:
            with contextlib.closing(sqlite3.connect(path)) as store:
                store.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        printed = list(map(float, done.stdout.splitlines()[-1].split()))
        return Measured(printed, sum(path.stat().st_size for path in stores))
