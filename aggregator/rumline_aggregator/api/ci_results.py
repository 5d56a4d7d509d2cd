"""/api/ci/results: CI tools push their results here, and anyone with access lists them."""

import anyio
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from rumline_aggregator.api.documents import Document
from rumline_aggregator.api.parameters import RANGE, Parameters
from rumline_aggregator.api.queue import QueryQueue
from rumline_aggregator.api.responses import json_response
from rumline_aggregator.context import Context
from rumline_core.ci_results import MOST_BYTES, NO_APP, PATH, TOOLS, CiResult, parse_result
from rumline_core.clock import format_time
from rumline_core.errors import InputError
from rumline_core.store.ci_results import StoredResult, read_results, write_result
from rumline_core.text import quoted

_FILTERS = ("app", "tool", "suite", "latest", "limit", *RANGE)


def ci_result_routes(context: Context, queue: QueryQueue) -> list[Route]:
    async def endpoint(request: Request) -> Response:
        if request.method != "POST":
            parameters = Parameters(request.query_params.multi_items(), _FILTERS)
            return await queue.run(lambda: json_response(_listing(context, parameters)))
        _refuse_browsers(request)
        Parameters(request.query_params.multi_items(), ())
        result = parse_result(await _body(request, context.settings.limits.body_seconds))
        _check_app(context, result)
        new = await queue.run(lambda: write_result(context.store, result, context.clock()))
        return json_response({"id": result.id, "new": new}, 201 if new else 200)

    return [Route(PATH, endpoint, methods=["GET", "POST"])]


def _refuse_browsers(request: Request) -> None:
    """Any site can make a visitor's browser post here, with the credentials that the browser remembers.

    Browsers name the origin of every POST, and send JSON to another origin only after a preflight,
    which this port never grants. Either check alone would do.
    """
    if "origin" in request.headers:
        raise HTTPException(403, "results are pushed by CI tools, not by web pages")
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "the content type must be application/json")


async def _body(request: Request, patience_s: float) -> bytes:
    body = bytearray()
    try:
        with anyio.fail_after(patience_s):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MOST_BYTES:
                    raise HTTPException(413, f"a result may have at most {MOST_BYTES >> 10} KiB")
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"the result did not arrive whole within {patience_s:g} s") from None
    return bytes(body)


def _check_app(context: Context, result: CiResult) -> None:
    apps = context.settings.apps
    if apps and result.app != NO_APP and result.app not in apps:
        raise InputError(f"the app {quoted(result.app)} is not configured; there are {', '.join(apps)}")


def _listing(context: Context, parameters: Parameters) -> Document:
    most = parameters.count("limit", 100, 500)
    found = read_results(
        context.store,
        *parameters.range_ms(context.clock(), "30d"),
        most + 1,
        app=parameters.text("app"),
        tools=parameters.choices("tool", TOOLS),
        suite=parameters.text("suite"),
        latest=parameters.flag("latest"),
    )
    return {"results": [_document(stored) for stored in found[:most]], "more": len(found) > most}


def _document(stored: StoredResult) -> Document:
    return {"id": stored.id, "time": format_time(stored.received_ms), **stored.result.model_dump()}
