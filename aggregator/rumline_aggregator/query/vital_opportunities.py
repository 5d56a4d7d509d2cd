"""Which pages, elements and phases stand between an app and a pass of the Core Web Vitals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rumline_aggregator.query.attribution import TargetFigures, read_phases, read_targets
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.results import Summary, VitalFigures
from rumline_core.model.dimensions import OTHER
from rumline_core.model.vitals import CORE_VITALS, DEVICE_TITLES, JUDGED_DEVICES, PERCENTILE, VITALS
from rumline_core.reports.numbers import percent

_TARGETS_EACH = 2
# By the longest phase. CLS has none.
_ADVICE = {
    "ttfb": "The document comes late: look at the server, redirects and caching.",
    "load_delay": "The image is requested late: put it in the HTML or preload it, and do not lazy-load it.",
    "load_duration": "The image takes long to download: make it smaller, or serve it from nearer.",
    "render_delay": "It is drawn late: cut the styles and scripts that block rendering.",
    "input_delay": "Other work holds up the handler: break up long tasks.",
    "processing": "The event handlers are slow: do less in them before the next paint.",
    "presentation": "The next frame is slow: change less of the DOM, and avoid forced layout.",
    "CLS": "Content moves after it is drawn: reserve room for images, ads and late content.",
}


@dataclass(frozen=True)
class DeviceVerdict:
    device: str
    vitals: Mapping[str, VitalFigures]  # the core ones that have samples

    @property
    def passed(self) -> bool | None:
        """As Google judges: INP may be missing, since not every page is clicked. None if LCP or CLS is."""
        if any(figures.rating != "good" for figures in self.vitals.values()):
            return False
        return True if {"LCP", "CLS"} <= self.vitals.keys() else None


@dataclass(frozen=True)
class VitalOpportunity:
    """One vital of one page on one device. The targets and the phase are of its samples that are not good."""

    device: str
    name: str
    metric: str
    figures: VitalFigures
    of_device: VitalFigures  # on all pages
    targets: Sequence[TargetFigures] = ()
    phase: str | None = None
    phase_ms: float | None = None

    @property
    def not_good(self) -> int:
        return self.figures.count - self.figures.counts["good"]

    @property
    def fails_device(self) -> bool:
        return self.device in JUDGED_DEVICES and self.of_device.rating != "good"

    @property
    def good_share(self) -> float:
        return self.of_device.shares["good"]

    @property
    def good_share_after(self) -> float:
        return min(1, self.good_share + self.not_good / self.of_device.count)

    @property
    def advice(self) -> str | None:
        return _ADVICE.get(self.phase or self.metric)

    @property
    def text(self) -> str:
        ending = ""
        if self.fails_device:
            passes = self.good_share_after >= PERCENTILE / 100
            ending = (
                f", which is enough to pass on {self.metric}" if passes else f"; a pass needs {PERCENTILE}%"
            )
        return (
            f"Fixing {self.metric} on {self.name} would lift the share of good visits on "
            f"{DEVICE_TITLES[self.device]} from {percent(self.good_share, 1)} to "
            f"{percent(self.good_share_after, 1)}{ending}."
        )


@dataclass(frozen=True)
class VitalOpportunities:
    summary: Summary[VitalOpportunity]
    verdicts: Sequence[DeviceVerdict]
    more: int  # that the limit left out


def read_vital_opportunities(engine: Engine, query: Query, limit: int = 8) -> VitalOpportunities:
    """First what fails a device, then pages that fall short by themselves; the most bad samples first."""
    found = engine.vitals(replace(query, limits={}, keep_worst=True), [("device",), ("device", "name")])
    devices = {
        group.key["device"]: {
            metric: group.vitals[metric] for metric in CORE_VITALS if metric in group.vitals
        }
        for group in found.by("device")
    }
    candidates = (
        VitalOpportunity(device, group.key["name"], metric, group.vitals[metric], of_device)
        for group in found.by("device", "name")
        for device in [group.key["device"]]
        for metric, of_device in devices.get(device, {}).items()
        if metric in group.vitals and group.key["name"] != OTHER
    )
    ranked = sorted(
        (one for one in candidates if one.not_good and (one.fails_device or one.figures.rating != "good")),
        key=lambda one: (not one.fails_device, -one.not_good, one.name),
    )
    listed = _with_causes(engine, query, ranked[:limit])
    judged = [device for device in JUDGED_DEVICES if device in query.filters.get("device", JUDGED_DEVICES)]
    return VitalOpportunities(
        Summary(found.query, listed, found.approximate, found.notes, found.sampled),
        [DeviceVerdict(device, devices.get(device, {})) for device in judged],
        len(ranked) - len(listed),
    )


def _with_causes(engine: Engine, query: Query, listed: Sequence[VitalOpportunity]) -> list[VitalOpportunity]:
    targets: dict[tuple[str, ...], list[TargetFigures]] = {}
    phases: dict[tuple[str, ...], Mapping[str, float]] = {}
    for metric in {one.metric for one in listed}:
        names = tuple({one.name for one in listed if one.metric == metric})
        pages, vital = query.where(name=names).by("device", "name"), VITALS[metric]
        for target in read_targets(
            engine, pages, vital=vital, only_not_good=True, limit=_TARGETS_EACH
        ).groups:
            if target.target != OTHER:
                targets.setdefault((metric, *target.key.values()), []).append(target)
        for group in read_phases(engine, pages, vital, only_not_good=True).groups:
            phases[metric, *group.key.values()] = group.phases_ms
    explained = []
    for one in listed:
        key = one.metric, one.device, one.name
        phase, phase_ms = _longest_phase(phases.get(key, {}))
        explained.append(replace(one, targets=targets.get(key, ()), phase=phase, phase_ms=phase_ms))
    return explained


def _longest_phase(phases_ms: Mapping[str, float]) -> tuple[str | None, float | None]:
    """A TTFB that is good by its own threshold is not the thing to fix."""
    blamable = [pair for pair in phases_ms.items() if pair[0] != "ttfb" or pair[1] > VITALS["TTFB"].good_upto]
    return max(blamable, key=lambda pair: pair[1], default=(None, None))
