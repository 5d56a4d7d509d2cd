"""`rumline budgets`"""

from typing import Annotated

import typer

from rumline.commands.options import DEFAULT_URL, AsJson, Url
from rumline.commands.outputs import Html, Junit, Markdown, Outputs
from rumline_core.errors import ExitCode, InputError
from rumline_core.text import quoted


def budgets(
    app: Annotated[str | None, typer.Option(help="The app. [default: all]")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 3 if a budget is unknown.")] = False,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
    markdown: Markdown = None,
    junit: Junit = None,
    html: Html = None,
) -> None:
    """Show whether each budget of the server's settings is met, broken or unknown.

    Exits with 1 if one is broken, and with 2 if there are none.
    """
    from rumline.reports.budgets import budgets_report
    from rumline_aggregator.budgets.model import BudgetsAnswer
    from rumline_core.admin_client import AdminClient

    outputs = Outputs(as_json, markdown, junit, html)
    outputs.check()
    document = AdminClient(url).get("/api/budgets", app=app)
    if not (judged := BudgetsAnswer.model_validate(document).budgets):
        whose = "the server" if app is None else f"the app {quoted(app)}"
        raise InputError(f"{whose} has no budgets; add [[apps.NAME.budgets]] to the server's rumline.toml")
    outputs.deliver(document, budgets_report(judged))
    statuses = {budget.status for budget in judged}
    if "broken" in statuses:
        raise typer.Exit(ExitCode.REGRESSION)
    if strict and "unknown" in statuses:
        raise typer.Exit(ExitCode.INCONCLUSIVE)
