"""
examples:
  stepwell init shop
  stepwell init --model anthropic:claude-sonnet-4-6

It writes an agentfile, a tool, a replay test and an eval, and replaces nothing.
"""

import argparse
import os
import re
import shlex
from pathlib import Path

from stepwell.agentfile.finding import NAMES, shown
from stepwell.agentfile.scaffold import QUESTION, write_project
from stepwell.cli.main import FINISHED
from stepwell.cli.terminal import answer, note, print_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", nargs="?", default=".", help="where (default: here)")
    parser.add_argument("--name", help="the agent's name (default: the folder's)")
    parser.add_argument("--model", metavar="M", help="provider:name, or local (default: left to the settings)")
    parser.add_argument("--json", action="store_true", help="print JSON")


def execute(options: argparse.Namespace) -> int:
    path = Path(os.path.abspath(os.path.expanduser(options.folder)))
    path = path if path.suffix in (".yaml", ".yml") else path / NAMES[0]
    name = options.name or re.sub(r"\W+", "-", path.parent.name).strip("-") or "agent"
    written = [shown(each) for each in write_project(path, name, options.model)]
    if options.json:
        print_json({"files": written})
        return FINISHED
    answer("\n".join(written))
    steps = [] if path.parent == Path.cwd() else [f"cd {shlex.quote(shown(path.parent))}"]
    which = "" if path.name in NAMES else f" --agent {shlex.quote(path.name)}"
    steps += [f'stepwell run "{QUESTION}"{which}', "pytest", "stepwell eval"]
    note("\nNext:\n" + "\n".join(f"  {step}" for step in steps))
    return FINISHED
