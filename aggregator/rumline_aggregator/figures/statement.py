"""The statement that sums histograms into groups, and the reading of its rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rumline_aggregator.figures.folding import STAGE, folded
from rumline_aggregator.figures.groups import PERCENTILES, Group, Share
from rumline_aggregator.figures.selection import Bindings
from rumline_aggregator.figures.source import Source
from rumline_core.model.apdex import TOLERATING_FACTOR, Apdex
from rumline_core.model.dimensions import OTHER
from rumline_core.model.events import NETWORK_PHASES, OUTCOMES, UNACCOUNTED
from rumline_core.settings import Settings

# The engine takes the first value whose running count reaches ceil(level * count), in floating point,
# where 0.07 * 100 is over 7. Slightly lower levels give the nearest rank up to 10^10 events.
_LEVELS = ", ".join(repr(percentile / 100 - 1e-13) for percentile in PERCENTILES)
_SUMS = f"sum(events), sum(sum_ms), quantilesExactWeightedArray({_LEVELS})(buckets, counts)"


class Row(NamedTuple):
    part: str
    label: str
    events: int
    sum_ms: int
    percentiles_ms: Sequence[int]
    within: Sequence[int]  # of T, of 4T, of the slow limit, then of each band's edge
    thresholds_ms: Sequence[float]


def summary_sql(
    settings: Settings,
    source: Source,
    keys: Sequence[str],
    threshold: str,
    limits: Mapping[str, int],
    with_stages: bool,
    bind: Bindings,
) -> str:
    """One statement, so that totals and stages are of the same events."""
    aliases = "".join(f"key{place}, " for place in range(len(keys))) + "part, folded_label"

    def columns() -> str:
        named = (f"{folded(key, source, limits, bind)} AS key{place}, " for place, key in enumerate(keys))
        label = folded(STAGE, source, limits, bind)
        return f"{''.join(named)}part, {label} AS folded_label, events, sum_ms, buckets, counts"

    edges = ["t_ms", f"{TOLERATING_FACTOR} * t_ms", settings.slow_ms, *settings.bands_ms]
    within = ", ".join(f"sum(arraySum((ms, n) -> n * (ms <= {edge}), buckets, counts))" for edge in edges)
    sql = f"""
        SELECT {aliases}, {_SUMS}, [{within}], groupUniqArray(t_ms)
        FROM (SELECT {columns()}, {threshold} AS t_ms FROM {source.sql(bind, "total")})
        GROUP BY {aliases}"""
    if with_stages:
        sql += f"""
        UNION ALL SELECT {aliases}, {_SUMS}, emptyArrayUInt64(), emptyArrayFloat64()
        FROM (SELECT {columns()} FROM {source.sql(bind, "stage", "network")})
        GROUP BY {aliases}"""
    return sql


def rows_by_key(rows: Sequence[Sequence[Any]]) -> dict[tuple[Any, ...], list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[tuple(row[: -len(Row._fields)])].append(Row(*row[-len(Row._fields) :]))
    return grouped


def group_of(
    key: Mapping[str, Any], rows: list[Row], bands_ms: Sequence[int], most_stages: int, only_sums: bool
) -> Group:
    totals = {row.label: row for row in rows if row.part == "total"}
    ok = totals.get("ok")
    count = ok.events if ok else 0
    edges = [0, *ok.within[3:], count] if ok else [0] * (len(bands_ms) + 2)
    bands = zip([*bands_ms, None], edges, edges[1:], strict=False)

    def share(row: Row, of_events: int) -> Share:
        percentiles = None if only_sums else dict(zip(PERCENTILES, row.percentiles_ms, strict=True))
        return Share(row.sum_ms / of_events, row.events, percentiles)

    stages: dict[str, Share] = {}
    if ok and most_stages:
        timed = [row for row in rows if row.part == "stage"]
        busiest = sorted((row for row in timed if row.label != OTHER), key=lambda r: (-r.events, r.label))
        kept = sorted(busiest[:most_stages], key=lambda row: (-row.sum_ms, row.label))
        stages = {row.label: share(row, count) for row in kept}
        staged_ms = sum(row.sum_ms for row in timed)
        if len(timed) > len(kept):
            stages[OTHER] = Share((staged_ms - sum(row.sum_ms for row in kept)) / count)
        stages[UNACCOUNTED] = Share((ok.sum_ms - staged_ms) / count)
    # A phase that the browser did not give is unknown, not zero, so its mean is over those that have it.
    phases = {row.label: share(row, row.events) for row in rows if row.part == "network"}
    return Group(
        key=key,
        apdex=_apdex(totals),
        outcomes={outcome: totals[outcome].events if outcome in totals else 0 for outcome in OUTCOMES},
        slow=sum(row.events - row.within[2] for row in totals.values()),
        mean_ms=ok.sum_ms / count if ok else None,
        percentiles_ms=dict(zip(PERCENTILES, ok.percentiles_ms, strict=True)) if ok else {},
        bands=tuple((edge, upto - below) for edge, below, upto in bands),
        stages=stages,
        network={phase: phases[phase] for phase in NETWORK_PHASES if phase in phases},
    )


def _apdex(totals: Mapping[str, Row]) -> Apdex:
    satisfied, within_tolerance = totals["ok"].within[:2] if "ok" in totals else (0, 0)
    left_out = totals["aborted"].within[1] if "aborted" in totals else 0
    frustrated = sum(row.events for row in totals.values()) - within_tolerance - left_out
    thresholds = {t_ms for row in totals.values() for t_ms in row.thresholds_ms}
    t_ms = thresholds.pop() if len(thresholds) == 1 else None
    return Apdex(satisfied, within_tolerance - satisfied, frustrated, t_ms)
