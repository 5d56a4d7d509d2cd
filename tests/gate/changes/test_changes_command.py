"""`rumline changes`: files, exit codes, the ledger and the reports."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from rumline_core.errors import InputError, NotMeasuredError
from tests.gate.changes.command import invoke, run, write

SAMPLES = Path(__file__).parent / "samples"
STEP = (np.repeat([100, 120], 100) + np.random.default_rng(7).normal(size=200)).round(3)
SMALL_STEP = STEP - np.repeat([0, 16], 100)  # provisional for some 30 points


def with_ledger(numbers, *flags, values=STEP):
    write("commit,value", [(f"c{at}", values[at]) for at in numbers])
    return run("--ledger", "ledger.json", *flags)


def test_only_a_regression_exits_with_1():
    write("value", zip(STEP))
    code, result = run()
    assert (code, result["verdict"]) == (1, "fail")
    assert [(each["series"], each["index"], each["kind"]) for each in result["changes"]] == [
        ("value", 100, "regression")
    ]
    assert run("--higher-is-better")[0] == 0
    assert run("--min-magnitude", "25%")[0] == 0


def test_a_column_a_series_newest_first():
    write("Date,load,score", [(1_700_000_000 + at * 60, STEP[at], STEP[at]) for at in reversed(range(200))])
    _, result = run("--higher-is-better-for", "score")
    assert {each["series"]: (each["index"], each["kind"]) for each in result["changes"]} == {
        "load": (100, "regression"),
        "score": (100, "improvement"),
    }
    assert [group["series"] for group in result["groups"]] == [["load", "score"]]


def test_a_change_keeps_its_id_and_is_announced_once():
    runs = [with_ledger(range(size), values=SMALL_STEP) for size in (110, 150, 150, 200)]
    assert [code for code, _ in runs] == [0, 1, 0, 0]
    changes = [change for _, result in runs for change in result["changes"]]
    assert [change["status"] for change in changes] == ["provisional", *["confirmed"] * 3]
    assert len({change["id"] for change in changes}) == 1


def test_failing_early_does_not_fail_again():
    runs = [with_ledger(range(size), "--fail-on-provisional", values=SMALL_STEP) for size in (110, 115, 200)]
    assert [code for code, _ in runs] == [1, 0, 0]


def test_a_backfill_narrows_the_suspects_and_announces_nothing():
    code, sparse = with_ledger(range(2, 200, 3))
    again, full = with_ledger(range(200))
    assert (code, again) == (1, 0)
    (before,), (after,) = sparse["changes"], full["changes"]
    assert (after["id"], after["commit"]) == (before["id"], "c101")
    assert full["groups"][0]["suspects"] == ["c100"]


def test_a_backfill_with_no_commits_is_recognised_by_its_values():
    write("value", zip(STEP[60:]))
    _, first = run("--ledger", "ledger.json")
    write("value", zip(STEP))
    code, second = run("--ledger", "ledger.json")
    assert code == 0
    assert [(each["id"], each["index"]) for each in second["changes"]] == [(first["changes"][0]["id"], 100)]


def test_a_confirmed_change_outlives_the_history_that_showed_it():
    with_ledger(range(200))
    assert [each["commit"] for each in with_ledger(range(98, 200))[1]["changes"]] == ["c100"]
    assert with_ledger(range(150, 200))[1]["changes"] == []
    assert with_ledger(range(200))[0] == 0


def test_a_second_series_at_the_same_commit_is_not_a_second_alarm():
    codes, ids = [], set()
    for names in ("b", "ab"):
        write("series,commit,value", [(name, f"c{at}", STEP[at]) for name in names for at in range(200)])
        code, result = run("--ledger", "ledger.json")
        codes.append(code)
        ids |= {group["id"] for group in result["groups"]}
    assert (codes, len(ids)) == ([1, 0], 1)


def test_a_dry_run_announces_nothing():
    assert with_ledger(range(200), "--dry-run")[0] == 1
    assert not Path("ledger.json").exists()


def test_the_format_1_sample_opens():
    shutil.copy(SAMPLES / "ledger-1.json", "ledger.json")
    code, result = run("--ledger", "ledger.json", file=SAMPLES / "runs.csv")
    stored = json.loads((SAMPLES / "ledger-1.json").read_text())["changes"]
    assert code == 0
    assert [(each["id"], each["commit"], each["new"]) for each in result["changes"]] == [
        (each["id"], "c40", False) for each in stored
    ]
    assert run(file=SAMPLES / "runs.csv")[0] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": "rumline-ch', "is not JSON"),
        ("[]", "not a ledger"),
        ('{"format": "rumline-change-ledger", "version": 2}', "upgrade Rumline"),
        ('{"format": "rumline-change-ledger", "version": 1, "changes": [{}]}', "damaged at changes.0.id"),
    ],
)
def test_a_bad_ledger_is_refused_and_left_alone(text, cause):
    Path("ledger.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        with_ledger(range(200))
    assert Path("ledger.json").read_text() == text


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--ledger", "runs.csv"], "would overwrite an input"),
        (["--value-column", "lcp"], "no column 'lcp'"),
        (["--higher-is-better-for", "fps"], "matches no series"),
        (["--min-magnitude", "5"], "such as 2%"),
        (["--trunk", "main"], "needs a column of branches"),
    ],
)
def test_a_bad_flag_is_named(flags, cause):
    write("value", zip(STEP))
    with pytest.raises(InputError, match=cause):
        run(*flags)


def test_too_little_data_is_not_called_unchanged():
    write("value", zip(STEP[:8]))
    assert "No series is long enough" in invoke("runs.csv").stdout
    code, result = run()
    assert (code, result["verdict"]) == (3, "inconclusive")
    write("commit,value", [("c1", ""), ("c2", "")])
    with pytest.raises(NotMeasuredError):
        run()


def test_reports_show_the_finding_and_keep_names_as_text():
    write("series,commit,value", [("<b>a|b</b>", f"c{at}", value) for at, value in enumerate(STEP)])
    printed = invoke("runs.csv", "--markdown", "out.md", "--html", "out.html", "--junit", "out.xml").stdout
    markdown, page = Path("out.md").read_text(), Path("out.html").read_text()
    for text in (printed, markdown, page):
        assert "1 new regression" in text
        assert "c100" in text
    assert "<b>a|b" not in markdown + page
    assert 'failures="1"' in Path("out.xml").read_text()


def test_a_stray_spelling_of_the_trunk_is_the_trunk():
    write("commit,branch,value", [(f"c{at}", "main" if at else "MAIN", STEP[at]) for at in range(200)])
    assert run()[1]["changes"][0]["index"] == 100


def test_a_step_with_no_noise_has_one_suspect():
    write("commit,value", [(f"c{at}", 1000 if at < 41 else 1200) for at in range(99)])
    assert run()[1]["groups"][0]["suspects"] == ["c41"]


@pytest.mark.parametrize(("failed", "warned"), [(0, False), (4, False), (5, True)])
def test_a_series_whose_latest_runs_failed_is_named_and_does_not_pass(failed, warned):
    write("commit,value", [(f"c{at}", value) for at, value in enumerate([*STEP[:40], *[""] * failed])])
    result = invoke("runs.csv")
    assert ("No value in the last 5 runs or more: value" in result.stdout) == warned
    assert result.exit_code == (3 if warned else 0)
