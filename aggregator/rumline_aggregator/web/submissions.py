"""The parameters of a request that changes something: in its query string, a JSON object or a form."""

import base64
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from urllib.parse import parse_qsl

import orjson
from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response

from rumline_aggregator.context import Context
from rumline_aggregator.web.access import Access
from rumline_aggregator.web.operations import ApiRoute, Operation
from rumline_aggregator.web.parameters import Parameters
from rumline_aggregator.web.queue import QueryQueue
from rumline_aggregator.web.responses import json_response
from rumline_core.errors import InputError
from rumline_core.settings import Settings
from rumline_core.text import quoted

MAX_NAME_LENGTH = 100
_MAX_BODY_BYTES = 16 << 10

Given = TypeVar("Given", bound=Parameters)


def submission_route(
    context: Context,
    queue: QueryQueue,
    method: str,
    path: str,
    model: type[Given],
    answer: Callable[[Context, Given], BaseModel],
) -> ApiRoute:
    """As `json_route`, for a request that only the admin may make."""

    async def endpoint(request: Request) -> Response:
        given = await submitted(request, model, context.settings)
        return await queue.run(lambda: json_response(answer(context, given)))

    return ApiRoute(path, endpoint, **{method: Operation.of(Access.ADMIN, model, answer)})


async def submitted(request: Request, model: type[Given], settings: Settings) -> Given:
    """Where the model has `by`, its default is whoever is signed in."""
    pairs = [*request.query_params.multi_items(), *await _body_pairs(request)]
    if "by" in model.known() and not dict(pairs).get("by"):
        pairs.append(("by", _signed_in_name(request, settings)[:MAX_NAME_LENGTH]))
    return model.parse(pairs)


async def _body_pairs(request: Request) -> list[tuple[str, str]]:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_BODY_BYTES:
            raise InputError(f"the body must not be over {_MAX_BODY_BYTES:,} bytes")
    # By its look, since `curl -d` calls JSON a form.
    is_json = body.lstrip().startswith((b"{", b"["))
    return _json_pairs(body) if is_json else parse_qsl(body.decode(errors="replace"))


def _signed_in_name(request: Request, settings: Settings) -> str:
    """What the team's proxy calls the caller, or the user name that a browser sent with the token."""
    if settings.auth_header and (name := request.headers.get(settings.auth_header)):
        return name
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    with suppress(ValueError):
        user, _, token = base64.b64decode(value).decode().partition(":")
        # Somebody who pastes the token into both fields must not have it stored.
        if scheme.lower() == "basic" and token not in user:
            return user
    return ""


def _json_pairs(body: bytes) -> list[tuple[str, str]]:
    try:
        document = orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise InputError(f"the body is not valid JSON: {error}") from None
    if not isinstance(document, dict) or not isinstance(filters := document.pop("filter", None) or {}, dict):
        raise InputError('the body must be a JSON object, such as {"app": "shop", "filter": {"os": "ios"}}')
    pairs = []
    for name, given in [*document.items(), *filters.items()]:
        for value in given if isinstance(given, list) else [given]:
            if isinstance(value, str):
                pairs.append((name, value))
            elif value is not None:
                raise InputError(f"{quoted(name)} must be a text in quotes")
    return pairs
