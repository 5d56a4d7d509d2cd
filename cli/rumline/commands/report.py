"""`rumline report`"""

from typing import Annotated

import typer

from rumline.commands.options import (
    DEFAULT_URL,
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
    with_filters,
)
from rumline.commands.outputs import Html, Markdown, Outputs


def report(
    app: Annotated[str | None, typer.Option(help="The app. [default: the only one]")] = None,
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
    question = {
        "app": app,
        "name": name,
        "kind": kind,
        "release": release,
        "browser": browser,
        "device": device,
        "country": country,
        "window": window,
        "from": since,
        "to": until,
    }
    answer = read_report(AdminClient(url), with_filters(question, filters), by, t_ms)
    outputs.deliver(answer.as_json(), summary_report(answer))
