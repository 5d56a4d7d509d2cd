"""`rumline compare`"""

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
    Since,
    Until,
    Url,
    selection,
)
from rumline.commands.outputs import Html, Markdown, Outputs
from rumline_core.verdicts import EXIT_CODES

Base = Annotated[str, typer.Option(metavar="RELEASE", help="The release to compare against.")]
Head = Annotated[str, typer.Option(metavar="RELEASE", help="The release to judge.")]
Tolerance = Annotated[
    str | None, typer.Option(metavar="SHARE", help="The slowdown allowed, as 8% or 0.08. [default: 8%]")
]
Checks = Annotated[
    str | None,
    typer.Option(
        metavar="LIST",
        help="Some of typical, p95, errors, abandoned, network, LCP, INP and CLS. [default: all]",
    ),
]


def compare(
    base: Base,
    head: Head,
    app: App = None,
    tolerance: Tolerance = None,
    checks: Checks = None,
    name: Name = None,
    kind: Kind = None,
    browser: Browser = None,
    device: Device = None,
    country: Country = None,
    filters: Filters = None,
    window: Annotated[
        str | None,
        typer.Option(
            metavar="SPAN",
            help="How far back to look, such as 30m. [default: the time that they share, or each one's life]",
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
    from rumline.reports.fetching import only_app
    from rumline_core.admin_client import AdminClient

    outputs = Outputs(as_json, markdown, html=html)
    outputs.check()
    client = AdminClient(url)
    question = selection(
        filters, window, since, until, name=name, kind=kind, browser=browser, device=device, country=country
    )
    document = client.get(
        "/api/compare",
        app=only_app(client) if app is None else app,
        base=base,
        head=head,
        tolerance=tolerance,
        checks=checks,
        **question,
    )
    deliver_comparison(outputs, document, "Rumline comparison")


def deliver_comparison(outputs: Outputs, document: object, title: str) -> None:
    """Exits with the verdict's code."""
    from rumline.reports.comparison import comparison_report
    from rumline_aggregator.answers.comparison import Comparison

    answer = Comparison.model_validate(document)
    outputs.deliver(document, comparison_report(answer, title))
    raise typer.Exit(EXIT_CODES[answer.verdict])
