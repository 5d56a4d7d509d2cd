"""Why is there no data?"""

from dataclasses import replace

from rumline_aggregator.page.address import UnfilteredParameters
from rumline_aggregator.page.view import PageRequest, Values, View
from rumline_aggregator.status import status
from rumline_core.model.datasets import TIMINGS, WEB_VITALS


def read_status(page: PageRequest) -> Values:
    return {"status": status(page.context)}


def read_nothing(page: PageRequest) -> Values:
    """For a view whose selection is empty: what the range holds without the filters."""
    unfiltered = replace(page.query, filters={})
    return {
        "has_events": bool(page.engine.timings(replace(unfiltered, dataset=TIMINGS), max_stages=0).groups),
        "has_vitals": bool(page.engine.vitals(replace(unfiltered, dataset=WEB_VITALS)).groups),
        **read_status(page),
    }


STATUS = View(
    "status", "Status", "status.html", read_status, UnfilteredParameters, default_window=None, apps=None
)
