"""False incidents and the time to a true one in a single-page app, for the watcher and the Prometheus rules.

    python -m benchmarks.incidents.simulation quiet [--rate 30] [--days 30] [--seed 0]
    python -m benchmarks.incidents.simulation faults [--rate 30] [--runs 100] [--seed 0]

Exits with 1 if a figure misses its target.
"""

import argparse
from collections import Counter

import numpy as np

from benchmarks.incidents.alert_rules import firing
from benchmarks.incidents.rules import add_rule_option, switch_off
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_aggregator.incidents.horizons import HALF_HOUR, MINUTES
from rumline_core.clock import DAY_MS, MINUTE_MS, SECOND_MS
from testkit.simulated_app import START_MS, TICK_MS, SimulatedApp, is_right, watch
from testkit.single_page_visits import SinglePageVisits, with_small_fault

DEADLINE_MS = 5 * MINUTE_MS
_HORIZONS = (MINUTES, HALF_HOUR)  # the others cannot see half an hour, and their baselines take long to draw


def quiet(seed, rate, days, tick_ms):
    """Each day is another site."""
    counts = Counter()
    for day in range(seed, seed + days):
        site, span = SimulatedApp(SinglePageVisits(day, rate)), TimeRange(START_MS, START_MS + DAY_MS)
        for incident in watch(site, *span, tick_ms):
            print(f"  Day {day}: {incident.text}")
            counts["incidents"] += 1
        counts["alerts"] += int(np.count_nonzero(np.diff(firing(site, span).astype(int), prepend=0) > 0))
        print(f"  After day {day}: {counts['incidents']} and {counts['alerts']}", flush=True)
    return counts


def faults(seed, rate, runs, early_only):
    counts, delays_ms = Counter(), []
    for run in range(seed, seed + runs):
        site = with_small_fault(run, rate)
        [fault] = site.faults
        start_ms = fault.start_ms - int(np.random.default_rng(run).integers(TICK_MS))
        early = watch(site, start_ms, fault.start_ms + DEADLINE_MS, horizons=_HORIZONS)
        counts["in time"] += bool(early)
        counts["right"] += len(early) == 1 and is_right(early[0].finding, fault)
        if early_only:
            continue
        whole = watch(
            site,
            start_ms + DEADLINE_MS + TICK_MS,
            fault.end_ms + 30 * MINUTE_MS,
            known=early,
            horizons=_HORIZONS,
        )
        counts["once"] += bool(whole) and all(i.ended_ms and i.resolved_ms > fault.end_ms for i in whole)
        delays_ms += [incident.opened_ms - fault.start_ms for incident in whole][:1]
        fired = firing(site, TimeRange(fault.start_ms - MINUTE_MS, fault.end_ms))
        counts["alert in time"] += not fired[0] and fired[: 1 + DEADLINE_MS // MINUTE_MS].any()
        counts["alert"] += not fired[0] and fired.any()
        counts["split"] += len(whole) > 1
    return counts, delays_ms


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["quiet", "faults"])
    parser.add_argument("--rate", type=float, default=30, help="events a second")
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0, help="of the first day or run")
    parser.add_argument("--every", type=int, default=30, help="seconds between searches on quiet days")
    parser.add_argument("--early", action="store_true", help="watch only the first five minutes of a fault")
    add_rule_option(parser)
    options = parser.parse_args()
    switch_off(options.without)
    if options.part == "quiet":
        counts = quiet(options.seed, options.rate, options.days, options.every * SECOND_MS)
        print(
            f"In {options.days} days: {counts['incidents']} false incidents, {counts['alerts']} false alerts"
        )
        missed = counts["incidents"] > max(1, options.days / 30)
    else:
        counts, delays_ms = faults(options.seed, options.rate, options.runs, options.early)
        print(f"Of {options.runs} faults, within 5 minutes: {counts['in time']} incidents")
        print(f"  with the right audience and stage: {counts['right']}")
        if not options.early:
            print(
                f"  At all: {len(delays_ms)}, after a median of {np.median(delays_ms or np.nan) / 1000:.0f} s"
            )
            print(f"  Resolved after their end: {counts['once']}; more than one incident: {counts['split']}")
            print(f"Alerts within 5 minutes: {counts['alert in time']}; within 30: {counts['alert']}")
        missed = counts["right"] < 0.9 * options.runs
    if missed:
        raise SystemExit("Missed the target")


if __name__ == "__main__":
    main()
