"""A deletion or a renaming from beginning to end."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import partial

import orjson
from pydantic import BaseModel

from rumline_aggregator.context import Context
from rumline_aggregator.deletion.extent import Extent
from rumline_aggregator.rollups.audit import keep_sound_rollups
from rumline_aggregator.rollups.editing.final_rollups import FinalRollups
from rumline_aggregator.rollups.editing.mentions import mentioned_texts, replace_mentions
from rumline_aggregator.rollups.editing.raw_rows import (
    busiest_values,
    change_raw_rows,
    count_raw_rows,
    delete_emptied_releases,
    names_that_repeat,
)
from rumline_aggregator.rollups.editing.selection import Selection
from rumline_aggregator.rollups.writer import RollupWriter
from rumline_aggregator.upkeep import Upkeep
from rumline_core.clock import DAY_MS, MINUTE_MS
from rumline_core.model.datasets import DATASETS, TIMINGS, WEB_VITALS
from rumline_core.store import Store, StoreError
from rumline_core.store.data_parts import broken_parts, set_aside_corrupt_parts
from rumline_core.store.deletions import JournalEntry, close_deletion, record_deletion, unfinished_deletions
from rumline_core.store.mutations import delete_rows, literal
from rumline_core.store.tables import stored_tables

_LISTED_NAMES = 20
_JSON_PATHS = literal('"(/[^"]*)"')


class _Stage(IntEnum):
    BEGUN = 0
    STAGED = 1  # the final rollups are summed under their new names


class _Plan(BaseModel):
    """What cannot be found out once the rows are gone. It is stored in the journal as JSON."""

    selection: Selection
    texts: list[str] = []
    releases: list[str] = []


def measure(context: Context, selection: Selection) -> Extent:
    store, counts = context.store, dict.fromkeys(DATASETS, 0)
    notes: list[str] = []
    for dataset in selection.datasets:
        final = FinalRollups(store, dataset, selection)
        counts[dataset] = count_raw_rows(store, dataset, selection) + final.count()
        notes += final.limitations()
    if others := names_that_repeat(store, selection, _LISTED_NAMES):
        notes.append(
            "Events of other names repeat a selected one, as interactions on that page or in their targets, "
            f"and they stay unless they are selected too: {', '.join(others)}"
        )
    return Extent(
        app=selection.app,
        done=False,
        events=counts[TIMINGS],
        vitals=counts[WEB_VITALS],
        names=busiest_values(store, selection, "name", _LISTED_NAMES),
        notes=[*notes, *_out_of_reach(context)],
    )


def erase(context: Context, selection: Selection) -> Extent:
    store, upkeep = context.store, context.upkeep
    with upkeep.suspended():
        _set_aside_damage(store)
        _finish_journal(context)
        upkeep.clear_spool(selection.app, partial(_is_selected, selection), selection.is_whole_app)
        extent = measure(context, selection)
        plan = _Plan(selection=selection)
        if not selection.is_whole_app:
            plan.texts = mentioned_texts(store, selection)
            plan.releases = [
                *selection.filters.get("release", ()),
                *busiest_values(store, selection, "release", 10_000),
            ]
            start_ms, end_ms = selection.start_ms, selection.end_ms
            for dataset in selection.datasets:  # afterwards a loss could not be told from the deletion
                whole_days = start_ms - start_ms % DAY_MS, end_ms + -end_ms % DAY_MS
                keep_sound_rollups(store, dataset, *whole_days, context.clock())
        upkeep.unfinished = True
        record_deletion(store, JournalEntry(secrets.token_hex(8), _Stage.BEGUN, plan.model_dump_json()))
        _finish_journal(context)
    return extent.model_copy(update={"done": True})


def finish_interrupted(context: Context) -> None:
    """Carry on with what a kill or a failure of the store cut off."""
    store, upkeep = context.store, context.upkeep
    if not upkeep.unfinished or upkeep.is_suspended:
        return
    if unfinished_deletions(store):
        with upkeep.suspended():
            if (began_s := time.monotonic()) >= upkeep.next_check_s:
                with _failure_in_status(upkeep):
                    _set_aside_damage(store)
                # That reads the whole store, so it must not run all the time while a deletion keeps failing.
                upkeep.next_check_s = began_s + 6 * (time.monotonic() - began_s)
            _finish_journal(context)
    elif not upkeep.is_suspended:
        upkeep.unfinished, upkeep.failure = False, None


def _set_aside_damage(store: Store) -> None:
    """A corrupt part cannot be changed, and the check that would find it waits for the deletion."""
    if not store.shared:
        known = broken_parts(store)
        set_aside_corrupt_parts(store)
        store.damaged_reads += broken_parts(store) != known


@contextmanager
def _failure_in_status(upkeep: Upkeep) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        upkeep.failure = (
            "A deletion or renaming is not finished, and Rumline goes on trying. Until then nothing is "
            f"rolled up or backed up. It failed with: {error}"
        )
        if isinstance(error, StoreError):
            raise StoreError(upkeep.failure) from None
        raise


def _finish_journal(context: Context) -> None:
    store, upkeep = context.store, context.upkeep
    entries = unfinished_deletions(store)
    for entry in entries:
        with _failure_in_status(upkeep):
            _finish_entry(context, entry)
    upkeep.unfinished, upkeep.failure = False, None
    if entries:
        for dataset in DATASETS:
            writer = RollupWriter(store, dataset, context.clock)
            while writer.step():
                pass
        for refresh in upkeep.after_deletion:
            refresh()


def _finish_entry(context: Context, entry: JournalEntry) -> None:
    store, upkeep = context.store, context.upkeep
    plan = _Plan.model_validate_json(entry.plan)
    if plan.selection.is_whole_app:
        with upkeep.without_watcher():
            for table, columns in stored_tables(store).items():
                if "app" in columns:
                    delete_rows(store, table, plan.selection.of_app)
    else:
        _change_selection(context, entry, plan)
    upkeep.record_parts()
    close_deletion(store, entry)


def _change_selection(context: Context, entry: JournalEntry, plan: _Plan) -> None:
    store, selection = context.store, plan.selection
    finals = [FinalRollups(store, dataset, selection) for dataset in selection.datasets]
    if selection.pattern and entry.stage < _Stage.STAGED:
        for final in finals:
            final.stage_renamed()
        record_deletion(store, entry._replace(stage=_Stage.STAGED))
    for dataset, final in zip(selection.datasets, finals, strict=True):
        if selection.pattern:
            final.finish_renaming()
        else:
            final.delete()
        change_raw_rows(store, dataset, selection, context.clock())
    _delete_parts(store, selection)
    if not selection.pattern:
        delete_emptied_releases(store, selection, plan.releases)
    if plan.texts:
        with context.upkeep.without_watcher():
            replace_mentions(store, selection, plan.texts)


def _is_selected(selection: Selection, record: bytes, time_ms: int) -> bool:
    """For a record of the app that is not stored. It goes whole if it holds a value of each filter."""
    holds_values = all(
        any(orjson.dumps(v) in record for v in values) for values in selection.filters.values()
    )
    return not selection.pattern and holds_values and selection.start_ms <= time_ms < selection.end_ms


def _delete_parts(store: Store, selection: Selection) -> None:
    """The parts of page views that hold a selected value or name, and those that join with them."""
    during = (
        f"{selection.of_app} AND received_ms >= {selection.start_ms} AND received_ms < {selection.end_ms}"
    )
    if selection.filters or selection.pattern:
        values = [orjson.dumps(value).decode() for values in selection.filters.values() for value in values]
        holds = "arrayExists(value -> position(fields, value) > 0, {values:Array(String)})"
        if selection.pattern:
            holds = f"arrayExists(name -> {selection.matches({})}, extractAll(fields, {_JSON_PATHS}))"
        keys = store.query(
            f"SELECT DISTINCT key FROM page_view_parts WHERE {during} AND {holds} LIMIT 100000",
            {"values": values} if values else None,
            in_background=True,
        )
        during += f" AND key IN {[key for (key,) in keys]}" if keys else " AND 0"
    delete_rows(store, "page_view_parts", during)


def _out_of_reach(context: Context) -> Iterator[str]:
    for health in context.collectors():
        if not health.shipping or health.spool_age_ms > MINUTE_MS:
            yield f"The collector {health.collector} has beacons waiting. Run this again once they are in."
    damaged_dir = context.settings.damaged_dir
    if not context.store.shared and broken_parts(context.store):
        yield (
            "The store has broken parts, which cannot be searched. "
            f"`rumline doctor` moves them to {damaged_dir}; then remove them by hand."
        )
    if any(path.is_dir() for path in damaged_dir.glob("*")):
        yield f"The broken parts in {damaged_dir} cannot be searched. Remove them by hand."
