"""Rumline beside Apache Otava and ruptures, in one process: accuracy, retractions and CPU time.

The peers are not dependencies, so this needs an environment of its own:

    python -m venv peers && peers/bin/pip install apache-otava ruptures
    PYTHONPATH=core:gate peers/bin/python -m benchmarks.changes.peers
"""

import argparse
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np
import ruptures
from otava.analysis import compute_change_points

from rumline_gate.stats.changes.detector import find_changes
from testkit.changes import labelled, simulated
from testkit.changes.simulated import CASES, NOISES, SIDE

# Its kernel's bandwidth needs all pairwise distances, which is 40 GB at 100,000 points.
RUPTURES_MAX_POINTS = 20_000


def without_gaps(detect):
    def detect_present(values):
        present = np.flatnonzero(~np.isnan(values))
        return [int(present[index]) for index in detect(values[present])]

    return detect_present


def rumline(values):
    return [change.index for change in find_changes(values)]


def rumline_confirmed(values):
    return [change.index for change in find_changes(values) if change.status == "confirmed"]


@without_gaps
def otava(values):
    """With the defaults of its command line."""
    found, _ = compute_change_points(values.tolist(), window_len=50, max_pvalue=0.001, min_magnitude=0.0)
    return [change.index for change in found]


@without_gaps
def ruptures_rbf(values):
    return ruptures.KernelCPD(kernel="rbf", min_size=5).fit(values).predict(pen=10)[:-1]


def cpu_seconds(detect, size):
    values = np.random.default_rng(0).normal(100, 5, size)
    spent = []
    for _ in range(2):
        began = time.process_time()
        detect(values)
        spent.append(time.process_time() - began)
    return min(spent)


def retracted(detect, series):
    """The share of the changes reported for a prefix that the whole series does not have at that index."""
    reported = gone = 0
    for values in series:
        whole = set(detect(values))
        early = {index for size in range(200, len(values), 200) for index in detect(values[:size])}
        reported += len(early)
        gone += len(early - whole)
    return f"{gone / reported:.0%} of {reported}" if reported else "none reported"


def measure(detect, options):
    rng, runs = np.random.default_rng(options.seed), options.runs
    paths = [simulated.latency(rng, 1000) for _ in range(runs)]
    yield "F1, simulated latency", f"{np.mean([simulated.f1(detect(each), at) for each, at in paths]):.2f}"
    for name in ("normal", "pareto", "AR(1) 0.5"):
        alarms = np.mean([len(detect(NOISES[name](rng, 1000))) for _ in range(runs)])
        yield f"false alarms in 1,000 points, {name}", f"{alarms:.2f}"
    for name in ("1 sd step", "moved mode", "split"):
        hits = [any(abs(at - SIDE) <= 5 for at in detect(CASES[name](rng))) for _ in range(runs)]
        yield f"found within 5 points, {name}", f"{np.mean(hits):.0%}"
    final = rumline_confirmed if detect is rumline else detect
    yield "later moved or retracted", retracted(final, [each for each, _ in paths[: max(3, runs // 4)]])
    if options.data:
        yield "F1, real latency", f"{np.mean(labelled.latency_scores(detect, options.data)):.3f}"
        yield "CI labels found", "{} of {}, {} reported".format(*labelled.must_find(detect, options.data))
    for size in options.sizes:
        too_long = detect is ruptures_rbf and size > RUPTURES_MAX_POINTS
        yield f"CPU s, {size:,} quiet points", "not run" if too_long else f"{cpu_seconds(detect, size):.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--sizes", type=int, nargs="*", default=[10_000, 100_000])
    parser.add_argument("--data", type=Path, help="a folder that holds rtt/ and the CI series")
    options = parser.parse_args()
    detectors = {
        "Rumline": rumline,
        f"Otava {version('apache-otava')}": otava,
        f"ruptures {version('ruptures')}, rbf, penalty 10": ruptures_rbf,
    }
    columns = [dict(measure(detect, options)) for detect in detectors.values()]
    print(f"| | {' | '.join(detectors)} |\n|{'---|' * (len(detectors) + 1)}")
    for row in columns[0]:
        print(f"| {row} | {' | '.join(column[row] for column in columns)} |")


if __name__ == "__main__":
    main()
