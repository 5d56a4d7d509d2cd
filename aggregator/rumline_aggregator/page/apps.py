"""The apps to choose from, worst first."""

from rumline_aggregator.incidents.storage import read_incidents
from rumline_aggregator.notifications.handling import read_handling
from rumline_aggregator.notifications.mutes import read_mutes
from rumline_aggregator.page.view import PageRequest, Values
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.ranking import worst_first
from rumline_core.model.datasets import TIMINGS, WEB_VITALS


def read_apps(page: PageRequest) -> Values:
    found = page.engine.timings(Query(TIMINGS, page.apps, *page.range_ms).by("app"), max_stages=0)
    active = {group.key["app"] for group in found.groups}
    quiet = tuple(app for app in page.apps if app not in active)
    vitals = page.engine.vitals(Query(WEB_VITALS, quiet, *page.range_ms).by("app")).groups if quiet else []
    only_vitals = sorted(group.key["app"] for group in vitals)
    store = page.context.store
    return {
        "open": read_handling(store, read_incidents(store, only_open=True), read_mutes(store, page.now_ms)),
        "groups": worst_first(found.groups),
        "only_vitals": only_vitals,
        "quiet": [app for app in quiet if app not in only_vitals],
        "notes": found.notes,
    }
