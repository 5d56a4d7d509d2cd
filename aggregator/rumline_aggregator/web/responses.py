"""JSON answers, and the status of each kind of failure."""

from collections.abc import Callable
from typing import TypeVar

import orjson
from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response

from rumline_aggregator.context import Context
from rumline_aggregator.web.access import Access
from rumline_aggregator.web.operations import ApiRoute, Operation
from rumline_aggregator.web.parameters import Parameters
from rumline_aggregator.web.queue import BusyError, QueryQueue
from rumline_core.errors import InputError, RumlineError
from rumline_core.store import QueryLimitError, RejectedDataError, StatementError, StoreSetupError

Given = TypeVar("Given", bound=Parameters)


class Failure(BaseModel):
    error: str
    busy: bool = False  # too many questions are waiting, so ask again shortly


def json_response(document: object, status: int = 200) -> Response:
    """A model's field that has a default is left out while it holds it."""
    if isinstance(document, BaseModel):
        document = document.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    headers = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
    if status == 503:
        headers["retry-after"] = "5"
    return Response(
        orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY), status, headers, "application/json"
    )


def explain_failure(error: RumlineError) -> tuple[int, str]:
    """The status and the message."""
    if isinstance(error, QueryLimitError):
        return 422, f"the query needs more time or memory than it may have; narrow it ({error})"
    if isinstance(error, StatementError):
        return 500, str(error)
    if isinstance(error, RejectedDataError):  # what a request holds is checked before it reaches the store
        return 500, f"this is a fault in Rumline, so please report it: {error}"
    is_bad_request = isinstance(error, InputError) and not isinstance(error, StoreSetupError)
    return 400 if is_bad_request else 503, str(error)


async def failure_response(_: Request, error: Exception) -> Response:
    assert isinstance(error, RumlineError)
    status, message = explain_failure(error)
    return json_response(Failure(error=message, busy=isinstance(error, BusyError)), status)


def json_route(
    context: Context,
    queue: QueryQueue,
    path: str,
    model: type[Given],
    answer: Callable[[Context, Given], BaseModel],
) -> ApiRoute:
    """A GET route whose answer is worked out in the queue."""

    async def endpoint(request: Request) -> Response:
        parameters = model.parse(request.query_params.multi_items())
        return await queue.answer(request, lambda: json_response(answer(context, parameters)))

    return ApiRoute(path, endpoint, GET=Operation.of(Access.READ, model, answer))
