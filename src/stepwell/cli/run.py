"""
examples:
  stepwell run "What is 17 * 23?" --tools tools.py
  git diff | stepwell run "Write a commit message" --model openai:gpt-4o
  stepwell run --continue "Shorter, please"
  stepwell run "Where is order 7?" --agent agentfile.yaml --environment prod
  stepwell run --image stepwell/shop "Where is order 7?"

exit codes: 0 finished, 1 failed, 2 wrong usage, 3 paused, 130 cancelled
"""

import argparse
import asyncio
import os
import select
import stat
import sys
from typing import Any

from stepwell import settings
from stepwell.cli.agent_options import add_agent_options, build_agent, reference_from
from stepwell.cli.driving import drive_and_report
from stepwell.cli.journal_options import add_journal_options
from stepwell.cli.live import reserved_stdout
from stepwell.cli.sources import recorded_run
from stepwell.cli.terminal import note
from stepwell.errors import UsageError

MAX_PIPED_BYTES = 32 << 20
_QUIET_WAIT = 2.0


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("prompt", metavar="PROMPT", nargs="?", default="", help="piped input is added to it")
    parser.add_argument("-c", "--continue", dest="go_on", action="store_true", help="continue the last conversation")
    parser.add_argument("--conversation", metavar="RUN", help="continue the conversation that RUN belongs to")
    parser.add_argument("--file", metavar="F", action="append", default=[], help="attach a file; repeatable")
    add_agent_options(parser)
    add_journal_options(parser)
    group = parser.add_argument_group("in a container")
    group.add_argument("--image", metavar="IMAGE", help="run an image that stepwell build made")
    group.add_argument(
        "--env", metavar="NAME[=VALUE]", action="append", default=[], help="pass one more variable; repeatable"
    )
    group.add_argument("--engine", choices=("docker", "podman", "buildah"), help="default: the one that has the image")
    group.add_argument("--exec", nargs=argparse.REMAINDER, help="run this stepwell command in it instead; comes last")


def execute(options: argparse.Namespace) -> int:
    if options.image:
        from stepwell.cli.in_image import run_in_image

        return run_in_image(options)
    if options.env or options.engine or options.exec is not None:
        raise UsageError("--env, --engine and --exec go with --image. For an agentfile's, use --environment.")
    with reserved_stdout() as stdout:
        run_options: dict[str, Any] = {"files": options.file}
        if options.go_on or options.conversation:
            agent, row = asyncio.run(recorded_run(options.conversation or "last", options, needs_code=True))
            run_options |= {"conversation": row.conversation, "owner": row.owner}
        else:
            agent = build_agent(reference_from(options))
            agent.journal = options.journal or agent.journal
            if thread := settings.get("AGENTFILE_THREAD_ID"):
                run_options["conversation"] = thread
        given = "" if options.prompt == "-" else options.prompt
        prompt = "\n\n".join(filter(None, (given, _piped(needed=not given and agent.needs_model))))
        if not prompt.strip() and not options.file and agent.needs_model:
            raise UsageError('There is no prompt. Write stepwell run "your question", or pipe one in.')
        return drive_and_report(
            agent, lambda printer: agent.run(prompt, on_event=printer, **run_options), stdout, as_json=options.json
        )


def _piped(*, needed: bool) -> str:
    if sys.stdin is None or sys.stdin.isatty():
        return ""
    if sys.platform != "win32" and not select.select([sys.stdin], [], [], _QUIET_WAIT)[0]:
        if stat.S_ISSOCK(os.fstat(0).st_mode) and not needed:
            return ""  # what ssh and some job runners leave open, with nothing to come
        note("Waiting for piped input. If none is coming, add: </dev/null")
    data = sys.stdin.buffer.read(MAX_PIPED_BYTES + 1)
    if len(data) > MAX_PIPED_BYTES:
        raise UsageError(f"The piped input is over {MAX_PIPED_BYTES >> 20} MB. Save it, and attach it with --file.")
    text = settings.decode_text(data)
    if "\0" in text:
        raise UsageError("The piped input is not text. Save it, and attach it with --file.")
    return text.replace("\r\n", "\n").strip("\n")
