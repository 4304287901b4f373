"""Finds the verb, runs it, and turns mistakes into one line and an exit code.

A verb is a module here with `configure(parser)` and `execute(options) -> exit code`.
Its docstring ends its `--help`, so that is where its examples go.
"""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from stepwell import __version__

TYPE_CHECKING = False  # importing `typing` would double the time of --help
if TYPE_CHECKING:
    from typing import NoReturn

FINISHED, FAILED, WRONG_USAGE, PAUSED, CANCELLED = 0, 1, 2, 3, 130

VERBS = {
    "run": "run an agent on a prompt",
    "chat": "talk to an agent in the terminal",
    "resume": "go on with a run that paused, failed or was interrupted",
    "cancel": "stop a run, whichever process drives it",
    "runs": "list the runs in the journal",
    "show": "print a run, event by event",
    "view": "open the runs in a web page",
    "replay": "run today's code against a run's recorded replies",
    "fork": "branch off a run at any event",
    "diff": "show where two runs part",
    "export": "write a run to a file, or as a test",
    "import": "add an exported run to the journal",
    "read": "print what a model would see of a file",
    "eval": "score an agent on data sets, with error bars",
    "doctor": "find out why models misuse tools",
    "serve": "offer an agent over HTTP, A2A, MCP or a chat page",
    "worker": "drive runs as one of a fleet",
    "db": "upgrade, copy or prune a journal",
    "init": "write a new project",
    "validate": "check an agentfile",
    "build": "make a container image of an agentfile",
    "grade": "try a grader on one response or on a CSV of them",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> "NoReturn":
        import re

        from stepwell.cli.terminal import one_line

        message = re.sub(r"(://[^:/\s]*):\S*@", r"\1@", message)  # a misplaced URL may hold a password
        self.exit(WRONG_USAGE, f"stepwell: {one_line(message)}. See: {self.prog} --help\n")


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or words[0] in ("-h", "--help", "help"):
        print(_overview())
        return FINISHED
    if words[0] == "--version":
        print(f"stepwell {__version__}")
        return FINISHED
    if words[0] not in VERBS:
        _Parser("stepwell").error(f"there is no command {words[0]!r}; the commands are {', '.join(VERBS)}")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    return _run_verb(words[0], words[1:])


def _overview() -> str:
    verbs = "\n".join(f"  {verb:8} {summary}" for verb, summary in VERBS.items())
    return (
        "usage: stepwell COMMAND [options]\n\nLLM agents whose every run is a journal.\n\n"
        f"{verbs}\n\nstepwell COMMAND --help shows a command's options and examples."
    )


def _run_verb(verb: str, words: list[str]) -> int:
    from stepwell import settings
    from stepwell.cli.terminal import note
    from stepwell.errors import StepwellError, UsageError
    from stepwell.known_settings import misspelled

    try:
        module = importlib.import_module("stepwell.cli." + ("import_" if verb == "import" else verb))
        parser = _Parser(
            f"stepwell {verb}",
            description=VERBS[verb],
            epilog=module.__doc__,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,  # an abbreviation that works today would break when a flag is added
        )
        module.configure(parser)
        options = parser.parse_args(words)
        settings.export_env_file()
        for name, meant in misspelled(os.environ).items():
            note(f"stepwell: {name} is not a setting, and is ignored. Did you mean {meant}?")
        return int(module.execute(options))
    except StepwellError as error:
        note(f"stepwell: {error}")
        return WRONG_USAGE if isinstance(error, UsageError) else FAILED
    except KeyboardInterrupt:
        return CANCELLED
    except BrokenPipeError:
        # The reader has left, as `head` does. Without this Python complains again while exiting.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FINISHED
