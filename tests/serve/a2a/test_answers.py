import asyncio

import pytest
from a2a import types
from a2a.utils import errors
from hypothesis import given
from hypothesis import strategies as st

from stepwell import Agent, Tool, Workflow
from stepwell.a2a import RemoteAgent, text_of
from stepwell.a2a.parts import pending_in
from stepwell.a2a.polling import state_of
from stepwell.agent.recorder import Recorder, load
from stepwell.errors import OutcomeUnknown
from stepwell.events import Pending, RunPaused
from stepwell.serve.a2a.answers import decisions_in, question
from stepwell.testing import Scripted, call
from tests.support.a2a_served import get, sdk_client, send, served
from tests.support.serving import Talker, shop

APPROVAL, SECOND = Pending("c1", "refund", {}, "approval"), Pending("c2", "refund", {}, "approval")
UNKNOWN, INPUT = Pending("c3", "pay", {}, "unknown", attempt=1), Pending("c4", "ask_user", {}, "input")


def decided(text, *pending):
    return [(each.call_id, each.verdict, each.text) for each in decisions_in([types.Part(text=text)], pending)]


def echo(request):
    return request.messages[-1].text


def test_the_forms_of_an_answer():
    for text in ("approve", " Yes.\n", "APPROVED!", "approve c1", "approve all"):
        assert decided(text, APPROVAL) == [("c1", "approve", "")]
    assert decided("no: too much", APPROVAL) == decided("deny: too much", APPROVAL) == [("c1", "deny", "too much")]
    assert decided("retry", UNKNOWN) == [("c3", "retry", "")]
    assert decided("result: paid\nat 9", UNKNOWN) == [("c3", "result", "paid\nat 9")]
    assert decided("approve", INPUT) == [("c4", "result", "approve")]
    assert decided("deny c2", APPROVAL, SECOND) == [("c2", "deny", "")]
    assert len(decided("approve all", APPROVAL, SECOND)) == 2


@pytest.mark.parametrize(
    "text",
    ["", "ok", "yes?", "approve?", "yes but", "yes, if it is small", "do not approve", "approve: only half",
     "approve\ndeny", "approve not", "approve c2", "disapprove", "retry", "result:", "yeſ", "approve..."],
)  # fmt: skip
def test_other_text_decides_nothing(text):
    assert decided(text, APPROVAL) == []


def test_an_answer_that_could_mean_two_things_decides_nothing():
    assert decided("approve", APPROVAL, SECOND) == decided("approve all", APPROVAL, UNKNOWN) == []
    assert decided("yes", UNKNOWN) == decided("no", UNKNOWN) == []
    assert decisions_in([types.Part(text="approve"), types.Part(raw=b"conditions")], [APPROVAL]) == []


@given(st.text(), st.sampled_from(["approve", "yes"]), st.text())
def test_no_further_word_is_ignored(before, word, after):
    if any(verdict == "approve" for _, verdict, _ in decided(before + word + after, APPROVAL)):
        assert (before + after).strip().rstrip(".!").strip().lower() in ("", "d", "all", "c1")


@pytest.mark.parametrize(
    ("answer", "refunded", "told"),
    [
        ("approve", [7], "refunded"),
        ({"verdict": "approve", "arguments": {"order": 8}}, [8], "refunded"),
        ("deny: not ours", [], "Reason: not ours"),
        ({"verdict": "result", "result": {"by": "hand"}}, [], '{"by":"hand"}'),
    ],
)
async def test_a_paused_run_asks_for_input_and_takes_the_answer(answer, refunded, told):
    agent, refunds = shop()
    async with served(agent, {"ann": "t"}) as url, sdk_client(url, "t") as client:
        task = await send(client, "Refund")
        assert state_of(task) == "input-required"
        assert text_of(task).startswith('refund({"order":7}) needs approval. Answer: approve | deny: REASON')
        assert pending_in(task)[0]["choices"] == ["approve", "deny", "result"]
        done = await send(client, answer, task_id=task.id, context_id=task.context_id, message_id="answer")
    assert (done.id, state_of(done), refunds) == (task.id, "completed", refunded)
    assert agent.model.requests[-1][-1].text.endswith(told)
    assert done.history[1].message_id == "answer"
    assert [event.by for event in await agent.open_journal().events(task.id) if event.type == "decision"] == ["ann"]


async def test_a_wrong_answer_leaves_the_task_waiting():
    agent, refunds = shop()
    async with served(agent) as url, sdk_client(url) as client:
        task = await send(client, "Refund")
        for vague in ("yes, but only half", {"approve": False}):
            again = await send(client, vague, task_id=task.id)
            assert state_of(again) == "input-required"
            assert text_of(again).startswith("That answer is not one of the choices")
        for wrong, complaint in [
            ({"verdict": "retry"}, "Choose: approve, deny, result"),
            ({"verdict": "approve", "argumnets": {"order": 1}}, "argumnets"),
            ({"verdict": "approve", "call": "other"}, "must name one of the calls"),
            ({"verdict": "approve", "arguments": {"order": "x"}}, "still waits"),
            ({"verdict": "result"}, "needs a result"),
        ]:
            with pytest.raises(errors.InvalidParamsError, match=complaint):
                await send(client, wrong, task_id=task.id)
        with pytest.raises(errors.InvalidParamsError, match="belongs to the context"):
            await send(client, "approve", task_id=task.id, context_id="other")
        with pytest.raises(errors.UnsupportedOperationError, match=f"{task.id} of this conversation waits"):
            await send(client, "approve", context_id=task.context_id)
        assert (state_of(await get(client, task)), refunds) == ("input-required", [])
        assert state_of(await send(client, "approve", task_id=task.id)) == "completed"


async def test_an_approval_that_is_sent_again_does_not_approve_the_next_call():
    agent, refunds = shop()
    agent.model = Talker(calls=[call("refund", order=7), call("refund", order=8)])
    async with served(agent) as url, sdk_client(url) as client:
        task = await send(client, "Refund")
        await asyncio.gather(*(send(client, "approve", task_id=task.id, message_id="a") for _ in range(3)))
        again = await send(client, "approve", task_id=task.id, message_id="a")
    assert (pending_in(again)[0]["arguments"], refunds) == ({"order": 8}, [7])


async def test_several_calls_are_answered_together_or_one_by_one():
    agent, refunds = shop()
    agent.model = Scripted([call("refund", order=n) for n in (1, 2, 3)], "Done.")
    async with served(agent) as url, sdk_client(url) as client:
        task = await send(client, "Refund")
        one, two, three = (each["id"] for each in pending_in(task))
        assert len(pending_in(await send(client, f"approve {one}", task_id=task.id))) == 2
        verdicts = {"call": two, "verdict": "deny"}, {"call": three, "verdict": "approve"}
        assert (text_of(await send(client, *verdicts, task_id=task.id)), refunds) == ("Done.", [1, 3])


async def test_an_unknown_outcome_a_question_and_a_sub_agents_approval():
    attempts = []

    def pay() -> str:
        attempts.append(1)
        if len(attempts) == 1:
            raise OutcomeUnknown("the line dropped")
        return "paid"

    @Tool(external=True)
    def ask_user(question: str) -> str: ...

    inner, refunds = shop()
    model = Scripted(call("pay"), call("shop", prompt="Go"), call("ask_user", question="City?"), echo)
    async with served(Agent(model, tools=[pay, ask_user, inner])) as url:
        remote = RemoteAgent(url)
        task = await remote.send("Go")
        for asked, answer in [("line dropped", "retry"), ("needs approval", "approve"), ("City?", "Oslo")]:
            assert asked in text_of(task)
            task = await remote.send(answer, task_id=task.id)
    assert (text_of(task), len(attempts), refunds) == ("Oslo", 2, [7])


async def test_a_task_that_was_paused_for_killing_its_server_goes_on_at_retry():
    agent = Agent(model := Talker(held=True))
    async with served(agent) as url:
        task = await RemoteAgent(url).send("Go", wait=False)
    recorder = Recorder(agent.open_journal(), task.id, await load(agent.open_journal(), task.id))
    recorder.record(RunPaused("Its process died."))
    await recorder.commit()
    model.go.set()
    async with served(agent) as url:
        assert "Its process died. Answer: retry" in text_of(await RemoteAgent(url).send("yes", task_id=task.id))
        (tool,) = await RemoteAgent(url).get_tools()
        assert await tool.needs_approval({"prompt": "retry", "task_id": task.id})
        assert text_of(await RemoteAgent(url).send("retry", task_id=task.id)) == model.answer


async def test_a_workflow_is_served_like_an_agent():
    @Tool(approval=True)
    def refund(order: str) -> str:
        return f"refunded {order}"

    @Workflow
    async def refunds(order: str) -> dict:
        return {"said": await refund(order)}

    async with served(refunds) as url:
        task = await RemoteAgent(url).send("7")
        assert pending_in(task)[0]["arguments"] == {"order": "7"}
        assert text_of(await RemoteAgent(url).send("approve", task_id=task.id)) == '{"said":"refunded 7"}'


async def test_a_calling_model_cannot_grant_a_remote_approval_by_itself():
    def approve(request):
        return call("shop", prompt="approve", task_id=echo(request).rpartition("task_id=")[2].rstrip("]"))

    far, refunds = shop()
    async with served(far) as url:
        near = Agent(Scripted(call("shop", prompt="Refund"), approve, echo), tools=[RemoteAgent(url)])
        run = await near.run("Go")
        assert (run.status, run.pending[0].reason, refunds) == ("paused", "approval", [])
        run = await near.resume(run.id, run.pending[0].approve())
    assert (run.output, refunds) == (far.model.answer, [7])


def test_a_call_that_a_client_began_is_said_to_be_in_doubt():
    assert "may or may not" not in question([INPUT])[0].text
    assert "may or may not have taken effect" in question([Pending("c5", "save", {}, "input", attempt=1)])[0].text


def named_task(text):
    return text.rpartition("task_id=")[2].rstrip("]")


async def test_only_the_conversation_that_started_a_remote_task_can_answer_it():
    @Tool(external=True)
    def ask_user(question: str) -> str:
        """Ask."""

    async with served(Agent(Scripted(call("ask_user", question="City?"), echo), tools=[ask_user])) as url:
        tools = [RemoteAgent(url, name="far")]
        first = await Agent(Scripted(call("far", prompt="Book"), echo), tools=tools).run("Go", owner="ann")

        def answering(city, user):
            model = Scripted(call("far", prompt=city, task_id=named_task(first.output)), echo)
            return Agent(model, tools=tools).run("Answer", owner=user, conversation=first.id)

        assert "this conversation has no task" in (await answering("Rome", "bob")).output
        assert (await answering("Oslo", "ann")).output == "Oslo"


async def test_an_approval_does_not_reach_a_later_remote_call():
    def approve(request):
        return call("shop", prompt="approve", task_id=named_task(echo(request)))

    far, refunds = shop()
    far.model.calls.append(call("refund", order=8))
    async with served(far) as url:
        near = Agent(Scripted(call("shop", prompt="Refund"), approve, echo), tools=[RemoteAgent(url)])
        run = await near.run("Go")
        await RemoteAgent(url).send("deny", task_id=run.pending[0].arguments["task_id"])  # as its expiry would
        run = await near.resume(run.id, run.pending[0].approve())
    assert refunds == []
    assert run.output.startswith(
        'The task has moved on since it asked, so your answer was not sent.\n\nrefund({"order":8})'
    )
