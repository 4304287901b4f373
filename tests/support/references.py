"""Writes docs/cli.md from the commands' own help, and docs/settings.md from the list of settings."""

import os

from stepwell.cli.main import VERBS
from stepwell.known_settings import KNOWN
from tests.support.processes import stepwell
from tests.support.shared import ROOT

PAGE = ROOT / "docs/cli.md"
INTRODUCTION = """# Command line

Answers go to stdout and progress to stderr. A terminal sees the answer as it is written. A pipe gets it once it
is whole, since a reply that breaks off could not be taken back. Piped input, up to 32 MB, is added to the prompt.

The exit code is 0 for finished, 1 for failed, 2 for wrong usage, 3 for paused and 130 for cancelled, even if
the reader of a pipe leaves early. On a terminal, a call that needs approval asks for it. Elsewhere the run pauses,
and prints the command that continues it.
"""


SETTINGS_PAGE = ROOT / "docs/settings.md"
SETTINGS_INTRODUCTION = """# Settings

A setting is read from the environment, or else from `.env` in the working folder, when it is needed. A blank one counts
as not set. Arguments and flags beat both. `.env_template` has the common ones, ready to copy.
"""


def render_settings():
    tables = [
        f"## {topic}\n\n| Setting | Default | Is |\n|---|---|---|\n"
        + "".join(f"| `{name}` | {default} | {meaning} |\n" for name, (default, meaning) in known.items())
        for topic, known in KNOWN.items()
    ]
    return "\n".join([SETTINGS_INTRODUCTION, *tables])


def render():
    sections = [
        f"## {verb}\n\n```text\n{stepwell(verb, '--help', env=os.environ | {'COLUMNS': '110'}).stdout}```\n"
        for verb in VERBS
    ]
    return "\n".join([INTRODUCTION, *sections])


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
    SETTINGS_PAGE.write_text(render_settings(), encoding="utf-8")
