"""Runs over HTTP."""

import contextlib
import dataclasses
from collections.abc import AsyncGenerator
from typing import Any
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response

from stepwell import plain
from stepwell.errors import StepwellError
from stepwell.events import Delta, Event
from stepwell.messages import Message
from stepwell.serve import shapes
from stepwell.serve.access import user_of
from stepwell.serve.gate import error_body, json_response
from stepwell.serve.openapi import Operation
from stepwell.serve.refusals import Unavailable, explain
from stepwell.serve.served import ServedRun
from stepwell.serve.service import Service
from stepwell.serve.shapes import json_of, parsed, run_as_json
from stepwell.serve.sse import EventStream, frame

KEY_HEADER = "Idempotency-Key"
_KEY = {KEY_HEADER: "Sending it again returns the run that it started, and starts no other."}


class RunsApi:
    def __init__(self, service: Service) -> None:
        self._service = service

    def operations(self) -> list[Operation]:
        run, waiting = shapes.Run, shapes.Waiting
        last = {"Last-Event-ID": "The last event that you have."}
        return [
            Operation("POST", "/runs", self.start_run, run, waiting, [shapes.NewRun], _KEY, status=201),
            Operation("GET", "/runs", self.list_runs, shapes.Page, shapes.Listing),
            Operation("GET", "/runs/{id}", self.read_run, run, waiting),
            Operation("GET", "/runs/{id}/events", self.follow_run, None, shapes.Following, headers=last, streams=True),
            Operation("POST", "/runs/{id}/continue", self.continue_run, run, waiting, [shapes.NextRun], _KEY, 201),
            Operation("POST", "/runs/{id}/decisions", self.decide, run, waiting, [shapes.Verdict, shapes.Verdicts]),
            Operation("POST", "/runs/{id}/resume", self.resume_run, run, waiting),
            Operation("POST", "/runs/{id}/cancel", self.cancel_run, run),
        ]

    async def start_run(self, request: Request, query: shapes.Waiting) -> Response:
        """Start a run. It is stored before this answers, and goes on whether or not you stay."""
        body = parsed(shapes.NewRun, await json_of(request))
        history = [Message(turn.role, turn.text) for turn in body.history]
        return await self._start(request, query, body, conversation=body.conversation, history=history)

    async def continue_run(self, request: Request, query: shapes.Waiting) -> Response:
        """Start the next run of this run's conversation."""
        previous = await self._service.get(*_whose(request))
        body = parsed(shapes.NextRun, await json_of(request))
        return await self._start(request, query, body, conversation=previous.conversation)

    async def list_runs(self, request: Request, query: shapes.Listing) -> Response:
        """List your runs, the one last written to first."""
        runs = await self._service.list(user_of(request), **dict(query))
        following = runs[-1].updated if len(runs) == query.limit else None
        return json_response({"runs": [run_as_json(run) for run in runs], "next": following})

    async def read_run(self, request: Request, query: shapes.Waiting) -> Response:
        """Read a run."""
        return await self._answer(await self._service.get(*_whose(request)), query)

    async def decide(self, request: Request, query: shapes.Waiting) -> Response:
        """Approve, deny, retry or answer one pending call, or a list of them. The run then goes on."""
        body = await json_of(request)
        verdicts = parsed(shapes.Verdicts, body).root if isinstance(body, list) else [parsed(shapes.Verdict, body)]
        run = await self._service.decide(*_whose(request), *(verdict.decision() for verdict in verdicts))
        return await self._answer(run, query)

    async def resume_run(self, request: Request, query: shapes.Waiting) -> Response:
        """Try a failed, cancelled or paused run again."""
        return await self._answer(await self._service.resume(*_whose(request)), query)

    async def cancel_run(self, request: Request, query: None) -> Response:
        """Stop a run. It can still be resumed."""
        return json_response(run_as_json(await self._service.cancel(*_whose(request))))

    async def follow_run(self, request: Request, query: shapes.Following) -> Response:
        """Stream a run's events until it stops. The last is `end`, with the run. 204 means that you have them all."""
        if last := request.headers.get("last-event-id"):
            query.after = parsed(shapes.Following, {"after": last}, "header Last-Event-ID").after
        run = await self._service.get(*_whose(request))
        if run.stopped and query.after >= run.seq:
            return Response(status_code=204)  # the one answer after which a browser does not reconnect
        return EventStream(self._frames(run, query))

    async def _start(self, request: Request, query: shapes.Waiting, body: shapes.NextRun, **more: Any) -> Response:
        run = await self._service.start(
            user_of(request),
            body.prompt,
            files=[file.attachment() for file in body.files],
            metadata=body.metadata,
            idempotency_key=request.headers.get(KEY_HEADER),
            **more,
        )
        place = f"{quote(request.scope.get('root_path', ''))}/runs/{run.id}"
        return await self._answer(run, query, 201, {"Location": place})

    async def _answer(
        self, run: ServedRun, query: shapes.Waiting, status: int = 200, headers: dict[str, str] | None = None
    ) -> Response:
        if query.wait and not run.stopped:
            try:
                run = await self._service.wait(run.user, run.id, query.wait)
            except Unavailable:  # the caller must still learn the id of a run that was accepted
                run = await self._service.get(run.user, run.id)
        return json_response(run_as_json(run), status, headers)

    async def _frames(self, run: ServedRun, query: shapes.Following) -> AsyncGenerator[str]:
        try:
            async with contextlib.aclosing(self._service.follow(run.user, run.id, query.after)) as items:
                async for item in items:
                    if isinstance(item, Event):
                        yield frame({"type": item.type, **plain.fields_of(item)}, item.type, item.seq)
                    elif query.deltas:
                        yield frame(_delta_as_json(item), item.type)
            yield frame({"type": "end", **run_as_json(await self._service.get(run.user, run.id))}, "end")
        except StepwellError as error:
            yield frame({"type": "reconnect", **error_body(*explain(error)[1:])}, "reconnect")


def _whose(request: Request) -> tuple[str, str]:
    return user_of(request), request.path_params["id"]


def _delta_as_json(delta: Delta) -> dict[str, Any]:
    fields = dataclasses.fields(delta)  # type: ignore[arg-type]
    return {"type": delta.type, **{field.name: getattr(delta, field.name) for field in fields}}
