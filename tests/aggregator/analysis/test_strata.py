import numpy as np
import pytest
from scipy import stats

from rumline_aggregator.analysis.strata import Stratified, match, sequential_tail


def side(values, strata=None, visitors=None):
    """Unless they are given, there is one stratum, and each value has a visitor of its stratum."""
    strata = np.zeros(len(values), int) if strata is None else np.array(strata)
    return Stratified(
        np.array(values, float), strata, np.arange(len(values)) if visitors is None else visitors
    )


def matched(base, head, base_strata=None, head_strata=None):
    return match(side(base, base_strata), side(head, head_strata))


def test_a_change_of_mix_alone_is_no_change():
    both = matched([100, 100, 100, 500], [100, 500, 500, 500], [0, 0, 0, 1], [0, 1, 1, 1])
    assert (both.mean().base, both.mean().head) == pytest.approx((300, 300))
    assert both.quantile(0.5).change == both.quantile(0.9).change == 0


def test_a_stratum_that_one_side_lacks_is_left_out():
    assert matched([100, 9000], [110, 7], [0, 1], [0, 2]).mean().change == pytest.approx(10)
    assert matched([100], [110], [0], [1]) is None


def test_one_stratum_gives_the_textbook_figures():
    rng = np.random.default_rng(1)
    base, head = rng.normal(100, 10, 300), rng.normal(104, 25, 700)
    both = matched(base, head)
    welch = stats.ttest_ind(head, base, equal_var=False).confidence_interval()
    assert (both.mean().low, both.mean().high) == pytest.approx(tuple(welch), abs=0.01)
    for level in (0.5, 0.75, 0.9, 0.95, 0.99):
        assert both.quantile(level).head == np.sort(head)[round(level * 700) - 1]


def test_too_few_values_give_no_interval():
    few = matched([1, 2, 3], [4, 5, 6])
    assert (few.mean().change, few.mean().low) == (pytest.approx(3), None)
    assert matched(range(100), range(100)).quantile(0.99).high is None


def test_no_errors_in_a_few_events_is_no_certainty():
    share = matched([0] * 50, [0] * 50).share()
    assert share.low < -0.03 < 0.03 < share.high


def test_intervals_cover_a_true_change_under_a_shifting_mix():
    rng = np.random.default_rng(2)
    runs, covered = 400, np.zeros(3)
    for _ in range(runs):
        strata = [rng.choice(3, 400, p=mix) for mix in ((0.7, 0.2, 0.1), (0.2, 0.3, 0.5))]
        base, head = (rng.normal(stratum, 1 + stratum) for stratum in strata)
        times = matched(base, head + 0.5, *strata)
        errors = matched(
            rng.random(400) < 0.02 * (1 + strata[0]), rng.random(400) < 0.02 * (2 + strata[1]), *strata
        )
        changes = ((times.mean(), 0.5), (times.quantile(0.9), 0.5), (errors.share(), 0.02))
        covered += [change.low <= true <= change.high for change, true in changes]
    assert (covered / runs > 0.92).all()
    assert (covered / runs < 0.995).all()


def clustered(rng, events):
    visitors = np.repeat(np.arange(events), np.ceil(rng.lognormal(1.5, 1.2, events)).astype(int))[:events]
    strata = rng.integers(4, size=events)[visitors]
    return side(strata + rng.normal(0, 0.7, events)[visitors] + rng.normal(0, 0.5, events), strata, visitors)


def test_intervals_over_visitors_cover_the_truth_where_those_over_events_do_not():
    rng, runs, covered = np.random.default_rng(0), 200, np.zeros(4)
    for _ in range(runs):
        sides = [clustered(rng, 2000) for _ in range(2)]
        both, naive = match(*sides), match(*(side(values, strata) for values, strata, _ in sides))
        slow = both.mapped(lambda logs: 1.0 * (logs > 3))
        changes = both.mean(), both.quantile(0.9), slow.share(), naive.mean()
        covered += [change.low <= 0 <= change.high for change in changes]
    assert (covered[:3] / runs >= 0.92).all()
    assert covered[0] / runs < 0.99
    assert covered[3] / runs < 0.6


def test_one_busy_visitor_is_no_certainty_and_counts_once():
    values, base = np.repeat([0.0, 1.0], [100, 1000]), side(np.zeros(1100))
    busy = np.minimum(np.arange(1100), 100)
    assert match(base, side(values, visitors=busy)).mean().change == pytest.approx(1 / 101)
    assert match(base, side(values, visitors=0 * busy)).mean().low is None


def test_a_sequential_test_keeps_its_error_rate_at_any_number_of_interim_tests():
    weights = 10 * np.arange(1, 1001)
    steps = np.random.default_rng(0).standard_normal((1000, len(weights)))
    z = steps.cumsum(axis=1) / np.sqrt(weights / 10)
    sequential = stats.norm.isf([sequential_tail(0.025, weight) for weight in weights])
    assert 0.005 < (z > sequential).any(axis=1).mean() <= 0.025
    assert (z > stats.norm.isf(0.025)).any(axis=1).mean() > 0.2
