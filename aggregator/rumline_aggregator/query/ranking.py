"""What "worst first" means, on the page and in reports."""

from collections.abc import Iterable, Mapping
from math import inf
from typing import Protocol, TypeVar

from rumline_aggregator.query.intervals import Interval, score_interval
from rumline_core.model.dimensions import OTHER
from rumline_core.model.vitals import CORE_VITALS, RATINGS, VITALS

_CLEARLY_BAD = 0.5  # a small group whose score is surely below this ranks among the others


class _Apdex(Protocol):
    @property
    def satisfied(self) -> int: ...
    @property
    def tolerating(self) -> int: ...
    @property
    def frustrated(self) -> int: ...
    @property
    def small_sample(self) -> bool: ...


class _Intervals(Protocol):
    @property
    def apdex(self) -> Interval: ...


class _Group(Protocol):
    @property
    def key(self) -> Mapping[str, str]: ...
    @property
    def apdex(self) -> _Apdex: ...
    @property
    def intervals(self) -> _Intervals | None: ...


class _Vital(Protocol):
    @property
    def p75(self) -> float: ...
    @property
    def rating(self) -> str: ...
    @property
    def small_sample(self) -> bool: ...


class _VitalGroup(Protocol):
    @property
    def key(self) -> Mapping[str, str]: ...
    @property
    def vitals(self) -> Mapping[str, _Vital]: ...


# A query's groups, or the API's answers of them.
Group = TypeVar("Group", bound=_Group)
VitalGroup = TypeVar("VitalGroup", bound=_VitalGroup)


def worst_first(groups: Iterable[Group]) -> list[Group]:
    """A small sample comes after the others unless it is clearly bad, or one slow event would be first."""

    def place(group: Group) -> tuple[bool, bool, float]:
        zones = group.apdex.satisfied, group.apdex.tolerating, group.apdex.frustrated
        _, at_best = group.intervals.apdex if group.intervals else score_interval(*zones)
        score = (zones[0] + zones[1] / 2) / sum(zones) if sum(zones) else inf
        return OTHER in group.key.values(), group.apdex.small_sample and at_best >= _CLEARLY_BAD, score

    return sorted(groups, key=place)


def worst_vitals_first(groups: Iterable[VitalGroup]) -> list[VitalGroup]:
    """By the worst rating of a Core Web Vital, however little traffic a group has."""

    def badness(group: VitalGroup) -> tuple[bool, tuple[int, bool, float]]:
        ratings = (
            (RATINGS.index(figures.rating), not figures.small_sample, figures.p75 / VITALS[metric].good_upto)
            for metric, figures in group.vitals.items()
            if metric in CORE_VITALS
        )
        return OTHER not in group.key.values(), max(ratings, default=(-1, False, 0))

    return sorted(groups, key=badness, reverse=True)
