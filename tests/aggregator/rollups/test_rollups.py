"""Rollups and retention, on a clock of the tests' own."""

import random
from contextlib import suppress
from dataclasses import replace

import pytest

from rumline_aggregator.api.slow import SlowParameters, slow
from rumline_aggregator.context import Context
from rumline_aggregator.query.batches import read_in_batches
from rumline_aggregator.query.buckets import duration_bucket_sql, is_edge
from rumline_aggregator.query.coverage import cover
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.export import export_pages
from rumline_aggregator.query.query import Query
from rumline_aggregator.rollups import writer
from rumline_aggregator.rollups.retention import apply_retention
from rumline_aggregator.rollups.writer import RollupWriter
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, now_ms, parse_time_ms
from rumline_core.model.datasets import TIMINGS
from rumline_core.settings import Limits, Settings
from rumline_core.store import QueryLimitError, QueryMemoryError, StoreError
from rumline_core.store.periods import MINUTES_KEPT_MS, read_periods, write_periods
from testkit.store import event, put, record, roll_all

pytestmark = pytest.mark.slow

TODAY_MS = now_ms() // DAY_MS * DAY_MS
NOW_MS = TODAY_MS + 2 * HOUR_MS + 30 * MINUTE_MS + 20_000
ROLLED = Settings(limits=Limits(exact_events=0))
RANGE = Query(TIMINGS, ("mail",), TODAY_MS - 2 * DAY_MS - 90 * MINUTE_MS - 7, NOW_MS + 1)


def beacon(chance, time_ms):
    events = [
        event(
            total := int(chance.lognormvariate(6.7, 1.2)),
            chance.choice(["open", "send"]),
            outcome=chance.choice(["ok"] * 6 + ["error", "aborted"]),
            age_ms=chance.choice([0, 0, 0, 90_000]),
            network={"dns": chance.randrange(50)},
            **{stage: chance.randrange(total + 1) for stage in chance.sample("abc", 2)},
        )
        for _ in range(12)
    ]
    return record(events, time_ms, release=chance.choice("12"), device=chance.choice(["desktop", "mobile"]))


@pytest.fixture(scope="module")
def filled(store):
    chance = random.Random(7)
    hours = [TODAY_MS + hour * HOUR_MS for hour in (-50, -40, -30, -3, 1)]
    times = [hour_ms + chance.randrange(3 * MINUTE_MS, HOUR_MS) for hour_ms in hours for _ in range(20)]
    times += [NOW_MS - chance.randrange(25 * MINUTE_MS) for _ in range(60)]
    put(store, *(beacon(chance, time_ms) for time_ms in times))
    roll_all(store, NOW_MS)
    return store


def both(store, query, by=(), t_ms=None, step_ms=None):
    engine = Engine(store, ROLLED, lambda: NOW_MS)
    query = replace(query, group_by=by, step_ms=step_ms)
    return engine.timings(query, t_ms=t_ms), engine.timings(replace(query, exact=True), t_ms=t_ms)


def assert_agree(rolled, exact):
    assert (rolled.approximate, exact.approximate) == (True, False)
    assert [group.key for group in rolled.groups] == [group.key for group in exact.groups] != []
    for ours, true in zip(rolled.groups, exact.groups, strict=True):
        for figure in ("apdex", "outcomes", "bands", "slow", "mean_ms"):
            assert getattr(ours, figure) == getattr(true, figure)
        shares = [(ours.stages[name], share) for name, share in true.stages.items()]
        shares += [(ours.network[name], share) for name, share in true.network.items()]
        assert all((a.mean_ms, a.events) == (b.mean_ms, b.events) for a, b in shares)
        for near, real in [(ours, true), *shares]:
            for rank, value in (near.percentiles_ms or {}).items():
                assert real.percentiles_ms[rank] <= value <= 1.01 * real.percentiles_ms[rank]


@pytest.mark.parametrize("failures", [1, 2])
def test_groups_that_do_not_fit_in_memory_are_read_in_batches(filled, monkeypatch, failures):
    query, errors = filled.query, [QueryMemoryError("full")] * failures

    def short_of_memory(*arguments, spill=True, **options):
        if errors and not spill:
            raise errors.pop()
        return query(*arguments, spill=spill, **options)

    monkeypatch.setattr(filled, "query", short_of_memory)
    assert_agree(*both(filled, RANGE, by=("kind", "name", "release", "device")))
    assert not errors


def test_the_engine_tells_a_lack_of_memory_and_batches_cure_it(store, monkeypatch):
    def sql(condition):
        return f"""
            SELECT number % 200 AS key, quantileExactWeighted(1)(number, 1) FROM numbers(4000000)
            WHERE {condition} GROUP BY key"""

    monkeypatch.setattr(store, "_limits", Limits(query_memory_bytes=150 << 20))
    with pytest.raises(QueryMemoryError):
        store.query(sql("1"), spill=False)
    assert dict(read_in_batches(store, sql, {}, ["key"])) == {key: 3_999_800 + key for key in range(200)}


def test_minutes_too_old_to_be_read_are_not_fetched_from_the_ledger(filled):
    stored, fetched = (
        {period.start_ms for period in periods if period.tier_ms == MINUTE_MS}
        for periods in (
            read_periods(filled, 0, NOW_MS),
            Engine(filled, ROLLED, lambda: NOW_MS).periods(RANGE),
        )
    )
    assert stored > fetched == {start_ms for start_ms in stored if start_ms >= NOW_MS - MINUTES_KEPT_MS}


def test_buckets_round_up_to_three_digits(store):
    edges = {0: 0, 999: 999, 1000: 1000, 1001: 1010, 9991: 10_000, 10_001: 10_100, 599_001: 600_000}
    sql = f"SELECT ms, {duration_bucket_sql('ms')} FROM (SELECT arrayJoin({list(edges)}) AS ms)"
    assert dict(map(tuple, store.query(sql))) == edges
    assert [is_edge(ms) for ms in edges] == [ms == edge for ms, edge in edges.items()]
    assert all(
        is_edge(f * digits * 10**power) for digits in range(10, 100) for power in range(5) for f in (1, 4)
    )


def test_a_long_range_reads_every_tier(filled):
    coverage = Engine(filled, ROLLED, lambda: NOW_MS).plan(RANGE).coverage
    assert {period.tier_ms for period in coverage.rollups} == {DAY_MS, HOUR_MS, MINUTE_MS}
    assert sum(end - start for start, end in coverage.raw) < HOUR_MS


@pytest.mark.parametrize(
    ("by", "options"),
    [(("name", "release"), {"t_ms": 990}), (("device",), {"t_ms": 1700}), ((), {"step_ms": HOUR_MS})],
)
def test_rollups_give_the_same_figures_as_raw_events(filled, by, options):
    assert_agree(*both(filled, RANGE, by, **options))


def test_an_answer_says_what_is_approximate(filled):
    rolled, exact = both(filled, replace(RANGE, filters={"device": ("mobile",)}), t_ms=333)
    assert exact.notes == ()
    notes = " ".join(rolled.notes)
    assert "up to 1% too high" in notes
    assert "APDEX may be a little too low: 1332 ms" in notes
    assert "no percentiles of stages" in notes
    assert rolled.groups[0].stages["a"].percentiles_ms is None


def test_windows_read_together_equal_windows_read_apart(filled):
    engine = Engine(filled, Settings(limits=Limits(exact_events=400)), lambda: NOW_MS)
    starts_ms = [NOW_MS - span_ms for span_ms in (5 * MINUTE_MS, 6 * HOUR_MS, 17 * MINUTE_MS)]
    together = engine.timings(replace(RANGE, start_ms=min(starts_ms), window_starts_ms=tuple(starts_ms)))
    assert (together.approximate, len(together.groups)) == (True, 3)
    for group in together.groups:
        window = replace(RANGE, start_ms=starts_ms[group.key["window"]])
        [alone] = engine.timings(replace(window, exact=True)).groups
        assert (group.apdex, group.stages["a"].mean_ms) == (alone.apdex, alone.stages["a"].mean_ms)


def test_late_events_count_at_once_and_reach_the_rollups_even_if_one_is_cut_off(filled, monkeypatch):
    late_ms = TODAY_MS - 30 * HOUR_MS + 5
    put(filled, record([event(777, "late")] * 3, late_ms))
    late = replace(RANGE, filters={"name": ("late",)})
    assert both(filled, late)[0].groups[0].events == 3

    def killed(*_):
        raise StoreError("killed before the ledger was written")

    with monkeypatch.context() as patch, pytest.raises(StoreError):  # noqa: PT012
        patch.setattr(writer, "write_periods", killed)
        roll_all(filled, NOW_MS)
    roll_all(filled, NOW_MS)
    assert all(
        period.current for period in read_periods(filled, late_ms, late_ms + 1) if period.tier_ms > 60_000
    )
    rolled, exact = both(filled, late)
    assert_agree(rolled, exact)
    assert rolled.groups[0].events == 3


def test_a_period_that_is_over_the_limits_holds_up_no_other(store):
    start_ms = TODAY_MS - 20 * DAY_MS
    put(store, *(record([event(1)], start_ms + hour * HOUR_MS, app="huge") for hour in range(3)))
    done = []

    def roll(store, _dataset, batch, _now_ms):
        if start_ms + HOUR_MS in [period.start_ms for period in batch]:
            raise QueryLimitError("out of memory")
        done.extend((period.start_ms - start_ms) // HOUR_MS for period in batch)
        write_periods(
            store,
            (
                replace(period, arrivals=0, rolled=period.arrivals, groupings=writer._contents(TIMINGS))
                for period in batch
            ),
        )

    roller = RollupWriter(store, TIMINGS, lambda: start_ms + 12 * HOUR_MS, roll=roll)
    for _ in range(5):
        with suppress(QueryLimitError):
            roller.step()
    assert done == [2, 0]


def test_a_flood_is_folded_in_rollups_and_the_answer_says_so(store, monkeypatch):
    monkeypatch.setitem(writer.MAX_VALUES, "name", 3)
    time_ms = TODAY_MS - 10 * DAY_MS + HOUR_MS
    day = Query(TIMINGS, ("flood",), time_ms - HOUR_MS, time_ms + 23 * HOUR_MS)
    for prefix in ("z", "a"):  # the second rollup keeps other names than the first
        junk = [event(5, f"{prefix}{number}") for number in range(20)]
        put(store, record([*junk, *[event(100, "real")] * 4], time_ms, app="flood"))
        roll_all(store, NOW_MS)
    rolled = both(store, day, ("name",))[0]
    assert {group.key["name"]: group.events for group in rolled.groups} == {
        "(other)": 38,
        "real": 8,
        "a0": 1,
        "a1": 1,
    }
    assert "too many names" in rolled.notes[-1]


def test_retention_drops_raw_events_only_once_rolled_up_and_rollups_much_later(filled):
    old_ms, ancient_ms = TODAY_MS - 40 * DAY_MS + 10 * MINUTE_MS, TODAY_MS - 460 * DAY_MS
    put(filled, record([event(100)] * 2, old_ms, app="old"), record([event(100)], ancient_ms, app="old"))
    everything = Query(TIMINGS, ("old",), ancient_ms - DAY_MS, NOW_MS)

    def raw():
        return b"".join(export_pages(filled, everything)).count(b"\n")

    for _ in range(2):
        apply_retention(filled, Settings(), NOW_MS)
    assert raw() == 3
    roll_all(filled, NOW_MS)
    apply_retention(filled, Settings(), NOW_MS)
    assert raw() == filled.query("SELECT count() FROM events WHERE app = 'old'")[0][0] == 0

    engine = Engine(filled, Settings(), lambda: NOW_MS)
    assert engine.timings(everything).groups[0].events == 2
    edge = engine.timings(replace(everything, start_ms=old_ms - 1, step_ms=MINUTE_MS))
    assert (edge.query.start_ms, edge.query.step_ms, edge.groups[0].events) == (
        old_ms - 10 * MINUTE_MS,
        HOUR_MS,
        2,
    )
    assert "widened to whole hours" in edge.notes[0]
    assert "theirs have expired" in engine.timings(replace(everything, exact=True)).notes[0]
    question = SlowParameters.parse([("app", "old"), ("window", "50d")])
    unlisted = slow(Context(Settings(slow_ms=50), filled, lambda: NOW_MS), question)
    assert (unlisted.count, unlisted.events) == (2, [])
    assert "theirs have expired" in unlisted.notes[-1]

    assert put(filled, record([event(100)], old_ms, app="old")).expired == 1
    assert_agree(*both(filled, RANGE))


def test_rollups_stay_while_their_raw_events_do_also_after_a_short_month(store):
    sent_ms, march_ms = (parse_time_ms(day, "a day") for day in ("2023-01-31", "2023-03-01"))
    put(store, record([event(100)], sent_ms, app="january"))
    roll_all(store, march_ms)
    apply_retention(store, Settings(raw_days=30, rollup_months=1), march_ms)
    month = Query(TIMINGS, ("january",), march_ms - 30 * DAY_MS, march_ms)
    found = Engine(store, ROLLED, lambda: march_ms).timings(month)
    assert (found.approximate, [group.events for group in found.groups]) == (True, [1])


def test_a_range_far_into_the_future_is_not_divided_into_minutes():
    span = NOW_MS, NOW_MS + 400 * DAY_MS
    assert cover([span], [], [MINUTE_MS], "", NOW_MS).raw == [span]
