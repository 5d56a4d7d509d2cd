"""False alarms, detection and location of `rumline changes`: python -m benchmarks.changes.accuracy"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.changes import labelled, simulated
from benchmarks.changes.simulated import CASES, NOISES, SIDE
from rumline import find_changes
from rumline_gate.changes.analysis import analyse
from rumline_gate.changes.history import Layout, read_history
from rumline_gate.formats.reading import table_from_rows

LARGE_STEPS = {"a doubling": 2.0, "a step of 10 sd": 1.2}
STAIRCASES = {"alone": (0, 0), "after flat history": (200, 0), "between flat stretches": (200, 200)}


def indexes(values):
    return [change.index for change in find_changes(values)]


def is_found(changes):
    return any(abs(change.index - SIDE) <= 5 for change in changes)


def points_to_confirm(rng, factor, length=20):
    """How many points of a slower stretch, and then of the old level, until each change is confirmed."""
    values = simulated.excursion(rng, factor, length)

    def wait(index):
        for points in range(1, length):
            changes = find_changes(values[: index + points])
            if any(change.index == index and change.status == "confirmed" for change in changes):
                return points
        return np.inf

    return wait(simulated.HISTORY), wait(simulated.HISTORY + length)


def commits_off(rows, commits):
    """How far the first finding lies from the middle commit."""
    history = read_history(table_from_rows(rows), Layout())
    findings = analyse(history).findings
    named = commits.index(history.axis.commit(findings[0].slot)) if findings else np.inf
    return abs(named - len(commits) // 2)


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


def commits(rng, runs):
    off = np.array([commits_off(*simulated.several_series(rng)) for _ in range(runs)])
    print(f"the exact commit, 8 series, 1 sd, 20% missing: {np.mean(off == 0):.1%}")
    off = np.array([commits_off(*simulated.stale_branches(rng)) for _ in range(runs)])
    print(f"within 2 commits, 3 sd, 80% of runs on stale branches: {np.mean(off <= 2):.1%}")


def main():
    parts = {part.__name__: part for part in (noise, cases, confirmation, staircases, commits)}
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
