"""The admin port: the aggregator's routes, /metrics and /healthz, behind the guard."""

from collections.abc import Callable, Sequence

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute

from rumline.guard import Guard
from rumline_aggregator.web.access import Access, GuardedRoute
from rumline_aggregator.web.responses import failure_response, json_response
from rumline_core.errors import RumlineError
from rumline_core.owner_secret import OwnerSecret
from rumline_core.settings import Settings

_METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def admin_app(
    settings: Settings,
    routes: Sequence[BaseRoute],
    metrics: Sequence[Callable[[], bytes]],
    secret: OwnerSecret | None = None,
) -> Starlette:
    def scrape(_: Request) -> Response:
        return Response(b"".join(read() for read in metrics), media_type=_METRICS_TYPE)

    async def healthz(_: Request) -> Response:
        return PlainTextResponse("ok\n")

    routes = [
        GuardedRoute("/metrics", scrape, GET=Access.READ),
        GuardedRoute("/healthz", healthz, GET=Access.OPEN),
        *routes,
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(Guard, settings, routes, secret), Middleware(GZipMiddleware, compresslevel=1)],
        exception_handlers={RumlineError: failure_response, HTTPException: _http_failure},
    )


async def _http_failure(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    response = json_response({"error": error.detail}, error.status_code)
    response.headers.update(error.headers or {})
    return response
