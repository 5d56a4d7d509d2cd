"""`rumline notify`"""

import typer

from rumline.commands.options import AsJson, Config
from rumline.terminal import print_json
from rumline_core.errors import ExitCode, InputError

notify = typer.Typer(help="Notifications of incidents.", no_args_is_help=True, rich_markup_mode=None)


@notify.command("test")
def send_test(config: Config = None, as_json: AsJson = False) -> None:
    """Send a test message to each URL of the setting notify.

    Exits with 4 if one of them does not take it.
    """
    from rumline_aggregator.notifications.destinations import DeliveryError, configured_destinations
    from rumline_aggregator.notifications.messages import trial_message
    from rumline_core.settings import load_settings

    settings = load_settings(config)
    if not (destinations := configured_destinations(settings)):
        raise InputError(
            'there is nowhere to send to; set notify = ["URL"] in rumline.toml, or RUMLINE_NOTIFY'
        )
    errors: dict[str, str | None] = {}
    for destination in destinations:
        try:
            destination.send(trial_message(settings.admin_address()))
            errors[destination.label] = None
        except DeliveryError as error:
            errors[destination.label] = str(error)
    if as_json:
        print_json(
            {"destinations": [{"destination": label, "error": error} for label, error in errors.items()]}
        )
    else:
        print(
            "\n".join(f"Failed: {error}" if error else f"Sent to {label}" for label, error in errors.items())
        )
    raise typer.Exit(ExitCode.NOT_MEASURED if any(errors.values()) else 0)
