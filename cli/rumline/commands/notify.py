"""`rumline notify`"""

from typing import Annotated

import typer

from rumline.commands.options import AsJson, Config
from rumline.terminal import print_json
from rumline_core.errors import ExitCode, InputError
from rumline_core.text import listed, printable, quoted

notify = typer.Typer(help="Messages to chat, mail and pagers.", no_args_is_help=True, rich_markup_mode=None)


@notify.command("test")
def send_test(
    app: Annotated[str | None, typer.Option(help="Only the destinations of this app.")] = None,
    config: Config = None,
    as_json: AsJson = False,
) -> None:
    """Send a test message to each destination in the settings. A pager gets an alert, and then its close.

    Exits with 4 if one of them does not take it.
    """
    from rumline_aggregator.notifications.destinations import Destinations
    from rumline_aggregator.notifications.direct import NOWHERE, send_tests
    from rumline_core.settings import load_settings

    settings = load_settings(config)
    if app is not None and settings.apps and app not in settings.apps:
        raise InputError(f"the settings name no app {quoted(app)}; they name {listed(settings.apps)}")
    configured = Destinations(settings)
    if not (destinations := list(configured) if app is None else configured.of(app)):
        raise InputError(f"there is nowhere to send to; {NOWHERE}")
    attempts = send_tests(destinations, settings.admin_address())
    if as_json:
        print_json(attempts.as_json())
    else:
        print("\n".join(printable(attempt.line) for attempt in attempts.destinations))
    raise typer.Exit(ExitCode.NOT_MEASURED if attempts.failed else 0)
