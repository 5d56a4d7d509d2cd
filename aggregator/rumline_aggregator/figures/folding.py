"""Keeping each app's busiest values of a column, and folding the rest into one.

This happens inside the engine, so a flood of random values costs neither memory here nor series.
"""

from collections.abc import Mapping
from dataclasses import replace

from rumline_aggregator.figures.selection import Bindings
from rumline_aggregator.figures.source import Source
from rumline_core.model.dimensions import OTHER
from rumline_core.store import Store

STAGE = "label"
STAGES_PER_APP = 500


def crowded(
    store: Store, source: Source, limits: Mapping[str, int], *, in_background: bool = False
) -> dict[str, int]:
    """The limits that some app is over. Folding is costly, so it is skipped for the others."""
    if not limits:
        return {}
    bind = Bindings()
    counts = [
        f"SELECT '{column}' AS of, uniqCombined64({column}) AS found "
        f"FROM {_tally(source, column, bind)} GROUP BY app"
        for column in limits
    ]
    sql = f"SELECT of, max(found) FROM ({' UNION ALL '.join(counts)}) GROUP BY of"
    rows = store.query(sql, bind.values, in_background=in_background)
    return {column: limits[column] for column, found in rows if found > limits[column]}


def folded(column: str, source: Source, limits: Mapping[str, int], bind: Bindings) -> str:
    """The column's expression."""
    if column not in limits:
        return column
    busiest = (
        f"SELECT app, {column} FROM {_tally(source, column, bind)} WHERE {column} != '{OTHER}' "
        f"GROUP BY app, {column} ORDER BY sum(events) DESC, {column} LIMIT {limits[column]:d} BY app"
    )
    spared = "part != 'stage' OR " if column == STAGE else ""
    return f"if({spared}(app, {column}) IN ({busiest}), {column}, '{OTHER}')"


def _tally(source: Source, column: str, bind: Bindings) -> str:
    counted = replace(source, columns=() if column == STAGE else (column,), slot="0", histograms=())
    return counted.sql(bind, "stage" if column == STAGE else "total")
