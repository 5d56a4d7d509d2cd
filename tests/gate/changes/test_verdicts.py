"""Which changes fail a run: their direction, their units, and whether they were undone."""

import json
from pathlib import Path

import numpy as np
import pytest

import rumline
from rumline_core.errors import InputError
from testkit.shared import SHARED, needs_shared
from tests.gate.changes.command import invoke, run, write


def levels(*stretches):
    level = np.repeat(*zip(*stretches, strict=True))
    return (level * np.random.default_rng(7).normal(1, 0.02, len(level))).round(2).tolist()


def history(*stretches):
    write("commit,value", [(f"c{at}", value) for at, value in enumerate(levels(*stretches))])


@needs_shared
@pytest.mark.parametrize(
    ("file", "code", "changes"),
    [
        ("late-regression.csv", 1, [("value", 60, "regression", 9)]),
        ("undone.csv", 0, [("value", 40, "regression", 0.5), ("value", 90, "improvement", -1 / 3)]),
        ("throughput.csv", 1, [("parse", 40, "regression", -0.5)]),
        ("throughput-cells.csv", 1, [("value", 40, "regression", -0.5)]),
        ("unit-column.csv", 1, [("value", 40, "regression", 1)]),
        ("hyperfine", 0, []),
        ("second-step.csv", 1, [("time_ms", 30, "regression", 0.053), ("time_ms", 34, "regression", 1.85)]),
        ("flapping.csv", 0, [("time_ms", 30, "regression", 0.15), ("time_ms", 66, "improvement", -0.75)]),
        ("prom-range.json", 1, [('{job="a"}', 40, "regression", 1)]),
        ("data.js", 1, [("parse", 40, "regression", 1)]),
    ],
)
def test_histories_that_were_misjudged(file, code, changes):
    exit_code, result = run("--html", "out.html", file=SHARED / "ci-faults" / file)
    assert exit_code == code
    assert [
        (each["series"], each["index"], each["kind"], each["magnitude"]) for each in result["changes"]
    ] == [(*change[:3], pytest.approx(change[3], rel=0.05)) for change in changes]
    assert Path("out.html").stat().st_size < 500_000


@pytest.mark.parametrize(("factor", "points"), [(10, 30), (10, 6), (2, 8), (1.2, 12)])
def test_a_large_regression_fails_within_a_few_commits(factor, points):
    history((100, 60), (100 * factor, points))
    assert run()[0] == 1


@pytest.mark.parametrize(
    ("stretches", "code"),
    [
        ([(150, 50), (100, 210)], 0),
        ([(1000, 8), (100, 20)], 0),
        ([(150, 30), (70, 30)], 0),
        ([(150, 30), (200, 30), (100, 30)], 0),
        ([(200, 30), (150, 30), (100, 30)], 0),
        ([(200, 30), (120, 100)], 1),
        ([(150, 30), (100, 30), (150, 30)], 1),
    ],
)
def test_a_regression_fails_only_while_some_of_it_is_left(stretches, code):
    history((100, 40), *stretches)
    assert run()[0] == code


@pytest.mark.slow
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("value", "{} req/s"),
        ("value", "{}fps"),
        ("value", "{} rows per second"),
        ("value,unit", "{},ops/sec"),
        ("value,Units", "{},MB/s"),
        ("ops/s", "{}"),
        ("tokens/s", "{}"),
        ("Throughput (req/s)", "{}"),
        ("requests_per_second", "{}"),
        ("metric,value", "items_per_sec,{}"),
    ],
)
def test_a_falling_rate_is_a_regression(header, row):
    write(
        f"commit,{header}", [(f"c{at}", row.format(v)) for at, v in enumerate(levels((900, 30), (450, 30)))]
    )
    code, result = run()
    assert (code, result["series"][0]["direction_known"]) == (1, True)
    assert run("--lower-is-better")[0] == 0


@pytest.mark.parametrize(
    ("old", "new", "factor"),
    [("us", "ms", 1e-3), ("ns/op", "µs/op", 1e-3), ("ms", "s", 1e-3), ("KiB", "MiB", 1 / 1024)],
)
def test_a_change_of_unit_is_no_change_of_speed(old, new, factor):
    rows = [(v, old) if at < 30 else (v * factor, new) for at, v in enumerate(levels((800, 45), (1600, 30)))]
    write("value,unit", rows)
    (change,) = run()[1]["changes"]
    assert (change["index"], change["magnitude"]) == (45, pytest.approx(1, abs=0.06))


def test_the_ledger_follows_a_change_of_unit():
    values = levels((800, 30), (1600, 30), (1450, 30))
    rows = [(f"c{at}", *((v, "us") if at < 60 else (v / 1000, "ms"))) for at, v in enumerate(values)]
    write("commit,value,unit", rows[:60])
    (first,) = run("--ledger", "ledger.json")[1]["changes"]
    write("commit,value,unit", rows)
    again = run("--ledger", "ledger.json")[1]["changes"][0]
    assert (again["id"], again["open"]) == (first["id"], True)
    assert again["after"] == pytest.approx(first["after"] / 1000)


@pytest.mark.parametrize(
    ("name", "warned"),
    [
        ("performance_score", True),
        ("coverage (%)", True),
        ("lcp", False),
        ("t_ms", False),
        ("msg/s", True),
        ("ops_sec", True),
        ("load/s", False),
        ("wait_sec", False),
        ("p95 at 100 rps", True),
    ],
)
def test_a_direction_that_cannot_be_known_is_said(name, warned):
    write(f"commit,{name}", [(f"c{at}", v) for at, v in enumerate(levels((95, 30), (62, 30)))])
    assert ("lower is taken to be better" in " ".join(invoke("runs.csv").stdout.split())) == warned
    as_json = invoke("runs.csv", "--json")
    assert ("--higher-is-better" in as_json.stderr) == warned
    assert json.loads(as_json.stdout)["series"][0]["direction_known"] != warned
    assert not invoke("runs.csv", "--json", "--lower-is-better").stderr


def test_a_pattern_comes_before_the_flag_for_all_series():
    write("a,b", [(value, value) for value in levels((100, 20))])
    series = run("--higher-is-better", "--lower-is-better-for", "b")[1]["series"]
    assert [each["higher_is_better"] for each in series] == [True, False]
    with pytest.raises(InputError, match="both that higher and that lower"):
        run("--higher-is-better", "--lower-is-better")


def test_a_regression_names_only_the_series_that_got_worse():
    after = {"home": 300, "search": 300, "inbox": 300, "checkout": 560}
    rows = [
        (f"c{at}", f"2026-03-{1 + at // 4:02}T0{at % 4}:00", name, value)
        for name, level in after.items()
        for at, value in enumerate(levels((500, 60), (level, 40)))
    ]
    write("commit,date,series,value", rows)
    (group,) = run("--markdown", "out.md", "--html", "out.html")[1]["groups"]
    assert group["regressed"] == ["checkout"]
    first, second = [line for line in Path("out.md").read_text().splitlines() if "this one" in line]
    assert all(word in first for word in ("checkout", "regression", "c60", "2026", "new"))
    assert "home" not in first
    assert all(word in second for word in ("home", "improvement"))
    assert Path("out.html").read_text().partition("<figure")[2].count("c60 (2026-03-16)") >= 4


@pytest.mark.slow
def test_the_page_of_a_long_history_of_many_series_is_small():
    columns = np.array(levels((100, 500), (130, 500)))[:, None] * np.arange(1, 31)
    write(",".join(f"suite/benchmark {at}x" for at in range(30)), columns.round(2).tolist())
    invoke("runs.csv", "--html", "out.html")
    assert Path("out.html").stat().st_size < 500_000


def test_a_falling_rate_scores_as_slower():
    rows = [
        {"build": build, "page": page, "value": value * factor, "unit": unit}
        for build, factors in {"old": (1, 1), "new": (0.5, 2)}.items()
        for (page, unit), factor in zip({"parse": "ops/s", "load": "s"}.items(), factors, strict=True)
        for value in levels((100, 9))
    ]
    result = rumline.build_score(rows, "old")
    assert [score.score for score in result.scores] == [0.5, 1]
    assert "higher is better in 'parse'" in result.warnings[0]


@pytest.mark.slow
def test_many_series_of_one_point_are_inconclusive():
    write("series,commit,value", [(f"s{at}", "c1", at) for at in range(20_000)])
    code, result = run()
    assert (code, result["verdict"], len(result["series"])) == (3, "inconclusive", 20_000)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "code"),
    [("performance_score", 3), ("Throughput", 3), ("msg/s", 3), ("value", 0), ("score_ms", 0)],
)
def test_a_fall_is_no_pass_where_the_name_suggests_that_higher_is_better(name, code):
    write(f"commit,{name}", [(f"c{at}", v) for at, v in enumerate(levels((95, 30), (62, 30)))])
    assert (run()[0], run("--lower-is-better")[0], run("--higher-is-better")[0]) == (code, 0, 1)
