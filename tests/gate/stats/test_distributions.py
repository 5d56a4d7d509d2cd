"""What stands in for SciPy in the CI tools gives SciPy's answers."""

import numpy as np
import pytest
from scipy import special
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import pdist, squareform

from rumline_gate.stats.distributions import fair_coin_cdf, normal_quantile, t_quantile
from rumline_gate.stats.ward import cut_into, ward_merges


@pytest.mark.parametrize("probability", [1e-7, 0.0035, 0.5, 0.75, 0.975, 0.99999])
def test_students_t(probability):
    freedom = np.array([*range(1, 40), 99, 100, 999, 5000])
    assert t_quantile(freedom, probability) == pytest.approx(special.stdtrit(freedom, probability), rel=1e-6)
    assert t_quantile(7, probability).shape == ()


def test_the_normal_quantile_and_the_fair_coin():
    shares = np.linspace(1e-9, 1 - 1e-9, 101)
    assert normal_quantile(shares) == pytest.approx(special.ndtri(shares))
    heads, tosses = np.array([(0, 0), (0, 6), (2, 12), (12, 12), (30, 70), (470, 1000)]).T
    assert fair_coin_cdf(heads, tosses) == pytest.approx(special.bdtr(heads, tosses, 0.5))


@pytest.mark.parametrize("items", [2, 3, 17, 120])
def test_wards_clusters(items):
    distances = pdist(np.random.default_rng(items).normal(size=(items, 4)), "cityblock")
    merges, tree = ward_merges(squareform(distances)), linkage(distances, "ward")
    for clusters in range(1, min(items, 11)):
        assert cut_into(merges, clusters).tolist() == cut_tree(tree, [clusters]).ravel().tolist()
    assert cut_into(merges, items + 1).tolist() == list(range(items))


def test_equal_items_are_clustered_together():
    places = np.array([[0.0], [5], [0], [5], [0], [5]])
    assert cut_into(ward_merges(squareform(pdist(places))), 2).tolist() == [0, 1, 0, 1, 0, 1]
