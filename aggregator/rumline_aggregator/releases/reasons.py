"""A verdict's reason, in a sentence or two."""

import math
from collections.abc import Iterator

from rumline_aggregator.answers.comparison import adds_to_names
from rumline_aggregator.releases.checks import EVENT_CHECKS, Outcome
from rumline_aggregator.releases.verdict import COMPARABLE_SHARE, SETTLED_SHARE, Judgement
from rumline_core.text import printable, quoted

_SAID_FINDINGS = 3
_SUBJECTS = {
    "typical": "typical time",
    "network": "typical network wait",
    "errors": "Errors and timeouts",
    "abandoned": "Abandoned waits",
}


def reason(judgement: Judgement, whole: str = "the app as a whole") -> str:
    """`whole` is what to call all the events that were compared."""
    tolerance = f"the tolerance of {100 * judgement.criteria.tolerance:g}%"
    subjects = [(quoted(name, 200), checked) for (name, _), checked in judgement.names.items()]
    subjects.append((whole, judgement.overall))
    if judgement.verdict == "fail":
        failures = [(subject, outcome) for subject, checked in subjects for outcome in checked.failed]
        return " ".join(_failures(judgement, failures, tolerance))
    for subject, checked in subjects:
        if checked.suspect:
            return f"{_rise(subject, checked.suspect[0])}. More visitors are needed to settle that."
    if judgement.rests_on_events and judgement.comparable_share < COMPARABLE_SHARE:
        return (
            f"Only {_share(judgement.comparable_share)} of the head's events have a similar name, browser, "
            f"device, country and end of a load in the base; a pass needs {COMPARABLE_SHARE:.0%}."
        )
    if not judgement.overall.within:
        return f"More visitors are needed to tell whether the change is within {tolerance}."
    if not judgement.rests_on_events:
        return (
            f"Within {tolerance}: {', '.join(outcome.check.name for outcome in judgement.overall.outcomes)}."
        )
    settled = f"names with {_share(judgement.settled_share)} of the compared traffic"
    if judgement.verdict != "pass":
        return (
            f"More visitors are needed: {whole} is within {tolerance}, but only {settled} are shown to be, "
            f"and a pass needs {SETTLED_SHARE:.0%}."
        )
    left_out = 1 - judgement.comparable_share
    but = f" {left_out:.0%} of the head's events could not be compared." if left_out >= 0.01 else ""
    if judgement.settled_share < SETTLED_SHARE:
        return f"{whole.capitalize()} is within {tolerance}, and no name looks slower.{but}"
    return f"{whole.capitalize()}, and {settled}, are within {tolerance}.{but}"


def _failures(judgement: Judgement, failures: list[tuple[str, Outcome]], tolerance: str) -> Iterator[str]:
    """An audience comes first: a name that fails may only be showing it."""
    findings = judgement.segments
    if any(outcome.check in EVENT_CHECKS for _, outcome in failures):
        findings = [finding for finding in findings if adds_to_names(finding.measure, finding.where)]
    findings = findings[:_SAID_FINDINGS]
    yield from (printable(finding.text) for finding in findings)
    said = {finding.measure for finding in findings} - {check.measure.name for check in EVENT_CHECKS}
    for subject, outcome in failures:
        if (measure := outcome.check.measure).name not in said:
            said.add(measure.name)
            yield f"{_rise(subject, outcome)}{'' if measure.binary else f', clearly beyond {tolerance}'}."
    if (others := sum(bool(checked.failed) for checked in judgement.names.values()) - 1) > 0:
        yield f"In all, {others + 1} names fail."


def _rise(subject: str, outcome: Outcome) -> str:
    check, change = outcome.check, outcome.change
    if check.measure.binary:
        return f"{_SUBJECTS[check.name]} of {subject} rose from {change.base:.2%} to {change.head:.2%}"
    if check.quantile:
        return (
            f"The p95 of {subject} rose from {math.exp(change.base):,.0f} to {math.exp(change.head):,.0f} ms"
        )
    figure = _SUBJECTS.get(check.name, f"typical {check.name}")
    return f"The {figure} of {subject} rose by {math.expm1(change.change):,.1%}"


def _share(share: float) -> str:
    """Rounded down, so that a share under a limit never reads as the limit."""
    return f"{math.floor(100 * share + 1e-9)}%"
