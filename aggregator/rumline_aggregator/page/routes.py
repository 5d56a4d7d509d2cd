"""The page's routes: each view, in a frame that also explains why there is nothing to show."""

from dataclasses import replace

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from rumline_aggregator.context import Context
from rumline_aggregator.page.apps import read_apps
from rumline_aggregator.page.assets import asset_route
from rumline_aggregator.page.ci_results import CI_VIEW
from rumline_aggregator.page.overview import OVERVIEW
from rumline_aggregator.page.releases import RELEASES
from rumline_aggregator.page.rendering import render
from rumline_aggregator.page.slow import SLOW
from rumline_aggregator.page.status import STATUS, read_status
from rumline_aggregator.page.view import View, Visit
from rumline_aggregator.page.vitals import VITALS_VIEW
from rumline_aggregator.web.queue import QueryQueue
from rumline_aggregator.web.responses import explain_failure
from rumline_core.errors import RumlineError

# In the order of the tabs.
VIEWS = (
    OVERVIEW,
    SLOW,
    RELEASES,
    VITALS_VIEW,
    CI_VIEW,
    STATUS,
)


def page_routes(context: Context, queue: QueryQueue) -> list[Route]:
    return [*(_view_route(context, queue, view) for view in VIEWS), asset_route()]


def _view_route(context: Context, queue: QueryQueue, view: View) -> Route:
    async def endpoint(request: Request) -> Response:
        visit = Visit(context, view, view.parameters.parse(()), context.clock())

        def answer() -> Response:
            nonlocal visit
            if view.apps is not None:
                visit = replace(visit, apps=tuple(view.apps(context.store)))
            return _answer(visit)

        try:
            parameters = view.parameters.parse(request.query_params.multi_items())
            parameters.range_ms(visit.now_ms)
            visit = replace(visit, parameters=parameters)
            return await queue.run(answer)
        except RumlineError as error:
            status, message = explain_failure(error)
            return render("failure.html", visit, VIEWS, {"status": status, "message": message}, status)

    return Route(f"/{view.path}", endpoint)


def _answer(visit: Visit) -> Response:
    view = visit.view
    if visit.app or view.apps is None:
        return render(view.template, visit, VIEWS, view.read(visit))
    if visit.apps:
        return render("apps.html", visit, VIEWS, read_apps(visit))
    return render("welcome.html", visit, VIEWS, read_status(visit))
