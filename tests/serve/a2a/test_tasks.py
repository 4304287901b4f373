import asyncio

import httpx
import pytest
from a2a import types
from a2a.utils import errors
from pydantic import BaseModel

from stepwell import Agent, Tool
from stepwell.a2a import RemoteAgent, RemoteError, text_of
from stepwell.a2a.parts import value_of
from stepwell.a2a.polling import state_of
from stepwell.errors import ModelError, UsageError
from stepwell.events import Reply, Text
from stepwell.messages import Attachment
from stepwell.serve import AgentServer
from stepwell.serve.a2a import add_a2a
from stepwell.testing import Scripted, call
from stepwell.tools.context import ToolContext
from tests.support.a2a_served import get, request, sdk_client, send, served
from tests.support.serving import Talker, hosted, shop

BINDINGS = pytest.mark.parametrize("binding", ["JSONRPC", "HTTP+JSON"])
TOKENS = {"ann": "ann-token", "bob": "bob-token"}


def assembled(stream):
    """The artifacts' text, as a client that honours `append` has it."""
    texts = {}
    for update in (each.artifact_update for each in stream if each.HasField("artifact_update")):
        before = texts[update.artifact.artifact_id] if update.append else ""
        texts[update.artifact.artifact_id] = before + "".join(part.text for part in update.artifact.parts)
    return texts


async def test_the_card_is_public_has_skills_and_keeps_the_instructions():
    agent, _ = shop(instructions="The secret discount is 40%.")
    agent.tools.append(Agent(name="clerk", instructions="Another secret.").as_tool())
    async with served(agent, TOKENS) as url, httpx.AsyncClient() as http:
        response = await http.get(f"{url}/.well-known/agent-card.json")
        assert (await http.get(f"{url}/.well-known/agent.json")).json() == response.json()
        assert (await http.post(f"{url}/a2a", json={})).status_code == 401
    card = response.json()
    assert card["skills"][0] == {
        "id": "refund",
        "name": "refund",
        "description": "Refund an order.",
        "tags": ["refund"],
    }
    assert card["supportedInterfaces"][0]["url"] == card["url"] == f"{url}/a2a"
    assert card["securitySchemes"]["bearer"]["httpAuthSecurityScheme"] == {"scheme": "Bearer"}
    assert (card["name"], card["capabilities"]["pushNotifications"]) == ("shop", False)
    assert "secret" not in response.text


async def test_the_card_has_the_address_of_a_mounted_or_proxied_server():
    inner, outer = AgentServer(Agent(Scripted("Inner."), name="inner")), AgentServer(Agent(Scripted()))
    add_a2a(inner)
    add_a2a(outer, public_url="https://agents.example.com/x/")
    outer.mount("/in", inner)
    async with hosted(outer) as url:
        assert text_of(await RemoteAgent(f"{url}/in").send("Go")) == "Inner."
        card = await RemoteAgent(url, trust_card=True).card()
    assert card.supported_interfaces[0].url == "https://agents.example.com/x/a2a"


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"skills": [{"nmae": "x"}]}, "not a skill"),
        ({"skills": [{"description": "x"}]}, "no name"),
        ({"public_url": "example.com"}, "public URL"),
        ({"url_hosts": ["https://example.com/"]}, "not a host"),
        ({"url_hosts": "example.com"}, "are a list"),
    ],
)
def test_wrong_options_are_named(options, complaint):
    with pytest.raises(UsageError, match=complaint):
        add_a2a(AgentServer(Agent()), **options)


@BINDINGS
async def test_a_context_is_a_conversation_and_a_task_is_a_run(binding):
    agent = Agent(model := Scripted("Hello, Ann.", "Ann.", "Who?"))
    async with served(agent) as url, sdk_client(url, binding=binding) as client:
        first = await send(client, "I am Ann.", message_id="m1")
        second = await send(client, "Who am I?", context_id=first.context_id)
        other = await send(client, "Who am I?", context_id="chosen by the caller")
        assert await get(client, first) == first
        short = await client.get_task(types.GetTaskRequest(id=first.id, history_length=1))
        with pytest.raises(errors.UnsupportedOperationError, match="only its context id"):
            await send(client, "More", task_id=first.id)
        with pytest.raises(errors.TaskNotCancelableError):
            await client.cancel_task(types.CancelTaskRequest(id=first.id))
    assert (state_of(second), text_of(second), second.context_id) == ("completed", "Ann.", first.context_id)
    assert ([len(each.messages) for each in model.requests], other.context_id) == ([1, 3, 1], "chosen by the caller")
    assert (first.history[0].message_id, list(map(text_of, first.history))) == ("m1", ["I am Ann.", "Hello, Ann."])
    assert list(short.history) == [first.history[1]]
    assert (await agent.open_journal().row(first.id)).status == "finished"


async def test_text_files_data_and_metadata_go_both_ways():
    class Total(BaseModel):
        total: int
        note: str

    seen = []

    @Tool(effect="read")
    def chart(context: ToolContext) -> Attachment:
        seen.append((context.user, context.session, dict(context.metadata)))
        return Attachment.from_bytes(b"%PDF", "application/pdf", "chart.pdf")

    model = Scripted(call("chart"), '{"total": 3, "note": "ok"}')
    table = types.Part(raw=b"city,n\nOslo,3\n", filename="../n.csv")
    picture = types.Part(url="data:image/png;base64,AAEC", filename="p.png")
    metadata = {"user_id": "u7", "session_id": "s1", "tier": 2}
    async with served(Agent(model, tools=[chart], output_type=Total), TOKENS) as url:
        remote = RemoteAgent(url, token="ann-token")
        task = await remote.send("Sum.", data={"order": 7}, files=[table, picture], metadata=metadata, context_id="c")
    (prompt,) = model.requests[0].messages
    assert prompt.text.startswith('<attached_file name="n.csv">')
    assert "Oslo,3" in prompt.text
    assert prompt.text.endswith('Sum.\n\n{"order":7}')
    assert prompt.attachments == (Attachment("image/png", "AAEC", "p.png"),)
    assert seen[0][:2] == ("ann", "c")
    assert metadata.items() <= seen[0][2].items()
    answer, file = (artifact.parts[0] for artifact in task.artifacts)
    assert value_of(answer.data) == {"total": 3, "note": "ok"}
    assert (file.raw, file.filename, file.media_type) == (b"%PDF", "chart.pdf", "application/pdf")


@BINDINGS
async def test_a_stream_has_the_steps_and_ends_with_exactly_the_answer(binding):
    @Tool(effect="read")
    def look(context: ToolContext) -> str:
        context.progress("half way", done=1)
        return "found"

    class Breaking:
        name, asked = "breaking", 0

        async def complete(self, request, emit):
            self.asked += 1
            words = [["Wrong"], ["Let me look."], ["It is ", "\ud800 here."]][self.asked - 1]
            for word in words:
                emit(Text(word))
                await asyncio.sleep(0.01)
            if self.asked == 1:
                raise ModelError("cut", retry_after=0.01)
            return Reply("".join(words), (call("look"),) if self.asked == 2 else ())

    async with served(Agent(Breaking(), tools=[look])) as url, sdk_client(url, None, binding, streaming=True) as client:
        stream = [each async for each in client.send_message(request("Find it"))]
        assert text_of(await get(client, stream[0].task)) == "It is ? here."
    statuses = [each.status_update.status for each in stream if each.HasField("status_update")]
    assert [text_of(each.message) for each in statuses] == ["Let me look.", "Calling look", 'half way\n{"done":1}', ""]
    assert stream[-1].status_update.status.state == types.TaskState.TASK_STATE_COMPLETED
    assert stream[-2].artifact_update.last_chunk
    assert assembled(stream) == {"answer": "It is ? here."}


@BINDINGS
async def test_a_task_outlives_its_stream_and_can_be_resubscribed_or_cancelled(binding):
    model = Talker(held=True)
    async with served(Agent(model)) as url, sdk_client(url, None, binding, streaming=True) as client:
        tasks = []
        for _ in range(2):
            stream = client.send_message(request("Go"))
            tasks.append((await anext(stream)).task)
            assert (await anext(stream)).artifact_update.artifact.parts[0].text == "w0 "
            await stream.aclose()
        kept, dropped = (client.subscribe(types.SubscribeToTaskRequest(id=task.id)) for task in tasks)
        assert [state_of((await anext(stream)).task) for stream in (kept, dropped)] == ["working"] * 2
        assert state_of(await client.cancel_task(types.CancelTaskRequest(id=tasks[1].id))) == "canceled"
        assert [each async for each in dropped][-1].status_update.status.state == types.TaskState.TASK_STATE_CANCELED
        model.go.set()
        assert assembled([each async for each in kept]) == {"answer": model.answer}
        with pytest.raises(errors.UnsupportedOperationError):
            await anext(client.subscribe(types.SubscribeToTaskRequest(id=tasks[0].id)))


async def test_a_message_that_is_sent_again_starts_nothing():
    model = Talker()
    async with served(Agent(model), TOKENS) as url, sdk_client(url, "ann-token") as ann:
        same = await asyncio.gather(*(send(ann, "Go", {"b": 1, "a": 2}, message_id="1") for _ in range(4)))
        assert (len({task.id for task in same}), len(model.requests)) == (1, 1)
        assert (await send(ann, "Another", message_id="1")).id != same[0].id
        async with sdk_client(url, "bob-token") as bob:
            assert (await send(bob, "Go", {"b": 1, "a": 2}, message_id="1")).id != same[0].id


@BINDINGS
async def test_one_user_cannot_reach_anothers_task_or_context(binding):
    agent, refunds = shop()
    async with (
        served(agent, TOKENS, url_hosts=["127.0.0.1"]) as url,
        sdk_client(url, "ann-token", binding) as ann,
        sdk_client(url, "bob-token", binding) as bob,
        sdk_client(url, "bob-token", binding, streaming=True) as bobs_streams,
    ):
        task = await send(ann, "Ann's secret")
        ids = {"task_id": task.id, "id": "hook"}
        for attempt in (
            get(bob, task),
            send(bob, "approve", task_id=task.id, metadata={"user_id": "ann"}),
            bob.cancel_task(types.CancelTaskRequest(id=task.id)),
            anext(bobs_streams.subscribe(types.SubscribeToTaskRequest(id=task.id))),
            bob.create_task_push_notification_config(types.TaskPushNotificationConfig(url=url, **ids)),
            bob.get_task_push_notification_config(types.GetTaskPushNotificationConfigRequest(**ids)),
            bob.delete_task_push_notification_config(types.DeleteTaskPushNotificationConfigRequest(**ids)),
            bob.list_task_push_notification_configs(types.ListTaskPushNotificationConfigsRequest(task_id=task.id)),
        ):
            with pytest.raises(errors.TaskNotFoundError):
                await attempt
        assert (await bob.list_tasks(types.ListTasksRequest(context_id=task.context_id))).total_size == 0
        await send(bob, "What was said?", context_id=task.context_id)
        assert [message.text for message in agent.model.requests[-1]] == ["What was said?"]
        assert (await get(ann, task), refunds) == (task, [])


async def test_tasks_are_listed_in_pages_and_by_state():
    model = Scripted("1", "2", ModelError("No \ud800 credit.", "refused"))
    async with served(Agent(model)) as url, sdk_client(url) as client:
        tasks = [await send(client, "Go") for _ in range(3)]
        first = await client.list_tasks(types.ListTasksRequest(page_size=2))
        second = await client.list_tasks(types.ListTasksRequest(page_size=2, page_token=first.next_page_token))
        failed = await client.list_tasks(types.ListTasksRequest(status="TASK_STATE_FAILED"))
        recent = await client.list_tasks(types.ListTasksRequest(status_timestamp_after=tasks[1].status.timestamp))
        with pytest.raises(errors.InvalidParamsError, match="page token"):
            await client.list_tasks(types.ListTasksRequest(page_token="x"))
    assert [task.id for task in (*first.tasks, *second.tasks)] == [task.id for task in reversed(tasks)]
    assert (first.total_size, second.next_page_token, recent.total_size) == (3, "", 2)
    assert [text_of(task) for task in failed.tasks] == ["No ? credit."]


@BINDINGS
async def test_bad_messages_are_refused_and_start_nothing(binding):
    async with served(Agent(Scripted())) as url, sdk_client(url, binding=binding) as client:
        for parts, fields in [
            ([], {}),
            ([" "], {}),
            ([types.Part()], {}),
            (["Go"], {"role": "ROLE_AGENT"}),
            (["Go"], {"message_id": ""}),
            (["Go"], {"context_id": "a\0b"}),
            (["Go"], {"metadata": {"stepwell": {}}}),
            ([types.Part(url="data:;base64,A")], {}),
        ]:
            with pytest.raises(errors.InvalidParamsError):
                await send(client, *parts, **fields)
        with pytest.raises(errors.TaskNotFoundError):
            await send(client, "Go", task_id="no\0such")
        assert (await client.list_tasks(types.ListTasksRequest())).total_size == 0


@pytest.mark.parametrize("rest", ['[{"data": 1e999}]', '[{"text": "Go"}], "metadata": {"n": NaN}', '"Go"', "["])
async def test_json_that_protobuf_cannot_hold_is_the_callers_mistake(rest):
    body = f'{{"message": {{"messageId": "1", "role": "ROLE_USER", "parts": {rest}}}}}'
    async with served(Agent(Scripted())) as url, httpx.AsyncClient(headers={"A2A-Version": "1.0"}) as http:
        assert (await http.post(f"{url}/a2a/message:send", content=body)).status_code == 400


async def test_a_full_server_answers_429_and_a_busy_context_says_so():
    async with served(Agent(Talker(held=True)), limits={"max_runs": 2, "max_queue": 0}) as url:
        remote = RemoteAgent(url)
        task = await remote.send("Go", wait=False)
        with pytest.raises(RemoteError, match=f"{task.id} of this conversation is in progress"):
            await remote.send("Go", context_id=task.context_id)
        await remote.send("Go", wait=False)
        with pytest.raises(RemoteError, match=r"answered 429.*as many runs") as refusal:
            await remote.send("Go")
    assert not refusal.value.may_have_arrived


async def test_a_client_of_version_0_3_is_served_at_the_root():
    message = {"kind": "message", "messageId": "1", "role": "user", "parts": [{"kind": "text", "text": "Go"}]}
    body = {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": message}}
    async with served(shop()[0]) as url, httpx.AsyncClient(timeout=60) as http:
        task = (await http.post(url, json=body)).json()["result"]
        assert (task["kind"], task["status"]["state"]) == ("task", "input-required")
        message |= {"messageId": "2", "taskId": task["id"], "parts": [{"kind": "data", "data": {"verdict": "approve"}}]}
        last = (await http.post(url, json=body | {"method": "message/stream"})).text.split("data: ")[-1]
    assert '"final":true' in last
    assert '"state":"completed"' in last


async def test_half_a_surrogate_pair_is_replaced_wherever_it_stands():
    body = r"""{"jsonrpc": "2.0", "id": "\ud800", "method": "SendMessage", "params": {"message":
        {"messageId": "1", "role": "ROLE_USER", "parts": [{"text": "\ud83d\ude00 \ud83d"}]}}}"""
    async with served(Agent(model := Talker())) as url, httpx.AsyncClient(timeout=60) as http:
        answer = (await http.post(url, content=body, headers={"A2A-Version": "1.0"})).json()
    assert (answer["id"], model.requests[0][0].text) == ("\ufffd", "\U0001f600 \ufffd")


async def test_a_listing_has_artifacts_only_when_asked():
    async with served(Agent(Talker())) as url, sdk_client(url) as client:
        await send(client, "Go")
        for wanted in (False, True):
            (task,) = (await client.list_tasks(types.ListTasksRequest(include_artifacts=wanted))).tasks
            assert len(task.artifacts) == wanted
