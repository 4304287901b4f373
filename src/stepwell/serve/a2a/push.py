"""Push notifications: the task is posted to its caller's webhooks whenever it stops.

A task's settings are a small run of their own, since only its driver may append to the task's. That run is
nobody's child, so no export of the task has them, and it is deleted when the task has ended. Credentials are sealed.
"""

import asyncio
import contextlib
import re
import time
from collections.abc import AsyncIterator
from typing import Any

import aiohttp
from a2a.compat.v0_3.conversions import to_compat_task
from a2a.types import StreamResponse, Task, TaskPushNotificationConfig
from google.protobuf.json_format import MessageToDict, ParseDict

from stepwell import events, plain
from stepwell.agent.due import is_due
from stepwell.agent.recorder import Recorder, holding, load
from stepwell.agent.state import State
from stepwell.errors import RunBusy, StepwellError, UsageError
from stepwell.journal.store import Query, RunRow
from stepwell.models.chat.http import session
from stepwell.serve.a2a.sealing import KEY_SETTING, Seal
from stepwell.serve.a2a.tasks import task_of
from stepwell.serve.a2a.urls import AllowedHosts, request_options
from stepwell.serve.drivers import every, log
from stepwell.serve.served import STOPPED
from stepwell.serve.service import Service

MAX_WEBHOOKS = 10
MAX_BYTES = 32_000
ATTEMPTS = 12
FIRST_RETRY, LONGEST_RETRY = 1.0, 120.0
SECONDS = 15.0
KEPT_SECONDS = 3600.0
"""After a task's end, for a webhook that only another server, or another key, can open."""
_PREFIX = "push-"
_HEADER_VALUE = re.compile(r"[ -~]{0,8000}")

Webhooks = dict[str, dict[str, Any]]
"""By id: the `config` or its `sealed` form, whether it speaks the `old` protocol, and the last stop it was `told`."""


class Push:
    def __init__(self, service: Service, hosts: AllowedHosts) -> None:
        self._service, self._hosts = service, hosts
        self._seal, self._has_warned = Seal(), False
        self._agent = f"push settings of {service.agent.name}"
        self._seen: dict[str, tuple[int, float]] = {}
        self._sending: dict[str, asyncio.Task[None]] = {}

    def check(self, config: TaskPushNotificationConfig) -> None:
        if config.ByteSize() > MAX_BYTES:
            raise UsageError(f"The webhook's settings are over {MAX_BYTES:,} bytes. Shorten its id, URL or token.")
        self._hosts.checked(config.url)
        if not all(map(_HEADER_VALUE.fullmatch, _headers(config).values())):
            raise UsageError("A webhook's token and credentials must each be one line of ASCII text.")

    async def add(self, task_id: str, given: TaskPushNotificationConfig, *, old: bool) -> TaskPushNotificationConfig:
        self.check(given)
        config = TaskPushNotificationConfig(id=plain.digest(given.url))
        config.MergeFrom(given)
        config.task_id = task_id
        async with self._editing(task_id) as webhooks:
            if config.id not in webhooks and len(self._opened(task_id, webhooks)) >= MAX_WEBHOOKS:
                raise UsageError(f"The task already has {MAX_WEBHOOKS} webhooks. Delete one first.")
            webhooks[config.id] = self._stored(config) | {"old": old, "told": 0}
        return config

    async def remove(self, task_id: str, config_id: str) -> None:
        async with self._editing(task_id) as webhooks:
            webhooks.pop(config_id, None)

    async def configs(self, task_id: str) -> list[TaskPushNotificationConfig]:
        return [*self._opened(task_id, await self._webhooks(task_id)).values()]

    async def __call__(self) -> None:
        try:
            await every(self._service.sweep_seconds, self._look, "look for tasks to push")
        finally:
            for task in self._sending.values():
                task.cancel()
            await asyncio.gather(*self._sending.values(), return_exceptions=True)
            self._seen, self._sending = {}, {}

    async def _look(self) -> None:
        journal = self._service.journal
        watched = {row.id.removeprefix(_PREFIX): row for row in await journal.rows(Query(agent=self._agent))}
        self._seen = {task_id: seen for task_id, seen in self._seen.items() if task_id in watched}
        self._sending = {task_id: task for task_id, task in self._sending.items() if not task.done()}
        for task_id, settings in watched.items():
            if (row := await journal.row(task_id)) is None:
                await journal.delete(settings.id)
            elif row.status not in STOPPED or is_due(row) or task_id in self._sending:
                continue
            elif self._seen.get(task_id) != (row.seq, settings.updated):
                self._seen[task_id] = row.seq, settings.updated
                self._sending[task_id] = asyncio.create_task(self._deliver(task_id))
            elif _is_long_over(row, settings) and await self._service.served(row):
                await journal.delete(settings.id)

    async def _deliver(self, task_id: str) -> None:
        for attempt in range(1, ATTEMPTS + 1):
            try:
                async with holding(self._service.journal, f"pushing {task_id}"):
                    if await self._attempt(task_id, is_last=attempt == ATTEMPTS):
                        return
            except RunBusy:
                pass  # another server is at it
            except StepwellError as error:
                log.warning("Cannot push task %s yet: %s", task_id, error)
            await asyncio.sleep(min(FIRST_RETRY * 2 ** (attempt - 1), LONGEST_RETRY))
        self._seen.pop(task_id, None)

    async def _attempt(self, task_id: str, *, is_last: bool) -> bool:
        """Whether nothing is left to send."""
        row = await self._service.journal.row(task_id)
        if not row or not (run := await self._service.served(row)) or not run.stopped:
            return True
        # Not the last event: an answer is noted in a paused run just before it ends the pause.
        stop = max(e.seq for e in await self._service.journal.events(run.id, 0, run.seq) if e.type.startswith("run_"))
        due = {name: hook for name, hook in (await self._webhooks(task_id)).items() if hook["told"] != stop}
        configs, task = self._opened(task_id, due), await task_of(self._service.journal, run)
        if len(configs) < len(due):
            log.warning(
                "A webhook of task %s was sealed with a key that this server lacks, so it sends nothing there. "
                "Give every server the same %s.",
                task_id,
                KEY_SETTING,
            )
        arrived = await asyncio.gather(*(self._post(configs[name], task, old=due[name]["old"]) for name in configs))
        async with self._editing(task_id) as webhooks:
            for name, has_arrived in zip(configs, arrived, strict=True):
                if (has_arrived or is_last) and webhooks.get(name) == due[name]:
                    webhooks[name] = due[name] | {"told": stop}
                    if run.status != "paused":
                        del webhooks[name]
        return all(arrived) or is_last

    async def _post(self, config: TaskPushNotificationConfig, task: Task, *, old: bool) -> bool:
        if old:
            body = to_compat_task(task).model_dump(mode="json", by_alias=True, exclude_none=True)
        else:
            body = MessageToDict(StreamResponse(task=task))
        try:
            url = self._hosts.checked(config.url)  # again, since the list may be shorter after a restart
            posting = (await session()).post(url, json=body, headers=_headers(config), **request_options(url))
            async with asyncio.timeout(SECONDS), posting as response:
                if 200 <= response.status < 300:
                    return True
                why = f"it answered {response.status}"
        except (UsageError, aiohttp.ClientError, TimeoutError) as error:
            why = str(error) if isinstance(error, UsageError) else type(error).__name__  # the URL may be a secret
        log.warning("A webhook of task %s failed (%s).", task.id, why)
        return False

    def _stored(self, config: TaskPushNotificationConfig) -> dict[str, Any]:
        """With no lasting key, settings that hold no credential stay plain, and so outlive the process."""
        if not self._seal.lasts:
            if not _headers(config) and not self._hosts.checked(config.url).query_string:
                return {"config": MessageToDict(config)}
            if not self._has_warned:
                log.warning(
                    "A2A webhooks with credentials will not survive a restart. To keep them, set %s.", KEY_SETTING
                )
            self._has_warned = True
        return {"sealed": self._seal.close(config.SerializeToString(), config.task_id)}

    def _opened(self, task_id: str, webhooks: Webhooks) -> dict[str, TaskPushNotificationConfig]:
        """Those that this server can read."""
        configs = {}
        for name, webhook in webhooks.items():
            if "config" in webhook:
                configs[name] = ParseDict(webhook["config"], TaskPushNotificationConfig())
            elif data := self._seal.open(webhook["sealed"], task_id):
                configs[name] = TaskPushNotificationConfig.FromString(data)
        return configs

    async def _webhooks(self, task_id: str) -> Webhooks:
        logged = [e for e in await self._service.journal.events(_PREFIX + task_id) if isinstance(e, events.Logged)]
        return logged[-1].value if logged else {}

    @contextlib.asynccontextmanager
    async def _editing(self, task_id: str) -> AsyncIterator[Webhooks]:
        journal, run_id = self._service.journal, _PREFIX + task_id
        async with self._service.turn(f"editing {run_id}"):
            before = await self._webhooks(task_id)
            yield (after := dict(before))
            if before and not after:
                await journal.delete(run_id)
            elif after != before:
                recorder = Recorder(journal, run_id, await load(journal, run_id) if before else State())
                if not before:
                    recorder.record(events.RunStarted(self._agent, conversation=run_id, parent="push"))
                    recorder.record(events.RunPaused())
                recorder.record(events.Logged(after))
                await recorder.commit(durable=True)


def _is_long_over(task: RunRow, settings: RunRow) -> bool:
    has_ended = task.status != "paused" and task.wake_at is None
    return has_ended and time.time() - max(task.updated, settings.updated) > KEPT_SECONDS


def _headers(config: TaskPushNotificationConfig) -> dict[str, str]:
    headers = {"X-A2A-Notification-Token": config.token} if config.token else {}
    if config.authentication.credentials:
        headers["Authorization"] = f"{config.authentication.scheme or 'Bearer'} {config.authentication.credentials}"
    return headers
