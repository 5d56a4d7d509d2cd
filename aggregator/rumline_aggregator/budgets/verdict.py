"""Whether a budget is met. A status changes only on clear evidence, so that it does not flap."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist
from typing import Literal

import numpy as np

from rumline_aggregator.budgets import estimates
from rumline_aggregator.budgets.estimates import EventValues, Floats, Interval
from rumline_core.settings.budgets import Budget

Status = Literal["met", "broken", "unknown"]

MIN_VISITORS = 20
CONFIDENCE = 0.99
RECOVERY_CONFIDENCE = 0.99999  # for a broken budget to be met again, which is what keeps it from flapping
# A budget is judged all day, so a steady figure would pass a lower confidence by chance. That is no danger
# when the figure has just got clearly worse than in the window before.
WORSENED_CONFIDENCE = 0.9
_WORSENED_Z = 4
# These two are multiples of the share of events that may be beyond the limit: a quarter, for a p75.
_WIDEST_MARGIN = 0.5  # with a wider interval than this, there is too little data to keep the last status
_FAR_WITHIN = 0.2  # this few recover at CONFIDENCE, or a quiet page could never be met again


@dataclass(frozen=True)
class Verdict:
    status: Status
    value: float | None  # None with no events
    low: float | None
    high: float | None
    events: int
    visitors: int
    visitors_over: int  # with an event beyond the limit; for APDEX, one that did not satisfy


@dataclass(frozen=True)
class _Figure:
    value: float
    interval: Callable[[float], Interval]  # for a number of standard errors
    effective_events: float
    over: Floats  # how far each event counts against the budget, from 0 to 1
    allowed: float  # the largest mean of `over` that meets it


def judge(
    budget: Budget, observed: EventValues, last: Status, read_window_before: Callable[[], EventValues]
) -> Verdict:
    """`last` is what the budget was last found to be, or unknown if it never was."""
    if not len(observed.values):
        return Verdict("unknown", None, None, None, 0, 0, 0)
    figure = (_percentile if budget.has_percentile else _share)(budget, observed)
    visitors = observed.count_visitors()
    counts = len(observed.values), visitors, observed.count_visitors(figure.over)
    if visitors < MIN_VISITORS:
        return Verdict("unknown", figure.value, None, None, *counts)
    interval = figure.interval(_z(CONFIDENCE))
    status = _clear_status(budget, interval)
    if (last, status) == ("broken", "met") and figure.over.mean() > _FAR_WITHIN * figure.allowed:
        status = _clear_status(budget, figure.interval(_z(RECOVERY_CONFIDENCE)))
    if status == "unknown" and last != "broken":
        likely = _clear_status(budget, figure.interval(_z(WORSENED_CONFIDENCE)))
        if likely == "broken" and _has_worsened(budget, read_window_before(), observed):
            status = "broken"
    margin = _z(CONFIDENCE) * math.sqrt(figure.allowed * (1 - figure.allowed) / figure.effective_events)
    if status == "unknown" and margin <= _WIDEST_MARGIN * figure.allowed:
        status = last
    return Verdict(status, figure.value, interval.low, interval.high, *counts)


def _has_worsened(budget: Budget, before: EventValues, after: EventValues) -> bool:
    if before.count_visitors() < MIN_VISITORS:
        return False
    return estimates.rise_z(before, after) * (1 if budget.min is None else -1) >= _WORSENED_Z


def _percentile(budget: Budget, observed: EventValues) -> _Figure:
    values, visitors = observed
    ordered, share = np.sort(values), budget.percentile / 100
    value = estimates.percentile(ordered, share)
    events = estimates.effective_events((values > value).astype(float), visitors)
    interval = partial(estimates.percentile_interval, ordered, share, events)
    return _Figure(value, interval, events, (values > budget.limit).astype(float), 1 - share)


def _share(budget: Budget, observed: EventValues) -> _Figure:
    values, visitors = observed
    value, events = float(values.mean()), estimates.effective_events(values, visitors)
    interval = partial(estimates.share_interval, value, events)
    if budget.min is None:
        return _Figure(value, interval, events, values, budget.limit)
    return _Figure(value, interval, events, 1 - values, 1 - budget.limit)


def _clear_status(budget: Budget, interval: Interval) -> Status:
    low = -np.inf if interval.low is None else interval.low
    high = np.inf if interval.high is None else interval.high
    if budget.min is None:
        return "met" if high <= budget.limit else "broken" if low > budget.limit else "unknown"
    return "met" if low >= budget.limit else "broken" if high < budget.limit else "unknown"


def _z(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)
