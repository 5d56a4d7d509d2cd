"""No level is lost: the changes add up, and the verdict goes by where the series stands now."""

import numpy as np
import pytest

from rumline import find_changes
from testkit.changes.measures import is_right_in_total
from testkit.changes.simulated import close_steps
from tests.gate.changes.command import invoke, run, write

FLAPPING = [(700, 30), (815, 36), *[(200, 1), (815, 1)] * 3, (200, 28)]


def noisy(stretches, noise=0.02, seed=7):
    level = np.repeat(*zip(*stretches, strict=True))
    return level * np.random.default_rng(seed).normal(1, noise, len(level))


def judged(values, *flags):
    write("commit,time_ms", [(f"c{at}", value) for at, value in enumerate(values)])
    return run(*flags)


def total(result):
    levels = [each for each in result["changes"] if each["kind"] in ("regression", "improvement", "drift")]
    return np.prod([1 + each["magnitude"] for each in levels])


@pytest.mark.slow
def test_close_steps_of_any_size_and_direction_add_up_and_give_the_right_verdict():
    rng = np.random.default_rng(2026)
    assert np.mean([all(is_right_in_total(*close_steps(rng))) for _ in range(300)]) >= 0.99


def test_a_tripling_four_runs_after_a_small_step_fails_at_its_own_commit():
    code, result = judged(noisy([(100, 30), (105, 4), (300, 30)], 0.005), "--min-magnitude", "10%")
    assert (code, total(result)) == (1, pytest.approx(3, rel=0.02))
    assert {group["commit"]: group["new_regression"] for group in result["groups"]} == {
        "c30": False,
        "c34": True,
    }


@pytest.mark.parametrize(
    ("stretches", "code"),
    [
        ([(300, 4), (200, 30)], 1),
        ([(300, 4), (105, 30)], 0),
        ([(300, 8), (105, 30)], 0),
        ([(107, 8), (114, 30)], 1),
        ([(107, 40), (114, 30)], 0),
        ([(50, 8), (80, 30)], 0),
        ([(50, 40), (80, 30)], 1),
        ([(50, 8), (100, 30)], 0),
        ([(50, 8), (130, 30)], 1),
        ([*[(300, 1), (100, 1)] * 30, (300, 30)], 1),
        ([*[(300, 1), (100, 1)] * 30, (100, 30)], 0),
        ([*[(300, 2), (40, 3), (170, 1)] * 8, (60, 30)], 0),
    ],
)
def test_what_is_left_since_the_last_stable_level_decides(stretches, code):
    exit_code, result = judged(noisy([(100, 30), *stretches], 0.01), "--min-magnitude", "10%")
    assert (exit_code, total(result)) == (code, pytest.approx(stretches[-1][0] / 100, rel=0.03))


def test_a_series_that_flapped_is_judged_by_where_it_has_settled():
    values = noisy(FLAPPING)
    assert judged(values)[0] == 0
    assert judged(1000 - values)[0] == judged(1e5 / values)[0] == 1


def test_the_end_of_a_short_dip_is_named_and_is_not_open():
    assert judged(noisy([(100, 30), (50, 8), (100, 30)]))[1]["open_regressions"] == 0
    assert "end of a dip" in invoke("runs.csv").stdout


def test_a_regression_that_a_provisional_change_excused_fails_once_that_has_vanished():
    values = noisy([(100, 60), (106, 60), (100, 16)])
    code, result = judged(values, "--ledger", "ledger.json")
    assert (code, [each["status"] for each in result["changes"]]) == (0, ["confirmed", "provisional"])
    corrected = np.concatenate([values[:120], 1.06 * values[120:]])
    assert judged(corrected, "--ledger", "ledger.json")[0] == 1


def test_a_step_within_a_familiar_burst_is_not_lost():
    values = noisy([(100, 100), (130, 9), (100, 200), (130, 9), (100, 8), (160, 40)], 0.01)
    assert np.prod([1 + each.magnitude for each in find_changes(values)]) == pytest.approx(1.6, rel=0.03)


def test_a_minimum_distance_drops_no_net_step():
    (change,) = find_changes(noisy([(100, 60), (300, 10), (130, 100)]), min_distance=30)
    assert change.magnitude == pytest.approx(0.3, abs=0.04)


def test_a_slope_right_after_a_step_is_one_drift():
    level = np.concatenate([np.full(60, 100), np.linspace(150, 200, 100), np.full(60, 200)])
    found = find_changes(level + np.random.default_rng(7).normal(size=len(level)))
    assert [each.kind for each in found] == ["regression", "drift"]


@pytest.mark.slow
def test_confirmed_close_steps_never_move():
    rng = np.random.default_rng(1)
    for _ in range(8):
        values, _ = close_steps(rng)
        whole = find_changes(values)
        for size in range(34, len(values)):
            confirmed = [change for change in find_changes(values[:size]) if change.status == "confirmed"]
            assert confirmed == whole[: len(confirmed)]
