"""`rumline rules`"""

import re
from typing import Annotated

import typer

from rumline.commands.options import AsJson, Config
from rumline.terminal import print_json
from rumline_aggregator.alerts.rule import AlertPolicy
from rumline_core.clock import DAY_MS, format_span, parse_span_ms
from rumline_core.errors import InputError
from rumline_core.text import quoted

_DEFAULT = AlertPolicy()
_LONGEST_SPAN_MS = 7 * DAY_MS


def rules(
    config: Config = None,
    min_events: Annotated[
        int, typer.Option(min=1, max=10**9, metavar="N", help="Fewer events in a window raise no alert.")
    ] = _DEFAULT.min_events,
    slow_share: Annotated[
        float, typer.Option(metavar="SHARE", help="Alert above this share of slow events.")
    ] = _DEFAULT.slow_share,
    error_share: Annotated[
        float, typer.Option(metavar="SHARE", help="Alert above this share of errors and timeouts.")
    ] = _DEFAULT.error_share,
    drop_share: Annotated[
        float, typer.Option(metavar="SHARE", help="Alert above this share dropped for one reason.")
    ] = _DEFAULT.drop_share,
    silence: Annotated[
        str, typer.Option(metavar="SPAN", help="Alert when a busy app has sent nothing for this long.")
    ] = format_span(_DEFAULT.silence_ms),
    hold: Annotated[
        str | None,
        typer.Option(metavar="SPAN", help="How long a condition must last. [default: each alert's own]"),
    ] = None,
    runbook_url: Annotated[
        str, typer.Option(metavar="URL", help="Where people on call can read docs/alerts.md.")
    ] = _DEFAULT.runbook_url,
    grafana_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Link each alert to its dashboard in this Grafana.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print Prometheus alert rules for the configured apps and targets."""
    from rumline_aggregator.alerts.document import rules_document, rules_yaml
    from rumline_core.settings import load_settings

    settings = load_settings(config)
    policy = AlertPolicy(
        targets={app: settings.target(app) for app in sorted(settings.apps)},
        min_events=min_events,
        slow_share=_share(slow_share, "--slow-share"),
        error_share=_share(error_share, "--error-share"),
        drop_share=_share(drop_share, "--drop-share"),
        silence_ms=_span_ms(silence, "--silence"),
        hold=None if hold is None else format_span(_span_ms(hold, "--hold")),
        runbook_url=_address(runbook_url, "--runbook-url", r"[^#]+"),
        grafana_url=None
        if grafana_url is None
        else _address(grafana_url, "--grafana-url", r"https?://[^#?]+"),
    )
    if as_json:
        print_json(rules_document(policy))
    else:
        print(rules_yaml(policy), end="")


def _share(value: float, flag: str) -> float:
    if not 0 < value < 1:
        raise InputError(f"{flag} must be above 0 and below 1, such as 0.05 for 5%, not {value:g}")
    return value


def _span_ms(text: str, flag: str) -> int:
    span_ms = parse_span_ms(text, flag)
    if span_ms > _LONGEST_SPAN_MS:
        raise InputError(f"{flag} must be at most {format_span(_LONGEST_SPAN_MS)}, not {quoted(text)}")
    return span_ms


def _address(url: str, flag: str, shape: str) -> str:
    """It gets a path or a fragment added and goes into a template, where braces have a meaning."""
    if not (url.isprintable() and re.fullmatch(shape, url)) or re.search(r"[ {}]", url):
        raise InputError(
            f"{flag} must be a plain address such as https://example.com/path, not {quoted(url)}"
        )
    return url
