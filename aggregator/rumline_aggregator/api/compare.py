"""/api/compare"""

from rumline_aggregator.answers.comparison import Comparison
from rumline_aggregator.context import Context
from rumline_aggregator.releases.comparison import compare_releases
from rumline_aggregator.releases.verdict import Criteria
from rumline_aggregator.web.criteria import parse_checks, parse_tolerance
from rumline_aggregator.web.parameters import QueryParameters


class CompareParameters(QueryParameters):
    unfiltered = ("release",)

    base: str
    head: str
    tolerance: str | None = None
    checks: str = ""


def compare(context: Context, given: CompareParameters, *, canary: bool = False) -> Comparison:
    query = given.query(context.clock())
    criteria = Criteria(parse_tolerance(given.tolerance), parse_checks(given.checks), canary)
    return compare_releases(context.engine(), query, given.base, given.head, criteria, ranged=given.has_range)
