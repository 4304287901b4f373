"""An agent's instructions: its metadata, then its skills."""

import re
from pathlib import Path

import yaml

from stepwell import settings
from stepwell.agentfile.problems import Key
from stepwell.agentfile.reading import Agentfile, is_placeholder

MAX_SKILL_BYTES = 1 << 20
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)


def system_prompt(role: str = "", goal: str = "", instructions: str = "", constraints: list[str] | None = None) -> str:
    parts = [
        role.strip() and f"You are a {role.strip()}.",
        goal.strip() and f"Goal: {goal.strip()}",
        instructions.strip() and f"Instructions:\n{instructions.strip()}",
        "\n- ".join(["Constraints:", *map(str.strip, constraints)]) if constraints else "",
    ]
    return "\n\n".join(filter(None, parts))


def instructions_of(file: Agentfile, key: str) -> str:
    about = file.agents[key].metadata
    prompt = system_prompt(about.role, about.goal, about.instructions, about.constraints)
    return "\n\n".join(filter(None, [prompt, *(_skill(file, at, path) for at, path in skill_files(file, key))]))


def skill_files(file: Agentfile, key: str) -> list[tuple[Key, Path]]:
    found: list[tuple[Key, Path]] = []
    for index, skill in enumerate(file.agents[key].skills):
        at = ("agents", key, "skills", index)
        if "://" not in skill.source:
            path = file.place(skill.source)
            if path.is_dir():
                path = next((each for each in path.iterdir() if each.name.lower() == "skill.md"), path / "SKILL.md")
            found.append((at, path))
        elif not is_placeholder(skill.source):
            cure = "Save its SKILL.md beside the agentfile, and give that path."
            file.report.warn(at, f"Stepwell does not download skills, so the agent lacks {skill.source}.", cure)
    return found


def _skill(file: Agentfile, at: Key, path: Path) -> str:
    try:
        with path.open("rb") as opened:
            data = opened.read(MAX_SKILL_BYTES + 1)
    except OSError as error:
        file.report.error(at, f"Cannot read {path}: {error.strerror}.", "Give a Markdown file, or a folder with one.")
        return ""
    text = re.sub(r"\r\n?", "\n", settings.decode_text(data)).removesuffix("\x1a")
    if len(data) > MAX_SKILL_BYTES or "\0" in text:
        file.report.error(at, f"{path.name} is not text of up to 1 MB.", "Let the agent read it with filesystem.")
        return ""
    about = {}
    if front := _FRONT_MATTER.match(text):
        try:
            about = dict(yaml.load(front[1], yaml.BaseLoader) or {})
        except (yaml.YAMLError, ValueError, TypeError, RecursionError):  # often a description with a colon in it
            about = dict(re.findall(r"^(name|description): *(.+)", front[1], re.MULTILINE))
        text = text[front.end() :] if about or not front[1].strip() else text
    if not text.strip():
        file.report.warn(at, f"{path.name} has no text.", "Write the playbook in it.")
    name = about.get("name") or (path.parent.name if path.name.lower() == "skill.md" else path.stem)
    parts = f"## Skill: {name}", about.get("description", ""), text
    return "\n\n".join(filter(None, (str(part).strip() for part in parts)))
