"""The view of slow events and their causes."""

from rumline_aggregator.api.parameters import Parameters
from rumline_aggregator.api.timings import slow
from rumline_aggregator.page.view import Values, View, Visit
from rumline_core.clock import format_time


def read_slow(visit: Visit) -> Values:
    start_ms, end_ms = visit.range_ms
    question = {"app": visit.app, "from": format_time(start_ms), "to": format_time(end_ms), **visit.filters}
    return {"slow": slow(visit.context, Parameters(question.items(), question))}


SLOW = View("slow", "Slow events", "slow.html", read_slow)
