"""The public surface, one fact a line. `python -m tests.freeze.surface` adds what is new to surface.txt."""

import argparse
import dataclasses
import enum
import functools
import importlib
import inspect
import pkgutil
import re
import typing
from pathlib import Path

from stepwell import Agent
from stepwell.agent.entry import RunOptions
from stepwell.cli.main import VERBS
from stepwell.events import Delta, Event, Reply
from stepwell.known_settings import KNOWN
from stepwell.workflow.definition import WorkflowOptions
from tests.support.shared import ROOT

LISTING = Path(__file__).with_name("surface.txt")
_PUBLIC = """
    a2a agentfile context dialects dialects.xml doctor errors evals events files grading grading.graders grading.images
    grading.mued grading.progress grading.sets mcp memory models serve serve.a2a serve.chat serve.clients
    serve.grading_chat serve.mcp testing text tools workflow
"""
PUBLIC = ["stepwell", *(f"stepwell.{name}" for name in _PUBLIC.split())]
COMPAT = ("aixtools", "azad", "lf_toolkit", "ninetrix")
# These need Chainlit's own environment, or run when they are imported.
_NOT_IMPORTED = ("__main__", "chainlit", "aixtools.app", "alembic", "foreign.")
_DUNDERS = ("__call__", "__aenter__", "__enter__", "__iter__", "__len__", "__getitem__", "__contains__")
_SIMPLE = (str, int, float, bool, type(None))


def facts():
    seen = {}
    modules = [*PUBLIC, *(name for root in COMPAT for name in _modules_of(root))]
    found = [fact for name in modules for fact in _module(importlib.import_module(name), seen)]
    found += [f"stepwell.Workflow({name}=)" for name in WorkflowOptions.__annotations__]
    return {*found, *_commands(), *_routes(), *(f"setting {name}" for topic in KNOWN.values() for name in topic)}


def names_in(module):
    """Its `__all__`, or else what it defines itself."""
    if hasattr(module, "__all__"):
        return module.__all__
    if module.__name__ == "stepwell.dialects.xml":
        return ["Xml"]
    own = (name for name, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__)
    return [name for name in own if not name.startswith("_")]


def _modules_of(root):
    below = pkgutil.walk_packages(importlib.import_module(root).__path__, f"{root}.", onerror=lambda name: None)
    return [root, *(each.name for each in below if not any(part in each.name for part in _NOT_IMPORTED))]


def _module(module, seen):
    for name in names_in(module):
        value, path = getattr(module, name), f"{module.__name__}.{name}"
        if not module.__name__.startswith("stepwell") and not _is_offered(path):
            continue
        yield path
        if id(value) not in seen and _is_ours(value):
            seen[id(value)] = value
            yield from _class(path, value) if inspect.isclass(value) else _parameters(path, value)


@functools.cache
def _offered():
    manual = " ".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    code = " ".join(re.findall(r"^```.*?^```|`[^`]*`", manual, flags=re.DOTALL | re.MULTILINE))
    return {*re.findall(r"\w+", code), *_DUNDERS, *listed()}


def _is_offered(path):
    """A class's member, or a name in compat, is public once the manual has named it."""
    return path in _offered() or path.rpartition(".")[2] in _offered()


def _is_ours(value):
    home = getattr(value, "__module__", None) or ""
    return (inspect.isclass(value) or inspect.isfunction(value)) and home.startswith(("stepwell", *COMPAT))


def _class(path, kind):
    yield from (f"{path} is a {base.__name__}" for base in kind.__mro__[1:] if issubclass(base, Exception))
    if typing.is_typeddict(kind) or issubclass(kind, enum.Enum):
        yield from (f"{path}.{name}" for name in getattr(kind, "__members__", None) or kind.__annotations__)
        return
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    yield from (f"{path}.{name}" for name in [*fields, *vars(kind).get("__pydantic_fields__", ())] if name[0] != "_")
    is_only_read = issubclass(kind, Event | Delta) and kind is not Reply
    if (_is_ours(kind.__init__) or fields) and not is_only_read:
        yield from _parameters(path, kind.__init__, skip=1)
    for base in filter(_is_ours, kind.__mro__):
        if base is Agent and kind is not Agent:
            yield f"{path} is a Agent"
            break
        for name, member in vars(base).items():
            if (name[0] != "_" or name in _DUNDERS) and _is_offered(f"{path}.{name}"):
                yield f"{path}.{name}"
                function = getattr(member, "__func__", member)
                if _is_ours(function) and inspect.getattr_static(kind, name) is member and inspect.isfunction(function):
                    yield from _parameters(f"{path}.{name}", function, skip=not isinstance(member, staticmethod))


def _parameters(path, function, skip=0):
    if inspect.iscoroutinefunction(function):
        yield f"{path} is awaited"
    for place, item in enumerate(list(inspect.signature(function).parameters.values())[skip:]):
        if item.name.startswith("_"):
            continue
        if item.kind in (item.VAR_POSITIONAL, item.VAR_KEYWORD):
            yield f"{path}({'*' if item.kind is item.VAR_POSITIONAL else '**'})"
            yield from (f"{path}({key}=)" for key in _unpacked(function, item.annotation))
            continue
        if item.kind is not item.KEYWORD_ONLY:
            yield f"{path}({place}: {item.name})"
        if item.kind is not item.POSITIONAL_ONLY:
            yield f"{path}({item.name}=)"
        if item.default is item.empty:
            yield f"{path} requires {item.name}"
        elif type(item.default) in _SIMPLE and len(repr(item.default)) < 60:
            yield f"{path} defaults {item.name} to {item.default!r}"


def _unpacked(function, hint):
    if isinstance(hint, str) and hint.startswith("Unpack["):
        hint = eval(hint, {"RunOptions": RunOptions} | function.__globals__)
    return typing.get_args(hint)[0].__annotations__ if typing.get_origin(hint) is typing.Unpack else ()


def _commands():
    for verb in VERBS:
        parser = argparse.ArgumentParser()
        importlib.import_module(f"stepwell.cli.{'import_' if verb == 'import' else verb}").configure(parser)
        yield from _command(f"command {verb}", parser)


def _command(path, parser):
    yield path
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from _command(f"{path} {name}", inner)
        elif not isinstance(action, argparse._HelpAction):
            for name in action.option_strings or [action.dest.upper()]:
                yield f"{path} {name}{' VALUE' * (bool(action.option_strings) and action.nargs != 0)}"
                yield from (f"{path} {name} {choice}" for choice in action.choices or ())
                if action.required:
                    yield f"{path} requires {name}"


def _routes():
    from starlette.testclient import TestClient

    from stepwell.serve import AgentServer
    from stepwell.serve.a2a import add_a2a
    from stepwell.serve.clients import add_rpc

    app = AgentServer(Agent("openai:m", journal=False))
    add_a2a(app)
    add_rpc(app)
    for route in app.routes:
        methods = set(getattr(route, "methods", None) or ["ANY"]) - {"HEAD"}
        yield from (f"route {method} {route.path}" for method in methods)
    document = TestClient(app, "http://127.0.0.1").get("/openapi.json").json()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            yield from (
                f"route {method.upper()} {path} takes {each['name']}" for each in operation.get("parameters", ())
            )
    for name, schema in document["components"]["schemas"].items():
        yield from (f"body {name}.{field}" for field in schema.get("properties", ()))


def listed():
    return set(LISTING.read_text(encoding="utf-8").splitlines()) if LISTING.exists() else set()


def breaks(promised, now):
    """What is gone, and what something that was promised has come to require."""
    gone = {fact for fact in promised - now if " requires " not in fact}
    return sorted(gone | {fact for fact in now - promised if fact.partition(" requires ")[0] in promised})


if __name__ == "__main__":
    if broken := breaks(listed(), now := facts()):
        raise SystemExit("\n".join(["These would break programs that work today:", *broken]))
    LISTING.write_text("".join(f"{fact}\n" for fact in sorted(listed() | now)), encoding="utf-8")
