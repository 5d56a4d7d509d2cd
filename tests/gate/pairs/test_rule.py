import math
import subprocess
import sys

import numpy as np
import pytest
from scipy.optimize import brentq

from rumline import judge_pairs
from rumline_gate.stats.huber import K, huber
from rumline_gate.stats.sequential import Pairs, follow_rule
from testkit.gate import simulation
from testkit.shared import DATA, needs_shared

RUNS = 1500


@pytest.mark.slow
@pytest.mark.parametrize("noise", simulation.SYNTHETIC)
def test_the_error_rates_hold_in_each_kind_of_noise(noise):
    assert simulation.misses(simulation.study(simulation.SYNTHETIC[noise], RUNS, seed=1)) == []


@pytest.mark.slow
@needs_shared
def test_the_error_rates_hold_in_recorded_noise_where_a_median_of_5_fails_unchanged_code():
    rates = simulation.study(simulation.recorded(DATA / "pairs/unchanged.csv", "lcp"), RUNS, seed=1)
    assert simulation.misses(rates, recorded_lcp=True) == []
    assert rates["same"].median_of_5_fails > 0.05


@pytest.mark.slow
def test_six_metrics_at_the_tolerance_fail_no_more_often_than_one():
    rng = np.random.default_rng(1)
    sides = [simulation.normal(rng, (2, RUNS, 100)) for _ in range(6)]
    course = follow_rule([Pairs(base, head * 1.08, 0.08) for base, head in sides], 100)
    assert course.fails.mean() <= 0.03


def test_a_longer_run_fails_no_more_often_at_the_tolerance():
    base, head = simulation.normal(np.random.default_rng(1), (2, 600, 400))
    assert follow_rule([Pairs(base, head * 1.08, 0.08)], 400).fails.mean() <= 0.03


def test_the_simulation_runs_the_rule_that_users_get():
    base, head = simulation.outliers(np.random.default_rng(2), (2, 30, 100))
    head *= np.linspace(1, 1.16, 30)[:, np.newaxis]
    course = follow_rule([Pairs(base, head, 0.08)], 100)
    judged = [judge_pairs(*run) for run in zip(base, head, strict=True)]
    assert {one.verdict for one in judged} == {"pass", "fail", "inconclusive"}
    assert [one.verdict == "fail" for one in judged] == course.fails.tolist()
    assert [one.verdict == "pass" for one in judged] == course.passes.tolist()
    assert [one.pairs_used for one in judged] == [course.tests[at][0].pairs for at in course.last]


def test_hubers_location_solves_its_equation():
    values = np.array([3.1, 2.9, 3.4, 2.2, 3.0, 9.0, 3.8, 40.0])
    limit = K * 1.4826 * np.median(np.abs(values - np.median(values)))
    root = brentq(lambda location: np.clip(values - location, -limit, limit).sum(), 0, 50)
    assert huber(values).location == pytest.approx(root)


@pytest.mark.parametrize(
    ("head", "verdict", "pairs"),
    [(100, "pass", 12), (50, "pass", 12), (120, "fail", 10), (108, "inconclusive", 100)],
)
def test_samples_without_noise(head, verdict, pairs):
    judged = judge_pairs([100] * 150, [head] * 150)
    assert (judged.verdict, judged.pairs_used) == (verdict, pairs)
    assert (judged.low, judged.change, judged.high) == pytest.approx([head / 100 - 1] * 3)


@pytest.mark.parametrize("pairs", [1, 2, 9])
def test_too_few_pairs_decide_nothing(pairs):
    judged = judge_pairs([100] * pairs, [300] * pairs)
    assert (judged.verdict, judged.pairs_used) == ("inconclusive", pairs)


def test_pairs_that_end_between_two_looks_all_count():
    base, head = simulation.normal(np.random.default_rng(3), (2, 27))
    assert [look.pairs for look in judge_pairs(base, head * 1.08).looks] == [10, 12, 20, 27]


def test_a_slow_tail_passes_with_a_warning():
    judged = judge_pairs([100] * 100, [100, 100, 200, 100, 100] * 20)
    assert (judged.verdict, judged.tail_warning) == ("pass", True)
    assert (judged.slow_heads, judged.slow_bases) == (judged.pairs_used // 5, 0)


def test_the_tail_of_a_much_faster_head_is_not_called_slower():
    assert not judge_pairs([100] * 100, [30, 30, 90, 30, 30] * 20).tail_warning


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([], []), "no samples"),
        (([1, 2], [1]), "base has 2 samples and head has 1"),
        (([1, 2], [1, math.nan]), "head sample of pair 2 is missing"),
        (([math.inf], [1]), "not finite"),
        (([0], [1]), "not positive"),
        (([[1]], [[1]]), "flat sequence"),
        ((["fast"], [1]), "flat sequence"),
        (([1], [1], -0.1), "tolerance"),
        (([1], [1], math.nan), "tolerance"),
    ],
)
def test_bad_arguments_are_named(arguments, words):
    with pytest.raises(ValueError, match=words):
        judge_pairs(*arguments)


def test_the_command_starts_without_numpy():
    code = "import sys, rumline.main; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
