"""/api/status, which waits neither behind queries nor for a store that has stalled."""

import asyncio
from dataclasses import replace

from starlette.requests import Request
from starlette.responses import Response

from rumline_aggregator.context import Context
from rumline_aggregator.status import Status, StoreState, read_store_state, status
from rumline_aggregator.web.access import Access
from rumline_aggregator.web.operations import ApiRoute, Operation
from rumline_aggregator.web.parameters import Parameters
from rumline_aggregator.web.queue import QueryQueue
from rumline_aggregator.web.responses import json_response

# While queries keep the store occupied, the list of apps from the last reading will do.
_OCCUPIED_TIMEOUT_S = 0.4
_STALLED_S = 10


def status_route(context: Context, queue: QueryQueue) -> ApiRoute:
    reading: asyncio.Task[StoreState] | None = None
    began_s, last = 0.0, StoreState()

    def read() -> StoreState:
        nonlocal last
        context.catch_up()
        last = read_store_state(context)
        return last

    async def endpoint(request: Request) -> Response:
        nonlocal reading, began_s
        Parameters.parse(request.query_params.multi_items())
        now_s = asyncio.get_running_loop().time
        if reading is None or reading.done():
            reading, began_s = asyncio.create_task(asyncio.to_thread(read)), now_s()
        task, stalled_s = reading, began_s + _STALLED_S
        await asyncio.wait([task], timeout=_OCCUPIED_TIMEOUT_S if queue.working else stalled_s - now_s())
        state = task.result() if task.done() else last
        if not task.done() and (stalled_s - now_s()) < _OCCUPIED_TIMEOUT_S:
            state = replace(state, apps=None, error=f"the store has not answered for {_STALLED_S} s")
        # A collector's fields have defaults only for older reports, and none may be left out.
        return json_response(status(context, state).model_dump(mode="json"))

    return ApiRoute("/api/status", endpoint, GET=Operation(Access.READ, Parameters, Status))
