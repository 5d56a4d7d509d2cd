"""The view that answers "why is there no data?"."""

from rumline_aggregator.page.view import UnfilteredParameters, Values, View, Visit
from rumline_aggregator.status import status


def read_status(visit: Visit) -> Values:
    return {"status": status(visit.context)}


STATUS = View(
    "status", "Status", "status.html", read_status, UnfilteredParameters, default_window=None, apps=None
)
