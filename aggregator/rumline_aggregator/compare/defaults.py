"""Which two releases to compare when they are not both given."""

from dataclasses import dataclass

from rumline_aggregator.compare.measure_checks import MIN_EVENTS
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.releases import latest_releases
from rumline_core.model.datasets import TIMINGS
from rumline_core.model.dimensions import NO_RELEASE, RELEASE
from rumline_core.text import quoted


@dataclass(frozen=True)
class ReleasePair:
    base: str = ""
    head: str = ""
    problem: str | None = None  # why one of them is empty


def default_releases(engine: Engine, app: str, base: str = "", head: str = "") -> ReleasePair:
    """The newest release and the one before it, of those with enough events to be judged."""
    if base and head:
        return ReleasePair(base, head)
    known = latest_releases(engine.store, app, engine.settings.limits.releases_per_app)
    order = [own.release for own in known if own.release not in (NO_RELEASE, base)]
    if not order:
        return ReleasePair(base, head, "Comparing needs two releases. Set data-release in the tag.")
    lifetimes = Query(TIMINGS, (app,), known[0].first_ms, max(own.last_ms for own in known) + 1)
    groups = engine.timings(lifetimes.by(RELEASE.name), max_stages=0).groups
    real = {group.key[RELEASE.name] for group in groups if group.events >= MIN_EVENTS}

    def newest(releases: list[str]) -> str:
        return ([own for own in releases if own in real] or releases or [""])[-1]

    head = head or newest(order)
    if base := base or newest(order[: order.index(head)] if head in order else order):
        return ReleasePair(base, head)
    which = "the only release" if len(order) == 1 else "the oldest release"
    return ReleasePair("", head, f"{quoted(head)} is {which}, so there is none before it to compare against.")
