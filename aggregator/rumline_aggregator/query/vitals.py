"""The statement that sums histograms of vitals into groups, and the reading of its rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rumline_aggregator.query.intervals import (
    QUANTILE_LEVELS,
    count_interval,
    quantile_interval,
    score_interval,
)
from rumline_aggregator.query.results import VitalFigures, VitalGroup, VitalIntervals
from rumline_aggregator.query.sql import Bindings
from rumline_aggregator.query.top_n import TopN
from rumline_core.model.vitals import PERCENTILE, RATINGS, VITALS
from rumline_core.store import Store

Levels = Sequence[Sequence[str]]

_GOOD_UPTO = [vital.to_millionths(vital.good_upto) for vital in VITALS.values()]
_POOR_ABOVE = [vital.to_millionths(vital.poor_above) for vital in VITALS.values()]
# Of each histogram: how many of its values are good, and how many are not poor.
_WITHIN = ", ".join(
    f"transform(label, {list(VITALS)}, {edges}, 0) AS {name}_edge, "
    f"arraySum((amount, n) -> n * (amount <= {name}_edge), buckets, counts) AS {name}"
    for name, edges in (("good", _GOOD_UPTO), ("not_poor", _POOR_ABOVE))
)
_GOOD_EDGE = f"transform(label, {list(VITALS)}, {_GOOD_UPTO}, 0)"
_GOOD_COUNT = f"arraySum((amount, n) -> n * (amount <= {_GOOD_EDGE}), buckets, counts)"
# Three quarters is exact in floating point, so this is the nearest rank.
_P75 = f"quantileExactWeightedArray({PERCENTILE / 100})(buckets, counts)"
_QUANTILES = f"quantilesExactWeightedArray({QUANTILE_LEVELS})(buckets, counts)"


def read_vital_groups(store: Store, top: TopN, levels: Levels) -> list[VitalGroup]:
    top = replace(top, points_sql=lambda _: _GOOD_COUNT)
    histograms, bind = top.histograms, Bindings()
    keys, plan = top.keys(bind), histograms.plan
    aliases = {name: f"key{index}, " for index, name in enumerate(keys)}
    sets = dict.fromkeys(
        "".join(aliases[name] for name in (*level, *histograms.time_key)) for level in levels
    )
    rows = store.query(
        f"""
        SELECT {"".join(aliases.values())}label, {_P75}, sum(good), sum(not_poor), sum(events),
            {_QUANTILES if plan.sampled else "[]"}
        FROM (
            SELECT {"".join(f"{key} AS {aliases[name]}" for name, key in keys.items())}
                label, events, buckets, counts, {_WITHIN}
            FROM {histograms.sql(bind, "total")})
        GROUP BY GROUPING SETS ({", ".join(f"({level}label)" for level in sets)})
        """,
        bind.values,
    )
    found: dict[tuple[Any, ...], dict[str, VitalFigures]] = defaultdict(dict)
    for *key, metric, p75, good, not_poor, count, quantiles in rows:
        if vital := VITALS.get(metric):  # a newer collector may know more metrics
            counts = dict(zip(RATINGS, (good, not_poor - good, count - not_poor), strict=True))
            seen = VitalFigures(vital, vital.from_millionths(p75), counts)
            found[tuple(key)][metric] = _estimated(seen, quantiles, plan.weight) if plan.sampled else seen
    return [
        VitalGroup(
            # A dimension that is not of the group's level comes back empty, which no stored value is.
            {name: value for name, value in zip(keys, key, strict=True) if value != ""},
            {metric: figures[metric] for metric in VITALS if metric in figures},
        )
        for key, figures in sorted(found.items())
    ]


def _estimated(seen: VitalFigures, quantiles: Sequence[int], weight: int) -> VitalFigures:
    """What a sample's figures say about all the vitals."""
    p75, in_unit = quantile_interval(PERCENTILE / 100, seen.count, quantiles), seen.vital.from_millionths
    intervals = VitalIntervals(
        count_interval(seen.count, weight),
        (in_unit(p75[0]), in_unit(p75[1])) if p75 else None,
        {rating: score_interval(count, 0, seen.count - count) for rating, count in seen.counts.items()},
    )
    return replace(
        seen,
        counts={rating: n * weight for rating, n in seen.counts.items()},
        intervals=intervals,
        weight=weight,
    )
