"""Running a client's own tools. The server has stored a call's start before its tool runs."""

import asyncio
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from stepwell import events, plain
from stepwell.agent.decide import MAY_HAVE_HAPPENED
from stepwell.errors import ToolError, UsageError
from stepwell.events import Decision, Listener, Pending
from stepwell.messages import Attachment
from stepwell.serve.clients.link import Link
from stepwell.serve.clients.wire import answer_params
from stepwell.tools.context import ToolContext
from stepwell.tools.invoke import Invocation, leaves_outcome_unknown
from stepwell.tools.tool import AnyTool

STARTED_BEFORE = "a client started it and gave no result"


class LocalCalls:
    def __init__(self, link: Link, tools: Mapping[str, AnyTool], deps: Any) -> None:
        self._link, self._tools, self._deps = link, tools, deps
        self._undelivered: dict[str, Decision] = {}
        self._lost: dict[str, tuple[str, Invocation]] = {}

    def owns(self, call: Pending) -> bool:
        tool = self._tools.get(call.name)
        return call.reason == "input" and tool is not None and not tool.options.get("external")

    def forget(self, call_id: str) -> None:
        self._undelivered.pop(call_id, None)

    async def question(self, call: Pending) -> Pending | None:
        """What a person must decide about the call, if anything."""
        if not self.owns(call):
            return replace(call, detail=STARTED_BEFORE) if call.reason == "input" and call.attempt else call
        tool = self._tools[call.name]
        if self._outcome_of(call):
            return None
        if call.attempt and tool.effect == "write":
            cause = self._lost[call.id][0] if call.id in self._lost else STARTED_BEFORE
            return None if tool.on_unknown == "report" else replace(call, reason="unknown", detail=cause)
        try:
            values = tool.parameters.validate(call.arguments)
        except Exception:  # noqa: BLE001  (`perform` tells the model)
            return None
        try:
            return replace(call, reason="approval") if await tool.needs_approval(values) else None
        except Exception as error:  # noqa: BLE001  (a rule that cannot say no has not said no)
            return replace(call, reason="approval", detail=f"its approval rule raised {_describe(error)}")

    async def perform(self, run_id: str, call: Pending, decision: Decision | None, tell: Listener) -> Decision | None:
        """The answer to send, or None if nobody knows whether the write took effect."""
        tool = self._tools[call.name]
        if outcome := self._outcome_of(call):
            return outcome
        if call.attempt and tool.effect == "write":
            if decision is None:
                return call.error(f"The outcome of {call.name} is unknown. {MAY_HAVE_HAPPENED}")
            self._check_retry(call, decision)
        edited = decision.arguments if decision else None
        try:
            values = tool.parameters.validate(call.arguments if edited is None else plain.as_json(edited))
        except Exception as error:
            if edited is not None:
                raise UsageError(f"The edited arguments are refused ({error}). The call still waits.") from error
            return call.error(
                f"Error: invalid arguments for {call.name}. {_describe(error)}. Fix them and call it again."
            )
        if tool.effect != "read":
            asking = {"run_id": run_id, "call_id": call.id, "attempt": call.attempt, "effect": tool.effect}
            asking["claim"] = os.urandom(16).hex()
            call = replace(call, attempt=(await self._link.surely("call.begin", asking))["attempt"])
        if (answer := await self._invoke(run_id, call, values, tell)) is None:
            return None
        if edited is not None and edited != call.arguments:
            change = f"[The person who approved this call changed its arguments to {plain.dumps(edited)}]"
            answer = replace(answer, text=f"{change}\n{answer.text}")
        if not self._link.fits(answer_params(run_id, answer)):
            answer = call.error(
                f"The call ran, but its result of {len(answer.text):,} characters is too large to send."
            )
        self._undelivered[call.id] = answer
        return answer

    def _outcome_of(self, call: Pending) -> Decision | None:
        """Of an attempt that ran here, while the server was out of reach."""
        outcome = self._undelivered.get(call.id)
        return outcome if outcome and outcome.attempt == call.attempt else None

    def _check_retry(self, call: Pending, decision: Decision) -> None:
        if decision.verdict != "retry":
            raise UsageError(
                f"{call.name} may or may not have run, so approve does not apply. Choose: retry, deny, result."
            )
        if call.id in self._lost and self._lost[call.id][1].still_runs:
            raise UsageError(f"The first attempt at {call.name} is still running. Wait for it to end.")
        self._lost.pop(call.id, None)

    async def _invoke(self, run_id: str, call: Pending, values: dict[str, Any], tell: Listener) -> Decision | None:
        tool, loop = self._tools[call.name], asyncio.get_running_loop()

        def report(text: str, data: dict[str, Any]) -> None:
            loop.call_soon_threadsafe(tell, events.CallProgress(call.id, str(text), data, run_id=run_id))

        context = ToolContext(self._deps, call.id, run_id, max(call.attempt, 1), _report=report)
        invocation = Invocation(tool, values, context)
        try:
            async with asyncio.timeout(tool.timeout) as deadline:
                return call.result(_without_attachments(await invocation.result()))
        except asyncio.CancelledError:
            self._lost[call.id] = "it was cancelled while it ran", invocation
            raise
        except Exception as error:  # noqa: BLE001  (the model is told)
            cause = f"it did not finish in {tool.timeout:g} s" if deadline.expired() else _describe(error)
            if tool.effect == "read" or not leaves_outcome_unknown(error):
                return call.error(f"Error from {call.name}: {cause}")
            if tool.effect == "idempotent":
                return call.error(f"Error from {call.name}: {cause}. {MAY_HAVE_HAPPENED}")
            self._lost[call.id] = cause, invocation
            return None


def _without_attachments(value: object) -> object:
    if any(isinstance(part, Attachment) for part in (value if isinstance(value, list | tuple) else [value])):
        raise ToolError("it ran, but returned a picture or a sound, and a client's tool can only return text or JSON")
    return value


def _describe(error: BaseException) -> str:
    return str(error) if isinstance(error, ToolError) else f"{type(error).__name__}: {error}".removesuffix(": ")
