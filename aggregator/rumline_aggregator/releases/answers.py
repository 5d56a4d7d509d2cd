"""A judgement's figures, as the API gives them."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from rumline_aggregator.analysis.causes import outer_ms
from rumline_aggregator.analysis.measures import ABANDONED, CLS, ERRORS, INP, LCP, TIME
from rumline_aggregator.analysis.rows import Rows, Sample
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
from rumline_core.model.datasets import TIMINGS, WEB_VITALS
from rumline_core.model.dimensions import OTHER
from rumline_core.settings import Settings

_WIDEST_LOG_INTERVAL = 20  # a wider one says nothing, and its bounds could overflow


def figures_answer(checked: Checked, settings: Settings) -> ComparedFigures:
    figures = checked.figures
    times, errors, abandoned = map(figures.matched, (TIME, ERRORS, ABANDONED))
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
        apdex=_change(figures.apdex),
        errors=_change(errors.share() if errors else None),
        abandoned=_change(abandoned.share() if abandoned else None),
        percentiles_ms={
            str(rank): _change(totals.quantile(rank / 100) if totals else None) for rank in PERCENTILES
        },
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
    base, head = checked.figures.base, checked.figures.head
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
    if not sample.rows:
        return None
    events, vitals = sample.rows.get(TIMINGS), sample.rows.get(WEB_VITALS)
    ok_ms, scores, errors = (
        _known(values)
        for values in (
            (events.values_of(TIME), events.apdex_scores(), events.values_of(ERRORS))
            if events
            else [np.zeros(0)] * 3
        )
    )
    return ReleaseFigures(
        typical_ms=np.exp(np.log(np.maximum(ok_ms, TIME.floor or 1)).mean()) if len(ok_ms) else None,
        p95_ms=np.quantile(ok_ms, 0.95, method="inverted_cdf") if len(ok_ms) else None,
        apdex=scores.mean() if len(scores) else None,
        errors=errors.mean() if len(errors) else None,
        vitals=_p75s(vitals) if vitals else {},
    )


def _p75s(vitals: Rows) -> dict[str, float]:
    values = {measure.name: _known(vitals.values_of(measure)) for measure in (LCP, INP, CLS)}
    return {name: float(np.quantile(v, 0.75, method="inverted_cdf")) for name, v in values.items() if len(v)}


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


def _change(change: Change | None) -> ChangeAnswer | None:
    return ChangeAnswer.model_validate(change) if change else None


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]
