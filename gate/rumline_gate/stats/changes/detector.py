"""The changes of one series."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from rumline_core.errors import InputError
from rumline_gate.stats.changes.kinds import Difference, Direction, Kind, Shape, level_difference, name
from rumline_gate.stats.changes.minor import MinorChanges
from rumline_gate.stats.changes.noise import deviation
from rumline_gate.stats.changes.scan import Candidate, scan
from rumline_gate.stats.changes.spacing import spaced
from rumline_gate.stats.changes.splits import MIN_SIDE, THRESHOLD, Floats
from rumline_gate.stats.samples import as_samples

Status: TypeAlias = Literal["provisional", "confirmed"]

_LARGEST_VALUE = 1e100  # sums of squares must stay finite


@dataclass(frozen=True)
class Change:
    """One change. Once it is confirmed, no field differs in any longer series."""

    index: int
    """The first point of the new regime; for a drift, the first that has left the old level."""
    kind: Kind
    status: Status
    magnitude: float
    """The signed relative change of `figure`: 0.08 is 8% higher. See `relative`."""
    confidence: float
    """A score for ranking, not a probability: 0.9 at the least evidence reported, 0.99 at twice that."""
    direction: Direction
    end: int
    """The point at which a drift has reached its new level. For other kinds, `index`."""
    earliest: int
    latest: int
    """With `earliest`, the range in which `index` plausibly lies."""
    figure: str
    """What `before` and `after` are: "median", "p90", "upper mode", ..."""
    before: float
    after: float
    relative: bool
    """False when `before` is zero or amid values of both signs: `magnitude` is then in units of noise."""
    evidence: float

    @property
    def is_regression(self) -> bool:
        """The level got worse, at once or gradually."""
        return self.direction == "worse" and self.kind in ("regression", "drift")

    @property
    def moves_level(self) -> bool:
        return self.kind in ("regression", "improvement", "drift")

    def seen_as(self, *, higher_is_better: bool) -> "Change":
        shape: Shape = "level" if self.kind == "regression" or self.kind == "improvement" else self.kind
        difference = Difference(shape, self.figure, self.before, self.after)
        kind, direction = name(difference, higher_is_better=higher_is_better)
        return replace(self, kind=kind, direction=direction)


def find_changes(
    values: Iterable[float | None],
    *,
    higher_is_better: bool = False,
    min_distance: int = MIN_SIDE,
    keep_trifles: bool = False,
) -> list[Change]:
    """The changes in a series, oldest first. NaN and None are missing values, which keep their index.

    Changes closer together than `min_distance` points become one, or none if they cancel out.
    `keep_trifles` also reports tiny changes, and short bursts of a height that the series has had before.
    """
    if isinstance(min_distance, bool) or not isinstance(min_distance, int | np.integer) or min_distance < 1:
        raise InputError(f"min_distance must be a whole number of points, 1 or more, not {min_distance!r}")
    series = as_samples(values, "values")
    if len(huge := np.flatnonzero(np.abs(series) > _LARGEST_VALUE)):
        raise InputError(f"the value at index {huge[0]} is {series[huge[0]]}; use NaN for a missing value")
    positions = np.flatnonzero(~np.isnan(series))
    present = series[positions]
    minor = MinorChanges(present)
    changes = []
    for candidate, difference in spaced(scan(present), min_distance):
        if news := difference if keep_trifles else minor.reportable(candidate, difference):
            change = _describe(present, positions, candidate, news, higher_is_better)
            is_final = max(candidate.horizon, minor.horizon) <= len(present)
            changes.append(replace(change, status="confirmed") if is_final else change)
    return changes


def describe_split(
    values: Floats, stretch: slice, index: int, evidence: float, *, higher_is_better: bool
) -> Change:
    """A provisional change at a place that other series have pointed to."""
    high = min(stretch.stop, len(values))
    candidate = Candidate(stretch.start, index, index, high, index, index, evidence, high, high)
    difference = level_difference(values[stretch.start : index], values[index:high])
    return _describe(values, np.arange(len(values)), candidate, difference, higher_is_better)


def confidence_of(evidence: float) -> float:
    return 1 - 10 ** (-evidence / THRESHOLD)


def _describe(
    values: Floats, positions: np.ndarray, candidate: Candidate, found: Difference, higher_is_better: bool
) -> Change:
    kind, direction = name(found, higher_is_better=higher_is_better)
    old = values[candidate.low : candidate.index]
    relative = found.before != 0 and not old.min() < 0 < old.max()
    shift = found.after - found.before
    unit = abs(found.before) if relative else deviation(old) or abs(shift) or 1.0
    end = candidate.end if kind == "drift" else candidate.index
    index, end, earliest, latest = (
        int(positions[min(point, len(positions) - 1)])
        for point in (candidate.index, end, candidate.earliest, candidate.latest)
    )
    return Change(
        index=index,
        kind=kind,
        status="provisional",
        magnitude=shift / unit,
        confidence=confidence_of(candidate.evidence),
        direction=direction,
        end=end,
        earliest=earliest,
        latest=latest,
        figure=found.figure,
        before=found.before,
        after=found.after,
        relative=bool(relative),
        evidence=candidate.evidence,
    )
