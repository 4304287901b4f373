"""A page of a user's tasks."""

import math
import re
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any

from a2a.types import ListTasksRequest, ListTasksResponse, TaskState
from a2a.utils.constants import DEFAULT_LIST_TASKS_PAGE_SIZE
from a2a.utils.task import apply_history_length, validate_history_length, validate_page_size

from stepwell.errors import UsageError
from stepwell.journal.store import Journal, Query, RunRow
from stepwell.serve.a2a.tasks import STATES, state_of, task_of
from stepwell.serve.service import Service

MOST_COUNTED = 10_000
BATCH = 200
_TOKEN = re.compile(r"([0-9]{1,9})-([0-9]{1,12}\.[0-9]{1,20})-(.+)")
_Position = tuple[float, str]


async def list_tasks(service: Service, user: str, request: ListTasksRequest) -> ListTasksResponse:
    """The first page counts the tasks. Its token carries the count, so a later page reads no further than its end."""
    size = request.page_size if request.HasField("page_size") else DEFAULT_LIST_TASKS_PAGE_SIZE
    validate_page_size(size)
    validate_history_length(request)
    total, last = _parsed(request.page_token) if request.page_token else (0, None)
    page, has_more = ListTasksResponse(page_size=size), False
    async for row in _matching(service, user, request, last):
        if not has_more:
            if not (run := await service.served(row)):
                continue
            if not (has_more := len(page.tasks) == size):
                page.tasks.append(apply_history_length(await task_of(service.journal, run), request))
                if not request.include_artifacts:
                    page.tasks[-1].ClearField("artifacts")
                last = _position(row)
        total += not request.page_token
        if has_more and (request.page_token or total >= MOST_COUNTED):
            break
    page.total_size = total
    if has_more and last:
        page.next_page_token = f"{total}-{last[0]!r}-{last[1]}"
    return page


async def _matching(
    service: Service, user: str, request: ListTasksRequest, after: _Position | None
) -> AsyncIterator[RunRow]:
    since = request.status_timestamp_after.ToMicroseconds()
    status: Any = next((name for name, state in STATES.items() if state == request.status), None)
    query = Query(
        status=status, agent=service.agent.name, parent="", owner=user, conversation=request.context_id or None
    )
    async for row in _latest_first(service.journal, query, after):
        if int(row.updated * 1e6) < since:
            return
        if not request.status or request.status == await _state(service, row):
            yield row


async def _latest_first(journal: Journal, query: Query, after: _Position | None) -> AsyncIterator[RunRow]:
    """A batch may end among runs of the same instant, so those are left to the next one."""
    before, limit = math.nextafter(after[0], math.inf) if after else None, BATCH
    while True:
        rows = await journal.rows(replace(query, before=before, limit=limit))
        unfinished = min(row.updated for row in rows) if len(rows) == limit else -math.inf
        for row in sorted(rows, key=_position, reverse=True):
            if row.updated > unfinished and (not after or _position(row) < after):
                yield row
        if len(rows) < limit:
            return
        before, limit = math.nextafter(unfinished, math.inf), limit * 2 if rows[0].updated == unfinished else BATCH


async def _state(service: Service, row: RunRow) -> TaskState:
    """A run that sleeps may also have a call that waits."""
    return state_of((row.wake_at is not None and await service.served(row)) or row)


def _position(row: RunRow) -> _Position:
    return row.updated, row.id


def _parsed(token: str) -> tuple[int, _Position]:
    if not (parts := _TOKEN.fullmatch(token)):
        raise UsageError("The page token is not one of this server's. Pass nextPageToken as it came.")
    return int(parts[1]), (float(parts[2]), parts[3])
