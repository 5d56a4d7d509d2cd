"""How each version of Lighthouse turns metrics into a performance score."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FCP = "first-contentful-paint"
SPEED_INDEX = "speed-index"
LCP = "largest-contentful-paint"
TTI = "interactive"
TBT = "total-blocking-time"
CLS = "cumulative-layout-shift"

_SHORT_NAMES = {FCP: "FCP", SPEED_INDEX: "Speed Index", LCP: "LCP", TTI: "TTI", TBT: "TBT", CLS: "CLS"}

OLDEST_MAJOR = 6
NEWEST_MAJOR = 13

_INVERSE_ERFC_ONE_FIFTH = 0.9061938024368232
_erfc = np.vectorize(math.erfc, otypes=[np.float64])

# The values that score 0.9 and 0.5. Reports from version 11 on carry their own.
_MOBILE = {
    FCP: (1800, 3000),
    SPEED_INDEX: (3387, 5800),
    LCP: (2500, 4000),
    TTI: (3785, 7300),
    TBT: (200, 600),
    CLS: (0.1, 0.25),
}
_MOBILE_BEFORE_8 = _MOBILE | {FCP: (2336, 4000), TBT: (287, 600)}
_DESKTOP = {
    FCP: (934, 1600),
    SPEED_INDEX: (1311, 2300),
    LCP: (1200, 2400),
    TTI: (2468, 4500),
    TBT: (150, 350),
    CLS: (0.1, 0.25),
}


@dataclass(frozen=True)
class Curve:
    """One metric's log-normal curve. The weights of a scoring add up to 1."""

    metric: str
    weight: float
    p10: float
    median: float


@dataclass(frozen=True)
class Scoring:
    """Two reports' scores can be compared only if their scorings are equal."""

    curves: tuple[Curve, ...]
    # From 9.3 Lighthouse lifts sub-scores above 0.9 a little and rounds down; before, it rounded half up.
    rounds_down: bool

    def points(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """What each metric adds to the score of 0 to 100, unrounded. The last axis follows `curves`."""
        return np.minimum(self._sub_scores(values), 1) * self.max_points

    def rounded_points(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """The same from sub-scores cut to two places, as Lighthouse does it for one run."""
        hundredths = np.floor(self._sub_scores(values) * 100 + (1e-9 if self.rounds_down else 0.5))
        return np.minimum(hundredths / 100, 1) * self.max_points

    @property
    def max_points(self) -> NDArray[np.float64]:
        return np.array([100 * curve.weight for curve in self.curves])

    def _sub_scores(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        p10, median = np.array([(curve.p10, curve.median) for curve in self.curves], dtype=np.float64).T
        with np.errstate(divide="ignore"):
            position = np.log(np.maximum(values, 0) / median) / np.log(median / p10)
        scores: NDArray[np.float64] = _erfc(_INVERSE_ERFC_ONE_FIFTH * position) / 2
        return scores + 0.05 * np.maximum(scores - 0.9, 0) if self.rounds_down else scores


def control_points(metric: str, major: int, form_factor: str) -> tuple[float, float] | None:
    """A metric's p10 and median in the versions whose curves are known."""
    if major > NEWEST_MAJOR:
        return None
    table = _DESKTOP if form_factor == "desktop" else _MOBILE if major >= 8 else _MOBILE_BEFORE_8
    return table.get(metric)


def unit(metric: str) -> str:
    return "" if metric == CLS else "ms"


def short_name(metric: str) -> str:
    return _SHORT_NAMES.get(metric, metric)
