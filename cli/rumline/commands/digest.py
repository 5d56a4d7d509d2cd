"""`rumline digest`"""

from dataclasses import replace
from typing import Annotated

import typer

from rumline.commands.options import DEFAULT_URL, AsJson, Since, Until, Url
from rumline.commands.outputs import Html, Markdown, Outputs
from rumline_core.errors import ExitCode, NotMeasuredError


def digest(
    app: Annotated[str | None, typer.Option(help="The app. [default: all]")] = None,
    window: Annotated[
        str | None, typer.Option(metavar="SPAN", help="How far back to look, such as 30d. [default: 7d]")
    ] = None,
    since: Since = None,
    until: Until = None,
    send: Annotated[
        bool,
        typer.Option("--send", help="Have the server send it to each app's destinations, except pagers."),
    ] = False,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
    markdown: Markdown = None,
    html: Html = None,
) -> None:
    """Sum up a week against the one before: figures, incidents, releases, budgets and the best fixes.

    Exits with 4 if there is nothing to sum up, or if a destination does not take it.
    """
    from rumline.terminal import print_notice
    from rumline_aggregator.notifications.digest.model import DigestsAnswer
    from rumline_aggregator.notifications.digest.report import digest_report
    from rumline_core.admin_client import AdminClient
    from rumline_core.reports.model import Heading, Text
    from rumline_core.reports.numbers import counted

    outputs = Outputs(as_json, markdown, html=html)
    outputs.check()
    client, question = AdminClient(url), {"app": app, "window": window, "from": since, "to": until}
    document = client.post("/api/digest", question) if send else client.get("/api/digest", **question)
    answer = DigestsAnswer.model_validate(document)
    if not (reports := [digest_report(each) for each in answer.digests]):
        raise NotMeasuredError("no app has sent events in this range or the one before it")
    report = reports[0]
    if len(reports) > 1:
        blocks = [block for each in reports for block in (Heading(each.title), each.headline, *each.blocks)]
        report = replace(report, title="Digest", headline=Text(counted(len(reports), "app")), blocks=blocks)
    outputs.deliver(document, report)
    for attempt in answer.destinations:
        print_notice(attempt.line)
    if any(attempt.error for attempt in answer.destinations):
        raise typer.Exit(ExitCode.NOT_MEASURED)
