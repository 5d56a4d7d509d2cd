"""/api/export"""

from collections.abc import AsyncIterator
from dataclasses import replace

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from rumline_aggregator.context import Context
from rumline_aggregator.query.export import export_pages
from rumline_aggregator.web.access import Access
from rumline_aggregator.web.operations import ApiRoute, Operation
from rumline_aggregator.web.parameters import QueryParameters
from rumline_aggregator.web.queue import QueryQueue
from rumline_core.admin_client import WARNING_HEADER

_JSON_LINES = "application/x-ndjson"


def export_route(context: Context, queue: QueryQueue) -> ApiRoute:
    async def export(request: Request) -> Response:
        query = QueryParameters.parse(request.query_params.multi_items()).query(context.clock())
        pages = export_pages(context.store, query)
        notes = (await queue.run(lambda: context.engine().plan_rows(replace(query, exact=True)))).notes
        # Read before the status is sent. A later failure breaks the connection, which clients notice.
        first = await queue.run(lambda: next(pages, None))

        async def body() -> AsyncIterator[bytes]:
            page = first
            while page is not None:
                yield page
                page = await queue.run(lambda: next(pages, None))

        headers = {"x-content-type-options": "nosniff"} | ({WARNING_HEADER: " ".join(notes)} if notes else {})
        return StreamingResponse(body(), 200, headers, _JSON_LINES)

    return ApiRoute("/api/export", export, GET=Operation(Access.READ, QueryParameters, _JSON_LINES))
