"""Numbers as callers hold them: lists, iterators, and NumPy's and pandas's arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rumline_core.errors import InputError


def is_pandas_missing(value: object) -> bool:
    """By the type's name, since pandas need not be installed."""
    return type(value).__name__ in ("NAType", "NaTType")


def as_samples(values: Any, name: str) -> NDArray[np.float64]:
    """One series, with NaN for whatever its holder marks as missing."""
    try:
        if isinstance(values, str | bytes | dict | set | frozenset):
            raise TypeError(f"got a {type(values).__name__}")
        if isinstance(values, np.ma.MaskedArray):
            values = np.where(np.ma.getmaskarray(values), np.nan, values.data)
        # A DataFrame iterates over its columns' names, which may be numbers too.
        if getattr(values, "ndim", 1) == 1 and (not isinstance(values, np.ndarray) or values.dtype == object):
            values = [None if is_pandas_missing(value) else value for value in values]
        samples = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a flat sequence of numbers: {error}") from None
    if samples.ndim != 1:
        raise InputError(f"{name} must be a flat sequence, one series, not an array of shape {samples.shape}")
    return samples
