"""The view of what users waited for."""

from rumline_aggregator.page.address import PageParameters
from rumline_aggregator.page.view import PageRequest, Values, View
from rumline_aggregator.query.attribution import read_targets


class AttributionParameters(PageParameters):
    stage: str = ""


def read_attribution(page: PageRequest) -> Values:
    stage = page.text("stage")
    found = read_targets(page.engine, page.query, stages=[stage] if stage else [])
    # A sender may name targets and not say in which stage they lie.
    in_any_stage = bool(stage) and not found.groups
    return {
        "found": read_targets(page.engine, page.query) if in_any_stage else found,
        "stage": stage,
        "in_any_stage": in_any_stage,
    }


ATTRIBUTION = View("attribution", "Attribution", "attribution.html", read_attribution, AttributionParameters)
