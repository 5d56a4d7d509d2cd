import json
import re
import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rumline
from rumline import build_score
from testkit.shared import DATA, needs_shared

FOUR = [100, 200, 300, 400]


def rows(loads, **more):
    """{build: {page: samples}}"""
    return [
        {"build": build, "page": page, "loadtime": samples, **more}
        for build, pages in loads.items()
        for page, samples in pages.items()
    ]


def scores_of(result):
    return {score.build: score.score for score in result.scores}


@needs_shared
def test_firefox_page_loads():
    result = build_score(DATA / "page-loads" / "tp5o.csv", "4f52e486476c")
    assert {score.platform for score in result.scores} == {"win 5.1.2600"}
    assert scores_of(result) == {"4f52e486476c": 0.5, "7199ca292bee": pytest.approx(0.6505, abs=5e-5)}
    assert {entry.platform for entry in result.unscored} == {"win 6.1.7601", "linux Ubuntu 12.04"}
    assert result.latest_build == "7199ca292bee"


def test_a_case_worked_by_hand():
    loads = {"old": {"a": FOUR, "b": FOUR}, "new": {"a": [200, 350], "b": [50, 400, 900]}}
    new = build_score(rows(loads), "old", explain=True).scores[1]
    a, b = [3 / 8, 3 / 4], [0, 7 / 8, 1]
    assert new.score == pytest.approx((statistics.mean(a) + statistics.mean(b)) / 2)
    assert new.sd == pytest.approx((statistics.stdev(a) + statistics.stdev(b)) / 2)
    assert [(page.page, page.contribution, page.median, page.reference_median) for page in new.pages] == [
        ("b", 0.0625, 400, 250),
        ("a", 0.03125, 275, 250),
    ]


@given(st.lists(st.lists(st.integers(1, 6), min_size=1, max_size=9), min_size=1, max_size=4))
def test_a_reference_scores_a_half_however_it_ties_and_slower_is_higher(pages):
    loads = {
        name: {f"p{at}": [value + shift for value in values] for at, values in enumerate(pages)}
        for name, shift in {"old": 0, "slower": 1, "far slower": 9}.items()
    }
    scores = scores_of(build_score(rows(loads), "old"))
    assert 0.5 == scores["old"] < scores["slower"] <= scores["far slower"] == 1


def test_the_geometric_mean_is_taken_for_each_sample():
    data = {
        "build": ["old", "tie", "below"],
        "page": ["a"] * 3,
        "load": [200, 400, 1000],
        "fcp": [200, 100, 30],
    }
    assert scores_of(build_score(data, "old")) == {"old": 0.5, "tie": 0.5, "below": 0}
    assert scores_of(build_score(data, "old", metrics="load")) == {"old": 0.5, "tie": 1, "below": 1}


def test_a_row_for_each_metric_gives_the_same_as_a_column():
    values = np.random.default_rng(1).integers(100, 999, (12, 2)).tolist()
    labels = [{"build": at % 2, "page": at % 3} for at in range(12)]
    wide = [label | {"loadtime": load, "fcp": fcp} for label, (load, fcp) in zip(labels, values, strict=True)]
    long = [label | {"metric": "FCP", "value": fcp} for label, (_, fcp) in zip(labels, values, strict=True)]
    long += [
        label | {"metric": "load", "value": load} for label, (load, _) in zip(labels, values, strict=True)
    ]
    assert build_score(long, 0, explain=True) == build_score(wide, 0, explain=True)


def test_empty_values_are_left_out_and_told():
    data = {
        "build": ["old", "old", "new", "new", "new", "new"],
        "page": ["a", "blank", "a", "a", "blank", "added"],
        "loadtime": [200, 200, 300, 1, 100, 5],
        "fcp": [100, None, 100, float("nan"), 9000, 5],
    }
    result = build_score(data, "old")
    assert (result.scores[1].score, result.scores[1].samples, result.scores[1].sd) == (0.5, 2, None)
    told = " ".join(result.warnings)
    assert all(part in told for part in ("empty value: 1", "lacks one: 'blank'", "lacks them: 'added'"))


def test_files_with_no_build_column_are_builds(tmp_path):
    (tmp_path / "old.csv").write_text("page,loadtime\na,100\n")
    (tmp_path / "new.csv").write_text("page,loadtime\na,90\n")
    assert scores_of(build_score(tmp_path, "old")) == {"old": 0.5, "new": 0}


HISTORY = [
    {
        "build": f"abcdef{day}0",
        "date": f"2026-03-0{day}T09:00",
        "release": release,
        "page": "a",
        "load": 100 * day,
    }
    for day, release in [(5, "2.10"), (1, "2.1"), (2, "2.1"), (3, "2.9"), (4, "2.9")]
]


@pytest.mark.parametrize(
    ("choice", "days"),
    [
        ({"reference": "abcdef10, ABCDEF3"}, [1, 3]),
        ({"reference_release": "2.1"}, [1, 2]),
        ({"reference_release": "2.10"}, [5]),
        ({"reference_date": "2026-03-03", "reference_count": 3}, [2, 3, 4]),
        ({"reference_date": "20260303", "reference_count": 2}, [3, 4]),
    ],
)
def test_choosing_the_reference(choice, days):
    result = build_score(HISTORY, **choice)
    assert result.references[0].builds == tuple(f"abcdef{day}0" for day in days)
    assert [score.score for score in result.scores] == pytest.approx(
        [np.mean([(np.sign(day - other) + 1) / 2 for other in days]) for day in range(1, 6)]
    )


@pytest.mark.parametrize(
    ("choice", "pages"),
    [
        ({"pages": ["calm", "a,b"]}, ("a,b", "calm")),
        ({"pages": "calm, rare"}, ("calm", "rare")),
        ({"min_coverage": 0.9}, ("a,b", "calm")),
        ({"most_varied": 1}, ("rare",)),
        ({"min_coverage": 1, "most_varied": 1}, ("a,b",)),
    ],
)
def test_choosing_pages(choice, pages):
    loads = {
        "1": {"calm": [5000], "a,b": [100], "rare": [100]},
        "2": {"calm": [5400], "a,b": [130], "rare": [900]},
        "3": {"calm": [5200], "a,b": [150]},
    }
    assert build_score(rows(loads), "1", **choice).references[0].pages == pages


def test_platforms_have_their_own_reference_and_combine_by_weight():
    data = rows({"old": {"a": FOUR}, "new": {"a": [350]}, "half": {"a": [50]}}, platform="linux")
    data += rows({"old": {"a": [1000, 2000]}, "new": {"a": [350]}}, platform="win")
    result = build_score(data, "old", weights={"linux": 3, "WIN": 1})
    assert [(score.platform, score.score) for score in result.scores if score.build == "new"] == [
        ("linux", 0.75),
        ("win", 0),
    ]
    assert [(score.build, score.score) for score in result.combined] == [("old", 0.5), ("new", 0.5625)]
    assert [(entry.build, entry.platform) for entry in result.unscored] == [("half", None)]


def test_a_page_saturates_although_the_reference_has_a_cold_load():
    warm = list(range(100, 124))
    old = {page: [900, *warm] for page in ("slow", "fast", "same")}
    new = {"slow": [2 * load for load in warm], "fast": [50], "same": warm}
    score = build_score(rows({"old": old, "new": new}), "old", explain=True).scores[1]
    assert {page.page: page.saturated for page in score.pages} == {
        "slow": "slow",
        "fast": "fast",
        "same": None,
    }
    assert sum(page.contribution for page in score.pages) == pytest.approx(score.score - 0.5)


def test_metrics_are_redundant_by_what_they_say_within_a_page():
    rng = np.random.default_rng(2)
    size = np.repeat([100, 1000, 10_000], 200)
    load = size * rng.lognormal(0, 0.1, 600)
    data = {"build": [0] * 600, "page": size, "load": load, "dcf": load * 0.9}
    data["fcp"] = size * rng.lognormal(0, 0.1, 600)
    overlap = build_score(data, 0, metrics=["load", "dcf", "fcp"], explain=True).overlap
    assert overlap.redundant == (("load", "dcf"),)
    assert abs(overlap.correlation[0][2]) < 0.15
    assert [component.share for component in overlap.components] == pytest.approx([2 / 3, 1 / 3, 0], abs=0.02)
    assert overlap.components[0].loadings == pytest.approx([0.707, 0.707, 0], abs=0.15)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"reference": ()}, "choose a reference with --reference"),
        ({"reference": "abcdef"}, "no build 'abcdef'; did you mean"),
        ({"reference_release": "2.1"}, "give only one of"),
        ({"reference": (), "reference_date": "01/02/2026"}, "--reference-date must be a time"),
        ({"metrics": "lcp"}, "no column 'lcp'; choose with --metric"),
        ({"pages": "b"}, "--pages: the input has no page 'b'; it has 'a'"),
        ({"min_coverage": 90}, "such as 0.9 or 90%"),
        ({"missing": "guess"}, "impute, drop or cluster"),
        ({"weights": {"linux": 1}}, "--weight needs a column 'platform'"),
        ({"weights": {"linux": float("nan")}}, "must be 0 or more"),
        ({"columns": {"sha": "build"}}, "but not 'sha'"),
    ],
)
def test_a_bad_choice_is_named(choice, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        build_score(HISTORY, **{"reference": "abcdef10"} | choice)


@pytest.mark.parametrize("failed", [0, -1])
def test_a_failed_load_is_not_the_fastest(failed):
    with pytest.raises(ValueError, match="row 2, column 'loadtime': 'loadtime' must be above 0"):
        build_score(rows({"old": {"a": FOUR}, "new": {"a": [failed]}}), "old")


def test_a_metric_that_can_be_zero_is_scored_alone():
    data = {"build": ["old", "old", "new"], "page": ["a"] * 3, "tbt": [0, 40, 0], "fcp": [1, 1, 1]}
    assert scores_of(build_score(data, "old", metrics="tbt", most_varied=1, explain=True))["new"] == 0.25
    with pytest.raises(ValueError, match="outside a geometric mean"):
        build_score(data, "old", metrics="tbt,fcp")


def test_the_result_is_its_json():
    result = build_score(HISTORY, "abcdef10", explain=True)
    assert isinstance(result, rumline.BuildScores)
    assert json.loads(json.dumps(result.to_document(), allow_nan=False)) == result.to_document()
