"""What stands in for SciPy gives SciPy's answers."""

import numpy as np
import pytest
from scipy import special

from rumline_core.distributions import fair_coin_cdf, normal_quantile, t_quantile


@pytest.mark.parametrize("probability", [1e-7, 0.0035, 0.5, 0.75, 0.975, 0.99999])
def test_students_t(probability):
    freedom = np.array([*range(1, 40), 99, 100, 300, 301, 999, 5000, 10**9])
    assert t_quantile(freedom, probability) == pytest.approx(special.stdtrit(freedom, probability), rel=1e-5)
    assert t_quantile(7, probability).shape == ()
    assert t_quantile(7.9, probability) == t_quantile(7, probability)


def test_the_normal_quantile_and_the_fair_coin():
    shares = np.linspace(1e-9, 1 - 1e-9, 101)
    assert normal_quantile(shares) == pytest.approx(special.ndtri(shares))
    heads, tosses = np.array([(0, 0), (0, 6), (2, 12), (12, 12), (30, 70), (470, 1000)]).T
    assert fair_coin_cdf(heads, tosses) == pytest.approx(special.bdtr(heads, tosses, 0.5))
