"""The view that compares two releases."""

from rumline_aggregator.answers import comparison_text
from rumline_aggregator.page.address import PageParameters
from rumline_aggregator.page.default_releases import default_releases
from rumline_aggregator.page.view import PageRequest, Values, View
from rumline_aggregator.query.releases import find_releases, latest_releases
from rumline_aggregator.releases.comparison import compare_releases
from rumline_aggregator.releases.verdict import Criteria
from rumline_aggregator.web.criteria import parse_tolerance
from rumline_core.errors import InputError


class ReleaseParameters(PageParameters):
    unfiltered = ("release",)

    base: str = ""
    head: str = ""
    tolerance: str = ""


def read_releases(page: PageRequest) -> Values:
    """Unless others are chosen, the newest release is compared with the one before it."""
    context = page.context
    pair = default_releases(page.engine, page.app, page.text("base"), page.text("head"))
    base, head, problem, answer = pair.base, pair.head, pair.problem, None
    if base and head:
        try:
            criteria, ranged = Criteria(parse_tolerance(page.text("tolerance"))), page.parameters.has_range
            answer = compare_releases(page.engine, page.query, base, head, criteria, ranged=ranged)
        except InputError as error:
            problem = str(error)  # shown beside the form, where it can be put right
    listed = {
        *latest_releases(context.store, page.app, context.settings.limits.releases_per_app),
        *find_releases(context.store, [(page.app, base), (page.app, head)]),
    }
    newest_first = sorted(listed, key=lambda found: (found.first_ms, found.release), reverse=True)
    releases = {found.release: found for found in newest_first}
    return {
        "releases": list(releases.values()),
        "choices": [choice for choice in dict.fromkeys([*releases, base, head]) if choice],
        "chosen": {"base": base, "head": head},
        "answer": answer,
        "problem": problem,
        "text": comparison_text,
    }


RELEASES = View(
    "releases",
    "Releases",
    "releases.html",
    read_releases,
    ReleaseParameters,
    default_window=None,
    takes_range=True,
)
