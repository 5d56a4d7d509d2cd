"""What to fix on the pages whose Core Web Vitals fall short."""

from collections.abc import Sequence
from dataclasses import dataclass

from rumline_aggregator.page.view import PageRequest
from rumline_aggregator.query.attribution import TargetFigures, read_phases, read_targets
from rumline_aggregator.query.results import VitalFigures, VitalGroup
from rumline_core.model.dimensions import OTHER
from rumline_core.model.vitals import CORE_VITALS, VITALS

_MAX_FIXES = 8
_TARGETS_EACH = 2

# By the vital's longest phase. CLS has none.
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
class Fix:
    page: str
    figures: VitalFigures
    targets: Sequence[TargetFigures]
    phase: tuple[str, float] | None  # the longest, with its mean

    @property
    def advice(self) -> str | None:
        return _ADVICE.get(self.phase[0] if self.phase else self.figures.vital.metric)


def read_fixes(page: PageRequest, worst_first: Sequence[VitalGroup]) -> list[Fix]:
    short = [
        (group.key["name"], metric, group.vitals[metric])
        for group in worst_first
        for metric in CORE_VITALS
        if group.key["name"] != OTHER and metric in group.vitals and group.vitals[metric].rating != "good"
    ][:_MAX_FIXES]
    query = page.query.where(name=tuple({name for name, _, _ in short})).by("name")
    metrics = {metric for _, metric, _ in short}
    targets = {
        metric: read_targets(page.engine, query, VITALS[metric], limit=_TARGETS_EACH) for metric in metrics
    }
    phases = {
        (group.key["name"], metric): max(group.phases_ms.items(), key=lambda phase: phase[1], default=None)
        for metric in metrics
        for group in read_phases(page.engine, query, VITALS[metric]).groups
    }
    return [
        Fix(
            name,
            figures,
            [
                found
                for found in targets[metric].groups
                if found.key["name"] == name and found.target != OTHER
            ],
            phases.get((name, metric)),
        )
        for name, metric, figures in short
    ]
