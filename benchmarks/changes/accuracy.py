"""False alarms, detection and location of `rumline changes`: python -m benchmarks.changes.accuracy"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from rumline import find_changes
from testkit.changes import labelled, simulated
from testkit.changes.measures import commits_off, is_right_in_total, points_to_confirm
from testkit.changes.simulated import CASES, NOISES, SIDE

LARGE_STEPS = {"a doubling": 2.0, "a step of 10 sd": 1.2}
STAIRCASES = {"alone": (0, 0), "after flat history": (200, 0), "between flat stretches": (200, 200)}


def indexes(values):
    return [change.index for change in find_changes(values)]


def is_found(changes):
    return any(abs(change.index - SIDE) <= 5 for change in changes)


def noise(rng, runs):
    for name, make in NOISES.items():
        alarms = sum(len(find_changes(make(rng, 1000))) for _ in range(runs))
        print(f"false alarms in 1,000 points, {name}: {alarms / runs:.3f}")


def cases(rng, runs):
    for name, make in CASES.items():
        results = [find_changes(make(rng)) for _ in range(runs)]
        kinds = Counter(change.kind for changes in results for change in changes)
        print(f"found within 5 points, {name}: {np.mean([*map(is_found, results)]):.1%} {dict(kinds)}")
    early = [is_found(find_changes(CASES["3 sd step"](rng)[: SIDE + 12])) for _ in range(runs)]
    print(f"a 3 sd step is reported after 12 points: {np.mean(early):.1%}")


def confirmation(rng, runs):
    for name, factor in LARGE_STEPS.items():
        waits = np.array([points_to_confirm(rng, factor) for _ in range(runs)])
        start, end = np.quantile(waits, 0.95, axis=0, method="higher")
        print(f"points until {name} in 2% noise is confirmed in 95% of runs: {start:.0f}; its end: {end:.0f}")
    found = [find_changes(simulated.excursion(rng, 10, rng.integers(1, 4))) for _ in range(runs)]
    print(f"a tenfold spike of 1 to 3 points is a change: {np.mean([*map(bool, found)]):.1%}")


def staircases(rng, runs):
    for name, flats in STAIRCASES.items():
        kinds = [[each.kind for each in find_changes(simulated.staircase(rng, *flats))] for _ in range(runs)]
        print(f"a staircase {name} is one drift: {kinds.count(['drift']) / runs:.1%}")


def totals(rng, runs):
    right = np.array([is_right_in_total(*simulated.close_steps(rng)) for _ in range(10 * runs)])
    print("2 or 3 close steps: right total {:.1%}, right verdict {:.1%}".format(*right.mean(axis=0)), end="")
    print(f", both {right.all(axis=1).mean():.1%}")


def commits(rng, runs):
    off = np.array([commits_off(*simulated.several_series(rng)) for _ in range(runs)])
    print(f"the exact commit, 8 series, 1 sd, 20% missing: {np.mean(off == 0):.1%}")
    off = np.array([commits_off(*simulated.stale_branches(rng)) for _ in range(runs)])
    print(f"within 2 commits, 3 sd, 80% of runs on stale branches: {np.mean(off <= 2):.1%}")


def main():
    parts = {part.__name__: part for part in (noise, cases, confirmation, staircases, totals, commits)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--only", nargs="*", choices=parts, default=parts)
    parser.add_argument("--data", type=Path, help="a folder that holds rtt/ and the CI series")
    options = parser.parse_args()
    for name in options.only:
        parts[name](np.random.default_rng(options.seed), options.runs)
    if options.data:
        scores = labelled.latency_scores(indexes, options.data)
        print(f"F1 on {len(scores)} latency traces: {np.mean(scores):.3f}", end=" ")
        print(f"(1st, 3rd, ...: {np.mean(scores[::2]):.3f}; the others: {np.mean(scores[1::2]):.3f})")
        print(
            "CI series: {} of {} labels found, {} reported".format(*labelled.must_find(indexes, options.data))
        )


if __name__ == "__main__":
    main()
