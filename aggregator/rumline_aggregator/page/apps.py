"""The apps to choose from, worst first."""

from rumline_aggregator.figures.selection import Selection
from rumline_aggregator.page.ranking import worst_first
from rumline_aggregator.page.view import Values, Visit


def read_apps(visit: Visit) -> Values:
    found = visit.context.summaries.summarise(Selection(visit.apps, *visit.range_ms), ("app",), most_stages=0)
    active = {group.key["app"] for group in found.groups}
    return {
        "groups": worst_first(found.groups),
        "quiet": [app for app in visit.apps if app not in active],
        "notes": found.notes,
    }
