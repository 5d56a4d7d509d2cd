"""/api/summary and /api/series"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pydantic import Field

from rumline_aggregator.api.answers import GroupAnswer, RangeAnswer
from rumline_aggregator.context import Context
from rumline_aggregator.query.query import MAX_POINTS, Query
from rumline_aggregator.query.results import Group, Summary
from rumline_aggregator.web.parameters import GroupingParameters, Span, Whole, count_field
from rumline_core.clock import DAY_MS, format_span
from rumline_core.errors import InputError


class SummaryParameters(GroupingParameters):
    t: float | None = Field(None, gt=0, le=DAY_MS, description=f"a number above 0 and at most {DAY_MS}")
    network: Literal["include", "exclude"] = Field("exclude", description="include or exclude")


class SeriesParameters(SummaryParameters):
    limit: Whole = count_field(20, 100)
    step: Span = None


class SummaryAnswer(RangeAnswer):
    groups: Sequence[GroupAnswer]


class SeriesAnswer(RangeAnswer):
    step_ms: int
    points: Sequence[GroupAnswer]


def summary(context: Context, given: SummaryParameters) -> SummaryAnswer:
    found = _timings(context, given, given.grouped_query(context.clock()))
    return SummaryAnswer.of(found, groups=[GroupAnswer.of(group) for group in found.groups])


def series(context: Context, given: SeriesParameters) -> SeriesAnswer:
    query = given.grouped_query(context.clock())
    step_ms = given.step or query.default_step_ms
    if query.end_ms - query.start_ms > MAX_POINTS * step_ms:
        raise InputError(f"a step of {format_span(step_ms)} gives over {MAX_POINTS} points; make it longer")
    found = _timings(context, given, replace(query, step_ms=step_ms))
    return SeriesAnswer.of(found, points=[GroupAnswer.of(group) for group in found.groups])


def _timings(context: Context, given: SummaryParameters, query: Query) -> Summary[Group]:
    engine = context.engine()
    found = engine.timings(query, t_ms=given.t)
    if given.network == "exclude":
        return found
    whole = engine.timings(replace(query, whole_wait=True), t_ms=given.t)
    parts = {tuple(group.key.items()): group for group in found.groups}
    groups = [
        replace(group, stages=own.stages, network=own.network)
        if (own := parts.get(tuple(group.key.items())))
        else group
        for group in whole.groups
    ]
    return replace(whole, groups=groups)
