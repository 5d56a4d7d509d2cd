"""/api/ci/results: CI tools push their results here, and anyone with access lists them."""

import anyio
from pydantic import Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from rumline_aggregator.api.answers.ci_results import PushAnswer, ResultAnswer, ResultsAnswer
from rumline_aggregator.context import Context
from rumline_aggregator.web.access import Access
from rumline_aggregator.web.operations import ApiRoute, Operation
from rumline_aggregator.web.parameters import Flag, Parameters, RangeParameters, Whole, choices, count_field
from rumline_aggregator.web.queue import QueryQueue
from rumline_aggregator.web.responses import json_response
from rumline_core.ci_results import MAX_BYTES, NO_APP, PATH, TOOLS, CiResult, parse_result
from rumline_core.errors import InputError
from rumline_core.store.ci_results import read_results, write_result
from rumline_core.text import quoted

_MAX_OFFSET = 100_000


class ListingParameters(RangeParameters):
    app: str | None = None
    tool: str = ""
    suite: str | None = None
    latest: Flag = False
    limit: Whole = count_field(100, 500)
    offset: Whole = Field(0, ge=0, le=_MAX_OFFSET, description=f"a whole number from 0 to {_MAX_OFFSET}")


def ci_result_route(context: Context, queue: QueryQueue) -> ApiRoute:
    async def endpoint(request: Request) -> Response:
        if request.method != "POST":
            given = ListingParameters.parse(request.query_params.multi_items())
            return await queue.answer(request, lambda: json_response(_listing(context, given)))
        _refuse_browsers(request)
        Parameters.parse(request.query_params.multi_items())
        result = parse_result(await _body(request, context.settings.limits.body_seconds))
        _check_app(context, result)
        new = await queue.run(lambda: write_result(context.store, result, context.clock()))
        return json_response(PushAnswer(id=result.id, new=new), 201 if new else 200)

    return ApiRoute(
        PATH,
        endpoint,
        GET=Operation(Access.READ, ListingParameters, ResultsAnswer),
        POST=Operation(Access.PUSH, Parameters, PushAnswer, body=CiResult),
    )


def _refuse_browsers(request: Request) -> None:
    """Any site can make a visitor's browser post here, with the credentials that the browser remembers.

    Browsers name the origin of every POST, and send JSON to another origin only after a preflight,
    which this port never grants. Either check alone would do.
    """
    if "origin" in request.headers:
        raise HTTPException(403, "results are pushed by CI tools, not by web pages")
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "the content type must be application/json")


async def _body(request: Request, timeout_s: float) -> bytes:
    body = bytearray()
    try:
        with anyio.fail_after(timeout_s):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise HTTPException(413, f"a result may have at most {MAX_BYTES >> 10} KiB")
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"the result did not arrive whole within {timeout_s:g} s") from None
    return bytes(body)


def _check_app(context: Context, result: CiResult) -> None:
    apps = context.settings.apps
    if apps and result.app != NO_APP and result.app not in apps:
        raise InputError(f"the app {quoted(result.app)} is not configured; there are {', '.join(apps)}")


def _listing(context: Context, given: ListingParameters) -> ResultsAnswer:
    found = read_results(
        context.store,
        *given.range_ms(context.clock(), "30d"),
        given.limit + 1,
        offset=given.offset,
        app=given.app,
        tools=choices("tool", given.tool, TOOLS),
        suite=given.suite,
        latest=given.latest,
    )
    results = [
        ResultAnswer(id=stored.id, time=stored.received_ms, **stored.result.model_dump())
        for stored in found[: given.limit]
    ]
    return ResultsAnswer(results=results, more=len(found) > given.limit)
