"""The life of an incident, on the simulated single-page app."""

import pytest

from rumline_aggregator.incidents.horizons import HALF_HOUR, HORIZONS, MINUTES
from rumline_aggregator.incidents.lifecycle import AppWatch
from rumline_aggregator.incidents.recovery import LASTING_MS
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from testkit.simulated_app import START_MS, Fault, SimulatedApp, is_right, watch
from testkit.single_page_visits import SinglePageVisits, with_small_fault

pytestmark = pytest.mark.slow

NOON_MS = START_MS + 12 * HOUR_MS
NIGHTLY_JOB_MS = START_MS + 2 * HOUR_MS
GERMANY, JAPAN, PRO = {"country": "DE"}, {"country": "JP"}, {"tag.plan": "pro"}


def at(minutes):
    return NOON_MS + round(minutes * MINUTE_MS)


def app(*faults, rate=10, since_ms=NOON_MS - 5 * HOUR_MS):
    return SimulatedApp(SinglePageVisits(0, rate), faults, since_ms)


def watched(*faults, minutes, tick_ms=MINUTE_MS, horizons=(MINUTES, HALF_HOUR), **options):
    return watch(app(*faults, **options), at(0), at(minutes), tick_ms, horizons=horizons)


def gist(incidents):
    return [(i.finding.measure, i.finding.where, i.finding.stage, i.resolution) for i in incidents]


def kinds(incident):
    return [entry.kind for entry in incident.timeline]


def near(minutes, within=1):
    return pytest.approx(at(minutes), abs=within * MINUTE_MS)


@pytest.mark.parametrize("seed", range(3))
def test_four_percent_three_times_as_slow_are_named_within_five_minutes(seed):
    site = with_small_fault(seed, 30)
    [fault] = site.faults
    [incident] = watch(site, fault.start_ms, fault.start_ms + 5 * MINUTE_MS, horizons=[MINUTES])
    assert is_right(incident.finding, fault)
    assert abs(incident.started_ms - fault.start_ms) < 2 * MINUTE_MS


@pytest.mark.parametrize("rate", [1, 30])
def test_surges_and_a_shifting_mix_open_nothing(rate):
    visits = SinglePageVisits(3, rate)
    counts = [visits.count(ms, ms + MINUTE_MS) for ms in range(at(0), at(90), MINUTE_MS)]
    assert max(counts) > 1.5 * min(counts)
    assert watch(SimulatedApp(visits, since_ms=at(-300)), at(0), at(90), 3 * MINUTE_MS) == []


def test_one_fault_opens_once_and_resolves_once_though_it_outlasts_the_baseline():
    [incident] = watched(Fault(GERMANY, at(0), at(100)), minutes=130, tick_ms=4 * MINUTE_MS)
    assert gist([incident]) == [("time", GERMANY, "request", "recovered")]
    assert kinds(incident) == ["opened", "ended"]
    assert at(100) < incident.resolved_ms < at(113)
    assert (incident.started_ms, incident.ended_ms) == (near(0), near(100))
    assert incident.finding.low < 2 < incident.finding.high
    assert incident.peak == pytest.approx(2, abs=0.7)
    assert incident.text.startswith(("Back to normal after 99 min", "Back to normal after 100 min"))


def test_a_lasting_change_is_closed_as_such_and_not_opened_again():
    minutes = LASTING_MS // MINUTE_MS + 90
    [incident] = watched(
        Fault(PRO, at(0)), minutes=minutes, rate=1.9, tick_ms=30 * MINUTE_MS, horizons=HORIZONS
    )
    assert (incident.resolution, incident.ended_ms) == ("lasting", None)
    assert "closed as a lasting change" in incident.text


def test_thirty_minutes_of_history_are_enough_and_ten_are_not():
    assert gist(watched(Fault(PRO, at(0)), minutes=5, since_ms=at(-30))) == [("time", PRO, "request", None)]
    assert watched(Fault(PRO, at(0)), minutes=5, since_ms=at(-10)) == []


def test_trouble_that_began_before_the_watch_is_dated():
    [incident] = watched(Fault(PRO, at(-20)), minutes=1)
    assert incident.started_ms == near(-20, within=2)


def test_a_spike_that_is_over_opens_nothing():
    assert watched(Fault({}, at(0), at(0.5), factor=10), minutes=12, rate=30) == []


def test_a_gradual_slowdown_is_found():
    fault = Fault({}, at(0), ramp_ms=2 * HOUR_MS)
    assert gist(watched(fault, minutes=120, tick_ms=10 * MINUTE_MS)) == [("time", {}, "request", None)]


def test_two_causes_are_two_incidents_and_end_apart():
    found = watched(Fault(GERMANY, at(0), at(15)), Fault({"country": "IN"}, at(2), stage="dom"), minutes=30)
    assert sorted(gist(found), key=str) == [
        ("time", GERMANY, "request", "recovered"),
        ("time", {"country": "IN"}, "dom", None),
    ]


def test_three_countries_that_are_slow_in_three_stages_are_three_incidents():
    stages = {"DE": "request", "IN": "dom", "BR": "template"}
    faults = [Fault({"country": country}, at(0), factor=4, stage=stage) for country, stage in stages.items()]
    found = watched(*faults, minutes=6, rate=30)
    assert {i.finding.where.get("country"): i.finding.stage for i in found} == stages
    assert [i.finding.change for i in found] == pytest.approx([3, 3, 3], abs=1.2)


def test_a_second_cause_for_everyone_is_told_from_the_first():
    found = watched(Fault(PRO, at(0), factor=8), Fault({}, at(6), at(14), factor=2, stage="dom"), minutes=25)
    assert gist(found) == [("time", PRO, "request", None), ("time", {}, "dom", "recovered")]


def test_one_cause_on_several_pages_or_with_errors_too_is_one_incident():
    pages = [Fault({"name": f"/page-{number}"}, at(0), at(20)) for number in (2, 3, 6)]
    [incident] = watched(*pages, minutes=30, tick_ms=2 * MINUTE_MS)
    assert sorted(finding.where["name"] for finding in incident.findings) == ["/page-2", "/page-3", "/page-6"]
    assert incident.resolution == "recovered"
    [incident] = watched(Fault(PRO, at(0), errors=0.4), minutes=8, rate=30)
    assert sorted((f.measure, f.where) for f in incident.findings) == [("errors", PRO), ("time", PRO)]
    assert kinds(incident) == ["opened"]


@pytest.mark.parametrize("minutes", [4, 20])
def test_errors_hit_only_the_visitors_who_had_one(minutes):
    [slow] = watched(Fault(PRO, at(0)), minutes=minutes, rate=30)
    [failing] = watched(Fault(PRO, at(0), factor=1, errors=0.1), minutes=minutes, rate=30)
    assert slow.visitors == slow.finding.visitors
    assert failing.finding.measure == "errors"
    assert failing.finding.head <= failing.visitors / failing.finding.visitors < 0.6


def test_trouble_that_spreads_says_so_once_whatever_measures_show_it():
    faults = Fault(PRO, at(0), errors=0.5), Fault({"tag.plan": "free"}, at(6), errors=0.5)
    [incident] = watched(*faults, minutes=20)
    assert kinds(incident) == ["opened", "spread"]
    assert (incident.finding.where, incident.timeline[1].at_ms) == ({}, near(6))


def test_an_incident_whose_wider_part_ends_first_stays_open_for_its_first_audience():
    others = [
        Fault({"country": "JP"}, at(10), at(20), factor=1 / 3.86),
        Fault({}, at(10), at(20), factor=3.86),
    ]
    site = app(Fault(JAPAN, at(0), at(40), factor=3.86), *others, rate=30)
    [incident] = watch(site, at(0), at(35), 2 * MINUTE_MS, horizons=[MINUTES])
    assert kinds(incident) == ["opened", "spread", "narrowed"]
    assert [entry.at_ms for entry in incident.timeline] == [near(0), near(10), near(20)]
    assert [entry.findings[0].where for entry in incident.timeline] == [JAPAN, {}, JAPAN]
    assert incident.timeline[1].findings[0].change == pytest.approx(2.86, abs=0.7)
    assert gist([incident]) == [("time", JAPAN, "request", None)]

    [incident] = watch(site, at(35), at(50), 2 * MINUTE_MS, [incident], horizons=[MINUTES])
    assert (incident.resolution, incident.ended_ms) == ("recovered", near(40))
    assert [finding.change for finding in incident.findings] == pytest.approx([2.86, 2.86], abs=0.7)


def test_trouble_that_gets_much_worse_says_so_once_and_keeps_its_peak():
    faults = Fault({}, at(0), at(35), factor=2), Fault({}, at(10), at(22), factor=4)
    [incident] = watched(*faults, minutes=45, horizons=[MINUTES])
    assert kinds(incident) == ["opened", "worsened", "ended"]
    assert (incident.peak, incident.ended_ms) == (pytest.approx(7, rel=0.2), near(35))


def test_trouble_that_comes_and_goes_does_not_open_each_time():
    bouts = [Fault(PRO, at(start), at(start + 6)) for start in range(0, 60, 12)]
    assert len(watched(*bouts, minutes=60, tick_ms=2 * MINUTE_MS)) <= 2


def test_a_short_fault_soon_after_another_has_its_own_length_and_size():
    faults = Fault({}, at(0), at(8), factor=3.9), Fault({}, at(16), at(19), factor=3.9)
    first, second = watched(*faults, minutes=40)
    assert (second.started_ms, second.ended_ms) == (near(16, within=0.3), near(19, within=0.3))
    assert [second.finding.change, second.peak] == pytest.approx([2.9, 2.9], abs=0.6)
    assert (first.again, second.again) == (None, first.id)


def test_a_fault_that_ended_while_nobody_watched_ended_when_the_data_says():
    site = app(Fault(PRO, at(0), at(50)))
    [incident] = watch(site, at(5), at(6))
    [incident] = watch(site, at(20 * 60), at(20 * 60) + 1, known=[incident], horizons=[])
    assert (incident.resolution, incident.ended_ms) == ("recovered", near(50))
    assert incident.text.startswith(("Back to normal after 49", "Back to normal after 50"))


@pytest.mark.parametrize(("days", "opened"), [(0.5, 1), (1.5, 0), (9, 0)])
def test_a_nightly_job_is_no_incident_once_it_has_been_seen(days, opened):
    site = app(rate=100, since_ms=NIGHTLY_JOB_MS - round(days * DAY_MS))
    start_ms = NIGHTLY_JOB_MS + 3 * MINUTE_MS
    assert len(watch(site, start_ms, start_ms + 2 * MINUTE_MS, MINUTE_MS, horizons=[MINUTES])) == opened


@pytest.mark.parametrize(
    ("days_ago", "opened"), [((7, 14), 0), ((1, 2, 4, 6), 0), ((7,), 1), ((1,), 1), ((1, 2), 1)]
)
def test_a_great_rise_is_seasonal_only_if_most_days_or_weeks_had_it(days_ago, opened):
    faults = [Fault(PRO, at(-5) - days * DAY_MS, at(30) - days * DAY_MS) for days in (0, *days_ago)]
    assert len(watched(*faults, minutes=1, since_ms=0, horizons=[MINUTES])) == opened


def test_one_search_under_a_wrong_clock_closes_nothing_but_long_silence_does():
    [incident] = watched(Fault(PRO, at(0)), minutes=6)
    watcher, silent = AppWatch("simulated"), app(since_ms=at(0) + 800 * DAY_MS)
    searches = [watcher.step(silent, [incident], at(minute) + 730 * DAY_MS) for minute in range(10)]
    assert [[i.resolution for i in changed] for changed in searches] == [[]] * 9 + [["no-traffic"]]
