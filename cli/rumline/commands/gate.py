"""`rumline gate run` and `rumline gate check`"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rumline.commands.outputs import AsJson, Html, Junit, Markdown, Outputs
from rumline.commands.push import Push, PushApp, PushSuite, PushUrl
from rumline.terminal import print_notice
from rumline_core.errors import ExitCode, InputError

if TYPE_CHECKING:
    from rumline_gate.pairs.judging.result import GateResult

DEFAULT_RECORD = Path("rumline-pair-record.json")
_RECORD_VARIABLE = "RUMLINE_PAIR_RECORD"
_LOG_EVERY_S = 15

gate = typer.Typer(
    help="Is this build slower than the last release? Measures both, in turn, on this machine.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Config = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", envvar="RUMLINE_GATE_CONFIG", help="Settings file. [default: rumline-gate.toml]"
    ),
]
Tolerance = Annotated[
    str | None,
    typer.Option(
        metavar="SHARE", envvar="RUMLINE_GATE_TOLERANCE", help="The slowdown allowed. [default: 8%]"
    ),
]
Gated = Annotated[
    list[str] | None, typer.Option("--gate", metavar="METRIC", help="A metric that decides; may be repeated.")
]
HigherIsBetter = Annotated[
    bool, typer.Option("--higher-is-better", help="A fall is a regression, in every metric.")
]
HigherIsBetterFor = Annotated[
    list[str] | None, typer.Option(metavar="PATTERN", help="The same for some metrics, such as '*score'.")
]
MaxPairs = Annotated[
    int | None, typer.Option(metavar="N", help="Give up after this many pairs. [default: 100]")
]


def _text(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


@gate.command()
def run(
    base: Annotated[
        str | None, _text("SIDE", "A URL, folder or git ref. [default: the release before the head]")
    ] = None,
    head: Annotated[str | None, _text("SIDE", "A URL, folder or git ref. [default: this checkout]")] = None,
    merge_base: Annotated[
        str | None, _text("BRANCH", "In place of --base: the commit at which the head left this branch.")
    ] = None,
    build: Annotated[str | None, _text("COMMAND", "Builds a checkout.")] = None,
    serve: Annotated[str | None, _text("COMMAND", "Serves a checkout on $PORT.")] = None,
    folder: Annotated[
        str | None, _text("FOLDER", "Or: a checkout's folder of static files.", "--dir")
    ] = None,
    base_cmd: Annotated[str | None, _text("COMMAND", "Time this command instead of a page.")] = None,
    head_cmd: Annotated[str | None, _text("COMMAND", "The command to compare with --base-cmd.")] = None,
    printed: Annotated[
        bool, typer.Option("--printed", help="Compare the number on the commands' last line, not their time.")
    ] = False,
    config: Config = None,
    tolerance: Tolerance = None,
    gated: Gated = None,
    higher_is_better: HigherIsBetter = False,
    max_pairs: MaxPairs = None,
    budget: Annotated[str | None, _text("SPAN", "Time for measuring. [default: 10m]")] = None,
    timeout: Annotated[
        str | None, _text("SPAN", "Time for one load, step or command. [default: 60s]")
    ] = None,
    cpu_slowdown: Annotated[float | None, _text("FACTOR", "Throttle the browser's CPU.")] = None,
    network: Annotated[str | None, _text("NAME", "Throttle the network: fast-4g, slow-4g or 3g.")] = None,
    chromium: Annotated[
        Path | None, _text("FILE", "The Chromium or Chrome. [default: the installed one]")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**53, metavar="N", help="Repeat an order of sides.")
    ] = None,
    commit: Annotated[str | None, _text("SHA", "The commit of a head that is a URL or a folder.")] = None,
    record: Annotated[
        Path, typer.Option(metavar="FILE", envvar=_RECORD_VARIABLE, help="Where the pair record goes.")
    ] = DEFAULT_RECORD,
    as_json: AsJson = False,
    markdown: Markdown = None,
    junit: Junit = None,
    html: Html = None,
    push: PushUrl = None,
    push_app: PushApp = None,
    push_suite: PushSuite = None,
) -> None:
    """Measure the base and the head in pairs, until the answer is clear.

    Exits with 0 for a pass, 1 for a regression, 2 for bad usage, 3 if inconclusive and 4 if not measured.
    """
    from rumline_core.reports.files import write_file
    from rumline_gate.pairs.config import find_config, load_config
    from rumline_gate.pairs.judging.checking import expected_commit, judge_record
    from rumline_gate.pairs.measuring.running import INTERRUPTED, RunRequest, run_gate

    if (base_cmd, head_cmd) != (None, None) and not (base_cmd and head_cmd):
        raise InputError("--base-cmd and --head-cmd go together, and neither may be empty")
    if printed and not base_cmd:
        raise InputError("--printed needs --base-cmd and --head-cmd")
    if higher_is_better and not printed:
        raise InputError("--higher-is-better needs --printed; what the gate measures itself are times")
    if base_cmd and (cpu_slowdown or network):
        raise InputError("--cpu-slowdown and --network throttle a browser, not commands")
    if merge_base is not None and (base is not None or not merge_base.strip()):
        raise InputError("--merge-base takes a branch, and stands in place of --base")
    if serve and folder:
        raise InputError("give --serve or --dir, not both")
    file = find_config(config)
    flags = {
        "tolerance": tolerance,
        "gate": gated or None,
        "higher_is_better": ["*"] if higher_is_better else None,
        "site.build": build,
        "site.serve": serve,
        "site.dir": folder,
        "protocol.max_pairs": max_pairs,
        "protocol.budget": budget,
        "protocol.timeout": timeout,
        "protocol.cpu_slowdown": cpu_slowdown,
        "protocol.network": network,
    }
    settings = load_config(file, flags)
    target = Push(push, push_app, push_suite)
    target.check()
    outputs = Outputs(as_json, markdown, junit, html)
    outputs.check(inputs=[file] if file else [], others={"--record": record})
    named = expected_commit(commit) if commit is not None else None
    request = RunRequest(
        settings,
        project=file.parent if file else Path(),
        base=base,
        head=head,
        merge_base=merge_base,
        site_flags=[name for name in ("build", "serve", "dir") if flags[f"site.{name}"]],
        commands={"base": base_cmd, "head": head_cmd} if base_cmd and head_cmd else None,
        printed=printed,
        commit=named.sha if named else None,
        seed=seed,
        chromium=chromium,
        snippets=_snippets(),
    )

    measured = run_gate(request, print_notice, _progress)
    write_file(record, measured.to_json())
    print_notice(f"the pair record is in {record}")
    if measured.problem and measured.problem.code == INTERRUPTED:
        raise typer.Exit(ExitCode.INTERRUPTED)
    _finish(judge_record(measured, settings), outputs, target)


@gate.command()
def check(
    record: Annotated[
        Path, typer.Argument(envvar=_RECORD_VARIABLE, help="A pair record, or a CSV with base and head.")
    ] = DEFAULT_RECORD,
    config: Config = None,
    tolerance: Tolerance = None,
    gated: Gated = None,
    higher_is_better: HigherIsBetter = False,
    higher_is_better_for: HigherIsBetterFor = None,
    max_pairs: Annotated[
        int | None, _text("N", "For a CSV: use at most this many pairs. [default: 100]")
    ] = None,
    commit: Annotated[
        str | None, _text("SHA", "The commit being built. [default: GITHUB_SHA, CI_COMMIT_SHA]")
    ] = None,
    base_column: Annotated[str | None, _text("NAME", "For a CSV: the column of the base's samples.")] = None,
    head_column: Annotated[str | None, _text("NAME", "For a CSV: the column of the head's samples.")] = None,
    metric_column: Annotated[str | None, _text("NAME", "For a CSV: the column that names metrics.")] = None,
    decimal: Annotated[str | None, _text("MARK", "For a CSV: point or comma, where it is ambiguous.")] = None,
    encoding: Annotated[str | None, _text("NAME", "For a CSV: its encoding, such as cp1251.")] = None,
    as_json: AsJson = False,
    markdown: Markdown = None,
    junit: Junit = None,
    html: Html = None,
    push: PushUrl = None,
    push_app: PushApp = None,
    push_suite: PushSuite = None,
) -> None:
    """Reach a verdict from stored samples, if they were taken for this commit and these scenarios.

    Exits with 0 for a pass, 1 for a regression, 2 for bad usage, 3 if inconclusive and 4 if not measured.
    """
    from rumline_gate.pairs.config import find_config, load_config
    from rumline_gate.pairs.judging.checking import check_file, expected_commit
    from rumline_gate.pairs.judging.pair_tables import PairColumns
    from rumline_gate.tables import Spelling

    file = find_config(config)
    flags = {
        "tolerance": tolerance,
        "gate": gated or None,
        "higher_is_better": ["*"] if higher_is_better else higher_is_better_for or None,
        "protocol.max_pairs": max_pairs,
    }
    settings = load_config(file, flags)
    target = Push(push, push_app, push_suite)
    target.check()
    outputs = Outputs(as_json, markdown, junit, html)
    outputs.check(inputs=[record, file] if file else [record])
    spelling = Spelling(decimal=decimal, encoding=encoding)
    columns = PairColumns(base_column, head_column, metric_column)
    result = check_file(record, settings, file, expected_commit(commit), spelling, columns, print_notice)
    _finish(result, outputs, target)


def _finish(result: "GateResult", outputs: Outputs, target: Push) -> None:
    from rumline_gate.pairs.reporting.report import gate_report

    if outputs.as_json:
        for warning in result.warnings:
            print_notice(f"warning: {warning}")
    document, report = result.document(), gate_report(result)
    outputs.deliver(document, report)
    target.send("gate", document, report.headline.text)
    raise typer.Exit(result.exit_code)


def _snippets() -> dict[str, bytes]:
    from importlib.resources import files

    scripts = files("rumline_collector").joinpath("static").iterdir()
    return {file.name: file.read_bytes() for file in scripts if file.name.endswith((".js", ".mjs"))}


@contextmanager
def _progress(max_pairs: int) -> Iterator[Callable[[int], None]]:
    """A bar in a terminal, and a line now and then in a log."""
    if not sys.stderr.isatty():
        logged_s = time.monotonic()

        def log(pairs: int) -> None:
            nonlocal logged_s
            if time.monotonic() - logged_s >= _LOG_EVERY_S:
                logged_s = time.monotonic()
                print_notice(f"pair {pairs} of at most {max_pairs}")

        yield log
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = ("{task.completed} of at most {task.total} pairs", BarColumn(), TimeElapsedColumn())
    # Drawn only between pairs: an animation would compete with what is being measured.
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True) as bar:
        task = bar.add_task("", total=max_pairs)
        yield lambda pairs: bar.update(task, completed=pairs, refresh=True)
