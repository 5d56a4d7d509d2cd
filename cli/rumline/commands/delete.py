"""`rumline delete` and `rumline rename`"""

from collections.abc import Callable
from typing import Annotated

import typer

from rumline.commands.options import DEFAULT_URL, AsJson, Filters, Url, with_filters
from rumline.terminal import print_json, print_notice
from rumline_core.text import printable

App = Annotated[str, typer.Option(help="The app.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do it. Without this, the command only counts.")]


def delete(
    app: App,
    filters: Filters = None,
    since: Annotated[
        str | None, typer.Option("--from", metavar="TIME", help="Start: ISO 8601 or Unix time.")
    ] = None,
    until: Annotated[str | None, typer.Option("--to", metavar="TIME", help="End.")] = None,
    yes: Yes = False,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Delete what a filter and a range select, or with neither, the whole app."""
    from rumline_core.admin_client import AdminClient

    client, question = AdminClient(url), with_filters({"app": app, "from": since, "to": until}, filters)
    rest = "" if filters or since or until else ", and all else that is stored of it"
    _count_and_do(
        lambda dry_run: client.delete("/api/events", **question, dry_run=dry_run),
        ("This would delete", "Deleted"),
        rest,
        yes=yes,
        as_json=as_json,
    )


def rename(
    app: App,
    pattern: Annotated[str, typer.Option(help="A route, such as /users/:name or /files/*.")],
    yes: Yes = False,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Give a pattern as their name to the stored pages that match it."""
    from rumline_core.admin_client import AdminClient

    client = AdminClient(url)
    _count_and_do(
        lambda dry_run: client.change("POST", "/api/rename", app=app, pattern=pattern, dry_run=dry_run),
        ("This would rename", "Renamed"),
        f" to {pattern}",
        yes=yes,
        as_json=as_json,
    )


def _count_and_do(
    ask: Callable[[bool], object], verbs: tuple[str, str], rest: str, *, yes: bool, as_json: bool
) -> None:
    """What will stay behind is said before anything is changed."""
    from rumline_aggregator.deletion.extent import Extent
    from rumline_core.reports.numbers import counted

    extent = Extent.model_validate(ask(True))
    for note in (said := extent.notes):
        print_notice(f"warning: {note}")
    if yes:
        extent = Extent.model_validate(ask(False))
        for note in extent.notes:
            if note not in said:
                print_notice(f"warning: {note}")
    if as_json:
        print_json(extent.model_dump())
        return
    counts = f"{counted(extent.events, 'event')} and {counted(extent.vitals, 'vital')}"
    print(printable(f"{verbs[extent.done]} {counts} of the app {extent.app}{rest}."))
    if not extent.done:
        if extent.names:
            print("The busiest names among them:", *map(printable, extent.names), sep="\n  ")
        print("Nothing is changed yet. Add --yes to do it; it cannot be undone.")
