"""One number first, then the names that pull it down."""

from grafana_foundation_sdk.models.dashboard import Dashboard

from grafana.source import drilldown
from grafana.source.dashboard import APP, IN_WINDOW, app_variable, link, make_dashboard, window_variable
from grafana.source.panels import APDEX, SECONDS, Column, Scale, figure, graph, table
from grafana.source.timings import WHOLE_WAIT, columns, distribution, headline
from rumline_aggregator.exporter.promql import Timings, once

UID = "rumline-overview"
_BUDGET_LABELS = ("metric", "filter", "budget")


def _of_budgets(figure_name: str) -> str:
    return once(f"rumline_budget_{figure_name}{{{APP}}}", *_BUDGET_LABELS)


def overview() -> Dashboard:
    app = Timings("app", IN_WINDOW)
    names = Timings("name", IN_WINDOW, by=("name", "kind"))
    kinds = Timings("kind", IN_WINDOW, by=("kind",))
    target = f"max(rumline_app_apdex_target_ratio{{{APP}}})"
    cost = f"(1 - {names.score()}) * {names.events()} / scalar({app.events()})"
    chosen = {"app": "app", "window": "window"}
    return make_dashboard(
        UID,
        "Overview",
        "How fast an app is for its users, and which pages and transitions hold it back.",
        [app_variable(), window_variable()],
        [
            *headline(app),
            figure("Whole wait", f"APDEX as users feel it. {WHOLE_WAIT}", app.full_score(), APDEX),
            graph(
                "APDEX over time",
                "A gap means that there were no events, or that the store could not be read.",
                {"APDEX": app.score(), "whole wait": app.full_score(), "target": target},
                APDEX,
                width=24,
                colours={"APDEX": "text", "whole wait": "blue", "target": "purple"},
            ),
            table(
                "Names, worst first",
                "Cost is how much the app's APDEX would rise if every event of this name were satisfied. "
                "Click a name for its stages.",
                ["name", "kind"],
                [
                    Column("Cost", cost, Scale("none", 3)),
                    *columns(names),
                    Column("T", names.each("apdex_threshold_seconds"), SECONDS),
                ],
                link=link(
                    "Drill down",
                    drilldown.UID,
                    **chosen,
                    name="__data.fields.name",
                    kind="__data.fields.kind",
                ),
            ),
            graph(
                "APDEX by kind",
                "Loads, transitions and interactions, each against its own T.",
                {"{{kind}}": kinds.score()},
                APDEX,
            ).height(9),
            table("Each kind", "Busiest first.", ["kind"], columns(kinds), width=12, sort_by="Events"),
            table(
                "Budgets",
                "Each budget, in its own unit. Broken is 1 or 0, and empty while that is not known.",
                list(_BUDGET_LABELS),
                [
                    Column("Broken", _of_budgets("broken"), Scale("none", 0, "green", ((1, "red"),))),
                    Column("Value", _of_budgets("value"), Scale("none")),
                    Column("Limit", _of_budgets("limit"), Scale("none")),
                ],
            ).no_value("No budgets"),
            *distribution(app),
            table(
                "All apps",
                "Click an app to show it above.",
                ["app"],
                columns(Timings("app", 'window="$window"', by=("app",))),
                descending=False,
                link=link("Show this app", UID, app="__data.fields.app", window="window"),
            ),
        ],
    )
