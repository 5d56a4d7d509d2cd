"""Writing the table that says when each release was first and last heard of."""

from collections.abc import Sequence

from rumline_core.clock import HOUR_MS
from rumline_core.model.datasets import DATASETS, TIMINGS, Dataset
from rumline_core.model.dimensions import OTHER
from rumline_core.store.store import Store

Sighting = tuple[str, str, int, int]  # the app, the release, and the first and last time

_COLUMNS = {
    "app": "String",
    "release": "String",
    "first_ms": "Int64",
    "last_ms": "Int64",
    "last_timing_ms": "Int64",
}


def record_releases(store: Store, dataset: Dataset, sightings: Sequence[Sighting]) -> None:
    if sightings:
        rows = [(*sighting, sighting[-1] if dataset is TIMINGS else 0) for sighting in sightings]
        store.insert("releases", _COLUMNS, rows)


def rebuild_releases(store: Store, now_ms: int) -> None:
    """Add what the table has lost, and take back what a clock that was ahead put into the future.

    An app whose last event lay years ahead could never be found silent.
    """
    future_ms = now_ms + HOUR_MS
    ahead = store.query(
        f"SELECT app, release, min(first_ms) FROM releases GROUP BY ALL HAVING max(last_ms) > {future_ms}"
    )
    if ahead:
        table = store.local_table("releases")
        store.execute(f"ALTER TABLE {table} DELETE WHERE last_ms > {future_ms} SETTINGS mutations_sync = 1")
        store.insert("releases", _COLUMNS, [(*key, *[min(ms, now_ms)] * 2, 0) for *key, ms in ahead])
    for dataset in DATASETS:
        sightings = store.query(
            f"""WITH toUnixTimestamp64Milli(time) AS ms
            SELECT app, release, min(ms), max(ms) FROM {dataset.table}
            WHERE retracted = 0 AND ms <= {future_ms} GROUP BY app, release
            UNION ALL
            SELECT app, release, toInt64(min(start)) * 1000, toInt64(max(start)) * 1000 FROM {dataset.rollups}
            WHERE tier = 3600 AND start <= {future_ms // 1000} AND release NOT IN ('', '{OTHER}')
                AND (app, release) NOT IN (SELECT app, release FROM releases)
                AND (app, release) NOT IN (SELECT app, release FROM {dataset.table})
            GROUP BY app, release""",
            in_background=True,
        )
        record_releases(store, dataset, [(app, name, first, last) for app, name, first, last in sightings])
