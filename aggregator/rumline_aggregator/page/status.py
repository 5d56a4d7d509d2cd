"""The view that answers "why is there no data?"."""

from rumline_aggregator.api.status import status
from rumline_aggregator.page.view import Values, View, Visit


def read_status(visit: Visit) -> Values:
    return {"status": status(visit.context)}


STATUS = View("status", "Status", "status.html", read_status, filters=(), default_window=None, apps=None)
