"""The same events by each of many dimensions, without reading them once for each."""

from collections.abc import Sequence

from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.histograms import Histograms
from rumline_aggregator.query.layouts import LAYOUTS
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.results import Group, Summary
from rumline_aggregator.query.sampling import sampled_summary
from rumline_aggregator.query.thresholds import threshold_columns
from rumline_aggregator.query.timings import estimated_group, group_of, read_rows_side_by_side

SAMPLE_ROWS = 400_000  # a value of 1% of them has its APDEX to within 0.02


def sample_size(engine: Engine, query: Query) -> int | None:
    """For `plan_rows`: a smaller sample than usual, and only where any reader would get a sample."""
    return SAMPLE_ROWS if engine.count(query) > 1e6 * engine.settings.limits.sample_above_millions else None


def read_splits(engine: Engine, query: Query, dimensions: Sequence[str]) -> dict[str, Summary[Group]]:
    """One pass over the rows, for the dimensions that need rows and are within the query's limits.

    The others are left out. Rollups answer for them, or their rare values have to be summed.
    """
    dimensions = [name for name in dimensions if not _is_rolled_up(engine, query.by(name))]
    if not dimensions:
        return {}
    plan, settings = (
        engine.plan_rows(query.by(*dimensions), max_rows=sample_size(engine, query)),
        engine.settings,
    )
    columns = tuple(dict.fromkeys([*threshold_columns(settings, query.apps), *dimensions]))
    grouped = read_rows_side_by_side(
        engine.store, settings, Histograms(plan, columns, ("total",)), dimensions
    )
    if grouped is None:
        return {}
    groups: dict[str, list[Group]] = {name: [] for name in dimensions}
    for key, rows in grouped:
        group = group_of(key, rows, settings.bands_ms, max_stages=0, only_sums=True)
        groups[next(iter(key))].append(estimated_group(group, rows, plan.weight) if plan.sampled else group)
    return {
        name: sampled_summary(plan, sorted(found, key=lambda group: -group.events))
        for name, found in groups.items()
        if len(found) <= query.limits.get(name, len(found))
    }


def _is_rolled_up(engine: Engine, query: Query) -> bool:
    """Planning a sample takes a pass, so the planner is asked only where rollups could answer."""
    groupings = LAYOUTS[query.dataset].groupings
    return any(query.dimensions <= one.columns.keys() for one in groupings) and engine.plan(query).large
