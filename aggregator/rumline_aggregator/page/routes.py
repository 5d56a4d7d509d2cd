"""The page's routes: each view, in a frame that also explains why there is nothing to show."""

from dataclasses import replace

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from rumline_aggregator.context import Context
from rumline_aggregator.page.address import read_address
from rumline_aggregator.page.apps import read_apps
from rumline_aggregator.page.assets import asset_route
from rumline_aggregator.page.budgets import BUDGETS
from rumline_aggregator.page.ci_results import CI_VIEW
from rumline_aggregator.page.event import EVENT
from rumline_aggregator.page.forms import form_routes
from rumline_aggregator.page.incidents import INCIDENT, INCIDENTS
from rumline_aggregator.page.opportunities import OPPORTUNITIES
from rumline_aggregator.page.overview import OVERVIEW
from rumline_aggregator.page.releases import RELEASES
from rumline_aggregator.page.rendering import render
from rumline_aggregator.page.slow import SLOW
from rumline_aggregator.page.status import STATUS, read_status
from rumline_aggregator.page.target import TARGET
from rumline_aggregator.page.view import PageRequest, View
from rumline_aggregator.page.vitals import VITALS_VIEW
from rumline_aggregator.web.queue import BusyError, QueryQueue
from rumline_aggregator.web.responses import explain_failure
from rumline_core.errors import RumlineError

# In the order of the tabs.
VIEWS = (
    OVERVIEW,
    OPPORTUNITIES,
    TARGET,
    SLOW,
    EVENT,
    VITALS_VIEW,
    INCIDENTS,
    INCIDENT,
    BUDGETS,
    RELEASES,
    CI_VIEW,
    STATUS,
)


def page_routes(context: Context, queue: QueryQueue) -> list[Route]:
    routes = (
        _view_route(context, queue.separate() if view is STATUS else queue, view, path)
        for view in VIEWS
        for path in (view.path, *view.aliases)
    )

    def refused_form(error: RumlineError) -> Response:
        return _failure(PageRequest(context, INCIDENTS, {}, context.clock()), error)

    return [*routes, *form_routes(context, queue.separate(), refused_form), asset_route()]


def _view_route(context: Context, queue: QueryQueue, view: View, path: str) -> Route:
    async def endpoint(request: Request) -> Response:
        now_ms = context.clock()
        given, problem, ignored = read_address(request.query_params.multi_items(), view.parameters, now_ms)
        page = PageRequest(context, view, given, now_ms, ignored=ignored)

        def answer() -> Response:
            nonlocal page
            if view.apps is not None:
                page = replace(page, apps=tuple(view.apps(context.store)))
            page = view.complete(page)
            return _answer(page)

        try:
            return _failure(page, problem) if problem else await queue.answer(request, answer)
        except RumlineError as error:
            return _failure(page, error)

    return Route(f"/{path}", endpoint)


def _failure(page: PageRequest, error: RumlineError) -> Response:
    status, message = explain_failure(error)
    busy = isinstance(error, BusyError)
    response = render(
        "failure.html", page, VIEWS, {"status": status, "message": message, "busy": busy}, status
    )
    if busy:
        response.headers["refresh"] = response.headers["retry-after"]
    return response


def _answer(page: PageRequest) -> Response:
    view = page.view
    if page.app or view.apps is None or view.for_all_apps:
        return render(view.template, page, VIEWS, view.read(page))
    if page.apps:
        return render("apps.html", page, VIEWS, read_apps(page))
    return render("welcome.html", page, VIEWS, read_status(page))
