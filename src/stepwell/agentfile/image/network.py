"""How this machine reaches package indexes, lent to a build for its duration."""

import ast
import contextlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from stepwell import settings

_PIP_OPTIONS = ("index-url", "extra-index-url", "trusted-host", "proxy", "timeout", "default-timeout", "retries")
_CA_VARIABLES = ("PIP_CERT", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")


@contextlib.contextmanager
def lent_secrets() -> Iterator[list[str]]:
    """The engine's options for the two secrets that the Dockerfile mounts."""
    pip = _pip_settings()
    variables = {_variable(name): _remote(pip[name]) for name in _PIP_OPTIONS if name in pip}
    variables["NPM_CONFIG_REGISTRY"] = settings.get("NPM_CONFIG_REGISTRY") or settings.get("npm_config_registry") or ""
    named = dict.fromkeys([pip.get("cert"), *map(settings.get, _CA_VARIABLES)])
    bundles = [Path(each).read_bytes() for each in named if each and os.path.isfile(each)]
    script = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items() if value)
    if bundles:  # added to the image's own, since they may hold only a company's certificate
        script += "trap 'rm -f /tmp/ca.pem' EXIT\n"
        script += "cat /run/secrets/ca /etc/ssl/certs/ca-certificates.crt >/tmp/ca.pem 2>/dev/null || true\n"
        script += "".join(f"export {name}=/tmp/ca.pem\n" for name in _CA_VARIABLES)
    with tempfile.TemporaryDirectory() as folder:
        options = []
        for name, data in (("network", script.encode()), ("ca", b"\n".join([*bundles, b""]))):
            if data:
                Path(folder, name).write_bytes(data)
                options += ["--secret", f"id={name},src={Path(folder, name)}"]
        yield options


def _pip_settings() -> dict[str, str]:
    found: dict[str, str] = {}
    for pip in ([sys.executable, "-m", "pip"], *([each] for each in [shutil.which("pip")] if each)):
        listed = subprocess.run([*pip, "config", "list"], capture_output=True, text=True, errors="replace")
        if listed.returncode == 0:
            for line in sorted(listed.stdout.splitlines()):  # so that `install` follows, and beats, `global`
                key, _, value = line.partition("=")
                if key.startswith(("global.", "install.")):
                    found[key.partition(".")[2]] = str(ast.literal_eval(value))
            break
    return found | {name: given for name in _PIP_OPTIONS if (given := settings.get(_variable(name)))}


def _variable(option: str) -> str:
    return "PIP_" + option.upper().replace("-", "_")


def _remote(value: str) -> str:
    """Without the folders of this machine, which a build cannot see."""
    return " ".join(word for word in value.split() if not word.startswith(("file:", "/")))
