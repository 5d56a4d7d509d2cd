"""Web vitals at Google's thresholds: for the app, then by page, device and release."""

from grafana_foundation_sdk.builders import table as tables
from grafana_foundation_sdk.models.dashboard import Dashboard

from grafana.source.dashboard import IN_WINDOW, app_variable, make_dashboard, variable
from grafana.source.panels import SAMPLE, SHARE, Column, Scale, figure, graph, table
from rumline_aggregator.exporter.promql import once
from rumline_core.model.vitals import CORE_VITALS, MILLION, RATINGS, VITALS, Vital

_COLOURS = dict(zip(RATINGS, ("green", "orange", "red"), strict=True))
_SERIES = "rumline_app_vital_samples"


def vitals() -> Dashboard:
    core = [VITALS[metric] for metric in CORE_VITALS]
    window = variable("window", "Window", _SERIES, first="1h")
    return make_dashboard(
        "rumline-vitals",
        "Web vitals",
        "LCP, INP, CLS, FCP and TTFB at the 75th percentile, with Google's thresholds.",
        [
            app_variable(_SERIES),
            window.description("Each point covers the vitals of this much time before it."),
        ],
        [
            *(figure(f"{v.metric} p75", f"{v.title}.", _p75("app", v), _scale(v)) for v in VITALS.values()),
            figure("Samples", "Of the vital that has the most.", once(f"{_SERIES}{{{IN_WINDOW}}}"), SAMPLE),
            *(
                graph(
                    f"{vital.metric} by device",
                    "The 75th percentile. A gap means that there were no samples.",
                    {"{{device}}": _p75("device", vital, "device")},
                    _scale(vital),
                    width=8 if vital in core else 12,
                )
                for vital in VITALS.values()
            ),
            *(
                graph(
                    f"{vital.metric} ratings",
                    "The p75 is good while at least three quarters of the samples are.",
                    {"{{rating}}": once(_series("app", "rating_ratio", vital), "rating")},
                    SHARE,
                    width=8 if vital in core else 12,
                    stacked=True,
                    colours=_COLOURS,
                ).max(1)
                for vital in VITALS.values()
            ),
            _table("Pages", "name"),
            _table("Devices", "device"),
            _table("Releases", "release"),
        ],
    )


def _table(title: str, label: str) -> tables.Panel:
    columns = [Column("Samples", once(f"{_stem(label)}_samples{{{IN_WINDOW}}}", label), SAMPLE)]
    for vital in VITALS.values():
        columns.append(Column(f"{vital.metric} p75", _p75(label, vital, label), _scale(vital)))
        if vital.metric in CORE_VITALS:
            good = once(_series(label, "rating_ratio", vital, 'rating="good"'), label)
            columns.append(Column(f"{vital.metric} good", good, SHARE))
    return table(title, "Busiest first. Samples are those of the vital that has the most.", [label], columns)


def _p75(level: str, vital: Vital, *by: str) -> str:
    return once(_series(level, "p75_seconds" if vital.unit else "p75_score", vital), *by)


def _series(level: str, suffix: str, vital: Vital, *more: str) -> str:
    matchers = ", ".join([IN_WINDOW, f'metric="{vital.metric}"', *more])
    return f"{_stem(level)}_{suffix}{{{matchers}}}"


def _stem(level: str) -> str:
    return "rumline_vital" if level == "name" else f"rumline_{level}_vital"


def _scale(vital: Vital) -> Scale:
    # Grafana's colour begins at its step, but a value on a threshold still has the better rating.
    good, poor = ((vital.to_millionths(edge) + 1) / MILLION for edge in (vital.good_upto, vital.poor_above))
    steps = ((good, _COLOURS["needs_improvement"]), (poor, _COLOURS["poor"]))
    return Scale("s" if vital.unit else "none", None if vital.unit else 3, _COLOURS["good"], steps)
