"""What all dashboards share: the data source, variables, markers and links."""

from collections.abc import Sequence

from grafana_foundation_sdk.builders import dashboard
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.common import DataSourceRef

DATASOURCE = DataSourceRef(type_val="prometheus", uid="${datasource}")
TAG = "rumline"

# With `=`, never `=~`: a name such as /a.b or (other) is not a pattern.
APP = 'app="$app"'
IN_WINDOW = f'{APP}, window="$window"'


def variable(name: str, title: str, series: str, first: str | None = None) -> dashboard.QueryVariable:
    """One value of the label `name` among `series`."""
    query = f"label_values({series}, {name})"
    choice = (
        dashboard.QueryVariable(name)
        .label(title)
        .datasource(DATASOURCE)
        .query(query)
        .refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(model.VariableSort.ALPHABETICAL_ASC)
    )
    return choice.current(model.VariableOption(text=first, value=first)) if first else choice


def app_variable(series: str = "rumline_app_apdex_target_ratio") -> dashboard.QueryVariable:
    return variable("app", "App", series)


def window_variable(series: str = "rumline_events") -> dashboard.QueryVariable:
    return variable("window", "Window", series, first="5m").description(
        "Each point covers the events of this much time before it."
    )


def link(title: str, uid: str, **values: str) -> dashboard.DashboardLink:
    """To another dashboard, in the same time range. `values` says where each of its variables comes from."""
    sources = {"datasource": "datasource", **values}
    parameters = "&".join(f"var-{name}=${{{source}:percentencode}}" for name, source in sources.items())
    return dashboard.DashboardLink(title).url(f"/d/{uid}?${{__url_time_range}}&{parameters}")


def make_dashboard(
    uid: str,
    title: str,
    description: str,
    variables: Sequence[Builder[model.VariableModel]],
    panels: Sequence[Builder[model.Panel] | str],
    *,
    releases: bool = True,
    since: str = "now-6h",
) -> model.Dashboard:
    """Panels fill lines 24 wide, and a string among them is a heading. `releases` needs the app variable."""
    others = (
        dashboard.DashboardLink("Rumline")
        .type(model.DashboardLinkType.DASHBOARDS)
        .tags([TAG])
        .include_vars(True)
        .keep_time(True)
    )
    builder = (
        dashboard.Dashboard(f"Rumline / {title}")
        .uid(uid)
        .description(description)
        .tags([TAG])
        .time(since, "now")
        .refresh("30s")
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
        .link(others)
        .with_variable(dashboard.DatasourceVariable("datasource").label("Data source").type("prometheus"))
    )
    for choice in variables:
        builder.with_variable(choice)
    if releases:
        builder.annotation(_release_markers()).annotation(_incident_markers())
    for panel in panels:
        if isinstance(panel, str):
            builder.with_row(dashboard.Row(panel))
        else:
            builder.with_panel(panel)
    return _finished(builder.build())


def _finished(built: model.Dashboard) -> model.Dashboard:
    for number, placed in enumerate(built.panels or (), start=1):
        placed.id_val = number
    # The SDK gives every variable these, but Grafana's schema has them for interval variables only.
    for made in built.templating.list_val or ():
        made.auto = made.auto_min = made.auto_count = None
    # It would also tuck these away in a menu.
    for shown in built.links or ():
        shown.placement = None  # type: ignore[assignment]
    for marker in built.annotations.list_val or ():
        marker.placement = None  # type: ignore[assignment]
    return built


def _release_markers() -> dashboard.AnnotationQuery:
    return (
        dashboard.AnnotationQuery()
        .name("Releases")
        .datasource(DATASOURCE)
        .icon_color("purple")
        .expr(f"1000 * min by (release) (rumline_release_first_seen_timestamp_seconds{{{APP}}})")
        .use_value_for_time(True)
        .title_format("Release {{release}}")
        .text_format("Its first event")
    )


def _incident_markers() -> dashboard.AnnotationQuery:
    """Grafana shades the time in which a series is above zero."""
    started = f"rumline_incident_started_timestamp_seconds{{{APP}}}"
    return (
        dashboard.AnnotationQuery()
        .name("Incidents")
        .datasource(DATASOURCE)
        .icon_color("red")
        .expr(f"max by (incident, measure, audience, stage) ({started})")
        .use_value_for_time(False)
        .title_format("Incident: {{measure}} got worse")
        .text_format("{{audience}} {{stage}}")
    )
