"""Telling which visit an event belongs to."""

from collections.abc import Iterable

from rumline_aggregator.analysis.strata import Integers

# An event with no visit id is a visit of its own, with a negative number.
VISIT_SQL = "if(visit = 0, -1 - toInt64(bitShiftRight(id, 2)), toInt64(visit))"


def visit_notes(visits: Iterable[Integers]) -> list[str]:
    if not any((own < 0).any() for own in visits):
        return []
    return ["Events with no visit id count as a visit each, so the intervals may be too narrow."]
