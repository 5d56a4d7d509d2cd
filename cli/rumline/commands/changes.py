"""`rumline changes`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from rumline.commands.outputs import AsJson, Html, Junit, Markdown, Outputs
from rumline.commands.push import Push, PushApp, PushSuite, PushUrl
from rumline.commands.refusals import reporting_refusal
from rumline.commands.table_options import DateOrder, DecimalMark, Encoding
from rumline.terminal import print_notice
from rumline_core.errors import InputError
from rumline_core.verdicts import EXIT_CODES

_BLANK: dict[str, object] = {"changes": [], "groups": [], "series": []}


def _column(what: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="NAME", help=what)
    return option


def changes(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="Tables, benchmark results, pair records, Lighthouse reports.",
        ),
    ],
    ledger: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep the changes here, so that each is announced once."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Read the ledger, but do not write it.")] = False,
    higher_is_better: Annotated[
        bool, typer.Option("--higher-is-better", help="A fall is a regression, in every series.")
    ] = False,
    higher_is_better_for: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="The same for some series, such as '*score'.")
    ] = None,
    lower_is_better: Annotated[
        bool, typer.Option("--lower-is-better", help="A rise is a regression, whatever the unit.")
    ] = False,
    lower_is_better_for: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="The same for some series.")
    ] = None,
    min_distance: Annotated[
        int, typer.Option(min=1, metavar="POINTS", help="Closer changes become one, or none if they cancel.")
    ] = 5,
    min_magnitude: Annotated[
        str, typer.Option(metavar="SHARE", help="Report smaller regressions without failing: 2% or 0.02.")
    ] = "0",
    keep_trifles: Annotated[
        bool, typer.Option("--keep-trifles", help="Also report tiny changes and short bursts.")
    ] = False,
    fail_on_provisional: Annotated[
        bool, typer.Option("--fail-on-provisional", help="Do not wait until a regression is confirmed.")
    ] = False,
    trunk: Annotated[
        str | None, typer.Option(metavar="BRANCH", help="The branch whose history counts. [default: main]")
    ] = None,
    commits: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The trunk's commits, one a line, oldest first."),
    ] = None,
    value_column: Annotated[list[str] | None, _column("A column of measurements; may be repeated.")] = None,
    series_column: Annotated[
        list[str] | None, _column("A column that names series; may be repeated.")
    ] = None,
    commit_column: Annotated[str | None, _column("The column of commits or builds.")] = None,
    timestamp_column: Annotated[str | None, _column("The column of times.")] = None,
    branch_column: Annotated[str | None, _column("The column of branches.")] = None,
    merge_base_column: Annotated[str | None, _column("The column of merge bases.")] = None,
    decimal: DecimalMark = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
    markdown: Markdown = None,
    junit: Junit = None,
    html: Html = None,
    push: PushUrl = None,
    push_app: PushApp = None,
    push_suite: PushSuite = None,
) -> None:
    """Find the commits at which measurements changed. Exits with 1 on a new regression, 3 if unsure."""
    from rumline_gate.changes.analysis import Policy, analyse
    from rumline_gate.changes.directions import Directions
    from rumline_gate.changes.documents import changes_document
    from rumline_gate.changes.history import TableLayout, read_history
    from rumline_gate.changes.ledger import locked, read_ledger, write_ledger
    from rumline_gate.changes.report import changes_report, direction_warning
    from rumline_gate.formats.inputs import read_table
    from rumline_gate.tables import Spelling

    policy = Policy(min_distance, keep_trifles, fail_on_provisional, _share(min_magnitude))
    target = Push(push, push_app, push_suite)
    target.check()
    outputs = Outputs(as_json, markdown, junit, html)
    refusing = partial(reporting_refusal, "changes", _BLANK, outputs, target, [*paths, commits, ledger])
    with refusing():
        table = read_table(
            paths, Spelling(decimal, date_order, encoding), [*(value_column or ()), *(series_column or ())]
        )
    inputs = [*table.files, *filter(None, [commits, ledger if dry_run else None])]
    outputs.check(inputs, {"--ledger": None if dry_run else ledger})
    layout = TableLayout(
        values=value_column or (),
        series=series_column or (),
        commit=commit_column,
        timestamp=timestamp_column,
        branch=branch_column,
        merge_base=merge_base_column,
        trunk=trunk,
        commit_order=_read_commits(commits) if commits else None,
        directions=Directions(
            ["*"] if higher_is_better else higher_is_better_for or (),
            ["*"] if lower_is_better else lower_is_better_for or (),
        ),
    )
    history = read_history(table, layout)
    for notice in history.notices:
        print_notice(notice)

    with refusing(), locked(None if dry_run else ledger):
        analysis = analyse(history, read_ledger(ledger) if ledger else (), policy)
        if as_json and (warning := direction_warning(analysis)):  # the report has it otherwise
            print_notice(warning)
        document, report = changes_document(analysis), changes_report(analysis)
        outputs.deliver(document, report)
        # Last, so that a run that fails to tell of a change leaves it to the next one.
        if ledger and not dry_run:
            write_ledger(ledger, analysis.ledger_entries())
    target.send("changes", document, report.headline.text)
    raise typer.Exit(EXIT_CODES[analysis.verdict])


def _share(text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share < (1e6 if text.endswith("%") else 1):
        raise InputError(f"--min-magnitude must be a share such as 2% or 0.02, not {text!r}")
    return share


def _read_commits(path: Path) -> list[str]:
    """The first word of each line, so that `git log --oneline` will do too."""
    from rumline_gate.tables.files import read_text

    try:
        text = read_text(path, None, [])
    except InputError as error:
        raise InputError(f"--commits: {error}") from None
    return [line.split()[0] for line in text.splitlines() if line.strip()]
