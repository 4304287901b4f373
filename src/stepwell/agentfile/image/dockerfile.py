"""The Dockerfile, from what an image needs."""

import json
import shlex
from dataclasses import dataclass, field
from urllib.parse import quote

FIRST_LINE = "# Written by stepwell build, which replaces this folder each time."
DEFAULT_BASE = "python:3.12-slim"
USER = "10001:10001"
DATA = "/data"
VARIABLES_LABEL, ENVIRONMENT_LABEL = "stepwell.variables", "stepwell.environment"
# The builder's package index and certificates, if it offers them. A secret mount leaves nothing in the image.
_WITH_NETWORK = (
    "RUN --mount=type=secret,id=network --mount=type=secret,id=ca \\\n"
    "    if [ -s /run/secrets/network ]; then . /run/secrets/network; fi \\\n"
)


@dataclass
class Recipe:
    base: str
    pip: list[str] = field(default_factory=list)
    apt: list[str] = field(default_factory=list)
    npm: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)
    extras: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)
    """The settings that the agent reads, which `run --image` passes on."""
    tool_files: list[str] = field(default_factory=list)
    serves: bool = False
    environment: str = ""


def dockerfile(recipe: Recipe) -> str:
    uid = USER.partition(":")[0]
    lines = [
        FIRST_LINE,
        f"FROM {recipe.base}",
        "USER root",
        f"RUN useradd --uid {uid} --user-group --home-dir {DATA} --no-create-home --no-log-init agent \\",
        f"    && install -d -o {uid} -g {uid} {DATA} {DATA}/workspace",
    ]
    if recipe.apt:
        install = f"DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends {_words(recipe.apt)}"
        lines.append(_step("apt-get update", install, "rm -rf /var/lib/apt/lists/*"))
    if recipe.npm:
        lines.append(_step(f"npm install --global --cache /tmp/npm {_words(recipe.npm)}", "rm -rf /tmp/npm"))
    lines += [
        "COPY wheels /opt/stepwell/wheels",
        "COPY requirements.txt /opt/stepwell/",
        _step(
            "cd /opt/stepwell",
            "python3 -m venv --system-site-packages venv",
            "venv/bin/pip install --quiet --no-cache-dir --disable-pip-version-check -r requirements.txt",
        ),
        "ENV PATH=/opt/stepwell/venv/bin:$PATH",
    ]
    if recipe.commands:
        lines += ["COPY install /opt/stepwell/install"]
        lines += [_step(f"bash -e /opt/stepwell/install/{number}.sh") for number, _ in enumerate(recipe.commands, 1)]
    lines += ["COPY app /app", "WORKDIR /app", "RUN chmod -R a+rX,go-w /app && chmod 1777 /app"]
    if recipe.tool_files:
        check = ["/opt/stepwell/venv/bin/python", "-B", "-m", "stepwell.agentfile.image.imports", *recipe.tool_files]
        lines.append(f"RUN {json.dumps(check)}")
    lines += [
        f"ENV HOME={DATA} STEPWELL_JOURNAL={DATA}/journal.db AGENTFILE_MEMORY_DIR={DATA} PYTHONUNBUFFERED=1",
        f'LABEL {VARIABLES_LABEL}="{" ".join(sorted(recipe.variables))}"',
        f'LABEL {ENVIRONMENT_LABEL}="{quote(recipe.environment)}"',
        f"VOLUME {DATA}",
        f"USER {USER}",
        'ENTRYPOINT ["stepwell"]',
        *(
            ["EXPOSE 8000", 'CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]']
            if recipe.serves
            else ['CMD ["chat"]']
        ),
    ]
    return "\n".join(lines) + "\n"


def _step(*commands: str) -> str:
    return _WITH_NETWORK + " \\\n".join(f"    && {command}" for command in commands)


def _words(names: list[str]) -> str:
    return shlex.join(dict.fromkeys(names))
