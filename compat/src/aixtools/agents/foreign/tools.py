"""Functions written for pydantic-ai, and its `Tool` objects, as Stepwell tools."""

import contextlib
import dataclasses
import functools
import importlib.util
import inspect
import sys
import typing
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from aixtools.agents.foreign.context import context_of_caller
from aixtools.agents.foreign.messages import result_of
from aixtools.agents.foreign.refusal import is_sdk, refusal, refuse_given
from stepwell import events, plain
from stepwell.agent.agent import Agent
from stepwell.agent.driver import Driver, current_parent
from stepwell.errors import ToolError
from stepwell.threads import ThreadCall
from stepwell.tools.context import ToolContext
from stepwell.tools.parameters import Parameters
from stepwell.tools.schema import explain
from stepwell.tools.tool import AnyTool, Tool, ToolOptions, Toolset


class SdkTool(Tool[..., Any]):
    """pydantic-ai wrote its schema, and validates its arguments."""

    max_retries: int | None = None

    @classmethod
    def of(cls, function: Callable[..., Any], definition: Any, validator: Any, max_retries: int | None) -> "SdkTool":
        tool: SdkTool = cls(function, **_options(definition))
        tool.parameters = _Validated(function, definition.parameters_json_schema, validator)
        tool.max_retries = max_retries
        return tool


class _Validated(Parameters):
    def __init__(self, function: Callable[..., Any], schema: dict[str, Any], validator: Any) -> None:
        super().__init__(function, {}, schema)
        self._validator = validator

    def validate(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        try:
            return dict(self._validator.validate_json(plain.wire(arguments)))
        except ValidationError as error:
            raise ToolError(explain(error)) from error


def as_tool(given: Any, **options: Any) -> Any:
    """`options` are those of pydantic-ai's `Tool`. Stepwell's own tools, toolsets and agents pass as they are."""
    if isinstance(given, Tool | Agent | Toolset) and not options:
        return given
    if is_sdk(given, "Tool"):
        return _from_sdk(given)
    if not callable(given):
        return Tool(given)  # which says what is wrong
    if _takes_context(given) or _takes_one_object(given) or options.keys() - {"name", "description"}:
        from pydantic_ai import Tool as Definition

        return _from_sdk(Definition(given, **options))
    tool: AnyTool = Tool(given, **options)
    wrapper = functools.wraps(tool, updated=())(_translating(given, tool.is_async))
    if isinstance(given, functools.partial):
        vars(wrapper)["func"] = given.func  # its type hints are resolved there
    options["name"] = tool.name
    return Tool(wrapper, **options)


@contextlib.contextmanager
def sdk_errors() -> Iterator[None]:
    """pydantic-ai's ways for a tool to say that it failed, as ours."""
    try:
        yield
    except Exception as error:
        if is_sdk(error, "ModelRetry", "ToolFailed"):
            raise ToolError(str(error)) from error
        if is_sdk(error, "CallDeferred"):
            raise refusal("CallDeferred", "a tool", "Use an ExternalToolset") from None
        raise


def approval_asked(error: Exception) -> events.ApprovalRequested:
    """The event that a tool returns in place of raising `ApprovalRequired`. Any other error is raised again."""
    driver, call = current_parent.get() or (None, None)
    if not is_sdk(error, "ApprovalRequired") or not isinstance(driver, Driver) or call is None:
        raise error
    return events.ApprovalRequested(call.call.id, driver.setup.tools[call.call.name].fingerprint)


def _translating(function: Callable[..., Any], is_async: bool) -> Callable[..., Any]:
    """A sync function stays sync, so that the loop knows of its thread."""

    async def finish(pending: Any) -> Any:
        try:
            with sdk_errors():
                return result_of(await pending)
        except Exception as error:  # noqa: BLE001
            return approval_asked(error)

    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            with sdk_errors():
                value = function(*args, **kwargs)
        except Exception as error:  # noqa: BLE001
            return approval_asked(error)
        return finish(value) if inspect.isawaitable(value) else result_of(value)

    async def call_async(*args: Any, **kwargs: Any) -> Any:
        return await finish(function(*args, **kwargs))

    return call_async if is_async else call


def _from_sdk(given: Any) -> AnyTool:
    refuse_given(f"the tool {given.name}", prepare=given.prepare)
    schema = given.function_schema
    check = schema.adapt_args_validator(given.args_validator)

    def call(**values: Any) -> Any:
        context = context_of_caller(given.max_retries) if schema.takes_ctx else None
        positional, named = schema._call_args(values, context)
        return schema.function(*positional, **named)

    async def check_and_call(**values: Any) -> Any:
        await called(functools.partial(check, context_of_caller(given.max_retries), **values))
        return await called(functools.partial(call, **values))

    function = _translating(check_and_call, True) if check else _translating(call, schema.is_async)
    return SdkTool.of(function, given.tool_def, schema.validator, given.max_retries)


async def called(function: Callable[..., Any], *arguments: Any) -> Any:
    """The result of a function of the user's, which may be async, or sync and slow."""
    if inspect.iscoroutinefunction(function):
        return await function(*arguments)
    value = await ThreadCall(lambda: function(*arguments)).result()
    return await value if inspect.isawaitable(value) else value


def _options(definition: Any) -> ToolOptions:
    unsupported = ("strict", "defer_loading", "include_return_schema", "unless_native", "with_native", "ui_visibility")
    refuse_given(f"the tool {definition.name}", **{name: getattr(definition, name) for name in unsupported})
    hints = definition.annotations
    options = ToolOptions(
        name=definition.name,
        description=definition.description,
        effect="read" if hints and hints.read_only else "idempotent" if hints and hints.idempotent else "write",
        approval=definition.kind == "unapproved",
        timeout=definition.timeout,
    )
    if definition.sequential:
        options["supports_parallel"] = False
    if definition.kind == "external":
        options["external"] = True
    return options


def _takes_context(function: Callable[..., Any]) -> bool:
    if not sys.modules.get("pydantic_ai"):
        return False
    from pydantic_ai import RunContext

    hint = _first_hint(function)
    return "RunContext" in hint if isinstance(hint, str) else (typing.get_origin(hint) or hint) is RunContext


def _takes_one_object(function: Callable[..., Any]) -> bool:
    """pydantic-ai offers the fields of a lone model, dataclass or TypedDict as the tool's parameters."""
    is_lone = inspect.isroutine(function) and len(inspect.signature(function).parameters) == 1
    if not is_lone or not isinstance(hint := _first_hint(function), type):
        return False
    is_typed_dict = hasattr(hint, "__required_keys__")
    has_fields = issubclass(hint, BaseModel) or dataclasses.is_dataclass(hint) or is_typed_dict
    return has_fields and not issubclass(hint, ToolContext) and bool(importlib.util.find_spec("pydantic_ai"))


def _first_hint(function: Callable[..., Any]) -> Any:
    first = next(iter(inspect.signature(function).parameters.values()), None)
    hint = first.annotation if first else None
    if isinstance(hint, str):
        with contextlib.suppress(Exception):  # it may name a class that is defined further down
            hint = eval(hint, getattr(inspect.unwrap(getattr(function, "func", function)), "__globals__", {}))
    return hint
