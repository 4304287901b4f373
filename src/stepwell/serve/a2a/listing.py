"""A page of a user's tasks."""

from a2a.types import ListTasksRequest, ListTasksResponse, TaskState
from a2a.utils.constants import DEFAULT_LIST_TASKS_PAGE_SIZE
from a2a.utils.task import apply_history_length, validate_history_length, validate_page_size

from stepwell.errors import UsageError
from stepwell.journal.store import Query, RunRow
from stepwell.serve.a2a.tasks import state_of, task_of
from stepwell.serve.service import Service


async def list_tasks(service: Service, user: str, request: ListTasksRequest) -> ListTasksResponse:
    size = request.page_size if request.HasField("page_size") else DEFAULT_LIST_TASKS_PAGE_SIZE
    validate_page_size(size)
    validate_history_length(request)
    since = request.status_timestamp_after.ToMicroseconds()
    query = Query(agent=service.agent.name, parent="", owner=user, conversation=request.context_id or None)
    rows = [
        row
        for row in await service.journal.rows(query)
        if _position(row)[0] >= since and (not request.status or request.status == await _state(service, row))
    ]
    page = ListTasksResponse(page_size=size, total_size=len(rows))
    if request.page_token:
        after = _parsed(request.page_token)
        rows = [row for row in rows if _position(row) < after]
    last = (0, "")
    for row in sorted(rows, key=_position, reverse=True):
        if len(page.tasks) == size:
            page.next_page_token = f"{last[0]}-{last[1]}"
            break
        if run := await service.served(row):
            page.tasks.append(apply_history_length(await task_of(service.journal, run), request))
            if not request.include_artifacts:
                page.tasks[-1].ClearField("artifacts")
            last = _position(row)
        else:
            page.total_size -= 1
    return page


async def _state(service: Service, row: RunRow) -> TaskState:
    """A run that sleeps may also have a call that waits."""
    return state_of((row.wake_at is not None and await service.served(row)) or row)


def _position(row: RunRow) -> tuple[int, str]:
    return int(row.updated * 1e6), row.id


def _parsed(token: str) -> tuple[int, str]:
    time, _, run_id = token.partition("-")
    if not (time.isdecimal() and len(time) < 20 and run_id):
        raise UsageError("The page token is not one of this server's. Pass nextPageToken as it came.")
    return int(time), run_id
