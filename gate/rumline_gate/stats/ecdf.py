"""The empirical distribution function, for values that tie."""

import numpy as np
from numpy.typing import NDArray


def mid_ranks(reference: NDArray[np.float64], values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The share of the reference below each value, plus half the share equal to it.

    Whole milliseconds tie often. Counting ties in full would make a sample look slower than itself.
    """
    ordered = np.sort(reference)
    below, up_to = np.searchsorted(ordered, values, "left"), np.searchsorted(ordered, values, "right")
    return (below + up_to) / np.float64(2 * len(ordered))
