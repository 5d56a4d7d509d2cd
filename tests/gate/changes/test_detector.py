"""Short, seeded versions of benchmarks/changes/accuracy.py, and the detector's edges."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rumline import find_changes
from testkit.changes import labelled, simulated
from testkit.changes.measures import points_to_confirm
from testkit.changes.simulated import CASES, HISTORY, NOISES, SIDE
from testkit.shared import DATA, needs_shared


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def levels(rng, *stretches):
    return np.concatenate([rng.normal(level, 1, length) for level, length in stretches])


def kinds(values, **options):
    return [(change.index, change.kind) for change in find_changes(values, **options)]


@pytest.mark.parametrize("noise", ["normal", "lognormal", "pareto", "bimodal", "integer", "AR(1) 0.5"])
def test_noise_is_no_change(rng, noise):
    assert [find_changes(NOISES[noise](rng, 1000)) for _ in range(5)] == [[]] * 5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "kind", "runs", "share"),
    [
        ("1 sd step", "regression", 40, 0.8),
        ("moved mode", "mixed", 20, 0.75),
        ("split", "mixed", 20, 0.95),
        ("step in Pareto", "regression", 20, 0.95),
        ("spread x3", "spread", 8, 0.75),
        ("tail", "tail", 12, 0.3),
    ],
)
def test_a_change_is_located_and_classified(rng, case, kind, runs, share):
    results = [find_changes(CASES[case](rng)) for _ in range(runs)]
    assert np.mean([any(abs(each.index - SIDE) <= 5 for each in found) for found in results]) >= share
    assert np.mean([each.kind == kind for found in results for each in found]) >= 0.75


def test_a_step_is_provisional_at_once_and_confirmed_later(rng):
    values = levels(rng, (100, 200), (103, 80))
    (early,), (late,) = find_changes(values[:212]), find_changes(values)
    assert (early.status, late.status) == ("provisional", "confirmed")
    assert abs(early.index - 200) <= 1
    assert late.magnitude == pytest.approx(0.03, abs=0.006)


@pytest.mark.slow
@pytest.mark.parametrize(("factor", "points"), [(2, 8), (0.5, 8), (1.2, 12)])
def test_a_large_step_is_confirmed_within_a_few_points_and_so_is_its_end(rng, factor, points):
    waits = np.array([points_to_confirm(rng, factor) for _ in range(20)])
    assert ((waits <= points).mean(axis=0) >= 0.95).all()


def test_a_faint_change_does_not_hold_up_a_large_one(rng):
    values = levels(rng, (100, 100), (103, 15), (200, 8))
    assert [(each.index, each.status) for each in find_changes(values)] == [
        (100, "confirmed"),
        (115, "confirmed"),
    ]


def test_a_regression_that_comes_back_is_confirmed_as_quickly(rng):
    last = find_changes(levels(rng, (100, 60), (200, 40), (100, 60), (200, 8)))[-1]
    assert (last.index, last.status) == (160, "confirmed")


def test_a_stretch_under_load_is_placed_where_the_values_rise(rng):
    values = levels(rng, (100, 150), (101, 30), (100, 50), (100, 150))
    values[180:230] += rng.uniform(50, 150, 50) * (rng.random(50) < 0.85)
    assert [each.index for each in find_changes(values)][-2:] == pytest.approx([180, 230], abs=2)


@pytest.mark.parametrize("length", [1, 2, 3])
@pytest.mark.parametrize("factor", [0.1, 1.2, 10])
def test_a_short_spike_is_no_change_at_any_time(rng, factor, length):
    values = simulated.excursion(rng, factor, length)
    assert not any(find_changes(values[:size]) for size in range(HISTORY, len(values), 3))


@pytest.mark.parametrize("at", [0, 100, 196, 199])
def test_a_spike_is_no_change(rng, at):
    for values in (levels(rng, (100, 200)), np.full(200, 100.0)):
        values[at] = 1e6
        assert find_changes(values) == []


@pytest.mark.parametrize(("history", "future"), [(0, 0), (100, 0), (100, 100)])
def test_a_staircase_is_one_drift_with_a_range(rng, history, future):
    for _ in range(5):
        (drift,) = find_changes(simulated.staircase(rng, history, future))
        assert (drift.kind, drift.is_regression) == ("drift", True)
        assert abs(drift.index - history) <= 5
        assert abs(drift.end - (history + 45)) <= 5


@pytest.mark.slow
@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(0, 10**6),
    stretches=st.lists(
        st.tuples(st.integers(3, 120), st.sampled_from([0, 1, 3, 20, -8]), st.sampled_from([0, 0, 0.3])),
        min_size=3,
        max_size=6,
    ),
    noise=st.sampled_from(sorted(NOISES)),
    min_distance=st.sampled_from([5, 5, 30]),
)
def test_the_confirmed_changes_of_a_prefix_are_those_of_the_whole(seed, stretches, noise, min_distance):
    rng = np.random.default_rng(seed)
    level = np.concatenate([jump + slope * np.arange(length) for length, jump, slope in stretches])
    values = level + NOISES[noise](rng, len(level))
    values[rng.random(len(values)) < 0.05] = np.nan
    whole = find_changes(values, min_distance=min_distance)
    for size in rng.integers(0, len(values), 5):
        found = find_changes(values[:size], min_distance=min_distance)
        confirmed = [change for change in found if change.status == "confirmed"]
        assert confirmed == whole[: len(confirmed)]


@pytest.mark.slow
def test_a_change_is_final_from_the_very_point_at_which_it_is_confirmed(rng):
    values = levels(rng, (100, 40), (110, 14), (95, 50))
    whole = find_changes(values)
    assert [change.status for change in whole] == ["confirmed"] * 2
    for size in range(60, len(values)):
        confirmed = [change for change in find_changes(values[:size]) if change.status == "confirmed"]
        assert confirmed == whole[: len(confirmed)]


def test_higher_is_better_turns_the_names_round(rng):
    values = levels(rng, (100, 80), (90, 80))
    assert kinds(values) == [(80, "improvement")]
    assert kinds(values, higher_is_better=True) == [(80, "regression")]


def test_missing_values_keep_their_index(rng):
    values = [None] * 30 + list(levels(rng, (100, 50))) + [np.nan] * 3 + list(levels(rng, (120, 50)))
    assert kinds(values) == [(83, "regression")]


def test_a_minimum_distance_joins_steps_and_drops_excursions(rng):
    stairs = levels(rng, (100, 80), (110, 40), (120, 150))
    assert kinds(stairs) == [(80, "regression"), (120, "regression")]
    (drift,) = find_changes(stairs, min_distance=50)
    assert (drift.kind, drift.index, drift.end) == ("drift", 80, 120)
    excursion = levels(rng, (100, 80), (110, 20), (100, 150))
    assert kinds(excursion) == [(80, "regression"), (100, "improvement")]
    assert kinds(excursion, min_distance=50) == []


def test_a_burst_is_news_only_the_first_time(rng):
    values = levels(rng, (100, 100), (130, 9), (100, 200), (130, 9), (100, 100))
    assert [index for index, _ in kinds(values)] == [100, 109]
    assert [index for index, _ in kinds(values, keep_trifles=True)] == [100, 109, 309, 318]


def test_tiny_steps_are_reported_once_they_add_up():
    values = np.repeat([2000.0, 1000, 1002, 1004, 1006], 60)
    (_, summed) = find_changes(values)
    assert (summed.index, summed.before, summed.after) == (240, 1000, 1006)
    assert len(find_changes(values, keep_trifles=True)) == 4
    assert kinds(values[60:180]) == [(60, "regression")]  # with nothing larger before it, it is not tiny


def test_a_rise_from_zero_has_no_percentage():
    (change,) = find_changes([0] * 50 + [3] * 50)
    assert (change.index, change.relative, change.before, change.after) == (50, False, 0, 3)


@pytest.mark.parametrize("values", [[], [1], [np.nan] * 50, [5] * 500, [0] * 500, range(9)])
def test_empty_short_and_constant_series_have_no_change(values):
    assert find_changes(values) == []


@pytest.mark.parametrize(
    ("values", "cause"),
    [([1, np.inf], "index 1 is inf"), ([[1, 2], [3, 4]], "one series"), (["fast"], "numbers"), ("12", "str")],
)
def test_bad_values_are_named(values, cause):
    with pytest.raises(ValueError, match=cause):
        find_changes(values)


@needs_shared
def test_known_changes_in_real_ci_series_are_found():
    hits, wanted, reported = labelled.must_find(
        lambda values: [change.index for change in find_changes(values)], DATA / "series"
    )
    assert wanted == 17
    assert hits >= 14
    assert reported <= 40


def test_a_split_into_two_modes_is_no_change_of_level(rng):
    found = [change for _ in range(20) for change in find_changes(CASES["split"](rng)[100:260])]
    assert [change.kind for change in found] == ["mixed"] * 20


def test_a_jump_is_not_placed_at_an_odd_point_just_before_it(rng):
    values = levels(rng, (200, 40), (194, 1), (100, 10))
    assert kinds(values) == [(41, "improvement")]
