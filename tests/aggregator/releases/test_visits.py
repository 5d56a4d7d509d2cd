"""The quick version of benchmarks/compare/visits.py."""

import numpy as np
import pytest

from benchmarks.compare.visits import compared, failed_rightly
from rumline_aggregator.analysis.measures import LCP, NETWORK
from rumline_aggregator.analysis.strata import match


def visits_of(rng, events):
    visits = np.repeat(np.arange(events), np.ceil(rng.lognormal(1.5, 1.2, events)).astype(int))[:events]
    strata = rng.integers(4, size=events)[visits]
    return strata + rng.normal(0, 0.7, events)[visits] + rng.normal(0, 0.5, events), strata, visits


def test_intervals_over_visits_cover_the_truth_where_those_over_events_do_not():
    rng, runs, covered = np.random.default_rng(0), 200, np.zeros(4)
    for _ in range(runs):
        sides = [visits_of(rng, 2000) for _ in range(2)]
        values = [side[:2] for side in sides]
        both, naive = match(*values, np.ones(4), [side[2] for side in sides]), match(*values, np.ones(4))
        slow = both.mapped(lambda logs: 1.0 * (logs > 3))
        covered += [
            own.low <= 0 <= own.high for own in (both.mean(), both.quantile(0.9), slow.share(), naive.mean())
        ]
    assert (covered[:3] / runs >= 0.92).all()
    assert covered[0] / runs < 0.99
    assert covered[3] / runs < 0.6


def test_one_long_visit_is_no_certainty_and_weighs_little():
    strata, short = np.zeros(1100, int), np.arange(1100)
    values, long = np.repeat([0.0, 1.0], [100, 1000]), np.minimum(short, 100)
    assert match(
        (0 * values, strata), (values, strata), np.ones(1), [short, long]
    ).mean().change == pytest.approx(5 / 105)
    assert match((0 * values, strata), (values, strata), np.ones(1), [short, 0 * short]).mean().low is None


def test_identical_releases_do_not_fail_with_every_check_on():
    assert "fail" not in {compared(seed, 5000).verdict for seed in range(6)}


@pytest.mark.parametrize(
    "scenario",
    [
        {"events": 5000, "factors": {LCP: 2}},
        {"events": 5000, "factors": {NETWORK: 2}},
        {"events": 30_000, "hit": 2.5},
    ],
)
def test_a_release_that_hurts_in_one_way_only_fails(scenario):
    judgement = compared(0, **scenario)
    assert judgement.verdict == "fail"
    assert failed_rightly(judgement, **scenario)
