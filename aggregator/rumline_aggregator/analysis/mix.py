"""APDEX can fall though nothing got slower: a slow audience or page has grown, or a new one is slow."""

from dataclasses import dataclass

import numpy as np

from rumline_aggregator.analysis.findings import Finding
from rumline_aggregator.analysis.labels import RELEASE, Booleans
from rumline_aggregator.analysis.rows import Rows
from rumline_aggregator.analysis.shifts import MIN_VISITORS
from rumline_aggregator.analysis.strata import Z_95, Floats, Integers, sums_by
from rumline_aggregator.answers.findings import TrafficShare

MIN_APDEX_LOSS = 0.02
_MAX_FINDINGS = 3
_MEASURED = 5  # of the labels that cost the most
_CLEAR_Z = 4
# When one label grows, others shrink. The one that grew tells it better.
_SHRINKING_FACTOR = 0.3

Label = tuple[str, str]


@dataclass(frozen=True)
class _Scored:
    """The events that APDEX counts."""

    rows: Rows
    scores: Floats
    kept: Booleans

    def totals(self) -> dict[Label, tuple[float, float]]:
        """The events and the sum of their scores, for each label."""
        rows, totals = self.rows, {}
        for labels, combinations in ((rows.audience_labels, rows.audiences), (rows.page_labels, rows.pages)):
            events, scores = (
                sums_by(
                    labels.codes.ravel(),
                    np.repeat(sums_by(combinations, values, len(labels.codes)), len(labels.dimensions)),
                    len(labels.pairs),
                )
                for values in (self.kept.astype(float), self.scores * self.kept)
            )
            for code in np.flatnonzero(events * labels.filled).tolist():
                totals[labels.pairs[code]] = events[code], scores[code]
        return totals

    def inside(self, label: Label) -> Booleans:
        rows, where = self.rows, dict([label])
        of_audience, of_page = rows.audience_labels.matching(where), rows.page_labels.matching(where)
        return self.kept & (of_audience[rows.audiences] | of_page[rows.pages])

    def mean(self, values: Floats, among: Booleans) -> tuple[float, float]:
        """With its variance over visitors."""
        mean = float(values[among].mean())
        _, visitors = np.unique(self.rows.visitors[among], return_inverse=True)
        squares = float(np.square(sums_by(visitors, values[among] - mean)).sum())
        return mean, self.rows.design_effect * squares / len(visitors) ** 2


def mix_findings(base: Rows, head: Rows) -> list[Finding]:
    """The label whose change of share cost the most APDEX, then the same among the rest, and so on."""
    before, after = (
        _Scored(rows, np.nan_to_num(scores := rows.apdex_scores()), ~np.isnan(scores))
        for rows in (base, head)
    )
    if not (before.kept.any() and after.kept.any()):
        return []
    apdex, events = float(before.scores[before.kept].mean()), int(after.kept.sum())
    unexplained = apdex - float(after.scores[after.kept].mean())
    findings: list[Finding] = []
    while len(findings) < _MAX_FINDINGS and unexplained >= MIN_APDEX_LOSS:
        measured = (_measure(before, after, label, apdex, events) for label in _costliest(before, after))
        # A label that only took over from another, as a browser's new version does, explains no fall.
        finding = next((one for one in measured if one and one.base - one.head <= 2 * unexplained), None)
        if finding is None:
            break
        findings.append(finding)
        unexplained -= finding.base - finding.head
        [label] = finding.where.items()
        before, after = (_Scored(s.rows, s.scores, s.kept & ~s.inside(label)) for s in (before, after))
    return findings


def _costliest(before: _Scored, after: _Scored) -> list[Label]:
    """By the change of share, times the gap in APDEX to the rest. The gap is the base's if that knows it."""
    sides = [(side.totals(), side.kept.sum(), side.scores @ side.kept) for side in (before, after)]
    losses = {}
    for label in sides[1][0]:
        shares, gaps = [], []
        for totals, all_events, all_scores in sides:
            events, scores = totals.get(label, (0, 0))
            shares.append(events / max(1, all_events))
            if min(events, all_events - events) >= MIN_VISITORS:
                gaps.append((all_scores - scores) / (all_events - events) - scores / events)
        if gaps and label[0] != RELEASE:
            growth = shares[1] - shares[0]
            losses[label] = growth * gaps[0] * (1 if growth > 0 else _SHRINKING_FACTOR)
    # The sort is stable and the losses are rounded, so of equal labels the first dimension is named.
    return sorted(losses, key=lambda label: -round(losses[label], 6))[:_MEASURED]


def _measure(before: _Scored, after: _Scored, label: Label, apdex: float, events: int) -> Finding | None:
    """None unless the share clearly changed and the APDEX clearly differs. `events` are all of the head."""
    was, now = before.inside(label), after.inside(label)
    visitors = _distinct(after.rows.visitors[now])
    new = _distinct(before.rows.visitors[was]) < MIN_VISITORS
    side, inside = (after, now) if new else (before, was)
    others = side.kept & ~inside
    if min(visitors, _distinct(side.rows.visitors[others]), before.kept.sum()) < MIN_VISITORS:
        return None
    (old_share, old_variance), (share, variance) = (
        before.mean(was.astype(float), before.kept),
        after.mean(now.astype(float), after.kept),
    )
    (level, level_variance), (usual, usual_variance) = (
        side.mean(side.scores, inside),
        side.mean(side.scores, others),
    )
    growth, gap = share - old_share, usual - level
    loss = growth * gap * int(after.kept.sum()) / events
    if loss < MIN_APDEX_LOSS:
        return None
    errors = np.sqrt([old_variance + variance, level_variance + usual_variance]) / np.abs([growth, gap])
    if errors.max() > 1 / _CLEAR_Z:
        return None
    change, margin = -loss / apdex, Z_95 * float(np.hypot(*errors)) * loss / apdex
    # The shares are of all events, whatever earlier findings took.
    base_share = float(was.sum() / np.count_nonzero(~np.isnan(before.rows.apdex_scores())))
    return Finding(
        "apdex",
        dict([label]),
        None,
        None,
        change,
        change - margin,
        change + margin,
        events=int(now.sum()),
        visitors=visitors,
        base=apdex,
        head=apdex - loss,
        sampled=after.rows.sample_rate < 1,
        visits=_distinct(after.rows.visits[now]),
        type="mix" if was.any() else "new",
        share=TrafficShare(base=base_share, head=now.sum() / events, apdex=level, others_apdex=usual),
    )


def _distinct(ids: Integers) -> int:
    return len(np.unique(ids))
