"""`rumline explain`"""

from typing import Annotated

import typer

from rumline.commands.options import DEFAULT_URL, App, AsJson, Filters, Since, Until, Url, Window, selection
from rumline.commands.outputs import Html, Markdown, Outputs
from rumline_core.errors import ExitCode


def explain(
    app: App = None,
    window: Window = None,
    since: Since = None,
    until: Until = None,
    base_from: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Start of the base. [default: as long as the range, at least 1h]"),
    ] = None,
    base_to: Annotated[
        str | None, typer.Option(metavar="TIME", help="End of the base. [default: the range's start]")
    ] = None,
    filters: Filters = None,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
    markdown: Markdown = None,
    html: Html = None,
) -> None:
    """Say what got worse in a range of time, for whom, and in which stage.

    Exits with 0 whatever it finds, and with 4 if there was too little to compare.
    """
    from rumline.reports.explanation import explanation_report
    from rumline.reports.fetching import only_app
    from rumline_aggregator.answers.findings import ExplanationAnswer
    from rumline_core.admin_client import AdminClient

    outputs = Outputs(as_json, markdown, html=html)
    outputs.check()
    question = selection(filters, window, since, until, base_from=base_from, base_to=base_to)
    client = AdminClient(url)
    document = client.get("/api/explain", app=only_app(client) if app is None else app, **question)
    answer = ExplanationAnswer.model_validate(document)
    outputs.deliver(document, explanation_report(answer))
    if not answer.compared:
        raise typer.Exit(ExitCode.NOT_MEASURED)
