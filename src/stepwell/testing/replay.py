"""Today's agent against a recorded run, through the ordinary loop."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from stepwell import overrides
from stepwell.agent.agent import Agent
from stepwell.agent.calling import HELD
from stepwell.agent.driver import current_parent
from stepwell.agent.recorder import load
from stepwell.agent.run import Run
from stepwell.errors import UsageError
from stepwell.events import Decision, Pending
from stepwell.testing.facts import Difference
from stepwell.testing.playback import NotRecorded
from stepwell.testing.recording import Recording
from stepwell.testing.stage import Differs, Stage
from stepwell.threads import blocking

Ask = Callable[[Pending], Decision | None]


@dataclass(frozen=True)
class Replayed:
    run: Run
    """It was held in memory, and is in no journal."""
    difference: Difference | None
    waits: bool = False
    """It stopped early, at a real write that nobody allowed."""

    @property
    def same(self) -> bool:
        return self.difference is None and not self.waits


class Manner(NamedTuple):
    """The options of `replay`."""

    real_tools: bool
    allow_writes: bool
    deps: Any
    ask: Ask | None


async def replay(
    agent: Agent,
    recording: Recording | str | os.PathLike[str],
    *,
    real_tools: bool = False,
    allow_writes: bool = False,
    deps: Any = None,
    ask: Ask | None = None,
) -> Replayed:
    """Stops at the first difference. No model is ever called, and no tool unless `real_tools`.

    Real tools other than reads need `allow_writes`, or a decision from `ask`.
    """
    recording = recording if isinstance(recording, Recording) else Recording.load(recording)
    if not agent.needs_model:
        from stepwell.testing.replay_workflow import replay_workflow

        return await replay_workflow(agent, recording, Manner(real_tools, allow_writes, deps, ask))
    stage = Stage(recording, real_tools=real_tools, hold_writes=real_tools and not allow_writes)
    await stage.seed()
    agent = overrides.changed(agent, journal=stage)
    token = current_parent.set(None)
    try:
        with overrides.overriding(stage.cast):
            return await _play(agent, stage, deps, ask)
    except Differs as stop:
        run = Run.of(await load(stage, recording.run_id))
        return Replayed(replace(run, status="failed", output=None, error=str(stop.difference)), stop.difference)
    except NotRecorded as stop:
        return Replayed(*await stage.judge_ending(str(stop)))
    finally:
        current_parent.reset(token)


def assert_replays(agent: Agent, recording: Recording | str | os.PathLike[str], **options: Any) -> Run:
    """For a test, sync or async: raises `AssertionError` with the first difference. Takes `replay`'s options."""
    __tracebackhide__ = True
    outcome = blocking(replay(agent, recording, **options))
    if not outcome.same:
        raise AssertionError(str(outcome.difference or "A real write waits for approval. Pass allow_writes=True."))
    return outcome.run


async def _play(agent: Agent, stage: Stage, deps: Any, ask: Ask | None) -> Replayed:
    decisions: list[Decision] = []
    while True:
        try:
            run = await agent.resume(stage.root, *decisions, deps=deps)
        except UsageError as error:
            if not decisions:
                raise
            raise NotRecorded(f"the recorded decision is refused: {error}") from error
        if run.status == "paused":
            if not (decision := _decide(run.pending[0], stage, ask)):
                return Replayed(run, None, waits=True)
            decisions = [replace(decision, call_id=run.pending[0].id, attempt=None)]
        elif run.status == "failed" and stage.was_resumed_after(run.error_kind):
            decisions = []
        else:
            ended, difference = await stage.judge_ending()
            return Replayed(run if ended.status == "finished" else ended, difference)  # `run` has the typed output


def _decide(waiting: Pending, stage: Stage, ask: Ask | None) -> Decision | None:
    """The recorded decision, except that an approval given then does not let a real write run now."""
    if waiting.reason == "unknown":
        return None
    recorded = stage.recorded_decision(waiting)
    if waiting.detail != HELD or (recorded and recorded.verdict != "approve"):
        if recorded is None:
            raise NotRecorded(f"{waiting.name} waits for approval, and the record has no decision")
        return recorded
    answer = ask(replace(waiting, arguments=(recorded and recorded.arguments) or waiting.arguments)) if ask else None
    return recorded if recorded and answer and answer.verdict == "approve" and not answer.arguments else answer
