"""Readers that wait for a run's next event, on any event loop."""

import asyncio
import contextlib
import threading
from collections.abc import Iterator


class Waiters:
    def __init__(self) -> None:
        self._by_run: dict[str, dict[asyncio.Future[None], int]] = {}
        self._mutex = threading.RLock()

    @contextlib.contextmanager
    def watching(self, run_id: str, after: int) -> Iterator[asyncio.Future[None]]:
        """A future that ends when `tell` passes `after`. Look at the store only once inside, or a write can slip by."""
        woken = asyncio.get_running_loop().create_future()
        with self._mutex:
            self._by_run.setdefault(run_id, {})[woken] = after
        try:
            yield woken
        finally:
            with self._mutex:
                waiting = self._by_run.get(run_id, {})
                waiting.pop(woken, None)
                if not waiting:
                    self._by_run.pop(run_id, None)

    def tell(self, run_id: str, seq: int) -> None:
        """The run has reached `seq`. From any thread."""
        if run_id not in self._by_run:
            return
        with self._mutex:
            due = [woken for woken, after in self._by_run.get(run_id, {}).items() if seq > after]
        for woken in due:
            with contextlib.suppress(RuntimeError):  # its loop has closed
                woken.get_loop().call_soon_threadsafe(_wake, woken)

    def run_ids(self) -> list[str]:
        with self._mutex:
            return list(self._by_run)


def _wake(woken: asyncio.Future[None]) -> None:
    if not woken.done():
        woken.set_result(None)
