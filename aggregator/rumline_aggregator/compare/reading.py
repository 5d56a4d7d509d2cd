"""Reading two releases' samples from raw events, in bounded time and memory.

Rollups cannot serve: they are split by one audience at most.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from rumline_aggregator.analysis.strata import Floats
from rumline_aggregator.compare.samples import NameSamples, Sample
from rumline_aggregator.compare.slices import Slices
from rumline_aggregator.compare.visits import VISIT_SQL
from rumline_aggregator.query.sql import Bindings
from rumline_aggregator.query.thresholds import threshold_ms
from rumline_core.model.dimensions import OTHER, STRATA
from rumline_core.model.events import UNACCOUNTED
from rumline_core.settings import Settings
from rumline_core.store import Store

SAMPLE_EVENTS = 300_000  # for each release
# One event of ten minutes among a thousand would add 600 ms to a stage's mean, and so name the wrong one.
# Stages are scaled down where the total is over this many times the name's p99.
CAP_FACTOR = 3

_KEY = "concat(toString(kind), ' ', name)"


@dataclass(frozen=True)
class Reading:
    names: list[NameSamples]
    events: tuple[int, int]  # of the base and the head, under all names; estimated if only slices were read
    names_left_out: bool
    sampled: bool


@dataclass
class _Name:
    """A name while it is read. Pairs are of the base and the head."""

    kind: str
    name: str
    counts: tuple[int, int]
    cap_ms: float = 1
    stages: set[str] = field(default_factory=set)
    strata: dict[tuple[str, ...], int] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return f"{self.kind} {self.name}"


def read_samples(
    store: Store, settings: Settings, app: str, sides: tuple[Slices, Slices], max_events: int = SAMPLE_EVENTS
) -> Reading:
    names, counts = _busiest_names(store, sides, settings.limits.names_per_app)
    events = round(counts[0] / sides[0].share), round(counts[1] / sides[1].share)
    if not all(counts):
        return Reading([], events, names_left_out=False, sampled=False)
    rates = [_rates(np.array([name.counts[side] for name in names], float), max_events) for side in (0, 1)]
    for slices, own_rates in zip(sides, rates, strict=True):
        _survey(store, slices, names, own_rates, settings.limits.stages_per_name)
    base, head = (_read_side(store, sides[side], side, names, rates[side]) for side in (0, 1))
    samples = [
        NameSamples(n.kind, n.name, threshold_ms(settings, app, n.kind, n.name), len(n.strata), *pair)
        for n, *pair in zip(names, base, head, strict=True)
    ]
    sampled = any(slices.spans for slices in sides) or any((own < 1).any() for own in rates)
    return Reading(samples, events, sum(counts) > sum(sum(name.counts) for name in names), sampled)


def _busiest_names(store: Store, sides: Sequence[Slices], limit: int) -> tuple[list[_Name], Sequence[int]]:
    """Those that both releases have come first. Also each side's events under all names."""
    bind = Bindings()
    union = " UNION ALL ".join(
        f"SELECT kind, name, {side} AS side FROM {slices.raw_events(bind)}"
        for side, slices in enumerate(sides)
    )
    counting = "countIf(side = 0) AS base, countIf(side = 1) AS head"
    rows = store.query(
        f"""
        SELECT toString(kind), CAST(name AS String) AS text, {counting} FROM ({union})
        GROUP BY kind, text ORDER BY least(base, head) DESC, head DESC, kind, text LIMIT {limit:d}
        """,
        bind.values,
    )
    names = [_Name(kind, name, (base, head)) for kind, name, base, head in rows]
    if len(names) == limit:
        return names, store.query(f"SELECT {counting} FROM ({union})", bind.values)[0]
    return names, [sum(name.counts[side] for name in names) for side in (0, 1)]


def _rates(counts: Floats, max_events: int) -> Floats:
    """A name's part of the sample grows as the root of its traffic, so that rare names keep enough."""
    rates = np.ones(len(counts))
    whole = counts == 0
    while counts[~whole].sum() > (room := max_events - counts[whole].sum()):
        roots = np.sqrt(counts[~whole])
        rates[~whole] = np.minimum(1, room / roots.sum() / roots)
        if np.array_equal(whole, rates == 1):
            break
        whole = rates == 1
    return rates


def _sample_sql(slices: Slices, names: Sequence[_Name], rates: Floats, bind: Bindings) -> str:
    """A visit's hash decides, so the same events give the same sample. `place` counts names from 1."""
    keys = bind([name.key for name in names], "Array(String)")
    places = bind(list(range(1, len(names) + 1)), "Array(UInt32)")
    return f"""(
        SELECT transform({_KEY}, {keys}, {places}, toUInt32(0)) AS place, {", ".join(STRATA)},
            outcome, total_ms, stage_names, stage_ms, {VISIT_SQL} AS visit_id
        FROM {slices.raw_events(bind)} AND place > 0
            AND intHash32(visit_id) < {bind((rates * 2**32).tolist(), "Array(Float64)")}[place]
    )"""


def _survey(store: Store, slices: Slices, names: Sequence[_Name], rates: Floats, max_stages: int) -> None:
    """Adds to each name the stages that take the most time, and raises its cap."""
    bind = Bindings()
    rows = store.query(
        f"""
        SELECT place, quantileExactLow(0.99)(total_ms), topKWeightedArray({max_stages:d}, 16)(
            CAST(stage_names AS Array(String)), arrayMap(ms -> ms + 1, stage_ms))
        FROM {_sample_sql(slices, names, rates, bind)} WHERE outcome = 'ok' GROUP BY place
        """,
        bind.values,
    )
    for place, p99_ms, stages in rows:
        name = names[place - 1]
        name.cap_ms = max(name.cap_ms, CAP_FACTOR * p99_ms)
        name.stages.update(stages)


def _read_side(
    store: Store, slices: Slices, side: int, names: Sequence[_Name], rates: Floats
) -> list[Sample]:
    stages = [(place, stage) for place, name in enumerate(names, 1) for stage in sorted(name.stages)]
    bind = Bindings()
    # The leading blank keeps the list from being empty. Number 0 is every stage that is not listed.
    keys = bind(["", *(f"{place} {stage}" for place, stage in stages)], "Array(String)")
    numbers = bind(list(range(len(stages) + 1)), "Array(UInt32)")
    caps_ms = bind([float(name.cap_ms) for name in names], "Array(Float64)")
    rows = store.query(
        f"""
        WITH (outcome = 'ok') * least(1, {caps_ms}[place] / greatest(1, total_ms)) AS scale
        SELECT place, [{", ".join(STRATA)}] AS audience,
            groupArrayArray([toInt64(total_ms), toInt8(outcome) - 1, visit_id]),
            sum(scale * total_ms),
            sumMap(
                arrayMap(
                    stage -> transform(concat(toString(place), ' ', stage), {keys}, {numbers}, toUInt32(0)),
                    stage_names),
                arrayMap(ms -> scale * ms, stage_ms))
        FROM {_sample_sql(slices, names, rates, bind)} GROUP BY place, audience ORDER BY place, audience
        """,
        bind.values,
    )
    labels = [OTHER, *(stage for _, stage in stages)]
    cells: list[list[tuple[int, list[int], dict[str, float]]]] = [[] for _ in names]
    for place, audience, packed, total_ms, (found, sums_ms) in rows:
        strata = names[place - 1].strata
        parts = {labels[number]: ms for number, ms in zip(found, sums_ms, strict=True)}
        parts[UNACCOUNTED] = total_ms - sum(sums_ms)
        cells[place - 1].append((strata.setdefault(tuple(audience), len(strata)), packed, parts))
    return [
        _sample(own, round(name.counts[side] / slices.share)) for name, own in zip(names, cells, strict=True)
    ]


def _sample(cells: Sequence[tuple[int, list[int], Mapping[str, float]]], events: int) -> Sample:
    packed = np.array([value for _, values, _ in cells for value in values], np.int64)
    total_ms, outcomes, visits = packed.reshape(-1, 3).T
    strata = np.array([stratum for stratum, values, _ in cells for _ in values[::3]], np.int64)
    sums_ms: dict[str, dict[int, float]] = defaultdict(dict)
    for stratum, _, parts in cells:
        for stage, ms in parts.items():
            sums_ms[stage][stratum] = ms
    return Sample(
        max(events, len(strata)),  # some may have arrived since they were counted
        strata,
        total_ms.astype(np.float64),
        outcomes,
        {stage: (np.array(list(own)), np.array(list(own.values()))) for stage, own in sums_ms.items()},
        visits,
    )
