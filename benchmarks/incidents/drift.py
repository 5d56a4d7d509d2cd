"""The watcher on real drift: the model's visitors, whose times follow a real series of latencies.

    python -m benchmarks.incidents.drift FOLDER [--rate 1] [--every 900] [--only PATTERN]

FOLDER has CSV files with the columns TimeStamp, Value and Label and a row for each hour, as those of
microsoft/cloud-monitoring-dataset do. A rise is a labelled stretch that reaches 1.5 times the usual for its
time of day, and a quiet day has no label within 12 hours. Both count from day 8.
Exits with 1 if a figure misses its target.
"""

import argparse
import csv
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from benchmarks.incidents.rules import add_rule_option, switch_off
from rumline_aggregator.analysis.measures import TIME
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS
from testkit.simulated_app import START_MS, SimulatedApp, watch
from testkit.visitors import Population

_FIRST_HOUR = 7 * 24
_NEAR_H = 12
_STEP_MS = 5 * MINUTE_MS
_STEPS_A_DAY = DAY_MS // _STEP_MS


class Series:
    def __init__(self, path):
        rows = list(csv.DictReader(path.read_text("utf-8").splitlines()))
        values = np.array([float(row["Value"]) for row in rows])
        labelled, self.hours = np.array([row["Label"] != "0" for row in rows]), np.arange(len(rows))
        # A value of 0 is an hour with no measurement.
        self.usable = np.median(values) > 0
        values = np.interp(self.hours, self.hours[values > 0], values[values > 0])
        self.factors = values / np.median(values)
        usual = np.array([np.median(values[hour::24]) for hour in range(24)])[self.hours % 24]
        self.rises = [
            TimeRange(START_MS + (first - 1) * HOUR_MS, START_MS + (last + 1) * HOUR_MS)
            for first, last in np.flatnonzero(np.diff(labelled, prepend=False, append=False)).reshape(-1, 2)
            if first >= _FIRST_HOUR and (values / usual)[first:last].max() >= 1.5
        ]
        self.quiet_days = [
            day
            for day in range(_FIRST_HOUR // 24, len(rows) // 24)
            if not labelled[24 * day - _NEAR_H : 24 * (day + 1) + _NEAR_H].any()
        ]
        self.end_ms = START_MS + len(rows) * HOUR_MS

    def drift(self, times_ms):
        return np.log(np.interp((times_ms - START_MS) / HOUR_MS, self.hours, self.factors))

    def score(self, alarms):
        """Each alarm is the range from when it opened to when it closed."""
        return Counter(
            rises=len(self.rises),
            found=sum(any(a < rise.end_ms and rise.start_ms < b for a, b in alarms) for rise in self.rises),
            days=len(self.quiet_days),
            false=sum((opened_ms - START_MS) // DAY_MS in self.quiet_days for opened_ms, _ in alarms),
        )


def watcher_alarms(app, series, every_ms):
    incidents = watch(app, START_MS + 6 * DAY_MS, series.end_ms, every_ms)
    for incident in incidents:
        print(f"  Day {(incident.opened_ms - START_MS) / DAY_MS:.2f}: {incident.text}")
    return [(incident.opened_ms, incident.resolved_ms or series.end_ms) for incident in incidents]


def plain_alarms(app, series):
    """By two rules on the median of each five minutes, which close once they have been quiet for an hour."""
    medians = []
    for day_ms in range(START_MS, series.end_ms, DAY_MS):
        events, _, _ = app.events(TimeRange(day_ms, day_ms + DAY_MS), {}, 10**6)
        order = np.argsort(events.times_ms)
        edges = events.times_ms[order].searchsorted(day_ms + _STEP_MS * np.arange(1, _STEPS_A_DAY))
        medians.append(
            [np.median(logs) if len(logs) else np.nan for logs in np.split(events.values[order], edges)]
        )
    medians = np.exp(medians)
    over_week, over_time_of_day = np.zeros((2, *medians.shape), bool)
    for day in range(7, len(medians)):
        week = medians[day - 7 : day]
        over_week[day] = medians[day] > 1.5 * np.nanmedian(week)
        half_hours = week.reshape(7, 48, -1)
        usual = np.nanmedian(half_hours, axis=(0, 2), keepdims=True)
        deviation = 1.48 * np.nanmedian(abs(half_hours - usual), axis=(0, 2), keepdims=True)
        over_time_of_day[day] = (
            medians[day].reshape(48, -1) > np.maximum(usual + 5 * deviation, 1.27 * usual)
        ).ravel()

    def alarms(firing):
        held = np.convolve(firing.ravel(), np.ones(HOUR_MS // _STEP_MS)) > 0
        steps = np.flatnonzero(np.diff(held, prepend=False, append=False)).reshape(-1, 2)
        return (START_MS + (steps + 1) * _STEP_MS).tolist()

    return {
        "Over 1.5 times last week's median": alarms(over_week),
        "Over that half hour's median by 5 MAD and 27%": alarms(over_time_of_day),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rate", type=float, default=1, help="page views a second")
    parser.add_argument("--every", type=int, default=900, help="seconds between searches")
    parser.add_argument("--only", default="", help="a pattern of the files' names")
    parser.add_argument("--all-measures", action="store_true", help="not only time, which alone drifts")
    add_rule_option(parser)
    options = parser.parse_args()
    switch_off(options.without)
    people, totals = Population(0, options.rate), defaultdict(Counter)
    for path in sorted(options.folder.glob("*.csv")):
        if not re.search(options.only, path.name):
            continue
        if not (series := Series(path)).usable:
            print(f"{path.name} is left out: most of its hours have no measurement")
            continue
        app = SimulatedApp(
            people, since_ms=START_MS, drift=series.drift, measures=None if options.all_measures else [TIME]
        )
        alarms = {
            "The watcher": watcher_alarms(app, series, options.every * SECOND_MS),
            **plain_alarms(app, series),
        }
        for rule, ranges in alarms.items():
            totals[rule].update(series.score(ranges))
        print(f"{path.name}: {dict(series.score(alarms['The watcher']))}", flush=True)
    if not totals:
        raise SystemExit(f"{options.folder} has no series")
    for rule, total in totals.items():
        a_month = 30 * total["false"] / max(1, total["days"])
        print(f"{rule}: {total['found']} of {total['rises']} rises; {a_month:.1f} incidents in 30 quiet days")
    total = totals["The watcher"]
    if total["found"] < 0.85 * total["rises"] or 30 * total["false"] > 3 * total["days"]:
        raise SystemExit("Missed a target")


if __name__ == "__main__":
    main()
