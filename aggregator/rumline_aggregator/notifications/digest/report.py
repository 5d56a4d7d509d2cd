"""A digest in words. The command, mail and chat all show this report."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from zoneinfo import ZoneInfo

from rumline_aggregator.notifications.digest.model import Digest, PeriodFigures
from rumline_aggregator.notifications.quoting import Quote
from rumline_core.model.apdex import SMALL_SAMPLE, format_score
from rumline_core.model.vitals import VITALS
from rumline_core.reports.model import Block, Column, Heading, Report, Table, Text, Tone
from rumline_core.reports.numbers import MISSING, counted, duration, milliseconds, number, percent
from rumline_core.schedule import local_time

_MAX_LISTED = 5
_ENDINGS = {
    "recovered": "recovered after {}",
    "lasting": "closed after {} without recovering",
    "no-traffic": "closed after {} for lack of traffic",
}
# Not the asterisk of other reports, which a chat service would read as emphasis.
_FEW_EVENTS = "†"
_FEW_EVENTS_KEY = f"{_FEW_EVENTS} This rests on fewer than {SMALL_SAMPLE} events."
_BUDGET_TONES: dict[str, Tone] = {"broken": "bad", "unknown": "muted"}

When = Callable[[int], str]


def digest_report(digest: Digest, quote: Quote = str) -> Report:
    """The digest's own sentences must have been written with the same `quote`."""
    when = partial(_when, zone=ZoneInfo(digest.timezone))
    current, previous = digest.current, digest.previous
    period = (
        f"{when(current.start_ms)} to {when(current.end_ms)}, against the period from "
        f"{when(previous.start_ms)}. Times are in {digest.timezone}."
    )
    blocks = [
        Text(period, "muted"),
        _figures(current, previous),
        *([Text(_FEW_EVENTS_KEY, "muted")] if current.small_samples or previous.small_samples else []),
        *_incidents(digest, when),
        *_releases(digest, when, quote),
        *_budgets(digest, quote),
        *_fixes(digest),
        *([Heading("Notes")] if digest.notes else []),
        *(Text(note, "muted") for note in digest.notes),
    ]
    return Report(f"Digest of {quote(digest.app)}", Text(_headline(digest)), blocks)


def _when(time_ms: int, zone: ZoneInfo) -> str:
    time = local_time(time_ms, zone)
    return f"{time:%a} {time.day} {time:%b %H:%M}"


def _score(apdex: float | None) -> str:
    return MISSING if apdex is None else format_score(apdex)


def _marked(text: str, period: PeriodFigures, sample: str = "timings") -> str:
    return text + _FEW_EVENTS if sample in period.small_samples and text != MISSING else text


def _headline(digest: Digest) -> str:
    now, before = (_marked(_score(period.apdex), period) for period in (digest.current, digest.previous))
    against = "with none to compare it with" if before == MISSING else f"against {before} before"
    score = "No events arrived" if now == MISSING else f"APDEX was {now}, {against}"
    counts = [counted(digest.current.incidents, "incident"), counted(len(digest.releases), "new release")]
    if digest.budgets:
        statuses = Counter(budget.status for budget in digest.budgets)
        counts.append(f"{statuses['broken']} of {counted(len(digest.budgets), 'budget')} broken")
        if statuses["unknown"]:
            counts.append(f"{statuses['unknown']} unknown")
    return f"{score}. {', '.join(counts)}."


def _figures(current: PeriodFigures, previous: PeriodFigures) -> Table:
    metrics = [metric for metric in VITALS if metric in current.vitals or metric in previous.vitals]

    def cells(period: PeriodFigures) -> dict[str, str]:
        timings = {
            "APDEX": _score(period.apdex),
            **{f"p{rank} time": milliseconds(value) for rank, value in period.percentiles_ms.items()},
            "Errors and timeouts": percent(period.failed / period.count if period.count else None, 2),
        }
        vitals = {metric: VITALS[metric].format(p75) for metric, p75 in period.vitals.items()}
        return {
            "Events": number(period.count),
            **{name: _marked(text, period) for name, text in timings.items()},
            **{f"p75 {metric}": _marked(vitals.get(metric, MISSING), period, metric) for metric in metrics},
            "Incidents": number(period.incidents),
        }

    before = cells(previous)
    columns = [Column("Figure"), Column("Now", numeric=True), Column("Before", numeric=True)]
    return Table(columns, [(name, value, before[name]) for name, value in cells(current).items()])


def _incidents(digest: Digest, when: When) -> Iterator[Block]:
    if digest.incidents:
        yield Heading("Incidents")
    for incident in digest.incidents[:_MAX_LISTED]:
        ending = "still open"
        if incident.resolved_ms and incident.resolution:
            lasted_ms = (incident.ended_ms or incident.resolved_ms) - incident.started_ms
            ending = _ENDINGS[incident.resolution].format(duration(lasted_ms))
        hit = counted(incident.visitors, "visitor")
        yield Text(f"{when(incident.started_ms)}, {ending}, {hit} hit: {incident.text}")
    yield from _more(len(digest.incidents), "incident")


def _releases(digest: Digest, when: When, quote: Quote) -> Iterator[Block]:
    if digest.releases:
        yield Heading("New releases")
    for release in digest.releases[:_MAX_LISTED]:
        figures = f"APDEX {_score(release.apdex)} over {counted(release.count, 'event')}"
        yield Text(f"Release {quote(release.release)}, since {when(release.first_ms)}: {figures}.")
    yield from _more(len(digest.releases), "release")


def _budgets(digest: Digest, quote: Quote) -> Iterator[Block]:
    if digest.budgets:
        yield Heading("Budgets")
    for budget in sorted(digest.budgets, key=lambda budget: budget.status != "broken"):
        history = (
            f" It was broken for {duration(budget.broken_ms)} of this period." if budget.broken_ms else ""
        )
        text = f"{budget.status.capitalize()} now. {budget.sentence(quote)}{history}"
        yield Text(text, _BUDGET_TONES.get(budget.status, "plain"))


def _fixes(digest: Digest) -> Iterator[Block]:
    if digest.fixes:
        yield Heading("The fixes that would gain most")
    for fix in digest.fixes:
        yield Text(
            fix.text + (f" That rests on fewer than {SMALL_SAMPLE} events." if fix.small_sample else "")
        )


def _more(count: int, noun: str) -> Iterator[Text]:
    if count > _MAX_LISTED:
        yield Text(f"The page has {counted(count - _MAX_LISTED, f'more {noun}')}.", "muted")
