"""The agent as a model, for clients of OpenAI's chat completions."""

import contextlib
import time
from collections.abc import AsyncGenerator
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from stepwell import events, plain
from stepwell.errors import StepwellError, UsageError
from stepwell.serve.access import user_of
from stepwell.serve.api import KEY_HEADER
from stepwell.serve.gate import error_body, json_response
from stepwell.serve.openai_messages import ChatRequest, Open, as_turn
from stepwell.serve.openapi import Operation
from stepwell.serve.refusals import Conflict, NotFound, explain
from stepwell.serve.served import ServedRun
from stepwell.serve.service import Service
from stepwell.serve.shapes import json_of, parsed
from stepwell.serve.sse import EventStream, frame

RUN_HEADER = "Stepwell-Run"
_CALLERS_FAULTS = {"too_long": "context_length_exceeded", "blocked": "content_filter", "filtered": "content_filter"}


class Completion(Open):
    id: str
    choices: list[dict[str, Any]]
    usage: dict[str, int]


class Model(Open):
    id: str


class Models(Open):
    data: list[Model]


class Retracted(Conflict):
    code = "text_retracted"


class Writer:
    """Turns a run into text that is never taken back. It raises `Retracted` rather than contradict itself."""

    def __init__(self, *, is_live: bool) -> None:
        self._is_live = is_live
        self._sent = ""
        """Of the reply that is being written."""
        self._is_held = self._has_written = False
        self._answer = ""

    def text_for(self, item: events.Event | events.Delta) -> str:
        if isinstance(item, events.RunFinished):
            output = "" if item.output is None else plain.as_text(item.output)
            self._sent = ""
            return "" if output.strip() == self._answer.strip() else self._write(output)
        if not self._is_live:
            return ""
        match item:
            case events.Text() if not self._is_held:
                return self._write(item.text)
            case events.Discard():
                self._is_held = bool(self._sent)  # the next attempt may yet begin with the same words
            case events.Reply():
                rest = self._rest_of(item)
                self._sent, self._is_held, self._answer = "", False, "" if item.calls else item.text
                return rest
            case events.Feedback() if self._answer.strip():
                raise Retracted("The answer that was sent has since been rejected.")
        return ""

    def _rest_of(self, reply: events.Reply) -> str:
        sent, whole = self._sent.lstrip(), reply.text.lstrip() if self._sent else reply.text
        if whole.startswith(sent):
            return self._write(whole[len(sent) :])
        if sent.rstrip() == whole.rstrip() or (reply.calls and not self._is_held):
            return ""
        raise Retracted("The model's reply broke off, and the text that was sent is not part of the answer.")

    def _write(self, text: str) -> str:
        gap = "\n\n" if text and self._has_written and not self._sent else ""
        self._sent += text
        self._has_written |= bool(text)
        return gap + text


class OpenAIApi:
    def __init__(self, service: Service) -> None:
        self._service = service
        agent = service.agent
        self._model = {"id": agent.name, "object": "model", "created": int(time.time()), "owned_by": "stepwell"}

    def operations(self) -> list[Operation]:
        return [
            Operation("POST", "/v1/chat/completions", self.complete, Completion, None, [ChatRequest], streams=True),
            Operation("GET", "/v1/models", self.list_models, Models),
            Operation("GET", "/v1/models/{model}", self.read_model, Model),
        ]

    async def list_models(self, request: Request, query: None) -> Response:
        """List the one model, which is the agent."""
        return json_response({"object": "list", "data": [self._model]})

    async def read_model(self, request: Request, query: None) -> Response:
        """Read that model."""
        if request.path_params["model"] != self._model["id"]:
            raise NotFound(f"The only model here is {self._model['id']}.")
        return json_response(self._model)

    async def complete(self, request: Request, query: None) -> Response:
        """Run the agent on a conversation, as OpenAI's chat completions would a model."""
        body, agent = parsed(ChatRequest, await json_of(request)), self._service.agent
        if (body.response_format or {}).get("type", "text") != "text" and agent.output_type is str:
            raise UsageError("This agent answers in text. Leave out response_format, or give the agent an output_type.")
        prompt, files, history = await as_turn(body)
        key = request.headers.get(KEY_HEADER)
        run = await self._service.start(
            user_of(request), prompt, files=files, history=history, metadata=body.metadata, idempotency_key=key
        )
        headers = {RUN_HEADER: run.id, "X-Should-Retry": "false"}  # a client's retry would repeat the side effects
        if body.stream:
            return EventStream(self._chunks(run, body), headers)
        try:
            parts = [text async for text in self._texts(run, is_live=False)]
            run = await self._service.get(run.user, run.id)
        except StepwellError as error:
            return json_response(_failure(run, *explain(error)[1:]), explain(error)[0], headers)
        if run.status != "finished":
            status, code, message = _why_no_answer(run)
            return json_response(_failure(run, code, message), status, headers)
        answer = {"role": "assistant", "content": "".join(parts), "refusal": None}
        choice = {"index": 0, "message": answer, "finish_reason": "stop", "logprobs": None}
        completion = self._head(run, "chat.completion") | {"choices": [choice], "usage": _usage(run)}
        return json_response(completion, headers=headers)

    async def _chunks(self, run: ServedRun, body: ChatRequest) -> AsyncGenerator[str]:
        head, agent = self._head(run, "chat.completion.chunk"), self._service.agent

        def chunk(delta: dict[str, str], finish: str | None = None) -> str:
            return frame(head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

        yield chunk({"role": "assistant", "content": ""})
        try:
            is_live = not agent.check and agent.output_type is str  # else an answer may be rejected after it is written
            async with contextlib.aclosing(self._texts(run, is_live=is_live)) as texts:
                async for text in texts:
                    yield chunk({"content": text})
            run = await self._service.get(run.user, run.id)
        except StepwellError as error:
            yield frame(_failure(run, *explain(error)[1:]))
            return
        if run.status != "finished":
            yield frame(_failure(run, *_why_no_answer(run)[1:]))
            return
        yield chunk({}, "stop")
        if body.stream_options and body.stream_options.include_usage:
            yield frame(head | {"choices": [], "usage": _usage(run)})
        yield "data: [DONE]\n\n"

    async def _texts(self, run: ServedRun, *, is_live: bool) -> AsyncGenerator[str]:
        writer = Writer(is_live=is_live)
        async with contextlib.aclosing(self._service.follow(run.user, run.id)) as items:
            async for item in items:
                if text := writer.text_for(item):
                    yield text.encode("utf-8", "replace").decode()
                if isinstance(item, events.RunFailed) and (item.wake_at or 0) > time.time():
                    return  # the provider asks for minutes, which no client waits

    def _head(self, run: ServedRun, kind: str) -> dict[str, Any]:
        return {"id": f"chatcmpl-{run.id}", "object": kind, "created": int(run.created), "model": self._model["id"]}


def _usage(run: ServedRun) -> dict[str, int]:
    used = {"prompt_tokens": run.input_tokens, "completion_tokens": run.output_tokens}
    return used | {"total_tokens": sum(used.values())}


def _why_no_answer(run: ServedRun) -> tuple[int, str, str]:
    if run.status == "failed":
        fault = _CALLERS_FAULTS.get(run.error_kind or "")
        return 400 if fault else 502, fault or "run_failed", f"The run failed: {run.error}"
    if run.pending:
        names = ", ".join(call.name for call in run.pending)
        return 409, "run_paused", f"The run waits for a decision on {names}. Give it at POST /runs/{run.id}/decisions."
    return 409, f"run_{run.status}", f"The run is {run.status}, and has no answer yet."


def _failure(run: ServedRun, code: str, message: str) -> dict[str, Any]:
    return {"error": error_body(code, f"{message} See GET /runs/{run.id}")["error"] | {"run": run.id}}
