"""What there is, and why there may be nothing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from rumline_aggregator.context import Context
from rumline_aggregator.query.releases import last_event_times, latest_releases
from rumline_core.clock import format_time
from rumline_core.health import Health
from rumline_core.model.drops import DROP_EXPLANATIONS, Drop
from rumline_core.reports.numbers import duration
from rumline_core.store import StoreError, StoreSetupError

_EXPLANATIONS = {reason.value: explanation for reason, explanation in DROP_EXPLANATIONS.items()}


def status(context: Context) -> dict[str, Any]:
    """This answers while the store is away too."""
    try:
        apps = [_app_document(context, app, ms) for app, ms in last_event_times(context.store).items()]
        collectors, problem = context.collectors(), None
    except (StoreError, StoreSetupError) as error:
        apps, collectors, problem = None, context.collectors(ask_store=False), str(error)
    dropped = sum((Counter(health.dropped) for health in collectors), Counter[str]())
    damaged, watch = bool(context.damage()), context.clock_watch
    return {
        "version": version("rumline"),
        "public_url": context.public_url,
        "store": {
            "up": problem is None,
            "location": context.store.label,
            "error": problem,
            "damaged": damaged,
        },
        "problems": [{"kind": kind, "message": message} for kind, message in problems(context, collectors)],
        "clock": {"offset_ms": watch.state.offset_ms, "jumps": watch.jumps},
        "apps": apps,
        "dropped": [
            {"reason": reason, "count": count, "explanation": _EXPLANATIONS.get(reason, "")}
            for reason, count in dropped.most_common()
        ],
        "route_changes": _route_changes_document(
            sum(health.route_changes_measured for health in collectors), dropped[Drop.UNMEASURED]
        ),
        "collectors": [asdict(health) for health in collectors],
    }


def problems(context: Context, collectors: list[Health]) -> Iterator[tuple[str, str]]:
    """What is wrong with Rumline's own clock, store and disk."""
    if problem := context.clock_watch.state.problem:
        yield "clock", problem
    for finding in context.damage():
        yield "damage", f"{finding.message} `rumline doctor` clears this notice."
    for health in collectors:
        if health.disk_full:
            yield "disk", "The disk is full, so beacons are refused. Free some of it, or lower raw_days."
        if health.clock_offset_ms and context.store.shared:
            off = duration(abs(health.clock_offset_ms))
            yield "clock", f"The clock of the collector {health.collector} has jumped by {off}."


def _route_changes_document(measured: int, unmeasured: int) -> dict[str, Any]:
    seen = measured + unmeasured
    share = unmeasured / seen if seen else None
    return {"measured": measured, "unmeasured": unmeasured, "unmeasured_share": share}


def _app_document(context: Context, app: str, last_event_ms: int) -> dict[str, Any]:
    releases = latest_releases(context.store, app, context.settings.limits.releases_per_app)
    return {
        "app": app,
        "last_event": format_time(last_event_ms),
        "target": context.settings.target(app),
        "releases": [
            {
                "release": r.release,
                "first_event": format_time(r.first_ms),
                "last_event": format_time(r.last_ms),
            }
            for r in releases
        ],
    }
