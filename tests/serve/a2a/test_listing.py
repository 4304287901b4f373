"""Listing reads a page's worth of the journal, however many tasks there are."""

import pytest
from a2a.types import ListTasksRequest

from stepwell import Agent
from stepwell.journal.store import Query
from stepwell.serve import Service
from stepwell.serve.a2a import listing
from stepwell.testing import Scripted


@pytest.fixture
async def service(monkeypatch):
    monkeypatch.setattr(listing, "BATCH", 4)
    async with Service(Agent(Scripted(*["OK"] * 20))) as service:
        for _ in range(20):
            await service.wait("ann", (await service.start("ann", "Go")).id)
        yield service


async def pages(service, **fields):
    found = [await listing.list_tasks(service, "ann", ListTasksRequest(page_size=3, **fields))]
    while token := found[-1].next_page_token:
        found += [await listing.list_tasks(service, "ann", ListTasksRequest(page_size=3, page_token=token, **fields))]
    return found


@pytest.mark.parametrize("at_one_instant", [1, 3, 20])
async def test_the_pages_hold_each_task_once(service, at_one_instant):
    backdate = "UPDATE runs SET updated = 1e9 + 0.1 * (key / :n), second = 1e9 + key / :n / 10"
    await service.journal.file.write(lambda db: db.execute(backdate, {"n": at_one_instant}), durable=False)
    rows = sorted(await service.journal.rows(Query()), key=lambda row: (row.updated, row.id), reverse=True)
    found = await pages(service, status="TASK_STATE_COMPLETED")
    assert [task.id for page in found for task in page.tasks] == [row.id for row in rows]
    assert [page.total_size for page in found] == [20] * 7


async def test_a_page_reads_little_beyond_its_end(service, monkeypatch):
    monkeypatch.setattr(listing, "MOST_COUNTED", 5)
    read, rows = [], service.journal.rows

    async def counting(query):
        found = await rows(query)
        read.extend(found if query.owner else [])
        return found

    monkeypatch.setattr(service.journal, "rows", counting)
    found = await pages(service)
    assert (sum(len(page.tasks) for page in found), found[0].total_size) == (20, 5)
    assert len(read) <= 3 * listing.BATCH * len(found) < 20 * len(found)
