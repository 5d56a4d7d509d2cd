"""Comparing two releases of an app: what is read, and the answer."""

from dataclasses import replace

import numpy as np

from rumline_aggregator.analysis.difference import MAX_EVENTS
from rumline_aggregator.analysis.measures import TIME
from rumline_aggregator.analysis.rows import Sample
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_aggregator.answers.comparison import ComparedRelease, Comparison
from rumline_aggregator.query.planner import Planner
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.releases import Release, find_releases, last_event_times, latest_releases
from rumline_aggregator.query.traffic import StoredTraffic
from rumline_aggregator.releases.answers import figures_answer, name_answer, stored_events
from rumline_aggregator.releases.reasons import reason
from rumline_aggregator.releases.shared_time import shared_time
from rumline_aggregator.releases.verdict import Criteria, Judgement, judge
from rumline_core.clock import format_time
from rumline_core.errors import InputError
from rumline_core.model.datasets import TIMINGS, WEB_VITALS
from rumline_core.settings import Settings
from rumline_core.text import quoted

# Where a sample is inconclusive, one of this size is read.
LARGER_SAMPLE_EVENTS = 4 * MAX_EVENTS
_LISTED = 10


def compare_releases(
    planner: Planner, query: Query, base: str, head: str, criteria: Criteria, *, ranged: bool = False
) -> Comparison:
    """Unless `ranged`, they are read on the time that they share, or else each over its own life.

    A canary's range only cuts those short: a range that slid along would make each verdict a fresh test.
    """
    [app] = query.apps or ()
    if base == head:
        raise InputError(f"base and head are both {quoted(base)}; give two releases")
    checks = [check.name for check in criteria.checks]
    answer = Comparison.unmeasured(app, query.filters, base, head, criteria.tolerance, checks)
    known = {found.release: found for found in find_releases(planner.store, [(app, base), (app, head)])}
    if unknown := [release for release in (base, head) if release not in known]:
        return answer.model_copy(update={"reason": _unknown(planner, app, unknown[0])})

    shared, ranges = None, [TimeRange(query.start_ms, query.end_ms)] * 2
    if criteria.canary or not ranged:
        lives = [
            replace(known[r], first_ms=max(known[r].first_ms, query.start_ms * ranged)) for r in (base, head)
        ]
        shared = shared_time(planner, *lives)
        ranges = [shared or TimeRange(life.first_ms, max(life.first_ms, life.last_ms) + 1) for life in lives]
    traffic = StoredTraffic(planner, query.where(release=(base, head)) if shared else query)
    measures = [TIME, *(check.measure for check in criteria.checks)]
    for max_events in (MAX_EVENTS, LARGER_SAMPLE_EVENTS):
        before, after = (
            traffic.sample(
                shared or _while_live(span, known[release]), measures, {"release": release}, max_events
            )
            for span, release in zip(ranges, (base, head), strict=True)
        )
        judgement = judge(
            before, after, criteria, planner.settings.limits.names_per_app, together=bool(shared)
        )
        sampled = before.sampled or after.sampled
        if judgement.verdict != "inconclusive" or not sampled:
            break

    fields = {
        "base": _release_answer(base, ranges[0], before),
        "head": _release_answer(head, ranges[1], after),
        "shared_time": shared is not None,
        "sampled": sampled,
        "notes": _notes(judgement),
    }
    if not (before.rows and after.rows):
        empty = known[head if before.rows else base]
        fields["reason"] = (
            f"Release {quoted(empty.release)} has no raw events that match. It sent events from "
            f"{format_time(empty.first_ms)} to {format_time(empty.last_ms)}."
        )
    elif not (judgement.rests_on_events or judgement.overall.outcomes):
        fields["reason"] = f"The two releases do not both have {' or '.join(checks)}."
    else:
        fields |= _judged(judgement, planner.settings, "the selection" if query.filters else "the app")
    return answer.model_copy(update=fields)


def _while_live(span: TimeRange, release: Release) -> TimeRange:
    """The rest of a range has none of its events, and would be scanned in vain."""
    start_ms = max(span.start_ms, release.first_ms)
    return TimeRange(start_ms, max(start_ms, min(span.end_ms, release.last_ms + 1)))


def _judged(judgement: Judgement, settings: Settings, whole: str) -> dict[str, object]:
    overall = figures_answer(judgement.overall, settings)
    return {
        "verdict": judgement.verdict,
        "reason": reason(judgement, f"{whole} as a whole"),
        "culprits": judgement.culprits(),
        "segments": [finding.answer() for finding in judgement.segments],
        "measures": overall.measures,
        "comparable_share": judgement.comparable_share,
        "settled_share": judgement.settled_share,
        "overall": overall,
        "names": [name_answer(name, checked, settings) for name, checked in judgement.names.items()],
    }


def _release_answer(release: str, span: TimeRange, sample: Sample) -> ComparedRelease:
    rows = sample.rows.get(TIMINGS) or sample.rows.get(WEB_VITALS)
    visitors = len(np.unique(rows.visitors)) if rows else 0
    return ComparedRelease(release=release, **span._asdict(), events=stored_events(sample), visitors=visitors)


def _unknown(planner: Planner, app: str, release: str) -> str:
    if releases := latest_releases(planner.store, app, _LISTED):
        listed = ", ".join(quoted(known.release) for known in reversed(releases))
        return (
            f"Release {quoted(release)} of {quoted(app)} has sent no events. The latest that have: {listed}."
        )
    apps = ", ".join(map(quoted, list(last_event_times(planner.store))[:_LISTED]))
    return f"App {quoted(app)} has sent no events." + (f" These have: {apps}." if apps else "")


def _notes(judgement: Judgement) -> list[str]:
    base, head = judgement.overall.figures.base, judgement.overall.figures.head
    notes = [*base.notes, *head.notes]
    if base.sampled or head.sampled:
        b, h = (len(side.rows.get(TIMINGS) or side.rows.get(WEB_VITALS, ())) for side in (base, head))
        notes.append(
            f"This rests on a sample of {b:,} events of the base and {h:,} of the head, "
            "so its counts are estimates."
        )
    if judgement.more_names:
        notes.append(f"Only the {len(judgement.names):,} busiest names are listed and judged one by one.")
    return list(dict.fromkeys(notes))
