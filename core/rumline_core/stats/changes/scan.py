"""The forward-only scan.

Every decision reads only the points before a horizon that earlier decisions fixed, and windows end on a
grid that does not depend on the series' length. So a find whose horizon lies within the series is the same
in every longer series. Windows have a greatest length, which makes the cost linear.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rumline_core.stats.changes.ramps import Ramp, fit_ramp, is_trending
from rumline_core.stats.changes.splits import MIN_SIDE, Floats, screen
from rumline_core.stats.changes.steps import LONGEST_WINDOW, SCREEN, THRESHOLD, Step, first_split, weigh

WINDOWS = (64, 192, LONGEST_WINDOW)
_LOOKS_PER_WINDOW = 8
_TICK = WINDOWS[0] // _LOOKS_PER_WINDOW
_WAIT = 24
_LONGEST_WAIT = 128
_HISTORY = 160
_LONGEST_DRIFT = 384
# A random walk often looks like a slope, so a slope alone needs more evidence than a step.
_TREND_DISCOUNT = 4


@dataclass(frozen=True)
class Find:
    """A change between values[low:index] and values[end:high]. For a step, `end` is `index`."""

    low: int
    index: int
    end: int
    high: int
    earliest: int
    latest: int
    evidence: float
    alarm: int
    """How many points the series had when it was first noticed."""
    horizon: int
    """How many points the series must have for it to be final."""
    ramp: Ramp | None = None


def scan(values: Floats) -> Iterator[Find]:
    """The changes of a series with no missing values, in order."""
    start = horizon = 0
    while (alarm := _next_alarm(values, start)) is not None:
        find = _settle(values, start, *alarm, not_before=horizon)
        yield find
        start, horizon = find.end, find.horizon


def _next_alarm(values: Floats, start: int) -> tuple[Step, Ramp | None] | None:
    for high, low in _suspect_windows(values, start):
        step = weigh(values, start, low, high)
        if step is None:
            continue
        if step.evidence >= THRESHOLD:
            return step, None
        # A slope is its own autocorrelation, so the discount swallows it.
        if step.ratio >= THRESHOLD and is_trending(values[low:high]):
            ramp = fit_ramp(values, max(start, min(low, high - _HISTORY)), high)
            if ramp and ramp.evidence / _TREND_DISCOUNT >= THRESHOLD:
                return step, ramp
    return None


def _suspect_windows(values: Floats, start: int) -> Iterator[tuple[int, int]]:
    """(high, low) of the windows that are worth weighing, in the order in which they end."""
    size, done, batch = len(values), start, WINDOWS[0]
    while done < size:
        until = min(size, done + batch)
        suspects: set[tuple[int, int]] = set()
        for length in WINDOWS:
            every = length // _LOOKS_PER_WINDOW
            highs = np.arange((done // every + 1) * every, until + 1, every)
            suspects.update((int(high), start) for high in highs[highs - length <= start])
            if len(highs := highs[highs - length > start]):
                windows = sliding_window_view(values, length)[highs - length]
                passed = screen(windows, first_split(start, start + 1, start + 1 + length)) >= SCREEN
                suspects.update((int(high), int(high) - length) for high in highs[passed])
        yield from sorted(suspects)
        done, batch = until, min(2 * batch, 2048)
    # A last look off the grid, so that news is not late. Its horizon is always beyond the series.
    for low in sorted({max(start, size - length) for length in WINDOWS}):
        yield size, low


def _settle(values: Floats, start: int, alarm: Step, trend: Ramp | None, *, not_before: int) -> Find:
    """Wait for more points, the longer the fainter the change, and then locate it once."""
    horizon = alarm.high + min(max(_WAIT, 2 * (alarm.high - alarm.index) - _WAIT), _LONGEST_WAIT)
    seen = min(horizon, len(values))
    low = max(start, min(alarm.low, alarm.index - _HISTORY))

    # A second change may have come meanwhile, so the longest window is not always the clearest.
    highs = sorted({alarm.high, (alarm.high + seen) // 2, seen})
    views = [weigh(values, start, each, high) for each in sorted({low, alarm.low}) for high in highs]
    clearest = max(filter(None, views), key=lambda view: view.evidence)
    # The discount is noisy. Of the views that agree, the one with the most raw evidence locates best.
    agreeing = [
        view
        for view in views
        if view and view.earliest <= clearest.latest and view.latest >= clearest.earliest
    ]
    step = replace(max(agreeing, key=lambda view: view.ratio), evidence=clearest.evidence)

    settled = fit_ramp(values, low, seen)
    if ramp := settled or trend:
        ramp, fitted, followed = _follow(values, low, ramp, horizon if settled else alarm.high)
        evidence = max(
            step.evidence, *(min(fit.evidence / _TREND_DISCOUNT, step.ratio) for fit in (ramp, trend or ramp))
        )
        horizon = max(horizon, followed, not_before)
        index = max(ramp.index, start + MIN_SIDE) if start else ramp.index
        end = max(index + 1, min(ramp.end, fitted - MIN_SIDE))
        return Find(low, index, end, fitted, index, end, evidence, alarm.high, horizon, ramp)

    high = step.high
    while (earlier := weigh(values, start, step.low, step.index)) and earlier.evidence >= THRESHOLD:
        step, high = earlier, step.index
    if high == step.high and (later := weigh(values, step.index, step.index, high)):
        high = later.index if later.evidence >= THRESHOLD else high
    return Find(
        step.low,
        step.index,
        step.index,
        high,
        step.earliest,
        step.latest,
        step.evidence,
        alarm.high,
        max(horizon, not_before),
    )


def _follow(values: Floats, low: int, ramp: Ramp, horizon: int) -> tuple[Ramp, int, int]:
    """Extend a ramp until it has levelled off. Also gives how far it was fitted, and the horizon."""
    fitted = min(horizon, len(values))
    while horizon <= len(values):
        length = ramp.end - ramp.index
        if horizon - ramp.end >= max(_WAIT, length // 3) or horizon - ramp.index >= _LONGEST_DRIFT:
            break
        horizon += max(_TICK, length // 8)
        longer = fit_ramp(values, low, min(horizon, len(values)))
        # Something else has happened, such as a revert. The scan will find it after the ramp.
        if longer is None or longer.noise > 1.5 * ramp.noise + 0.01 * abs(ramp.after - ramp.before):
            break
        ramp, fitted = longer, min(horizon, len(values))
    return ramp, fitted, horizon
