"""A finding: what got worse, for whom, by how much and where the time is."""

import math
from dataclasses import dataclass, replace
from datetime import UTC, tzinfo

import numpy as np

from rumline_aggregator.analysis import sentences
from rumline_aggregator.analysis.baseline import Baseline
from rumline_aggregator.analysis.causes import Cause, find_cause
from rumline_aggregator.analysis.labels import without_release
from rumline_aggregator.analysis.shifts import MIN_VISITORS, Shift, measure_shift
from rumline_aggregator.analysis.strata import Z_95, sums_by
from rumline_aggregator.analysis.traffic import Breakdown, Target
from rumline_aggregator.answers.findings import FindingAnswer, FindingType, TrafficShare

# A finding is split by a dimension whose values were each slowed in a stage of their own.
_SOLE_CAUSE_SHARE = 0.8  # of the rise. A stage with this much needs no such search
_SEPARATE_CAUSE_SHARE = 0.6  # of its own rise, which each value's stage must have
_SPLIT_VALUES = 8  # the busiest
_SPLIT_Z = 3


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
    visitors: int
    base: float  # typical values: milliseconds, a CLS or a share
    head: float
    release: str | None = None  # that came with it
    since_ms: int | None = None
    sampled: bool = False  # the counts are those of a sample
    visits: int | None = None  # None if they were not counted
    type: FindingType = "worse"
    share: TrafficShare | None = None  # of the types "mix" and "new"

    @property
    def text(self) -> str:
        return self.sentence(str)

    def sentence(self, quote: sentences.Quote, zone: tzinfo = UTC) -> str:
        """`quote` wraps whatever users sent."""
        if self.share:
            return sentences.mix(self.where, self.type == "new", self.share, self.base - self.head, quote)
        what = sentences.worsening(self.measure, self.change, self.base, self.head)
        first = f"{what}{sentences.since(self.since_ms, zone)}."
        if self.where:
            first = f"{sentences.audience(self.where, quote)}, {first}"
        release = None if self.where.get("release") == self.release else self.release
        cause = sentences.cause(self.measure, replace(self.cause, release=release), quote)
        return " ".join([first[0].upper() + first[1:], *cause])

    @property
    def cause(self) -> Cause:
        return Cause(self.stage, self.target, self.release)

    def answer(self) -> FindingAnswer:
        counted = {"visits": self.visits or self.visitors, "text": self.text}
        return FindingAnswer.model_validate(vars(self) | counted)


def make_finding(shift: Shift, cause: Cause, sampled: bool, since_ms: int | None = None) -> Finding:
    return Finding(
        shift.measure.name,
        dict(shift.where),
        cause.stage,
        cause.target,
        *relative_change(shift),
        shift.events,
        shift.visitors,
        shift.measure.typical(shift.base),
        shift.measure.typical(shift.head),
        cause.release,
        since_ms,
        sampled,
    )


def findings_of(
    shift: Shift, base: Breakdown | None, head: Breakdown | None, since_ms: int | None = None
) -> list[Finding]:
    """One for each cause of a shift. The breakdowns are of its segment."""
    cause = find_cause(base, head)
    if base and head and 0 < cause.stage_share < _SOLE_CAUSE_SHARE:
        dimensions = [
            name for name in head.observations.audience_labels.dimensions if name not in shift.where
        ]
        if splits := [split for name in dimensions if (split := _split(shift, base, head, name, since_ms))]:
            return min(splits, key=len)
    return [_finding(shift, cause, head, since_ms)]


def relative_change(shift: Shift) -> tuple[float, float, float]:
    """With the bounds of its 95% interval."""
    log_ratio, error = shift.effect, shift.standard_error
    if shift.measure.binary:
        # A share of none counts as half a visitor, or the ratio would be infinite.
        base, head = max(shift.base, 0.5 / shift.base_visitors), max(shift.head, 0.5 / shift.visitors)
        log_ratio = math.log(head / base)
        error = math.sqrt((1 / base - 1) / shift.base_visitors + (1 / head - 1) / shift.visitors)
    return math.expm1(log_ratio), math.expm1(log_ratio - Z_95 * error), math.expm1(log_ratio + Z_95 * error)


def _finding(shift: Shift, cause: Cause, head: Breakdown | None, since_ms: int | None) -> Finding:
    finding = make_finding(shift, cause, head is not None and head.observations.sample_rate < 1, since_ms)
    if head is None or head.visits is None:
        return finding
    # The breakdown may hold a few more or fewer visitors than the shift was measured on.
    visits_each = len(np.unique(head.visits)) / head.observations.visitor_shares.sum()
    return replace(finding, visits=max(shift.visitors, round(visits_each * shift.visitors)))


def _split(
    shift: Shift, base: Breakdown, head: Breakdown, dimension: str, since_ms: int | None
) -> list[Finding]:
    """Empty unless values of the dimension make up the shift, and were slowed in different stages."""
    observations, labels = head.observations, head.observations.audience_labels
    codes = labels.codes[observations.audiences, labels.dimensions.index(dimension)]
    visitors = sums_by(codes, observations.visitor_shares, len(labels.pairs)) * labels.nameable
    candidates = []
    for code in np.argsort(-visitors, kind="stable")[: min(_SPLIT_VALUES, (visitors >= MIN_VISITORS).sum())]:
        where = {**shift.where, dimension: labels.pairs[code][1]}
        before, after = base.inside(without_release(where)), head.inside(where)
        cause = find_cause(before, after)
        if before and after and cause.stage and cause.stage_share >= _SEPARATE_CAUSE_SHARE:
            candidates.append((where, before, after, cause))
    if len({cause.stage for *_, cause in candidates}) < 2:
        return []
    findings, explained = [], 0.0
    for where, before, after, cause in candidates:
        baseline = Baseline(before.observations)
        part = measure_shift(baseline, baseline.expect(after.observations), where)
        if part and part.z() >= _SPLIT_Z:
            findings.append(_finding(part, cause, after, since_ms))
            explained += part.effect * part.visitors
    whole = shift.effect * observations.visitor_shares.sum()
    separate = len({finding.stage for finding in findings}) > 1 and explained >= _SOLE_CAUSE_SHARE * whole
    return findings if separate else []
