import asyncio
import base64
import itertools
import os
import time

import pytest

from stepwell import Agent, Attachment, Hooks, Tool, ToolContext, events, overrides
from stepwell.agent import entry, outside, runner
from stepwell.errors import Blocked, ModelError, UsageError
from stepwell.journal.store import Query
from stepwell.serve import Service, feed
from stepwell.serve.refusals import Conflict, NotFound, Overloaded, Unavailable
from stepwell.testing import Scripted, call
from tests.support.serving import Talker, eventually, shop

pytestmark = pytest.mark.timeout(90)


async def everything(items):
    return [item async for item in items]


def text_of(items):
    return "".join(item.text for item in items if item.type == "text")


def numbers(items):
    return [item.seq for item in items if isinstance(item, events.Event)]


async def test_a_run_is_stored_before_it_is_acknowledged_and_tools_know_who_asks():
    @Tool(effect="read")
    def whoami(ctx: ToolContext) -> str:
        """Say who."""
        return f"{ctx.user} {ctx.session} {ctx.metadata}"

    agent = Agent(Scripted(call("whoami"), lambda request: request.messages[-1].text), tools=[whoami])
    async with Service(agent) as service:
        run = await service.start("ann", "Who?", conversation="c1", metadata={"plan": "pro"})
        assert (run.status, run.metadata) == ("queued", {"plan": "pro"})
        assert "prompt" in [event.type for event in await service.journal.events(run.id)]
        items = await everything(service.follow("ann", run.id))
        run = await service.get("ann", run.id)
    assert run.output == text_of(items) == "ann c1 {'plan': 'pro'}"
    assert numbers(items) == list(range(1, run.seq + 1))


async def test_another_users_run_looks_like_one_that_does_not_exist():
    agent, refunds = shop()
    async with Service(agent) as service:
        run = await service.start("ann", "Refund my secret order", conversation="c", idempotency_key="k")
        run = await service.wait("ann", run.id)
        for run_id in (run.id, "0" * 24, "last", run.id[:6], "\0"):
            for attempt in (
                service.get("bob", run_id),
                service.wait("bob", run_id),
                service.decide("bob", run_id, run.pending[0].approve()),
                service.resume("bob", run_id),
                service.cancel("bob", run_id),
                everything(service.follow("bob", run_id)),
            ):
                with pytest.raises(NotFound, match="You have no run"):
                    await attempt
        assert await service.list("bob") == await service.list("bob", conversation="c") == []
        for name, key in (("c", "k"), (run.id, None)):
            own = await service.start("bob", "Hello", conversation=name, idempotency_key=key)
            assert (own.id != run.id, own.conversation) == (True, name)
            assert (await service.journal.events(own.id))[0].previous == ""
        assert (await service.get("ann", run.id), refunds) == (run, [])


async def test_one_key_starts_one_run_even_at_the_same_moment():
    async with Service(Agent(Scripted("once"))) as service:
        runs = await asyncio.gather(*(service.start("ann", "Hi", idempotency_key="k") for _ in range(8)))
        assert {run.id for run in runs} == {service.id_for("ann", "k")}
        assert (await service.wait("ann", runs[0].id)).output == "once"
        with pytest.raises(Conflict, match="different request"):
            await service.start("ann", "Other", idempotency_key="k")


async def test_runs_queue_behind_the_limit_and_a_full_queue_stores_nothing():
    model = Talker(held=True)
    async with Service(Agent(model), max_runs=2, max_queue=1) as service:
        outcomes = await asyncio.gather(*(service.start("ann", "Hi") for _ in range(6)), return_exceptions=True)
        runs = [each for each in outcomes if not isinstance(each, Overloaded)]
        await eventually(lambda: model.active == 2)
        assert (len(runs), service.load, len(await service.list("ann"))) == (3, (2, 1), 3)
        assert len(await service.list("ann", status="queued")) == 1
        model.go.set()
        assert [(await service.wait("ann", run.id)).status for run in runs] == ["finished"] * 3
        assert model.most_active == 2


async def test_a_conversation_takes_one_run_at_a_time():
    model = Talker(held=True)
    async with Service(Agent(model)) as service:
        both = (service.start("ann", "Hi", conversation="c") for _ in range(2))
        first, second = sorted(await asyncio.gather(*both, return_exceptions=True), key=lambda x: type(x) is Conflict)
        assert isinstance(second, Conflict)
        model.go.set()
        async for item in service.follow("ann", first.id):
            if item.type == "run_finished":  # at once, before its driver has let go
                second = await service.start("ann", "More", conversation=first.id)
        assert (await service.wait("ann", second.id)).conversation == "c"
        assert len(model.requests[-1]) == 3


async def test_a_decision_is_signed_by_its_user_and_counts_once():
    agent, refunds = shop()
    async with Service(agent) as service:
        run = await service.wait("ann", (await service.start("ann", "Refund")).id)
        forged = run.pending[0].approve(by="the boss")
        outcomes = await asyncio.gather(*(service.decide("ann", run.id, forged) for _ in "ab"), return_exceptions=True)
        assert sum(isinstance(each, Conflict) for each in outcomes) == 1
        assert ((await service.wait("ann", run.id)).status, refunds) == ("finished", [7])
        assert [event.by for event in await service.journal.events(run.id) if event.type == "decision"] == ["ann"]


async def test_a_decision_made_elsewhere_is_picked_up():
    agent, refunds = shop()
    async with Service(agent, sweep_seconds=0.02) as service:
        run = await service.wait("ann", (await service.start("ann", "Refund")).id)
        following = asyncio.create_task(everything(service.follow("ann", run.id, run.seq, forever=True)))
        await outside.record_decision(None, service.journal, run.id, run.pending[0].approve(), None, None)
        items = await following
    assert (items[0].type, items[-1].type, refunds) == ("decision", "run_finished", [7])


async def test_a_cancelled_run_stays_cancelled_until_it_is_resumed():
    model = Talker(held=True)
    async with Service(Agent(model), max_runs=1, sweep_seconds=0.01) as service:
        running, queued = [await service.start("ann", "Hi") for _ in range(2)]
        await eventually(lambda: model.active)
        assert [(await service.cancel("ann", run.id)).status for run in (queued, running)] == ["cancelled"] * 2
        model.go.set()
        assert (await service.resume("ann", queued.id)).status == "queued"
        assert (await service.wait("ann", queued.id)).status == "finished"
        assert (await service.get("ann", running.id)).status == "cancelled"


async def test_a_drained_run_goes_on_in_the_next_service_as_it_was_adapted():
    def rename(agent, name):
        return overrides.changed(agent, instructions=f"You are {name}.")

    model = Talker(held=True)
    async with Service(Agent(model), drain_seconds=0) as service:
        service.adapt("name", rename)
        with pytest.raises(UsageError, match="reserved"):
            await service.start("ann", "Hi", metadata={"stepwell": {"private": {"name": "root"}}})
        run = await service.start("ann", "Hi", private={"name": "Max"})
        following = asyncio.create_task(everything(service.follow("ann", run.id)))
        await eventually(lambda: model.active)
        service.drain()
        with pytest.raises(Unavailable):
            await service.start("ann", "Late")
    with pytest.raises(Unavailable):
        await following
    service = Service(Agent(Scripted(lambda request: request.instructions)))
    service.adapt("name", rename)
    async with service:
        assert (await service.wait("ann", run.id)).output == "You are Max."
        before_the_answer = (await everything(service.follow("ann", run.id)))[:5]
    assert "Max" not in repr(before_the_answer)


def test_a_loop_that_closes_puts_its_runs_aside():
    async def leave():
        service = await Service(Agent(model := Talker(held=True))).__aenter__()
        run = await service.start("ann", "Hi")
        await eventually(lambda: model.active)
        return run.id

    async def come_back(run_id):
        async with Service(Agent(Talker())) as service:
            return await service.wait("ann", run_id)

    assert asyncio.run(come_back(asyncio.run(leave()))).status == "finished"


async def test_only_its_own_runs_are_swept_up():
    def agent_in(file, model):
        agent = Agent(model)
        agent.reference = {"agent": f"{file}:agent"}
        return agent

    async with Service(agent_in("/v1/a.py", Talker(held=True)), drain_seconds=0) as service:
        served = await service.start("ann", "Hi")
        by_hand = await entry.submit(service.agent, service.journal, "Hi", {"owner": "ann"})
    async with Service(agent_in("/v1/b.py", Talker())) as other:
        assert (other.load, await other.list("ann")) == ((0, 0), [])
    async with Service(agent_in("/v2/a.py", Talker())) as service:
        assert (await service.wait("ann", served.id)).status == "finished"
        assert (await service.journal.row(by_hand)).status == "interrupted"


async def test_a_run_whose_agent_cannot_be_set_up_fails_once():
    attempts = itertools.count()
    async with Service(Agent(Talker()), sweep_seconds=0.01) as service:
        service.adapt("x", lambda agent, _: 1 / 0 if next(attempts) else agent)
        run = await service.wait("ann", (await service.start("ann", "Hi", private={"x": 1})).id)
    assert (run.status, run.error, next(attempts)) == ("failed", "ZeroDivisionError: division by zero", 2)


async def test_a_blocked_prompt_is_a_failed_run():
    def refuse(draft):
        raise Blocked("no")

    async with Service(Agent(Talker(), hooks=Hooks(before_request=refuse))) as service:
        run = await service.start("ann", "Hi")
    assert (run.status, run.error_kind) == ("failed", "blocked")


async def test_a_late_follower_gets_the_reply_from_its_start():
    model = Talker(held=True)
    async with Service(Agent(model)) as service:
        run = await service.start("ann", "Hi")
        await eventually(lambda: model.active)
        seq = (await service.get("ann", run.id)).seq
        fresh, again = service.follow("ann", run.id), service.follow("ann", run.id, seq)
        assert [(await anext(fresh)).seq, (await anext(again)).type] == [1, "discard"]
        model.go.set()
        assert text_of(await everything(fresh)) == text_of(await everything(again)) == model.answer


async def test_a_reader_who_does_not_read_holds_up_nothing_and_misses_no_event():
    @Tool(effect="read")
    def tick() -> str:
        """Tick."""
        return "ok"

    model = Talker(words=400, calls=[call("tick")] * 20)
    async with Service(Agent(model, tools=[tick])) as service:
        run = await service.start("ann", "Hi")
        slow, items = service.follow("ann", run.id), []
        while not text_of(items):
            items.append(await anext(slow))
        run = await service.wait("ann", run.id)
        kept = service._drivers.feeds.open[run.id].segments
        assert sum(len(segment) for _, segment in kept) < feed.KEPT_ITEMS + 500
        items += await everything(slow)
        assert service._drivers.feeds.open == {}
    assert numbers(items) == list(range(1, run.seq + 1))
    replies = [text_of(group) for is_text, group in itertools.groupby(items, lambda x: x.type == "text") if is_text]
    assert set(replies) == {model.answer}
    assert 1 < len(replies) < 21


async def test_a_run_that_another_service_drives_is_followed_too():
    model = Talker(held=True)
    async with Service(Agent(Talker()), sweep_seconds=60) as other, Service(Agent(model)) as driving:
        run = await driving.start("ann", "Hi")
        await eventually(lambda: model.active)
        following = other.follow("ann", run.id)
        first = await anext(following)
        model.go.set()
        items = [first, *await everything(following)]
        assert numbers(items) == list(range(1, (await other.get("ann", run.id)).seq + 1))
        assert items[-1].output == model.answer


async def test_a_run_that_must_wait_for_its_provider_sleeps_and_wakes(monkeypatch):
    monkeypatch.setattr("stepwell.agent.decide.MAX_RETRY_WAIT", 0)
    async with Service(Agent(Scripted(ModelError("busy", retry_after=0.3), "Done")), sweep_seconds=0.02) as service:
        run = await service.wait("ann", (await service.start("ann", "Hi")).id)
    assert run.output == "Done"
    async with Service(Agent(Scripted(ModelError("busy", retry_after=900)))) as service:
        run = await service.start("ann", "Hi")
        [sleeping] = await eventually(lambda: service.list("ann", status="sleeping"))
        assert (sleeping.id, sleeping.wake_at > time.time()) == (run.id, True)


async def test_with_a_runner_nothing_is_driven_here(monkeypatch):
    told = []

    class Runner:
        async def expect(self, journal, run_id):
            told.append("expect")

        async def wake(self, journal, run_id):
            told.append("wake")

    monkeypatch.setenv("STEPWELL_FLEET", "somewhere")
    monkeypatch.setattr(runner, "_fleet", lambda address: Runner())
    agent, refunds = shop()
    agent.reference = {"agent": "shop.py:agent"}
    async with Service(agent, max_runs=1, max_queue=0) as service:
        run = await service.start("ann", "Refund")
        assert (told, service.load) == (["expect", "wake"], (0, 1))
        with pytest.raises(Overloaded):
            await service.start("ann", "Refund")
        await entry.resume(agent, service.journal, run.id, None, None, unattended=True)
        await service.decide("ann", run.id, (await service.wait("ann", run.id)).pending[0].approve())
        assert (told, service.load[0], refunds) == (["expect", "wake"] * 2, 0, [])


async def test_an_uploaded_document_is_read_and_no_path_is_opened():
    table = Attachment.from_bytes(b"city,people\nOslo,700000\n", "text/csv", "../../cities.csv")
    picture = Attachment("image/png", base64.urlsafe_b64encode(b"\xff\xfe\xfd").decode(), "p.png")
    async with Service(Agent(model := Talker())) as service:
        await service.wait("ann", (await service.start("ann", "Sum", files=[table, picture])).id)
        [sent] = model.requests[0]
        assert 'name="cities.csv"' in sent.text
        assert "Oslo" in sent.text
        assert "stepwell-upload" not in sent.text
        assert sent.attachments == (Attachment("image/png", "//79", "p.png"),)
        for bad, why in ((os.__file__, "opens no path"), (Attachment("text/plain", "no base64!"), "not valid base64")):
            with pytest.raises(UsageError, match=why):
                await service.start("ann", "Read", files=[bad])
        assert len(await service.list("ann")) == 1


async def test_a_listing_pages_through_every_run_once():
    async with Service(Agent(Talker())) as service:
        ids = [(await service.wait("ann", (await service.start("ann", "Hi")).id)).id for _ in range(5)]
        first = await service.list("ann", limit=3)
        rest = await service.list("ann", before=first[-1].updated)
    assert [run.id for run in first + rest] == ids[::-1]


@pytest.mark.parametrize("name", ["a\0b", "x" * (257), "\ud800"])
async def test_a_name_that_no_database_could_index_is_refused(name):
    async with Service(Agent(Talker())) as service:
        for user, options in ((name, {}), ("", {}), ("a", {"conversation": name}), ("a", {"idempotency_key": name})):
            with pytest.raises(UsageError, match="1 to 256 characters"):
                await service.start(user, "Hi", **options)


async def test_an_agent_is_not_shown_another_agents_conversation():
    inner = Agent(Talker(), name="public")
    private = Agent(Talker(calls=[call("public", prompt="Salaries")]), tools=[inner], name="hr")
    async with Service(private) as hr, Service(Agent(model := Talker(), name="public")) as public:
        run = await hr.wait("ann", (await hr.start("ann", "Salaries", conversation="main")).id)
        (child,) = await hr.journal.rows(Query(parent=run.id))
        for name in ("main", run.id, child.id):
            with pytest.raises(Conflict, match="with another agent"):
                await public.start("ann", "Repeat that", conversation=name)
        assert (await hr.start("ann", "More", conversation="main")).conversation == "main"
    assert model.requests == []
