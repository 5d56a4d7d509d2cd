"""False incidents, and the time to a true one, on the model of real visitors.

    python -m benchmarks.incidents.visitors quiet [--rate 1] [--days 30] [--every 30]
    python -m benchmarks.incidents.visitors addresses [--rate 1] [--runs 20]
    python -m benchmarks.incidents.visitors faults [--runs 20] [--only TEXT]

Exits with 1 if a figure misses its target.
"""

import argparse
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from benchmarks.incidents.rules import add_rule_option, switch_off
from rumline_aggregator.incidents.horizons import HALF_HOUR, HORIZONS, MINUTES
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS
from rumline_core.reports.numbers import duration
from testkit.simulated_app import (
    START_MS,
    Fault,
    SimulatedApp,
    audiences_with,
    one_address,
    same_audience,
    watch,
)
from testkit.visitors import AUDIENCES, Population

_RUNS_A_POPULATION = 10  # drawing one takes longer than a run
_DAYS_A_POPULATION = 5


@lru_cache(2)
def population(seed, rate):
    return Population(seed, rate)


def quiet(options):
    false = 0
    for first in range(0, options.days, _DAYS_A_POPULATION):
        days = min(_DAYS_A_POPULATION, options.days - first)
        app = SimulatedApp(population(options.seed + first, options.rate))
        for incident in watch(app, START_MS, START_MS + days * DAY_MS, options.every * SECOND_MS):
            false += 1
            print(f"  {incident.text}")
        print(
            f"{false} false incidents in {first + days} days at {options.rate:g} views a second", flush=True
        )
    return false <= max(1, options.days / 30)


def addresses(options):
    """Each arrives at the start, or leaves then, and is watched for 40 minutes."""
    cases = {
        "A slow person who reloads 30 times": lambda ms, a: one_address(
            ms, ms + 5 * MINUTE_MS, 10_000, 10, a, 1
        ),
        "A slow scraper arrives": lambda ms, a: one_address(ms, ms + HOUR_MS, 200, 5, a),
        "A quick scraper leaves": lambda ms, a: one_address(ms - 4 * HOUR_MS, ms, 200, 0.2, a),
        "An office of six kinds of browser on a slow line": lambda ms, a: np.concatenate(
            [
                one_address(ms, ms + HOUR_MS, 3000, 4, a // 18 * 18 + 2 * n, spread=0.9, number=n + 1)
                for n in range(6)
            ]
        ),
    }
    false = 0
    for name, views in cases.items():
        opened = 0
        for run in range(options.seed, options.seed + options.runs):
            rng = np.random.default_rng(run)
            start_ms = START_MS + int(rng.integers(DAY_MS))
            more = views(start_ms, int(rng.integers(len(AUDIENCES))))
            app = SimulatedApp(population(run // _RUNS_A_POPULATION, options.rate), more=more)
            opened += bool(
                watch(app, start_ms, start_ms + 40 * MINUTE_MS, 2 * MINUTE_MS, horizons=HORIZONS[:3])
            )
        print(f"{name}: an incident in {opened} of {options.runs} runs", flush=True)
        false += opened
    return not false


@dataclass(frozen=True)
class Trial:
    name: str
    rate: float
    deadline_ms: int
    tick_ms: int
    measure: str
    fault: Callable[[dict, int], Fault]
    share: float = 1  # of the visitors who are in the audience


TRIALS = (
    Trial(
        "A tenth of the views ten times as slow",
        10,
        10 * MINUTE_MS,
        30_000,
        "tail",
        lambda w, ms: Fault(w, ms, factor=10, slowed=0.1),
    ),
    Trial(
        "A blank page",
        10,
        10 * MINUTE_MS,
        30_000,
        "abandoned",
        lambda w, ms: Fault(w, ms, factor=1, give_up=1),
    ),
    Trial(
        "A blank page for a tenth of the people",
        10,
        10 * MINUTE_MS,
        30_000,
        "abandoned",
        lambda w, ms: Fault(w, ms, factor=1, give_up=0.1),
    ),
    Trial("All traffic stops", 10, 5 * MINUTE_MS, 30_000, "traffic", lambda w, ms: Fault(w, ms, silent=True)),
    Trial(
        "30% of the traffic stops",
        10,
        5 * MINUTE_MS,
        30_000,
        "traffic",
        lambda w, ms: Fault(w, ms, silent=True),
        0.3,
    ),
    Trial(
        "3% of the traffic stops",
        10,
        30 * MINUTE_MS,
        MINUTE_MS,
        "traffic",
        lambda w, ms: Fault(w, ms, silent=True),
        0.03,
    ),
    Trial(
        "Three times as slow at 2,000 views a day", 2000 / 86_400, 4 * HOUR_MS, 5 * MINUTE_MS, "time", Fault
    ),
    Trial(
        "Twice as slow over five hours",
        1,
        6 * HOUR_MS,
        5 * MINUTE_MS,
        "time",
        lambda w, ms: Fault(w, ms, factor=2, ramp_ms=5 * HOUR_MS),
    ),
    Trial(
        "A creep of 3% a day",
        1,
        10 * DAY_MS,
        6 * HOUR_MS,
        "time",
        lambda w, ms: Fault(w, ms, factor=1.03**30, ramp_ms=30 * DAY_MS),
    ),
)


def _delay_ms(trial, run):
    rng = np.random.default_rng(run)
    start_ms = START_MS + int(rng.integers(DAY_MS))
    people = population(run // _RUNS_A_POPULATION, trial.rate)
    where = (
        audiences_with(trial.share, people.arrivals_per_s([start_ms]))[rng.integers(3)]
        if trial.share < 1
        else {}
    )
    app = SimulatedApp(people, [trial.fault(where, start_ms)])
    # The other horizons are too long to see it in time, or too short to see it at all.
    horizons = [h for h in HORIZONS if trial.deadline_ms / 50 < h.head_ms <= 3 * trial.deadline_ms]
    first_ms = start_ms - int(rng.integers(trial.tick_ms))
    found = watch(
        app, first_ms, start_ms + trial.deadline_ms, trial.tick_ms, until_open=True, horizons=horizons
    )
    if not found:
        return math.inf, False
    right = any(f.measure == trial.measure and same_audience(f.where, where) for f in found[0].findings)
    return found[0].opened_ms - start_ms, right


def _repeats_found(run, days=5):
    """Half an hour at the same time of day, from an app's first day on."""
    start_ms = START_MS + int(np.random.default_rng(run).integers(DAY_MS))
    starts_ms = [start_ms + day * DAY_MS for day in range(days)]
    outages = [Fault({}, ms, ms + 30 * MINUTE_MS) for ms in starts_ms]
    app, known = SimulatedApp(population(run // _RUNS_A_POPULATION, 1), outages, start_ms - 5 * HOUR_MS), []
    for ms in starts_ms:
        known = watch(
            app, ms + 2 * MINUTE_MS, ms + 50 * MINUTE_MS, 4 * MINUTE_MS, known, horizons=[MINUTES, HALF_HOUR]
        )
    return [bool(incident.again) for incident in known] == [False] + [True] * (days - 1)


def faults(options):
    runs, on_target = range(options.seed, options.seed + options.runs), True
    for trial in TRIALS:
        if options.only in trial.name:
            delays_ms, right = np.array([_delay_ms(trial, run) for run in runs]).T
            found = delays_ms[np.isfinite(delays_ms)]
            print(
                f"{trial.name}: {len(found)} of {len(runs)} within {duration(trial.deadline_ms)}, "
                f"after a median of {duration(np.median(found)) if len(found) else 'never'}; "
                f"{right.sum():.0f} with that measure and audience",
                flush=True,
            )
            on_target &= len(found) >= 0.9 * len(runs)
    if options.only in (name := "The same outage on five days running"):
        found = sum(map(_repeats_found, runs))
        print(f"{name}: one incident each day in {found} of {len(runs)}")
        on_target &= found >= 0.9 * len(runs)
    return on_target


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts = {part.__name__: part for part in (quiet, addresses, faults)}
    parser.add_argument("part", choices=parts)
    parser.add_argument("--rate", type=float, default=1, help="page views a second")
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--every", type=int, default=30, help="seconds between searches")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="the faults with this in their name")
    add_rule_option(parser)
    options = parser.parse_args()
    switch_off(options.without)
    if not parts[options.part](options):
        raise SystemExit("Missed a target")


if __name__ == "__main__":
    main()
