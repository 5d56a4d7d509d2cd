"""The forward-only scan.

Every decision reads only the points before a horizon that earlier decisions fixed, and windows end on a
grid that does not depend on the series' length. So a candidate whose horizon lies within the series is the
same in every longer series. Windows have a greatest length, which makes the cost linear.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rumline_gate.stats.changes.jumps import Jump, find_jumps
from rumline_gate.stats.changes.ramps import Ramp, fit_ramp, is_trending
from rumline_gate.stats.changes.splits import MIN_SIDE, THRESHOLD, Floats, screen
from rumline_gate.stats.changes.steps import LONGEST_WINDOW, SCREEN, Step, best_step, first_split

WINDOWS = (64, 192, LONGEST_WINDOW)
_LOOKS_PER_WINDOW = 8
_TICK = WINDOWS[0] // _LOOKS_PER_WINDOW
_WAIT = 24  # after an alarm: enough to tell a step from the start of a slope, and to describe it
_LONGEST_WAIT = 128
_HISTORY = 160  # the points before a change that describe the old regime
_LONGEST_DRIFT = 384  # a drift that never levels off must still be confirmed
_MAX_BATCH = 2048  # points screened at once; the work is lost if an early window raises an alarm
# A longer fit of a ramp is given up when its residuals grow by half, and by a hundredth of its rise.
_MAX_NOISE_GROWTH, _NOISE_SLACK = 1.5, 0.01
# A random walk often looks like a slope, so a slope alone needs more evidence than a step.
_TREND_DISCOUNT = 4


@dataclass(frozen=True)
class Candidate:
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
    is_jump: bool = False

    def sides(self, values: Floats) -> tuple[Floats, Floats]:
        """The samples of the old regime and the new one. The new one has at least a point."""
        last = self.high - 1
        return values[self.low : min(self.index, last)], values[min(self.end, last) : self.high]


def scan(values: Floats) -> Iterator[Candidate]:
    """The changes of a series with no missing values, in order: its jumps, and what lies between them."""
    start = horizon = 0
    for jump in (*find_jumps(values), None):
        for candidate in _before_jump(values, start, jump):
            start, horizon = candidate.end, max(horizon, candidate.horizon)
            yield replace(candidate, horizon=horizon)
        if jump:
            low, at = max(jump.low, min(start, jump.index - MIN_SIDE)), jump.index
            start, horizon = at, max(horizon, jump.horizon)
            yield Candidate(
                low, at, at, jump.horizon, at, at, jump.evidence, jump.horizon, horizon, is_jump=True
            )


def _before_jump(values: Floats, start: int, jump: Jump | None) -> Iterator[Candidate]:
    """A jump ends the wait of the changes before it: no more points of their regime will come."""
    before = values[: jump.index] if jump else values
    unaware = values[: jump.horizon - 1] if jump else values
    while (alarm := _next_alarm(before, start)) is not None:
        candidate = _settle(unaware, start, *alarm)
        if jump and candidate.horizon >= jump.horizon:
            candidate = replace(_settle(before, start, *alarm), horizon=jump.horizon)
        yield candidate
        start = candidate.end


def _next_alarm(values: Floats, start: int) -> tuple[Step, Ramp | None] | None:
    for high, low in _suspect_windows(values, start):
        step = best_step(values, start, low, high)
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
    """(high, low) of the windows that are worth a closer look, in the order in which they end."""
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
        done, batch = until, min(2 * batch, _MAX_BATCH)
    # A last look off the grid, so that news is not late. Its horizon is always beyond the series.
    for low in sorted({max(start, size - length) for length in WINDOWS}):
        yield size, low


def _settle(values: Floats, start: int, alarm: Step, trend: Ramp | None) -> Candidate:
    """Wait for more points, the longer the fainter the change, and then locate it once."""
    horizon = alarm.high + min(max(_WAIT, 2 * (alarm.high - alarm.index) - _WAIT), _LONGEST_WAIT)
    seen = min(horizon, len(values))
    low = max(start, min(alarm.low, alarm.index - _HISTORY))

    # A second change may have come meanwhile, so the longest window is not always the clearest.
    highs = sorted({alarm.high, (alarm.high + seen) // 2, seen})
    views = [best_step(values, start, each, high) for each in sorted({low, alarm.low}) for high in highs]
    clearest = max(filter(None, views), key=lambda view: view.evidence)
    # The discount is noisy. Of the views that agree, the one with the most raw evidence locates best.
    agreeing = [
        view
        for view in views
        if view and view.earliest <= clearest.latest and view.latest >= clearest.earliest
    ]
    step = replace(max(agreeing, key=lambda view: (view.is_large, view.ratio)), evidence=clearest.evidence)

    settled = fit_ramp(values, low, seen)
    if ramp := settled or trend:
        ramp, fitted, followed = _follow(values, low, ramp, horizon if settled else alarm.high)
        evidence = max(
            step.evidence, *(min(fit.evidence / _TREND_DISCOUNT, step.ratio) for fit in (ramp, trend or ramp))
        )
        horizon = max(horizon, followed)
        index = max(ramp.index, start + MIN_SIDE) if start else ramp.index
        end = max(index + 1, min(ramp.end, fitted - MIN_SIDE))
        return Candidate(low, index, end, fitted, index, end, evidence, alarm.high, horizon, ramp)

    high = step.high
    while (earlier := best_step(values, start, step.low, step.index)) and earlier.evidence >= THRESHOLD:
        step, high = earlier, step.index
    if high == step.high and (later := best_step(values, step.index, step.index, high)):
        high = later.index if later.evidence >= THRESHOLD else high
    return Candidate(
        step.low,
        step.index,
        step.index,
        high,
        step.earliest,
        step.latest,
        step.evidence,
        alarm.high,
        horizon,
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
        # Something else has happened, such as a revert. The scan will candidate it after the ramp.
        allowed = _MAX_NOISE_GROWTH * ramp.noise + _NOISE_SLACK * abs(ramp.after - ramp.before)
        if longer is None or longer.noise > allowed:
            break
        ramp, fitted = longer, min(horizon, len(values))
    return ramp, fitted, horizon
