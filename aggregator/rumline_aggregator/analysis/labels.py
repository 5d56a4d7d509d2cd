"""Combinations of labels, as numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rumline_aggregator.analysis.strata import Integers

Booleans = NDArray[np.bool_]
Where = Mapping[str, str]  # a value for each of some dimensions; empty for everyone

# A release has no effect of its own: its visitors are held against those of the releases before it.
RELEASE = "release"
# How a load was ended. It is held equal, but it describes the script and not who was hit.
END = "end"


@dataclass(frozen=True)
class Labels:
    """A label is a dimension with a value. The value is empty where a combination lacks the dimension."""

    dimensions: tuple[str, ...]
    pairs: Sequence[tuple[str, str]]
    codes: Integers  # places in `pairs`: a row for each combination, a column for each dimension

    @classmethod
    def of(cls, combinations: Sequence[Where]) -> "Labels":
        columns = {}
        for dimension in dict.fromkeys(dimension for labels in combinations for dimension in labels):
            places: dict[str, int] = {}
            codes = [places.setdefault(labels.get(dimension, ""), len(places)) for labels in combinations]
            columns[dimension] = np.array(codes, np.int64), list(places)
        return cls.of_columns(columns) if columns else cls((), [], np.zeros((len(combinations), 0), np.int64))

    @classmethod
    def of_columns(cls, columns: Mapping[str, tuple[Integers, Sequence[str]]]) -> "Labels":
        """Each dimension has a code for each combination, and the distinct values that they stand for."""
        pairs: list[tuple[str, str]] = []
        places = []
        for dimension, (codes, values) in columns.items():
            places.append(codes.astype(np.int64) + len(pairs))
            pairs += [(dimension, value) for value in values]
        return cls(tuple(columns), pairs, np.column_stack(places))

    @cached_property
    def keys(self) -> Integers:
        """A hash of each label, by which two tables of one process are matched."""
        return np.array([hash(pair) for pair in self.pairs], np.int64)

    @cached_property
    def combination_keys(self) -> Integers:
        """Whatever the release. Empty labels add nothing, so a new tag that few have changes few keys."""
        return np.asarray((self.keys * (self.filled & ~self.releases))[self.codes].sum(axis=1))

    @cached_property
    def filled(self) -> Booleans:
        return np.array([value != "" for _, value in self.pairs], bool)

    @cached_property
    def releases(self) -> Booleans:
        return np.array([dimension == RELEASE for dimension, _ in self.pairs], bool)

    @cached_property
    def nameable(self) -> Booleans:
        """The labels by which a finding may say who was hit."""
        return np.array([value != "" and dimension != END for dimension, value in self.pairs], bool)

    def matching(self, where: Where) -> Booleans:
        """The combinations that have all these labels."""
        matches: Booleans = np.full(len(self.codes), all(name in self.dimensions for name in where))
        for column, dimension in zip(self.codes.T, self.dimensions, strict=True):
            if dimension in where:
                matches &= self.keys[column] == hash((dimension, where[dimension]))
        return matches


def without_release(where: Where) -> Where:
    """Who a segment is held against."""
    return {dimension: value for dimension, value in where.items() if dimension != RELEASE}
