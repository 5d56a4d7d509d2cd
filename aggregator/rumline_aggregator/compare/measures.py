"""What can get worse."""

import math
from dataclasses import dataclass

from rumline_core.model.datasets import TIMINGS, WEB_VITALS, Dataset


@dataclass(frozen=True)
class Measure:
    name: str
    dataset: Dataset
    # Values are compared as logarithms, and those below this count as this. None for a share of events.
    floor: float | None
    min_rise: float  # a smaller one is never reported: with enough events, any rise is certain

    def typical(self, mean: float) -> float:
        """From a mean of what is compared, back to the measure's own unit."""
        return mean if self.floor is None else math.exp(mean)


TIME = Measure("time", TIMINGS, floor=1, min_rise=20)
NETWORK = Measure("network", TIMINGS, floor=1, min_rise=20)
ERRORS = Measure("errors", TIMINGS, floor=None, min_rise=0.005)
LCP = Measure("LCP", WEB_VITALS, floor=1, min_rise=50)
INP = Measure("INP", WEB_VITALS, floor=8, min_rise=16)  # browsers round it to 8 ms
CLS = Measure("CLS", WEB_VITALS, floor=0.01, min_rise=0.01)
MEASURES = {measure.name: measure for measure in (TIME, NETWORK, ERRORS, LCP, INP, CLS)}
