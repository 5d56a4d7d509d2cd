"""The quick version of benchmarks/compare/visitors.py."""

import pytest

from testkit.samples import canary_verdicts, split_by_person

pytestmark = pytest.mark.slow

PRO_IN_BRAZIL = {"country": "BR", "tag.plan": "pro"}  # 2.6% of the visitors


def test_equal_releases_that_are_split_by_person_do_not_fail_and_their_intervals_cover():
    judgements = [split_by_person(seed, 8000) for seed in range(8)]
    assert "fail" not in {judgement.verdict for judgement in judgements}
    changes = [outcome.change for judgement in judgements for outcome in judgement.overall.outcomes]
    assert sum(change.low <= 0 <= change.high for change in changes) >= 0.85 * len(changes)


@pytest.mark.parametrize(("factor", "check"), [("lcp", "LCP"), ("network", "network")])
def test_a_release_that_hurts_in_one_way_only_fails(factor, check):
    judgement = split_by_person(0, 5000, **{factor: 2})
    assert (judgement.verdict, [outcome.check.name for outcome in judgement.overall.failed]) == (
        "fail",
        [check],
    )


def test_a_release_that_hurts_few_visitors_fails_and_names_them():
    judgement = split_by_person(0, 60_000, PRO_IN_BRAZIL, time=2.5)
    assert (judgement.verdict, [finding.where for finding in judgement.segments]) == ("fail", [PRO_IN_BRAZIL])


def test_a_polled_canary_fails_if_it_is_slower_and_passes_in_the_end_if_it_is_not():
    assert "fail" in (verdict for _, verdict in canary_verdicts(0, 10, 0.1, every_min=30, time=1.25))
    equal = [verdict for _, verdict in canary_verdicts(0, 10, 0.5, every_min=20)]
    assert "fail" not in equal
    assert equal[-1] == "pass"
