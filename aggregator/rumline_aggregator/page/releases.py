"""The view that compares two releases."""

from rumline_aggregator.compare import wording
from rumline_aggregator.compare.releases import compare_releases, parse_tolerance
from rumline_aggregator.page.view import PageParameters, Values, View, Visit
from rumline_aggregator.query.releases import latest_releases
from rumline_core.errors import InputError
from rumline_core.model.dimensions import NO_RELEASE


class ReleaseParameters(PageParameters):
    unfiltered = ("release",)

    base: str = ""
    head: str = ""
    tolerance: str = ""


def read_releases(visit: Visit) -> Values:
    """Unless others are chosen, the newest release is compared with the one before it."""
    context, given = visit.context, visit.parameters.given.get
    releases = latest_releases(context.store, visit.app, context.settings.limits.releases_per_app)[::-1]
    named = [found.release for found in releases if found.release != NO_RELEASE]
    head = given("head") or next((release for release in named if release != given("base")), "")
    earlier = named[named.index(head) + 1 :] if head in named else named
    base = given("base") or next(iter(earlier), "")
    answer = problem = None
    if base and head:
        try:
            answer = compare_releases(
                context, visit.selection, (base, head), parse_tolerance(given("tolerance"))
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
