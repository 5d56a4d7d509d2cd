"""The overview's tables by kind, by release, by audience and by tag."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from rumline_aggregator.page.view import PageRequest
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.ranking import worst_first
from rumline_aggregator.query.results import Group, Summary, VitalGroup
from rumline_aggregator.query.splits import read_splits, sample_size
from rumline_aggregator.query.tags import read_tags
from rumline_core.model.dimensions import AUDIENCES, CACHE, KIND, NAVIGATION, TAG_PREFIX, UNKNOWN, Dimension
from rumline_core.store import QueryLimitError

_MAX_VALUES = 30
_OF_LOADS = (NAVIGATION.name, CACHE.name)


@dataclass(frozen=True)
class Split:
    dimension: Dimension
    summary: Summary[Group] | None  # None if there was too much to read

    @property
    def groups(self) -> list[Group]:
        return worst_first(self.summary.groups) if self.summary else []


def read_audiences(page: PageRequest) -> list[Split]:
    query, dimensions = splitting(page)
    summaries: dict[str, Summary[Group]] = {}
    with suppress(QueryLimitError):
        summaries = read_splits(page.engine, query, [dimension.name for dimension in dimensions])
    for name in (dimension.name for dimension in dimensions if dimension.name not in summaries):
        with suppress(QueryLimitError):
            summaries[name] = page.engine.timings(query.by(name), max_stages=0)
    splits = [Split(dimension, summaries.get(dimension.name)) for dimension in dimensions]
    return [split for split in splits if not split.groups or says_something(split.dimension, split.groups)]


def splitting(page: PageRequest) -> tuple[Query, list[Dimension]]:
    """A value too rare for a sample is left out of a split, and a note says so. A filter still finds it."""
    found = read_tags(page.engine, page.query, max_values=1, max_rows=sample_size(page.engine, page.query))
    tags = [TAG_PREFIX + tag.key for tag in found.groups]
    names = list(filter(page.query.dataset.has, (KIND.name, *AUDIENCES, "release", *tags, *_OF_LOADS)))
    limits = dict.fromkeys(names, _MAX_VALUES) | page.context.top_n
    return replace(page.query, limits=limits, rare_groups=False), list(
        map(page.query.dataset.dimension, names)
    )


def says_something(dimension: Dimension, groups: Sequence[Group] | Sequence[VitalGroup]) -> bool:
    """Many senders give no navigation and no cache, and many apps have one kind of event."""
    if dimension is KIND:
        return len(groups) > 1
    return dimension.name not in _OF_LOADS or any(group.key[dimension.name] != UNKNOWN for group in groups)


def tag_names(dimensions: Iterable[Dimension]) -> list[str]:
    return [dimension.name for dimension in dimensions if dimension.name.startswith(TAG_PREFIX)]
