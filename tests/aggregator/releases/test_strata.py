import numpy as np
import pytest
from scipy import stats

from rumline_aggregator.analysis.strata import match


def matched(base, head, base_strata=None, head_strata=None, importance=(1, 1, 1)):
    sides = [
        (np.array(values, float), np.zeros(len(values), int) if strata is None else np.array(strata))
        for values, strata in ((base, base_strata), (head, head_strata))
    ]
    return match(*sides, np.array(importance, float))


def test_a_change_of_mix_alone_is_no_change():
    both = matched([100, 100, 100, 500], [100, 500, 500, 500], [0, 0, 0, 1], [0, 1, 1, 1])
    assert (both.mean().base, both.mean().head) == pytest.approx((300, 300))
    assert both.quantile(0.5).change == both.quantile(0.9).change == 0


def test_a_stratum_that_one_side_lacks_is_left_out():
    assert matched([100, 9000], [110, 7], [0, 1], [0, 2]).mean().change == 10
    assert matched([100], [110], [0], [1]) is None


def test_importance_weighs_strata():
    both = matched([0, 0], [10, 50], [0, 1], [0, 1], importance=(3, 1))
    assert both.mean().change == pytest.approx(20)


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
        base, head = (rng.normal(own, 1 + own) for own in strata)
        times = matched(base, head + 0.5, *strata)
        errors = matched(
            rng.random(400) < 0.02 * (1 + strata[0]), rng.random(400) < 0.02 * (2 + strata[1]), *strata
        )
        changes = ((times.mean(), 0.5), (times.quantile(0.9), 0.5), (errors.share(), 0.02))
        covered += [change.low <= true <= change.high for change, true in changes]
    assert (covered / runs > 0.92).all()
    assert (covered / runs < 0.995).all()
