"""`rumline report`"""

from typing import Annotated

import typer

from rumline.commands.options import (
    DEFAULT_URL,
    AsJson,
    Browser,
    Country,
    Device,
    Kind,
    Name,
    Release,
    Since,
    Until,
    Url,
    Window,
)
from rumline.terminal import print_json


def report(
    app: Annotated[str | None, typer.Option(help="The app. [default: the only one]")] = None,
    name: Name = None,
    kind: Kind = None,
    release: Release = None,
    browser: Browser = None,
    device: Device = None,
    country: Country = None,
    window: Window = None,
    since: Since = None,
    until: Until = None,
    by: Annotated[
        str, typer.Option(help="A row for each name, kind, release, browser, device or country.")
    ] = "name",
    t_ms: Annotated[float | None, typer.Option("--t", metavar="MS", help="Score with this T.")] = None,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Show APDEX, percentiles and stages, worst first."""
    from rumline.client import AdminClient
    from rumline.report.live import read_report
    from rumline.report.tables import print_report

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
        "t": t_ms,
    }
    document = read_report(AdminClient(url), question, by)
    if as_json:
        print_json(document)
    else:
        print_report(document)
