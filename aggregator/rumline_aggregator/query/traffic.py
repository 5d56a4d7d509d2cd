"""The one reading behind comparisons, explanations and incidents: the rows of sampled visitors, as arrays."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rumline_aggregator.analysis.labels import Labels, Where
from rumline_aggregator.analysis.measures import Measure
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.rows import METRICS, Rows, Sample
from rumline_aggregator.analysis.strata import Integers
from rumline_aggregator.analysis.traffic import Amounts, Breakdown, Target, TimeRange, Traffic
from rumline_aggregator.query.plan import Plan
from rumline_aggregator.query.planner import Planner
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.sql import Bindings
from rumline_aggregator.query.thresholds import threshold_ms
from rumline_aggregator.query.visitors import CROWD_DESIGN_EFFECT, VISIT_SQL, Sampling, is_crowded
from rumline_core.model.datasets import DATASETS, TIMINGS, VISITOR_SQL, WEB_VITALS, Dataset
from rumline_core.model.dimensions import AUDIENCES, END, KIND, NAME, RELEASE, TAG_PREFIX
from rumline_core.model.vitals import VITALS

# Of dimensions that describe the same visitors, a finding names the first.
_AUDIENCE = tuple(dict.fromkeys(["country", "os", "browser", *AUDIENCES, RELEASE.name]))
_PAGE = {TIMINGS: (NAME.name, KIND.name, END.name), WEB_VITALS: (NAME.name,)}
_MILLIONTHS_PER_UNIT = [vital.millionths_per_unit for vital in VITALS.values()]
_VALUES = {
    TIMINGS: """toFloat64(total_ms) AS value, toInt8(outcome) - 1 AS code,
        if(kind = 'load' AND notEmpty(network_ms), toFloat64(arraySum(network_ms)), nan) AS network_wait""",
    WEB_VITALS: f"""millionths / {_MILLIONTHS_PER_UNIT}[code + 1] AS value,
        toInt8(indexOf({list(METRICS)}, toString(metric))) - 1 AS code, nan AS network_wait""",
}
# The fields of `Rows`, and the prefix of the columns that hold their names and their times.
_STAGES = {TIMINGS: {"stages": "stage", "network_phases": "network"}, WEB_VITALS: {"stages": "phase"}}
_ANONYMOUS_NOTE = (
    "Events with no visitor and no visit id count as a visitor each, so the intervals may be too narrow."
)
_NO_VITALS_NOTE = "Web vitals go with loads, so the filter on the kind leaves them out."
_CROWD_NOTE = (
    "Nearly all visits come from a few addresses, so visits are counted in place of visitors, and intervals "
    "are made three times as wide."
)

Column = tuple[Integers, list[str]]  # a code for each row, and the texts that the codes stand for


class StoredTraffic(Traffic):
    """Of the query's app and filters, whatever its range. It remembers counts, so it serves one request."""

    def __init__(self, planner: Planner, query: Query, count: Callable[[Query], int] | None = None) -> None:
        """`count` stands in for the planner's."""
        self._planner = planner
        self._query = query
        self._count = count or planner.count
        self._crowded: bool | None = None  # decided once, so that all readings count people alike

    def count(self, span: TimeRange) -> int:
        return sum(self._count(query) for dataset in DATASETS if (query := self.query(dataset, span, {})))

    def read(
        self, span: TimeRange, measures: Collection[Measure], where: Where, max_events: int
    ) -> Mapping[Measure, Observations]:
        sample = self.sample(span, measures, where, max_events, broken_down=False)
        return {measure: values for measure in measures if (values := sample.observations(measure))}

    def break_down(
        self, span: TimeRange, measure: Measure, where: Where, max_events: int
    ) -> Breakdown | None:
        return self.sample(span, [measure], where, max_events).breakdown(measure)

    def sample(
        self,
        span: TimeRange,
        measures: Collection[Measure],
        where: Where,
        max_events: int,
        *,
        broken_down: bool = True,
    ) -> Sample:
        """One statement for each dataset that the measures need.

        If `where` picks one of a filter's values, it gets the same slices of time as the others would.
        """
        rows: dict[Dataset, Rows] = {}
        notes: list[str] = []
        for dataset in dict.fromkeys(measure.dataset for measure in measures):
            if (query := self.query(dataset, span, where)) is None:
                notes += [_NO_VITALS_NOTE] * (span.end_ms > 0)
                continue
            if (stored_rows := self._count(query)) and self._crowded is None:
                self._crowded = is_crowded(
                    self._planner.store.query, query.apps, query.start_ms, query.end_ms
                )
            sampling = Sampling(
                self._visitor_sql, {k: v for k, v in self._query.filters.items() if k in where}
            )
            plan = self._planner.plan_visitors(query, max_events, stored_rows, sampling)
            notes += plan.notes
            if stored_rows and (found := self._rows(plan, broken_down)):
                rows[dataset] = found
        if any((found.visits < 0).any() for found in rows.values()):
            notes.append(_ANONYMOUS_NOTE)
        return Sample(rows, tuple(notes + [_CROWD_NOTE] * bool(self._crowded)))

    def query(self, dataset: Dataset, span: TimeRange, where: Where) -> Query | None:
        """Vitals have no kind and no end. They belong to a page's loads, so a filter on loads keeps them."""
        filters = {**self._query.filters, **{dimension: (value,) for dimension, value in where.items()}}
        if span.end_ms <= 0 or (dataset is WEB_VITALS and "load" not in filters.get(KIND.name, ["load"])):
            return None
        filters = {dimension: values for dimension, values in filters.items() if dataset.has(dimension)}
        return Query(dataset, self._query.apps, max(0, span.start_ms), span.end_ms, filters)

    @property
    def _visitor_sql(self) -> str:
        return VISIT_SQL if self._crowded else VISITOR_SQL

    def _rows(self, plan: Plan, broken_down: bool) -> Rows | None:
        dataset, bind = plan.query.dataset, Bindings()
        audience, page = [*_AUDIENCE, "tags"], _PAGE[dataset]
        lists = [f"{prefix}_{column}" for prefix in _STAGES[dataset].values() for column in ("names", "ms")]
        lists += ["target_types", "targets", "target_ms"]
        table = self._planner.store.query_arrow(
            f"""
            SELECT {_VALUES[dataset]}, toUnixTimestamp64Milli(time) AS time_ms,
                {self._visitor_sql} AS visitor_id,
                toInt64({VISIT_SQL}) * if(visit = 0 AND visitor = 0, -1, 1) AS visit_id,
                cityHash64({", ".join(audience)}) AS audience, cityHash64({", ".join(page)}) AS page,
                {", ".join(f"toString({name}) AS {name}_text" for name in [*audience, *page])}
                {"".join(f", {column}" for column in lists if broken_down)}
            FROM {plan.rows(bind)} ORDER BY visitor_id, audience, page, time_ms, id
            SETTINGS output_format_arrow_low_cardinality_as_dictionary = 1
            """,
            bind.values,
        )
        if not table.num_rows:
            return None
        audiences, audience_columns = _combinations(table, "audience", audience)
        audience_columns |= _tag_columns(audience_columns.pop("tags"))
        pages, page_columns = _combinations(table, "page", page)
        rows = Rows(
            _numpy(table["value"]),
            _integers(table["code"]),
            _numpy(table["network_wait"]),
            _integers(table["time_ms"]),
            _integers(table["visitor_id"]),
            _integers(table["visit_id"]),
            audiences,
            pages,
            Labels.of_columns(audience_columns),
            Labels.of_columns(page_columns),
            np.array(self._thresholds_ms(page_columns) if dataset is TIMINGS else []),
            plan.share,
            CROWD_DESIGN_EFFECT if self._crowded else 1,
        )
        if not broken_down:
            return rows
        stages: dict[str, Any] = {name: _stages(table, prefix) for name, prefix in _STAGES[dataset].items()}
        return replace(rows, targets=_targets(table), **stages)

    def _thresholds_ms(self, pages: Mapping[str, Column]) -> list[float]:
        [app] = self._query.apps or [None]
        (kind_codes, kinds), (name_codes, names) = pages[KIND.name], pages[NAME.name]
        return [
            threshold_ms(self._planner.settings, app, kinds[kind], names[name])
            for kind, name in zip(kind_codes.tolist(), name_codes.tolist(), strict=True)
        ]


def _combinations(table: pa.Table, key: str, dimensions: Sequence[str]) -> tuple[Integers, dict[str, Column]]:
    """Each row's combination, and each combination's values. The column `key` has a hash of them."""
    _, first_rows, combinations = np.unique(_numpy(table[key]), return_index=True, return_inverse=True)
    return combinations, {
        name: _encoded(table[f"{name}_text"].take(first_rows).cast(pa.string())) for name in dimensions
    }


def _tag_columns(tags: Column) -> dict[str, Column]:
    """The distinct sets of tags are parsed in one call, since there can be as many as there are rows."""
    codes, texts = tags
    sets = pa.array(orjson.loads(f"[{','.join(text or '{}' for text in texts)}]"))
    columns = {field.name: _encoded(sets.field(field.name).fill_null("")) for field in sets.type}
    return {TAG_PREFIX + key: (places[codes], values) for key, (places, values) in sorted(columns.items())}


def _stages(table: pa.Table, prefix: str) -> Amounts[str]:
    places, names = _encoded(pc.list_flatten(table[f"{prefix}_names"]))
    return Amounts(names, _owners(table[f"{prefix}_ms"]), places, _amounts(table[f"{prefix}_ms"]))


def _targets(table: pa.Table) -> Amounts[Target]:
    (type_codes, types), (codes, texts) = (
        _encoded(pc.list_flatten(table[column])) for column in ("target_types", "targets")
    )
    pairs = pa.array(codes * len(types) + type_codes).dictionary_encode()
    names = [
        Target(types[pair % len(types)], texts[pair // len(types)]) for pair in pairs.dictionary.to_pylist()
    ]
    return Amounts(names, _owners(table["target_ms"]), _integers(pairs.indices), _amounts(table["target_ms"]))


def _owners(lists: pa.ChunkedArray) -> Integers:
    return np.repeat(np.arange(len(lists)), _numpy(pc.list_value_length(lists)))


def _amounts(lists: pa.ChunkedArray) -> NDArray[np.float64]:
    return _numpy(pc.list_flatten(lists)).astype(np.float64)


def _encoded(texts: pa.Array | pa.ChunkedArray) -> Column:
    encoded = (texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts).dictionary_encode()
    return _integers(encoded.indices), encoded.dictionary.to_pylist()


def _integers(array: pa.Array | pa.ChunkedArray) -> Integers:
    return _numpy(array).astype(np.int64, copy=False)


def _numpy(array: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    return np.asarray(array.to_numpy(zero_copy_only=False))
