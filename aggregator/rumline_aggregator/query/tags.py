"""The tags that an app has sent."""

from collections import defaultdict
from dataclasses import dataclass

from rumline_aggregator.query.planner import Planner
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.results import Summary
from rumline_aggregator.query.sampling import sampled_summary
from rumline_aggregator.query.sql import Bindings

_MAX_KEYS = 64  # apps have far fewer at a time, but a long range can span several sets


@dataclass(frozen=True)
class Tag:
    key: str
    values: dict[str, int]  # the busiest, each with its number of rows


def read_tags(
    planner: Planner, query: Query, max_values: int = 100, max_rows: int | None = None
) -> Summary[Tag]:
    """In the order of their keys."""
    plan, bind = planner.plan_rows(query, max_rows=max_rows), Bindings()
    rows = planner.store.query(
        f"""
        SELECT tupleElement(pair, 1) AS key, tupleElement(pair, 2) AS value, sum(n) AS found
        FROM (SELECT tags, count() AS n FROM {plan.rows(bind)} GROUP BY tags)
        ARRAY JOIN JSONExtractKeysAndValues(toString(tags), 'String') AS pair
        GROUP BY key, value ORDER BY key, found DESC, value
        LIMIT {max_values:d} BY key LIMIT {_MAX_KEYS * max_values:d}
        """,
        bind.values,
    )
    values: dict[str, dict[str, int]] = defaultdict(dict)
    for key, value, count in rows:
        values[key][value] = count * plan.weight
    return sampled_summary(plan, [Tag(key, counts) for key, counts in values.items()])
