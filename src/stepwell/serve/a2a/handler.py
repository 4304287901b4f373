"""A2A's operations, on a `Service`. The SDK reads and writes the wire."""

import contextlib
from collections.abc import AsyncGenerator, Iterator

from a2a import types
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import RequestHandler
from a2a.utils import errors
from a2a.utils.proto_utils import validate_proto_required_fields
from a2a.utils.task import apply_history_length, validate_history_length
from google.protobuf.message import Message as Params

from stepwell.a2a.parts import clean, text_part
from stepwell.errors import StepwellError
from stepwell.serve.a2a.inbox import NotUnderstood, receive
from stepwell.serve.a2a.listing import list_tasks
from stepwell.serve.a2a.push import Push
from stepwell.serve.a2a.tasks import task_of
from stepwell.serve.a2a.updates import Update, Updates
from stepwell.serve.a2a.urls import AllowedHosts
from stepwell.serve.access import user_of
from stepwell.serve.drivers import log
from stepwell.serve.refusals import Refusal, Unavailable, explain
from stepwell.serve.served import ServedRun
from stepwell.serve.service import Service

TRY_AGAIN = "stepwell.a2a.status"
"""In a request's scope: the HTTP status of a refusal that will pass, for which A2A has no error of its own."""
NOT_UNDERSTOOD = "That answer is not one of the choices, so nothing was decided."
_ERRORS = {400: errors.InvalidParamsError, 404: errors.TaskNotFoundError, 409: errors.UnsupportedOperationError}

Stream = AsyncGenerator[types.Task | Update]


@contextlib.contextmanager
def _caller(params: Params, context: ServerCallContext) -> Iterator[str]:
    """Gives the user, and words errors for them. The SDK would send any exception's own text."""
    request = context.state["request"]
    validate_proto_required_fields(params)
    try:
        yield user_of(request)
    except StepwellError as error:
        status, _, message = explain(error)
        if status not in _ERRORS:
            request.scope[TRY_AGAIN] = status
            if not isinstance(error, Refusal):
                log.warning("%s", error)
        raise _ERRORS.get(status, errors.InternalError)(clean(message)) from None
    except errors.A2AError:
        raise
    except Exception as error:
        log.exception("An A2A request failed")
        raise errors.InternalError("The server failed. Its log says why.") from error


class Handler(RequestHandler):
    def __init__(self, service: Service, hosts: AllowedHosts, push: Push | None) -> None:
        self._service, self._hosts, self._webhooks = service, hosts, push

    async def on_message_send(self, params: types.SendMessageRequest, context: ServerCallContext) -> types.Task:
        with _caller(params, context) as user:
            run, understood = await self._receive(user, params, context)
            if not params.configuration.return_immediately:
                with contextlib.suppress(Unavailable):  # the caller needs the id, to ask again after the restart
                    run = await self._service.wait(user, run.id)
            return apply_history_length(await self._task(run, understood), params.configuration)

    async def on_message_send_stream(self, params: types.SendMessageRequest, context: ServerCallContext) -> Stream:
        with _caller(params, context) as user:
            run, understood = await self._receive(user, params, context)
            yield apply_history_length(await self._task(run, understood), params.configuration)
            async with contextlib.aclosing(self._updates(run)) as updates:
                async for update in updates:
                    yield update

    async def on_subscribe_to_task(self, params: types.SubscribeToTaskRequest, context: ServerCallContext) -> Stream:
        with _caller(params, context) as user:
            run = await self._service.get(user, params.id)
            if run.stopped and run.status != "paused":
                raise errors.UnsupportedOperationError(f"Task {run.id} has ended. Get it instead.")
            yield await self._task(run)
            async with contextlib.aclosing(self._updates(run)) as updates:
                async for update in updates:
                    yield update

    async def on_get_task(self, params: types.GetTaskRequest, context: ServerCallContext) -> types.Task:
        with _caller(params, context) as user:
            validate_history_length(params)
            return apply_history_length(await self._task(await self._service.get(user, params.id)), params)

    async def on_list_tasks(
        self, params: types.ListTasksRequest, context: ServerCallContext
    ) -> types.ListTasksResponse:
        with _caller(params, context) as user:
            return await list_tasks(self._service, user, params)

    async def on_cancel_task(self, params: types.CancelTaskRequest, context: ServerCallContext) -> types.Task:
        with _caller(params, context) as user:
            run = await self._service.get(user, params.id)
            if run.status not in ("finished", "failed"):
                run = await self._service.cancel(user, run.id)
            if run.status != "cancelled":
                raise errors.TaskNotCancelableError(f"Task {run.id} has already {run.status}.")
            return await self._task(run)

    async def on_create_task_push_notification_config(
        self, params: types.TaskPushNotificationConfig, context: ServerCallContext
    ) -> types.TaskPushNotificationConfig:
        with _caller(params, context) as user:
            run = await self._service.get(user, params.task_id)
            return await self._push.add(run.id, params, old=_is_old(context))

    async def on_get_task_push_notification_config(
        self, params: types.GetTaskPushNotificationConfigRequest, context: ServerCallContext
    ) -> types.TaskPushNotificationConfig:
        with _caller(params, context) as user:
            run = await self._service.get(user, params.task_id)
            for config in await self._push.configs(run.id):
                if config.id == params.id:
                    return config
            raise errors.TaskNotFoundError(f"Task {run.id} has no such push configuration.")

    async def on_list_task_push_notification_configs(
        self, params: types.ListTaskPushNotificationConfigsRequest, context: ServerCallContext
    ) -> types.ListTaskPushNotificationConfigsResponse:
        with _caller(params, context) as user:
            run = await self._service.get(user, params.task_id)
            return types.ListTaskPushNotificationConfigsResponse(configs=await self._push.configs(run.id))

    async def on_delete_task_push_notification_config(
        self, params: types.DeleteTaskPushNotificationConfigRequest, context: ServerCallContext
    ) -> None:
        with _caller(params, context) as user:
            run = await self._service.get(user, params.task_id)
            await self._push.remove(run.id, params.id)

    async def on_get_extended_agent_card(
        self, params: types.GetExtendedAgentCardRequest, context: ServerCallContext
    ) -> types.AgentCard:
        raise errors.UnsupportedOperationError("This agent has only its public card.")

    @property
    def _push(self) -> Push:
        if self._webhooks is None:
            raise errors.PushNotificationNotSupportedError(
                "This server may contact no host. Its operator can allow a webhook's: --allow-url-host"
            )
        return self._webhooks

    async def _receive(
        self, user: str, params: types.SendMessageRequest, context: ServerCallContext
    ) -> tuple[ServedRun, bool]:
        validate_history_length(params.configuration)
        webhook = params.configuration.task_push_notification_config
        if webhook.url:
            self._push.check(webhook)
        try:
            run = await receive(self._service, self._hosts, user, params)
        except NotUnderstood:
            return await self._service.get(user, params.message.task_id), False
        if webhook.url:
            await self._push.add(run.id, webhook, old=_is_old(context))
        return run, True

    async def _task(self, run: ServedRun, understood: bool = True) -> types.Task:
        task = await task_of(self._service.journal, run)
        if not understood and run.status == "paused":
            task.status.message.message_id += "-again"
            task.status.message.parts.insert(0, text_part(NOT_UNDERSTOOD))
        return task

    async def _updates(self, run: ServedRun) -> AsyncGenerator[Update]:
        updates = Updates(run)
        while not run.stopped:
            async with contextlib.aclosing(self._service.follow(run.user, run.id, run.seq)) as items:
                async for item in items:
                    for update in updates.of(item):
                        yield update
            run = await self._service.get(run.user, run.id)
            for update in updates.ending(run) if run.stopped else ():
                yield update


def _is_old(context: ServerCallContext) -> bool:
    """Only the methods of A2A 0.3 have a slash."""
    return "/" in context.state.get("method", "")
