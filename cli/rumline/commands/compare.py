"""`rumline compare`"""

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
    Since,
    Until,
    Url,
)
from rumline.commands.outputs import Html, Markdown, Outputs
from rumline_core.errors import ExitCode
from rumline_core.verdicts import EXIT_CODES


def compare(
    base: Annotated[str, typer.Option(metavar="RELEASE", help="The release to compare against.")],
    head: Annotated[str, typer.Option(metavar="RELEASE", help="The release to judge.")],
    app: Annotated[str | None, typer.Option(help="The app. [default: the only one]")] = None,
    tolerance: Annotated[
        str | None, typer.Option(metavar="SHARE", help="The slowdown allowed, as 8% or 0.08. [default: 8%]")
    ] = None,
    checks: Annotated[
        str | None,
        typer.Option(
            metavar="LIST", help="Some of typical, p95, errors, network, LCP, INP and CLS. [default: all]"
        ),
    ] = None,
    name: Name = None,
    kind: Kind = None,
    browser: Browser = None,
    device: Device = None,
    country: Country = None,
    window: Annotated[
        str | None,
        typer.Option(
            metavar="SPAN", help="How far back to look, such as 30m. [default: each release's life]"
        ),
    ] = None,
    since: Since = None,
    until: Until = None,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
    markdown: Markdown = None,
    html: Html = None,
) -> None:
    """Judge a release against another, and name the stages that slowed it down.

    Exits with 0 for pass, 1 for fail, 3 for inconclusive and 4 when nothing could be measured.
    """
    from rumline.reports.comparison import comparison_report
    from rumline.reports.fetching import only_app
    from rumline_core.admin_client import AdminClient

    outputs = Outputs(as_json, markdown, html=html)
    outputs.check()
    client = AdminClient(url)
    document = client.get(
        "/api/compare",
        app=only_app(client) if app is None else app,
        base=base,
        head=head,
        tolerance=tolerance,
        checks=checks,
        name=name,
        kind=kind,
        browser=browser,
        device=device,
        country=country,
        window=window,
        **{"from": since, "to": until},
    )
    outputs.deliver(document, comparison_report(document))
    raise typer.Exit(EXIT_CODES.get(document["verdict"], ExitCode.NOT_MEASURED))
