"""`rumline lighthouse score | compare | run`"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rumline.commands.outputs import AsJson, Html, Junit, Markdown, Outputs
from rumline.commands.push import Push, PushApp, PushSuite, PushUrl
from rumline.commands.refusals import reporting_refusal
from rumline.terminal import print_notice
from rumline_core.errors import InputError

if TYPE_CHECKING:
    from rumline_gate.lighthouse.tasks import TaskOutput

lighthouse = typer.Typer(
    help="Lighthouse scores from several runs, with intervals.", no_args_is_help=True, rich_markup_mode=None
)

_BLANK: dict[str, object] = {"format": 1, "low": None, "high": None, "metrics": {}}
_DEFAULT_CONFIDENCE = 0.95
_DEFAULT_TOLERANCE_POINTS = 3.0
_DEFAULT_MIN_RUNS = 5


def _confidence(given: float) -> float:
    level = given / 100 if given >= 50 else given
    if not 0.5 <= level <= 0.9999:
        raise InputError(
            f"--confidence must be from 0.5 to 0.9999, or 50 to 99.99 as a percentage, not {given:g}"
        )
    return level


def _tolerance(points: float) -> float:
    if not 0 <= points <= 100:
        raise InputError(f"--tolerance must be from 0 to 100 points, not {points:g}")
    return points


Confidence = Annotated[
    float, typer.Option(metavar="LEVEL", callback=_confidence, help="Of the intervals, such as 0.9 or 99.")
]
Tolerance = Annotated[
    float, typer.Option(metavar="POINTS", callback=_tolerance, help="The loss of score that still passes.")
]
Page = Annotated[str | None, typer.Option(metavar="URL", help="Only the reports of this URL or path.")]


@lighthouse.command()
def score(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="JSON reports, or folders of them.")],
    confidence: Confidence = _DEFAULT_CONFIDENCE,
    page: Page = None,
    as_json: AsJson = False,
    markdown: Markdown = None,
    junit: Junit = None,
    html: Html = None,
    push: PushUrl = None,
    push_app: PushApp = None,
    push_suite: PushSuite = None,
) -> None:
    """Estimate a page's score from its reports."""
    from rumline_gate.lighthouse.tasks import score_reports

    outputs, target = Outputs(as_json, markdown, junit, html), Push(push, push_app, push_suite)
    with reporting_refusal("lighthouse", _BLANK | {"runs": 0, "score": None}, outputs, target):
        _deliver(lambda: score_reports(paths, page, confidence), paths, outputs, target)


@lighthouse.command()
def compare(
    base: Annotated[Path, typer.Argument(help="A folder of reports from before the change.")],
    head: Annotated[Path, typer.Argument(help="A folder of reports from after it.")],
    tolerance: Tolerance = _DEFAULT_TOLERANCE_POINTS,
    confidence: Confidence = _DEFAULT_CONFIDENCE,
    page: Page = None,
    as_json: AsJson = False,
    markdown: Markdown = None,
    junit: Junit = None,
    html: Html = None,
    push: PushUrl = None,
    push_app: PushApp = None,
    push_suite: PushSuite = None,
) -> None:
    """Judge the difference of two scores, head minus base.

    Exits with 0 for a pass, 1 for a regression, 3 if inconclusive and 4 if not measured.
    """
    from rumline_gate.lighthouse.comparison import Rule
    from rumline_gate.lighthouse.tasks import compare_reports

    outputs, target = Outputs(as_json, markdown, junit, html), Push(push, push_app, push_suite)
    _deliver(
        lambda: compare_reports(base, head, page, Rule(tolerance, confidence)), [base, head], outputs, target
    )


@lighthouse.command()
def run(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="BASE_URL HEAD_URL... [-- FLAG...]",
            help="Each URL is compared with the first. Flags after -- go to Lighthouse.",
        ),
    ],
    tolerance: Tolerance = _DEFAULT_TOLERANCE_POINTS,
    confidence: Confidence = _DEFAULT_CONFIDENCE,
    min_runs: Annotated[
        int | None, typer.Option(min=1, help=f"Runs a URL before any verdict. [default: {_DEFAULT_MIN_RUNS}]")
    ] = None,
    max_runs: Annotated[int, typer.Option(min=1, max=500, help="Runs a URL at most.")] = 30,
    budget: Annotated[
        str | None, typer.Option(metavar="SPAN", help="Start no run after this long, such as 20m.")
    ] = None,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Runs at a time; each needs two cores.")] = 1,
    timeout: Annotated[str, typer.Option(metavar="SPAN", help="The time that one run may take.")] = "3m",
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**32 - 1, help="Of the order. [default: random]")
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Keep the reports here.")] = None,
    command: Annotated[
        str | None,
        typer.Option(
            "--lighthouse",
            metavar="COMMAND",
            help="How to start Lighthouse. [default: RUMLINE_LIGHTHOUSE, then node_modules, then PATH]",
        ),
    ] = None,
    as_json: AsJson = False,
    markdown: Markdown = None,
    junit: Junit = None,
    html: Html = None,
    push: PushUrl = None,
    push_app: PushApp = None,
    push_suite: PushSuite = None,
) -> None:
    """Run Lighthouse on two or more URLs, interleaved, until the answer is clear.

    Exits with 0 for a pass, 1 for a regression, 3 if inconclusive and 4 if not measured.
    """
    import secrets

    from rumline_core.clock import parse_span_ms
    from rumline_gate.lighthouse.gathering import RunPlan
    from rumline_gate.lighthouse.runner import Lighthouse
    from rumline_gate.lighthouse.tasks import run_and_compare, split_words

    urls, flags = split_words(words)
    if min_runs and min_runs > max_runs:
        raise InputError(f"--min-runs {min_runs} is above --max-runs {max_runs}")
    plan = RunPlan(
        urls,
        tolerance,
        confidence,
        min_runs=min_runs or min(_DEFAULT_MIN_RUNS, max_runs),
        max_runs=max_runs,
        seed=secrets.randbits(32) if seed is None else seed,
        workers=workers,
        budget_s=parse_span_ms(budget, "--budget") / 1000 if budget else None,
    )
    outputs, target = Outputs(as_json, markdown, junit, html), Push(push, push_app, push_suite)
    with reporting_refusal("lighthouse", _BLANK | {"difference": None}, outputs, target):
        tool = Lighthouse.find(command, flags, parse_span_ms(timeout, "--timeout") / 1000)
    _deliver(lambda: run_and_compare(plan, tool, save, print_notice), [], outputs, target)


def _deliver(task: Callable[[], "TaskOutput"], paths: list[Path], outputs: Outputs, push: Push) -> None:
    from rumline_gate.lighthouse.reader import report_files

    outputs.check(file for path in paths for file in (report_files(path) if path.is_dir() else [path]))
    push.check()
    result = task()
    for warning in result.document["warnings"] if outputs.as_json else ():
        print_notice(warning)
    outputs.deliver(result.document, result.report)
    push.send("lighthouse", result.document, result.headline_to_push)
    raise typer.Exit(result.exit_code)
