import random
import threading
from collections import Counter
from dataclasses import replace

import pytest

from rumline_gate.lighthouse.gathering import Gathering, RunPlan
from rumline_gate.lighthouse.reader import FailedRunError, read_run
from testkit.lighthouse.reports import noisy_values, report, save

PAGES = {"base": {}, "same": {}, "slow": {"lcp": 2}, "noisy": {"noise": 0.5}, "flaky": {}}
PLAN = RunPlan(["base", "same"], tolerance_points=3, confidence=0.95, min_runs=5, max_runs=12, seed=1)


def gather(folder, before=lambda url: None, **changes):
    generator = random.Random(0)

    def measure(url, path, cancelled):
        before(url)
        return read_run(save(path, report(noisy_values(generator, **PAGES[url]), url=url)))

    return Gathering(replace(PLAN, **changes), measure, folder, lambda line: None).run()


@pytest.mark.parametrize(
    ("least", "most", "schedule"),
    [(5, 30, [5, 8, 12, 18, 30]), (5, 5, [5]), (5, 6, [5, 6]), (1, 1, [1]), (10, 16, [10, 16])],
)
def test_the_schedule_runs_from_the_least_to_the_most_runs(least, most, schedule):
    assert replace(PLAN, min_runs=least, max_runs=most).schedule == schedule


def test_each_url_is_run_only_until_its_answer_is_clear(tmp_path):
    gathered = gather(tmp_path, urls=["base", "same", "slow", "noisy"])
    assert [c.verdict for c in gathered.comparisons] == ["pass", "fail", "inconclusive"]
    assert Counter(gathered.order) == {0: 12, 1: 5, 2: 5, 3: 12}
    # Three tests of each of three URLs.
    assert gathered.comparisons[0].base.confidence == pytest.approx(1 - 0.05 / 9)


def test_every_round_has_each_url_once_in_an_order_that_the_seed_gives(tmp_path):
    first, again, other = (gather(tmp_path, urls=["base", "same", "slow"], seed=s).order for s in (1, 1, 2))
    rounds = [tuple(first[at : at + 3]) for at in range(0, 15, 3)]
    assert all(sorted(turn) == [0, 1, 2] for turn in rounds)
    assert len(set(rounds)) > 1
    assert first == again != other


def test_workers_run_at_the_same_time_and_make_no_extra_runs(tmp_path):
    meeting = threading.Barrier(2, timeout=30)
    assert Counter(gather(tmp_path, lambda url: meeting.wait(), workers=2).order) == {0: 5, 1: 5}


@pytest.mark.parametrize(
    ("urls", "verdict", "runs"), [(["flaky", "base"], "pass", 5), (["base", "flaky"], "inconclusive", 12)]
)
def test_failed_runs_are_made_again_but_a_head_that_mostly_fails_does_not_pass(tmp_path, urls, verdict, runs):
    calls = Counter()

    def fail_two_in_three(url):
        calls[url] += 1
        if url == "flaky" and calls[url] % 3:
            raise FailedRunError("NO_FCP")

    gathered = gather(tmp_path, fail_two_in_three, urls=urls)
    assert (gathered.comparisons[0].verdict, len(gathered.comparisons[0].head.runs)) == (verdict, runs)
    assert gathered.warnings == ["skipped a run of flaky: NO_FCP"] * 2 * runs


@pytest.mark.parametrize(
    ("urls", "verdicts"),
    [
        (["base", "flaky", "same"], ["not-measured", "pass"]),
        (["flaky", "base", "same"], ["not-measured"] * 2),
    ],
)
def test_a_url_that_keeps_failing_is_given_up(tmp_path, urls, verdicts):
    def fail(url):
        if url == "flaky":
            raise FailedRunError("NO_FCP")

    gathered = gather(tmp_path, fail, urls=urls)
    assert [c.verdict for c in gathered.comparisons] == verdicts
    assert gathered.comparisons[0].reason == "flaky failed 3 times in a row: NO_FCP"


@pytest.mark.parametrize(("runs", "verdict"), [(1, "not-measured"), (6, "inconclusive")])
def test_a_budget_that_ends_before_the_first_look_gives_no_pass(tmp_path, monkeypatch, runs, verdict):
    calls = []
    monkeypatch.setattr("rumline_gate.lighthouse.gathering.monotonic", lambda: 15.0 * len(calls))
    (comparison,) = gather(tmp_path, calls.append, budget_s=15 * runs).comparisons
    assert (len(calls), comparison.verdict) == (runs, verdict)
    assert "time budget ran out" in comparison.reason
