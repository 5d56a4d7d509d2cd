"""The view of slow events and their causes, and of failed and long ones."""

from dataclasses import replace
from typing import get_args

from rumline_aggregator.page.address import PagedParameters
from rumline_aggregator.page.view import PageRequest, Values, View
from rumline_aggregator.query.slow import Sort, read_event_list
from rumline_aggregator.web.event_parameters import EventListParameters

_PAGE_SIZE = 25


class SlowParameters(EventListParameters, PagedParameters):
    pass


def read_slow(page: PageRequest) -> Values:
    given, slow_ms = SlowParameters.of(page.given), page.context.settings.slow_ms
    query, offset = replace(page.query, whole_wait=given.network == "include"), (given.page - 1) * _PAGE_SIZE
    # One more than is shown tells whether there is a next page; the count may include expired events.
    found = read_event_list(page.engine, query, given.show, given.order, _PAGE_SIZE + 1, offset)
    under_limit = []
    # An audience can get three times as slow and stay under the limit, and its events must still be found.
    if given.show == "slow" and found.count.events < _PAGE_SIZE:
        listed = {event.id for event in found.examined}
        longest = read_event_list(page.engine, query, "longest", "slowest", _PAGE_SIZE)
        under_limit = [event for event in longest.events if event.id not in listed]
    return {
        "found": found,
        "given": given,
        "events": found.events[:_PAGE_SIZE],
        "under_limit": under_limit,
        "slow_ms": slow_ms,
        "sorts": get_args(Sort),
        "offset": offset,
        "has_next": len(found.events) > _PAGE_SIZE and given.page < given.MAX_PAGES,
    }


SLOW = View("slow", "Slow events", "slow.html", read_slow, SlowParameters)
