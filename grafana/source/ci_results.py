"""What CI tools pushed, beside the app's real-user score."""

from grafana_foundation_sdk.models.dashboard import Dashboard

from grafana.source.dashboard import APP, app_variable, make_dashboard
from grafana.source.panels import APDEX, COUNT, SHARE, Column, Scale, figure, graph, table
from rumline_aggregator.exporter.promql import Timings, once

_ARRIVAL = "rumline_ci_result_timestamp_seconds"
_BAD_IF_ANY = Scale("locale", 0, "green", ((1, "red"),))
_AGO = Scale("dateTimeFromNow")
_POINTS = Scale("none", 1)
_BUILD_SCORE = Scale("none", 3, highest=1)


def ci_results() -> Dashboard:
    verdicts = once(f"rumline_ci_verdict{{{APP}}}", "tool", "suite", "verdict")
    arrival_ms = f"1000 * {once(f'{_ARRIVAL}{{{APP}}}', 'tool', 'suite')}"
    still_open = once(f"rumline_ci_open_regressions{{{APP}}}", "suite")
    failing = once(f'rumline_ci_verdict{{{APP}, verdict=~"fail|not-measured"}}', "tool", "suite")
    return make_dashboard(
        "rumline-ci",
        "CI results",
        "The latest result of each tool and suite that pushes. Pull requests are left out.",
        [app_variable(_ARRIVAL)],
        [
            figure(
                "Failing",
                "Suites whose latest verdict is fail or not measured.",
                f"sum({failing})",
                _BAD_IF_ANY,
                width=8,
            ),
            figure(
                "Open regressions",
                "Found by `rumline changes`, and not undone since.",
                f"sum({still_open})",
                _BAD_IF_ANY,
                width=8,
            ),
            figure("Latest result", "When a tool last pushed.", f"max({arrival_ms})", _AGO, width=8),
            table(
                "Verdicts",
                "The built-in page's CI view has the reasons and the commits.",
                ["tool", "suite", "verdict"],
                [
                    Column(
                        "Pushed", f"({verdicts} == 1) * on (tool, suite) group_left () ({arrival_ms})", _AGO
                    )
                ],
                width=12,
            ),
            table(
                "Pair gate",
                "How much slower the head was than the base, with the interval.",
                ["suite", "subject"],
                [
                    Column(title, _each(f"gate_change{bound}_ratio"), SHARE)
                    for title, bound in (("Change", ""), ("From", "_low"), ("To", "_high"))
                ],
                width=12,
            ),
            graph(
                "Real users' APDEX",
                "Over 1h. It is empty for results pushed with no --push-app.",
                {"APDEX": Timings("app", f'{APP}, window="1h"').score()},
                APDEX,
            ),
            graph(
                "Build score",
                "Lower is faster; the reference is 0.5.",
                _lines("build_score_ratio"),
                _BUILD_SCORE,
            ),
            graph(
                "Pair gate over time",
                "Above zero is slower than the base.",
                _lines("gate_change_ratio"),
                SHARE,
            ),
            graph("Open regressions over time", "Of each suite.", {"{{suite}}": still_open}, COUNT),
            graph(
                "Lighthouse score",
                "Of the head, where two were compared.",
                _lines("lighthouse_score_points"),
                _POINTS,
            ).max(100),
            graph(
                "Lighthouse difference",
                "Head minus base; below zero is a loss.",
                _lines("lighthouse_difference_points"),
                _POINTS,
            ),
        ],
        since="now-14d",
    )


def _each(metric: str) -> str:
    return once(f"rumline_ci_{metric}{{{APP}}}", "suite", "subject")


def _lines(metric: str) -> dict[str, str]:
    return {"{{suite}}: {{subject}}": _each(metric)}
