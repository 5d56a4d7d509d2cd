"""A service whose system clock is two years off, from its start and while it runs."""

import json

from rumline_core.clock import DAY_MS
from testkit.command import eventually
from testkit.fake_clock import FakeClock
from testkit.service import run_rumline, running_service

CONFIG = f"refresh = 1\nlimits = {{exact_events = 0, age_ms = {9 * DAY_MS}}}"
ALL_TIME = {"from": "2000-01-01", "to": "2099-01-01"}


def test_every_event_is_counted_once_through_jumps_in_both_directions(tmp_path):
    clock, sent = FakeClock(tmp_path), []

    def start():
        return running_service(tmp_path, config=CONFIG, env=clock.environment, embedded=True)

    def send_one_more(service, **fields):
        # With the one before, as a browser sends it that has had no answer.
        sent.append({"id": str(len(sent)), "name": "open", "total": 100, **fields})
        assert service.send(*sent[-2:]).status_code == 204
        assert service.wait_for(len(sent), **ALL_TIME)[0]["count"] == len(sent)

    def wait_for_offset(service, years):
        def offset_years():
            return round(service.metric("rumline_clock_offset_seconds") / 31_536_000)

        eventually(lambda: offset_years() == years, f"an offset of {years} years")
        assert [problem["kind"] for problem in service.api("status")["problems"]] == ["clock"] * bool(years)

    with start() as service:
        send_one_more(service, age=5 * DAY_MS)
        send_one_more(service)
        clock.jump("-2y")
        wait_for_offset(service, -2)
        send_one_more(service)
        assert service.events(window="7d") == 3
        clock.jump("+2y")
        wait_for_offset(service, 2)
        send_one_more(service)
        assert service.metric("rumline_clock_jumps_total") == 2
    assert service.log.read_text().count("The system clock reads") == 2

    for years in (-2, 2, 0):
        clock.set(f"{years:+}y")
        with start() as service:
            wait_for_offset(service, years)
            send_one_more(service)
            assert service.dropped("expired") == 0
            if not years:
                assert service.events(window="7d") == len(sent) - 2  # two bear the later date
                last_s = eventually(lambda: service.metric("rumline_last_event_timestamp_seconds"), "figures")
                assert last_s <= service.metric("rumline_last_refresh_timestamp_seconds")
        assert "The system clock reads" in service.log.read_text() or not years

    clock.set("+1y")
    states = []
    for flags in ((), ("--accept-clock",), ()):
        done = run_rumline("doctor", "--json", *flags, cwd=tmp_path, env=clock.environment)
        states += [
            check["state"] for check in json.loads(done.stdout)["checks"] if check["subject"] == "clock"
        ]
    assert states == ["warning", "repaired", "ok"]

    clock.set("+3y")
    with start() as service:
        wait_for_offset(service, 2)
        assert service.events(**ALL_TIME) == len(sent)
        assert run_rumline("doctor", "--accept-clock", cwd=tmp_path).returncode == 0
        wait_for_offset(service, 0)
