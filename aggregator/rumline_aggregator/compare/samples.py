"""The events that are compared."""

from collections.abc import Mapping
from dataclasses import dataclass

from rumline_aggregator.analysis.strata import Floats, Integers


@dataclass(frozen=True)
class Sample:
    """One release's events of one name. A stratum is a number for an audience."""

    events: int  # that it stands for; more than it holds when they were sampled
    strata: Integers
    total_ms: Floats
    outcomes: Integers  # places in OUTCOMES
    stage_sums_ms: Mapping[str, tuple[Integers, Floats]]  # strata, and the time of their ok events in it
    visits: Integers  # ids, the same under every name


@dataclass(frozen=True)
class NameSamples:
    kind: str
    name: str
    t_ms: float
    strata: int  # how many there are, over both sides
    base: Sample
    head: Sample
