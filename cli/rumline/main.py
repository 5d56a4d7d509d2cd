"""The `rumline` command."""

import io
import sys
import traceback
from itertools import takewhile
from typing import Annotated

import typer

from rumline.commands.backup import backup, restore
from rumline.commands.budgets import budgets
from rumline.commands.canary import canary
from rumline.commands.changes import changes
from rumline.commands.compare import compare
from rumline.commands.delete import delete, rename
from rumline.commands.demo import demo
from rumline.commands.digest import digest
from rumline.commands.doctor import doctor
from rumline.commands.explain import explain
from rumline.commands.export import export
from rumline.commands.gate import gate
from rumline.commands.lighthouse import lighthouse
from rumline.commands.mute import acknowledge, mute
from rumline.commands.notify import notify
from rumline.commands.opportunities import opportunities
from rumline.commands.report import report
from rumline.commands.rules import rules
from rumline.commands.score import score
from rumline.commands.selftest import selftest
from rumline.commands.serve import aggregator, collector, migrate, serve
from rumline.terminal import json_output, print_json, print_notice, reader_may_leave
from rumline_core import VERSION
from rumline_core.errors import ExitCode, InputError, RumlineError
from rumline_core.text import printable

app = typer.Typer(
    name="rumline",
    help="Real-user monitoring: how fast your app is, and which stage of which release made it slow.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.command()(serve)
app.command()(demo)
app.command()(report)
app.command()(opportunities)
app.command()(compare)
app.command()(canary)
app.command()(explain)
app.command()(budgets)
app.command()(digest)
app.command()(acknowledge)
app.command()(mute)
app.command()(export)
app.command()(rules)
app.command()(selftest)
app.command()(score)
app.command()(changes)
app.command()(collector)
app.command()(aggregator)
app.command()(migrate)
app.add_typer(notify, name="notify")
app.command()(doctor)
app.command()(backup)
app.command()(restore)
app.command()(delete)
app.command()(rename)
app.add_typer(gate, name="gate")
app.add_typer(lighthouse, name="lighthouse")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"rumline {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Names may be in any script, and the terminal's encoding may lack it.
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")
    json_output.clear()
    try:
        _run()
    except RumlineError as error:
        print_notice(str(error))
        _answer_bad_input(error.exit_code, str(error))
        raise SystemExit(error.exit_code) from None
    except KeyboardInterrupt:
        raise SystemExit(ExitCode.INTERRUPTED) from None
    except SystemExit as stop:
        # Typer exits with 1 on a closed pipe or an abort, and 1 means a regression here.
        if stop.code == 1 and isinstance(stop.__context__, BrokenPipeError):
            raise SystemExit(ExitCode.CLOSED_PIPE) from None
        if stop.code == 1 and isinstance(stop.__context__, OSError | typer.Abort):
            raise SystemExit(ExitCode.UNEXPECTED) from None
        if format_message := getattr(stop.__context__, "format_message", None):  # a mistyped flag
            _answer_bad_input(stop.code, format_message())
        raise
    except Exception:
        traceback.print_exc()
        print_notice("this is a fault in Rumline; please report it with the lines above")
        raise SystemExit(ExitCode.UNEXPECTED) from None
    finally:
        with reader_may_leave(sys.stdout):
            sys.stdout.flush()


def _run() -> None:
    try:
        app()
    except ModuleNotFoundError as error:
        from importlib.metadata import distributions

        if any(distributions(name="rumline")):
            raise
        raise InputError(
            f"this command needs the whole of Rumline ({error.name} is missing); rumline-ci has only what "
            "gate, lighthouse, changes and score need. Install Rumline from the top of its source instead"
        ) from None


def _answer_bad_input(exit_code: object, message: str) -> None:
    """A program that asked for JSON gets one document, also when there is no result."""
    # Parsing may have failed before it reached the flag. What follows -- is for another program.
    asked = "--json" in takewhile(lambda word: word != "--", sys.argv[1:])
    if exit_code == ExitCode.BAD_INPUT and asked and not json_output.is_set():
        print_json({"error": printable(message), "exit_code": ExitCode.BAD_INPUT})
