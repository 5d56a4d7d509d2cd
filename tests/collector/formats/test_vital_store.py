"""Vitals from the spool to figures, in a store in this process."""

import math
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from rumline_aggregator.context import Context
from rumline_aggregator.exporter import budget
from rumline_aggregator.exporter.gauges import Gauges
from rumline_aggregator.exporter.vitals import add_vitals
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_aggregator.rollups import writer
from rumline_aggregator.rollups.retention import apply_retention
from rumline_aggregator.rollups.writer import roll_up
from rumline_collector.records import VITALS as TAG
from rumline_collector.records import read_records, vitals_record
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, parse_time_ms
from rumline_core.model.datasets import WEB_VITALS
from rumline_core.model.vitals import MAX_MILLIONTHS, VITALS, VitalReport
from rumline_core.settings import Settings
from rumline_core.store import QueryLimitError, Store, StoreError
from rumline_core.store.ingest import ingest
from rumline_core.store.periods import read_periods
from testkit.clickhouse import clickhouse_server
from testkit.store import envelope, roll_all

pytestmark = pytest.mark.slow

MIDNIGHT = parse_time_ms("2026-03-10T00:00:00Z", "a time")
NOW = MIDNIGHT + 3 * DAY_MS
FROM_ROLLUPS = {"exact_events": 0}


def vital(value, id="", metric="LCP", name="/inbox", age_ms=0):
    return VitalReport(id, metric, name, age_ms, VITALS[metric].to_millionths(value))


def beacon(app, at_ms, *vitals, **labels):
    return vitals_record(envelope(app, **labels), round(at_ms * 1000) * 1000, vitals)


def ship(store, *records):
    return ingest(store, WEB_VITALS, b"\n".join(read_records(b"".join(records)).rows[TAG]), HOUR_MS)


def roll(store, tier_ms, since_ms, until_ms):
    """Only a test's own periods, since each rollup takes a while."""
    due = read_periods(store, since_ms, until_ms, only_outdated=True, ledger=WEB_VITALS.ledger)
    roll_up(store, WEB_VITALS, [period for period in due if period.tier_ms == tier_ms], NOW)


def summary(store, app, *by, since=MIDNIGHT - 2 * DAY_MS, until=NOW, limits=None, filters=None, top=None):
    engine = Engine(store, Settings(limits=limits or {}), lambda: NOW)
    return engine.vitals(Query(WEB_VITALS, (app,), since, until, filters or {}, by, limits=top or {}))


def figures(store, app, metric="LCP", **options):
    """The count and the p75."""
    groups = summary(store, app, **options).groups
    return (groups[0].vitals[metric].count, groups[0].vitals[metric].p75) if groups else None


def test_a_committed_record_of_format_1_opens(store):
    ship(store, (Path(__file__).parent / "vitals-format-1.segment").read_bytes())
    [group] = summary(store, "format-1", "name", "release", "browser", "device", "country").groups
    assert list(group.key.values()) == ["/inbox", "2.14.0", "chrome", "mobile", "DE"]
    assert {metric: found.p75 for metric, found in group.vitals.items()} == {"LCP": 1234.5, "CLS": 0.045238}


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1, 0)], ids=["in order", "out of order and replayed"])
def test_an_id_counts_once_at_its_last_value_across_midnight(store, order):
    app = f"again{order}"
    reports = [
        beacon(app, MIDNIGHT - 2 * MINUTE_MS, vital(400, "a", "INP", "/inbox")),
        beacon(app, MIDNIGHT + 20 * MINUTE_MS, vital(640, "a", "INP", "/message/:id")),
        beacon(app, MIDNIGHT + 23 * HOUR_MS, vital(320, "a", "INP", "/settings")),  # INP can fall
    ]
    for place in order:
        ship(store, reports[place])
    # It stays at the time and on the page of its first report.
    [group] = summary(store, app, "name", until=MIDNIGHT).groups
    assert (group.key["name"], group.vitals["INP"].count, group.vitals["INP"].p75) == ("/inbox", 1, 320)
    assert figures(store, app, "INP", since=MIDNIGHT) is None


def test_the_last_report_is_the_last_made(store):
    ship(
        store,
        beacon("one beacon", MIDNIGHT, vital(9, "a"), vital(2, "a")),
        beacon("one millisecond", MIDNIGHT + 0.4, vital(2, "a")),
        beacon("one millisecond", MIDNIGHT + 0.1, vital(9, "a")),
        beacon("retried", MIDNIGHT, vital(2, "a")),
        beacon("retried", MIDNIGHT + 5000, vital(9, "a", age_ms=8000)),
    )
    assert [figures(store, app) for app in ("one beacon", "one millisecond", "retried")] == [(1, 2)] * 3


def test_a_tab_that_reports_for_days_still_counts_once(store):
    for hours in (0, 20, 40):
        ship(store, beacon("days", MIDNIGHT + hours * HOUR_MS, vital(100 + hours, "a")))
    assert figures(store, "days") == (1, 120)


def test_an_id_is_one_vital_of_one_app_and_no_id_is_each_its_own(store):
    lines = [beacon("ids", MIDNIGHT, vital(5, "a"), vital(5, "a", "FCP"), vital(5), vital(5))]
    ship(store, *lines, beacon("other ids", MIDNIGHT + 1, vital(7, "a")))
    ship(store, *lines)
    assert (figures(store, "ids"), figures(store, "ids", "FCP")) == ((3, 5), (1, 5))


def test_two_collectors_on_a_server_ship_reports_of_the_same_ids_at_once(tmp_path):
    def reports(parity):
        """Each collector has the first report of half the ids, and the last of the others."""
        first = [vital(1, f"{n}") for n in range(parity, 40, 2)]
        last = [vital(2, f"{n}") for n in range(1 - parity, 40, 2)]
        return beacon("two", MIDNIGHT - 1, *first) + beacon("two", MIDNIGHT + MINUTE_MS, *last)

    with (
        clickhouse_server(tmp_path) as url,
        Store(Settings(clickhouse=url)) as one,
        ThreadPoolExecutor() as pool,
    ):
        one.migrate()
        with Store(Settings(clickhouse=url)) as two:
            list(pool.map(ship, (one, two), map(reports, (0, 1))))
        roll(one, DAY_MS, MIDNIGHT - 1, MIDNIGHT)
        assert one.query("SELECT millionths, count() FROM vitals FINAL WHERE NOT retracted GROUP BY 1") == [
            (2000, 40)
        ]
        assert figures(one, "two", limits=FROM_ROLLUPS) == (40, 2)


class Interrupted:
    """A store that is lost before its nth write."""

    def __init__(self, store, writes):
        self._store, self._left = store, writes
        self.query, self.shared = store.query, store.shared

    def _write(self):
        self._left -= 1
        if self._left < 0:
            raise StoreError("killed")

    def insert(self, *arguments):
        self._write()
        self._store.insert(*arguments)

    @contextmanager
    def session(self):
        with self._store.session() as self._client:
            yield type("Client", (), {"command": self._command, **self._reads()})

    def _reads(self):
        return {"query": self._client.query, "raw_insert": self._client.raw_insert}

    def _command(self, sql, *parameters, **options):
        if sql.lstrip().startswith("INSERT"):
            self._write()
        return self._client.command(sql, *parameters, **options)


def test_a_kill_before_any_write_neither_loses_nor_doubles_a_vital_that_was_rolled_up(store):
    # Each in an hour of its own, so that no other's replay makes its rollup stale.
    apps = {f"killed after {writes}": (writes, MIDNIGHT + DAY_MS + writes * HOUR_MS) for writes in range(4)}
    ship(store, *(beacon(app, at_ms, vital(100, "a")) for app, (_, at_ms) in apps.items()))
    updates = [beacon(app, at_ms + 9, vital(300, "a"), vital(200)) for app, (_, at_ms) in apps.items()]
    hours = (HOUR_MS, MIDNIGHT + DAY_MS, MIDNIGHT + DAY_MS + 4 * HOUR_MS)
    roll(store, *hours)
    for writes, update in enumerate(updates):
        with pytest.raises(StoreError, match="killed"):
            ship(Interrupted(store, writes), update)
    ship(Interrupted(store, 4), *updates)  # there is no fifth write
    assert [figures(store, app, limits=FROM_ROLLUPS) for app in apps] == [(2, 300)] * 4


def test_figures_agree_with_a_plain_count_from_raw_vitals_and_from_rollups(store):
    dice = random.Random(7)
    truth, lines = {}, []
    for number in range(3000):
        metric = dice.choice(list(VITALS))
        good, poor = VITALS[metric].good_upto, VITALS[metric].poor_above
        near = [good, poor, good * 1.0001, poor * 1.0001, 0]
        value = dice.choice(near) if dice.random() < 0.3 else good * dice.lognormvariate(-0.4, 0.8)
        value = round(value, 3 if VITALS[metric].unit else 6)
        name, device = dice.choice(["/a", "/b", "'{x:Y}\\"]), dice.choice(["desktop", "mobile"])
        at_ms = MIDNIGHT - 3 * HOUR_MS + dice.randrange(6 * HOUR_MS)
        lines.append(beacon("plain", at_ms, vital(value / 2, f"{number}", metric, name), device=device))
        lines.append(beacon("plain", at_ms + dice.randrange(1, HOUR_MS), vital(value, f"{number}", metric)))
        if at_ms >= MIDNIGHT - 150 * MINUTE_MS:
            truth.setdefault((name, device, metric), []).append(value)
    dice.shuffle(lines)
    ship(store, *lines[:4000])
    roll(store, HOUR_MS, MIDNIGHT - DAY_MS // 2, MIDNIGHT + DAY_MS // 2)
    ship(store, *lines[3000:])
    # The range is then read from raw vitals, from hours and from a day.
    roll(store, HOUR_MS, MIDNIGHT - DAY_MS // 2, MIDNIGHT + HOUR_MS)
    roll(store, DAY_MS, MIDNIGHT, MIDNIGHT + DAY_MS)
    for limits, error in (({}, 0), (FROM_ROLLUPS, 0.01)):
        found = summary(store, "plain", "name", "device", since=MIDNIGHT - 150 * MINUTE_MS, limits=limits)
        assert found.approximate == bool(error) == bool(found.notes)
        got = {(*g.key.values(), metric): one for g in found.groups for metric, one in g.vitals.items()}
        assert got.keys() == truth.keys()
        for key, values in truth.items():
            p75 = sorted(values)[math.ceil(0.75 * len(values)) - 1]
            good = sum(value <= VITALS[key[2]].good_upto for value in values)
            poor = sum(value > VITALS[key[2]].poor_above for value in values)
            assert list(got[key].counts.values()) == [good, len(values) - good - poor, poor]
            assert p75 <= got[key].p75 <= p75 * (1 + error)
            assert got[key].rating == VITALS[key[2]].rating(p75)


def test_buckets_round_up_by_one_percent_at_most_and_never_past_a_threshold(store):
    edges = [v.to_millionths(edge) for v in VITALS.values() for edge in (v.good_upto, v.poor_above)]
    amounts = {*range(300), *edges, MAX_MILLIONTHS, *(round(1.03**power) for power in range(740))}
    ship(store, beacon("buckets", NOW - 1, *(VitalReport("", "CLS", f"{n}", 0, n) for n in amounts)))
    found = summary(store, "buckets", "name", since=NOW - 1, limits=FROM_ROLLUPS, top={"name": 2000})
    rounded = {int(g.key["name"]): VITALS["CLS"].to_millionths(g.vitals["CLS"].p75) for g in found.groups}
    assert all(n <= rounded[n] <= 1.01 * n for n in amounts)
    assert [rounded[edge] for edge in edges] == edges


def test_a_flood_of_names_is_folded_in_metrics_and_in_rollups(store, monkeypatch):
    at_ms = MIDNIGHT - DAY_MS + 30 * MINUTE_MS
    names = [f"/random-{number}" for number in range(5000)] + ["/inbox"] * 50
    ship(store, beacon("flood", at_ms, *(vital(10, name=name) for name in names)))
    gauges = Gauges()
    add_vitals(gauges, Context(Settings(windows=["5m"]), store), at_ms)
    budget.spend(gauges, Settings().limits.series)
    [family] = [family for family in gauges.collect() if family.name == "rumline_vital_samples"]
    counts = {sample.labels["name"]: sample.value for sample in family.samples}
    assert (len(counts), counts["/inbox"], sum(counts.values())) == (201, 50, 5050)

    monkeypatch.setitem(writer.MAX_VALUES, "name", 10)
    roll(store, HOUR_MS, at_ms, at_ms + 1)
    found = summary(store, "flood", "name", limits=FROM_ROLLUPS)
    assert [group.samples for group in found.groups] == [4991, 50, *[1] * 9]
    assert "too many names" in found.notes[-1]


def test_a_query_over_the_limits_is_refused(store, monkeypatch):
    ship(store, beacon("heavy", MIDNIGHT, *(vital(n, name=f"/{n:0100}") for n in range(20_000))))
    monkeypatch.setattr(store, "_limits", Settings(limits={"query_memory_bytes": 1 << 20}).limits)
    with pytest.raises(QueryLimitError):
        summary(store, "heavy", "name")


def test_retention_keeps_rollups_after_raw_vitals_and_then_drops_those_too(store):
    day_ms = MIDNIGHT - 60 * DAY_MS
    old = beacon("old", day_ms + HOUR_MS + 5, vital(3000, "a"), vital(1000, "b"), country="FR")
    ship(store, old)
    around = {"since": day_ms + HOUR_MS + 1, "until": day_ms + DAY_MS}

    def rows(table):
        return store.query(f"SELECT count() FROM {table} WHERE app = 'old'")[0][0]

    for _ in range(2):
        apply_retention(store, Settings(), NOW)
    assert rows("vitals") == 2, "nothing goes before it is rolled up"
    roll_all(store, day_ms + 2 * DAY_MS, WEB_VITALS)
    apply_retention(store, Settings(), NOW)
    assert (rows("vitals"), rows("vital_reports")) == (0, 0)
    assert ship(store, old).expired == 2

    assert figures(store, "old", filters={"country": ("FR",)}, **around) == (2, 3000)
    assert "widened to whole hours" in summary(store, "old", **around).notes[0]
    crossed = summary(store, "old", "name", "country", **around)
    assert not crossed.groups
    assert "needs raw vitals" in crossed.notes[0]

    apply_retention(store, Settings(rollup_months=1), NOW)
    assert (rows("vital_rollups"), rows("releases")) == (0, 0)
