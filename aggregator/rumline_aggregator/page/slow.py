"""The view of slow events and their causes."""

from typing import Literal, get_args

from pydantic import Field

from rumline_aggregator.page.address import PageParameters
from rumline_aggregator.page.view import PageRequest, Values, View
from rumline_aggregator.query.slow import Sort, longest_waits, read_slow_events
from rumline_aggregator.web.parameters import Whole, count_field

_PAGE_SIZE = 25
_MAX_PAGES = 4000


class SlowParameters(PageParameters):
    sort: Sort = Field("newest", description=f"one of {', '.join(get_args(Sort))}")
    page: Whole = count_field(1, _MAX_PAGES)
    show: Literal["slow", "longest", "failed"] = Field("slow", description="slow, longest or failed")


def read_slow(page: PageRequest) -> Values:
    given = SlowParameters.of(page.given)
    offset = (given.page - 1) * _PAGE_SIZE
    # One more than is shown tells whether there is a next page; the count may include expired events.
    slow = read_slow_events(page.engine, page.query, given.sort, _PAGE_SIZE + 1, offset)
    # An audience can get three times as slow and stay under the limit, and its events must still be found.
    show = "longest" if given.show == "slow" and not slow.count else given.show
    events = slow.events[:_PAGE_SIZE]
    if show != "slow":
        events = longest_waits(page.engine, page.query, _PAGE_SIZE, failed=show == "failed")
    return {
        "slow": slow,
        "show": show,
        "events": events,
        "slow_ms": page.context.settings.slow_ms,
        "sorts": get_args(Sort),
        "sort": given.sort,
        "offset": offset,
        "number": given.page,
        "has_next": len(slow.events) > _PAGE_SIZE and given.page < _MAX_PAGES,
    }


SLOW = View("slow", "Slow events", "slow.html", read_slow, SlowParameters)
