"""The `@Tool` decorator."""

import functools
import inspect
import re
import types
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import (
    Any,
    Generic,
    Literal,
    NoReturn,
    ParamSpec,
    Protocol,
    TypedDict,
    TypeVar,
    Unpack,
    cast,
    get_args,
    overload,
    runtime_checkable,
)

from stepwell import plain
from stepwell.errors import ToolError, UsageError
from stepwell.messages import Effect, Example, ToolSpec
from stepwell.tools.context import current_branch
from stepwell.tools.docstring import Docstring
from stepwell.tools.parameters import Parameters

P = ParamSpec("P")
R = TypeVar("R")
OnUnknown = Literal["pause", "fail", "report"]

# What every provider accepts.
_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


class ToolOptions(TypedDict, total=False):
    """docs/tools.md explains each."""

    name: str | None
    description: str | None
    effect: Effect
    approval: bool | Callable[..., bool | Awaitable[bool]]
    on_unknown: OnUnknown | None
    timeout: float | None
    supports_parallel: bool
    examples: Sequence[Example | Mapping[str, Any]]
    descriptions: Mapping[str, str]
    streamable: Sequence[str]
    task: Literal["entry", "exit"] | None
    parameters: dict[str, Any] | None
    external: bool


class _AllArguments(dict[str, Any]):
    """A rule that misspells its one parameter gets these. Treating them as one value raises, and so asks a person."""

    def _refuse(self, *_: object) -> NoReturn:
        raise TypeError(f"its parameter is not named like any of the tool's ({', '.join(self)})")

    __eq__ = __ne__ = __bool__ = __str__ = _refuse


class _Decorator(Protocol):
    def __call__(self, function: Callable[P, R], /) -> "Tool[P, R]": ...


class Tool(Generic[P, R]):
    """A function that a model can call. Called from Python it is the function, or in a workflow a step."""

    parameters_class = Parameters
    delegates = False
    """It only runs another agent, whose own calls are guarded."""
    recovers = False
    """It is a write that looks for its own earlier attempt, and so is started again after a crash."""

    @overload
    def __new__(cls, function: Callable[P, R], /, **options: Unpack[ToolOptions]) -> "Tool[P, R]": ...
    @overload
    def __new__(cls, /, **options: Unpack[ToolOptions]) -> _Decorator: ...  # type: ignore[misc]
    def __new__(cls, function: Any = None, /, **options: Any) -> Any:
        return functools.partial(cls, **options) if function is None else super().__new__(cls)

    def __init__(self, function: Any = None, /, **options: Unpack[ToolOptions]) -> None:
        if isinstance(function, Tool):
            function, options = function.function, function.options | options
        _check(function, options)
        source = getattr(function, "func", function)  # a partial has no name or docstring of its own
        functools.update_wrapper(self, source, updated=())
        self.__wrapped__ = function
        # With these, `inspect` and other decorators see a function, and an async one as async.
        for attribute in ("__code__", "__defaults__", "__kwdefaults__"):
            if hasattr(function, attribute):
                setattr(self, attribute, getattr(function, attribute))
        self.function: Callable[P, R] = function
        self.options: ToolOptions = options
        self.name: str = options.get("name") or getattr(source, "__name__", type(source).__name__)
        self.effect: Effect = options.get("effect", "write")
        self.on_unknown = options.get("on_unknown")
        self.timeout = options.get("timeout")
        self.task = options.get("task")
        self.supports_parallel = options.get("supports_parallel", self.effect == "read") and not self.task
        self.is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        if not _NAME.fullmatch(self.name):
            raise UsageError(f"{self.name!r} cannot name a tool. Pass name=, with up to 64 letters, digits, _ and -.")

    def __call__(self, /, *args: P.args, **kwargs: P.kwargs) -> R:
        if branch := current_branch.get():
            return cast(R, branch.call_tool(self, args, kwargs))
        return self.function(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> "Tool[..., R]":
        """On a method, `object.method` is a tool bound to that object."""
        if instance is None or not inspect.isfunction(self.function):
            return self
        return type(self)(types.MethodType(self.function, instance), **self.options)

    def __reduce__(self) -> str:
        return str(vars(self).get("__qualname__", self.name))  # copied and pickled by name, as functions are

    def __repr__(self) -> str:
        return f"<Tool {self.name}>"

    # Built on first use, so that a type hint may name a class defined further down the file.
    @functools.cached_property
    def parameters(self) -> Parameters:
        descriptions = {**self._docstring.parameters, **self.options.get("descriptions", {})}
        return self.parameters_class(self.function, descriptions, self.options.get("parameters"))

    @functools.cached_property
    def spec(self) -> ToolSpec:
        """What the model is told."""
        known = self.parameters.schema["properties"]
        for name in (*self.options.get("descriptions", ()), *self.options.get("streamable", ())):
            check_choice(f"A parameter named in the options of {self.name}", name, list(known))
        return ToolSpec(
            self.name,
            self.options.get("description") or self._docstring.summary,
            self.parameters.schema,
            tuple(map(self._example, self.options.get("examples", ()))),
            tuple(self.options.get("streamable", ())),
        )

    @functools.cached_property
    def fingerprint(self) -> str:
        """Changes when the name or the parameters' schema does."""
        return plain.digest([self.name, self.parameters.schema])

    def standing_in(self, function: Callable[..., Any]) -> "Tool[..., Any]":
        """A tool that looks the same to the model and the loop, and calls `function` with the same arguments."""
        twin: Tool[..., Any] = object.__new__(Tool)
        vars(twin).update(vars(self), spec=self.spec, parameters=self.parameters, function=function)
        twin.is_async = inspect.iscoroutinefunction(function)
        return twin

    async def needs_approval(self, values: Mapping[str, Any]) -> bool:
        """A rule gets the arguments that it names, or all of them as one dict."""
        rule = self.options.get("approval", False)
        if not callable(rule):
            return rule
        wanted = inspect.signature(rule).parameters
        if any(item.kind is item.VAR_KEYWORD for item in wanted.values()):
            verdict = rule(**values)
        elif len(wanted) == 1 and not wanted.keys() & self.parameters.schema["properties"].keys():
            verdict = rule(_AllArguments(values))
        else:
            verdict = rule(**{name: value for name, value in values.items() if name in wanted})
        return bool(await verdict if inspect.isawaitable(verdict) else verdict)

    @functools.cached_property
    def _docstring(self) -> Docstring:
        return Docstring.parse(self.__doc__)

    def _example(self, given: Example | Mapping[str, Any]) -> Example:
        example = given if isinstance(given, Example) else Example(dict(given))
        arguments = plain.as_json(example.arguments)
        try:
            self.parameters.validate(arguments)
        except ToolError as error:
            raise UsageError(f"An example of {self.name} is not a valid call ({error}). Correct it.") from error
        return Example(arguments, example.explanation)


AnyTool = Tool[..., Any]


@runtime_checkable
class Toolset(Protocol):
    """A source of tools that are known only at run time. It is asked whenever a run starts or resumes."""

    @property
    def name(self) -> str: ...

    async def get_tools(self) -> Sequence[AnyTool]: ...


def check_choice(option: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        listed = ", ".join(repr(choice) for choice in choices if choice is not None)
        raise UsageError(f"{option} is {value!r}. Choose one of {listed}.")


def check_positive(option: str, value: object) -> None:
    if value is not None and (isinstance(value, bool) or not isinstance(value, int | float) or not value > 0):
        raise UsageError(f"{option} is {value!r}. Give a number above zero.")


def _check(function: object, options: ToolOptions) -> None:
    if not callable(function):
        raise UsageError(f"A tool must be a function, not {function!r}. Options go by name: @Tool(name=...).")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise UsageError("A tool cannot be a generator. Return the result, and report steps with ToolContext.progress.")
    for option in options:
        check_choice("A tool option", option, list(ToolOptions.__annotations__))
    check_choice("effect", options.get("effect", "write"), get_args(Effect))
    check_choice("on_unknown", options.get("on_unknown"), (None, *get_args(OnUnknown)))
    check_choice("task", options.get("task"), (None, "entry", "exit"))
    check_positive("timeout", options.get("timeout"))
    if not callable(options.get("approval")):
        check_choice("approval, unless it is a function,", options.get("approval", False), (True, False))
    if isinstance(options.get("streamable"), str):
        raise UsageError(f"streamable takes a list of names. Write streamable=[{options['streamable']!r}].")
