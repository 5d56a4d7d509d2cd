"""Why a range of time was worse than its base."""

from dataclasses import dataclass

from rumline_aggregator.analysis.difference import DEFAULT_TOLERANCE, Difference, is_beyond
from rumline_aggregator.analysis.dips import deepest_dip
from rumline_aggregator.analysis.findings import Finding, relative_change
from rumline_aggregator.analysis.labels import Where, without_release
from rumline_aggregator.analysis.measures import MEASURES, TAIL, TIME, Measure
from rumline_aggregator.analysis.mix import mix_findings
from rumline_aggregator.analysis.rows import Sample
from rumline_aggregator.analysis.shifts import MIN_VISITORS
from rumline_aggregator.analysis.strata import TAIL_PROBABILITY
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_aggregator.answers.findings import NameChange
from rumline_core.model.datasets import TIMINGS
from rumline_core.reports.numbers import moment

_CHECKED_NAMES = 50
_MAX_DIPS = 5


@dataclass(frozen=True)
class Explanation:
    findings: list[Finding]  # what got worse, largest first, and then the changes of mix
    names: list[NameChange]  # those of the busiest that clearly got slower, worst first
    base_start_ms: int
    base_end_ms: int
    compared: bool  # if not, there was too little data, so an empty list does not mean that all is well
    sampled: bool
    notes: list[str]


def explain_samples(base: Sample, head: Sample, base_range: TimeRange, *, skip_dips: bool) -> Explanation:
    """With `skip_dips`, earlier dips are left out of the base: everyone's, then those of who is hit."""
    notes = [*base.notes, *head.notes]

    def without_dips(sample: Sample, measure: Measure, where: Where) -> Sample:
        for _ in range(_MAX_DIPS * skip_dips):
            values = sample.observations(measure)
            hit = values and values.only(values.inside(without_release(where)))
            if not (dip := hit and deepest_dip(hit)):
                break
            sample = _outside(sample, dip)
            since, until = (moment(ms)[11:16] for ms in dip)
            notes.append(f"An earlier dip, from {since} to {until} UTC, is left out of the base.")
        return sample

    base = steady = without_dips(base, TIME, {})
    difference = Difference(base, head, MEASURES.values())
    findings = difference.findings(DEFAULT_TOLERANCE)
    for finding in findings:
        if (measure := MEASURES[finding.measure]) is not TAIL:  # only a baseline tells who is in the tail
            steady = without_dips(steady, measure, finding.where)
    if steady is not base:
        difference = Difference(steady, head, MEASURES.values())
        findings = difference.findings(DEFAULT_TOLERANCE)
    if TIMINGS in steady.rows and TIMINGS in head.rows:
        findings += mix_findings(steady.rows[TIMINGS], head.rows[TIMINGS])
    if not (compared := bool(findings) or difference.compared):
        notes.append(
            "The range has no events."
            if not head.rows
            else "The time before it has no events."
            if not base.rows
            else f"There is too little to compare: each side needs {MIN_VISITORS} similar visitors."
        )
    if sampled := base.sampled or head.sampled:
        notes.append("This rests on a sample of the visitors.")
    names = _slower_names(difference, head)
    return Explanation(findings, names, *base_range, compared, sampled, list(dict.fromkeys(notes)))


def _outside(sample: Sample, dip: TimeRange) -> Sample:
    return sample.only(lambda rows: (rows.times_ms < dip.start_ms) | (rows.times_ms >= dip.end_ms))


def _slower_names(difference: Difference, head: Sample) -> list[NameChange]:
    times = head.observations(TIME)
    pages = times.busiest_pages(_CHECKED_NAMES) if times else []
    names = []
    for page in pages:
        if (shift := difference.shift(TIME, page)) and is_beyond(
            shift, DEFAULT_TOLERANCE, TAIL_PROBABILITY / len(pages)
        ):
            change, low, high = relative_change(shift)
            names.append(NameChange(kind=page["kind"], name=page["name"], change=change, low=low, high=high))
    return sorted(names, key=lambda name: -name.low)
