"""APDEX can fall though nothing got slower: a slow audience or page has grown, or a new one is slow."""

import math

import numpy as np

from rumline_aggregator.analysis.findings import Finding
from rumline_aggregator.analysis.labels import END, RELEASE, Booleans
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.rows import APDEX, Rows
from rumline_aggregator.analysis.shifts import MIN_VISITORS
from rumline_aggregator.analysis.strata import Z_95, Floats, sums_by
from rumline_aggregator.answers.findings import TrafficShare
from rumline_core.model.dimensions import ENDS

_MAX_FINDINGS = 3
_MEASURED = 5  # of the labels that cost the most
_CLEAR_Z = 4
# When one label grows, others shrink. The one that grew tells it better.
_SHRINKING_FACTOR = 0.3
_DEFAULT_END = END, ENDS[0]  # all that is not a load has it too

Label = tuple[str, str]


def mix_findings(base: Rows, head: Rows) -> list[Finding]:
    """The label whose change of share cost the most APDEX, then the same among the rest, and so on."""
    wholes = before, after = base.observations(APDEX), head.observations(APDEX)
    unexplained = float(before.values.mean() - after.values.mean()) if before and after else 0
    findings: list[Finding] = []
    while len(findings) < _MAX_FINDINGS and unexplained >= APDEX.min_rise and before and after:
        measured = (_measure(before, after, label, wholes, head) for label in _costliest(before, after))
        # A label that only took over from another, as a browser's new version does, explains no fall.
        finding = next((one for one in measured if one and one.base - one.head <= 2 * unexplained), None)
        if finding is None:
            break
        findings.append(finding)
        unexplained -= finding.base - finding.head
        before, after = (side.only(~side.inside(finding.where)) for side in (before, after))
    return findings


def _costliest(before: Observations, after: Observations) -> list[Label]:
    """By the change of share, times the gap in APDEX to the rest. The gap is the base's if that knows it."""
    (old_shares, old_gaps), (shares, gaps) = _by_label(before), _by_label(after)
    losses = {}
    for label, gap in (gaps | old_gaps).items():
        growth = shares.get(label, 0) - old_shares.get(label, 0)
        losses[label] = round(growth * gap * (1 if growth > 0 else _SHRINKING_FACTOR), 6)
    # The sort is stable, so of labels that cost the same the first dimension is named.
    nameable = (label for label in losses if label[0] != RELEASE and label != _DEFAULT_END)
    return sorted(nameable, key=lambda label: -losses[label])[:_MEASURED]


def _by_label(scores: Observations) -> tuple[dict[Label, float], dict[Label, float]]:
    """Each label's share of the events and, if it has enough, how far its APDEX is below that of the rest."""
    shares, gaps = {}, {}
    for labels, combinations in (
        (scores.audience_labels, scores.audiences),
        (scores.page_labels, scores.pages),
    ):
        codes, width = labels.codes[combinations].ravel(), len(labels.dimensions)
        events = np.bincount(codes, minlength=len(labels.pairs)) * labels.filled
        deficits = sums_by(codes, (scores.values.mean() - scores.values).repeat(width))
        for code in np.flatnonzero(events).tolist():
            label, count, others = labels.pairs[code], events[code], len(scores) - events[code]
            shares[label] = count / len(scores)
            if min(count, others) >= MIN_VISITORS:
                gaps[label] = deficits[code] / count + deficits[code] / others
    return shares, gaps


def _measure(
    before: Observations,
    after: Observations,
    label: Label,
    wholes: tuple[Observations, Observations],
    head: Rows,
) -> Finding | None:
    """None unless its share clearly changed and its APDEX clearly differs from that of the rest."""
    where = dict([label])
    was, now = before.inside(where), after.inside(where)
    side, inside = (before, was) if _visitors(before, was) >= MIN_VISITORS else (after, now)
    if min(_visitors(after, now), _visitors(side, ~inside), _visitors(before, ~was)) < MIN_VISITORS:
        return None
    (level, usual), gap_error = _means(
        *((part, part.values) for part in (side.only(inside), side.only(~inside)))
    )
    (old_share, share), growth_error = _means((before, was.astype(float)), (after, now.astype(float)))
    growth, gap, apdex = share - old_share, usual - level, float(wholes[0].values.mean())
    loss = growth * gap * len(after) / len(wholes[1])
    if loss < APDEX.min_rise or abs(growth) < _CLEAR_Z * growth_error or abs(gap) < _CLEAR_Z * gap_error:
        return None
    change, margin = -loss / apdex, Z_95 * math.hypot(growth_error / growth, gap_error / gap) * loss / apdex
    old_share, share = (float(whole.inside(where).mean()) for whole in wholes)
    visits = head.visits[~np.isnan(head.values_of(APDEX))][wholes[1].inside(where)]
    return Finding(
        APDEX.name,
        where,
        None,
        None,
        change,
        change - margin,
        change + margin,
        events=int(now.sum()),
        visitors=_visitors(after, now),
        base=apdex,
        head=apdex - loss,
        sampled=after.sample_rate < 1,
        visits=len(np.unique(visits)),
        type="mix" if old_share else "new",
        share=TrafficShare(base=old_share, head=share, apdex=level, others_apdex=usual),
    )


def _means(*groups: tuple[Observations, Floats]) -> tuple[list[float], float]:
    """Of two groups' values, and the standard error of their difference, over visitors."""
    variances = (
        events.design_effect
        * np.square(sums_by(events.visitor_numbers, values - values.mean())).sum()
        / len(values) ** 2
        for events, values in groups
    )
    return [float(values.mean()) for _, values in groups], math.sqrt(sum(variances))


def _visitors(events: Observations, among: Booleans) -> int:
    return len(np.unique(events.visitors[among]))
