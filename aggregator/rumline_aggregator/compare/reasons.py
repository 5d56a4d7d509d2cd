"""A verdict's reason, in a sentence or two."""

import math

from rumline_aggregator.compare.verdict import COMPARABLE_SHARE, SETTLED_SHARE, Finding, Judgement
from rumline_core.text import quoted


def reason(judgement: Judgement) -> str:
    tolerance = f"the tolerance of {100 * judgement.tolerance:g}%"
    findings = [(quoted(samples.name, 200), finding) for samples, finding in judgement.names]
    findings.append(("the app as a whole", judgement.overall))
    if failed := [(subject, finding) for subject, finding in findings if finding.failed]:
        subject, finding = failed[0]
        beyond = "" if finding.failed[0] == "errors" else f", clearly beyond {tolerance}"
        others = sum(bool(finding.failed) for _, finding in judgement.names) - 1
        more = f" {others} more {'name fails' if others == 1 else 'names fail'}." if others > 0 else ""
        return f"{_rise(subject, finding, finding.failed[0])}{beyond}.{more}"
    if suspect := [(subject, finding) for subject, finding in findings if finding.suspect]:
        subject, finding = suspect[0]
        return f"{_rise(subject, finding, finding.suspect[0])}. More events are needed to settle that."
    if judgement.comparable_share < COMPARABLE_SHARE:
        return (
            f"Only {_share(judgement.comparable_share)} of the head's events have a like name, browser, "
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


def _rise(subject: str, finding: Finding, check: str) -> str:
    figures = finding.figures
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
