import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from testkit.command import RUMLINE, eventually
from testkit.lighthouse.pages import LIGHTHOUSE, serving_pages
from testkit.lighthouse.reports import TBT
from testkit.shared import ROOT

pytestmark = pytest.mark.slow

# The stand-in never connects to it.
SITE = "http://127.0.0.1"


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """Puts the stand-in in Lighthouse's place, and reads what it logged."""
    log = tmp_path / "calls"
    log.touch()
    monkeypatch.setenv("STAND_IN_LOG", str(log))
    stand_in = [sys.executable, "-S", str(ROOT / "testkit/lighthouse/stand_in.py")]
    monkeypatch.setenv("RUMLINE_LIGHTHOUSE", shlex.join(stand_in))
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]


def is_gone(process_id):
    try:
        return psutil.Process(process_id).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_real_lighthouse_finds_the_blocking_page_and_its_scores_are_reproduced(tmp_path, rumline):
    with serving_pages() as site:
        flags = ["--lighthouse", LIGHTHOUSE, "--max-runs", 1, "--save", tmp_path, "--json"]
        result = rumline(
            "lighthouse", "run", f"{site}/", f"{site}/blocking", *flags, "--", "--preset=desktop"
        )
    assert (result.code, result.json["verdict"]) == (3, "inconclusive"), result.err
    assert result.json["head"]["metrics"][TBT]["value"] > 400
    for side, folder in (("base", "1"), ("head", "2")):
        report = json.loads(max((tmp_path / folder).iterdir()).read_text())
        assert result.json[side]["form_factor"] == "desktop"
        for metric, found in result.json[side]["metrics"].items():
            assert found["points"] / found["most_points"] == pytest.approx(report["audits"][metric]["score"])
        assert result.json[side]["score"] == round(100 * report["categories"]["performance"]["score"])


def test_a_clear_regression_stops_at_five_runs_and_its_reports_can_be_compared_again(
    tmp_path, rumline, calls
):
    saved = tmp_path / "saved"
    result = rumline(
        "lighthouse", "run", SITE, f"{SITE}/slow", "--save", saved, "--json", "--", "--locale", "de"
    )
    assert (result.code, result.json["verdict"], len(calls())) == (1, "fail", 10)
    assert [call["url"] for call in calls()] == [result.json["urls"][at] for at in result.json["order"]]
    assert "--no-enable-error-reporting" in calls()[0]["flags"]
    assert calls()[0]["flags"][-2:] == ["--locale", "de"]
    again = rumline("lighthouse", "compare", saved / "1", saved / "2", "--json").json
    assert again["difference"] == result.json["difference"]
    assert result.json["low"] < again["low"]


@pytest.mark.parametrize(
    ("path", "cause"),
    [("crash", "'Unable to connect to Chrome'"), ("missing", "NO_FCP"), ("cut", "cut-off report")],
)
def test_a_url_that_gives_no_score_is_not_measured(rumline, calls, path, cause):
    result = rumline("lighthouse", "run", SITE, f"{SITE}/{path}")
    assert result.code == 4
    assert result.out.startswith(f"NOT MEASURED: {SITE}/{path} failed 3 times")
    assert cause in result.out.splitlines()[0]
    assert len(calls()) <= 4


def test_a_run_that_hangs_is_ended_with_its_browser(rumline, calls, monkeypatch):
    monkeypatch.setattr("rumline_gate.lighthouse.runner._GRACE_S", 0.1)
    monkeypatch.setattr("rumline_gate.lighthouse.gathering.MAX_FAILURES_IN_A_ROW", 1)
    result = rumline("lighthouse", "run", f"{SITE}/hang", f"{SITE}/hang", "--timeout", "1s", "--workers", 2)
    assert (result.code, "did not finish in 1 s" in result.out) == (4, True)
    eventually(lambda: all(is_gone(each) for call in calls() for each in call["processes"]), "their end", 5)


def test_a_cancelled_job_leaves_no_process_or_file_behind(calls):
    command = [*RUMLINE, "lighthouse", "run", f"{SITE}/hang", f"{SITE}/hang"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        (call,) = eventually(calls, "the first run")
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 130
    eventually(lambda: all(map(is_gone, call["processes"])), "their end", 5)
    assert not Path(call["folder"]).exists()


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ([], "two or more URLs"),
        (["example"], "not an http or https URL"),
        (["http://me:secret@127.0.0.1/"], "password in a URL"),
        ([SITE, "--min-runs", "9", "--max-runs", "8"], "above --max-runs"),
        ([SITE, "--budget", "soon"], "--budget must be a span"),
        ([SITE, "--lighthouse", "no-such-program"], "not a program that can be run"),
        ([SITE, "--lighthouse", "'open"], "malformed"),
        ([SITE, "--save", "."], "is not empty"),
        ([SITE, "--save", "calls"], "cannot be used as a folder"),
        ([SITE, "--html", "."], "is a folder"),
        ([SITE, "--push", "ftp://127.0.0.1"], "the admin port's"),
        ([SITE, "--", "--output=html"], "--output cannot be used"),
    ],
)
def test_bad_usage_is_refused_before_any_run(tmp_path, monkeypatch, rumline, calls, words, reason):
    monkeypatch.chdir(tmp_path)
    result = rumline("lighthouse", "run", SITE, *words)
    assert (result.code, calls()) == (2, [])
    assert reason in result.err


def test_without_lighthouse_nothing_is_measured(tmp_path, monkeypatch, rumline):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("RUMLINE_LIGHTHOUSE", raising=False)
    result = rumline("lighthouse", "run", SITE, SITE)
    assert (result.code, "npm install" in result.err) == (4, True)
