"""Reading an app's digest, with the same queries that answer the API."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from rumline_aggregator.budgets.judging import judge_budgets
from rumline_aggregator.budgets.storage import BudgetChange, read_changes
from rumline_aggregator.context import Context
from rumline_aggregator.incidents.model import Incident
from rumline_aggregator.incidents.storage import scan_incidents
from rumline_aggregator.notifications.digest.model import (
    Digest,
    DigestBudget,
    DigestFix,
    DigestIncident,
    DigestRelease,
    PeriodFigures,
)
from rumline_aggregator.notifications.quoting import Quote
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.opportunities import read_opportunities
from rumline_aggregator.query.query import MAX_GROUPS, Query
from rumline_aggregator.query.releases import last_event_times, latest_releases
from rumline_aggregator.query.targets import TargetSelection
from rumline_core.clock import DAY_MS, format_time
from rumline_core.model.datasets import TIMINGS, WEB_VITALS
from rumline_core.model.dimensions import NO_RELEASE
from rumline_core.model.vitals import CORE_VITALS
from rumline_core.schedule import local_time, span_before
from rumline_core.store import QueryLimitError, Store

# Is given the function that wraps whatever visitors sent, for the digest's sentences.
DigestWriter = Callable[[Quote], Digest]

_FIXES = 3
_PERCENTILES = (50, 75, 95)


def digest_apps(context: Context, start_ms: int, end_ms: int) -> list[str]:
    """An app that has fallen silent gets one more digest, which says so."""
    earliest_ms = _previous_start_ms(start_ms, end_ms, context.settings.zone)
    return [
        app
        for app, last_ms in last_event_times(context.store).items()
        if last_ms >= earliest_ms and _had_begun(context.store, app, end_ms)
    ]


def _had_begun(store: Store, app: str, time_ms: int) -> bool:
    """If the list of releases is cut, one that is left out may be older."""
    releases = latest_releases(store, app, MAX_GROUPS)
    return len(releases) == MAX_GROUPS or any(release.first_ms < time_ms for release in releases)


def gather_digest(context: Context, app: str, start_ms: int, end_ms: int) -> DigestWriter:
    engine, zone, notes = context.engine(), context.settings.zone, list[str]()
    query = Query(TIMINGS, (app,), start_ms, end_ms)
    current = _figures(engine, app, start_ms, end_ms, notes)
    previous = _figures(engine, app, _previous_start_ms(start_ms, end_ms, zone), start_ms, notes)
    incidents = sorted(scan_incidents(context.store, app, start_ms, end_ms), key=lambda each: -each.visitors)
    releases, budgets = _releases(engine, query, app), _budgets(context, app, start_ms, end_ms)
    try:
        opportunities = read_opportunities(engine, query, TargetSelection(grouping="mixed"), limit=_FIXES)
        fixes = [fix for fix in opportunities.summary.groups if fix.saved_ms]
        notes += opportunities.summary.notes
    except QueryLimitError:
        fixes = []
        notes.append("The fixes are left out: finding them needs more time or memory than a query may have.")
    address = urlencode({"app": app, "from": format_time(start_ms), "to": format_time(end_ms)}, safe=":")

    def write(quote: Quote) -> Digest:
        return Digest(
            app=app,
            timezone=zone.key,
            url=f"{context.admin_url}/?{address}",
            current=current,
            previous=previous,
            incidents=[_incident(incident, quote) for incident in incidents],
            releases=releases,
            budgets=budgets,
            fixes=[
                DigestFix(
                    type=fix.type,
                    target=fix.target,
                    apdex_gain=fix.apdex_gain,
                    small_sample=fix.small_sample,
                    text=fix.sentence(quote),
                )
                for fix in fixes
            ],
            notes=list(dict.fromkeys(notes)),
        )

    return write


def _previous_start_ms(start_ms: int, end_ms: int, zone: ZoneInfo) -> int:
    """A week on the team's clock is held against a week on it, also if one of them has an hour less."""
    on_the_clock = local_time(end_ms, zone) - local_time(start_ms, zone)
    span_ms = round(on_the_clock.total_seconds() * 1000)
    return span_before(start_ms, end_ms - start_ms if span_ms % DAY_MS else span_ms, zone)


def _figures(engine: Engine, app: str, start_ms: int, end_ms: int, notes: list[str]) -> PeriodFigures:
    timings = engine.timings(Query(TIMINGS, (app,), start_ms, end_ms), max_stages=0)
    vitals = engine.vitals(Query(WEB_VITALS, (app,), start_ms, end_ms))
    notes += [*timings.notes, *vitals.notes]
    group = next(iter(timings.groups), None)
    by_metric = vitals.groups[0].vitals if vitals.groups else {}
    core_vitals = {metric: by_metric[metric] for metric in CORE_VITALS if metric in by_metric}
    small_samples = [metric for metric, figures in core_vitals.items() if figures.small_sample]
    return PeriodFigures(
        start_ms=start_ms,
        end_ms=end_ms,
        count=group.apdex.count if group else 0,
        apdex=group.apdex.score if group else None,
        percentiles_ms={rank: group.percentiles_ms.get(rank) if group else None for rank in _PERCENTILES},
        failed=group.failed if group else 0,
        vitals={metric: figures.p75 for metric, figures in core_vitals.items()},
        small_samples=["timings", *small_samples] if group and group.apdex.small_sample else small_samples,
        incidents=sum(1 for _ in scan_incidents(engine.store, app, start_ms, end_ms)),
    )


def _incident(incident: Incident, quote: Quote) -> DigestIncident:
    return DigestIncident(
        id=incident.id,
        started_ms=incident.started_ms,
        ended_ms=incident.ended_ms,
        resolved_ms=incident.resolved_ms,
        resolution=incident.resolution,
        visitors=incident.visitors,
        text=replace(incident.finding, since_ms=None).sentence(quote),
    )


def _releases(engine: Engine, query: Query, app: str) -> list[DigestRelease]:
    new = [
        release
        for release in reversed(latest_releases(engine.store, app, MAX_GROUPS))
        if query.start_ms <= release.first_ms < query.end_ms and release.release != NO_RELEASE
    ]
    groups = engine.timings(query.by("release"), max_stages=0).groups if new else []
    scores = {group.key["release"]: group.apdex for group in groups}
    return [
        DigestRelease(
            release=release.release, first_ms=release.first_ms, count=apdex.count, apdex=apdex.score
        )
        for release in new
        if (apdex := scores.get(release.release))
    ]


def _budgets(context: Context, app: str, start_ms: int, end_ms: int) -> list[DigestBudget]:
    judged = judge_budgets(context, app)
    changes, end_ms = read_changes(context.store, start_ms, app), min(end_ms, context.clock())
    return [
        DigestBudget(
            **dict(budget), broken_ms=_broken_ms(changes.get((app, budget.id), []), start_ms, end_ms)
        )
        for budget in judged
    ]


def _broken_ms(changes: Sequence[BudgetChange], start_ms: int, end_ms: int) -> int:
    return sum(
        max(0, min(end_ms, following.time_ms if following else end_ms) - max(start_ms, change.time_ms))
        for change, following in zip_longest(changes, changes[1:])
        if change.budget.status == "broken"
    )
