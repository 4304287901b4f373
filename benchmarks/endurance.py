"""Many runs in one process, which must not grow: python -m benchmarks.endurance [--runs N]"""

import argparse
import asyncio
import contextlib
import gc
import json
import multiprocessing
import os
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import NamedTuple

import psutil
from aiohttp import web

from benchmarks.harness import print_table
from benchmarks.soak.wire import SSE, reply_events
from stepwell import Agent, Run, Tool, Workflow, workflow
from stepwell.models.chat.model import ChatModel

CONCURRENCY = 32
SAMPLES = 10
WARM_AFTER = 2
"""The sample that the later ones are compared with. By then pools and caches have filled."""
MIX = {
    "sync": 10,
    "async": 26,
    "streamed": 2,
    "approved": 1,
    "paused": 1,
    "refused": 1,
    "throttled": 1,
    "cut": 1,
    "raising": 1,
    "cancelled_in_tool": 1,
    "cancelled_in_stream": 1,
    "delegated": 1,
    "continued": 1,
    "workflow": 2,
}
KINDS = [kind for kind, share in MIX.items() for _ in range(share)]
ENDINGS = {"paused": "paused", "refused": "failed", "cut": "failed"} | dict.fromkeys(
    ["cancelled_in_tool", "cancelled_in_stream"], "cancelled"
)
TOOL_FOR = {
    "sync": "save",
    "approved": "refund",
    "paused": "refund",
    "raising": "broken",
    "cancelled_in_tool": "hang",
    "delegated": "helper",
}


class Sample(NamedTuple):
    runs: int
    megabytes: float
    blocks: int
    threads: int
    descriptors: int
    cpu: float


def growth(samples: list[Sample]) -> list[str]:
    """What is not flat. Pools breathe by up to one for each run in flight, and pydantic caches 16,384 strings."""
    warm, later = samples[WARM_AFTER - 1], samples[WARM_AFTER:]
    slack = {"megabytes": 8, "blocks": 20_000, "threads": CONCURRENCY, "descriptors": CONCURRENCY}
    peaks = {name: max(getattr(sample, name) for sample in later) for name in slack}
    return [
        f"{name} grew from {getattr(warm, name):,.0f} to {peak:,.0f}, which is more than {slack[name]:,}"
        for name, peak in peaks.items()
        if peak > getattr(warm, name) + slack[name]
    ]


@Tool
def save(prompt: str) -> str:
    return prompt


@Tool(effect="read")
async def look(prompt: str) -> str:
    return prompt


@Tool(approval=True)
async def refund(prompt: str) -> str:
    return prompt


@Tool(effect="read")
def broken(prompt: str) -> str:
    raise KeyError(prompt)


@Tool
async def hang(prompt: str) -> None:
    await asyncio.Event().wait()


class Work:
    def __init__(self, url: str, journal: str) -> None:
        model = ChatModel("endurance", url, use_proxy=False)
        helper = Agent(model, name="helper", tools=[look])
        tools = [save, look, refund, broken, hang, helper]
        self.agent = Agent(model, tools=tools, journal=journal, model_settings={"max_retries": 1})
        self.impatient = Agent(model, tools=tools, journal=journal, model_settings={"max_retries": 0})

        @Workflow(journal=journal)
        async def errand(prompt: str) -> str:
            await asyncio.gather(look(prompt), save(prompt))
            return str((await helper.run(prompt)).require_output()) if await workflow.ask("Go on?", bool) else ""

        self.errand = errand

    async def check(self, number: int) -> None:
        kind = KINDS[number * 7 % len(KINDS)]
        prompt, status = f"{kind} {number}", ENDINGS.get(kind, "finished")
        run = await self._run(kind, prompt, f"run-{number}")
        if (run.status, run.output) != (status, f"done {prompt}" if status == "finished" else None):
            raise SystemExit(f"Run {prompt!r} should be {status}, and is: {run}")

    async def _run(self, kind: str, prompt: str, run_id: str) -> Run:
        agent = self.agent
        match kind:
            case "streamed":
                async for _ in agent.stream(prompt, run_id=run_id):
                    pass
                return await agent.resume(run_id)
            case "approved":
                return await agent.resume(run_id, (await agent.run(prompt, run_id=run_id)).pending[0].approve())
            case "cut":
                return await self.impatient.run(prompt)
            case "cancelled_in_tool" | "cancelled_in_stream":
                return await self._cancelled(prompt, run_id, "call_started" if kind.endswith("tool") else "text")
            case "continued":
                return await agent.run(prompt, conversation=(await agent.run("plain 0")).conversation)
            case "workflow":
                run = await self.errand.run(prompt)
                return await self.errand.resume(run.id, run.pending[0].result(True))
        return await agent.run(prompt)

    async def _cancelled(self, prompt: str, run_id: str, at: str) -> Run:
        reached = asyncio.Event()
        task = asyncio.create_task(
            self.agent.run(prompt, run_id=run_id, on_event=lambda event: event.type == at and reached.set())
        )
        await reached.wait()
        task.cancel()
        await asyncio.wait([task])
        return await self.agent.cancel(run_id)


async def endure(url: str, journal: str, runs: int) -> list[Sample]:
    work, process, samples = Work(url, journal), psutil.Process(), list[Sample]()

    async def take(numbers: Iterator[int]) -> None:
        for number in numbers:
            await work.check(number)

    for part in range(SAMPLES):
        done, began = runs * (part + 1) // SAMPLES, time.process_time()
        numbers = iter(range(runs * part // SAMPLES, done))
        await asyncio.gather(*(take(numbers) for _ in range(CONCURRENCY)))
        cpu = time.process_time() - began
        gc.collect()
        descriptors = process.num_handles() if sys.platform == "win32" else process.num_fds()
        memory = process.memory_info().rss / 1e6
        samples.append(Sample(done, memory, sys.getallocatedblocks(), process.num_threads(), descriptors, cpu))
        print(f"{done:,} runs, {memory:.1f} MB, {samples[-1].blocks:,} blocks", file=sys.stderr, flush=True)
    return samples


def serve(listener: socket.socket) -> None:
    """The model. It calls the tool that goes with the prompt's first word, and then answers."""
    throttled = set()

    async def complete(request: web.BaseRequest) -> web.StreamResponse:
        messages = json.loads(await request.read())["messages"]
        prompt = next(message["content"] for message in reversed(messages) if message["role"] == "user")
        kind = prompt.split()[0]
        if kind == "refused":
            return web.json_response({"error": {"message": "Not allowed."}}, status=400)
        if kind == "throttled" and prompt not in throttled:
            throttled.add(prompt)
            return web.json_response({"error": {"message": "Slow down."}}, status=429, headers={"Retry-After": "0"})
        if messages[-1]["role"] == "tool" or kind == "plain":
            return web.Response(body=b"".join(reply_events(f"done {prompt}")), headers=SSE)
        events = reply_events("Working.", [(TOOL_FOR.get(kind, "look"), {"prompt": f"plain {prompt}"})])
        if kind not in ("cut", "cancelled_in_stream"):
            return web.Response(body=b"".join(events), headers=SSE)
        response = web.StreamResponse(headers=SSE)
        await response.prepare(request)
        await response.write(b"".join(events[:-2]))
        if kind == "cut" and request.transport:
            request.transport.close()
        await asyncio.Event().wait()  # until the connection ends
        return response

    async def listen() -> None:
        server = web.Server(complete, handler_cancellation=True, access_log=None)
        await asyncio.get_running_loop().create_server(server, sock=listener)
        await asyncio.to_thread(multiprocessing.parent_process().join)

    asyncio.run(listen())


@contextlib.contextmanager
def model_url() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0), backlog=256) as listener:
        server = multiprocessing.get_context("spawn").Process(target=serve, args=(listener,), daemon=True)
        server.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
    try:
        yield url
    finally:
        server.kill()
        server.join()


def main(words: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.endurance", description=__doc__.partition(":")[0])
    parser.add_argument("--runs", type=int, default=100_000, help="not counting their children (default 100,000)")
    runs = parser.parse_args(words).runs
    if runs < SAMPLES * len(KINDS):
        parser.error(f"--runs must be at least {SAMPLES * len(KINDS)}, so that each sample has every kind of run")
    with tempfile.TemporaryDirectory(prefix="stepwell-endurance-", ignore_cleanup_errors=True) as folder:  # noqa: SIM117
        with model_url() as url:
            samples = asyncio.run(endure(url, os.path.join(folder, "journal.db"), runs))
    rows = [
        [
            f"{each.runs:,}",
            f"{each.megabytes:.1f}",
            f"{each.blocks:,}",
            str(each.threads),
            str(each.descriptors),
            f"{each.cpu * 1000 * SAMPLES / runs:.2f}",
        ]
        for each in samples
    ]
    print_table(["Runs", "Resident MB", "Python blocks", "Threads", "Descriptors", "CPU ms a run"], rows)
    problems = growth(samples)
    print("\n".join(f"FAILED: {problem}" for problem in problems) or "Every run ended as it should, and nothing grew.")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(int(main()))
