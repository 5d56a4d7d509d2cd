"""A judgement's figures, as the API gives them."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from rumline_aggregator.analysis.causes import outer_ms
from rumline_aggregator.analysis.measures import ABANDONED, CLS, ERRORS, INP, LCP, TIME, Measure
from rumline_aggregator.analysis.rows import APDEX, Sample, compared_values
from rumline_aggregator.analysis.strata import Change, Floats, Matched
from rumline_aggregator.answers.comparison import (
    BandChange,
    ChangeAnswer,
    ComparedFigures,
    ComparedName,
    Counts,
    FiguresByRelease,
    MeasureChange,
    ReleaseFigures,
    StageChange,
    TypicalChange,
)
from rumline_aggregator.query.results import PERCENTILES
from rumline_aggregator.releases.checks import MEASURE_CHECKS, Checked
from rumline_aggregator.releases.figures import Figures, PageName
from rumline_core.model.datasets import TIMINGS
from rumline_core.model.dimensions import OTHER
from rumline_core.settings import Settings

_WIDEST_LOG_INTERVAL = 20  # a wider one says nothing, and its bounds could overflow


def figures_answer(checked: Checked, settings: Settings) -> ComparedFigures:
    figures = checked.figures
    times, errors = figures.matched(TIME), figures.matched(ERRORS)
    typical, totals = times.mean() if times else None, figures.totals_ms
    sides = (errors.base, errors.head) if errors else ()
    base_visitors, head_visitors = [side.compared_visitors for side in sides] or (0, 0)
    return ComparedFigures(
        verdict=checked.verdict,
        failed=tuple(outcome.check.name for outcome in checked.failed),
        suspect=tuple(outcome.check.name for outcome in checked.suspect),
        compared=_compared(errors),
        visitors=Counts(base=base_visitors, head=head_visitors),
        typical=_typical(typical) if typical else None,
        apdex=_share(figures.matched(APDEX)),
        errors=_share(errors),
        abandoned=_share(figures.matched(ABANDONED)),
        percentiles_ms={str(rank): _percentile(totals, rank) for rank in PERCENTILES},
        bands=list(_bands(totals, settings.bands_ms)) if totals else [],
        stages=_stages(figures, typical, settings.limits.stages_per_name),
        measures={
            outcome.check.name: MeasureChange(
                verdict=outcome.verdict,
                compared=_compared(figures.matched(outcome.check.measure)),
                base=math.exp(outcome.change.base),
                head=math.exp(outcome.change.head),
                **_relative(outcome.change),
            )
            for outcome in checked.outcomes
            if outcome.check in MEASURE_CHECKS
        },
    )


def name_answer(page: PageName, checked: Checked, settings: Settings) -> ComparedName:
    base, head = checked.figures.read
    return ComparedName(
        name=page[0],
        kind=page[1],
        events=Counts(base=stored_events(base), head=stored_events(head)),
        own=FiguresByRelease(base=_release_figures(base), head=_release_figures(head)),
        **dict(figures_answer(checked, settings)),
    )


def stored_events(sample: Sample) -> int:
    """An estimate, if only some were read."""
    rows = sample.rows.get(TIMINGS)
    return round(len(rows) / rows.sample_rate) if rows else 0


def _release_figures(sample: Sample) -> ReleaseFigures | None:
    def figure(measure: Measure, of_values: Callable[[Floats], Any]) -> Any:
        values = rows.values_of(measure) if (rows := sample.rows.get(measure.dataset)) else np.zeros(0)
        return of_values(known) if len(known := values[~np.isnan(values)]) else None

    p75, p95 = (partial(np.quantile, q=level, method="inverted_cdf") for level in (0.75, 0.95))
    figures = ReleaseFigures(
        typical_ms=figure(TIME, lambda ms: TIME.typical(compared_values(TIME, ms).mean())),
        p95_ms=figure(TIME, p95),
        apdex=figure(APDEX, np.mean),
        errors=figure(ERRORS, np.mean),
        vitals={vital.name: value for vital in (LCP, INP, CLS) if (value := figure(vital, p75)) is not None},
    )
    return figures if sample.rows else None


def _bands(totals: Matched, edges_ms: Sequence[int]) -> Iterator[BandChange]:
    def share(above_ms: float, upto_ms: float) -> Change:
        return totals.mapped(lambda ms: ((above_ms < ms) & (ms <= upto_ms)).astype(float)).share()

    for upto_ms, band in zip([*edges_ms, None], pairwise([-1, *edges_ms, math.inf]), strict=True):
        change = share(*band)
        yield BandChange(upto_ms=upto_ms, change=change.change, **vars(change))


def _stages(figures: Figures, typical: Change | None, limit: int) -> list[StageChange]:
    """From the greatest rise to the greatest fall. Beyond each side's longest, they are folded into one."""
    kept = {
        stage
        for means in figures.stage_means_ms
        for stage in sorted(means, key=lambda s: -means[s])[: limit + 1]
    }
    base, head = (
        {stage: ms for stage, ms in means.items() if stage in kept}
        | ({OTHER: rest} if (rest := sum(ms for stage, ms in means.items() if stage not in kept)) else {})
        for means in figures.stage_means_ms
    )
    changes_ms = {stage: head.get(stage, 0) - base.get(stage, 0) for stage in base | head}
    rises_ms, change_ms = figures.stage_rises_ms(), outer_ms(changes_ms)
    # Shares of a change that may be none would be noise divided by noise.
    moved = typical and (typical.low or 0) * (typical.high or 0) > 0 and abs(change_ms) >= 1
    return [
        StageChange(
            stage=stage,
            base_ms=base.get(stage, 0),
            head_ms=head.get(stage, 0),
            change_ms=changes_ms[stage],
            explains=changes_ms[stage] / change_ms if moved else None,
        )
        for stage in sorted(
            changes_ms, key=lambda stage: (-rises_ms.get(stage, min(0, changes_ms[stage])), stage)
        )
    ]


def _compared(matched: Matched | None) -> Counts:
    base, head = (matched.base.compared_events, matched.head.compared_events) if matched else (0, 0)
    return Counts(base=base, head=head)


def _typical(logs: Change) -> TypicalChange:
    return TypicalChange(base_ms=math.exp(logs.base), head_ms=math.exp(logs.head), **_relative(logs))


def _relative(logs: Change) -> dict[str, Any]:
    if logs.low is None or logs.high is None or logs.high - logs.low > _WIDEST_LOG_INTERVAL:
        return {"change": math.expm1(logs.change), "low": None, "high": None}
    return {"change": math.expm1(logs.change), "low": math.expm1(logs.low), "high": math.expm1(logs.high)}


def _share(matched: Matched | None) -> ChangeAnswer | None:
    return ChangeAnswer.model_validate(matched.share()) if matched else None


def _percentile(totals: Matched | None, rank: int) -> ChangeAnswer | None:
    return ChangeAnswer.model_validate(totals.quantile(rank / 100)) if totals else None
