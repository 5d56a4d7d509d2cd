"""The apps to choose from, worst first."""

from rumline_aggregator.page.ranking import worst_first
from rumline_aggregator.page.view import Values, Visit
from rumline_aggregator.page.vitals import apps_with_vitals
from rumline_aggregator.query.query import Query
from rumline_core.model.datasets import TIMINGS


def read_apps(visit: Visit) -> Values:
    found = visit.context.engine().timings(
        Query(TIMINGS, visit.apps, *visit.range_ms).by("app"), max_stages=0
    )
    active = {group.key["app"] for group in found.groups}
    quiet = [app for app in visit.apps if app not in active]
    only_vitals = apps_with_vitals(visit, quiet) if quiet else set()
    return {
        "groups": worst_first(found.groups),
        "only_vitals": sorted(only_vitals),
        "quiet": [app for app in quiet if app not in only_vitals],
        "notes": found.notes,
    }
