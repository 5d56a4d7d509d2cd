"""The view that compares two releases."""

from rumline_aggregator.compare import wording
from rumline_aggregator.compare.defaults import default_releases
from rumline_aggregator.compare.releases import compare_releases, parse_tolerance
from rumline_aggregator.page.address import PageParameters
from rumline_aggregator.page.view import PageRequest, Values, View
from rumline_aggregator.query.releases import latest_releases
from rumline_core.errors import InputError


class ReleaseParameters(PageParameters):
    unfiltered = ("release",)

    base: str = ""
    head: str = ""
    tolerance: str = ""


def read_releases(page: PageRequest) -> Values:
    """Unless others are chosen, the newest release is compared with the one before it."""
    context = page.context
    releases = latest_releases(context.store, page.app, context.settings.limits.releases_per_app)[::-1]
    pair = default_releases(page.engine, page.app, page.text("base"), page.text("head"))
    base, head, problem, answer = pair.base, pair.head, pair.problem, None
    if base and head:
        try:
            answer = compare_releases(
                context, page.query, (base, head), parse_tolerance(page.text("tolerance") or None)
            )
        except InputError as error:
            problem = str(error)  # shown beside the form, where it can be put right
    choices = dict.fromkeys([*(found.release for found in releases), base, head])
    return {
        "releases": releases,
        "choices": [choice for choice in choices if choice],
        "chosen": {"base": base, "head": head},
        "answer": answer,
        "problem": problem,
        "wording": wording,
    }


RELEASES = View(
    "releases", "Releases", "releases.html", read_releases, ReleaseParameters, default_window=None
)
