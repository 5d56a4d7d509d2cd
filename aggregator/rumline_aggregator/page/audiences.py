"""The overview's tables by release, by audience and by tag."""

from dataclasses import dataclass, replace

from rumline_aggregator.page.ranking import worst_first
from rumline_aggregator.page.view import PageRequest
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.results import Group, Summary
from rumline_aggregator.query.tags import read_tags
from rumline_core.model.dimensions import AUDIENCES, TAG_PREFIX, Dimension
from rumline_core.store import QueryLimitError

_MAX_VALUES = 30


@dataclass(frozen=True)
class Split:
    dimension: Dimension
    summary: Summary[Group] | None  # None if there was too much to read

    @property
    def groups(self) -> list[Group]:
        return worst_first(self.summary.groups) if self.summary else []


def read_audiences(page: PageRequest) -> list[Split]:
    query, dimensions = splitting(page)
    splits = []
    for dimension in dimensions:
        try:
            splits.append(Split(dimension, page.engine.timings(query.by(dimension.name), max_stages=0)))
        except QueryLimitError:
            splits.append(Split(dimension, None))
    return splits


def splitting(page: PageRequest) -> tuple[Query, list[Dimension]]:
    """A value too rare for a sample is left out of a split, and a note says so. A filter still finds it."""
    tags = [TAG_PREFIX + tag.key for tag in read_tags(page.engine, page.query, max_values=1).groups]
    names = (*AUDIENCES, "release", *tags)
    limits = dict.fromkeys(names, _MAX_VALUES) | page.context.top_n
    return replace(page.query, limits=limits, rare_groups=False), list(
        map(page.query.dataset.dimension, names)
    )
