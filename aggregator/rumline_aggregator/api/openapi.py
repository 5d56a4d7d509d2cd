"""/api/openapi.json: the API's schema, made from the models of its parameters and answers."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from rumline_aggregator.web.access import Access, GuardedRoute
from rumline_aggregator.web.operations import ApiRoute, Operation
from rumline_aggregator.web.parameters import Parameters, QueryParameters
from rumline_aggregator.web.responses import Failure, json_response
from rumline_core import VERSION
from rumline_core.model.dimensions import TAG_PREFIX

Json = dict[str, Any]

_SUMMARIES = {
    "GET /api/summary": "APDEX, percentiles and stages",
    "GET /api/series": "The same figures over time",
    "GET /api/slow": "Slow and failed events, with their causes",
    "GET /api/event": "One event",
    "GET /api/attribution": "The requests, scripts and resources that took the time",
    "GET /api/opportunities": "What the app's APDEX would gain from each fix",
    "GET /api/vitals": "Core Web Vitals",
    "GET /api/vitals/opportunities": "What stands between the app's vitals and a pass",
    "GET /api/tags": "The tags and their busiest values",
    "GET /api/compare": "Two releases compared",
    "GET /api/canary": "A verdict on a release that may be asked for again and again",
    "GET /api/explain": "What got worse in a range, and for whom",
    "GET /api/incidents": "Open and past incidents",
    "GET /api/incident": "One incident, with the messages that were sent",
    "POST /api/acknowledgements": "Acknowledge an incident",
    "GET /api/mutes": "The mutes that are in force",
    "POST /api/mutes": "Mute an app, an audience or an incident",
    "DELETE /api/mutes": "Lift a mute",
    "GET /api/budgets": "Each budget and whether it is met",
    "GET /api/digest": "A range against the one before it",
    "POST /api/digest": "Send the digest",
    "GET /api/status": "The state of the store, the collectors and the watcher",
    "DELETE /api/events": "Delete an app, or what a filter and a range select",
    "POST /api/rename": "Apply a route pattern to stored names",
    "POST /api/backup": "A backup of everything, as one file",
    "POST /api/clock/accept": "Accept the clock after a jump",
    "GET /api/export": "Raw events, one JSON object a line",
    "GET /api/ci/results": "The results of CI jobs",
    "POST /api/ci/results": "Store a CI job's result",
}
_DESCRIPTION = (
    f"Every route that takes filters also takes `{TAG_PREFIX}KEY` for each of the app's tags. "
    "A parameter that a route does not know is refused."
)
_JSON = "application/json"
_TYPES: dict[object, str] = {bool: "boolean", int: "integer", float: "number"}
# These are numbers once they are read, but are written as text.
_TIMES = {
    **dict.fromkeys(("window", "step", "for"), "a span such as 90s, 5m or 30d"),
    **dict.fromkeys(("from", "to", "time", "base_from", "base_to"), "a time, in ISO 8601 or as Unix time"),
}


def openapi_route(routes: Sequence[ApiRoute]) -> Route:
    document = cache(lambda: openapi_document(routes))

    def endpoint(request: Request) -> Response:
        Parameters.parse(request.query_params.multi_items())
        return json_response(document())

    return GuardedRoute("/api/openapi.json", endpoint, GET=Access.READ)


def openapi_document(routes: Sequence[ApiRoute]) -> Json:
    operations = {(method, route.path): it for route in routes for method, it in route.operations.items()}
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [(Failure, "serialization")]
    for operation in operations.values():
        if not isinstance(operation.answer, str):
            models.append((operation.answer, "serialization"))
        if operation.body:
            models.append((operation.body, "validation"))
    references, definitions = models_json_schema(models, ref_template="#/components/schemas/{model}")

    def content(model: type[BaseModel] | str, mode: JsonSchemaMode = "serialization") -> Json:
        return {model: {}} if isinstance(model, str) else {_JSON: {"schema": references[model, mode]}}

    def described(operation: Operation) -> Json:
        body = operation.body and {"required": True, "content": content(operation.body, "validation")}
        return {
            "description": f"Needs the {operation.access.value} token, where tokens are set.",
            "parameters": _parameters(operation.parameters),
            **({"requestBody": body} if body else {}),
            "responses": {
                "2XX" if body else "200": {"description": "The answer", "content": content(operation.answer)},
                "default": {"description": "What went wrong", "content": content(Failure)},
            },
        }

    paths: dict[str, Json] = defaultdict(dict)
    for (method, path), operation in operations.items():
        paths[path][method.lower()] = {"summary": _SUMMARIES[f"{method} {path}"], **described(operation)}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Rumline", "version": VERSION, "description": _DESCRIPTION},
        "paths": dict(paths),
        "security": [{"token": []}, {}],
        "components": {
            "schemas": definitions["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _parameters(model: type[Parameters]) -> list[Json]:
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    parameters = []
    for name in model.known():
        if field := fields.get(name):
            schema = {"type": "string"} if name in _TIMES else _value_schema(field.annotation)
            if not field.is_required() and field.default not in (None, ""):
                schema["default"] = field.default
            description, required = _TIMES.get(name, field.description), field.is_required()
        elif issubclass(model, QueryParameters) and not name.startswith(TAG_PREFIX):
            values = model.dataset.dimension(name).values
            schema = {"type": "array", "items": {"type": "string", **({"enum": values} if values else {})}}
            description, required = "a filter: only measurements with one of these values", False
        else:
            continue
        parameter = {"name": name, "in": "query", "required": required, "schema": schema}
        parameters.append(parameter | ({"description": description} if description else {}))
    return parameters


def _value_schema(annotation: object) -> Json:
    if get_origin(annotation) is Literal:
        return {"type": "string", "enum": get_args(annotation)}
    # An optional parameter is left out, so only its first type counts.
    if arguments := get_args(annotation):
        return _value_schema(arguments[0])
    return {"type": _TYPES.get(annotation, "string")}
