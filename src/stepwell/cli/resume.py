"""
examples:
  stepwell resume last
  stepwell resume 3f2a --approve --arguments '{"amount": 5}'
  stepwell resume 3f2a --deny --reason "Over the limit"
  stepwell resume 3f2a --result '"Refunded."'
  stepwell resume --all     # from cron: every run whose process died, or whose sleep or wait is over

The agent is built again from the files and flags that the run recorded. Flags given here replace those.
"""

import argparse
import asyncio
from collections.abc import Sequence

from stepwell.agent.agent import Agent
from stepwell.agent.recorder import holding
from stepwell.agent.run import Run
from stepwell.agent.runner import configured_runner
from stepwell.agent.waiting import waiting_calls
from stepwell.cli.agent_options import add_agent_options, build_agent, reference_from
from stepwell.cli.asking import json_object, json_value, user
from stepwell.cli.driving import drive_and_report
from stepwell.cli.journal_options import add_journal_options
from stepwell.cli.live import LivePrinter, reserved_stdout
from stepwell.cli.sources import recorded_run
from stepwell.cli.wording import signature
from stepwell.errors import UsageError
from stepwell.events import Decision, Pending
from stepwell.fleet.remote import RemoteAgent
from stepwell.journal.location import open_journal
from stepwell.journal.lookups import driving_run, reference_of
from stepwell.journal.store import RunRow, find_run


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", nargs="?", help="an id, a unique prefix of one, or last")
    parser.add_argument("--all", action="store_true", help="every run that is due, or whose process died")
    add_journal_options(parser)
    group = parser.add_argument_group("the waiting call")
    verdict = group.add_mutually_exclusive_group()
    verdict.add_argument("--approve", action="store_true", help="let it run")
    verdict.add_argument("--deny", action="store_true", help="do not run it")
    verdict.add_argument("--retry", action="store_true", help="its outcome is unknown: run it again")
    verdict.add_argument("--result", metavar="JSON", help="do not run it; this is its result")
    group.add_argument("--arguments", metavar="JSON", help="with --approve: the arguments to change")
    group.add_argument(
        "--without", metavar="NAME", action="append", default=[], help="with --approve: drop an argument"
    )
    group.add_argument("--reason", metavar="TEXT", help="with --deny: what the model is told")
    group.add_argument("--call", metavar="ID", action="append", default=[], help="which of several; repeatable")
    add_agent_options(parser)


def execute(options: argparse.Namespace) -> int:
    deciding = options.approve or options.deny or options.retry or options.result is not None
    if (options.arguments is not None or options.without) and not options.approve:
        raise UsageError("--arguments and --without go with --approve.")
    if options.reason is not None and not options.deny:
        raise UsageError("--reason goes with --deny.")
    if options.call and not deciding:
        raise UsageError("--call goes with --approve, --deny, --retry or --result.")
    if options.all:
        if options.run or deciding or _has_agent_flags(options):
            raise UsageError(
                "--all goes on with each run as it was recorded. Leave out RUN, decisions and agent flags."
            )
        from stepwell.cli.resume_all import resume_all

        return resume_all(options.journal, as_json=options.json)
    if not options.run:
        raise UsageError("Say which run: stepwell resume RUN (an id, or last), or stepwell resume --all")
    with reserved_stdout() as stdout:
        agent, row = asyncio.run(_agent_and_run(options))

        async def begin(printer: LivePrinter) -> Run:
            journal, decisions = agent.open_journal(), []
            if deciding:
                async with holding(journal, row.id):
                    waiting = await waiting_calls(journal, row.id)
                decisions = [_decision(call, options) for call in _chosen(waiting, options.call, row)]
            for event in await journal.events(row.id):
                printer.narrator.tell(event)
            return await agent.resume(row.id, *decisions, on_event=printer)

        return drive_and_report(agent, begin, stdout, as_json=options.json)


def _has_agent_flags(options: argparse.Namespace) -> bool:
    return any(value is not None for value in reference_from(options, {}).values())


async def _agent_and_run(options: argparse.Namespace) -> tuple[Agent, RunRow]:
    if not configured_runner():
        return await recorded_run(options.run, options)
    if not _has_agent_flags(options):
        journal = open_journal(options.journal, create=False)
        row = await driving_run(journal, await find_run(journal, options.run))
        recorded = await reference_of(journal, row.id)
        if row.model and recorded and not recorded.get("imported"):
            return RemoteAgent(journal, row, recorded, lambda: build_agent(recorded)), row
    agent, row = await recorded_run(options.run, options)
    return RemoteAgent(agent.open_journal(), row, agent.reference, lambda: agent), row


def _chosen(waiting: Sequence[Pending], names: Sequence[str], row: RunRow) -> list[Pending]:
    if not waiting:
        raise UsageError(f"No call of run {row.id} waits for a decision; it is {row.status}. Resume it without one.")
    listed = "; ".join(f"{call.id} is {signature(call.name, call.arguments)[:100]}" for call in waiting)
    chosen = {}
    for name in names or [""]:
        matches = [call for call in waiting if call.id.startswith(name)]
        if len(matches) != 1:
            problem = "Several calls wait" if matches else f"No waiting call has the id {name}"
            raise UsageError(f"{problem}. Choose with --call ID: {listed}")
        chosen[matches[0].id] = matches[0]
    return list(chosen.values())


def _decision(call: Pending, options: argparse.Namespace) -> Decision:
    if options.approve:
        if unknown := set(options.without) - call.arguments.keys():
            raise UsageError(f"The call has no argument {min(unknown)!r}. It has: {', '.join(call.arguments)}.")
        edited = None if options.arguments is None else json_object(options.arguments)
        return call.approve(edited, without=options.without, by=user())
    if options.deny:
        return call.deny(options.reason or "", by=user())
    return call.retry(by=user()) if options.retry else call.result(json_value(options.result), by=user())
