"""How the figures of a name, or of all names, differ between two releases at the same mix of traffic."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rumline_aggregator.analysis.strata import Change, Floats, Integers, Matched, match
from rumline_aggregator.compare.samples import NameSamples, Sample
from rumline_core.model.apdex import TOLERATING_FACTOR
from rumline_core.model.events import OUTCOMES

_OK, _ERROR, _TIMEOUT, _ABORTED = map(OUTCOMES.index, ("ok", "error", "timeout", "aborted"))


@dataclass(frozen=True)
class _Events:
    strata: Integers
    total_ms: Floats
    outcomes: Integers
    t_ms: Floats
    visits: Integers


class Figures:
    """A measure is None where the releases share no stratum with events that it describes."""

    def __init__(self, names: Sequence[NameSamples]) -> None:
        self._names = names
        self._offsets = np.cumsum([0, *(name.strata for name in names)])
        self._importance = np.repeat([_importance(name) for name in names], [name.strata for name in names])
        self._sides = self._join([name.base for name in names]), self._join([name.head for name in names])

    @cached_property
    def errors(self) -> Matched | None:
        """1 for an error or a timeout, else 0."""
        return self._match(_failed, lambda e: e.outcomes >= 0)

    @cached_property
    def totals_ms(self) -> Matched | None:
        return self._match(lambda e: e.total_ms, lambda e: e.outcomes == _OK)

    @cached_property
    def log_totals(self) -> Matched | None:
        return self.totals_ms and self.totals_ms.mapped(lambda ms: np.log(np.maximum(ms, 1)))

    def apdex(self) -> Change | None:
        scores = self._match(_scores, _scored)
        return scores.share() if scores else None

    def bands(self, edges_ms: Sequence[int]) -> list[tuple[int | None, Change]]:
        """Each band's upper edge and share."""
        if (totals := self.totals_ms) is None:
            return []

        def share(above_ms: float, upto_ms: float) -> Change:
            return totals.mapped(lambda ms: ((above_ms < ms) & (ms <= upto_ms)).astype(np.float64)).share()

        shares = (share(*band) for band in pairwise([-1, *edges_ms, math.inf]))
        return list(zip([*edges_ms, None], shares, strict=True))

    def stages_ms(self) -> Mapping[str, Change]:
        """Means, from the greatest rise to the greatest fall. They add up to the mean total."""
        if (totals := self.totals_ms) is None:
            return {}
        means: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for name, offset in zip(self._names, self._offsets, strict=False):
            for place, (sample, side) in enumerate(((name.base, totals.base), (name.head, totals.head))):
                for stage, (strata, sums_ms) in sample.stage_sums_ms.items():
                    means[stage][place] += float((side.weight_in[strata + offset] * sums_ms).sum())
        changes = {stage: Change(base, head) for stage, (base, head) in means.items()}
        return dict(sorted(changes.items(), key=lambda item: (-item[1].change, item[0])))

    def _join(self, samples: Sequence[Sample]) -> _Events:
        return _Events(
            _joined(s.strata + offset for s, offset in zip(samples, self._offsets, strict=False)),
            _joined(s.total_ms for s in samples).astype(np.float64),
            _joined(s.outcomes for s in samples),
            np.repeat([name.t_ms for name in self._names], [len(s.strata) for s in samples]),
            _joined(s.visits for s in samples),
        )

    def _match(
        self,
        value: Callable[[_Events], Floats | NDArray[np.bool_]],
        counted: Callable[[_Events], NDArray[np.bool_]],
    ) -> Matched | None:
        base, head = ((value(e)[counted(e)].astype(np.float64), e.strata[counted(e)]) for e in self._sides)
        return match(base, head, self._importance, [e.visits[counted(e)] for e in self._sides])


@dataclass(frozen=True)
class OwnFigures:
    """Of one release alone, at its own mix of traffic."""

    typical_ms: float | None
    p95_ms: float | None
    apdex: float | None
    errors: float


def own_figures(sample: Sample, t_ms: float) -> OwnFigures | None:
    if not len(sample.strata):
        return None
    events = _Events(sample.strata, sample.total_ms, sample.outcomes, np.array(t_ms), sample.visits)
    ok_ms, scores = events.total_ms[events.outcomes == _OK], _scores(events)[_scored(events)]
    return OwnFigures(
        float(np.exp(np.log(np.maximum(ok_ms, 1)).mean())) if len(ok_ms) else None,
        float(np.quantile(ok_ms, 0.95, method="inverted_cdf")) if len(ok_ms) else None,
        float(scores.mean()) if len(scores) else None,
        float(_failed(events).mean()),
    )


def _failed(events: _Events) -> NDArray[np.bool_]:
    return np.isin(events.outcomes, (_ERROR, _TIMEOUT))


def _scores(events: _Events) -> Floats:
    zones = (events.total_ms <= events.t_ms, events.total_ms <= TOLERATING_FACTOR * events.t_ms)
    return np.asarray((events.outcomes == _OK) * np.mean(zones, axis=0))


def _scored(events: _Events) -> NDArray[np.bool_]:
    return np.asarray((events.outcomes != _ABORTED) | (events.total_ms > TOLERATING_FACTOR * events.t_ms))


def _joined(arrays: Iterable[NDArray[Any]]) -> NDArray[Any]:
    """There are none where an app sends vitals alone."""
    return np.concatenate([np.zeros(0, np.int64), *arrays])


def _importance(name: NameSamples) -> float:
    """The weight that the name would have had with all its events, over the weight that it has."""
    held = len(name.base.strata), len(name.head.strata)
    if not all(held):
        return 0.0
    return (1 / held[0] + 1 / held[1]) / (1 / name.base.events + 1 / name.head.events)
