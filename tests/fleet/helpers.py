import contextlib
import json
import os
from pathlib import Path

from stepwell.agent import entry
from stepwell.agent.recorder import load
from stepwell.agent.run import Run
from stepwell.fleet.connection import Fleet
from tests.fleet import shop
from tests.support.model_server import ModelServer
from tests.support.postgres import shared_postgres
from tests.support.serving import eventually
from tests.support.temporal import Workers, shared_temporal

SHOP = Path(__file__).with_name("shop.py")


def plan(*calls):
    """A prompt that tells the model which calls to make, in order. It then answers with the last result."""
    return json.dumps(calls)


def obey(body):
    messages = body["messages"]
    if any(tool["function"]["name"] == "final_result" for tool in body.get("tools", ())):
        return ("final_result", {"reason": "fine", "passed": True})
    asked = max(place for place, message in enumerate(messages) if message["role"] == "user")
    prompt, turn = messages[asked]["content"], sum(message["role"] == "assistant" for message in messages[asked:])
    if not prompt.startswith("["):
        return f"echo {prompt}"
    calls = json.loads(prompt)
    return tuple(calls[turn]) if turn < len(calls) else messages[-1]["content"]


class Site(Workers):
    """A fleet with its model and its ledger."""

    def __init__(self, folder, model, temporal=None, journal=None):
        self.model, self._ledger = model, Path(folder) / "ledger"
        self._ledger.touch()
        settings = {"OPENAI_BASE_URL": model.url, "STEPWELL_MODEL": "openai:test", "LEDGER": str(self._ledger)}
        temporal, journal = temporal or shared_temporal(), journal or shared_postgres().new_journal()
        super().__init__(temporal, journal, Path(folder) / "workers", **settings)

    @property
    def ledger(self):
        return [line.split()[0] for line in self._ledger.read_text().splitlines()]

    def writer_of(self, what):
        pids = [int(line.split()[1]) for line in self._ledger.read_text().splitlines() if line.split()[0] == what]
        return next((worker for worker in self.started if worker.pid in pids[-1:]), None)

    def __exit__(self, *_):
        super().__exit__()
        for worker in self.started:
            print(f"--- worker {worker.pid}", *worker.said.splitlines()[-25:], sep="\n")


@contextlib.contextmanager
def new_site(folder, **parts):
    with ModelServer() as model, Site(folder, model, **parts) as site:
        model.script = obey
        yield site


async def submit(prompt, agent=shop.agent, **options):
    return await entry.submit(agent, agent.open_journal(), prompt, options)


async def reaches(run_id, status):
    journal = shop.agent.open_journal()

    async def has_stopped():
        row = await journal.row(run_id)
        return row and row.status == status and row.wake_at is None

    await eventually(has_stopped, 120)
    return Run.of(await load(journal, run_id))


async def workflow_of(run_id):
    fleet = Fleet.at(os.environ["STEPWELL_FLEET"])
    return (await fleet.connect()).get_workflow_handle(fleet.workflow_id(run_id))
