"""What a Python program can rely on: names, members, parameters and defaults."""

import dataclasses
import dis
import enum
import importlib
import inspect
import re
import typing
from collections import defaultdict

from stepwell import Agent
from stepwell.agent.entry import RunOptions
from stepwell.events import Event, Reply
from stepwell.registry import Registry
from stepwell.testing.facts import Difference
from stepwell.testing.replay import Replayed
from stepwell.workflow.definition import WorkflowOptions
from tests.freeze import scope

_DUNDERS = ("__call__", "__aenter__", "__enter__", "__iter__", "__len__", "__getitem__", "__contains__")
_CONSTANTS = ("type", "name", "rpc_code", "file_code")
_OF_LIBRARIES = {"get_default_evaluation_name", "model_config", "model_post_init"}
_RETURNED = {"stepwell.testing.replay()": Replayed, "stepwell.testing.replay().difference": Difference}


def facts(promised):
    """An object with several names is described under the one that `promised` uses, so it may gain another."""
    described = {_subject(fact) for fact in promised}
    names = defaultdict(list)
    for path, value in [*exported(), *_in_compat(promised), *_RETURNED.items()]:
        names[id(value)].append((path, value))
        yield path
    for aliases in names.values():
        path, value = min(aliases, key=lambda alias: (alias[0].startswith(scope.COMPAT), alias[0] not in described))
        if isinstance(value, Registry):
            yield from _registry(path, value)
        elif _is_ours(value):
            yield from _class(path, value, promised) if inspect.isclass(value) else parameters(path, value)
    yield from (f"stepwell.Workflow({name}=)" for name in WorkflowOptions.__annotations__)


def exported():
    for name in [*scope.WHOLE_MODULES, *scope.PART_MODULES]:
        module = importlib.import_module(name)
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == name]
        for key in scope.PART_MODULES.get(name) or getattr(module, "__all__", own):
            if not key.startswith("_") and hasattr(module, key):
                yield f"{name}.{key}", getattr(module, key)


def _subject(fact):
    head = re.match(r"[\w.]*", fact)[0]
    return fact.rpartition(".")[0] if head == fact else head


def _in_compat(promised):
    for path in sorted(fact for fact in promised if fact.startswith(scope.COMPAT) and re.fullmatch(r"[\w.]+", fact)):
        home, _, name = path.rpartition(".")
        try:
            yield path, getattr(importlib.import_module(home), name)
        except (ImportError, AttributeError):
            continue  # it is a member, or it is gone


def _is_ours(value):
    home = getattr(value, "__module__", None) or ""
    return (inspect.isclass(value) or inspect.isfunction(value)) and home.startswith(("stepwell", *scope.COMPAT))


def _registry(path, registry):
    yield f"{path} loads the entry points {registry._group}"
    yield from (f"{path} has {name}" for name, home in registry._paths.items() if home.startswith("stepwell."))
    for name in ("register", "get", "names"):
        yield f"{path}.{name}"
        yield from parameters(f"{path}.{name}", getattr(Registry, name), skip=1)


def _class(path, kind, promised):
    yield from (f"{path} is a {base.__name__}" for base in kind.__mro__[1:] if issubclass(base, Exception))
    if issubclass(kind, enum.Enum):
        for name, member in kind.__members__.items():
            yield from (f"{path}.{name}", f"{path}.{name} is {member.value!r}")
        return
    if typing.is_typeddict(kind):
        yield from (f"{path}.{name}" for name in kind.__annotations__)
        return
    bases = [base for base in kind.__mro__ if _is_ours(base)]
    internal = {name for base in bases for name in scope.INTERNAL.get(base.__name__, ())}
    if Agent in bases[1:]:
        yield f"{path} is an Agent"
        bases = bases[: bases.index(Agent)]
    is_event = issubclass(kind, Event) and kind is not Reply
    if not (is_event or kind.__name__ in scope.ONLY_READ or path in _RETURNED):
        if _is_ours(kind.__init__) or dataclasses.is_dataclass(kind):
            yield from parameters(path, kind.__init__, skip=1, internal=internal)
        yield from (f"{path} requires {name}" for name in _demanded(kind))
    for name in {name for base in bases for name in _members(base)} - internal:
        if path.startswith("stepwell") or f"{path}.{name}" in promised:
            yield from _member(f"{path}.{name}", name, inspect.getattr_static(kind, name, None), internal)


def _demanded(kind):
    """What its subclasses must define, or a pydantic model must be given."""
    yield from _members(kind) if getattr(kind, "_is_protocol", False) else getattr(kind, "__abstractmethods__", ())
    yield from (name for name, field in getattr(kind, "__pydantic_fields__", {}).items() if field.is_required())


def _members(kind):
    made = vars(kind).get("__init__")
    steps = dis.get_instructions(made) if inspect.isfunction(made) else ()
    assigned = [step.argval for step in steps if step.opname == "STORE_ATTR"]
    names = {*vars(kind), *inspect.get_annotations(kind), *assigned} - _OF_LIBRARIES
    return [name for name in names if name[0] != "_" or name in _DUNDERS]


def _member(path, name, member, internal):
    yield path
    function = getattr(member, "__func__", member)
    if inspect.isfunction(function):
        yield from parameters(path, function, skip=not isinstance(member, staticmethod), internal=internal)
    elif name in _CONSTANTS and member and type(member) in (str, int):
        yield f"{path} is {member!r}"


def parameters(path, function, skip=0, internal=()):
    if inspect.iscoroutinefunction(function):
        yield f"{path} is awaited"
    for place, item in enumerate(list(inspect.signature(function).parameters.values())[skip:]):
        if item.kind in (item.VAR_POSITIONAL, item.VAR_KEYWORD):
            yield f"{path}({'*' if item.kind is item.VAR_POSITIONAL else '**'})"
            keys = _unpacked(function, item.annotation)
            yield from (f"{path}({key}=)" for key in keys if key != "client_tools")
            continue
        is_required = item.default is item.empty
        if (item.name.startswith("_") or item.name in internal) and not is_required:
            continue
        name = str(place) if item.kind is item.POSITIONAL_ONLY else item.name
        if item.kind is not item.KEYWORD_ONLY:
            yield f"{path}({place}: {name})"
        if item.kind is not item.POSITIONAL_ONLY:
            yield f"{path}({name}=)"
        yield f"{path} requires {name}" if is_required else f"{path} defaults {name}{_value(item.default)}"


def _value(default):
    """A long text, such as a prompt, may be improved."""
    is_plain = type(default) in (str, int, float, bool, type(None)) and len(repr(default)) < 60
    return f" to {default!r}" if is_plain else ""


def _unpacked(function, hint):
    if isinstance(hint, str) and hint.startswith("Unpack["):
        hint = eval(hint, {"RunOptions": RunOptions} | function.__globals__)
    return typing.get_args(hint)[0].__annotations__ if typing.get_origin(hint) is typing.Unpack else ()
