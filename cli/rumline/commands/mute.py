"""`rumline mute` and `rumline acknowledge`"""

import getpass
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from rumline.commands.options import DEFAULT_URL, AsJson, Filters, Url, with_filters
from rumline.terminal import print_json
from rumline_core.errors import InputError
from rumline_core.text import printable

if TYPE_CHECKING:
    from rumline_aggregator.notifications.answers import MuteAnswer

By = Annotated[str | None, typer.Option(metavar="NAME", help="Who does it. [default: your user name]")]


def mute(
    app: Annotated[str | None, typer.Option(help="The app. [default: the only one]")] = None,
    filters: Filters = None,
    incident: Annotated[str | None, typer.Option(metavar="ID", help="Only this incident.")] = None,
    span: Annotated[
        str | None, typer.Option("--for", metavar="SPAN", help="For how long, such as 2h.")
    ] = None,
    reason: Annotated[str | None, typer.Option(help="Why, for your colleagues.")] = None,
    by: By = None,
    show: Annotated[bool, typer.Option("--list", help="List the mutes that are in force.")] = False,
    lift: Annotated[str | None, typer.Option(metavar="ID", help="End this mute now.")] = None,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Send no messages about an app, an audience or an incident for a while.

    What is muted still shows on the page, and an alert that is already open still gets its close.
    """
    from rumline.reports.fetching import only_app
    from rumline_aggregator.notifications.answers import MuteAnswer, MutesAnswer
    from rumline_core.admin_client import AdminClient

    if [span is not None, show, lift is not None].count(True) != 1:
        raise InputError("give one of --for SPAN, such as --for 2h; --list; and --lift ID")
    only_to_mute = {"--filter": filters, "--incident": incident, "--reason": reason, "--by": by}
    if span is None:
        for flag, value in (only_to_mute | ({} if show else {"--app": app})).items():
            if value:
                raise InputError(f"{flag} does not go with {'--list' if show else '--lift'}")
    client = AdminClient(url)
    if show:
        document = client.get("/api/mutes", app=app)
        mutes = MutesAnswer.model_validate(document).mutes
        lines = [f"{mute.id}  {_scope(mute)} {_until(mute)}" for mute in mutes] or ["Nothing is muted."]
    elif lift is not None:
        document = client.delete("/api/mutes", id=lift)
        lines = [f"Lifted the mute of {_scope(MuteAnswer.model_validate(document))}."]
    else:
        question = {"incident": incident, "for": span, "reason": reason, "by": by or _user_name()}
        question["app"] = only_app(client) if app is None and incident is None else app
        document = client.post("/api/mutes", with_filters(question, filters))
        added = MuteAnswer.model_validate(document)
        lines = [
            f"Muted {_scope(added)} {_until(added)}.",
            f"To end it sooner: rumline mute --lift {added.id}",
        ]
    if as_json:
        print_json(document)
    else:
        print("\n".join(map(printable, lines)))


def acknowledge(
    incident: Annotated[str, typer.Argument(metavar="ID", help="The incident's id, which ends its link.")],
    by: By = None,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Say that you are looking into an incident. The page shows it, and pagers stop escalating."""
    from rumline_aggregator.notifications.answers import HandledIncident
    from rumline_core.admin_client import AdminClient

    document = AdminClient(url).post(
        "/api/acknowledgements", {"incident": incident, "by": by or _user_name()}
    )
    if as_json:
        print_json(document)
        return
    answer = HandledIncident.model_validate(document)
    who = f" by {answer.acknowledged.by}" if answer.acknowledged and answer.acknowledged.by else ""
    print(printable(f"Acknowledged{who}, in {answer.app}: {answer.text}"))


def _scope(mute: "MuteAnswer") -> str:
    filters = (f"{name}={','.join(values)}" for name, values in mute.filter.items())
    return ", ".join([mute.app, *([f"incident {mute.incident}"] if mute.incident else []), *filters])


def _until(mute: "MuteAnswer") -> str:
    from rumline_core.reports.numbers import moment

    note = ": ".join(filter(None, (mute.by, mute.reason)))
    return f"until {moment(mute.until_ms)} UTC{f' ({note})' if note else ''}"


def _user_name() -> str | None:
    with suppress(OSError, KeyError):  # a container's user may have no name
        return getpass.getuser()
    return None
