import json
import subprocess
from collections import defaultdict

import pytest

from rumline.demo.history import HISTORY_MS, extend_history
from rumline.demo.simulation import visits
from rumline.demo.traffic import send_traffic
from rumline_core.clock import HOUR_MS
from rumline_core.errors import InputError, NotMeasuredError
from testkit.command import RUMLINE, free_ports
from testkit.service import running_service

pytestmark = pytest.mark.slow

NOW_MS = 1_790_000_001_234


def count_events(from_ms, to_ms):
    return sum(len(visit.events) for visit in visits(from_ms, to_ms, NOW_MS))


def test_a_period_has_the_same_visits_however_it_is_cut():
    start, cut, end = NOW_MS - HOUR_MS, NOW_MS - 1_234_567, NOW_MS
    whole = list(visits(start, end, cut))
    assert whole == [*visits(start, cut, cut), *visits(cut, end, cut)]
    assert all(start - 5000 < visit.received_ms <= end for visit in whole)
    assert {visit.envelope.app for visit in whole} == {"mail-simulated"}
    assert {event.outcome for visit in whole for event in visit.events} == {
        "ok",
        "error",
        "timeout",
        "aborted",
    }


def test_people_make_several_page_views_with_every_kind_of_wait():
    by_visitor = defaultdict(list)
    for visit in (hour := list(visits(NOW_MS - HOUR_MS, NOW_MS, NOW_MS))):
        by_visitor[visit.envelope.visitor].append(visit.envelope.audience)
    assert 2 < len(hour) / len(by_visitor) < 5
    assert {len(set(audiences)) for audiences in by_visitor.values()} == {1}
    events = [event for visit in hour for event in visit.events]
    assert {event.kind for event in events} == {"load", "transition", "interaction"}
    assert {event.cache for event in events if event.kind == "load"} == {"hit", "miss", "browser"}
    assert {target.saves_ms < target.ms for event in events for target in event.attribution} == {True, False}


def test_the_switch_slows_the_requests_of_one_audience_and_nothing_else():
    period = NOW_MS - HOUR_MS, NOW_MS, NOW_MS
    changed = {
        (usual.envelope.audience[3], stage)
        for usual, slowed in zip(visits(*period), visits(*period, slow_audience=True), strict=True)
        for before, after in zip(usual.events, slowed.events, strict=True)
        for stage in before.stages
        if before.stages[stage] != after.stages[stage]
    }
    assert changed == {("ios", "request")}


def test_a_restart_adds_only_the_time_since(tmp_path):
    spool = tmp_path / "spool"
    spool.mkdir()
    assert extend_history(tmp_path, spool, NOW_MS) == count_events(NOW_MS - HISTORY_MS, NOW_MS) > 10_000
    assert extend_history(tmp_path, spool, NOW_MS) == 0
    assert extend_history(tmp_path, spool, NOW_MS - HOUR_MS) == 0  # the clock was set back
    assert extend_history(tmp_path, spool, NOW_MS + HOUR_MS) == count_events(NOW_MS, NOW_MS + HOUR_MS)


def test_a_bookmark_of_format_1_is_continued(tmp_path):
    (tmp_path / "simulated-history.json").write_text(
        '{"version":1,"until_ms":1789999941234,"last_release_ms":1790000001234}'
    )
    assert extend_history(tmp_path, tmp_path, NOW_MS) == count_events(NOW_MS - 60_000, NOW_MS) > 0


@pytest.mark.parametrize("bookmark", ["", "[]", '{"version": 1}', '{"version": 2}'])
def test_an_unreadable_bookmark_is_named(tmp_path, bookmark):
    (tmp_path / "simulated-history.json").write_text(bookmark)
    with pytest.raises(InputError, match=r"simulated-history\.json"):
        extend_history(tmp_path, tmp_path, NOW_MS)


def test_all_traffic_sent_to_a_collector_is_stored(tmp_path):
    with running_service(tmp_path) as service:
        command = [*RUMLINE, "demo", "--send-to", service.url, "--duration", "2", "--json"]
        delivery = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        assert delivery["undelivered_beacons"] == 0

        browsers = service.wait_for(delivery["events"], "mail-simulated", by="browser")
        assert service.events("mail-simulated") == delivery["events"]
        assert service.events("mail-simulated", kind="load") == delivery["beacons"]
        assert "other" not in {group["key"]["browser"] for group in browsers}
        assert (
            service.events("mail-simulated", end="content", cache="hit,miss,browser") == delivery["beacons"]
        )
        assert service.api("status")["dropped"] == []

        with pytest.raises(InputError, match="404"):
            send_traffic(f"{service.url}/elsewhere", 1)


def test_an_absent_collector_is_reported():
    [port] = free_ports(1)
    with pytest.raises(NotMeasuredError, match="no beacon reached"):
        send_traffic(f"http://127.0.0.1:{port}", 0.1)


@pytest.mark.parametrize("url", ["", "127.0.0.1:8470", "ftp://127.0.0.1", "http://", "http://127.0.0.1:x"])
def test_a_bad_address_is_refused(url):
    with pytest.raises(InputError, match="--send-to"):
        send_traffic(url, 1)


@pytest.mark.parametrize("duration_s", [0, -1, float("nan"), float("inf")])
def test_sending_is_bounded(duration_s):
    [port] = free_ports(1)
    with pytest.raises(InputError, match="--duration"):
        send_traffic(f"http://127.0.0.1:{port}", duration_s)
