"""Keeping and finding the results that CI tools pushed."""

from collections.abc import Sequence
from dataclasses import dataclass

from rumline_core.ci_results import NO_APP, CiResult, parse_result
from rumline_core.store.store import Store

_COLUMNS = {
    "app": "String",
    "tool": "LowCardinality(String)",
    "suite": "String",
    "pull_request": "UInt8",
    "id": "String",
    "received_ms": "SimpleAggregateFunction(min, Int64)",
    "result": "SimpleAggregateFunction(any, String)",
}


@dataclass(frozen=True)
class StoredResult:
    id: str
    received_ms: int
    result: CiResult


def write_result(store: Store, result: CiResult, now_ms: int) -> bool:
    """False if it was there already. Two that race both write, and the rows collapse."""
    known = "SELECT 1 FROM ci_results WHERE app = {app:String} AND id = {id:String} LIMIT 1"
    if store.query(known, {"app": result.app, "id": result.id}):
        return False
    key = (result.app, result.tool, result.suite, int(result.pull_request), result.id)
    store.insert("ci_results", _COLUMNS, [(*key, now_ms, result.model_dump_json())])
    return True


def read_results(
    store: Store,
    start_ms: int,
    end_ms: int,
    limit: int,
    *,
    offset: int = 0,
    result_id: str | None = None,
    app: str | None = None,
    tools: Sequence[str] = (),
    suite: str | None = None,
    latest: bool = False,
) -> list[StoredResult]:
    """Newest first. A result that names no app belongs to every app.

    With `latest`, only the newest of each app, tool and suite; pull requests do not count for that.
    """
    conditions = {
        "app IN {apps:Array(String)}": app,
        "tool IN {tools:Array(String)}": tools,
        "suite = {suite:String}": suite,
        "id = {id:String}": result_id,
        "pull_request = 0": latest,
    }
    where = " AND ".join(condition for condition, wanted in conditions.items() if wanted) or "1"
    found = store.query(
        f"SELECT id, min(received_ms) AS first_ms FROM ci_results WHERE {where} "
        "GROUP BY app, tool, suite, id "
        "HAVING first_ms >= {start:Int64} AND first_ms < {end:Int64} ORDER BY first_ms DESC, id "
        f"{'LIMIT 1 BY app, tool, suite ' if latest else ''}LIMIT {limit:d} OFFSET {offset:d}",
        {
            "apps": [app or "", NO_APP],
            "tools": list(tools),
            "suite": suite or "",
            "id": result_id or "",
            "start": start_ms,
            "end": end_ms,
        },
    )
    if not found:
        return []
    # Apart, so that only the wanted results' text is read and held.
    rows = store.query(
        "SELECT id, result FROM ci_results PREWHERE id IN {ids:Array(String)}",
        {"ids": [row[0] for row in found]},
    )
    texts = {row[0]: row[1] for row in rows}
    return [StoredResult(key, time_ms, parse_result(texts[key])) for key, time_ms in found if key in texts]
