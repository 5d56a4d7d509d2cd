"""`rumline opportunities`"""

from enum import StrEnum
from typing import Annotated

import typer

from rumline.commands.options import (
    DEFAULT_URL,
    App,
    AsJson,
    Browser,
    Country,
    Device,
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
from rumline.commands.outputs import Html, Markdown, Outputs


class Grouping(StrEnum):
    TARGET = "target"
    HOST = "host"
    MIXED = "mixed"


def opportunities(
    app: App = None,
    speedup: Annotated[
        float, typer.Option(metavar="SHARE", help="The share of its time that a target loses; 1 removes it.")
    ] = 0.5,
    group: Annotated[
        Grouping, typer.Option(help="host sums targets by host, and mixed only those of third parties.")
    ] = Grouping.TARGET,
    network: Annotated[
        bool, typer.Option("--network", help="Score the whole wait, with each document as a target.")
    ] = False,
    limit: Annotated[int, typer.Option(help="How many to list.")] = 20,
    name: Name = None,
    kind: Kind = None,
    release: Release = None,
    browser: Browser = None,
    device: Device = None,
    country: Country = None,
    filters: Filters = None,
    window: Window = None,
    since: Since = None,
    until: Until = None,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
    markdown: Markdown = None,
    html: Html = None,
) -> None:
    """Show what to fix first, and what APDEX and the Core Web Vitals would gain."""
    from rumline.reports.fetching import Reader
    from rumline.reports.opportunities import opportunities_report
    from rumline_aggregator.api.answers.attribution import OpportunitiesAnswer
    from rumline_aggregator.api.answers.vitals import VitalOpportunitiesAnswer
    from rumline_core.admin_client import AdminClient

    outputs = Outputs(as_json, markdown, html=html)
    outputs.check()
    audience = {"browser": browser, "device": device, "country": country}
    question = selection(
        filters, window, since, until, app=app, name=name, kind=kind, release=release, **audience
    )
    reader = Reader(AdminClient(url), question)
    asked = {"speedup": speedup, "limit": limit, "network": "include" if network else None}
    answer = reader.first(OpportunitiesAnswer, "opportunities", group=group.value, **asked)
    hosts = vitals = None
    if group == Grouping.TARGET:
        by_host = asked | {"group": "host", "party": "third"}
        hosts = reader.further("Third parties", OpportunitiesAnswer, "opportunities", **by_host)
    if reader.selects_vitals():
        vitals = reader.further("Web vitals", VitalOpportunitiesAnswer, "vitals/opportunities", limit=5)
    answer = answer.model_copy(update={"notes": reader.notes})
    parts = {
        "third_parties": hosts and hosts.as_json()["opportunities"],
        "vitals": vitals and vitals.as_json(),
    }
    outputs.deliver(answer.as_json() | parts, opportunities_report(answer, hosts, vitals))
