"""What can get worse, and the least rise of each that is worth reporting."""

import math
from dataclasses import dataclass

import numpy as np

from rumline_aggregator.analysis.strata import Floats
from rumline_core.model.datasets import TIMINGS, WEB_VITALS, Dataset


@dataclass(frozen=True, eq=False)
class Measure:
    name: str
    dataset: Dataset
    # Values are read as logarithms, and those below this count as this. None where they are 0 or 1.
    floor: float | None
    min_rise: float  # a smaller one is never reported: with enough events, any rise is certain
    binary: bool = False  # whether it is a share of the events

    def typical(self, mean: float) -> float:
        """From a mean of what is compared, back to the measure's own unit."""
        return mean if self.binary else math.exp(mean)

    def least_rise(self, base: float, tolerance: float) -> float:
        """In the measure's own unit. A tolerance of 0.1 allows a tenth of the base."""
        return max(tolerance * base, self.min_rise)

    def scaled(self, means: Floats | float) -> Floats:
        """To the scale of effects. There, the variance of a share of n visitors is at most 1 / n."""
        if self.binary:
            return np.asarray(2 * np.arcsin(np.sqrt(np.minimum(np.maximum(means, 0), 1))))
        return np.asarray(means)

    def raised(self, means: Floats | float, effect: float) -> Floats:
        raised = self.scaled(means) + effect
        return np.square(np.sin(np.minimum(raised, np.pi) / 2)) if self.binary else raised

    def effect(self, base: float, head: float) -> float:
        """Between two values in the measure's own unit."""
        return float(self.scaled(head) - self.scaled(base)) if self.binary else math.log(head / base)


TIME = Measure("time", TIMINGS, floor=1, min_rise=20)
# It is read as times, which a baseline turns into whether each is among the slowest of its page.
TAIL = Measure("tail", TIMINGS, floor=1, min_rise=0.03, binary=True)
TAIL_SHARE = 0.02
NETWORK = Measure("network", TIMINGS, floor=1, min_rise=20)
ERRORS = Measure("errors", TIMINGS, floor=None, min_rise=0.005, binary=True)
ABANDONED = Measure("abandoned", TIMINGS, floor=None, min_rise=0.02, binary=True)
LCP = Measure("LCP", WEB_VITALS, floor=1, min_rise=50)
INP = Measure("INP", WEB_VITALS, floor=8, min_rise=16)  # browsers round it to 8 ms
CLS = Measure("CLS", WEB_VITALS, floor=0.01, min_rise=0.01)
MEASURES = {measure.name: measure for measure in (TIME, NETWORK, ERRORS, ABANDONED, TAIL, LCP, INP, CLS)}

# Visitors a minute. No event has a value for it, so only incidents know it.
TRAFFIC = Measure("traffic", TIMINGS, floor=None, min_rise=0)
