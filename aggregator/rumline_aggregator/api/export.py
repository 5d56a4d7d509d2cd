"""/api/export"""

from collections.abc import AsyncIterator

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from rumline_aggregator.api.parameters import SELECTION, Parameters
from rumline_aggregator.api.queue import QueryQueue
from rumline_aggregator.context import Context
from rumline_aggregator.figures.export import export_pages


def export_routes(context: Context, queue: QueryQueue) -> list[Route]:
    async def export(request: Request) -> Response:
        selection = Parameters(request.query_params.multi_items(), SELECTION).selection(context.clock())
        pages = export_pages(context.store, selection)
        # Read before the status is sent. A later failure breaks the connection, which clients notice.
        first = await queue.run(lambda: next(pages, None))

        async def body() -> AsyncIterator[bytes]:
            page = first
            while page is not None:
                yield page
                page = await queue.run(lambda: next(pages, None))

        return StreamingResponse(body(), 200, {"x-content-type-options": "nosniff"}, "application/x-ndjson")

    return [Route("/api/export", export)]
