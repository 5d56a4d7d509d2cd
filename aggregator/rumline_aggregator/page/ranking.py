"""The order of the page's tables."""

from collections.abc import Iterable

from rumline_aggregator.query.results import Group


def worst_first(groups: Iterable[Group]) -> list[Group]:
    """Small samples come after the others, or a name with one slow event would head every table."""
    return sorted(
        groups,
        key=lambda group: (group.apdex.small_sample, group.apdex.score is None, group.apdex.score or 0),
    )
