"""Web vitals: the five metrics, their thresholds, and the unit in which they are kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rumline_core.model.dimensions import UNKNOWN
from rumline_core.model.events import TargetRow

RATINGS = ("good", "needs_improvement", "poor")
PERCENTILE = 75  # the one at which a page or an app is rated
NO_PAGE = "(unknown)"

# Values are kept as whole millionths, of a second or of CLS's score, so that no comparison is inexact.
MILLION = 1_000_000
MAX_MILLIONTHS = 3600 * MILLION

PHASES = {
    "LCP": ("ttfb", "load_delay", "load_duration", "render_delay"),
    "INP": ("input_delay", "processing", "presentation"),
}

# A VitalReport as a plain tuple.
VitalRow = tuple[str, str, str, int, int, Sequence[TargetRow], dict[str, int], str, str]


class VitalReport(NamedTuple):
    id: str  # empty when the sender gave none
    metric: str
    name: str  # of the page
    age_ms: int
    millionths: int
    attribution: Sequence[TargetRow] = ()
    phases: dict[str, int] = {}  # noqa: RUF012
    navigation: str = UNKNOWN
    cache: str = UNKNOWN


@dataclass(frozen=True)
class Vital:
    metric: str
    title: str
    unit: str  # of values on the wire and in the API: "ms", or empty for a score
    good_upto: float
    poor_above: float

    @property
    def millionths_per_unit(self) -> int:
        return 1000 if self.unit else MILLION

    def to_millionths(self, value: float) -> int:
        return round(value * self.millionths_per_unit)

    def from_millionths(self, millionths: int) -> float:
        return millionths / self.millionths_per_unit

    def rating(self, value: float) -> str:
        return RATINGS[(value > self.good_upto) + (value > self.poor_above)]

    def format(self, value: float) -> str:
        """A value just over a threshold is never shown as the threshold, beside a worse rating."""
        digits = 0 if self.unit else 3
        shown = round(value, digits)
        if self.rating(shown) != self.rating(value):
            shown += 10**-digits
        return f"{shown:,.{digits}f} {self.unit}".strip()


# Google's thresholds. A value on a threshold gets the better rating, as in the web-vitals library.
VITALS = {
    vital.metric: vital
    for vital in (
        Vital("LCP", "Largest Contentful Paint", "ms", 2500, 4000),
        Vital("INP", "Interaction to Next Paint", "ms", 200, 500),
        Vital("CLS", "Cumulative Layout Shift", "", 0.1, 0.25),
        Vital("FCP", "First Contentful Paint", "ms", 1800, 3000),
        Vital("TTFB", "Time to First Byte", "ms", 800, 1800),
    )
}
CORE_VITALS = ("LCP", "INP", "CLS")

JUDGED_DEVICES = ("mobile", "desktop")  # Google judges a site on each of these by itself
DEVICE_TITLES = {"mobile": "phones", "desktop": "desktops", "tablet": "tablets", "other": "other devices"}


def phase_title(phase: str) -> str:
    return "TTFB" if phase == "ttfb" else phase.replace("_", " ")
