"""`rumline score`"""

from pathlib import Path
from typing import Annotated

import typer

from rumline.commands.outputs import AsJson, Html, Markdown, Outputs
from rumline.commands.push import Push, PushApp, PushSuite, PushUrl
from rumline.commands.refusals import reporting_refusal
from rumline.commands.table_options import DateOrder, DecimalMark, Encoding
from rumline.terminal import print_notice
from rumline_core.errors import ExitCode, InputError
from rumline_core.text import quoted

Names = list[str] | None


def score(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="Tables, benchmark results, pair records, Lighthouse reports.",
        ),
    ],
    reference: Annotated[
        Names, typer.Option(metavar="BUILD[,BUILD]", help="Score against these builds, pooled.")
    ] = None,
    reference_release: Annotated[
        str | None, typer.Option(metavar="RELEASE", help="Or against the builds of this release.")
    ] = None,
    reference_date: Annotated[
        str | None, typer.Option(metavar="DATE", help="Or against the builds nearest this date.")
    ] = None,
    reference_count: Annotated[
        int | None, typer.Option(metavar="N", help="How many builds near the date. [default: 5]")
    ] = None,
    metric: Annotated[
        Names, typer.Option(metavar="NAME[,NAME]", help="What to score. [default: loadtime,fcp]")
    ] = None,
    build: Annotated[Names, typer.Option(metavar="BUILD[,BUILD]", help="Report only these builds.")] = None,
    pages: Annotated[Names, typer.Option(metavar="PAGE[,PAGE]", help="Only these pages.")] = None,
    min_coverage: Annotated[
        str | None,
        typer.Option(metavar="SHARE", help="Only pages that this share of builds has, such as 90%."),
    ] = None,
    most_varied: Annotated[
        int | None, typer.Option(metavar="N", help="Only the N pages that vary most between builds.")
    ] = None,
    missing: Annotated[
        str, typer.Option(metavar="impute|drop|cluster", help="What to do when a build lacks pages.")
    ] = "impute",
    max_missing: Annotated[
        str | None,
        typer.Option(metavar="SHARE", help="Impute at most this share of a build's pages. [default: 50%]"),
    ] = None,
    categories: Annotated[
        int | None, typer.Option(metavar="N", help="How many clusters. [default: from the data]")
    ] = None,
    weight: Annotated[
        Names, typer.Option(metavar="PLATFORM=WEIGHT", help="Combine platforms; give it once for each.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show each page's part, and which metrics are redundant.")
    ] = False,
    build_column: Annotated[str | None, typer.Option(metavar="NAME", help="The column of builds.")] = None,
    page_column: Annotated[str | None, typer.Option(metavar="NAME", help="The column of pages.")] = None,
    platform_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column of platforms.")
    ] = None,
    release_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column of releases.")
    ] = None,
    timestamp_column: Annotated[str | None, typer.Option(metavar="NAME", help="The column of times.")] = None,
    decimal: DecimalMark = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
    markdown: Markdown = None,
    html: Html = None,
    push: PushUrl = None,
    push_app: PushApp = None,
    push_suite: PushSuite = None,
) -> None:
    """Score builds from 0 to 1 across many pages; lower is faster."""
    from rumline_gate.formats.inputs import read_table
    from rumline_gate.score.choices import MAX_MISSING, Choices
    from rumline_gate.score.grid import on_platform
    from rumline_gate.score.report import score_report
    from rumline_gate.score.scoring import score_table
    from rumline_gate.tables import Spelling

    target = Push(push, push_app, push_suite)
    target.check()
    columns = {
        "build": build_column,
        "page": page_column,
        "platform": platform_column,
        "release": release_column,
        "timestamp": timestamp_column,
    }
    choices = Choices(
        reference=reference or (),
        reference_release=reference_release,
        reference_date=reference_date,
        reference_count=reference_count,
        metrics=metric or (),
        builds=build or (),
        pages=pages or (),
        min_coverage=0 if min_coverage is None else _share(min_coverage, "--min-coverage"),
        most_varied=most_varied,
        missing=missing.lower(),
        max_missing=MAX_MISSING if max_missing is None else _share(max_missing, "--max-missing"),
        categories=categories,
        weights=_weights(weight or []),
        explain=explain,
        columns={role: name for role, name in columns.items() if name is not None},
    )
    outputs = Outputs(as_json=as_json, markdown=markdown, html=html)
    blank = {"version": 1, "scores": [], "combined": [], "latest_build": None}
    with reporting_refusal("score", blank, outputs, target, paths):
        table = read_table(paths, Spelling(decimal, date_order, encoding), columns.values())
        outputs.check(inputs=table.files)
        result = score_table(table, choices)
    for warning in result.warnings:
        print_notice(warning)
    document, report = result.to_document(), score_report(result, explain=explain)
    outputs.deliver(document, report)
    target.send("score", document, report.headline.text)
    for entry in result.latest_unscored:
        kind = "combined score" if result.weights and entry.platform is None else "score"
        print_notice(
            f"build {quoted(entry.build)} has no {kind}{on_platform(entry.platform)}: {entry.reason}"
        )
    if result.latest_unscored:
        raise typer.Exit(ExitCode.NOT_MEASURED)


def _share(text: str, flag: str) -> float:
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise InputError(f"{flag} must be a share such as 0.9 or 90%, not {quoted(text)}") from None


def _weights(entries: list[str]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for entry in entries:
        # A platform's name may hold a comma, so only an entry with several signs is a list.
        for part in entry.split(",") if entry.count("=") > 1 else [entry]:
            platform, _, number = (text.strip() for text in part.rpartition("="))
            if platform in weights:
                raise InputError(f"--weight names {quoted(platform)} twice")
            try:
                weights[platform] = float(number if platform else "")
            except ValueError:
                raise InputError(
                    f"--weight must be PLATFORM=NUMBER, such as linux=2, not {quoted(part)}"
                ) from None
    return weights
