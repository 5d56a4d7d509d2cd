"""The events on which a budget is judged, read through the planner."""

from dataclasses import dataclass

import numpy as np

from rumline_aggregator.budgets.estimates import EventValues
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.sql import Bindings
from rumline_aggregator.query.thresholds import threshold_sql
from rumline_core.model.apdex import TOLERATING_FACTOR
from rumline_core.model.datasets import VISITOR_SQL
from rumline_core.model.vitals import VITALS
from rumline_core.settings import Settings
from rumline_core.settings.budgets import Budget

_MAX_ROWS = 200_000


@dataclass(frozen=True)
class JudgedEvents:
    observed: EventValues
    sampled: bool


def read_events(engine: Engine, app: str, budget: Budget, now_ms: int) -> JudgedEvents:
    query = Query(budget.dataset, (app,), max(0, now_ms + 1 - budget.window_ms), now_ms + 1, budget.filter)
    plan, bind = engine.plan_visitors(query, _MAX_ROWS), Bindings()
    value, condition = _sql(budget.metric, engine.settings, app, bind)
    columns = f"toFloat64({value}) AS value, {VISITOR_SQL} AS person"
    table = engine.store.query_arrow(
        f"SELECT {columns} FROM {plan.rows(bind)} WHERE {condition}", bind.values
    )
    if not table.num_rows:
        return JudgedEvents(EventValues(np.empty(0), np.empty(0, np.intp)), plan.sampled)
    _, visitors = np.unique(table["person"].to_numpy(), return_inverse=True)
    return JudgedEvents(EventValues(table["value"].to_numpy(), visitors), plan.sampled)


def _sql(metric: str, settings: Settings, app: str, bind: Bindings) -> tuple[str, str]:
    """An event's value, and whether it counts. Both are as in the API's summaries."""
    if vital := VITALS.get(metric):
        return f"millionths / {vital.millionths_per_unit:d}", f"metric = {bind(metric, 'String')}"
    if metric == "time":
        return "total_ms", "outcome = 'ok'"
    t_ms = threshold_sql(settings, [app], bind)
    tolerated = f"total_ms <= {TOLERATING_FACTOR} * {t_ms}"
    counted = f"outcome != 'aborted' OR NOT {tolerated}"
    if metric == "errors":
        return "outcome IN ('error', 'timeout')", counted
    return f"(outcome = 'ok') * ((total_ms <= {t_ms}) + ({tolerated})) / 2", counted
