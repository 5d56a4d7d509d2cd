"""False incidents and the time to a true one, for the watcher's own code and for the Prometheus rules.

    python -m benchmarks.incidents.simulation quiet [--rate 30] [--days 30] [--seed 0]
    python -m benchmarks.incidents.simulation faults [--rate 30] [--runs 100] [--seed 0]

Exits with 1 if a figure misses its target.
"""

import argparse
import itertools
from collections import Counter

import numpy as np

from benchmarks.incidents.alert_rules import firing
from benchmarks.incidents.site import AUDIENCE_LABELS, AUDIENCES, CHUNK_MS, STAGES, Fault, Site
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_aggregator.incidents.lifecycle import MEMORY_MS, AppWatch
from rumline_core.clock import DAY_MS, MINUTE_MS, SECOND_MS

TICK_MS = 30 * SECOND_MS
START_MS = 20_000 * DAY_MS
DEADLINE_MS = 5 * MINUTE_MS
FAULT_MS = 30 * MINUTE_MS


def watch(site, span, incidents=None, tick_ms=TICK_MS):
    """Each incident as it stands at the end."""
    watcher, incidents = AppWatch("simulated"), dict(incidents or {})
    for now_ms in range(*span, tick_ms):
        known = [own for own in incidents.values() if (own.resolved_ms or now_ms) > now_ms - MEMORY_MS]
        incidents |= {own.id: own for own in watcher.step(site, known, now_ms)}
    return incidents


def quiet(seed, rate, days):
    """Each day is another site."""
    counts = Counter()
    for day in range(seed, seed + days):
        site, span = Site(day, rate), TimeRange(START_MS, START_MS + DAY_MS)
        for incident in watch(site, span).values():
            print(f"  Day {day}: {incident.text}")
            counts["incidents"] += 1
        counts["alerts"] += int(np.count_nonzero(np.diff(firing(site, span).astype(int), prepend=0) > 0))
        print(f"  After day {day}: {counts['incidents']} and {counts['alerts']}", flush=True)
    return counts


def with_fault(seed, rate):
    """At any time of day, any audience of one or two dimensions that has 4% of the visits then and before."""
    rng = np.random.default_rng(seed)
    start_ms = START_MS + int(rng.integers(DAY_MS))
    # The site has that rate when the fault begins, whether that is at night or in a surge.
    busy = Site(seed, 1000).count(TimeRange(start_ms, start_ms + DEADLINE_MS)) / DEADLINE_MS
    site = Site(seed, rate / busy)
    visits = np.array([site.visits_per_s(start_ms // CHUNK_MS + step) for step in range(-6, 2)])
    wheres = dict.fromkeys(
        labels for own in AUDIENCES for size in (1, 2) for labels in itertools.combinations(own.items(), size)
    )
    shares = np.array([visits @ AUDIENCE_LABELS.matching(dict(own)) for own in wheres]) / visits.sum(axis=1)
    where = dict(list(wheres)[rng.choice(np.argsort(abs(shares - 0.04).max(axis=1))[:5])])
    site.faults = [Fault(where, start_ms, start_ms + FAULT_MS, stage=str(rng.choice(list(STAGES))))]
    return site


def is_right(finding, fault):
    """Samsung's browser on Android is the same audience as Samsung's browser."""
    named, hit = (AUDIENCE_LABELS.matching(own.where) for own in (finding, fault))
    return np.array_equal(named, hit) and (finding.measure, finding.stage) == ("time", fault.stage)


def faults(seed, rate, runs):
    counts, delays_ms = Counter(), []
    for run in range(seed, seed + runs):
        site = with_fault(run, rate)
        [fault] = site.faults
        start_ms = fault.start_ms - int(np.random.default_rng(run).integers(TICK_MS))
        early = watch(site, TimeRange(start_ms, fault.start_ms + DEADLINE_MS))
        counts["in time"] += bool(early)
        counts["right"] += len(early) == 1 and all(is_right(own.finding, fault) for own in early.values())
        whole = watch(site, TimeRange(start_ms + DEADLINE_MS + TICK_MS, fault.start_ms + 2 * FAULT_MS), early)
        counts["once"] += [
            (own.resolution, own.resolved_ms > fault.end_ms) for own in whole.values() if own.resolution
        ] == [("recovered", True)] * max(1, len(whole))
        delays_ms += [own.opened_ms - fault.start_ms for own in whole.values()][:1]
        fired = firing(site, TimeRange(fault.start_ms - MINUTE_MS, fault.start_ms + FAULT_MS))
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
    options = parser.parse_args()
    if options.part == "quiet":
        counts = quiet(options.seed, options.rate, options.days)
        print(
            f"In {options.days} days: {counts['incidents']} false incidents, {counts['alerts']} false alerts"
        )
        missed = counts["incidents"] > max(1, options.days / 30)
    else:
        counts, delays_ms = faults(options.seed, options.rate, options.runs)
        print(f"Of {options.runs} faults, within 5 minutes: {counts['in time']} incidents")
        print(f"  with the right audience and stage: {counts['right']}")
        print(f"  At all: {len(delays_ms)}, after a median of {np.median(delays_ms or np.nan) / 1000:.0f} s")
        print(f"  Resolved after their end: {counts['once']}; more than one incident: {counts['split']}")
        print(f"Alerts within 5 minutes: {counts['alert in time']}; within 30: {counts['alert']}")
        missed = counts["right"] < 0.9 * options.runs
    if missed:
        raise SystemExit("Missed the target")


if __name__ == "__main__":
    main()
