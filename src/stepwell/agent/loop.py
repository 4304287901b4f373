"""The one loop. Starting, resuming and continuing differ only in what the journal already holds."""

import asyncio
import logging
from collections.abc import Mapping

from stepwell import events
from stepwell.agent.asking import ask, prepare
from stepwell.agent.calling import pause, run_calls
from stepwell.agent.concluding import conclude
from stepwell.agent.decide import CRASHED, Ask, Conclude, Pause, RunCalls, decide, lost_calls
from stepwell.agent.driver import Driver
from stepwell.agent.recorder import Recorder
from stepwell.agent.stops import StopWatch
from stepwell.errors import Blocked, JournalError
from stepwell.tools.tool import AnyTool


async def take_turns(driver: Driver) -> None:
    task = asyncio.current_task()
    assert task is not None
    cancellations = task.cancelling()
    warned = _is_costly(driver)
    while action := decide(driver.state, driver.setup.rules):
        if not warned and (warned := _is_costly(driver)):
            _warn_of_cost(driver)
        if task.cancelling() > cancellations:  # a tool swallowed it
            raise asyncio.CancelledError
        match action:
            case Ask() | RunCalls() if driver.must_let_go:
                return driver.record(events.RunQueued())
            case Ask():
                await ask(driver, action.after)
            case RunCalls():
                await run_calls(driver, action.calls)
            case Conclude():
                await conclude(driver, action.answer)
            case Pause():
                await pause(driver)
            case event:
                driver.record(event)
    return None


def _is_costly(driver: Driver) -> bool:
    limit = driver.setup.agent.warn_cost
    return limit is not None and (driver.state.usage.cost or 0) >= limit


def _warn_of_cost(driver: Driver) -> None:
    cost, limit = driver.state.usage.cost, driver.setup.agent.warn_cost
    text = f"Run {driver.run_id} has cost ${cost:.4f}, which passes its warning at ${limit:g}."
    driver.record(events.Logged(text, "budget"))
    logging.getLogger("stepwell").warning("%s", text)


async def drive(driver: Driver, prompt: events.Prompt | None = None) -> None:
    """Go on until the run ends or pauses, and record how it stopped, whatever stops it."""
    watch = StopWatch(driver.journal, driver.run_id)
    try:
        if prompt:
            await prepare(driver, prompt)
        if trouble := driver.setup.trouble:
            stop(driver, driver.setup.tools, events.RunFailed(str(trouble), "toolset"), CRASHED)
        await driver.setup.agent._go_on(driver)
    except JournalError:
        raise
    except (asyncio.CancelledError, KeyboardInterrupt):
        if driver.must_let_go and not watch.was_asked:
            stop(driver, driver.setup.tools, events.RunQueued(), "its process shut down while it ran")
        else:
            stop(driver, driver.setup.tools, events.RunCancelled(), "it was cancelled while it ran")
        await driver.commit()
        if not watch.is_the_only_cause:
            raise
    except Exception as error:
        blocked = isinstance(error, Blocked)
        reason = f"Blocked: {error}" if blocked else f"{type(error).__name__}: {error}"
        stop(driver, driver.setup.tools, events.RunFailed(reason, "blocked" if blocked else "error"), reason)
        await driver.commit()
        if not blocked:
            raise
    finally:
        watch.close()
    await driver.commit()
    await driver.settle()


def stop(recorder: Recorder, tools: Mapping[str, AnyTool], ending: events.Event, cause: str) -> None:
    if recorder.state.status == "running":
        for lost in lost_calls(recorder.state.frame.unanswered, tools, cause):
            recorder.record(lost)
        recorder.record(ending)
