"""The quick version of benchmarks/compare/accuracy.py, and the rules of a verdict."""

import numpy as np
import pytest

from rumline_aggregator.releases.reasons import reason
from testkit import releases
from testkit.releases import events, outcomes

SEEDS = range(4)


@pytest.fixture
def name():
    rng = np.random.default_rng(0)

    def name(label, count=3000, median_ms=300, **changes):
        return pair(label, events(rng, count, median_ms), events(rng, count, median_ms, **changes))

    return name


def pair(label, base, head):
    return label, (base, head)


def judged(*names, **criteria):
    return releases.judged(dict(names), **criteria)


@pytest.mark.slow
def test_one_slowed_name_in_twenty_fails_and_is_named_first():
    assert outcomes(SEEDS, one={"rise": 0.25})["named"] == len(SEEDS)


@pytest.mark.slow
@pytest.mark.parametrize("every", [{}, {"phones": 0.7}])
def test_the_same_code_does_not_fail_whatever_the_devices(every):
    counts = outcomes(SEEDS, every=every)
    assert counts["fail"] == 0
    assert counts["pass"] > 0


@pytest.mark.parametrize("names", [1, 20])
@pytest.mark.parametrize("rise", [0, 0.25, 5])
def test_twenty_events_a_side_are_inconclusive(names, rise):
    assert outcomes(range(2), names=names, count=20, one={"rise": rise}) == {"inconclusive": 2}


def test_fewer_phones_do_not_hide_a_regression(name):
    slowed = name("open", phones=0.02, rise=0.2)
    base, head = slowed[1]
    assert head.stages_ms.sum() < base.stages_ms.sum()
    assert judged(slowed).verdict == "fail"


def test_the_tolerance_decides(name):
    slowed = name("open", rise=0.25)
    verdicts = [judged(slowed, tolerance=tolerance).verdict for tolerance in (0.08, 0.25, 0.5)]
    assert verdicts == ["fail", "inconclusive", "pass"]


def test_a_faster_release_passes_with_no_culprits(name):
    judgement = judged(pair("open", *(events(np.random.default_rng(ms), 500, ms) for ms in (400, 200))))
    assert (judgement.verdict, judgement.culprits()) == ("pass", [])


@pytest.mark.parametrize("errors", [0.05, 1])
def test_a_rise_in_errors_fails_and_blames_no_stage(name, errors):
    judgement = judged(name("open"), name("send", errors=errors))
    assert (judgement.verdict, judgement.culprits()) == ("fail", [])
    assert reason(judgement).startswith("Errors and timeouts of 'send' rose from ")


def test_a_slower_tail_fails_though_the_typical_time_holds(name):
    judgement = judged(name("open", 20_000, rise=6, affected=0.025, stage="dom"))
    assert [outcome.check.name for outcome in judgement.names["open", "transition"].failed] == ["p95"]
    assert judgement.culprits()[0].stage == "dom"


def test_of_two_names_that_fail_the_slower_is_first_although_the_other_is_suspect_too(name):
    judgement = judged(name("open", rise=1.3), name("search", 8000, rise=6, affected=0.04))
    assert judgement.names["search", "transition"].failed
    assert judgement.names["search", "transition"].suspect
    assert [label for label, _ in judgement.names] == ["open", "search"]


def test_a_rise_of_a_millisecond_or_two_passes(name):
    assert judged(name("restore", median_ms=3, rise=0.25)).verdict == "pass"


def test_rare_names_do_not_hold_up_a_pass_unless_they_look_slower(name):
    usual = [name("open"), *(name(f"rare-{number}", 25) for number in range(10))]
    assert judged(*usual).verdict == "pass"
    judgement = judged(*usual, name("export", 29, rise=9))
    assert judgement.verdict == "inconclusive"
    assert judgement.culprits()[0].name == "export"


def test_a_noisy_long_name_does_not_outrank_the_name_that_failed(name):
    judgement = judged(name("open", median_ms=50, rise=0.3), name("export", 100, 60_000, rise=0.05))
    assert [culprit.name for culprit in judgement.culprits()] == ["open"]


def test_a_rise_spread_over_many_names_fails_as_a_whole(name):
    judgement = judged(*(name(f"page-{number}", 100, rise=0.14) for number in range(40)))
    assert judgement.overall.failed
    assert len({culprit.name for culprit in judgement.culprits()}) > 20


def test_traffic_with_nothing_to_compare_against_is_no_pass(name):
    rng = np.random.default_rng(0)
    assert judged(name("open"), pair("new", None, events(rng, 10_000, 300))).verdict == "inconclusive"
    judgement = judged(pair("open", events(rng, 3000, 300, phones=0), events(rng, 3000, 300, phones=1)))
    assert judgement.verdict == "inconclusive"
    assert reason(judgement).startswith("Only 0% of the head's events")
