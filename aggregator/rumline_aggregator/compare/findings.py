"""A finding: what got worse, for whom, by how much and where the time is."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

from rumline_aggregator.analysis.measures import Measure
from rumline_aggregator.analysis.shifts import Shift
from rumline_aggregator.analysis.strata import TAIL
from rumline_aggregator.compare import sentences
from rumline_aggregator.compare.causes import Cause
from rumline_aggregator.compare.traffic import Target

_Z = NormalDist().inv_cdf(1 - TAIL)
_DIGITS = 4


@dataclass(frozen=True)
class Finding:
    measure: str
    where: dict[str, str]
    stage: str | None
    target: Target | None
    change: float  # 2.0 is 200% more
    low: float
    high: float
    events: int
    visits: int
    base: float  # typical values: milliseconds, a CLS or a share
    head: float
    release: str | None = None  # that came with it
    since_ms: int | None = None
    sampled: bool = False  # the counts are those of a sample

    @property
    def text(self) -> str:
        return self.sentence(str)

    def sentence(self, quote: sentences.Quote) -> str:
        """`quote` wraps whatever users sent."""
        what = sentences.worsening(self.measure, self.change, self.base, self.head)
        first = f"{what}{sentences.since(self.since_ms)}."
        if self.where:
            first = f"{sentences.audience(self.where, quote)}, {first}"
        release = None if self.where.get("release") == self.release else self.release
        cause = sentences.cause(self.measure, replace(self.cause, release=release), quote)
        return " ".join([first[0].upper() + first[1:], *cause])

    @property
    def cause(self) -> Cause:
        return Cause(self.stage, self.target, self.release)

    def document(self) -> dict[str, Any]:
        """As the API spells it."""
        figures = ("change", "low", "high", "base", "head")
        return {
            "measure": self.measure,
            "where": self.where,
            "stage": self.stage,
            "target": self.target and {"type": self.target.type, "target": self.target.target},
            **{figure: round(getattr(self, figure), _DIGITS) for figure in figures},
            "events": self.events,
            "visits": self.visits,
            "sampled": self.sampled,
            "release": self.release,
            "text": self.text,
        }


def make_finding(
    measure: Measure, shift: Shift, cause: Cause, sampled: bool, since_ms: int | None = None
) -> Finding:
    return Finding(
        measure.name,
        dict(shift.where),
        cause.stage,
        cause.target,
        *relative_change(shift),
        shift.events,
        shift.visitors,
        measure.typical(shift.base),
        measure.typical(shift.head),
        cause.release,
        since_ms,
        sampled,
    )


def relative_change(shift: Shift) -> tuple[float, float, float]:
    """With the bounds of its 95% interval."""
    log_ratio, error = shift.effect, shift.standard_error
    if shift.measure.binary:
        # A share of none counts as half a visit, or the ratio would be infinite.
        base, head = max(shift.base, 0.5 / shift.base_visitors), max(shift.head, 0.5 / shift.visitors)
        log_ratio = math.log(head / base)
        error = math.sqrt((1 / base - 1) / shift.base_visitors + (1 / head - 1) / shift.visitors)
    return math.expm1(log_ratio), math.expm1(log_ratio - _Z * error), math.expm1(log_ratio + _Z * error)


def noticeable(measure: Measure, shift: Shift) -> bool:
    return measure.typical(shift.head) - measure.typical(shift.base) >= measure.min_rise
