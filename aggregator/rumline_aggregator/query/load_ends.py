"""When an app's loads began to end at their content, from which on they read longer."""

from rumline_aggregator.query.planner import Planner
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.sql import Bindings

_MAX_ROWS = 250_000
_LEAST_MISSING = 3  # loads that would have ended at the content before, had nothing changed


def first_content_end_ms(planner: Planner, query: Query) -> int | None:
    """None unless the change lies in the range. An app may have had both kinds of script all along."""
    if "load" not in query.filters.get("kind", ("load",)):
        return None
    plan, bind = planner.plan_rows(query, max_rows=_MAX_ROWS), Bindings()
    steps = planner.store.query(
        f"""
        SELECT countIf(end = 'paint'), countIf(end = 'content'),
            minIf(toUnixTimestamp64Milli(time), end = 'content')
        FROM {plan.rows(bind)} WHERE kind = 'load'
        GROUP BY intDiv(toUnixTimestamp64Milli(time), {query.default_step_ms:d}) AS step ORDER BY step
        """,
        bind.values,
    )
    first = next((place for place, (_, at_content, _) in enumerate(steps) if at_content), None)
    if not first:
        return None
    before, after = (
        sum(at_paint for at_paint, _, _ in stretch) for stretch in (steps[:first], steps[first:])
    )
    at_content = sum(count for _, count, _ in steps)
    changed = before and (not after or before * at_content / (at_content + after) >= _LEAST_MISSING)
    return int(steps[first][2]) if changed else None
