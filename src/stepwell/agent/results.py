"""Recording what came of a call: through the hooks, clipped if long."""

from dataclasses import replace
from typing import Any

from stepwell import events, plain
from stepwell.agent.compressing import result_limit
from stepwell.agent.driver import Driver
from stepwell.agent.hooks import ResultDraft, run_hooks
from stepwell.agent.open_call import OpenCall
from stepwell.agent.setup import Setup
from stepwell.context.paging import PAGING_TOOL, characters_within
from stepwell.errors import Blocked, UsageError
from stepwell.events import Outcome
from stepwell.messages import Attachment
from stepwell.tools.tool import AnyTool

WITHHELD = "The call ran, but its result was withheld"


async def finish_with_value(driver: Driver, call: OpenCall, tool: AnyTool, value: object) -> None:
    if isinstance(value, events.CallEvent):  # from a tool that answers out of a journal
        driver.record(replace(value, call_id=call.call.id))
        return
    parts = value if isinstance(value, (list, tuple)) else [value]
    if attachments := tuple(part for part in parts if isinstance(part, Attachment)):
        texts = [plain.as_text(part) for part in parts if not isinstance(part, Attachment)]
        text = "\n".join(texts) or "See the attachment."
    elif tool.task == "entry" and value is None:
        text = plain.dumps(call.arguments)
    else:
        text = plain.as_text(value)
    await finish(driver, call, text, attachments=attachments, task=tool.task, is_json=not isinstance(value, str))


async def finish(
    driver: Driver,
    call: OpenCall,
    text: str,
    outcome: Outcome = "ok",
    *,
    attachments: tuple[Attachment, ...] = (),
    task: str | None = None,
    is_json: bool = False,
    screened: bool = False,
) -> None:
    """With the outcome `unknown` the call is lost, not finished, and `text` is the cause."""
    setup, call_id = driver.setup, call.call.id
    if setup.after_result and not screened:
        draft = ResultDraft(call.call.name, text, attachments, outcome != "ok", call_id, driver.run_id, setup.deps)
        try:
            await run_hooks(setup.after_result, draft)
        except BaseException as error:
            # The tool has run, which must be recorded, but not with a result that the hook did not pass.
            reason = str(error) if isinstance(error, Blocked) else "a hook did not finish"
            if outcome == "unknown":
                driver.record(events.CallLost(call_id, reason))
            else:
                driver.record(events.CallFinished(call_id, f"{WITHHELD}: {reason}", "denied"))
            if isinstance(error, Blocked):
                return
            raise
        text, attachments = plain.as_text(draft.text), tuple(draft.attachments)
    if outcome == "unknown":
        driver.record(events.CallLost(call_id, text))
    elif task == "entry":
        driver.record(events.SubtaskOpened(call_id, text))
    elif task == "exit":
        driver.record(events.CallFinished(call_id, text, exits=True, output=_output(text, is_json)))
    else:
        shown = len(text) if call.call.name == PAGING_TOOL else characters_within(text, result_limit(driver))
        driver.record(events.CallFinished(call_id, text, outcome, attachments, shown if shown < len(text) else 0))


async def screen_result(setup: Setup, name: str, text: str, run_id: str, call_id: str) -> str:
    """A result that a person supplies, as the hooks leave it."""
    draft = ResultDraft(name, text, (), False, call_id, run_id, setup.deps)
    try:
        await run_hooks(setup.after_result, draft)
    except Blocked as error:
        raise UsageError(f"That result is blocked ({error}). Give another.") from error
    return plain.as_text(draft.text)


def _output(text: str, is_json: bool) -> Any:
    """Read back from the text, so that what a hook took out of that is not stored here."""
    try:
        return plain.as_json(plain.loads(text)) if is_json else text
    except ValueError:
        return text
