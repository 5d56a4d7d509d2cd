"""What there is, and why there may be nothing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

from pydantic import BaseModel

from rumline_aggregator.context import Context
from rumline_aggregator.query.releases import last_event_times, latest_releases
from rumline_core import VERSION
from rumline_core.clock import format_time
from rumline_core.health import Health, Notice, merge_notices
from rumline_core.model.dimensions import KINDS
from rumline_core.model.drops import DROP_EXPLANATIONS
from rumline_core.reports.numbers import duration
from rumline_core.routes import as_setting
from rumline_core.store import StoreError, StoreSetupError
from rumline_core.store.learnt_routes import read_learnt_routes

_EXPLANATIONS = {reason.value: explanation for reason, explanation in DROP_EXPLANATIONS.items()}


class StoreStatus(BaseModel):
    up: bool
    location: str
    error: str | None
    damaged: bool


class Problem(BaseModel):
    kind: str
    message: str


class ClockStatus(BaseModel):
    offset_ms: int
    jumps: int


class ReleaseStatus(BaseModel):
    release: str
    first_event: str
    last_event: str


class AppStatus(BaseModel):
    app: str
    last_event: str
    target: float
    releases: list[ReleaseStatus]
    learnt_routes: list[str]
    routes_setting: str | None  # lines of rumline.toml that would make those the site's own


class Dropped(BaseModel):
    reason: str
    count: int
    explanation: str


class MeasuredShare(BaseModel):
    measured: int
    unmeasured: int
    unmeasured_share: float | None

    @classmethod
    def of(cls, measured: int, unmeasured: int) -> Self:
        seen = measured + unmeasured
        return cls(
            measured=measured, unmeasured=unmeasured, unmeasured_share=unmeasured / seen if seen else None
        )


class Status(BaseModel):
    version: str
    public_url: str | None
    store: StoreStatus
    problems: list[Problem]
    clock: ClockStatus
    apps: list[AppStatus] | None  # None while the store has not told
    dropped: list[Dropped]
    route_changes: MeasuredShare
    waits: dict[str, MeasuredShare]  # by kind; of transitions, the route changes
    notices: list[Notice]
    collectors: list[Health]


@dataclass(frozen=True)
class StoreState:
    """The part of the status that is read from the store."""

    apps: list[AppStatus] | None = None
    collectors: list[Health] = field(default_factory=list)
    error: str | None = None


def read_store_state(context: Context) -> StoreState:
    try:
        apps = [_app_status(context, app, ms) for app, ms in last_event_times(context.store).items()]
        return StoreState(apps, context.collectors())
    except (StoreError, StoreSetupError) as error:
        return StoreState(error=str(error))


def status(context: Context, stored: StoreState | None = None) -> Status:
    """This answers while the store is away too. Given `stored`, it asks the store nothing."""
    stored = stored or read_store_state(context)
    reports = (*stored.collectors, *context.collectors(ask_store=False))
    collectors = list({health.collector: health for health in reports}.values())
    dropped = sum((Counter(health.dropped) for health in collectors), Counter[str]())
    watch, waits = context.clock_watch, _waits(collectors)
    return Status(
        version=VERSION,
        public_url=context.public_url,
        store=StoreStatus(
            up=stored.error is None,
            location=context.store.label,
            error=stored.error,
            damaged=bool(context.damage()),
        ),
        problems=[Problem(kind=kind, message=message) for kind, message in problems(context, collectors)],
        clock=ClockStatus(offset_ms=watch.state.offset_ms, jumps=watch.jumps),
        apps=stored.apps,
        dropped=[
            Dropped(reason=reason, count=count, explanation=_EXPLANATIONS.get(reason, ""))
            for reason, count in dropped.most_common()
        ],
        route_changes=waits["transition"],
        waits=waits,
        notices=merge_notices(notice for health in collectors for notice in health.notices),
        collectors=collectors,
    )


def problems(context: Context, collectors: list[Health]) -> Iterator[tuple[str, str]]:
    """What is wrong with Rumline's own clock, store, disk and work in the background."""
    if problem := context.clock_watch.state.problem:
        yield "clock", problem
    if failure := context.upkeep.failure:
        yield "deletion", failure
    for source in list(context.problem_sources):
        yield from source()
    for finding in context.damage():
        yield "damage", f"{finding.message} `rumline doctor` clears this notice."
    for health in collectors:
        if health.disk_full:
            yield "disk", "The disk is full, so beacons are refused. Free some of it, or lower raw_days."
        if health.clock_offset_ms and context.store.shared:
            off = duration(abs(health.clock_offset_ms))
            yield "clock", f"The clock of the collector {health.collector} has jumped by {off}."


def _waits(collectors: list[Health]) -> dict[str, MeasuredShare]:
    measured = sum((Counter(health.waits_measured) for health in collectors), Counter[str]())
    unmeasured = sum((Counter(health.waits_unmeasured) for health in collectors), Counter[str]())
    return {kind: MeasuredShare.of(measured[kind], unmeasured[kind]) for kind in KINDS}


def _app_status(context: Context, app: str, last_event_ms: int) -> AppStatus:
    releases = latest_releases(context.store, app, context.settings.limits.releases_per_app)
    site_routes = context.settings.apps[app].routes if app in context.settings.apps else ()
    stored = read_learnt_routes(context.store, app) if context.settings.learns_routes(app) else []
    learnt = [route for route, _ in stored if route not in site_routes]
    return AppStatus(
        app=app,
        last_event=format_time(last_event_ms),
        target=context.settings.target(app),
        releases=[
            ReleaseStatus(
                release=r.release, first_event=format_time(r.first_ms), last_event=format_time(r.last_ms)
            )
            for r in releases
        ],
        learnt_routes=learnt,
        routes_setting=as_setting(app, [*site_routes, *learnt]) if learnt else None,
    )
