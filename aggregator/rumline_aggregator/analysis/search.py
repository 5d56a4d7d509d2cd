"""A beam search over segments: the cells that share up to three labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rumline_aggregator.analysis.labels import Booleans
from rumline_aggregator.analysis.strata import Floats, Integers

MAX_DIMENSIONS = 3


@dataclass(frozen=True)
class Segment:
    codes: tuple[int, ...]  # of its labels, rising
    score: float
    sums: Floats


@dataclass(frozen=True)
class Search:
    segments: list[Segment]  # best first; of equals, the one with fewer labels
    scored: int  # how many had a score at all


def search(
    codes: Integers,
    sums: Floats,
    score: Callable[[Floats], Floats],
    *,
    usable: Booleans,
    first: Booleans | None = None,
    width: int,
    min_score: float,
) -> Search:
    """`codes` has a row of labels for each cell, and `sums` a column of figures that add up over cells.

    `score` takes such columns, and gives NaN for a segment that is too small to judge. The `width` best
    segments of each size are kept and split further, by the labels that are `usable`. With `first`, each
    segment has one of those labels; without, the segment of all cells is one too.
    """
    whole = sums.sum(axis=1, keepdims=True)
    beam = [Segment((), float(score(whole)[0]) if first is None else np.nan, whole[:, 0])]
    found = [segment for segment in beam if segment.score >= min_score]
    scored = int(first is None)
    for size in range(min(MAX_DIMENSIONS, codes.shape[1])):
        if not beam:
            break
        split = np.concatenate([_split(codes, sums, parent, len(usable)) for parent in beam], axis=1)
        scores: Floats = score(split).reshape(len(beam), -1)
        scores[:, ~(usable if size or first is None else usable & first)] = np.nan
        for row, parent in enumerate(beam):
            for label in parent.codes:
                scores[row, label] = np.nan
        scores = scores.ravel()
        scored += int(np.count_nonzero(~np.isnan(scores)))
        children: dict[tuple[int, ...], Segment] = {}
        [places] = (scores >= min_score).nonzero()
        for place in places[(-scores[places]).argsort(kind="stable")].tolist():
            row, label = divmod(place, len(usable))
            key = tuple(sorted((*beam[row].codes, label)))
            children.setdefault(key, Segment(key, float(scores[place]), split[:, place]))
            if len(children) == width:
                break
        beam = list(children.values())
        found += beam
    return Search(sorted(found, key=lambda segment: -segment.score), scored)


def sums_by_label(codes: Integers, sums: Floats, label_count: int) -> Floats:
    labels = codes.ravel()
    return np.array([np.bincount(labels, row, label_count) for row in sums.repeat(codes.shape[1], axis=1)])


def _split(codes: Integers, sums: Floats, parent: Segment, label_count: int) -> Floats:
    for label in parent.codes:
        inside = (codes.ravel() == label).nonzero()[0] // codes.shape[1]
        codes, sums = codes[inside], sums[:, inside]
    return sums_by_label(codes, sums, label_count)
