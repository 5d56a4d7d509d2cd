"""Simulated page views as the analyses get them from the store, and as stored events."""

from collections import defaultdict

import numpy as np

from rumline_aggregator.analysis.labels import Labels
from rumline_aggregator.analysis.rows import METRICS, Rows, Sample
from rumline_aggregator.releases.verdict import Criteria, judge
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from rumline_core.model.datasets import TIMINGS, WEB_VITALS
from rumline_core.model.events import OUTCOMES
from testkit import visitors
from testkit.store import event, put, record

AUDIENCE_LABELS, PAGE_LABELS = Labels.of(visitors.AUDIENCES), Labels.of(visitors.PAGES)
_VITAL_PAGE_LABELS = Labels.of([{"name": page["name"]} for page in visitors.PAGES])
_OUTCOME_CODES = np.array([OUTCOMES.index(outcome) for outcome in visitors.OUTCOMES])
_T_MS = 500


def rows_of(values, codes, people, audiences, pages, *, times_ms=0, network_ms=np.nan, **amounts):
    """`audiences` and `pages` are each a place for every row, and the labels."""
    values, codes, people, times_ms, network_ms = np.broadcast_arrays(
        values, codes, people, times_ms, network_ms
    )
    places = audiences[0].astype(np.int64), pages[0].astype(np.int64)
    rows = Rows(
        values.astype(float),
        codes,
        network_ms.astype(float),
        times_ms,
        people,
        people,
        *places,
        audiences[1],
        pages[1],
        np.full(len(pages[1].codes), _T_MS),
        **amounts,
    )
    return rows.take(np.lexsort((places[1], places[0], people)))


def sample_of(views, time=1, network=1, lcp=1):
    """Of the visitor model's page views. Each has a network wait and an LCP, and each of these a factor."""
    rng = np.random.default_rng(len(views))
    total_ms = np.exp(views["log_ms"].astype(float))
    network_ms, lcp_ms = (share * total_ms * rng.lognormal(0, 0.3, len(views)) for share in (0.7, 4))
    who = views["visitor"], (views["audience"], AUDIENCE_LABELS)
    times_ms, pages = views["time_ms"], views["page"]
    outcomes = _OUTCOME_CODES[views["outcome"]]
    return Sample(
        {
            TIMINGS: rows_of(
                time * total_ms,
                outcomes,
                *who,
                (pages, PAGE_LABELS),
                times_ms=times_ms,
                network_ms=network * network_ms,
            ),
            WEB_VITALS: rows_of(
                lcp * lcp_ms, METRICS.index("LCP"), *who, (pages, _VITAL_PAGE_LABELS), times_ms=times_ms
            ),
        }
    )


def split_by_person(seed, views_a_day, where=None, **factors):
    """Judges half of a day's visitors against the other half. The factors slow those of the head `where`."""
    views = visitors.Population(seed, views_a_day * 1000 / DAY_MS).draw(DAY_MS, 2 * DAY_MS)
    base, head = views[views["visitor_luck"] < 0.5], views[views["visitor_luck"] >= 0.5]
    hit = AUDIENCE_LABELS.matching(where or {})[head["audience"]]
    slowed = sample_of(head, **{name: np.where(hit, factor, 1) for name, factor in factors.items()})
    return judge(sample_of(base), slowed, Criteria(), 200, together=True)


def canary_verdicts(seed, views_per_s, share, every_min=1, **factors):
    """The minute and the verdict of each poll, for two hours, of a canary with `share` of the visitors."""
    start_ms = DAY_MS + seed % 24 * HOUR_MS
    views = visitors.Population(seed, views_per_s, seasonal=False).draw(start_ms, start_ms + 2 * HOUR_MS)
    chosen = views["visitor_luck"] < share
    sides = sample_of(views[~chosen]), sample_of(views[chosen], **factors)
    for minute in range(every_min, 121, every_min):
        until_ms = start_ms + minute * MINUTE_MS
        base, head = (side.only(lambda rows, until_ms=until_ms: rows.times_ms < until_ms) for side in sides)
        yield minute, judge(base, head, Criteria(canary=True), 200, together=True).verdict


def put_views(store, app, views, release, factor=1):
    """Stores the visitor model's page views. All of the time is in the stage `request`."""
    beacons, latest_ms = defaultdict(list), int(views["time_ms"].max())
    totals_ms = np.minimum(factor * np.exp(views["log_ms"]), 60_000).astype(int)
    fields = views[["visitor", "audience", "page", "outcome", "time_ms"]].tolist()
    for (person, audience, page, outcome, time_ms), total_ms in zip(fields, totals_ms.tolist(), strict=True):
        name, outcome = visitors.PAGES[page]["name"], visitors.OUTCOMES[outcome]
        beacons[person, audience].append(
            event(total_ms, name, kind="load", outcome=outcome, age_ms=latest_ms - time_ms, request=total_ms)
        )
    records = []
    for (person, audience), events in beacons.items():
        labels = {key: value for key, value in visitors.AUDIENCES[audience].items() if key != "tag.plan"}
        records.append(record(events, latest_ms, app=app, release=release, visitor=str(person), **labels))
    put(store, *records)
