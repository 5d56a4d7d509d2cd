"""A verdict's reason, in a sentence or two."""

import math
from collections.abc import Iterator, Sequence

from rumline_aggregator.analysis.measures import NETWORK
from rumline_aggregator.compare.measure_checks import MeasureCheck
from rumline_aggregator.compare.verdict import (
    COMPARABLE_SHARE,
    SETTLED_SHARE,
    TIMING_CHECKS,
    Checked,
    Judgement,
)
from rumline_aggregator.compare.wording import adds_to_names
from rumline_core.text import printable, quoted

_SAID_FINDINGS = 3


def reason(judgement: Judgement) -> str:
    tolerance = f"the tolerance of {100 * judgement.tolerance:g}%"
    results = [(quoted(samples.name, 200), checked) for samples, checked in judgement.names]
    results.append(("the app as a whole", judgement.overall))
    if judgement.verdict == "fail":
        return " ".join(_failures(judgement, results, tolerance))
    unsettled = [
        *(
            _rise(subject, own, check)
            for subject, own in results
            for check in own.suspect
            if check in TIMING_CHECKS
        ),
        *(_measure_rise(own) for own in judgement.measures if own.suspect),
    ]
    if unsettled:
        return f"{unsettled[0]}. More events are needed to settle that."
    if not judgement.has_timings:
        if judgement.verdict == "pass":
            return f"Within {tolerance}: {', '.join(own.measure.name for own in judgement.measures)}."
        return f"More events are needed to tell whether the change is within {tolerance}."
    if judgement.comparable_share < COMPARABLE_SHARE:
        return (
            f"Only {_share(judgement.comparable_share)} of the head's events have a similar name, browser, "
            f"device and country in the base; a pass needs {COMPARABLE_SHARE:.0%}."
        )
    settled = f"names with {_share(judgement.settled_share)} of the compared traffic"
    if judgement.verdict == "pass":
        left_out = 1 - judgement.comparable_share
        but = f" {left_out:.0%} of the head's events could not be compared." if left_out >= 0.01 else ""
        return f"The app as a whole, and {settled}, are within {tolerance}.{but}"
    if judgement.overall.within:
        return (
            f"More events are needed: the app as a whole is within {tolerance}, but only {settled} are "
            f"shown to be, and a pass needs {SETTLED_SHARE:.0%}."
        )
    return f"More events are needed to tell whether the change is within {tolerance}."


def _failures(judgement: Judgement, results: Sequence[tuple[str, Checked]], tolerance: str) -> Iterator[str]:
    """An audience comes first: a name that fails may only be showing it."""
    findings = [own for own in judgement.segments if adds_to_names(own.measure, own.where)]
    timed = [(subject, own) for subject, own in results if own.failed and own.failed[0] in TIMING_CHECKS]
    yield from (printable(own.text) for own in (findings if timed else judgement.segments)[:_SAID_FINDINGS])
    if timed:
        subject, checked = timed[0]
        beyond = "" if checked.failed[0] == "errors" else f", clearly beyond {tolerance}"
        others = sum(bool(own.failed) for _, own in judgement.names) - 1
        more = f" {others} more {'name fails' if others == 1 else 'names fail'}." if others > 0 else ""
        yield f"{_rise(subject, checked, checked.failed[0])}{beyond}.{more}"
    said = {own.measure for own in judgement.segments}
    for own in judgement.measures:
        if own.failed and own.measure.name not in said:
            yield f"{_measure_rise(own)}, clearly beyond {tolerance}."


def _measure_rise(check: MeasureCheck) -> str:
    subject = "network wait" if check.measure is NETWORK else check.measure.name
    return f"The typical {subject} rose by {math.expm1(check.shift.effect):.1%}"


def _rise(subject: str, checked: Checked, check: str) -> str:
    figures = checked.figures
    if check == "errors":
        assert figures.errors
        share = figures.errors.share()
        return f"Errors and timeouts of {subject} rose from {share.base:.2%} to {share.head:.2%}"
    assert figures.totals_ms
    assert figures.log_totals
    if check == "p95":
        p95 = figures.totals_ms.quantile(0.95)
        return f"The p95 of {subject} rose from {p95.base:,.0f} to {p95.head:,.0f} ms"
    return f"The typical time of {subject} rose by {math.expm1(figures.log_totals.mean().change):.1%}"


def _share(share: float) -> str:
    """Rounded down, so that a share under a limit never reads as the limit."""
    return f"{math.floor(100 * share + 1e-9)}%"
