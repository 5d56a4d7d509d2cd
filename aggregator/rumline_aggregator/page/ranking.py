"""The order of the page's tables."""

from collections.abc import Iterable

from rumline_aggregator.query.results import Group, VitalGroup
from rumline_core.model.vitals import CORE_VITALS, RATINGS


def worst_first(groups: Iterable[Group]) -> list[Group]:
    """Small samples come after the others, or a name with one slow event would head every table."""
    return sorted(
        groups,
        key=lambda group: (group.apdex.small_sample, group.apdex.score is None, group.apdex.score or 0),
    )


def worst_vitals_first(groups: Iterable[VitalGroup]) -> list[VitalGroup]:
    """By the worst rating of a Core Web Vital, however little traffic a group has."""

    def badness(group: VitalGroup) -> tuple[int, bool, float]:
        core = (figures for metric, figures in group.vitals.items() if metric in CORE_VITALS)
        return max(
            (
                (RATINGS.index(one.rating), not one.small_sample, one.p75 / one.vital.good_upto)
                for one in core
            ),
            default=(-1, False, 0),
        )

    return sorted(groups, key=badness, reverse=True)
