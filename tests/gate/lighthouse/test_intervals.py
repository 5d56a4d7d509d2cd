import numpy as np
import pytest

from rumline_gate.lighthouse.intervals import score_intervals
from testkit.lighthouse.simulation import SCORING, coverage, draw, trials, true_score


@pytest.mark.parametrize("noise", ["student-3", "pareto", "two-modes"])
def test_the_interval_of_a_difference_covers_the_truth_and_is_not_needlessly_wide(noise):
    truth = true_score(noise, 1.15) - true_score(noise)
    for runs in (5, 10, 20):
        _, difference = trials(noise, runs, 1000, seed=runs)
        assert coverage(difference, truth) >= 0.93
        needed = np.quantile(np.abs(difference.value - truth), 0.95)
        assert np.median(difference.high - difference.low) / 2 < 1.5 * needed


def test_metrics_that_move_together_give_a_wider_interval_than_the_same_values_shuffled():
    generator = np.random.default_rng(1)
    together = np.sort(draw(generator, "lognormal", (40,)), axis=0)
    shuffled = generator.permuted(together, axis=0)
    wide, narrow = (score_intervals(runs, SCORING, 0.95).score for runs in (together, shuffled))
    assert wide.value == pytest.approx(narrow.value)
    assert wide.high - wide.low > 1.4 * (narrow.high - narrow.low)


def test_one_wild_run_in_ten_moves_neither_the_score_nor_its_interval_much():
    runs = draw(np.random.default_rng(2), "lognormal", (10,), spread=0.2)
    calm = score_intervals(runs, SCORING, 0.95).score
    runs[3] *= 1000
    wild = score_intervals(runs, SCORING, 0.95).score
    assert abs(wild.value - calm.value) < 0.5
    assert wild.high - wild.low < 2 * (calm.high - calm.low)


def test_a_layout_shift_in_two_runs_of_five_shows_in_the_interval():
    runs = np.tile([2000, 3800, 3000, 400, 0.0], (5, 1))
    runs[:2, 4] = 0.3
    score = score_intervals(runs, SCORING, 0.95).score
    assert score.value - score.low > 12
    assert score.high == score.value


@pytest.mark.parametrize("runs", [2, 3, 4, 7])
def test_bounds_are_ordered_and_within_0_and_100_for_any_values(runs):
    generator = np.random.default_rng(runs)
    values = generator.choice([0, 1e-9, 0.1, 300, 2500, 4000, 1e12], (200, runs, 5))
    score = score_intervals(values, SCORING, 0.99).score
    assert np.all(
        np.diff([np.zeros(200), score.low, score.value, score.high, np.full(200, 100)], axis=0) > -1e-9
    )
