"""What the watcher sees, and what it lets pass, on the model of real visitors."""

from functools import cache

import numpy as np
import pytest

from rumline_aggregator.analysis.baseline import Baseline
from rumline_aggregator.analysis.measures import TIME
from rumline_aggregator.analysis.shifts import measure_shift
from rumline_aggregator.incidents.horizons import DAYS, HALF_HOUR, HOURS, MINUTES
from rumline_aggregator.incidents.lifecycle import AppWatch
from rumline_aggregator.incidents.others import effect_on_others
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from testkit.simulated_app import START_MS, Fault, SimulatedApp, one_address, watch
from testkit.visitors import Population

pytestmark = pytest.mark.slow

NOON_MS = START_MS + 12 * HOUR_MS
GERMANY, IOS = {"country": "DE"}, {"os": "ios"}


def at(minutes):
    return NOON_MS + round(minutes * MINUTE_MS)


@cache
def people(rate):
    return Population(0, rate)


def young_app(*faults, rate=5, more=None):
    return SimulatedApp(people(rate), faults, since_ms=at(-240), more=more)


def gist(incidents):
    return [(incident.finding.measure, incident.finding.where) for incident in incidents]


@pytest.mark.parametrize(
    "views",
    [
        one_address(at(0), at(5), 10_000, factor=10, pages=1),
        one_address(at(0), at(60), 200, factor=5),
        one_address(at(-240), at(0), 200, factor=0.2),
        np.concatenate([one_address(at(0), at(60), 3000, 4, 2 * n, number=n + 1) for n in range(6)]),
    ],
    ids=["a reloader", "a slow scraper arrives", "a quick scraper leaves", "an office"],
)
def test_few_addresses_open_nothing(views):
    assert watch(young_app(rate=1, more=views), at(2), at(35), 4 * MINUTE_MS) == []


@pytest.mark.parametrize(
    ("fault", "measure"),
    [
        (Fault({}, at(0), factor=10, slowed=0.1), "tail"),
        (Fault({}, at(0), factor=1, give_up=1), "abandoned"),
        (Fault({}, at(0), factor=1, give_up=0.1), "abandoned"),
        (Fault({}, at(0), silent=True), "traffic"),
        (Fault(GERMANY, at(0), silent=True), "traffic"),
        (Fault(IOS, at(0)), "time"),
    ],
    ids=lambda value: value if isinstance(value, str) else "-".join(value.where.values()),
)
def test_each_kind_of_outage_is_seen_dated_and_closed(fault, measure):
    app = young_app(Fault(**vars(fault) | {"end_ms": at(12)}))
    [incident] = watch(app, at(0), at(25), MINUTE_MS, horizons=[MINUTES, HALF_HOUR])
    assert gist([incident]) == [(measure, fault.where)]
    assert incident.opened_ms <= at(10 if measure == "tail" else 5)
    assert incident.resolution == "recovered"
    assert [incident.started_ms, incident.ended_ms] == pytest.approx([at(0), at(12)], abs=MINUTE_MS)


def test_an_audience_that_falls_asleep_is_no_incident():
    """The night comes to every country, and at five the Germans close their offices."""
    closed = [
        Fault(GERMANY, at(300) - day * DAY_MS, at(1200) - day * DAY_MS, silent=True) for day in range(3)
    ]
    app = SimulatedApp(people(1), closed, since_ms=at(0) - 2 * DAY_MS)
    assert watch(app, at(290), at(1000), 20 * MINUTE_MS, horizons=[MINUTES, HALF_HOUR, HOURS]) == []
    first_day = SimulatedApp(people(1), closed[:1], since_ms=at(0) - 2 * DAY_MS)
    assert gist(watch(first_day, at(290), at(340), 20 * MINUTE_MS)) == [("traffic", GERMANY)]


def test_visitors_who_are_missing_from_while_rumline_was_away_are_no_incident():
    app = young_app(Fault({}, at(0), at(10), silent=True))
    assert AppWatch("shop", up_since_ms=at(10)).step(app, [], at(10.1)) == []
    assert gist(AppWatch("shop", up_since_ms=at(-10)).step(app, [], at(10.1))) == [("traffic", {})]


def test_an_outage_that_silences_all_traffic_is_never_called_over():
    app = young_app(Fault({}, at(0)), Fault({}, at(10), at(30 * 60), silent=True), rate=1)
    incidents = watch(app, at(0), at(20), 2 * MINUTE_MS)
    incidents = watch(app, at(20), at(24 * 60), HOUR_MS, incidents)
    assert {f.measure for incident in incidents for f in incident.findings} == {"time", "traffic"}
    assert {incident.status for incident in incidents} == {"open"}


def test_a_threefold_slowdown_of_a_small_site_is_found_within_four_hours():
    app = SimulatedApp(people(2000 / 86_400), [Fault({}, at(0))])
    assert gist(watch(app, at(0), at(240), 15 * MINUTE_MS)) == [("time", {})]


def test_a_creep_of_three_percent_a_day_is_found_by_day_ten():
    app = SimulatedApp(people(0.1), [Fault({}, at(0), factor=1.03**30, ramp_ms=30 * DAY_MS)])
    assert gist(watch(app, at(0), at(0) + 10 * DAY_MS + 1, DAY_MS, horizons=[DAYS])) == [("time", {})]


def test_the_same_outage_is_an_incident_each_day():
    days_ms = [day * DAY_MS for day in range(6)]
    app, incidents = young_app(*(Fault({}, at(0) + ms, at(30) + ms) for ms in days_ms), rate=0.5), []
    for ms in days_ms:
        incidents = watch(app, at(5) + ms, at(50) + ms, 10 * MINUTE_MS, incidents, horizons=[MINUTES])
    assert [incident.again for incident in incidents] == [None, *(incident.id for incident in incidents[:-1])]
    assert len(incidents) == len(days_ms)
    assert "again" in incidents[-1].entry_sentence(incidents[-1].timeline[0])


@pytest.mark.parametrize(("earlier_days", "opened"), [((), 1), ((1, 2, 4), 0)])
def test_a_rise_such_as_the_app_has_on_many_days_is_no_incident(earlier_days, opened):
    earlier = [
        Fault({}, at(200 * day) - day * DAY_MS, at(200 * day + 120) - day * DAY_MS, 2.2)
        for day in earlier_days
    ]
    app = SimulatedApp(people(0.5), [*earlier, Fault({}, at(0), factor=1.9)])
    assert len(watch(app, at(20), at(31), 10 * MINUTE_MS, horizons=[HALF_HOUR])) == opened


def test_a_rise_that_lasts_for_hours_is_an_incident_even_in_an_app_that_has_bad_days():
    earlier = [
        Fault({}, at(200 * day) - day * DAY_MS, at(200 * day + 240) - day * DAY_MS, 2.2) for day in (2, 3, 5)
    ]
    app = SimulatedApp(people(0.5), [*earlier, Fault({}, at(0), factor=2.1)])
    assert gist(watch(app, at(60), at(61), horizons=[HOURS])) == []
    assert gist(watch(app, at(200), at(201), horizons=[HOURS])) == [("time", {})]


def test_slow_hours_for_everyone_are_not_the_trouble_of_those_who_are_awake_then():
    """From 16:00 UTC to midnight is the day in Brazil, and it is usually quick."""
    quick = [Fault({}, at(240) - day * DAY_MS, at(720) - day * DAY_MS, 0.5) for day in range(1, 9)]
    app = SimulatedApp(people(0.5), quick)
    now, brazil = at(420), {"country": "BR"}
    baseline = Baseline(app.read(HOURS.base(now), [TIME], {}, 60_000)[TIME])
    expected = baseline.expect(app.read(HOURS.head(now), [TIME], {}, 60_000)[TIME])
    slower = measure_shift(baseline, expected, brazil).effect
    assert slower - effect_on_others(baseline, expected, brazil, []) < np.log1p(HOURS.tolerance) / 2
    assert slower > np.log1p(HOURS.tolerance)
