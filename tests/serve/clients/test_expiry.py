from stepwell import Agent
from stepwell.serve import AgentServer
from stepwell.serve.clients import Client, add_rpc
from stepwell.serve.pauses import Expiry
from stepwell.testing import call
from tests.support.serving import Talker, hosted


async def test_a_write_that_outlasts_the_pause_timeout_keeps_its_result():
    add_rpc(app := AgentServer(Agent(model := Talker(calls=[call("save")]))))
    saves = []

    async def save() -> str:
        """Save."""
        saves.append(1)
        await Expiry(app.service, 1e-6)._look()
        return "saved"

    async with hosted(app) as url, Client(f"{url}/rpc", tools=[save]) as client:
        run = await client.run("Go")
        assert (run.status, len(model.requests)) == ("cancelled", 1)
        run = await client.resume(run.id)
    assert (run.status, model.requests[-1][-1].text, saves) == ("finished", "saved", [1])
