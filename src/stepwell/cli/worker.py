"""
examples:
  STEPWELL_FLEET=localhost:7233 stepwell worker
  stepwell worker --code /app --concurrency 200 --rate 50

STEPWELL_FLEET is Temporal's address. Every process of a fleet needs the same one, and the same journal.
SIGTERM or Ctrl-C drains: runs finish their calls and go on elsewhere. A second one does not wait.
"""

import argparse
import asyncio
import contextlib
import faulthandler
import logging
import math
import signal
import time
import warnings
from typing import TYPE_CHECKING

from stepwell import settings
from stepwell.cli.journal_options import count
from stepwell.cli.main import FINISHED
from stepwell.cli.terminal import note
from stepwell.errors import UsageError, needs_extra

if TYPE_CHECKING:
    from stepwell.fleet.worker import Worker

CONCURRENCY = 100
HEARTBEAT_TIMEOUT = 30.0
DRAIN_SECONDS = 20.0


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--code",
        metavar="[THEIRS=]FOLDER",
        action="append",
        default=[],
        help="where the files that runs name are on this machine, if not at the same path; repeatable",
    )
    parser.add_argument(
        "--concurrency", metavar="N", type=count, help=f"the most runs that it drives at once (default {CONCURRENCY})"
    )
    parser.add_argument(
        "--rate", metavar="N", type=_amount, help="the most runs that the whole fleet starts or wakes in a second"
    )
    parser.add_argument(
        "--heartbeat-timeout",
        metavar="SECONDS",
        type=_amount,
        default=HEARTBEAT_TIMEOUT,
        help=f"how long a silent worker keeps its runs (default {HEARTBEAT_TIMEOUT:g})",
    )
    parser.add_argument(
        "--drain",
        metavar="SECONDS",
        type=_amount,
        default=DRAIN_SECONDS,
        help=f"how long calls may take to finish after SIGTERM (default {DRAIN_SECONDS:g})",
    )
    parser.add_argument("--journal", metavar="URL", help="instead of STEPWELL_JOURNAL")


def execute(options: argparse.Namespace) -> int:
    if options.concurrency == 0 or options.rate == 0:
        raise UsageError("With a --concurrency or a --rate of 0 no run would be driven. Give more.")
    if options.heartbeat_timeout < 1:
        raise UsageError("--heartbeat-timeout is under a second, which healthy workers would miss. Give 1 or more.")
    if not (address := settings.get("STEPWELL_FLEET")):
        raise UsageError("STEPWELL_FLEET is not set. Set it to Temporal's address, such as localhost:7233.")
    with needs_extra("temporal", "A worker"):
        from stepwell.fleet.connection import Fleet
        from stepwell.fleet.worker import Limits, Worker
    from stepwell.cli.agent_options import build_agent
    from stepwell.fleet.agents import Agents, Code
    from stepwell.journal.location import journal_path, open_journal

    limits = Limits(
        options.concurrency or settings.integer("STEPWELL_FLEET_CONCURRENCY", CONCURRENCY),
        options.rate or (settings.number("STEPWELL_FLEET_RATE", 10) if settings.get("STEPWELL_FLEET_RATE") else None),
        options.heartbeat_timeout,
        options.drain,
    )
    fleet, agents = Fleet.at(address), Agents(build_agent, Code(options.code))
    worker = Worker(fleet, open_journal(options.journal), agents, limits)
    ready = (
        f"Taking up to {limits.concurrency} runs at once from the queue {fleet.queue!r} at {fleet.address}. "
        f"The journal is {journal_path(options.journal)}"
    )
    asyncio.run(_work(worker, ready))
    return FINISHED


async def _work(worker: "Worker", ready: str) -> None:
    await worker.connect()
    _log_to_stderr()
    loop = asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        try:
            loop.add_signal_handler(number, worker.drain)
        except NotImplementedError:  # on Windows
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(worker.drain))
    note(ready)
    await worker.run()
    note("Drained.")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        try:
            note(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {self.format(record)}")
        except OSError:  # a log that has closed must not fail a run
            self.handleError(record)


def _log_to_stderr() -> None:
    log = logging.getLogger("stepwell")
    log.addHandler(_Notes())
    log.propagate = False
    with contextlib.suppress(OSError, RuntimeError):  # stderr is not a file
        faulthandler.enable()  # so that a crash in a native library names the line that called it
    logging.getLogger("stepwell.fleet").setLevel(logging.INFO)
    logging.getLogger("temporalio.activity").setLevel(logging.ERROR)  # it would repeat each failure, with a traceback
    warnings.filterwarnings("ignore", "Cannot find activity to cancel")  # a look that timed out has ended since


def _amount(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1e6:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to a million")
    return value
