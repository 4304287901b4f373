"""
examples:
  stepwell replay last
  stepwell replay refund.jsonl --agent shop.py
  stepwell replay last --real-tools

exit codes: 0 the same, 1 different, 2 wrong usage, 3 a real write waits for approval
"""

import argparse
import asyncio
import dataclasses
import json
from typing import TextIO

from stepwell.cli.agent_options import add_agent_options
from stepwell.cli.asking import ask_about, can_ask
from stepwell.cli.driving import summary
from stepwell.cli.journal_options import add_journal_options
from stepwell.cli.live import reserved_stdout
from stepwell.cli.main import FAILED, FINISHED, PAUSED
from stepwell.cli.sources import agent_of, run_or_recording, top_level
from stepwell.cli.terminal import note, put, safe
from stepwell.cli.wording import describe_wait
from stepwell.errors import UsageError
from stepwell.testing.recording import Recording
from stepwell.testing.replay import Replayed, replay


def configure(parser: argparse.ArgumentParser) -> None:
    add_journal_options(parser, takes_run=True)
    parser.add_argument("--real-tools", action="store_true", help="run the tools, and compare their results")
    parser.add_argument("--allow-writes", action="store_true", help="with --real-tools: run writes without asking")
    add_agent_options(parser)


def execute(options: argparse.Namespace) -> int:
    if options.allow_writes and not options.real_tools:
        raise UsageError("--allow-writes goes with --real-tools. Without that, no tool runs.")
    with reserved_stdout() as stdout:
        outcome = asyncio.run(_replay(options))
        _report(outcome, stdout, as_json=options.json)
    return PAUSED if outcome.waits else FINISHED if outcome.same else FAILED


async def _replay(options: argparse.Namespace) -> Replayed:
    journal, row = await run_or_recording(options.run, options.journal)
    row = await top_level(journal, row, options)
    return await replay(
        await agent_of(journal, row, options, needs_code=True),
        await Recording.of(journal, row.id),
        real_tools=options.real_tools,
        allow_writes=options.allow_writes,
        ask=ask_about if can_ask() and not options.json else None,
    )


def _report(outcome: Replayed, stdout: TextIO, *, as_json: bool) -> None:
    run, difference = outcome.run, outcome.difference
    if as_json:
        found = difference and dataclasses.asdict(difference) | {"diff": difference.diff}
        put(json.dumps(summary(run) | {"same": outcome.same, "difference": found}), stdout)
    elif difference:
        put(safe(str(difference)), stdout)
    elif outcome.same:
        extent = "" if run.status == "finished" else f", up to where the record ends ({run.status})"
        put(f"Run {run.id} replays the same{extent}.", stdout)
    if outcome.waits:
        note(describe_wait(run.pending[0]))
        if run.pending[0].reason == "approval":
            note("A replay is not stored. Run it on a terminal to be asked, or add: --allow-writes")
