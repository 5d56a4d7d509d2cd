"""Combinations of labels, as numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rumline_aggregator.analysis.strata import Integers

Booleans = NDArray[np.bool_]
Where = Mapping[str, str]  # a value for each of some dimensions; empty for everyone


@dataclass(frozen=True)
class Labels:
    """A label is a dimension with a value. The value is empty where a combination lacks the dimension."""

    dimensions: tuple[str, ...]
    pairs: Sequence[tuple[str, str]]
    codes: Integers  # places in `pairs`: a row for each combination, a column for each dimension

    @classmethod
    def of(cls, combinations: Sequence[Where]) -> "Labels":
        dimensions = tuple(dict.fromkeys(dimension for own in combinations for dimension in own))
        places: dict[tuple[str, str], int] = {}
        columns = [
            [places.setdefault((dimension, own.get(dimension, "")), len(places)) for own in combinations]
            for dimension in dimensions
        ]
        codes = np.array(columns, np.int64).reshape(len(dimensions), len(combinations)).T
        return cls(dimensions, list(places), np.ascontiguousarray(codes))

    @cached_property
    def keys(self) -> Integers:
        """A hash of each label, by which two tables of one process are matched."""
        return np.array([hash(pair) for pair in self.pairs], np.int64)

    @cached_property
    def filled(self) -> Booleans:
        return np.array([value != "" for _, value in self.pairs], bool)

    def matching(self, where: Where) -> Booleans:
        """The combinations that have all these labels."""
        wanted = np.array([where.get(dimension) == value for dimension, value in self.pairs], bool)
        return np.asarray(wanted[self.codes].sum(axis=1) == len(where))
