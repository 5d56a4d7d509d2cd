"""Sampled answers against the truth, which one pass over the raw events gives. `scale` runs this."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np

from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.sql import Bindings

QUESTIONS = 100
T_MS = 500
_DIMENSIONS = ("kind", "browser", "device", "country", "os", "tag.plan", "tag.checkout")
_SPLITS = (("browser", "country"), ("country", "os"), ("country", "tag.plan"), ("os", "browser"))


class Truth:
    """The counts of every combination of the dimensions."""

    def __init__(self, engine: Engine, query: Query) -> None:
        bind = Bindings()
        rows = engine.store.query(
            f"""
            WITH outcome = 'ok' AS ok
            SELECT {", ".join(map(query.value_sql, _DIMENSIONS))}, count(), countIf(ok), sumIf(total_ms, ok),
                countIf(ok AND total_ms <= {T_MS}) + countIf(ok AND total_ms <= {4 * T_MS})
            FROM {query.raw_rows(bind)} GROUP BY ALL
            """,
            bind.values,
        )
        self.labels = {name: np.array([row[n] for row in rows]) for n, name in enumerate(_DIMENSIONS)}
        self._sums = np.array([row[len(_DIMENSIONS) :] for row in rows], float)

    def figures(self, where: dict[str, str]) -> dict[str, float]:
        selected = np.ones(len(self._sums), bool)
        for name, value in where.items():
            selected &= self.labels[name] == value
        count, ok, sum_ms, halves = self._sums[selected].sum(axis=0)
        return {"count": count, "apdex": halves / 2 / count, "mean_ms": sum_ms / ok}


def print_sample_accuracy(engine: Engine, month: Query) -> None:
    truth, dice = Truth(engine, month), random.Random(1)
    events = truth.figures({})["count"]
    covered, asked, errors = Counter(), set(), {"filtered": [], "in a split": []}

    def note_error(way: str, score: float, true: dict[str, float]) -> None:
        if 0.008 <= true["count"] / events <= 0.0125:
            errors[way].append(abs(score - true["apdex"]))

    while len(asked) < QUESTIONS:
        cell = dice.randrange(len(truth.labels["kind"]))
        where = {name: str(truth.labels[name][cell]) for name in dice.sample(_DIMENSIONS, 3)}
        query = replace(month, filters={name: (value,) for name, value in where.items()})
        [group] = engine.timings(query, t_ms=T_MS, max_stages=0).groups
        if group.intervals and frozenset(where.items()) not in asked:
            asked.add(frozenset(where.items()))
            true = truth.figures(where)
            for figure, value in true.items():
                low, high = getattr(group.intervals, figure)
                covered[figure] += bool(low <= value <= high)
            note_error("filtered", group.apdex.score, true)
    for split in _SPLITS:
        for group in engine.timings(month.by(*split), t_ms=T_MS, max_stages=0).groups:
            note_error("in a split", group.apdex.score, truth.figures(dict(group.key)))

    print(f"Of {QUESTIONS} sampled questions, the 95% interval covered the truth in: {dict(covered)}")
    for way, found in errors.items():
        print(f"  {len(found)} segments near 1%, {way}: APDEX off by up to {max(found, default=np.nan):.4f}")
