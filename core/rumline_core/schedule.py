"""Days and weekly times on the team's own clock, on which a day has 23 or 25 hours twice a year."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from rumline_core.clock import DAY_MS
from rumline_core.errors import InputError

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def local_time(time_ms: int, zone: ZoneInfo) -> datetime:
    return datetime.fromtimestamp(time_ms / 1000, zone)


def span_before(end_ms: int, span_ms: int, zone: ZoneInfo) -> int:
    """Where a span that ends at `end_ms` begins. Whole days reach back to the same time on the clock."""
    if span_ms % DAY_MS or span_ms >= end_ms:
        return max(0, end_ms - span_ms)
    return max(0, _unix_ms(local_time(end_ms, zone) - timedelta(days=span_ms // DAY_MS)))


@dataclass(frozen=True)
class WeeklyTime:
    weekday: int  # 0 is Monday
    time: time

    @classmethod
    def parse(cls, text: str) -> Self:
        if match := re.fullmatch(r"([a-z]{3,9}) +([01]?[0-9]|2[0-3]):([0-5][0-9])", text.strip().lower()):
            for weekday, name in enumerate(_WEEKDAYS):
                if name.startswith(match[1]):
                    return cls(weekday, time(int(match[2]), int(match[3])))
        raise InputError('expected a weekday and a time, such as "mon 09:00"')

    def latest_ms(self, now_ms: int, zone: ZoneInfo) -> int:
        """The last time that it came. A time that the clock shows twice comes once, the first time."""
        today = local_time(now_ms, zone).date()
        day = today - timedelta(days=(today.weekday() - self.weekday) % 7)
        times_ms = (
            _unix_ms(datetime.combine(day - timedelta(weeks=back), self.time, zone)) for back in (0, 1)
        )
        return next(time_ms for time_ms in times_ms if time_ms <= now_ms)


def _unix_ms(moment: datetime) -> int:
    return round(moment.timestamp() * 1000)
