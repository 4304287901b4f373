"""What a script, an HTTP client, an agentfile or an installer can rely on."""

import argparse
import importlib
import re
import tomllib

from starlette.testclient import TestClient

from stepwell import Agent, pytest_plugin, serve
from stepwell.agentfile.format import json_schema
from stepwell.cli import main
from stepwell.known_settings import KNOWN
from stepwell.serve.a2a import add_a2a
from stepwell.serve.clients import add_rpc
from tests.support.shared import ROOT


def commands():
    for verb in main.VERBS:
        parser = argparse.ArgumentParser()
        importlib.import_module(f"stepwell.cli.{'import_' if verb == 'import' else verb}").configure(parser)
        yield from _command(f"command {verb}", parser)
    for name in ("FINISHED", "FAILED", "WRONG_USAGE", "PAUSED", "CANCELLED"):
        yield f"exit {getattr(main, name)} is {name.lower()}"


def _command(path, parser):
    yield path
    places = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from _command(f"{path} {name}", inner)
        elif not isinstance(action, argparse._HelpAction):
            for name in action.option_strings or [f"argument {places.index(action) + 1}"]:
                yield from _argument(path, name, action)


def _argument(path, name, action):
    yield f"{path} {name}{' VALUE' * (bool(action.option_strings) and action.nargs != 0)}"
    yield from (f"{path} {name} {choice}" for choice in action.choices or ())
    if action.nargs in ("*", "+") or isinstance(action, argparse._AppendAction):
        yield f"{path} {name} repeats"
    if action.required and action.nargs != "*":  # Python 3.11 calls such an argument required
        yield f"{path} requires {name}"
    elif type(action.default) in (str, int, float) and action.default not in ("", argparse.SUPPRESS):
        yield f"{path} defaults {name} to {action.default!r}"


def routes():
    app = serve.AgentServer(Agent("openai:m", journal=False))
    add_a2a(app)
    add_rpc(app)
    for route in app.routes:
        methods = set(getattr(route, "methods", None) or ["ANY"]) - {"HEAD"}
        yield from (f"route {method} {route.path}" for method in methods)
    document = TestClient(app, "http://127.0.0.1").get("/openapi.json").json()
    schemas = document["components"]["schemas"]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"route {method.upper()} {path}"
            yield from (f"{route} takes {each['name']}" for each in operation.get("parameters", ()))
            for body in operation.get("requestBody", {}).get("content", {}).values():
                yield from _keys(f"{route} takes body", body["schema"], schemas, is_input=True)
            for status, response in operation["responses"].items():
                for body in response.get("content", {}).values() if status.startswith("2") else ():
                    yield from _keys(f"{route} gives {status}", body.get("schema", {}), schemas, is_input=False)
    yield from _keys("route error", schemas["Error"], schemas, is_input=False)


def agentfile_keys():
    schema = json_schema()
    return _keys("agentfile", schema, schema["$defs"], is_input=True)


def _keys(path, schema, named, is_input, inside=()):
    """By their place in the document, since the names of the classes behind them are not seen."""
    if not isinstance(schema, dict) or (name := schema.get("$ref", "").rpartition("/")[2]) in inside:
        return
    if name:
        yield from _keys(path, named[name], named, is_input, (*inside, name))
    yield path
    yield from (f"{path} can be {value!r}" for value in schema.get("enum", ()))
    yield from (f"{path} requires {key}" for key in schema.get("required", ()) if is_input)
    if is_input and type(schema.get("default")) in (str, int, float, bool) and schema["default"] != "":
        yield f"{path} defaults to {schema['default']!r}"
    parts = [(f"{path}.{key}", part) for key, part in schema.get("properties", {}).items()]
    parts += [(path, part) for part in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), schema.get("items"))]
    for place, part in [*parts, (f"{path}.*", schema.get("additionalProperties"))]:
        yield from _keys(place, part, named, is_input, inside)


def installation():
    yield from (f"setting {name}" for topic in KNOWN.values() for name in topic)
    for folder in (ROOT, ROOT / "compat"):
        project = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        yield from (f"extra {project['name']}[{name}]" for name in project["optional-dependencies"] if name != "dev")
        yield from (f"program {name}" for name in project["scripts"])
    with open(pytest_plugin.__file__, encoding="utf-8") as plugin:
        offered = re.findall(r'(?:addoption\("|"markers", "|@pytest.fixture\ndef )([\w-]+)', plugin.read())
    yield from (f"pytest {name}" for name in offered)
