"""How many visitors a summary's groups have."""

from typing import Any

from rumline_aggregator.query.planner import Planner
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.sql import Bindings
from rumline_core.model.datasets import VISITOR_SQL

_MAX_GROUPS = 50_000


def count_visitors(planner: Planner, query: Query) -> dict[tuple[Any, ...], int]:
    """By the values of the query's grouping. Empty unless every raw row is there, and can be read.

    Rollups hold no visitors, and a sample of events cannot count them.
    """
    if not query.exact and planner.count(query) > 1e6 * planner.settings.limits.sample_above_millions:
        return {}
    plan, bind = planner.plan_rows(query), Bindings()
    if plan.notes:  # of rows that have expired or were lost
        return {}
    rows = planner.store.query(
        f"""
        SELECT {"".join(f"{query.column(name)}, " for name in query.group_by)}
            uniqExact({VISITOR_SQL}) AS people
        FROM {plan.rows(bind)} GROUP BY ALL ORDER BY people DESC LIMIT {_MAX_GROUPS}
        """,
        bind.values,
    )
    return {tuple(key): visitors for *key, visitors in rows}
