"""The embedded model, served by llama.cpp on a loopback port of this process."""

import asyncio
import atexit
import contextlib
import dataclasses
import functools
import importlib.util
import os
import secrets
import sys
import threading
import time
from typing import Any

from stepwell import settings
from stepwell.errors import ModelError, needs_extra
from stepwell.events import Emit, Reply
from stepwell.models.chat.model import ChatModel
from stepwell.models.local.weights import REPOSITORY, model_file
from stepwell.models.model import ModelSettings, Request
from stepwell.threads import ThreadCall

CONTEXT_WINDOW = 16_384
# A model this small can loop for ever when sampled, and is at its best when greedy.
DEFAULTS = ModelSettings(temperature=0.0, max_tokens=1024)

_starting = threading.Lock()
_exiting = threading.Event()
_in_flight: set[asyncio.Task[Any]] = set()
_running: list[tuple[Any, ChatModel]] = []


class LocalModel:
    name = "local"
    context_window = CONTEXT_WINDOW

    def __init__(self, *, announce: bool = False) -> None:
        # In a fleet a worker chooses the model, so this stand-in keeps quiet unless it is asked after all.
        self._stands_in = announce and bool(settings.get("STEPWELL_FLEET"))
        if not self._stands_in:
            _introduce(announce=announce)

    async def complete(self, request: Request, emit: Emit | None) -> Reply:
        if self._stands_in:
            _introduce(announce=True)
        task = asyncio.current_task()
        assert task is not None
        _in_flight.add(task)
        try:
            if _exiting.is_set():
                raise ModelError("The process is exiting.", "refused")
            served = _running[0][1] if _running else await ThreadCall(_start).result()
            return await served.complete(dataclasses.replace(request, settings=DEFAULTS | request.settings), emit)
        finally:
            _in_flight.discard(task)


def _introduce(*, announce: bool) -> None:
    with needs_extra("local", "No provider is configured, and the embedded model" if announce else "local"):
        if importlib.util.find_spec("xllamacpp") is None:
            raise ModuleNotFoundError(name="xllamacpp")
    if announce:
        _announce()


@functools.cache
def _announce() -> None:
    print(
        f"No provider is configured, so the small embedded model ({REPOSITORY}) answers. "
        "Set STEPWELL_MODEL to use another.",
        file=sys.stderr,
    )


def _start() -> ChatModel:
    with _starting:
        if not _running:
            key = secrets.token_urlsafe(32)  # other users of this machine can reach the port
            server = _serve(key)
            served = ChatModel("local", f"{server.listening_address}/v1", key, name="local", use_proxy=False)
            _running.append((server, served))
            atexit.register(_stop)
        return _running[0][1]


def _stop() -> None:
    """llama.cpp cannot stop while a client still waits for a reply, so other threads' requests are cancelled."""
    _exiting.set()
    for task in list(_in_flight):
        with contextlib.suppress(RuntimeError):  # its loop has closed
            task.get_loop().call_soon_threadsafe(task.cancel)
            time.sleep(0.2)
    _running.clear()


def _serve(key: str) -> Any:
    import xllamacpp  # type: ignore[import-untyped]

    path = model_file()
    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [key]
    params.n_ctx = CONTEXT_WINDOW
    params.cache_ram_mib = 512
    params.ui = params.warmup = params.endpoint_slots = False
    params.verbosity = -1
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    try:
        return xllamacpp.Server(params)
    except RuntimeError as error:
        raise ModelError(f"llama.cpp cannot load {path} ({error}). Delete it to fetch it again.", "refused") from error


def _threads() -> int:
    """Half the cores: llama.cpp's threads spin, so more of them than idle cores is far slower."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return settings.integer("STEPWELL_LOCAL_THREADS", max(1, min(8, cores // 2)))
