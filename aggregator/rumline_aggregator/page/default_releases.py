"""Which two releases to compare when they are not both given."""

from collections import Counter
from dataclasses import dataclass, replace

from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.releases import latest_releases
from rumline_aggregator.releases.checks import MIN_EVENTS
from rumline_core.model.datasets import TIMINGS, WEB_VITALS
from rumline_core.model.dimensions import NO_RELEASE, RELEASE
from rumline_core.text import quoted

_CANDIDATES = 1000  # the previews of branches can far outnumber the real releases


@dataclass(frozen=True)
class ReleasePair:
    base: str = ""
    head: str = ""
    problem: str | None = None  # why one of them is empty


def default_releases(engine: Engine, app: str, base: str = "", head: str = "") -> ReleasePair:
    """The newest release and the one before it, of those with enough events or vitals to be judged."""
    if base and head:
        return ReleasePair(base, head)
    known = latest_releases(engine.store, app, _CANDIDATES)
    order = [found.release for found in known if found.release not in (NO_RELEASE, base)]
    if not order:
        return ReleasePair(base, head, "Comparing needs two releases. Set data-release in the tag.")
    lives = Query(TIMINGS, (app,), known[0].first_ms, max(found.last_ms for found in known) + 1).by(
        RELEASE.name
    )
    sizes = Counter(
        {group.key[RELEASE.name]: group.events for group in engine.timings(lives, max_stages=0).groups}
    )
    if sum(size >= MIN_EVENTS for size in sizes.values()) < 2:
        for vitals in engine.vitals(replace(lives, dataset=WEB_VITALS)).groups:
            sizes |= {vitals.key[RELEASE.name]: max(figures.count for figures in vitals.vitals.values())}

    def newest(releases: list[str]) -> str:
        return ([release for release in releases if sizes[release] >= MIN_EVENTS] or releases or [""])[-1]

    head = head or newest(order)
    if base := base or newest(order[: order.index(head)] if head in order else order):
        return ReleasePair(base, head)
    which = "the only release" if len(order) == 1 else "the oldest release"
    return ReleasePair("", head, f"{quoted(head)} is {which}, so there is none before it to compare against.")
