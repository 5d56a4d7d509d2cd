"""Finding families of paths: those that are alike except for a place that takes very many values."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

MANY_PATHS = 200  # above the pages of most sites that name each by hand
_PATHS_A_VALUE = 4  # that count towards MANY_PATHS, so a family has at least 50 values in its first place
_MANY_LATER_VALUES = 30  # beyond the tabs and actions that follow a name in a path
_MIN_VALUES = 5  # that share an ending, for it to be the family's and not a fixed page's

Segment = TypeVar("Segment", bound=Hashable)


def find_families(
    paths: Iterable[tuple[Segment, ...]], fixed: Collection[Segment]
) -> set[tuple[Segment | None, ...]]:
    """Each as its segments, with None where they vary. `paths` are distinct. `fixed` values never vary."""
    by_length = defaultdict(list)
    for path in paths:
        by_length[len(path)].append(path)
    return {family for alike in by_length.values() for family in _families(alike, 0, fixed)}


def _families(
    paths: Sequence[tuple[Segment, ...]], place: int, fixed: Collection[Segment]
) -> Iterator[tuple[Segment | None, ...]]:
    """The paths have one length, and are equal before `place`."""
    if len(paths) < MANY_PATHS or place == len(paths[0]):
        return
    by_value = defaultdict(list)
    for path in paths:
        by_value[path[place]].append(path)
    for alike in by_value.values():
        yield from _families(alike, place + 1, fixed)

    groups = [alike for value, alike in by_value.items() if value not in fixed]
    counted = [path for alike in groups for path in alike[:_PATHS_A_VALUE]]
    if len(counted) < MANY_PATHS:
        return
    varies = [len(set(values)) >= _MANY_LATER_VALUES for values in zip(*counted, strict=True)]
    values_by_family = defaultdict(set)
    for alike in groups:
        for path in alike:
            family = tuple(None if varying else value for value, varying in zip(path, varies, strict=True))
            values_by_family[family].add(path[place])
    yield from (family for family, values in values_by_family.items() if len(values) >= _MIN_VALUES)
