"""An app's traffic, read from the store's raw rows."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rumline_aggregator.analysis.labels import Labels, Where
from rumline_aggregator.analysis.measures import ABANDONED, CLS, ERRORS, NETWORK, TAIL, TIME, Measure
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.strata import Integers
from rumline_aggregator.compare.slices import READ_EVENTS, Slices, slice_up
from rumline_aggregator.compare.traffic import Breakdown, Name, Parts, Span, Target, Traffic, sample_rate
from rumline_aggregator.compare.visits import VISIT_SQL
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.sql import Bindings
from rumline_core.model.datasets import DATASETS, Dataset
from rumline_core.model.dimensions import AUDIENCES, KIND, NAME, RELEASE, TAG_PREFIX

# Of dimensions that describe the same visits, a finding names the first.
_AUDIENCE = tuple(dict.fromkeys(["country", "os", "browser", *AUDIENCES, RELEASE.name]))


@dataclass(frozen=True)
class _Sql:
    """Of one row: its value, NaN where the measure does not apply; and its parts."""

    value: str
    stages: tuple[str, str] = ("emptyArrayString()", "emptyArrayUInt32()")
    target_ms: str = "target_ms"


def _sql(measure: Measure) -> _Sql:
    if measure in (TIME, TAIL):
        return _Sql("if(outcome = 'ok', total_ms, nan)", ("stage_names", "stage_ms"))
    if measure is NETWORK:
        value = "if(kind = 'load' AND notEmpty(network_ms), arraySum(network_ms), nan)"
        return _Sql(value, ("network_names", "network_ms"), "arrayMap(ms -> 0, target_ms)")
    if measure is ABANDONED:
        return _Sql("outcome = 'aborted'")
    if measure is ERRORS:
        return _Sql("outcome IN ('error', 'timeout')")
    value = f"millionths / {1_000_000 if measure is CLS else 1000}"
    # An element has no time of its own: the whole value is its doing.
    whole = f"arrayMap(ms -> if(ms = 0, {value}, ms), target_ms)"
    return _Sql(f"if(metric = '{measure.name}', {value}, nan)", ("phase_names", "phase_ms"), whole)


class StoredTraffic(Traffic):
    """Of the query's app and filters, whatever its range. It remembers counts, so it serves one request."""

    def __init__(self, engine: Engine, query: Query, count: Callable[[Query], int] | None = None) -> None:
        """`count` stands in for the engine's."""
        self._engine = engine
        self._query = query
        self._count = count or engine.count

    def count(self, span: Span) -> int:
        return sum(self._count(query) for dataset in DATASETS if (query := self._narrowed(dataset, span, {})))

    def read(
        self, span: Span, measures: Collection[Measure], where: Where, max_events: int
    ) -> Mapping[Measure, Observations]:
        readings: dict[Measure, Observations] = {}
        for dataset in DATASETS:
            own = [measure for measure in measures if measure.dataset is dataset]
            values = [f"toFloat64({_sql(measure).value})" for measure in own]
            if rows := own and self._rows(dataset, span, where, max_events, values):
                readings |= {
                    measure: rows.observations(measure, place)[0] for place, measure in enumerate(own)
                }
        return {measure: own for measure, own in readings.items() if len(own)}

    def break_down(self, span: Span, measure: Measure, where: Where, max_events: int) -> Breakdown | None:
        sql = _sql(measure)
        fields = [
            f"toFloat64({sql.value})",
            f"CAST({sql.stages[0]} AS Array(String))",
            sql.stages[1],
            "arrayMap((type, target) -> CAST(concat(type, ' ', target) AS String), target_types, targets)",
            sql.target_ms,
        ]
        if not (rows := self._rows(measure.dataset, span, where, max_events, fields)):
            return None
        observations, kept = rows.observations(measure, 0)
        if not len(observations):
            return None
        stages, stage_ms, targets, target_ms = (rows.fields[place].take(kept) for place in range(1, 5))
        return Breakdown(
            observations,
            _parts(stages, stage_ms, str),
            _parts(targets, target_ms, lambda text: Target(*text.split(" ", 1))),
        )

    def _narrowed(self, dataset: Dataset, span: Span, where: Where) -> Query | None:
        """None where the dataset lacks a dimension that is filtered by."""
        filters = {**self._query.filters, **{dimension: (value,) for dimension, value in where.items()}}
        if not all(map(dataset.has, filters)) or span.end_ms <= 0:
            return None
        return Query(dataset, self._query.apps, max(0, span.start_ms), span.end_ms, filters, exact=True)

    def _rows(
        self, dataset: Dataset, span: Span, where: Where, max_events: int, fields: Sequence[str]
    ) -> "_Rows | None":
        query = self._narrowed(dataset, span, where)
        if query is None or not (events := self._count(query)):
            return None
        slices = Slices(query)
        if events > (max_events if query.filters else READ_EVENTS):
            slices = slice_up(self._engine.store, query)
            events = round(slices.selected * slices.share)
        rate, bind = sample_rate(events, max_events), Bindings()
        page = [name for name in (NAME.name, KIND.name) if dataset.has(name)]
        table = self._engine.store.query_arrow(
            f"""
            SELECT toJSONString([{", ".join(_AUDIENCE)}, tags]) AS audience,
                toJSONString([{", ".join(f"toString({name})" for name in page)}]) AS page,
                groupArray(({VISIT_SQL}, toUnixTimestamp64Milli(time), {", ".join(fields)})) AS events
            FROM {slices.raw_events(bind)} AND intHash32({VISIT_SQL}) < {round(rate * 2**32)}
            GROUP BY {", ".join([*_AUDIENCE, *page])}, tags ORDER BY audience, page
            """,
            bind.values,
        )
        return _Rows(table, page, rate * slices.share) if table.num_rows else None


class _Rows:
    """The engine gives a row for each audience and page, so that labels are spelt out only once."""

    def __init__(self, table: pa.Table, page_dimensions: Sequence[str], rate: float) -> None:
        audiences, pages = (table[name].combine_chunks().dictionary_encode() for name in ("audience", "page"))
        events = table["events"].combine_chunks()
        cells = _numpy(pc.list_parent_indices(events))
        visits, times_ms, *self.fields = events.flatten().flatten()
        self._all = Observations(
            TIME,
            np.zeros(len(cells)),
            _numpy(times_ms),
            _numpy(visits),
            _numpy(audiences.indices).astype(np.int64)[cells],
            _numpy(pages.indices).astype(np.int64)[cells],
            Labels.of([dict(_audience_labels(text)) for text in audiences.dictionary.to_pylist()]),
            Labels.of(
                [
                    dict(zip(page_dimensions, json.loads(text), strict=True))
                    for text in pages.dictionary.to_pylist()
                ]
            ),
            sample_rate=rate,
        )

    @cached_property
    def _order(self) -> Integers:
        """Stable, so that a visit's events stay in order of audience and page."""
        return np.argsort(self._all.visitors, kind="stable")

    def observations(self, measure: Measure, field: int) -> tuple[Observations, Integers]:
        """Also which rows they are."""
        values = _numpy(self.fields[field])
        kept = self._order[~np.isnan(values[self._order])]
        compared = values if measure.floor is None else np.log(np.maximum(values, measure.floor))
        return replace(self._all, values=compared, measure=measure).take(kept), kept


def _audience_labels(text: str) -> Iterator[tuple[str, str]]:
    *values, tags = json.loads(text)
    yield from zip(_AUDIENCE, values, strict=True)
    yield from ((TAG_PREFIX + key, value) for key, value in json.loads(tags or "{}").items())


def _parts(names: pa.ListArray, amounts: pa.ListArray, parse: Callable[[str], Name]) -> Parts[Name]:
    encoded = names.flatten().dictionary_encode()
    return Parts(
        [parse(text) for text in encoded.dictionary.to_pylist()],
        _numpy(pc.list_parent_indices(names)),
        _numpy(encoded.indices),
        _numpy(amounts.flatten()).astype(np.float64),
    )


def _numpy(array: pa.Array) -> NDArray[Any]:
    return np.asarray(array.to_numpy(zero_copy_only=False))
