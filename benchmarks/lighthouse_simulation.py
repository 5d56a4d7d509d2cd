"""How often Lighthouse intervals cover the truth, and what `run` decides, on simulated runs.

python -m benchmarks.lighthouse_simulation [TRIALS]
"""

import sys

import numpy as np
from scipy.optimize import brentq

from rumline_gate.lighthouse.gathering import RunPlan
from rumline_gate.lighthouse.intervals import score_intervals
from testkit.lighthouse.simulation import NOISES, SCORING, coverage, draw, trials, true_score

LEAST_COVERAGE = 0.93
PLAN = RunPlan(["base", "head"], tolerance_points=3, confidence=0.95, min_runs=5, max_runs=30, seed=0)


def fixed_runs(count: int) -> bool:
    print("Coverage of the 95% interval of a difference (of one score), and its median half-width in points")
    print("| Noise | 5 runs | 10 runs | 20 runs |\n|---|---|---|---|")
    covered = []
    for number, noise in enumerate(NOISES):
        base_truth = true_score(noise)
        truth = true_score(noise, 1.15) - base_truth
        cells = []
        for runs in (5, 10, 20):
            base, difference = trials(noise, runs, count, seed=[number, runs])
            covered.append(coverage(difference, truth))
            width = np.median(difference.high - difference.low) / 2
            cells.append(f"{covered[-1]:.1%} ({coverage(base, base_truth):.1%}), ±{width:.1f}")
        print(f"| {noise} | {' | '.join(cells)} |", flush=True)
    return min(covered) >= LEAST_COVERAGE


def stopping(count: int, spread: float) -> None:
    noise = "student-3"
    generator = np.random.default_rng(1)
    base_truth = true_score(noise, spread=spread)
    scores = SCORING.points(draw(generator, noise, (20_000,), spread=spread)).sum(axis=-1)
    middle = np.subtract(*np.quantile(scores, [0.75, 0.25]))
    print(f"\n`run` with its defaults on {noise} noise; the middle half of runs spans {middle:.1f} points")
    print("| True loss | Pass | Fail | Inconclusive | Median runs a side | Coverage |\n" + "|---" * 6 + "|")
    for loss in (0, 3, 6, 10):
        slowdown = brentq(
            lambda factor, loss=loss: base_truth - true_score(noise, factor, spread) - loss, 0.9, 2, xtol=1e-4
        )
        sides = [draw(generator, noise, (count, PLAN.max_runs), factor, spread) for factor in (1, slowdown)]
        low, high, used = np.full((3, count), np.nan)
        undecided = np.ones(count, dtype=bool)
        for runs_due in PLAN.schedule:
            base, head = (
                score_intervals(s[undecided, :runs_due], SCORING, PLAN.rule.level).score for s in sides
            )
            difference = head - base
            low[undecided], high[undecided], used[undecided] = difference.low, difference.high, runs_due
            passed, failed = low >= -PLAN.tolerance_points, high < -PLAN.tolerance_points
            undecided = ~passed & ~failed
        shares = " | ".join(f"{np.mean(share):.1%}" for share in (passed, failed, undecided))
        covered = np.mean((low <= -loss) & (-loss <= high))
        print(f"| {loss} | {shares} | {np.median(used):.0f} | {covered:.1%} |", flush=True)


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 4000
    enough = fixed_runs(count)
    stopping(count // 2, spread=0.3)
    sys.exit(None if enough else f"a difference was covered less than {LEAST_COVERAGE:.0%} of the time")
