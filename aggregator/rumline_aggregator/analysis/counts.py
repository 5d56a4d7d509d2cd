"""The segments whose share of bad events rose, from counts alone."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from rumline_aggregator.analysis.labels import Labels
from rumline_aggregator.analysis.search import Segment, search
from rumline_aggregator.analysis.strata import Floats
from rumline_core.text import quoted

MAX_CANDIDATES = 10

_COUNTS = ("base_bad", "base_count", "head_bad", "head_count")
_BEAM_WIDTH = 200
# A cell's share is drawn towards that of all cells as if it had this many more events.
_PRIOR_EVENTS = 20
# Real shares wander from minute to minute far more than a binomial allows, so a rise counts from here.
_USUAL_RISE = 1.25
# The log likelihood ratio that one segment needs, and what each tenfold number of segments adds.
_MIN_EVIDENCE = 6
_EVIDENCE_PER_DECADE = 4
# In the ranking: the power of a segment's excess of bad events, and the factor for each of its dimensions.
_EXCESS_POWER = 0.25
_DIMENSION_FACTOR = 0.985
_SECOND_VALUE_FACTOR = 0.9
# A fault hits cells unequally, and at full weight the busiest of them would pass for the fault. So in the
# ranking no cell weighs more than this many expected bad events.
_MAX_EXPECTED = 10


@dataclass(frozen=True)
class Candidate:
    where: dict[str, str]
    score: float  # orders the candidates of one call
    head_count: float
    head_bad: float
    expected_bad: float  # had each cell kept its share


def find_segments(cells: Iterable[Mapping[str, Any]]) -> list[Candidate]:
    """The audiences that got worse, best first; none when nothing clearly did.

    A cell has `labels`, such as `{"cdn": "3"}`, and the counts `base_bad`, `base_count`, `head_bad` and
    `head_count`; any other shape raises ValueError. Each cell is held against its own base, so a change in
    the mix of traffic is no finding.
    """
    labels, (base_bad, base_count, head_bad, head_count) = _tabulate(cells)
    if not (base_count * head_count).any():
        return []
    overall = (base_bad.sum() + 0.5) / (base_count.sum() + 1)
    expected = head_count * (base_bad + _PRIOR_EVENTS * overall) / (base_count + _PRIOR_EVENTS)
    plain = np.array([head_count, head_bad, expected])
    # The base's share is an estimate too: a cell tells no more than its smaller side does.
    known = plain * base_count / (base_count + head_count)
    evened = plain / (1 + expected / _MAX_EXPECTED)
    found = search(
        labels.codes,
        np.vstack([plain, known, evened]),
        _rank,
        usable=labels.filled,
        width=_BEAM_WIDTH,
        min_score=math.ulp(0),
    )
    needed = _MIN_EVIDENCE + _EVIDENCE_PER_DECADE * math.log10(found.scored)
    evidence = [float(_log_likelihood_ratio(segment.sums[3:6], _USUAL_RISE)) for segment in found.segments]
    if max(evidence, default=0) < needed:
        return []
    # Once something has clearly got worse, what remains is to describe it, and that needs less.
    clear = [segment for segment, ratio in zip(found.segments, evidence, strict=True) if ratio >= needed / 2]
    scores = {segment.codes: segment.score for segment in clear} | _paired_scores(clear, labels)
    candidates = [
        Candidate(
            dict(labels.pairs[code] for code in segment.codes),
            scores[segment.codes] * _DIMENSION_FACTOR ** len(segment.codes),
            *segment.sums[:3].tolist(),
        )
        for segment in clear
    ]
    return sorted(candidates, key=lambda candidate: -candidate.score)[:MAX_CANDIDATES]


def _paired_scores(segments: Sequence[Segment], labels: Labels) -> dict[tuple[int, ...], float]:
    """A dimension's two best values may share a score, or a fault in two countries reads as everyone's."""
    by_dimension = defaultdict(list)
    for segment in segments:
        if len(segment.codes) == 1:
            by_dimension[labels.pairs[segment.codes[0]][0]].append(segment)
    return {
        segment.codes: max(
            segment.score, _SECOND_VALUE_FACTOR * float(_rank(values[0].sums + values[1].sums))
        )
        for values in by_dimension.values()
        if len(values) > 1
        for segment in values[:2]
    }


def _rank(sums: Floats) -> Floats:
    count, bad, expected = sums[:3]
    ranks = _log_likelihood_ratio(sums[6:]) * np.maximum(0, bad - expected) ** _EXCESS_POWER
    return np.where(count > 0, ranks, np.nan)


def _log_likelihood_ratio(sums: Floats, rise: float = 1) -> Floats:
    """Binomial, of the bad events against `rise` times the expected odds; 0 where they are fewer."""
    count, bad, expected = sums
    with np.errstate(divide="ignore", invalid="ignore"):
        allowed = count * rise * expected / (count + (rise - 1) * expected)
        good = count - bad
        ratio = bad * np.log(bad / allowed) + np.where(good > 0, good * np.log(good / (count - allowed)), 0)
        return np.where(bad > allowed, ratio, 0)


def _tabulate(cells: Iterable[Mapping[str, Any]]) -> tuple[Labels, Floats]:
    """Cells with the same labels are added up, and those with no events left out."""
    totals: dict[frozenset[tuple[str, str]], tuple[Mapping[str, str], Floats]] = {}
    for place, cell in enumerate(cells):
        counts = _checked_counts(place, cell)
        if counts.any():
            _, total = totals.setdefault(frozenset(cell["labels"].items()), (cell["labels"], np.zeros(4)))
            total += counts
    return (
        Labels.of([labels for labels, _ in totals.values()]),
        np.array([counts for _, counts in totals.values()]).reshape(-1, 4).T,
    )


def _checked_counts(place: int, cell: object) -> Floats:
    if not isinstance(cell, Mapping) or not isinstance(cell.get("labels"), Mapping):
        raise ValueError(f"cell {place} must be a mapping with labels and {', '.join(_COUNTS)}")
    for field in _COUNTS:
        count = cell.get(field)
        if not isinstance(count, Real) or not 0 <= float(count) < math.inf:
            raise ValueError(f"{field} of cell {place} must be a count, not {quoted(count)}")
    for side in ("base", "head"):
        if cell[f"{side}_bad"] > cell[f"{side}_count"]:
            raise ValueError(f"{side}_bad of cell {place} is greater than its {side}_count")
    return np.array([cell[field] for field in _COUNTS], np.float64)
