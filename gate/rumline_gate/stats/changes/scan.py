"""The forward-only scan.

Every decision reads only the points before a horizon that earlier decisions fixed, and windows end on a
grid that does not depend on the series' length. So a candidate whose horizon lies within the series is the
same in every longer series. Windows have a greatest length, which makes the cost linear.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rumline_gate.stats.changes.jumps import Jump, find_jumps, normal_ratio
from rumline_gate.stats.changes.kinds import Difference, compare
from rumline_gate.stats.changes.levels import SETTLING_POINTS, Level, continued
from rumline_gate.stats.changes.ramps import Ramp, fit_ramp
from rumline_gate.stats.changes.splits import MIN_SIDE, STABLE_POINTS, THRESHOLD, Floats, screen
from rumline_gate.stats.changes.steps import LONGEST_WINDOW, SCREEN, LevelStep, best_step, first_split

Window = tuple[int, int]  # (high, low), so that windows sort by their end
WINDOWS = (64, 192, LONGEST_WINDOW)
_TESTS_PER_WINDOW = 8
_TICK = WINDOWS[0] // _TESTS_PER_WINDOW
_LEVELLED_OFF = 16  # points after the end of a ramp
_LONGEST_WAIT = 128
_HISTORY = 160  # the points before a change that describe the old regime
_LONGEST_DRIFT = 384  # a drift that never levels off must still be confirmed
_MAX_BATCH = 2048  # points screened at once; the work is lost if an early window raises an alarm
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
    noise: float = 0.0
    """That of the last stable stretch before it."""


def scan(values: Floats) -> Iterator[tuple[Candidate, Difference]]:
    """The changes of a series with no missing values, in order: its jumps, and what lies between them."""
    jumps = find_jumps(values)
    jump, level, expected = next(jumps, None), None, None
    start = horizon = 0
    while candidate := _next_candidate(values, start, expected, jump):
        low, last = candidate.low, candidate.high - 1  # the new side has at least a point
        old, new = values[low : min(candidate.index, last)], values[min(candidate.end, last) : last + 1]
        ramp = candidate.ramp
        found = Difference("drift", "fitted level", ramp.before, ramp.after) if ramp else compare(old, new)
        difference, level = continued(level, found, old, new, candidate.index - start)
        start, horizon = candidate.end, max(horizon, candidate.horizon)
        # A spread, a tail or a mode shows only in many points. In a few, it is steps that came and went.
        scattered = not difference.moves_level and min(len(old), len(new)) >= STABLE_POINTS
        expected = None if scattered else level  # a run within one of two modes has not left the level
        if difference.moves_level or scattered:
            yield replace(candidate, horizon=horizon, noise=level.stable_noise), difference
        while jump and jump.index <= start:
            jump = next(jumps, None)


def _next_candidate(values: Floats, start: int, level: Level | None, jump: Jump | None) -> Candidate | None:
    """A jump ends the wait of the changes before it: no more points of their regime will come."""
    until_jump = values[: jump.index] if jump else values
    until_jump_is_known = values[: jump.horizon - 1] if jump else values
    if level and (found := level.departure(until_jump_is_known[start:])):
        index, high = start + found[0], start + found[1]
        evidence = max(THRESHOLD, normal_ratio(values[start:index], values[index:high]))
        return Candidate(start, index, index, high, index, index, evidence, high, high)
    alarm = _first_alarm(until_jump_is_known, start, _suspect_windows(until_jump_is_known, start))
    if alarm:
        candidate = _settle(until_jump_is_known, start, *alarm)
        if not jump or candidate.horizon < jump.horizon:
            return candidate
    if not alarm or alarm[0].high > len(until_jump):
        # Windows that end off the grid, so that news is not late. Without a jump it cannot be final.
        lows = sorted({max(start, len(until_jump) - length) for length in WINDOWS})
        alarm = _first_alarm(until_jump, start, ((len(until_jump), low) for low in lows))
    if alarm:
        return replace(_settle(until_jump, start, *alarm), horizon=jump.horizon if jump else len(values) + 1)
    if not jump:
        return None
    low, index, high = max(jump.low, min(start, jump.index - MIN_SIDE)), jump.index, jump.horizon
    return Candidate(low, index, index, high, index, index, jump.evidence, high, high, is_jump=True)


def _first_alarm(
    values: Floats, start: int, windows: Iterator[Window]
) -> tuple[LevelStep, Ramp | None] | None:
    for high, low in windows:
        step = best_step(values, start, low, high)
        if step and step.evidence >= THRESHOLD:
            return step, None
        # A slope is its own autocorrelation, so the discount swallows it.
        if step and step.ratio >= THRESHOLD:
            ramp = fit_ramp(values, max(start, min(low, high - _HISTORY)), high)
            if ramp and ramp.evidence / _TREND_DISCOUNT >= THRESHOLD:
                return step, ramp
    return None


def _suspect_windows(values: Floats, start: int) -> Iterator[Window]:
    """The windows that are worth testing, in the order in which they end."""
    size, done, batch = len(values), start, WINDOWS[0]
    while done < size:
        until = min(size, done + batch)
        suspects: set[Window] = set()
        for length in WINDOWS:
            every = length // _TESTS_PER_WINDOW
            highs = np.arange((done // every + 1) * every, until + 1, every)
            suspects.update((int(high), start) for high in highs[highs - length <= start])
            if len(highs := highs[highs - length > start]):
                windows = sliding_window_view(values, length)[highs - length]
                passed = screen(windows, first_split(start, start + 1, start + 1 + length)) >= SCREEN
                suspects.update((int(high), int(high) - length) for high in highs[passed])
        yield from sorted(suspects)
        done, batch = until, min(2 * batch, _MAX_BATCH)


def _settle(values: Floats, start: int, alarm: LevelStep, trend: Ramp | None) -> Candidate:
    """Wait for more points, the longer the fainter the change, and then locate it once."""
    delay = alarm.high - alarm.index
    faint_wait = 0 if alarm.is_between_stable_stretches else 3 * (delay - SETTLING_POINTS)
    horizon = alarm.high + min(max(SETTLING_POINTS - delay, faint_wait), _LONGEST_WAIT)
    seen = min(horizon, len(values))
    low = max(start, min(alarm.low, alarm.index - _HISTORY))

    # A second change may have come meanwhile, so the longest window is not always the clearest.
    highs = sorted({alarm.high, (alarm.high + seen) // 2, seen})
    steps = [best_step(values, start, each, high) for each in sorted({low, alarm.low}) for high in highs]
    views = [view for view in steps if view]
    clearest = max(views, key=lambda view: view.evidence)
    # The discount is noisy. Of the views that agree, the one with the most raw evidence locates best.
    agreeing = [v for v in views if v.earliest <= clearest.latest and v.latest >= clearest.earliest]
    step = replace(max(agreeing, key=lambda view: view.ratio), evidence=clearest.evidence)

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
    index, earliest, latest = step.index, step.earliest, step.latest
    return Candidate(step.low, index, index, high, earliest, latest, step.evidence, alarm.high, horizon)


def _follow(values: Floats, low: int, ramp: Ramp, horizon: int) -> tuple[Ramp, int, int]:
    """Extend a ramp until it has levelled off. Also gives how far it was fitted, and the horizon."""
    fitted = min(horizon, len(values))
    while horizon <= len(values):
        length = ramp.end - ramp.index
        if horizon - ramp.end >= max(_LEVELLED_OFF, length // 3) or horizon - ramp.index >= _LONGEST_DRIFT:
            break
        horizon += max(_TICK, length // 8)
        longer = fit_ramp(values, low, min(horizon, len(values)))
        if longer is None:  # something else has happened, such as a revert
            break
        ramp, fitted = longer, min(horizon, len(values))
    return ramp, fitted, horizon
