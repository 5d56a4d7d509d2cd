"""Order of commits, branches, and findings across series."""

import numpy as np
import pytest

from rumline_gate.changes.analysis import analyse
from rumline_gate.changes.documents import changes_document
from rumline_gate.changes.history import TableLayout, read_history
from rumline_gate.formats.inputs import table_from_rows
from testkit.changes import simulated
from testkit.changes.measures import commits_off


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def document(rows, **layout):
    return changes_document(analyse(read_history(table_from_rows(rows), TableLayout(**layout))))


def trunk(rng, levels, **fields):
    return [{"commit": f"c{at}", "value": rng.normal(level), **fields} for at, level in enumerate(levels)]


@pytest.mark.slow
def test_several_faint_series_name_the_exact_commit(rng):
    # Too few runs for a rate, which the benchmark gives.
    off = [commits_off(*simulated.several_series(rng)) for _ in range(7)]
    assert np.median(off) == 0
    assert max(off) <= 3


@pytest.mark.slow
def test_runs_on_stale_branches_count_at_their_merge_base(rng):
    assert np.mean([commits_off(*simulated.stale_branches(rng)) <= 2 for _ in range(4)]) >= 0.85


def test_series_too_short_to_show_a_shift_show_it_together(rng):
    rows, commits = simulated.several_series(rng, series=12, side=30)
    result = document(rows)
    (group,) = result["groups"]
    assert commits[30] in group["suspects"]
    assert len(group["series"]) > len(result["changes"]) + 2


def test_commits_with_no_run_are_suspects_until_another_series_clears_them(rng):
    levels = np.repeat([100, 130], 60)
    sparse = [row for at, row in enumerate(trunk(rng, levels, series="a")) if at not in (58, 59, 60)]
    (group,) = document(sparse + trunk(rng, [100] * 120, series="quiet"))["groups"]
    assert (group["series"], group["suspects"]) == (["a"], ["c58", "c59", "c60", "c61"])
    (group,) = document(sparse + trunk(rng, levels, series="b"))["groups"]
    assert (group["series"], group["suspects"]) == (["a", "b"], ["c60"])


def test_changes_at_different_commits_stay_apart_and_rank_by_size(rng):
    small = trunk(rng, np.repeat([100, 110], [90, 70]), series="small")
    large = trunk(rng, np.repeat([100, 150], [96, 64]), series="large")
    groups = document(small + large)["groups"]
    assert [(each["series"], each["commit"]) for each in groups] == [(["large"], "c96"), (["small"], "c90")]


def test_a_table_sorted_by_series_gives_the_commits_in_order(rng):
    rows, commits = simulated.several_series(rng, side=20)
    by_series = sorted(rows, key=lambda row: row["series"])
    assert read_history(table_from_rows(by_series), TableLayout()).axis.commits == commits


def test_a_slow_branch_is_not_a_change_of_the_trunk(rng):
    rows = trunk(rng, [100] * 120, branch="main")
    slow = [{"commit": f"p{at}", "branch": "wip", "merge_base": "c60", "value": 200} for at in range(30)]
    assert document(rows[:70] + slow + rows[70:])["changes"] == []


def test_repeats_of_one_commit_are_one_point_and_keep_their_indexes(rng):
    rows = [row for row in trunk(rng, np.repeat([100, 130], 50)) for _ in range(3)]
    (change,) = document(rows)["changes"]
    assert (change["commit"], change["index"]) == ("c50", 150)


def test_a_list_of_commits_orders_merge_bases_that_never_ran(rng):
    commits = [rng.bytes(20).hex() for _ in range(120)]
    rows = [
        {"branch": f"pr{at}", "merge_base": commits[at][:9], "value": rng.normal(130 if at >= 60 else 100)}
        for at in rng.permutation(120)
    ]
    assert [change["commit"] for change in document(rows, commit_order=commits)["changes"]] == [commits[60]]


def test_a_regression_is_open_until_the_level_is_back(rng):
    levels = np.repeat([100, 140, 130, 101], 60)
    regression, _ = document(trunk(rng, levels[:180]))["changes"]
    assert regression["open"]
    regression, _, fix = document(trunk(rng, levels))["changes"]
    assert (regression["open"], regression["undone_by"]) == (False, fix["id"])


def test_one_commit_is_one_finding_whatever_else_its_series_do(rng):
    shapes = {
        "plain": np.repeat([100, 150], [60, 90]),
        "stepped again": np.repeat([100, 150, 300], [60, 3, 87]),
        "then sloped": np.concatenate([np.full(60, 100), np.linspace(130, 190, 90)]),
        "had spikes": np.repeat([100, 300, 100, 300, 100, 120], [10, 4, 2, 4, 40, 90]),
    }
    rows = [row for name, levels in shapes.items() for row in trunk(rng, levels, series=name)]
    assert [group["series"] for group in document(rows)["groups"] if group["commit"] == "c60"] == [
        sorted(shapes)
    ]
