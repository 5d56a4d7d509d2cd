"""What stands in for SciPy in the CI tools gives SciPy's answers."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import pdist, squareform

from rumline_gate.stats.ward import cut_into, ward_merges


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
