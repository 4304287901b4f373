"""The parent: it forks workers, and kills each a random while after it has got going."""

import asyncio
import contextlib
import gc
import importlib
import multiprocessing
import os
import random
import signal
import socket
import sys
import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from multiprocessing.process import BaseProcess
from unittest import mock

from benchmarks.soak.board import Board
from benchmarks.soak.ledger import Ledger
from benchmarks.soak.worker import Jobs, Worker
from benchmarks.soak.world import World

WORKERS = 2
MOST_APPENDS = 40
JITTER = 0.02
PATIENCE = 180.0
"""Seconds in which a worker must do its share, which takes an idle machine well under one."""


class Stuck(Exception):
    """The soak cannot go on."""


@contextlib.contextmanager
def forked(work: Callable[[], object]) -> Iterator[BaseProcess]:
    process = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


def no_guard() -> contextlib.AbstractContextManager[object]:
    """A write that started and has no outcome is simply run again."""
    return mock.patch("stepwell.agent.decide._may_start_again", return_value=True)


class Victim:
    def __init__(self, work: Callable[[Board], None], chance: random.Random) -> None:
        self.board, self._stack = Board(), contextlib.ExitStack()
        self._appends, self._jitter = chance.randint(1, MOST_APPENDS), chance.uniform(0, JITTER)
        self._born, self._doomed_at = time.monotonic(), 0.0
        self._process = self._stack.enter_context(forked(lambda: work(self.board)))

    def is_due(self) -> bool:
        """Counting appends, and not time, keeps kills off start-up however slow the machine is."""
        now = time.monotonic()
        if not self._process.is_alive():
            raise Stuck(f"A worker ended by itself, with code {self._process.exitcode}.")
        if not self._doomed_at and self.board.appends >= self._appends:
            self._doomed_at = now + self._jitter
        if not self._doomed_at and now > self._born + PATIENCE:
            raise Stuck(f"A worker made only {self.board.appends} appends in {PATIENCE:g} s.")
        return 0 < self._doomed_at <= now

    def kill(self) -> bool:
        """Whether it was the kill that ended it."""
        self._stack.close()
        return self._process.exitcode == -signal.SIGKILL


class Soak:
    def __init__(self, jobs: Jobs, ledger: Ledger) -> None:
        self._jobs, self._ledger, self._url = jobs, ledger, ""
        self.kills = 0
        self.places: Counter[str] = Counter()

    def run(self, kills: int) -> None:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self._url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            with forked(lambda: World(self._ledger, self._jobs.seed).serve(listener)):
                _warm_up()
                try:
                    self._kill_workers(kills)
                    self._finish_up()
                except Stuck as error:
                    self._ledger.note("problems", str(error))

    def _kill_workers(self, kills: int) -> None:
        chance, victims = random.Random(self._jobs.seed), list[Victim]()
        try:
            while self.kills < kills:
                while len(victims) < min(WORKERS, kills - self.kills):
                    victims.append(Victim(lambda board: self._work(board, Worker.work_until_killed), chance))
                time.sleep(0.002)
                for victim in [victim for victim in victims if victim.is_due()]:
                    victims.remove(victim)
                    if victim.kill():
                        self.kills += 1
                        self.places.update(victim.board.places() or ["between"])
                        if self.kills % 100 == 0:
                            print(f"{self.kills:,} kills", file=sys.stderr, flush=True)
        finally:
            for victim in victims:
                victim.kill()

    def _finish_up(self) -> None:
        with forked(lambda: self._work(Board(), Worker.finish_up)) as last:
            last.join(PATIENCE)
            if last.exitcode != 0:
                raise Stuck("The last worker, which nobody killed, did not finish the open jobs.")

    def _work(self, board: Board, task: Callable[[Worker], object]) -> None:
        async def work() -> None:
            try:
                await task(Worker(self._jobs, self._url, self._ledger, board))
            except Exception:  # noqa: BLE001
                self._ledger.note("problems", traceback.format_exc())
                os._exit(1)  # at once: unwinding would record the other runs as cancelled

        threading.Thread(target=_end_with_parent, daemon=True).start()
        asyncio.run(work())


def _end_with_parent() -> None:
    multiprocessing.parent_process().join()
    os._exit(1)


def _warm_up() -> None:
    """Import once what every worker would. Nothing is run, since threads and connections do not survive a fork."""
    for name in ("stepwell.mcp.link", "stepwell.dialects.live", "httpcore2", "anyio._backends._asyncio", "jsonschema"):
        importlib.import_module(name)
    if "://" in os.environ["STEPWELL_JOURNAL"]:
        importlib.import_module("stepwell.journal.postgres.store")
    gc.freeze()
