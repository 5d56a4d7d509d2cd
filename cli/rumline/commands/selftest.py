"""`rumline selftest`"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rumline.terminal import print_json, print_notice
from rumline_core.errors import ExitCode

if TYPE_CHECKING:
    from rumline.selftest.run import Selftest


def selftest(
    chromium: Annotated[
        Path | None, typer.Option(help="The Chromium or Chrome to use. [default: the installed one]")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Add known delays and errors in a real browser, and check the figures.

    Exits with 0 if every check passes, 1 if one fails, 3 if the machine is too busy to tell,
    and 4 if nothing could be measured.
    """
    from rumline.selftest.run import run_selftest

    result = run_selftest(chromium, print_notice)
    if as_json:
        checks = [asdict(check) | {"passed": check.passed} for check in result.checks]
        print_json({"verdict": result.verdict, "browser": result.browser, "checks": checks})
    else:
        _print_table(result)
    if result.verdict == "inconclusive":
        print_notice("a figure is outside its bound by less than the noise; try again on a quieter machine")
        raise typer.Exit(ExitCode.INCONCLUSIVE)
    if result.verdict == "fail":
        raise typer.Exit(ExitCode.REGRESSION)


def _print_table(result: "Selftest") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    amounts = (Column(title, justify="right") for title in ("Expected", "Measured"))
    table = Table("Scenario", "Figure", *amounts, "Result", box=box.SIMPLE_HEAD, pad_edge=False)
    scenario = None
    for check in result.checks:
        sign = "+" if check.unit == "ms" else ""
        margin = f" ± {check.tolerance:g}" if check.tolerance else ""
        table.add_row(
            check.scenario if check.scenario != scenario else "",
            check.figure,
            f"{check.expected:{sign}g}{margin} {check.unit}",
            "missing" if check.measured is None else f"{check.measured:{sign}g} {check.unit}",
            "[green]ok" if check.passed else "[bold red]FAILED" if check.settled else "[yellow]too noisy",
        )
        scenario = check.scenario

    console = Console(highlight=False)
    console.print(table)
    passed = sum(check.passed for check in result.checks)
    console.print(f"{passed} of {len(result.checks)} checks passed in {result.browser}.", markup=False)
    console.print("Times are changes of the median against the unchanged app.")
