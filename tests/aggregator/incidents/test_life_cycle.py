"""The detector and the life of an incident, on the simulated site of the benchmark."""

import pytest

from benchmarks.incidents.simulation import START_MS, is_right, watch, with_fault
from benchmarks.incidents.site import Fault, Site
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_aggregator.incidents.lifecycle import AppWatch
from rumline_aggregator.incidents.recovery import LASTING_MS
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS

NOON_MS = START_MS + 12 * HOUR_MS
NIGHTLY_JOB_MS = START_MS + 2 * HOUR_MS
GERMANY, PRO = {"country": "DE"}, {"tag.plan": "pro"}


def at(minutes):
    return NOON_MS + round(minutes * MINUTE_MS)


def watched(*faults, minutes, rate=10, seed=0, since_ms=NOON_MS - 5 * HOUR_MS, tick_ms=MINUTE_MS):
    site = Site(seed, rate, since_ms, faults)
    return list(watch(site, TimeRange(at(0), at(minutes)), tick_ms=tick_ms).values())


def gist(incidents):
    return [(own.finding.measure, own.finding.where, own.finding.stage, own.resolution) for own in incidents]


@pytest.mark.parametrize("seed", range(3))
def test_four_percent_three_times_as_slow_are_named_within_five_minutes(seed):
    site = with_fault(seed, 30)
    [fault] = site.faults
    [incident] = watch(site, TimeRange(fault.start_ms, fault.start_ms + 5 * MINUTE_MS)).values()
    assert is_right(incident.finding, fault)
    assert abs(incident.started_ms - fault.start_ms) < 2 * MINUTE_MS


@pytest.mark.parametrize("rate", [1, 30])
def test_surges_and_a_shifting_mix_open_nothing(rate):
    site, span = Site(3, rate), TimeRange(at(0), at(90))
    counts = [site.count(TimeRange(ms, ms + MINUTE_MS)) for ms in range(*span, MINUTE_MS)]
    assert max(counts) > 1.5 * min(counts)
    assert watch(site, span, tick_ms=MINUTE_MS) == {}


def test_one_fault_opens_once_and_resolves_once_though_it_outlasts_the_baseline():
    [incident] = watched(Fault(GERMANY, at(0), at(100)), minutes=130, tick_ms=3 * MINUTE_MS)
    assert gist([incident]) == [("time", GERMANY, "request", "recovered")]
    assert at(100) < incident.resolved_ms < at(112)
    assert incident.finding.low < 2 < incident.finding.high
    assert incident.text.startswith("Back to normal after 1")


def test_a_lasting_change_is_closed_as_such_and_not_opened_again():
    minutes = LASTING_MS // MINUTE_MS + 90
    [incident] = watched(Fault(PRO, at(0)), minutes=minutes, rate=5, tick_ms=15 * MINUTE_MS)
    assert incident.resolution == "lasting"
    assert "closed as a lasting change" in incident.text


def test_thirty_minutes_of_history_are_enough_and_ten_are_not():
    assert gist(watched(Fault(PRO, at(0)), minutes=5, since_ms=at(-30))) == [("time", PRO, "request", None)]
    assert watched(Fault(PRO, at(0)), minutes=5, since_ms=at(-10)) == []


def test_trouble_that_began_before_the_watch_is_dated():
    [incident] = watched(Fault(PRO, at(-20)), minutes=1)
    assert abs(incident.started_ms - at(-20)) < 2 * MINUTE_MS


def test_a_spike_that_is_over_opens_nothing():
    assert watched(Fault({}, at(0), at(0.5), factor=10), minutes=12, rate=30) == []


def test_a_gradual_slowdown_is_found():
    fault = Fault({}, at(0), ramp_ms=2 * HOUR_MS)
    assert gist(watched(fault, minutes=120, tick_ms=5 * MINUTE_MS)) == [("time", {}, "request", None)]


def test_two_causes_are_two_incidents_and_end_apart():
    found = watched(Fault(GERMANY, at(0), at(15)), Fault({"country": "IN"}, at(2), stage="dom"), minutes=30)
    assert sorted(gist(found), key=str) == [
        ("time", GERMANY, "request", "recovered"),
        ("time", {"country": "IN"}, "dom", None),
    ]


def test_a_second_cause_for_everyone_is_told_from_the_first():
    found = watched(Fault(PRO, at(0), factor=8), Fault({}, at(6), at(14), factor=2, stage="dom"), minutes=25)
    assert gist(found) == [("time", PRO, "request", None), ("time", {}, "dom", "recovered")]


def test_one_cause_on_several_pages_or_with_errors_too_is_one_incident():
    pages = [Fault({"name": f"/page-{number}"}, at(0), at(20)) for number in (2, 3, 6)]
    [incident] = watched(*pages, minutes=40)
    assert sorted(own.where["name"] for own in incident.findings) == ["/page-2", "/page-3", "/page-6"]
    assert incident.resolution == "recovered"
    [incident] = watched(Fault(PRO, at(0), errors=0.4), minutes=15, rate=30)
    assert [(own.measure, own.where) for own in incident.findings] in (
        [("time", PRO), ("errors", PRO)],
        [("errors", PRO), ("time", PRO)],
    )


def test_trouble_that_spreads_stays_one_incident():
    rest = [Fault({"tag.plan": "free"}, at(6))]
    [incident] = watched(Fault(PRO, at(0)), *rest, minutes=15)
    assert [own.where for own in incident.findings] == [{}]


def test_trouble_that_comes_and_goes_does_not_open_each_time():
    bouts = [Fault(PRO, at(start), at(start + 6)) for start in range(0, 60, 12)]
    assert len(watched(*bouts, minutes=60)) <= 2


@pytest.mark.parametrize(("days", "opened"), [(0.5, 1), (1.5, 0), (9, 0)])
def test_a_nightly_job_is_no_incident_once_it_has_been_seen(days, opened):
    site = Site(0, 100, since_ms=NIGHTLY_JOB_MS - round(days * DAY_MS))
    span = TimeRange(NIGHTLY_JOB_MS + 3 * MINUTE_MS, NIGHTLY_JOB_MS + 5 * MINUTE_MS)
    assert len(watch(site, span, tick_ms=MINUTE_MS)) == opened


@pytest.mark.parametrize(("days_ago", "opened"), [((7, 14), 0), ((7,), 1), ((1,), 1), ((1, 4), 0)])
def test_only_what_repeats_is_a_rhythm(days_ago, opened):
    faults = [Fault(PRO, at(-5) - days * DAY_MS, at(30) - days * DAY_MS) for days in (0, *days_ago)]
    assert len(watched(*faults, minutes=1, since_ms=0)) == opened


def test_one_look_under_a_wrong_clock_closes_nothing_but_long_silence_does():
    [incident] = watched(Fault(PRO, at(0)), minutes=6)
    watcher, silent = AppWatch("simulated"), Site(0, 10, since_ms=at(0) + 800 * DAY_MS)
    looks = [watcher.step(silent, [incident], at(minute) + 730 * DAY_MS) for minute in range(10)]
    assert [[own.resolution for own in changed] for changed in looks] == [[]] * 9 + [["no-traffic"]]
