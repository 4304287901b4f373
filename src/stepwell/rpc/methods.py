"""Python methods that the other end may call, with their parameters checked against their type hints."""

import inspect
from collections.abc import AsyncIterator, Callable
from typing import Any, TypeVar

from stepwell.errors import ToolError, UsageError
from stepwell.rpc.messages import RpcError
from stepwell.tools.context import ToolContext
from stepwell.tools.parameters import Parameters

Answering = TypeVar("Answering", bound=Callable[..., Any])
Streaming = TypeVar("Streaming", bound=Callable[..., AsyncIterator[Any]])
_MARK = "__rpc_name__"


def request_response(method: Answering) -> Answering:
    """Offer an `async def` method to clients, under its own name. What it returns is the result."""
    if inspect.isasyncgenfunction(method):
        raise UsageError(f"{method.__name__} yields its results. Use @request_stream.")
    if not inspect.iscoroutinefunction(method):
        raise UsageError(f"@request_response goes directly on an `async def`, and {method!r} is not one.")
    setattr(method, _MARK, method.__name__)
    return method


def request_stream(method: Streaming) -> Streaming:
    """Offer an async generator to clients, under its own name. Each value is sent as it is yielded."""
    yields: bool = inspect.isasyncgenfunction(method)
    if not yields:
        raise UsageError(f"@request_stream goes directly on an `async def` that yields, and {method!r} is not one.")
    setattr(method, _MARK, method.__name__)
    return method


class Method:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.streams = inspect.isasyncgenfunction(function)
        self.parameters = Parameters(function, {})

    def begin(self, params: list[Any] | dict[str, Any] | None, context: ToolContext[Any]) -> Any:
        """The coroutine or generator of one call. `context` goes to a parameter of that type, as for a tool."""
        if isinstance(params, list):
            names = list(self.parameters.schema["properties"])
            if len(params) > len(names):
                raise RpcError.invalid_params(f"There are {len(params)} values for: {', '.join(names) or 'nothing'}.")
            params = dict(zip(names, params, strict=False))
        try:
            values = self.parameters.validate(params or {})
        except ToolError as error:
            raise RpcError.invalid_params(str(error)) from None
        positional, named = self.parameters.bind(values, context)
        return self.function(*positional, **named)


def methods_of(target: object) -> dict[str, Method]:
    """Those that its class has marked. Looking for them runs none of its properties."""
    marked = {}
    for attribute in dir(type(target)):
        member = inspect.getattr_static(type(target), attribute)
        if isinstance(name := getattr(getattr(member, "__func__", member), _MARK, None), str):
            marked[name] = Method(getattr(target, attribute))
    return marked
