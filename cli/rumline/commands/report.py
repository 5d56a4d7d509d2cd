"""`rumline report`"""

from typing import Annotated

import typer

from rumline.commands.options import (
    DEFAULT_URL,
    App,
    AsJson,
    Browser,
    Country,
    Device,
    Filters,
    Kind,
    Name,
    Release,
    Since,
    Until,
    Url,
    Window,
    selection,
)
from rumline.commands.outputs import Html, Markdown, Outputs


def report(
    app: App = None,
    name: Name = None,
    kind: Kind = None,
    release: Release = None,
    browser: Browser = None,
    device: Device = None,
    country: Country = None,
    filters: Filters = None,
    window: Window = None,
    since: Since = None,
    until: Until = None,
    by: Annotated[
        str, typer.Option(help="A row for each value of these dimensions, such as os or country,tag.plan.")
    ] = "name",
    t_ms: Annotated[float | None, typer.Option("--t", metavar="MS", help="Score with this T.")] = None,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
    markdown: Markdown = None,
    html: Html = None,
) -> None:
    """Show APDEX, percentiles, stages, what to fix first and what users waited for, worst first."""
    from rumline.reports.fetching import read_report
    from rumline.reports.summary import summary_report
    from rumline_core.admin_client import AdminClient

    outputs = Outputs(as_json, markdown, html=html)
    outputs.check()
    audience = {"browser": browser, "device": device, "country": country}
    question = selection(
        filters, window, since, until, app=app, name=name, kind=kind, release=release, **audience
    )
    answer = read_report(AdminClient(url), question, by, t_ms)
    outputs.deliver(answer.as_json(), summary_report(answer))
