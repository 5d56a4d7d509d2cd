"""The files of benchmark tools, for `changes` and `score`."""

import copy
import json
import re
from pathlib import Path

import numpy as np
import pytest

import rumline
from rumline_core.errors import InputError, NotMeasuredError
from rumline_gate.changes.history import TableLayout, read_history
from rumline_gate.formats.inputs import read_table
from testkit.lighthouse.reports import report
from tests.gate.changes.command import invoke, run

TOOLS = Path(__file__).parent / "samples" / "tools"
FACTORS = (np.repeat([1, 2], [20, 10]) * np.random.default_rng(7).normal(1, 0.02, 30)).tolist()


def sample(name):
    return json.loads((TOOLS / name).read_text())


def points(path):
    series = read_history(read_table(path), TableLayout()).series
    return {each.name: (*each.values.tolist(), each.unit) for each in series}


def save(name, document):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(json.dumps(document))


def changes(path, *flags):
    return [(each["series"], each["index"], each["kind"]) for each in run(*flags, file=path)[1]["changes"]]


def test_hyperfine_gives_the_median_that_it_states():
    medians = [(pytest.approx(each["median"]), "s") for each in sample("hyperfine.json")["results"]]
    names = ["sleep 0.001", "false n=0.001", "sleep 0.002", "false n=0.002"]
    assert points(TOOLS / "hyperfine.json") == dict(zip(names, medians, strict=True))


@pytest.mark.parametrize("name", ["pytest-benchmark.json", "pytest-benchmark-saved.json"])
def test_pytest_benchmark_gives_the_median_that_it_states(name):
    assert points(TOOLS / name) == {
        each["fullname"]: (pytest.approx(each["stats"]["median"]), "s") for each in sample(name)["benchmarks"]
    }


@pytest.mark.parametrize("name", ["google-benchmark.json", "google-benchmark-aggregates.json"])
def test_google_benchmark_gives_the_median_that_it_states_and_no_time_for_a_failure(name):
    medians = {
        each["run_name"]: (pytest.approx(each["real_time"]), "us")
        for each in sample(name)["benchmarks"]
        if each.get("aggregate_name") == "median"
    }
    assert points(TOOLS / name) == medians | {"BM_Fail": ("",), "BM_Skip": ("",)}


def test_browsertime_gives_the_figures_that_it_prints():
    found = points(TOOLS / "browsertime.json")
    home = {
        "loadtime": (186.5, "ms"),
        "ttfb": (61, "ms"),
        "fcp": (274, "ms"),
        "lcp": (274, "ms"),
        "cls": (0, ""),
    }
    assert {metric: found[f"http://localhost/ {metric}"] for metric in home} == home
    assert found["http://localhost/b.html loadtime"] == (108.5, "ms")
    with pytest.raises(NotMeasuredError, match="holds no result"):
        read_table(TOOLS / "browsertime-failed.json")


def test_prometheus_gives_a_point_for_each_step():
    assert points(TOOLS / "prometheus.json") == {
        'scrape_duration_seconds{instance="127.0.0.1:18474",job="self"}': (0.00290544, 0.00295366, "seconds")
    }


def slower_hyperfine(document, factor):
    document["results"][0]["times"] = [time * factor for time in document["results"][0]["times"]]


def slower_pytest(document, factor):
    document["benchmarks"][0]["stats"]["data"] = [1e-6 * factor] * 7


def slower_google(document, factor):
    for row in document["benchmarks"][:2]:
        row |= {"real_time": 9 * factor, "time_unit": "ns"} if factor < 1 else {"real_time": 0.009 * factor}


def slower_browsertime(document, factor):
    for iteration in document[0]["browserScripts"]:
        iteration["timings"]["pageTimings"]["pageLoadTime"] *= factor


@pytest.mark.parametrize(
    ("name", "slow_down", "series"),
    [
        ("hyperfine.json", slower_hyperfine, "sleep 0.001"),
        ("pytest-benchmark.json", slower_pytest, "test_b.py::test_sum[10]"),
        ("google-benchmark.json", slower_google, "BM_Sum/8"),
        ("browsertime.json", slower_browsertime, "http://localhost/ loadtime"),
    ],
)
def test_a_file_is_one_point_and_one_index(name, slow_down, series):
    for at, factor in enumerate(FACTORS):
        document = sample(name)
        slow_down(document, factor)
        if "commit_info" in document:
            document["commit_info"]["id"] = "unversioned"
        save(f"results/{at}.json", document)
    save("results/settings.json", {"runs": 3})
    assert changes("results") == [(series, 20, "regression")]
    pages = rumline.build_score("results", "0", builds="29", explain=True).scores[0].pages
    assert series.startswith(pages[0].page)
    assert pages[0].contribution > 0


def test_runs_of_one_commit_are_a_point_each_whether_saved_or_joined():
    documents = [sample("pytest-benchmark.json") for _ in FACTORS]
    for at, (document, factor) in enumerate(zip(documents, FACTORS, strict=True)):
        slower_pytest(document, factor)
        save(f"project/.benchmarks/Linux-CPython-3.11-64bit/{at:04}_run.json", document)
    Path("all.json").write_text("\n".join(map(json.dumps, documents)))
    assert changes("project") == changes("all.json") == [("test_b.py::test_sum[10]", 20, "regression")]


def test_results_named_by_hashes_need_their_order():
    commits = [np.random.default_rng(at).bytes(20).hex() for at in range(30)]
    for commit, factor in zip(commits, FACTORS, strict=True):
        save(f"results/{commit}.json", {"results": [{"command": "a", "times": [factor]}]})
    assert "--commits" in invoke("results").stderr
    Path("commits.txt").write_text("\n".join(commits))
    assert changes("results", "--commits", "commits.txt") == [("a", 20, "regression")]


def test_a_tools_own_field_can_be_named():
    result = run("--value-column", "user", "--series-column", "command", file=TOOLS / "hyperfine.json")[1]
    assert "false user" in [each["name"] for each in result["series"]]


def action_history(tool, benches, suite="Benchmark"):
    entries = [
        {
            "commit": {"id": f"{at:02}abcde", "timestamp": "2026-01-01T10:00:00+09:00"},
            "date": 1767261600000 + at * 86_400_000,
            "tool": tool,
            "benches": [{"name": name, "value": 100 * factor, "unit": unit} for name, unit in benches],
        }
        for at, factor in enumerate(FACTORS)
    ]
    return {"lastUpdate": 1767261600000, "repoUrl": "https://example.test/shop", "entries": {suite: entries}}


@pytest.mark.slow
@pytest.mark.parametrize("form", ["window.BENCHMARK_DATA = {}", "window.BENCHMARK_DATA={};\r\n", "\ufeff{}"])
def test_the_actions_history_with_or_without_its_first_words(form):
    Path("bench").mkdir()
    history = action_history("go", [("parse", "ns/op")] * 3)
    Path("bench/data.js").write_text(form.format(json.dumps(history, indent=2)))
    assert changes("bench/data.js") == changes("bench") == [("parse", 20, "regression")]
    assert rumline.build_score("bench", "00abcde").scores[-1].score == 1


@pytest.mark.parametrize(
    ("tool", "benches", "kinds"),
    [
        ("go", [("a", "ns/op\t 48 B/op\t 2 allocs/op"), ("a - MB/s", "MB/s")], ["regression", "improvement"]),
        ("pytest", [("a", "iter/sec")], ["improvement"]),
        ("jmh", [("a", "ops/ms"), ("a", "ms/op")], ["improvement", "regression"]),
        ("customBiggerIsBetter", [("a", "Percent")], ["improvement"]),
        ("customSmallerIsBetter", [("allocation rate", "MB/s")], ["regression"]),
        ("googlecpp", [(name, "ns/iter") for name in ("a", "a_mean", "a_median", "a_cv")], ["regression"]),
    ],
)
def test_the_direction_of_each_of_the_actions_tools(tool, benches, kinds):
    save("data.json", action_history(tool, benches))
    assert [kind for _, _, kind in changes("data.json")] == kinds


def test_suites_keep_their_benchmarks_apart():
    history = action_history("cargo", [("a", "ns/iter")], "Linux")
    history["entries"]["macOS"] = copy.deepcopy(history["entries"]["Linux"][:20])
    save("data.json", history)
    assert changes("data.json") == [("Linux: a", 20, "regression")]


def test_a_range_query_has_a_series_for_each_set_of_labels():
    values = [[1767261600 + 60 * at, str(factor)] for at, factor in enumerate(FACTORS)]
    quiet = [[time, value] for (time, _), value in zip(values, ["NaN", "+Inf", *"1" * 28], strict=True)]
    result = [{"metric": {"job": "a"}, "values": values}, {"metric": {"job": "b"}, "values": quiet}]
    save("range.json", {"status": "success", "data": {"resultType": "matrix", "result": result}})
    assert changes("range.json") == [('{job="a"}', 20, "regression")]
    scores = rumline.build_score("range.json", reference_date="2026-01-01T10:05:00Z")
    assert scores.scores[-1].score == 0.75
    assert "no unit tells the direction" in " ".join(scores.warnings)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"status": "error", "errorType": "bad_data", "error": "parse error"}, "failed: 'parse error'"),
        ({"status": "success", "data": {"resultType": "vector", "result": []}}, "ask /api/v1/query_range"),
        ({"results": [{"command": "a", "times": ["fast"]}]}, "as hyperfine writes it, at results.0.times.0"),
        ({"lastUpdate": 1, "entries": {"B": [{"benches": []}]}}, "at entries.B.0.commit"),
        ([{"benchmark": "a", "primaryMetric": {"rawData": [[1, 2], [3, 4]]}}], "no known shape"),
        ({"metrics": {"duration": {"avg": 1, "max": 2}, "checks": {"value": 1}}}, "no known shape"),
        ({"suites": [{"label": "a", "cases": [{"label": "b", "hz": 1}, {"hz": 2}]}]}, "no known shape"),
        ({"files": [{"benchmarks": [{"name": "a", "hz": 9, "rme": 1}, {"name": "b"}]}]}, "no known shape"),
    ],
)
def test_other_json_gets_a_message(document, message):
    save("other.json", document)
    with pytest.raises(InputError, match=rf"other\.json.*{re.escape(message)}"):
        run(file="other.json")


def test_nested_json_is_read_if_it_is_a_history_or_its_figure_is_known_or_named():
    save("history.json", {"cases": [{"name": "a", "stats": {"mean": factor}} for factor in FACTORS]})
    assert changes("history.json") == [("a mean", 20, "regression")]
    for at, factor in enumerate(FACTORS):
        save(f"known/{at}.json", {"cases": [{"page": "a", "metrics": {"lcp": factor}}]})
        save(f"named/{at}.json", {"cases": [{"name": "a", "stats": {"mean": factor, "rme": 1}}]})
    assert changes("known") == [("a lcp", 20, "regression")]
    assert changes("named", "--value-column", "mean") == [("a mean", 20, "regression")]
    with pytest.raises(InputError, match="no known shape"):
        run(file="named")


def test_hyperfine_2_gives_a_series_for_each_command_under_the_names_of_version_1():
    results = sample("hyperfine-2.json")["results"]
    medians = [(pytest.approx(each["summary"]["time_wall_clock"]["median"]), "s") for each in results]
    names = ["sleep 0.001", "false n=0.001", "sleep 0.002", "false n=0.002", "nap"]
    assert points(TOOLS / "hyperfine-2.json") == dict(zip(names, medians, strict=True))
    save("builds/1.json", sample("hyperfine.json"))
    save("builds/2.json", sample("hyperfine-2.json"))
    assert [score.build for score in rumline.build_score("builds", "1").scores] == ["1", "2"]


def test_a_command_that_starts_to_crash_is_no_improvement():
    for at, factor in enumerate(FACTORS):
        crashed = at >= 20
        result = {"command": "a", "times": [0.01 if crashed else factor], "exit_codes": [139 * crashed]}
        save(f"builds/{at}.json", {"results": [result]})
    code, result = run(file="builds")
    assert (code, result["changes"]) == (3, [])


@pytest.mark.parametrize(
    "document",
    [
        sample("hyperfine-2.json") | {"schema_version": 3},
        {"metadata": {"hyperfine_version": "3.0.0"}, "commands": [{"name": "a", "value": 1}]},
        {"schema_version": 2, "results": [{"command": "a", "runs": [{"value": 1}]}]},
        {"context": {"json_schema_version": 2}, "benchmarks": [{"name": "a", "real_time": 1}]},
        {"context": {"num_cpus": 2}, "benchmarks": [{"name": "a", "wall": {"value": 1}}]},
        {"machine_info": {}, "commit_info": {}, "results": [{"name": "a", "value": 1}]},
        {"machine_info": {}, "benchmarks": [{"name": "a", "stats": {"p50": 1}}]},
        {"lastUpdate": 1, "repoUrl": "", "suites": [{"name": "a", "value": 1}]},
        [{"info": {"url": "http://a/", "browsertime": {"version": "99.0.0"}}, "runs": [{"lcp": 1}]}],
        {"steps": [{"lhr": report()}]},
    ],
)
def test_a_known_tools_newer_format_is_refused_and_never_guessed_at(document):
    save("newer.json", document)
    with pytest.raises(InputError, match=r"newer\.json.*Rumline"):
        read_table("newer.json")
