"""The view of slow events and their causes."""

from rumline_aggregator.page.view import Values, View, Visit
from rumline_aggregator.query.slow import read_slow_events


def read_slow(visit: Visit) -> Values:
    slow = read_slow_events(visit.context.engine(), visit.selection)
    return {"slow": slow, "slow_ms": visit.context.settings.slow_ms}


SLOW = View("slow", "Slow events", "slow.html", read_slow)
