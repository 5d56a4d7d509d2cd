"""The days that still have raw rows: those rows are changed, and their rollups are made again."""

from rumline_aggregator.rollups.editing.final_rollups import among
from rumline_aggregator.rollups.editing.selection import Selection
from rumline_aggregator.rollups.retention import raw_tables
from rumline_core.clock import HOUR_MS, MINUTE_MS
from rumline_core.model.datasets import DATASETS, Dataset
from rumline_core.routes import CONTROL_MARK
from rumline_core.store import Store
from rumline_core.store.mutations import delete_rows, is_one_of, update_rows
from rumline_core.store.periods import (
    KEPT,
    MINUTES_KEPT_MS,
    Period,
    read_periods,
    record_arrivals,
    write_periods,
)


def count_raw_rows(store: Store, dataset: Dataset, selection: Selection) -> int:
    sql = f"SELECT count() FROM {dataset.table} FINAL WHERE retracted = 0 AND {selection.raw_rows(dataset)}"
    return int(store.query(sql, in_background=True)[0][0])


def change_raw_rows(store: Store, dataset: Dataset, selection: Selection, now_ms: int) -> None:
    """Afterwards the app has no rollup of the periods that changed, and the ledger says that they are due."""
    minutes_since_ms = (now_ms - MINUTES_KEPT_MS - HOUR_MS) // HOUR_MS * HOUR_MS
    selected = selection.raw_rows(dataset)
    rows = store.query(
        f"""WITH toUnixTimestamp64Milli(time) AS ms, ms < {minutes_since_ms} AS is_old
        SELECT DISTINCT ms - ms % if(is_old, {HOUR_MS}, {MINUTE_MS}), is_old FROM {dataset.table}
        WHERE {selected}""",
        in_background=True,
    )
    touched = [(time_ms, bool(is_old)) for time_ms, is_old in rows]
    # First, since the rows that tell which periods change are about to go.
    record_arrivals(store, touched, dataset)
    for table in reversed(raw_tables(dataset)):
        if selection.pattern:
            update_rows(store, table, selection.renaming_sql(dataset), selected)
        else:
            delete_rows(store, table, selected)
    # Again, since another aggregator may have been in the middle of a rollup.
    record_arrivals(store, touched, dataset)

    # A rollup that was kept after damage is part of coarser ones, which the raw rows did not point to.
    periods = read_periods(store, selection.start_ms, selection.end_ms, ledger=dataset.ledger)
    coarser = {
        Period(tier_ms, kept.start_ms - kept.start_ms % tier_ms, arrivals=1)
        for kept in periods
        for tier_ms in dataset.tiers_ms
        if KEPT in kept.groupings and tier_ms > kept.tier_ms
    }
    write_periods(store, coarser, dataset.ledger)

    periods = read_periods(store, selection.start_ms, selection.end_ms, ledger=dataset.ledger)
    outdated = [period for period in periods if not period.current]
    unread = f"{among(outdated)} OR (tier = 60 AND start < {minutes_since_ms // 1000})"
    delete_rows(store, dataset.rollups, f"{selection.of_app} AND ({unread})")


def delete_emptied_releases(store: Store, selection: Selection, releases: list[str]) -> None:
    emptied = set(releases)
    for table in (table for dataset in DATASETS for table in (dataset.table, dataset.rollups)):
        rows = store.query(
            f"SELECT DISTINCT release FROM {table} WHERE {selection.of_app}", in_background=True
        )
        emptied -= {release for (release,) in rows}
    delete_rows(store, "releases", f"{selection.of_app} AND {is_one_of('release', sorted(emptied))}")


def names_that_repeat(store: Store, selection: Selection, limit: int) -> list[str]:
    """Of the rows that stay although they repeat a selected page: as an interaction on it, or in a target."""
    if selection.filters.keys() != {"name"}:
        return []
    pages = {f"page{number}": page for number, page in enumerate(selection.filters["name"])}
    repeats = [f"startsWith(name, concat({{{key}:String}}, '{CONTROL_MARK}'))" for key in pages]
    repeats += [
        f"arrayExists(target -> endsWith(target, {{{key}:String}}), targets)"
        for key, page in pages.items()
        if page.startswith("/") and page != "/"
    ]
    rows = " UNION ALL ".join(
        f"SELECT name FROM {dataset.table} WHERE {selection.of_app_in_range} "
        f"AND NOT {selection.matches({'name': 'name'})} AND ({' OR '.join(repeats)})"
        for dataset in selection.datasets
    )
    sql = f"SELECT name FROM ({rows}) GROUP BY name ORDER BY count() DESC, name LIMIT {limit}"
    return [name for (name,) in store.query(sql, pages, in_background=True)]


def busiest_values(store: Store, selection: Selection, column: str, limit: int) -> list[str]:
    rows = " UNION ALL ".join(
        f"SELECT {column} FROM {dataset.table} WHERE {selection.raw_rows(dataset)}"
        for dataset in selection.datasets
    )
    sql = f"SELECT {column} FROM ({rows}) GROUP BY {column} ORDER BY count() DESC, {column} LIMIT {limit}"
    return [value for (value,) in store.query(sql, in_background=True)]
