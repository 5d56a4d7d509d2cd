"""The pair gate's stopping rule: paired samples, tested a few times, until the answer is clear.

Pairs lie along the last axis. Leading axes are independent runs, so a simulation takes one call.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rumline_core.distributions import fair_coin_cdf, t_quantile
from rumline_gate.stats.huber import huber

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Counts = NDArray[np.int64]

_TESTS_AT_PAIRS = (10, 12, 20, 30, 40, 60, 80, 100, 150, 200, 300, 400, 600, 800, 1000)
MIN_PAIRS, MAX_PAIRS = _TESTS_AT_PAIRS[0], _TESTS_AT_PAIRS[-1]

# With this chance of error on each side at each test, the eight tests up to 100 pairs give a 95% interval.
_ERROR_PER_TEST, _CALIBRATED_TESTS = 0.0035, 8
_MIN_SCALE = 0.005
_MAX_CLOCK_STEP = 0.1
_ROUNDING = 1e-9

# A pair is lopsided when one side took 1.6 times as long, and that is well outside the noise.
_LOPSIDED_RATIO, _LOPSIDED_SCALES, _LOPSIDED_TOLERANCES = 1.6, 3, 3
_TAIL_ERROR = 0.02
# Slow heads leave a doubt when they are this share of the pairs: beyond the slow bases, or in all.
_DOUBTFUL_EXCESS, _DOUBTFUL_SHARE = 0.05, 0.08
# A fault in one load of five stays unseen in 10 pairs 11% of the time, and in 12 pairs 7%.
_PAIRS_TO_SEE_A_TAIL = 12


@dataclass(frozen=True)
class Pairs:
    """One metric. It is compared by ratios, or with `absolute` by differences in its own unit."""

    base: Floats
    head: Floats
    tolerance: float
    absolute: bool = False
    higher_is_better: bool = False  # the tolerance is then the fall that is allowed


@dataclass(frozen=True)
class InterimTest:
    """What one metric's first `pairs` pairs show. Changes are in the terms of its tolerance."""

    pairs: int
    change: Floats
    low: Floats
    high: Floats
    beyond: Flags  # the whole interval is beyond the tolerance
    passes: Flags
    slow_heads: Counts
    slow_bases: Counts
    tail_slower: Flags

    @property
    def fails(self) -> Flags:
        return self.beyond & (self.pairs >= MIN_PAIRS)

    @property
    def tail_in_doubt(self) -> Flags:
        leans = self.slow_heads - self.slow_bases >= _DOUBTFUL_EXCESS * self.pairs
        many = self.slow_heads >= _DOUBTFUL_SHARE * self.pairs
        return (leans | many | (self.pairs < _PAIRS_TO_SEE_A_TAIL)) & ~self.tail_slower


@dataclass(frozen=True)
class RuleOutcome:
    """The tests made, each for every metric, and how each run ended."""

    tests: Sequence[Sequence[InterimTest]]
    last: Counts  # the index of the test at which the run stopped
    fails: Flags
    passes: Flags
    clear: Flags  # it stopped by the rule, and not for want of pairs


def schedule(max_pairs: int) -> tuple[int, ...]:
    """The numbers of pairs at which the rule tests."""
    return (*(pairs for pairs in _TESTS_AT_PAIRS if pairs < max_pairs), max_pairs)


def follow_rule(metrics: Sequence[Pairs], max_pairs: int) -> RuleOutcome:
    """One failing metric fails the run, and a pass needs them all.

    Pairs that end between two tests get a last test there. It stands in for the next one, so it
    adds no chance of error.
    """
    available = max(metric.base.shape[-1] for metric in metrics)
    runs = metrics[0].base.shape[:-1]
    last = np.zeros(runs, dtype=np.int64)
    fails = passes = clear = np.zeros(runs, dtype=np.bool_)
    taken: list[list[InterimTest]] = []
    for index, pairs in enumerate(schedule(min(max_pairs, available))):
        tests = [interim_test(metric, pairs, max_pairs, among=len(metrics)) for metric in metrics]
        taken.append(tests)
        last = np.where(clear, last, index)
        fails = np.where(clear, fails, np.any([test.fails for test in tests], axis=0))
        passes = np.where(clear, passes, np.all([test.passes for test in tests], axis=0))
        # The estimate ignores a few slow samples by design, so a pass waits until they are explained.
        in_doubt = np.any([test.tail_in_doubt for test in tests], axis=0)
        clear = clear | fails | (passes & ~in_doubt)
        if np.all(clear):
            break
    return RuleOutcome(taken, last, fails, passes, clear)


def interim_test(metric: Pairs, pairs: int, max_pairs: int, *, among: int = 1) -> InterimTest:
    """`among` is the number of metrics that could each raise the alarm; the lower bound allows for it."""
    base, head = metric.base[..., :pairs], metric.head[..., :pairs]
    pairs = base.shape[-1]
    step = np.minimum(_clock_step(base), _clock_step(head))
    # From here on, more is worse.
    sign = -1 if metric.higher_is_better else 1
    if metric.absolute:
        differences = sign * (head - base)
        limit, lopsided = metric.tolerance, _LOPSIDED_TOLERANCES * metric.tolerance
        smallest, largest = metric.tolerance / 16, metric.tolerance
    else:
        differences = sign * (np.log(head) - np.log(base))
        limit = sign * math.log1p(sign * metric.tolerance) if sign * metric.tolerance > -1 else math.inf
        lopsided = math.log(_LOPSIDED_RATIO)
        smallest, largest = _MIN_SCALE, _MAX_CLOCK_STEP
        step = step / np.median(base, axis=-1)
    # Under a coarse clock most differences tie. A scale below one step would clip all the others,
    # and the estimate would stick to a multiple of the step.
    fit = huber(
        differences, min_scale=np.where(np.isfinite(step), np.clip(step, smallest, largest), smallest)
    )

    error = _ERROR_PER_TEST * min(1, _CALIBRATED_TESTS / len(schedule(max_pairs)))
    freedom = np.maximum(fit.unclipped - 1, 1)
    low = fit.location + t_quantile(freedom, error / among) * fit.standard_error
    high = fit.location - t_quantile(freedom, error) * fit.standard_error

    # Unchanged code makes a lopsided pair lean either way alike, so the sign test applies.
    reach = np.maximum(_LOPSIDED_SCALES * fit.scale, lopsided)
    slow_heads = np.sum(differences > (np.maximum(fit.location, 0) + reach)[..., np.newaxis], axis=-1)
    slow_bases = np.sum(differences < (fit.location - reach)[..., np.newaxis], axis=-1)

    with np.errstate(over="ignore"):
        signed = (sign * value for value in (fit.location, *(low, high)[::sign]))
        shown = [value if metric.absolute else np.expm1(value) for value in signed]
    return InterimTest(
        pairs,
        change=shown[0],
        low=shown[1],
        high=shown[2],
        beyond=low > limit + _ROUNDING,
        passes=(high < limit - _ROUNDING) & (pairs >= MIN_PAIRS),
        slow_heads=slow_heads,
        slow_bases=slow_bases,
        tail_slower=fair_coin_cdf(slow_bases, slow_heads + slow_bases) <= _TAIL_ERROR / among,
    )


def _clock_step(samples: Floats) -> Floats:
    """The smallest gap between distinct samples; infinite if all are equal."""
    gaps = np.diff(np.sort(samples, axis=-1), axis=-1)
    distinct = gaps > _ROUNDING * np.abs(samples).min(axis=-1, keepdims=True)
    return np.asarray(np.min(gaps, axis=-1, initial=np.inf, where=distinct))
