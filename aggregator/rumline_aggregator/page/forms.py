"""Where the page's forms are posted. Each changes something, and then leads back to a view."""

from collections.abc import Callable
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from rumline_aggregator.context import Context
from rumline_aggregator.notifications.mutes import Mute
from rumline_aggregator.web import on_call
from rumline_aggregator.web.access import Access, GuardedRoute
from rumline_aggregator.web.queue import QueryQueue
from rumline_aggregator.web.submissions import Given, submitted
from rumline_core.errors import RumlineError


def form_routes(
    context: Context, queue: QueryQueue, failure: Callable[[RumlineError], Response]
) -> list[Route]:
    def route(path: str, model: type[Given], change: Callable[[Given], str]) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                given = await submitted(request, model, context.settings)
                return RedirectResponse(await queue.run(lambda: change(given)), 303)
            except RumlineError as error:
                return failure(error)

        return GuardedRoute(path, endpoint, POST=Access.ADMIN)

    def acknowledge(given: on_call.AcknowledgeParameters) -> str:
        return _incident_link(on_call.acknowledge_incident(context, given).id)

    return [
        route("/acknowledge", on_call.AcknowledgeParameters, acknowledge),
        route("/mute", on_call.MuteParameters, lambda given: _mute_link(on_call.add_mute(context, given))),
        route(
            "/lift-mute", on_call.LiftParameters, lambda given: _mute_link(on_call.lift_mute(context, given))
        ),
    ]


def _incident_link(incident_id: str) -> str:
    return f"./incident?{urlencode({'incident': incident_id})}"


def _mute_link(mute: Mute) -> str:
    return _incident_link(mute.incident) if mute.incident else f"./incidents?{urlencode({'app': mute.app})}"
