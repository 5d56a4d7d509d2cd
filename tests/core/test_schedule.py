"""Weeks on the team's clock."""

from zoneinfo import ZoneInfo

import pytest

from rumline_core.clock import DAY_MS, HOUR_MS, format_time, parse_time_ms
from rumline_core.schedule import WeeklyTime, span_before

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.mark.parametrize(
    ("schedule", "now", "latest"),
    [
        ("mon 09:00", "2026-03-23T08:00:00Z", "2026-03-23T08:00"),
        ("mon 09:00", "2026-03-30T06:59:59Z", "2026-03-23T08:00"),
        ("Monday 9:00", "2026-03-30T07:00:00Z", "2026-03-30T07:00"),
        ("mon 00:30", "2026-06-07T22:45:00Z", "2026-06-07T22:30"),  # still Sunday in UTC
        ("sun 02:30", "2026-03-29T12:00:00Z", "2026-03-29T01:30"),  # which the clock skips
        ("sun 02:30", "2026-10-25T01:45:00Z", "2026-10-25T00:30"),  # which it shows twice
    ],
)
def test_the_last_time_that_a_weekly_time_came(schedule, now, latest):
    assert format_time(WeeklyTime.parse(schedule).latest_ms(parse_time_ms(now, "now"), BERLIN))[:16] == latest


@pytest.mark.parametrize(
    ("end", "span_ms", "hours"),
    [
        ("2026-03-30T07:00:00Z", 7 * DAY_MS, 167),
        ("2026-10-26T08:00:00Z", 7 * DAY_MS, 169),
        ("2026-03-29T07:00:00Z", 12 * HOUR_MS, 12),
    ],
)
def test_whole_days_follow_summer_time(end, span_ms, hours):
    end_ms = parse_time_ms(end, "end")
    assert end_ms - span_before(end_ms, span_ms, BERLIN) == hours * HOUR_MS
