"""Ward's hierarchical clustering, by nearest-neighbour chains. SciPy's is too large for the light install."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Merge = tuple[int, int]


def ward_merges(distances: NDArray[np.float64]) -> list[Merge]:
    """The merges, nearest first. Each names one member of either cluster."""
    squares, sizes = distances**2, np.ones(len(distances))
    np.fill_diagonal(squares, np.inf)
    merges: list[tuple[float, Merge]] = []
    chain: list[int] = []
    while len(merges) < len(distances) - 1:
        chain = chain or [int(np.flatnonzero(sizes)[0])]
        row = squares[chain[-1]]
        # On a tie the previous link wins, or the chain could run in a circle.
        if len(chain) == 1 or row.min() < row[chain[-2]]:
            chain.append(int(row.argmin()))
            continue
        gone, kept = sorted((chain.pop(), chain.pop()))
        gap = squares[gone, kept]
        merges.append((gap, (gone, kept)))
        # The update of Lance and Williams.
        weighted = (sizes + sizes[gone]) * squares[gone] + (sizes + sizes[kept]) * squares[kept] - sizes * gap
        squares[kept] = squares[:, kept] = weighted / (sizes + sizes[gone] + sizes[kept])
        squares[gone] = squares[:, gone] = np.inf
        sizes[kept], sizes[gone] = sizes[kept] + sizes[gone], 0
    return [merge for _, merge in sorted(merges, key=lambda found: found[0])]


def cut_into(merges: Sequence[Merge], clusters: int) -> NDArray[np.intp]:
    """Each item's cluster, numbered in the order of the items."""
    first_member = np.arange(len(merges) + 1)
    for merge in merges[: max(0, len(first_member) - clusters)]:
        earlier, later = sorted(first_member[list(merge)])
        first_member[first_member == later] = earlier
    return np.unique(first_member, return_inverse=True)[1]
