"""Taking pairs in counterbalanced order, until the answer is clear or the budget is spent."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from rumline_core.text import quoted
from rumline_gate.pairs.config import GateConfig
from rumline_gate.pairs.judging.judgement import judge_together
from rumline_gate.pairs.judging.verdict import gated_pairs
from rumline_gate.pairs.measuring.harness import Fetched, Sample, Sampler
from rumline_gate.pairs.measuring.interruption import Interruption
from rumline_gate.pairs.metrics import DEFAULT_GATE, TOTAL, gated_keys, matches_any
from rumline_gate.pairs.record import RecordedMetric, Refusal, SideName, Transfer
from rumline_gate.pairs.transfers import summarise
from rumline_gate.stats.sequential import schedule
from rumline_gate.tables.units import parse_unit

_OTHER: dict[SideName, SideName] = {"base": "head", "head": "base"}
_UNLIKE_PAINT_RATIO = 2
_SHOWN_ERRORS = 3
# A head draws far less if it covers under half of the base's pixels, and lacks a line of text or more.
_SPARSE_SHARE, _MIN_LOST_PX = 0.5, 10_000
# Content may vary from load to load, so that must happen a few times, and in a quarter of the pairs.
_MIN_SPARSE_PAIRS, _SPARSE_PAIRS_SHARE = 3, 0.25
_MAX_RETAKES = 2  # in a whole run; more gaps than that are the page's doing


def counterbalanced(seed: int) -> Iterator[SideName]:
    """The side that goes first in each pair: blocks of ABBA or BAAB, which cancel a steady drift."""
    dice = random.Random(seed)
    while True:
        first: SideName = "base" if dice.random() < 0.5 else "head"
        yield from (first, _OTHER[first])


class Pairing:
    """Its fields hold whole pairs at every moment, so a run that breaks off can still be recorded."""

    def __init__(self, config: GateConfig, scenarios: Sequence[str], seed: int) -> None:
        self.order: list[SideName] = []
        self.series: list[RecordedMetric] = []
        self.warnings: list[str] = []
        self._retakes = 0
        self._sparse_pairs: Counter[str] = Counter()
        self._fetched: dict[str, dict[SideName, list[Sequence[Fetched]]]] = {
            scenario: {"base": [], "head": []} for scenario in scenarios
        }
        self._config, self._scenarios, self._seed = config, scenarios, seed

    def take(self, sampler: Sampler, interruption: Interruption, advance: Callable[[int], None]) -> str:
        """Returns why it stopped."""
        protocol = self._config.protocol
        deadline_s = time.monotonic() + protocol.budget_ms / 1000
        self._warm_up(sampler)
        for first in islice(counterbalanced(self._seed), protocol.max_pairs):
            # Only between blocks: half a block is not counterbalanced.
            if self.order and len(self.order) % 2 == 0 and time.monotonic() > deadline_s:
                return "budget"
            interruption.check()
            self._take_pair(sampler, first)
            advance(len(self.order))
            metrics = gated_pairs(
                list(map(self._config.with_step_floor, self.series)), self._config.tolerance
            )
            if (
                len(self.order) in schedule(protocol.max_pairs)
                and judge_together(metrics, protocol.max_pairs)[1]
            ):
                return "clear"
        return "max-pairs"

    def transfers(self) -> list[Transfer]:
        return [one for scenario, samples in self._fetched.items() for one in summarise(scenario, samples)]

    def _take_pair(self, sampler: Sampler, first: SideName) -> None:
        pairs = {scenario: self._take_both(sampler, scenario, first) for scenario in self._scenarios}
        for scenario, pair in pairs.items():
            self._refuse_sparse_head(scenario, pair["base"], pair["head"])
        for one in self.series:
            _refuse_other_unit(one.unit, *pairs[one.scenario].values())
        for one in self.series:
            one.base.append(pairs[one.scenario]["base"].values.get(one.metric))
            one.head.append(pairs[one.scenario]["head"].values.get(one.metric))
        for scenario, pair in pairs.items():
            for side, sample in pair.items():
                self._fetched[scenario][side].append(sample.fetched)
        self.order.append(first)

    def _refuse_sparse_head(self, scenario: str, base: Sample, head: Sample) -> None:
        """An error page with status 200 is fast. A step that waits shows that the right page came."""
        areas_px = {
            "text covers": (base.text_px, head.text_px),
            "text and pictures cover": (base.text_px + base.pictures_px, head.text_px + head.pictures_px),
        }
        for what, (base_px, head_px) in areas_px.items():
            if not head.waits and head_px < min(_SPARSE_SHARE * base_px, base_px - _MIN_LOST_PX):
                self._sparse_pairs[scenario] += 1
                if self._sparse_pairs[scenario] >= max(
                    _MIN_SPARSE_PAIRS, _SPARSE_PAIRS_SHARE * len(self.order)
                ):
                    raise Refusal(
                        "unlike-sides",
                        f"in scenario {quoted(scenario)}, the head draws far less than the base, as an error "
                        f"page would: {what} {head_px:,.0f} px against {base_px:,.0f}; if that is "
                        "intended, add a wait_for step for something that only the right page has",
                    )
                return

    def _take_both(self, sampler: Sampler, scenario: str, first: SideName) -> dict[SideName, Sample]:
        """The snippet drops a measurement when the clock jumps. That must not cost the whole run."""
        expected = [one.metric for one in self.series if one.gated and one.scenario == scenario]
        while True:
            pair = {side: sampler.sample(side, scenario, expected) for side in (first, _OTHER[first])}
            _refuse_missing_code(scenario, pair["base"], pair["head"])
            gaps = [(side, name) for side in pair for name in expected if name not in pair[side].values]
            if not gaps or self._retakes == _MAX_RETAKES:
                return pair
            self._retakes += 1
            side, name = gaps[0]
            self.warnings.append(
                f"Pair {len(self.order) + 1} was taken again: the {side} gave no {scenario}/{name}."
            )

    def _warm_up(self, sampler: Sampler) -> None:
        """One discarded sample a side. It shows which metrics there are, and whether the sides are alike."""
        config = self._config
        patterns = config.gate or DEFAULT_GATE
        warm: dict[str, tuple[Sample, Sample]] = {}
        for scenario in self._scenarios:
            base = sampler.sample("base", scenario, ["lcp"] if matches_any(patterns, scenario, "lcp") else [])
            wanted = [name for name in base.values if matches_any(patterns, scenario, name)]
            head = sampler.sample("head", scenario, wanted)
            self._compare(scenario, base, head)
            warm[scenario] = base, head

        found = [(scenario, metric) for scenario, (base, _) in warm.items() for metric in base.values]
        gated = gated_keys(config.gate, found)
        if not config.gate:
            gated |= {
                (scenario, step)
                for scenario, (base, head) in warm.items()
                for step in base.waits | head.waits
            }
        for scenario, metric in found:
            base, head = warm[scenario]
            unit = parse_unit(base.unit)
            series = RecordedMetric(
                scenario=scenario,
                metric=metric,
                unit=base.unit,
                gated=(scenario, metric) in gated,
                higher_is_better=bool(unit and unit.higher_is_better)
                or matches_any(config.higher_is_better, scenario, metric),
                stage_of=base.stage_of.get(metric),
                absolute_tolerance=config.absolute_tolerance_of(scenario, metric),
            )
            if metric in head.values:
                self.series.append(series)
            elif series.gated:
                hint = (
                    "; if it was renamed or removed, leave it out of `gate`"
                    if metric.startswith(TOTAL)
                    else ""
                )
                raise Refusal("unlike-sides", f"the base reports {series.key} and the head does not{hint}")

    def _compare(self, scenario: str, base: Sample, head: Sample) -> None:
        """A side that is broken does less work, and would look faster."""
        where = f"scenario {quoted(scenario)}"
        _refuse_other_unit(base.unit, head)
        _refuse_missing_code(scenario, base, head)
        for side, sample, other in (("base", base, head), ("head", head, base)):
            errors = sorted(sample.errors - other.errors)[:_SHOWN_ERRORS]
            self.warnings += [f"In {where}, only the {side} {error}." for error in errors]
            if alone := [name for name in sample.values if name not in other.values]:
                self.warnings.append(f"In {where}, only the {side} reports {', '.join(alone)}: not compared.")
        self.warnings += [
            f"In {where}, what {step} waits for is there before its input, so a slowdown may go unseen."
            for step in sorted(base.needless_waits | head.needless_waits)
        ]
        small, large = sorted((base.largest_paint_px, head.largest_paint_px))
        if small and large > _UNLIKE_PAINT_RATIO * small:
            self.warnings.append(
                f"In {where}, LCP may time different things: the largest paint covers "
                f"{base.largest_paint_px:,.0f} px on the base and {head.largest_paint_px:,.0f} on the head."
            )


def _refuse_missing_code(scenario: str, base: Sample, head: Sample) -> None:
    # By their number, as the names of built files differ between builds.
    for side, sample, other in (("base", base, head), ("head", head, base)):
        if len(sample.missing_code) > len(other.missing_code):
            missing = min(sample.missing_code - other.missing_code)
            raise Refusal("unlike-sides", f"in scenario {quoted(scenario)}, only the {side} got {missing}")
    if head.missing_code:
        raise Refusal(
            "missing-code",
            f"in scenario {quoted(scenario)}, both sides got {min(head.missing_code)}, so the app may not "
            "have run; set site.base_path if it is built for a path, or add the file to protocol.block if "
            "the app does not need it",
        )


def _refuse_other_unit(unit: str, *samples: Sample) -> None:
    for sample in samples:
        if sample.unit != unit:
            raise Refusal(
                "unlike-sides", f"one sample is in {quoted(unit)} and another in {quoted(sample.unit)}"
            )
