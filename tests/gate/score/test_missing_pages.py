import numpy as np
import pytest

from rumline import build_score
from rumline_gate.stats.completion import complete
from testkit.gate.imputation import Scenario, measure
from testkit.lighthouse.reports import report, save

REFERENCE = list(range(100, 200, 10))


def history(absent, builds=8):
    """Six script pages get slower with each build, and two image pages stay as they are."""
    pages = {f"script-{at}": 1 for at in range(6)} | {"image-0": 0, "image-1": 0}
    return [
        {"build": build, "page": page, "loadtime": [load + 5 * build * pace for load in REFERENCE]}
        for build in range(builds)
        for page, pace in pages.items()
        if not (build == builds - 1 and page in absent)
    ]


@pytest.mark.slow
def test_imputing_halves_the_error_and_knows_its_size():
    figures = measure(Scenario(), seeds=range(3))
    assert figures["imputed"] <= figures["averaged"] / 2
    assert 0.88 <= figures["covered"] < 1
    assert figures["refused"] == 0


def test_imputed_pages_are_named_and_whole_builds_are_untouched():
    whole = build_score(history([]), 0).scores
    *earlier, last = build_score(history(["image-0", "script-3"]), 0).scores
    assert earlier == list(whole[:-1])
    assert last.imputed == last.missing == ("image-0", "script-3")
    assert last.imputation_sd > 0 == whole[-1].imputation_sd
    assert last.score == pytest.approx(whole[-1].score, abs=0.005)


def test_the_order_of_rows_changes_nothing():
    data = [row | {"timestamp": 1_773_000_000 + row["build"]} for row in history(["image-0"])]
    assert build_score(data[::-1], 0) == build_score(data, 0)


@pytest.mark.parametrize(
    ("data", "choice", "reason"),
    [
        (history(["image-0"]), {"missing": "drop"}, "dropped: it lacks 1 of 8 pages ('image-0')"),
        (history([f"script-{at}" for at in range(5)]), {}, "too much is missing"),
        (history(["image-0"]), {"max_missing": 0.1}, "--max-missing is 10%"),
        (history(["image-0"], builds=3), {}, "needs 3 builds of history"),
        (history(["image-0", "image-1"]), {"missing": "cluster", "categories": 2}, "category of 'image-0'"),
    ],
    ids=["drop", "most pages", "own limit", "short history", "whole category"],
)
def test_a_refused_build_has_a_reason_and_no_score(data, choice, reason):
    result = build_score(data, 0, **choice)
    (refused,) = result.unscored
    assert reason in refused.reason
    assert refused.build == result.latest_build
    assert not result.latest


def test_categories_weigh_the_same_however_many_pages_they_have():
    pages = {page.page: page.score for page in build_score(history([]), 0, explain=True).scores[-1].pages}
    result = build_score(history(["script-0", "script-1", "image-0"]), 0, missing="cluster", explain=True)
    assert result.references[0].categories == (
        ("image-0", "image-1"),
        tuple(f"script-{at}" for at in range(6)),
    )
    last = result.scores[-1]
    assert last.score == pytest.approx((pages["script-2"] + pages["image-1"]) / 2)
    assert sum(page.contribution for page in last.pages) == pytest.approx(last.score - 0.5)
    assert (last.imputed, len(last.missing)) == ((), 3)


@pytest.mark.parametrize("shape", [(4, 2), (3, 40), (30, 30)])
def test_completing_constant_data(shape):
    matrix = np.full(shape, 0.5)
    matrix[-1, 0] = np.nan
    completion = complete(matrix)
    assert completion.values[-1, 0] == pytest.approx(0.5)
    assert 0 < completion.row_sum_sd[-1] < 0.1


def test_completion_finds_a_low_rank_matrix():
    rng = np.random.default_rng(3)
    truth = rng.normal(size=(60, 2)) @ rng.normal(size=(2, 20)) + rng.normal(size=20)
    gaps = rng.random(truth.shape) < 0.3
    values = complete(np.where(gaps, np.nan, truth + rng.normal(0, 0.01, truth.shape))).values
    assert np.abs(values - truth).max() < 0.1


@pytest.mark.parametrize("missing", ["impute", "cluster", "drop"])
@pytest.mark.parametrize("timeout_ms", [100, 280], ids=["every load", "the slower loads"])
def test_a_build_is_no_better_for_pages_that_timed_out(missing, timeout_ms):
    def last_score(timeout_ms):
        rows = history([])
        for row in rows[-2:]:
            loads = [2 * load - 100 * (load < 150) for load in REFERENCE]
            row["loadtime"] = [load if load < timeout_ms else None for load in loads]
        return build_score(rows, 0, missing=missing, explain=True).scores[-1]

    assert last_score(timeout_ms).build == "7"
    assert last_score(timeout_ms).score >= last_score(np.inf).score
    assert all(page.median is None or np.isfinite(page.median) for page in last_score(timeout_ms).pages)


def test_a_page_that_fails_as_often_in_the_reference_leaves_the_score_alone():
    rows = [{"build": build, "page": "a", "loadtime": [*REFERENCE, None, None, None]} for build in "ab"]
    assert [score.score for score in build_score(rows, "a").scores] == [0.5, 0.5]


def test_a_page_on_which_lighthouse_gave_up_counts_as_slowest(tmp_path):
    for build in range(5):
        for page in ("home", "cart"):
            hung = {"runtimeError": {"code": "PAGE_HUNG"}} if (build, page) == (4, "cart") else {}
            save(tmp_path / f"{build}/{page}.json", report(url=f"http://shop/{page}", second=build, **hung))
    last = build_score(tmp_path, "0").scores[-1]
    assert (last.build, last.score, last.imputed) == ("4", 0.75, ())
