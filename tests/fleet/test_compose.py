"""There is no container engine here, so the file is checked by Compose, and its commands are run as processes."""

import json
import os
import re
import shutil
import socket
import subprocess
import urllib.request
from pathlib import Path

import psycopg
import pytest

from tests.fleet.helpers import obey, plan
from tests.support.postgres import Postgres, shared_postgres
from tests.support.processes import STEPWELL, wait_until
from tests.support.temporal import Temporal, free_port

DEPLOY = Path(__file__).parents[2] / "deploy"
SECRETS = {
    "POSTGRES_PASSWORD": "one",
    "JOURNAL_PASSWORD": "it's/a@b:c",
    "TEMPORAL_PASSWORD": "three",
    "STEPWELL_TOKEN": "0123456789abcdef" * 2,
}


def config(without=None):
    if not shutil.which("docker-compose"):
        pytest.skip("docker-compose is not on PATH")
    settings = {**os.environ, **SECRETS, "STEPWELL_MODEL": "openai:test"}
    settings.pop(without, None)
    command = ["docker-compose", "--file", DEPLOY / "compose.yaml", "--env-file", os.devnull, "config", "--format=json"]
    return subprocess.run(command, env=settings, capture_output=True, text=True)


def services():
    done = config()
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


def test_only_the_server_is_published_and_every_file_exists():
    found = services()
    assert [(name, port["host_ip"]) for name in found for port in found[name].get("ports", ())] == [
        ("server", "127.0.0.1")
    ]
    assert found["worker"]["deploy"]["replicas"] == 3
    for service in found.values():
        assert "build" in service or re.fullmatch(r"([a-z]+/)?[a-z-]+:[\d.]+", service["image"])
        assert all(Path(each["source"]).exists() for each in service.get("volumes", ()) if each["type"] == "bind")


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(secret):
    done = config(without=secret)
    assert done.returncode != 0
    assert secret in done.stderr


@pytest.mark.slow
def test_its_commands_make_a_fleet_that_serves(server):
    shared_postgres()  # skips if there is none
    found, port, server.script = services(), free_port(), obey
    with Postgres() as postgres, Temporal() as temporal:
        here = {"postgres:5432": f"127.0.0.1:{postgres.port}", "temporal:7233": temporal.address}
        here |= {"0.0.0.0": "127.0.0.1", "8000": str(port), "/app": str(DEPLOY / "app"), "$$": "$"}

        def local(text):
            return re.sub("|".join(map(re.escape, here)), lambda match: here[match[0]], text)

        def start(name, program=STEPWELL, *words):
            settings = {key: local(value) for key, value in found[name]["environment"].items()}
            command = [*program, *(words or map(local, found[name]["command"]))]
            return subprocess.Popen(command, env=os.environ | settings, cwd=DEPLOY / "app")

        assert start("postgres", ["psql"], postgres.url(), "-vON_ERROR_STOP=1", "-f../databases.sql").wait() == 0
        with pytest.raises(psycopg.OperationalError, match="permission denied"):
            psycopg.connect(f"postgresql://temporal:three@127.0.0.1:{postgres.port}/stepwell")
        assert start("temporal-namespace", found["temporal-namespace"]["entrypoint"]).wait() == 0
        assert start("journal-schema").wait() == 0
        serving, working = start("server"), start("worker")
        try:
            wait_until(
                lambda: (
                    start("server", [STEPWELL[0]], "-c", local(found["server"]["healthcheck"]["test"][3])).wait() == 0
                ),
                120,
            )
            request = urllib.request.Request(
                f"http://127.0.0.1:{port}/v1/chat/completions",
                json.dumps(
                    {"model": "assistant", "messages": [{"role": "user", "content": plan(("host_name", {}))}]}
                ).encode(),
                {"Authorization": f"Bearer {SECRETS['STEPWELL_TOKEN']}", "Content-Type": "application/json"},
            )
            with urllib.request.urlopen(request, timeout=120) as response:
                assert json.load(response)["choices"][0]["message"]["content"] == socket.gethostname()
            listed = ["temporal", "workflow", "list", "--address", temporal.address]
            wait_until(lambda: b"StepwellRun" in subprocess.check_output(listed))
        finally:
            for process in (serving, working):
                process.terminate()
            assert [process.wait(120) for process in (serving, working)] == [0, 0]
