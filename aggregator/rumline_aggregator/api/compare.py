"""/api/compare"""

from rumline_aggregator.compare.documents import Document
from rumline_aggregator.compare.releases import compare_releases, parse_checks, parse_tolerance
from rumline_aggregator.context import Context
from rumline_aggregator.web.parameters import QueryParameters


class CompareParameters(QueryParameters):
    unfiltered = ("release",)

    base: str
    head: str
    tolerance: str | None = None
    checks: str = ""


def compare(context: Context, given: CompareParameters) -> Document:
    query, tolerance = given.query(context.clock()), parse_tolerance(given.tolerance)
    return compare_releases(
        context,
        query,
        (given.base, given.head),
        tolerance,
        ranged=given.has_range,
        checks=parse_checks(given.checks),
    )
