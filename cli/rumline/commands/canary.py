"""`rumline canary`"""

import time
from collections.abc import Callable
from typing import Annotated, Any

import typer

from rumline.commands.compare import Base, Checks, Head, Tolerance, deliver_comparison
from rumline.commands.options import DEFAULT_URL, App, AsJson, Filters, Url, with_filters
from rumline.commands.outputs import Html, Markdown, Outputs
from rumline.terminal import print_notice
from rumline_core.clock import parse_span_ms
from rumline_core.errors import NotMeasuredError

# A bad canary shows soon, so the first pauses are short. Each is twice the one before.
_FIRST_PAUSE_S = 2.0


def canary(
    base: Base,
    head: Head,
    app: App = None,
    max_wait: Annotated[str, typer.Option(metavar="SPAN", help="How long to wait for a verdict.")] = "1h",
    interval: Annotated[
        str, typer.Option(metavar="SPAN", help="The longest pause between questions.")
    ] = "1m",
    tolerance: Tolerance = None,
    checks: Checks = None,
    filters: Filters = None,
    since: Annotated[
        str | None,
        typer.Option("--from", metavar="TIME", help="Leave out earlier events, as of an earlier attempt."),
    ] = None,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
    markdown: Markdown = None,
    html: Html = None,
) -> None:
    """Watch a canary release until it passes or fails.

    Exits with 0 for pass and 1 for fail. When the time is up, it exits with 3 if the verdict is still
    inconclusive, and with 4 if nothing could be measured.
    """
    from rumline.reports.fetching import only_app
    from rumline_core.admin_client import AdminClient

    outputs = Outputs(as_json, markdown, html=html)
    outputs.check()
    wait_s = parse_span_ms(max_wait, "--max-wait") / 1000
    interval_s = parse_span_ms(interval, "--interval") / 1000
    question = {"base": base, "head": head, "tolerance": tolerance, "checks": checks, "from": since}
    question, client = with_filters(question, filters), AdminClient(url)
    question["app"] = only_app(client) if app is None else app
    document = poll(lambda: client.get("/api/canary", **question), wait_s, interval_s)
    deliver_comparison(outputs, document, "Rumline canary")


def poll(
    ask: Callable[[], Any],
    wait_s: float,
    interval_s: float,
    clock: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
) -> Any:
    """The first pass or fail, or the last answer. A server that has answered may be away for a while."""
    deadline_s, pause_s, said = clock() + wait_s, _FIRST_PAUSE_S, ""
    document = ask()
    state = document["reason"]
    while document["verdict"] not in ("pass", "fail") and (left_s := deadline_s - clock()) > 0:
        if state != said:
            print_notice(f"Waiting. {state}")
        sleep(min(pause_s, interval_s, left_s))
        pause_s, said = min(2 * pause_s, interval_s), state
        try:
            document = ask()
            state = document["reason"]
        except NotMeasuredError as error:
            if clock() >= deadline_s:
                raise
            state = str(error)
    return document
