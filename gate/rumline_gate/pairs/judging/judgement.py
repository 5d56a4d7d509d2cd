"""The verdict on paired samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from rumline_core.errors import InputError
from rumline_core.text import quoted
from rumline_gate.stats.samples import as_samples
from rumline_gate.stats.sequential import MAX_PAIRS, MIN_PAIRS, InterimTest, Pairs, follow_rule

DEFAULT_TOLERANCE = 0.08
DEFAULT_MAX_PAIRS = 100

Verdict = Literal["pass", "fail", "inconclusive"]


@dataclass(frozen=True)
class Interval:
    pairs: int
    change: float
    low: float
    high: float


@dataclass(frozen=True)
class Judgement:
    """`change`, `low` and `high` are fractions of the base: 0.08 means 8% more."""

    verdict: Verdict
    pairs_used: int
    change: float
    low: float
    high: float
    tail_warning: bool  # the head has more very slow samples than chance explains
    slow_heads: int
    slow_bases: int
    looks: tuple[Interval, ...]  # the interval at each test, up to the last


def judge_pairs(
    base: ArrayLike,
    head: ArrayLike,
    tolerance: float = DEFAULT_TOLERANCE,
    *,
    max_pairs: int = DEFAULT_MAX_PAIRS,
    higher_is_better: bool = False,
) -> Judgement:
    """Is `head` slower than `base` by more than the tolerance? With `higher_is_better`: is it lower?

    Item i of each is one pair, measured back to back. Pairs are taken in order until the answer is
    clear. Fewer than 10 are always inconclusive. Raises ValueError unless the samples are finite,
    positive and equally many.
    """
    # An 8 meant as a percentage would make a gate that never fails.
    if not isinstance(tolerance, Real) or not 0 <= float(tolerance) <= 1:
        raise InputError(f"tolerance must be a fraction from 0 to 1, such as 0.08, not {quoted(tolerance)}")
    if not isinstance(max_pairs, Integral) or not MIN_PAIRS <= max_pairs <= MAX_PAIRS:
        raise InputError(f"max_pairs must be from {MIN_PAIRS} to {MAX_PAIRS}, not {quoted(max_pairs)}")
    pairs = Pairs(
        as_samples(base, "base"),
        as_samples(head, "head"),
        float(tolerance),
        higher_is_better=bool(higher_is_better),
    )
    if fault := sample_fault(pairs):
        raise InputError(fault[1])
    judgements, _ = judge_together([pairs], int(max_pairs))
    return judgements[0]


def judge_together(metrics: Sequence[Pairs], max_pairs: int) -> tuple[list[Judgement], bool]:
    """A judgement for each metric, and whether the rule has stopped or would take more pairs."""
    course = follow_rule(metrics, max_pairs)
    return [judgement_of(tests) for tests in zip(*course.tests, strict=True)], bool(course.clear)


def judgement_of(tests: Sequence[InterimTest]) -> Judgement:
    # A metric with fewer pairs than the others repeats its last test.
    intervals = {
        test.pairs: Interval(test.pairs, *map(float, (test.change, test.low, test.high))) for test in tests
    }
    last = tests[-1]
    return Judgement(
        verdict="fail" if last.fails else "pass" if last.passes else "inconclusive",
        pairs_used=last.pairs,
        change=float(last.change),
        low=float(last.low),
        high=float(last.high),
        tail_warning=bool(last.tail_slower),
        slow_heads=int(last.slow_heads),
        slow_bases=int(last.slow_bases),
        looks=tuple(intervals.values()),
    )


def sample_fault(pairs: Pairs) -> tuple[str, str] | None:
    """The code and the reason, if these samples cannot be judged."""
    if len(pairs.base) != len(pairs.head):
        return "missing-samples", f"base has {len(pairs.base)} samples and head has {len(pairs.head)}"
    if not len(pairs.base):
        return "missing-samples", "there are no samples"
    for side, samples in (("base", pairs.base), ("head", pairs.head)):
        faults = (
            ("missing-samples", np.isnan(samples), "missing"),
            ("not-finite", np.isinf(samples), "not finite"),
            ("not-positive", samples < 0 if pairs.absolute else samples <= 0, "not positive"),
        )
        for code, wrong, words in faults:
            if wrong.any():
                at = int(wrong.argmax())
                value = "" if np.isnan(samples[at]) else f" ({samples[at]:g})"
                return code, f"the {side} sample of pair {at + 1} is {words}{value}"
    return None
