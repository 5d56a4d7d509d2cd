"""Options that several commands share. None means that the flag was not given."""

from pathlib import Path
from typing import Annotated, Any

import typer

from rumline_core.errors import InputError
from rumline_core.model.datasets import TIMINGS
from rumline_core.text import quoted

DEFAULT_URL = "http://127.0.0.1:8471"

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

Config = Annotated[Path | None, typer.Option(metavar="FILE", help="Settings file. [default: rumline.toml]")]
DataDir = Annotated[Path | None, typer.Option(help="Where data is kept. [default: rumline-data]")]
Host = Annotated[str | None, typer.Option(help="The address that takes beacons.")]
Port = Annotated[int | None, typer.Option(help="The port that takes beacons. [default: 8470]")]
AdminHost = Annotated[str | None, typer.Option(help="The address of the admin port. [default: 127.0.0.1]")]
AdminPort = Annotated[int | None, typer.Option(help="The port of figures and metrics. [default: 8471]")]
AdminNoToken = Annotated[
    bool, typer.Option("--admin-no-token", help="Allow an admin port beyond loopback with no token.")
]
Workers = Annotated[int | None, typer.Option(help="Processes that take beacons. [default: 1]")]
Refresh = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="Time between refreshes of the metrics. [default: 10]")
]
ClickHouse = Annotated[
    str | None, typer.Option(metavar="URL", help="A ClickHouse server: http(s)://user@host:port/database")
]
Cluster = Annotated[str | None, typer.Option(metavar="NAME", help="The ClickHouse cluster, if there is one.")]

Url = Annotated[str, typer.Option(envvar="RUMLINE_URL", help="Rumline's admin port.")]
App = Annotated[str | None, typer.Option(help="The app. [default: the only one]")]
Name = Annotated[str | None, typer.Option(help="Only this page or transition.")]
Kind = Annotated[str | None, typer.Option(help="Only this kind: load, transition, interaction or restore.")]
Release = Annotated[str | None, typer.Option(help="Only this release.")]
Browser = Annotated[str | None, typer.Option(help="Only this browser.")]
Device = Annotated[str | None, typer.Option(help="Only this device: desktop, mobile, tablet or other.")]
Country = Annotated[str | None, typer.Option(help="Only this country, such as DE.")]
Window = Annotated[
    str | None, typer.Option(metavar="SPAN", help="How far back to look, such as 5m or 30d. [default: 1h]")
]
Since = Annotated[str | None, typer.Option("--from", metavar="TIME", help="Start: ISO 8601 or Unix time.")]
Until = Annotated[str | None, typer.Option("--to", metavar="TIME", help="End. [default: now]")]
Filters = Annotated[
    list[str] | None,
    typer.Option(
        "--filter",
        metavar="KEY=VALUE",
        help="Only this value, such as os=ios or tag.plan=pro. A repeated key means any of its values.",
    ),
]


def selection(
    filters: list[str] | None, window: str | None, since: str | None, until: str | None, **flags: str | None
) -> dict[str, Any]:
    """The API's parameters for the flags that choose events."""
    return with_filters(flags | {"window": window, "from": since, "to": until}, filters)


def with_filters(question: dict[str, Any], filters: list[str] | None) -> dict[str, Any]:
    """The API's parameters, with those of --filter added to what other flags gave."""
    question = dict(question)
    for text in filters or ():
        key, _, value = text.partition("=")
        if not (key and value):
            raise InputError(f"--filter takes KEY=VALUE, such as os=ios or tag.plan=pro, not {quoted(text)}")
        if not TIMINGS.has(key):
            known = ", ".join(TIMINGS.dimensions)
            raise InputError(f"--filter takes {known} or tag.KEY, not {quoted(key)}")
        earlier = question.get(key) or []
        question[key] = [*([earlier] if isinstance(earlier, str) else earlier), value]
    return question
