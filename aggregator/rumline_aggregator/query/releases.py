"""The apps and releases that have sent events."""

from collections.abc import Iterable
from dataclasses import dataclass

from rumline_core.store import Store


@dataclass(frozen=True)
class Release:
    app: str
    release: str
    first_ms: int
    last_ms: int


def last_event_times(store: Store) -> dict[str, int]:
    """By app. Vitals count only in an app with no timings, or they would hide that those have stopped."""
    rows = store.query(
        "SELECT app, if(max(last_timing_ms) > 0, max(last_timing_ms), max(last_ms)) AS last FROM releases "
        "GROUP BY app ORDER BY last DESC LIMIT 1000"
    )
    return dict(sorted((app, last_ms) for app, last_ms in rows))


def latest_releases(store: Store, app: str, limit: int) -> list[Release]:
    """Those heard from most recently, in the order in which they first appeared."""
    rows = store.query(
        """
        SELECT app, release, min(first_ms), max(last_ms) AS last FROM releases WHERE app = {app:String}
        GROUP BY app, release ORDER BY last DESC LIMIT {limit:UInt32}
        """,
        {"app": app, "limit": limit},
    )
    return sorted((Release(*row) for row in rows), key=lambda release: release.first_ms)


def find_releases(store: Store, wanted: Iterable[tuple[str, str]]) -> list[Release]:
    """`wanted` holds pairs of app and release."""
    rows = store.query(
        """
        SELECT app, release, min(first_ms) AS first, max(last_ms) FROM releases
        WHERE (app, release) IN {wanted:Array(Tuple(String, String))} GROUP BY app, release ORDER BY first
        """,
        {"wanted": list(wanted)},
    )
    return [Release(*row) for row in rows]
