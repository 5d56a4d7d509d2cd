"""/api/tags"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pydantic import Field

from rumline_aggregator.api.answers import RangeAnswer
from rumline_aggregator.context import Context
from rumline_aggregator.query.query import MAX_GROUPS
from rumline_aggregator.query.tags import Tag, read_tags
from rumline_aggregator.web.parameters import QueryParameters, Whole, count_field
from rumline_core.model.datasets import WEB_VITALS


class TagParameters(QueryParameters):
    of: Literal["timings", "vitals"] = Field("timings", description="timings or vitals")
    limit: Whole = count_field(100, MAX_GROUPS)


class TagsAnswer(RangeAnswer):
    tags: Sequence[Tag]


def tags(context: Context, given: TagParameters) -> TagsAnswer:
    query = given.query(context.clock())
    if given.of == "vitals":
        query = replace(query, dataset=WEB_VITALS)
    found = read_tags(context.engine(), query, given.limit)
    return TagsAnswer.of(found, tags=found.groups)
