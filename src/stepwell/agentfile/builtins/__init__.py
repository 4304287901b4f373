"""The tools that an agentfile gets by name."""

from pathlib import Path

from stepwell import settings
from stepwell.agentfile.finding import NAMES
from stepwell.agentfile.format import ToolEntry
from stepwell.agentfile.problems import Key
from stepwell.agentfile.reading import Agentfile
from stepwell.agentfile.servers import USUAL_NAMES, config_path
from stepwell.agentfile.skills import skill_files
from stepwell.errors import UsageError
from stepwell.tools.tool import AnyTool, Tool


def tools_for(file: Agentfile, key: str, at: Key, entry: ToolEntry) -> list[AnyTool]:
    if entry.target == "bash":
        from stepwell.agentfile.builtins.bash import bash_tool

        asks = file.governance(key)[1].human_approval.enabled if entry.approval is None else entry.approval
        if not asks and entry.approval is None:
            cure = "Run it in an image, or confirm it: {source: bash, approval: false}"
            file.report.warn(at, "human_approval is off, so bash runs on this machine unasked.", cure)
        return [bash_tool(_workspace(file, key), file.runtime(key).tool_timeout, entry.env, approval=asks)]
    if entry.target == "filesystem":
        from stepwell.agentfile.builtins.filesystem import Workspace

        secret = [config_path(file), *map(file.place, USUAL_NAMES)]
        return Workspace(_workspace(file, key), [*_definition(file), _notes_path(file)], secret).tools()
    if entry.target == "memory":
        from stepwell.agentfile.builtins.memory import Notes

        return Notes(_notes_path(file), key).tools()
    return [Tool(ask_user, external=True, effect="read")]


def ask_user(question: str) -> None:
    """Ask the user, and wait for the answer. Use it only when you cannot go on without one.

    Args:
        question: One clear question.
    """


def _notes_path(file: Agentfile) -> Path:
    folder = settings.get("AGENTFILE_MEMORY_DIR") or file.path.parent / ".stepwell"
    return Path(folder).expanduser().absolute() / "memory.db"


def _workspace(file: Agentfile, key: str) -> Path:
    folder = file.place(file.agents[key].workspace or ".")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"The workspace {folder} is not a folder. Give a folder.")
    return folder


def _definition(file: Agentfile) -> list[Path]:
    """The files that say what the agents may do, and those that the next run would read in their place."""
    sources = [entry for key in file.agents for _, entry in file.tools(key) if entry.kind == "file"]
    skills = [path for key in file.agents for _, path in skill_files(file, key)]
    return [file.path, *map(file.place, NAMES), *skills, *(file.place(entry.target) for entry in sources)]
