"""Random questions on every path of the planner, against the definitions in NumPy."""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import pytest

from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import TIME, Query
from rumline_collector.records import vitals_record
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, now_ms
from rumline_core.model.datasets import TIMINGS, WEB_VITALS
from rumline_core.model.events import OUTCOMES
from rumline_core.model.vitals import VITALS, VitalReport
from rumline_core.settings import Limits, Settings
from testkit import reference
from testkit.store import envelope, event, put, record, roll_all

pytestmark = pytest.mark.slow

TODAY_MS = now_ms() // DAY_MS * DAY_MS
NOW_MS = TODAY_MS + HOUR_MS + 30 * MINUTE_MS
# The first is in a day that is rolled up, and the second gets late rows. Today's first hour is rolled up, and
# so are the minutes that follow.
HOURS_MS = [TODAY_MS + hour * HOUR_MS for hour in (-44, -1, 0, 1)]
T_MS = 700
WEIGHT = 32
# The last of each is rare.
VALUES = {
    "name": ["/a", "/b", "'{x:Y}\\"],
    "release": ["1", "2"],
    "browser": ["chrome", "safari", "edge"],
    "device": ["desktop", "mobile", "tablet"],
    "country": ["DE", "BR", "IS"],
    "os": ["windows", "ios", "linux"],
    "browser_version": ["chrome 130", "safari 18", "safari 9"],
    "tag.plan": ["free", "unknown", "pro", 'a "b"\\я'],
    "tag.a.b-c": ["unknown", "1"],
}
LIMITS = {
    "small": Limits(),
    "large": Limits(exact_events=0),
    "huge": Limits(exact_events=0, sample_above_millions=1e-6),
}


@dataclass
class Row:
    time_ms: int
    labels: dict
    measured: object
    in_sample: bool = False


def draw(dice, name):
    values = VALUES[name]
    return values[-1] if dice.random() < 0.02 else dice.choice(values[:-1])


def draw_event(dice, name, age_ms):
    total, kind = int(dice.lognormvariate(6.5, 1)), dice.choice(["load", "transition"])
    return event(
        total,
        name,
        kind=kind,
        outcome=dice.choice(["ok"] * 9 + list(OUTCOMES)),
        age_ms=age_ms,
        network={phase: dice.randrange(900) for phase in dice.sample(["dns", "server"], dice.randrange(3))},
        **{stage: dice.randrange(total + 1) for stage in dice.sample("abc", 2)},
    )


def draw_vital(dice, name, age_ms):
    vital = VITALS[dice.choice(["LCP", "CLS"])]
    millionths = vital.to_millionths(vital.good_upto * dice.lognormvariate(0, 0.7))
    return VitalReport("", vital.metric, name, age_ms, millionths)


def fill(store, dataset, dice):
    """The last beacons come after the rollups, so that some periods are out of date."""
    rows, lines = {}, []
    for number in range(1500):
        labels = {name: draw(dice, name) for name in VALUES}
        hour_ms = dice.choice(HOURS_MS) if number < 1450 else HOURS_MS[1]
        # Each row has a millisecond of its beacon, by which its id is found.
        time_ms = hour_ms + dice.randrange(29) * MINUTE_MS + 10 * number
        late_ms = dice.choice([0, 0, 0, MINUTE_MS])
        drawn = draw_event if dataset is TIMINGS else draw_vital
        beacon = [drawn(dice, labels["name"], late_ms + 9 - place) for place in range(5)]
        # The ids decide which rows are in a sample.
        beacon = [one._replace(id=f"{number}.{place}") for place, one in enumerate(beacon)]
        for place, one in enumerate(beacon):
            kind = {"kind": one.kind} if dataset is TIMINGS else {}
            rows[time_ms + place] = Row(time_ms + place, labels | kind, one)
        tags = {
            name[4:]: value for name, value in labels.items() if name[:4] == "tag." and value != "unknown"
        }
        shared = {name: value for name, value in labels.items() if name != "name" and name[:4] != "tag."}
        shared |= {"app": "paths", "tags": tags, "visit": f"v{number}"}
        received_ms = time_ms + late_ms + 9
        if dataset is TIMINGS:
            lines.append(record(beacon, received_ms, **shared))
        else:
            lines.append(vitals_record(envelope(**shared), received_ms * 10**6, beacon))
    put(store, *lines[:1450])
    roll_all(store, NOW_MS, dataset)
    put(store, *lines[1450:1460])
    put(store, *lines[1460:])
    for time_ms, event_id in store.query(f"SELECT toUnixTimestamp64Milli(time), id FROM {dataset.table}"):
        rows[time_ms].in_sample = event_id < 2**64 // WEIGHT
    return list(rows.values())


def draw_query(dice, dataset):
    values = VALUES | ({"kind": ["load", "transition"]} if dataset is TIMINGS else {})
    filtered = dice.sample(list(values), dice.choice([0, 0, 1, 1, 2, 3]))
    edges_ms = [dice.choice(hours) + dice.randrange(HOUR_MS) for hours in (HOURS_MS[:2], HOURS_MS[2:])]
    return Query(
        dataset,
        ("paths",),
        dice.choice([TODAY_MS - 2 * DAY_MS, edges_ms[0]]),
        dice.choice([NOW_MS, edges_ms[1]]),
        {name: tuple(dice.sample(values[name], dice.choice([1, 2]))) for name in filtered},
        tuple(dice.sample(list(values), dice.choice([0, 1, 1, 2]))),
        step_ms=dice.choice([None, None, None, 10 * MINUTE_MS, HOUR_MS, DAY_MS]),
        whole_wait=dataset is TIMINGS and dice.random() < 0.3,
    )


def true_groups(rows, query):
    groups = defaultdict(list)
    for row in rows:
        selected = all(row.labels[name] in values for name, values in query.filters.items())
        if selected and query.start_ms <= row.time_ms < query.end_ms:
            key = {name: row.labels[name] for name in query.group_by}
            if query.step_ms:
                key[TIME] = row.time_ms - row.time_ms % query.step_ms
            groups[frozenset(key.items())].append(row)
    return groups


def assert_near(found, true, error):
    assert found.keys() == true.keys()
    assert all(true[rank] <= found[rank] <= true[rank] * (1 + error) for rank in true)


def check_timings(group, rows, query, error, max_stages):
    weight = WEIGHT if group.intervals else 1
    events = [row.measured for row in rows if row.in_sample or weight == 1]
    if query.whole_wait:
        waits = [one.total_ms + (one.kind == "load") * sum(one.network.values()) for one in events]
        events = [one._replace(total_ms=wait) for one, wait in zip(events, waits, strict=True)]
    ok = [one for one in events if one.outcome == "ok"]
    totals, apdex = [one.total_ms for one in ok], group.apdex
    counts = [apdex.satisfied, apdex.tolerating, apdex.frustrated, group.slow, *(n for _, n in group.bands)]
    slow = sum(one.total_ms > 2000 for one in events)
    assert counts == [weight * n for n in (*reference.zones(events, T_MS), slow, *reference.bands(totals))]
    assert group.outcomes == {name: weight * sum(one.outcome == name for one in events) for name in OUTCOMES}
    assert group.mean_ms == (pytest.approx(sum(totals) / len(totals)) if totals else None)
    assert_near(group.percentiles_ms, reference.percentiles(totals), error)
    means = {name: stage.mean_ms for name, stage in group.stages.items()}
    assert means == pytest.approx(reference.stage_means(ok) if max_stages else {}, abs=1e-6)
    for name, stage in group.stages.items():
        if stage.percentiles_ms:
            timed = [one.stages[name] for one in ok if name in one.stages]
            assert_near(stage.percentiles_ms, reference.percentiles(timed), error)


def check_vitals(group, rows, _query, error, _max_stages):
    weight = WEIGHT if any(figures.intervals for figures in group.vitals.values()) else 1
    values = defaultdict(list)
    for row in rows:
        if row.in_sample or weight == 1:
            values[row.measured.metric].append(row.measured.millionths)
    assert group.vitals.keys() == values.keys()
    for metric, figures in group.vitals.items():
        vital = VITALS[metric]
        ratings = Counter(vital.rating(vital.from_millionths(value)) for value in values[metric])
        assert Counter(figures.counts) == Counter({rating: weight * n for rating, n in ratings.items()})
        true = reference.percentiles(values[metric])[75]
        assert true <= vital.to_millionths(figures.p75) <= true * (1 + error)


def paths_of(plan, summary):
    coverage = plan.coverage
    taken = {
        "raw rows": not plan.reads_rollups and not plan.sampled and not plan.times_ms,
        "rollups and raw rows": coverage.rollups and coverage.raw,
        "the sample and raw rows": coverage.sample and coverage.raw,
        "a rare segment": plan.times_ms,
        "rare groups": plan.sampled and any(not is_estimated(group) for group in summary.groups),
        **{f"rollups of {period.tier_ms}": True for period in coverage.rollups},
    }
    return {path for path, was in taken.items() if was}


def is_estimated(group):
    parts = group.vitals.values() if hasattr(group, "vitals") else [group]
    return any(part.intervals for part in parts)


@pytest.mark.parametrize("dataset", [TIMINGS, WEB_VITALS], ids=lambda dataset: dataset.name)
def test_every_path_agrees_with_the_reference(store, dataset):
    dice = random.Random(11)
    rows = fill(store, dataset, dice)
    check = check_timings if dataset is TIMINGS else check_vitals
    everything = Query(dataset, ("paths",), TODAY_MS - 2 * DAY_MS, NOW_MS)
    # These make sure of each path, whatever is drawn.
    queries = [everything, everything.by("country", "os"), everything.where(country=("IS",), os=("ios",))]
    queries += [replace(everything.by("kind"), whole_wait=True)] if dataset is TIMINGS else []
    queries += [draw_query(dice, dataset) for _ in range(4 if store.cluster else 20)]
    taken = set()
    for query in queries:
        true, plans = true_groups(rows, query), []
        max_stages = 0 if query.whole_wait or query is everything else dice.choice([0, 64, 64])
        for size, limits in LIMITS.items():
            engine = Engine(store, Settings(limits=limits), lambda: NOW_MS)
            plan = engine.plan(query)
            if dataset is TIMINGS:
                plan = replace(plan, large=False)
            if plan in plans:
                continue
            plans.append(plan)
            found = (
                engine.timings(query, t_ms=T_MS, max_stages=max_stages)
                if dataset is TIMINGS
                else engine.vitals(query)
            )
            assert found.sampled == plan.sampled == ("sample" in " ".join(found.notes))
            assert size == "huge" or not found.sampled
            groups = {frozenset(group.key.items()): group for group in found.groups}
            assert groups.keys() == true.keys(), (size, query)
            for key, group in groups.items():
                check(group, true[key], query, 0.01 if found.approximate else 0, max_stages)
            taken |= paths_of(plan, found)
    tiers = {f"rollups of {tier_ms}" for tier_ms in dataset.tiers_ms}
    mixed = {"rollups and raw rows", "the sample and raw rows"}
    assert taken == {"raw rows", "a rare segment", "rare groups", *mixed, *tiers}
