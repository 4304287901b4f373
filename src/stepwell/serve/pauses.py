"""What a server does about runs that wait for a person: tell the operator's webhook, and let them expire."""

import asyncio
import base64
import contextlib
import hmac
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from urllib.parse import urlsplit

import aiohttp

from stepwell import events, plain, settings
from stepwell.agent.recorder import Recorder, holding
from stepwell.agent.state import State
from stepwell.errors import RunBusy, StepwellError, UsageError
from stepwell.journal.store import Query, RunRow
from stepwell.serve.drivers import every, log
from stepwell.serve.served import ServedRun
from stepwell.serve.service import Service
from stepwell.serve.shapes import run_as_json
from stepwell.tools.tool import check_positive

SECRET_SETTING = "STEPWELL_WEBHOOK_SECRET"
EXPIRY = "expiry"
"""Who the journal says decided."""
SEND_SECONDS = 15.0
FIRST_RETRY, LONGEST_RETRY = 1.0, 300.0
AT_ONCE = 8
LOOK_BACK = 30.0
"""Another machine's clock, or its commit, can be this many seconds behind."""
FULL_LOOK_SECONDS = 300.0


class Expiry:
    """Unanswered approvals and questions are denied. A call that may have run is for a person, so that cancels."""

    def __init__(self, service: Service, seconds: float) -> None:
        check_positive("pause_timeout", seconds)
        self._service, self._seconds = service, seconds
        self._exempt: set[tuple[str, int]] = set()

    async def __call__(self) -> None:
        await every(self._service.sweep_seconds, self._look, "expire pauses")

    async def _look(self) -> None:
        service = self._service
        rows = await service.journal.rows(replace(_paused(service), before=time.time() - self._seconds))
        self._exempt &= {(row.id, row.seq) for row in rows}
        for row in rows:
            if (row.id, row.seq) in self._exempt:
                continue
            if not (run := await service.served(row)) or not run.pending:
                self._exempt.add((row.id, row.seq))
                continue
            try:
                await self._expire(run)
            except StepwellError as error:
                log.warning("Cannot expire the pause of run %s: %s", run.id, error)

    async def _expire(self, run: ServedRun) -> None:
        if (await self._service.get(run.user, run.id)).seq != run.seq:
            return
        if any(call.reason == "unknown" or (call.reason == "input" and call.attempt) for call in run.pending):
            await self._service.cancel(run.user, run.id)
        else:
            denials = [call.deny(f"Nobody answered within {self._seconds:g} seconds.") for call in run.pending]
            await self._service.decide(run.user, run.id, *denials, by=EXPIRY)


class PauseWebhook:
    """Each pause is posted until it is acknowledged or over. The journal has the pause, and then a receipt."""

    def __init__(self, service: Service, url: str, secret: str | None = None) -> None:
        try:
            is_usable = urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname and urlsplit(url).port != 0
        except ValueError:
            is_usable = False
        if not is_usable:
            raise UsageError("The pause webhook must be an http:// or https:// URL.")
        self._service, self._url, self._key = service, url, _key_of(secret or settings.get(SECRET_SETTING))
        self._seen: set[tuple[str, int]] = set()
        self._sending: dict[tuple[str, int], asyncio.Task[None]] = {}
        self._looked = self._looked_fully = 0.0

    async def __call__(self) -> None:
        self._turns = asyncio.Semaphore(AT_ONCE)
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(SEND_SECONDS), trust_env=True) as self._session:
            try:
                await every(self._service.sweep_seconds, self._look, "look for pauses")
            finally:
                for task in self._sending.values():
                    task.cancel()
                await asyncio.gather(*self._sending.values(), return_exceptions=True)
                self._seen, self._sending, self._looked_fully = set(), {}, 0.0

    async def _look(self) -> None:
        now, current = time.time(), set()
        is_full = now - self._looked_fully > FULL_LOOK_SECONDS
        async for row in self._paused_since(0 if is_full else self._looked - LOOK_BACK):
            current.add(pause := (row.id, row.seq))
            if pause not in self._seen and pause not in self._sending:
                run = await self._service.served(row)
                if run and run.status == "paused" and not await self._service.journal.row(_receipt(run)):
                    self._sending[pause] = asyncio.create_task(self._deliver(run))
                self._seen.add(pause)
        self._sending = {pause: task for pause, task in self._sending.items() if not task.done()}
        if is_full:
            self._seen, self._looked_fully = current, now
        self._looked = now

    async def _paused_since(self, since: float) -> AsyncIterator[RunRow]:
        query = replace(_paused(self._service), limit=200)
        while rows := await self._service.journal.rows(query):
            for row in rows:
                if row.updated < since:
                    return
                yield row
            query = replace(query, before=rows[-1].updated)

    async def _deliver(self, run: ServedRun) -> None:
        wait = FIRST_RETRY
        while True:
            try:
                async with self._turns:
                    await self._attempt(run)
                return
            except RunBusy:
                pass  # another server is at it
            except (StepwellError, aiohttp.ClientError, TimeoutError) as error:
                why = error if isinstance(error, StepwellError) else type(error).__name__  # the URL may be a secret
                log.warning("The pause webhook failed for run %s (%s). It is tried again in %g s.", run.id, why, wait)
            await asyncio.sleep(wait)
            wait = min(wait * 2, LONGEST_RETRY)

    async def _attempt(self, run: ServedRun) -> None:
        journal, receipt = self._service.journal, _receipt(run)
        async with holding(journal, receipt):
            row = await journal.row(run.id)
            now = row and await self._service.served(row)
            if not now or now.status != "paused" or _receipt(now) != receipt or await journal.row(receipt):
                return
            about = {"agent": self._service.agent.name, "user": run.user, "run": run_as_json(run)}
            body = plain.wire({"type": "run.paused", "data": about})
            headers = {"Content-Type": "application/json", **signed_headers(self._key, receipt, body)}
            async with self._session.post(self._url, data=body, headers=headers, allow_redirects=False) as response:
                if not 200 <= response.status < 300:
                    raise StepwellError(f"it answered {response.status}")
            # A run of its own: an event in the paused run would come between its followers and its pause.
            recorder = Recorder(journal, receipt, State())
            recorder.record(events.RunStarted("webhook", conversation=receipt, parent=run.id, owner=run.user))
            recorder.record(events.Prompt(f"Report the pause at event {run.seq}"))
            recorder.record(events.RunFinished(response.status))
            await recorder.commit()


def signed_headers(key: bytes, message_id: str, body: bytes) -> dict[str, str]:
    """As the Standard Webhooks specification has them."""
    now = str(int(time.time()))
    signature = base64.b64encode(hmac.digest(key, f"{message_id}.{now}.".encode() + body, "sha256")).decode()
    return {"webhook-id": message_id, "webhook-timestamp": now, "webhook-signature": f"v1,{signature}"}


def _key_of(secret: str | None) -> bytes:
    if not secret:
        raise UsageError(f"The pause webhook is signed. Set {SECRET_SETTING} to a long random value.")
    if not secret.startswith("whsec_"):
        return secret.encode()
    with contextlib.suppress(ValueError):
        return base64.b64decode(secret.removeprefix("whsec_") + "==")
    raise UsageError("The webhook's secret begins with whsec_, so the rest must be base64.")


def _receipt(run: ServedRun) -> str:
    """The same for as long as the same calls wait, whatever else is appended to the run meanwhile."""
    return plain.digest(["webhook", run.id, [[call.id, call.reason, call.attempt] for call in run.pending] or run.seq])


def _paused(service: Service) -> Query:
    return Query(status="paused", agent=service.agent.name, parent="")
