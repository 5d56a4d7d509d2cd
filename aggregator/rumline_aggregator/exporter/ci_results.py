"""The gauges of the latest CI result of each app, tool and suite."""

from collections.abc import Mapping

from rumline_aggregator.context import Context
from rumline_aggregator.exporter.gauges import Gauges
from rumline_core.ci_results import VERDICTS, CiResult, FigureKind
from rumline_core.clock import DAY_MS, HOUR_MS
from rumline_core.store.ci_results import read_results

# A suite that has pushed nothing for this long is taken to be retired.
CURRENT_MS = 30 * DAY_MS
MAX_SUITES = 100
MAX_FIGURES = 20

# The start of the name, its unit, and what it is.
_FIGURES: Mapping[FigureKind, tuple[str, str, str]] = {
    "gate_change": ("ci_gate_change", "ratio", "how much slower the head was than the base"),
    "lighthouse_score": ("ci_lighthouse_score", "points", "the Lighthouse score, 0 to 100"),
    "lighthouse_difference": ("ci_lighthouse_difference", "points", "the Lighthouse score, head minus base"),
    "build_score": ("ci_build_score", "ratio", "the build score, 0 to 1, lower being better"),
}


def add_ci_results(gauges: Gauges, context: Context, now_ms: int) -> None:
    # The hour is for a result taken by another aggregator, whose clock is ahead.
    for stored in read_results(context.store, now_ms - CURRENT_MS, now_ms + HOUR_MS, MAX_SUITES, latest=True):
        result = stored.result
        labels = {"app": result.app, "tool": result.tool, "suite": result.suite}
        time_s = stored.received_ms / 1000
        gauges.add("ci_result_timestamp_seconds", "When the latest CI result arrived.", labels, time_s)
        for verdict in VERDICTS if result.verdict else ():
            gauges.add(
                "ci_verdict",
                "1 for the verdict of the latest CI result, 0 for the others.",
                labels | {"verdict": verdict},
                int(verdict == result.verdict),
            )
        description = "Confirmed regressions in the CI history that have not been made good."
        gauges.add("ci_open_regressions", description, labels, result.open_regressions)
        _add_figures(gauges, result)


def _add_figures(gauges: Gauges, result: CiResult) -> None:
    # Prometheus refuses a series that comes twice.
    distinct = {(figure.kind, figure.subject): figure for figure in result.figures}
    for figure in list(distinct.values())[:MAX_FIGURES]:
        stem, unit, meaning = _FIGURES[figure.kind]
        labels = {"app": result.app, "tool": result.tool, "suite": result.suite, "subject": figure.subject}
        gauges.add(f"{stem}_{unit}", f"Latest estimate of {meaning}.", labels, figure.value)
        gauges.add(f"{stem}_low_{unit}", f"Lower bound of {meaning}.", labels, figure.low)
        gauges.add(f"{stem}_high_{unit}", f"Upper bound of {meaning}.", labels, figure.high)
