"""`rumline export`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rumline.commands.options import (
    DEFAULT_URL,
    App,
    Filters,
    Kind,
    Name,
    Release,
    Since,
    Until,
    Url,
    Window,
    selection,
)
from rumline.terminal import print_notice
from rumline_core.errors import InputError


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    PARQUET = "parquet"


def export(
    app: App = None,
    name: Name = None,
    kind: Kind = None,
    release: Release = None,
    filters: Filters = None,
    window: Window = None,
    since: Since = None,
    until: Until = None,
    file_format: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="[default: by the file's ending, else jsonl]"),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="[default: standard output]")
    ] = None,
    bom: Annotated[
        bool, typer.Option("--bom", help="Start a CSV with a byte-order mark, by which Excel knows UTF-8.")
    ] = False,
    url: Url = DEFAULT_URL,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format jsonl.")] = False,
) -> None:
    """Write raw events as JSON Lines, CSV or Parquet."""
    from rumline.export import write_events
    from rumline.reports.fetching import only_app
    from rumline_core.admin_client import AdminClient

    if as_json and file_format not in (None, Format.JSONL):
        raise InputError(f"--json and --format {file_format} contradict each other")
    by_ending = {f".{known}": known for known in Format}.get(output.suffix.lower()) if output else None
    chosen = Format.JSONL if as_json else file_format or by_ending or Format.JSONL
    if bom and chosen != Format.CSV:
        raise InputError(f"--bom is for CSV, not for {chosen}")
    client = AdminClient(url)
    question = selection(filters, window, since, until, name=name, kind=kind, release=release)
    pages = client.stream(
        "/api/export", lambda note: print_notice(f"warning: {note}"), app=app or only_app(client), **question
    )
    count = write_events(pages, chosen.value, output, bom=bom)
    span = "that range" if since or until else f"the last {window or '1h'}"
    print_notice(f"exported {count:,} events of {span}")
