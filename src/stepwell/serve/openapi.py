"""One description of each operation, from which come both its route and its part of the OpenAPI document."""

import itertools
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from stepwell import __version__
from stepwell.serve import shapes

_ERRORS = {
    "400": "The request is not valid.",
    "401": "The token is missing or wrong.",
    "403": "The Host or the Origin is not allowed.",
    "404": "You have no such run.",
    "409": "The run or its conversation is not in a state that allows this.",
    "413": "The body is too large.",
    "429": "The queue is full. Nothing was stored.",
    "502": "The run failed.",
    "503": "The server is shutting down, or cannot reach its journal.",
}


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    handler: Callable[[Request, Any], Awaitable[Response]]
    """Its name and docstring go into the document."""
    gives: type[BaseModel] | None = None
    query: type[BaseModel] | None = None
    bodies: Sequence[type[BaseModel]] = ()
    headers: Mapping[str, str] = field(default_factory=dict)
    status: int = 200
    streams: bool = False


def routes_of(operations: Sequence[Operation]) -> list[Route]:
    by_path = itertools.groupby(sorted(operations, key=lambda each: each.path), lambda each: each.path)
    return [_route(path, {each.method: each for each in group}) for path, group in by_path]


def _route(path: str, by_method: dict[str, Operation]) -> Route:
    async def endpoint(request: Request) -> Response:
        operation = by_method["GET" if request.method == "HEAD" else request.method]
        query = operation.query and shapes.parsed(operation.query, dict(request.query_params), "query")
        return await operation.handler(request, query)

    return Route(path, endpoint, methods=list(by_method), name=path)


def document(title: str, operations: Sequence[Operation], root: str) -> dict[str, Any]:
    models = {model for each in operations for model in each.bodies} | {each.gives for each in operations if each.gives}
    ordered = sorted(models | {shapes.Error}, key=lambda model: model.__name__)
    _, schemas = models_json_schema([(m, "validation") for m in ordered], ref_template="#/components/schemas/{model}")
    health = {"200": {"description": "It takes runs."}, "503": {"description": _ERRORS["503"]}}
    paths: dict[str, Any] = {"/health": {"get": {"operationId": "health", "security": [], "responses": health}}}
    for operation in operations:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _described(operation)
    return {
        "openapi": "3.1.0",
        "info": {"title": title, "version": __version__},
        "servers": [{"url": root or "/"}],
        "security": [{"bearer": []}],
        "paths": paths,
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
        },
    }


def _described(operation: Operation) -> dict[str, Any]:
    text = {"type": "string"}
    names = [part.strip("{}").partition(":")[0] for part in operation.path.split("/") if part.startswith("{")]
    parameters = [{"name": name, "in": "path", "required": True, "schema": text} for name in names]
    for name, schema in operation.query.model_json_schema()["properties"].items() if operation.query else ():
        given = schema["anyOf"][0] if "anyOf" in schema else schema  # a parameter is left out, never null
        parameters.append({"name": name, "in": "query", "description": schema.get("description", ""), "schema": given})
    for name, description in operation.headers.items():
        parameters.append({"name": name, "in": "header", "description": description, "schema": text})
    content = _json(operation.gives) if operation.gives else {}
    content |= {"text/event-stream": {}} if operation.streams else {}
    responses = {str(operation.status): {"description": "Done.", "content": content}}
    if operation.streams and not operation.gives:
        responses["204"] = {"description": "The run has stopped, and has no later event."}
    responses |= {status: {"description": why, "content": _json(shapes.Error)} for status, why in _ERRORS.items()}
    described = {"operationId": operation.handler.__name__, "summary": operation.handler.__doc__}
    body = {"requestBody": {"required": True, "content": _json(*operation.bodies)}} if operation.bodies else {}
    return {**described, "parameters": parameters, **body, "responses": responses}


def _json(*models: type[BaseModel]) -> dict[str, Any]:
    references = [{"$ref": f"#/components/schemas/{model.__name__}"} for model in models]
    return {"application/json": {"schema": references[0] if len(models) == 1 else {"oneOf": references}}}
