"""The changes of one series."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from rumline_core.errors import InputError
from rumline_gate.stats.changes.kinds import (
    Difference,
    Direction,
    Kind,
    Shape,
    compare,
    level_difference,
    name,
)
from rumline_gate.stats.changes.minor import MinorChanges
from rumline_gate.stats.changes.noise import deviation
from rumline_gate.stats.changes.scan import Candidate, scan
from rumline_gate.stats.changes.spacing import chains
from rumline_gate.stats.changes.splits import MIN_SIDE, THRESHOLD, Floats
from rumline_gate.stats.samples import as_samples

Status: TypeAlias = Literal["provisional", "confirmed"]

_CANCELLED_SHARE = 0.25  # close changes cancel out if no more than this share of the largest remains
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
    series = _as_series(values)
    positions = np.flatnonzero(~np.isnan(series))
    present = series[positions]
    minor = MinorChanges(present)
    changes = []
    for chain, horizon in chains(scan(present), min_distance):
        difference = _difference(present, chain)
        if difference and not keep_trifles:
            difference = minor.reportable(chain[0], difference)
        if difference:
            status: Status = "confirmed" if max(horizon, minor.horizon) <= len(present) else "provisional"
            changes.append(_describe(present, positions, chain, difference, status, higher_is_better))
    return changes


def describe_split(
    values: Floats, stretch: slice, index: int, evidence: float, *, higher_is_better: bool
) -> Change:
    """A provisional change at a place that other series have pointed to."""
    high = min(stretch.stop, len(values))
    chain = [Candidate(stretch.start, index, index, high, index, index, evidence, high, high)]
    difference = level_difference(values[stretch.start : index], values[index:high])
    return _describe(values, np.arange(len(values)), chain, difference, "provisional", higher_is_better)


def confidence_of(evidence: float) -> float:
    return 1 - 10 ** (-evidence / THRESHOLD)


def _as_series(values: Iterable[float | None]) -> Floats:
    series = as_samples(values, "values")
    if len(huge := np.flatnonzero(np.abs(series) > _LARGEST_VALUE)):
        raise InputError(f"the value at index {huge[0]} is {series[huge[0]]}; use NaN for a missing value")
    return series


def _difference(values: Floats, chain: list[Candidate]) -> Difference | None:
    parts = [
        Difference("drift", "fitted level", candidate.ramp.before, candidate.ramp.after)
        if candidate.ramp
        else compare(*candidate.sides(values))
        for candidate in chain
    ]
    if len(chain) == 1:
        return parts[0]
    net = compare(chain[0].sides(values)[0], chain[-1].sides(values)[1])
    moves = [part.after - part.before for part in parts]
    if abs(net.after - net.before) <= _CANCELLED_SHARE * max(map(abs, moves)):
        return None  # a short excursion
    if net.shape == "level" and (min(moves) > 0 or max(moves) < 0):
        return Difference("drift", net.figure, net.before, net.after)
    return net


def _describe(
    values: Floats,
    positions: np.ndarray,
    chain: list[Candidate],
    difference: Difference,
    status: Status,
    higher_is_better: bool,
) -> Change:
    first, last = chain[0], chain[-1]
    kind, direction = name(difference, higher_is_better=higher_is_better)
    old = values[first.low : first.index]
    relative = difference.before != 0 and not old.min() < 0 < old.max()
    shift = difference.after - difference.before
    unit = abs(difference.before) if relative else deviation(old) or abs(shift) or 1.0
    evidence = max(candidate.evidence for candidate in chain)
    index, end, earliest, latest = (
        int(positions[min(point, len(positions) - 1)])
        for point in (first.index, last.end if kind == "drift" else first.index, first.earliest, last.latest)
    )
    return Change(
        index=index,
        kind=kind,
        status=status,
        magnitude=shift / unit,
        confidence=confidence_of(evidence),
        direction=direction,
        end=end,
        earliest=earliest,
        latest=latest,
        figure=difference.figure,
        before=difference.before,
        after=difference.after,
        relative=bool(relative),
        evidence=evidence,
    )
