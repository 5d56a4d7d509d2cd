"""Checking a stopped installation, and repairing what can be repaired."""

import os
import shutil
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rumline.guard import check_admin_exposure
from rumline.running import running_instance
from rumline_aggregator.integrity import Integrity
from rumline_aggregator.rollups.writer import RollupWriter
from rumline_collector.records import read_records
from rumline_collector.senders import open_geoip
from rumline_collector.spool import REJECTED, list_segments, prepare_spool
from rumline_core.clock_watch import ClockState, ClockWatch
from rumline_core.data_dir import is_data_dir, lock_for_maintenance, make_private
from rumline_core.disk_reserve import adjust_reserve
from rumline_core.errors import InputError
from rumline_core.model.datasets import DATASETS
from rumline_core.reports.model import Column, Report, Table, Text, Tone
from rumline_core.reports.numbers import counted
from rumline_core.settings import Settings
from rumline_core.store import DamageError, Store
from rumline_core.store.trusted_time import read_clock, write_clock

State = Literal["ok", "repaired", "warning", "problem"]

_TONES: dict[State, Tone] = {"ok": "good", "repaired": "good", "warning": "warning", "problem": "bad"}


@dataclass(frozen=True)
class Check:
    subject: str
    state: State
    message: str


_ACCEPTED = Check("clock", "repaired", "The system clock is trusted from now on.")


def run_checks(settings: Settings, accept_clock: bool) -> list[Check]:
    if accept_clock and (running := running_instance(settings)):
        running.change("POST", "/api/clock/accept")
        return [_ACCEPTED]
    has_data_dir = is_data_dir(settings.data_dir)
    checks = [_check_settings(settings)]
    if not has_data_dir and not settings.clickhouse:
        return [*checks, _check_new_data_dir(settings.data_dir)]
    with lock_for_maintenance(settings.data_dir) if has_data_dir else nullcontext(), Store(settings) as store:
        if has_data_dir:
            checks += [_check_disk(settings), *_check_spool(settings)]
        watch = ClockWatch()
        integrity = Integrity(store, settings, watch)
        if not accept_clock:
            with suppress(DamageError):  # the check of the store reports it
                watch.resume(read_clock(store))
        checks += [*_check_store(store, integrity, watch, settings), _check_clock(store, watch, accept_clock)]
    integrity.record_parts()
    return checks


def doctor_report(checks: list[Check]) -> Report:
    problems = sum(check.state == "problem" for check in checks)
    headline = (
        Text(f"Found {counted(problems, 'problem')}.", "bad")
        if problems
        else Text("All is in order.", "good")
    )
    rows: list[list[str | Text]] = [[c.subject, Text(c.state, _TONES[c.state]), c.message] for c in checks]
    return Report("Rumline doctor", headline, [Table([Column("Check"), Column("Result"), Column("")], rows)])


def _check_settings(settings: Settings) -> Check:
    try:
        check_admin_exposure(settings)
        if settings.geoip_file:
            open_geoip(settings.geoip_file)
    except InputError as error:
        return Check("settings", "problem", str(error))
    return Check("settings", "ok", "They are valid.")


def _check_new_data_dir(directory: Path) -> Check:
    nearest = next(
        path for path in (directory.absolute(), *directory.absolute().parents) if os.path.lexists(path)
    )
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        return Check("data", "problem", f"{directory} cannot be made: {nearest} is not a writable folder.")
    return Check("data", "warning", f"There is none in {directory} yet. If it is elsewhere, give --data-dir.")


def _check_disk(settings: Settings) -> Check:
    full = not settings.clickhouse and adjust_reserve(settings.data_dir)
    free = shutil.disk_usage(settings.data_dir).free
    if full:
        return Check("disk", "problem", "It is full. Free some of it, or lower raw_days and start Rumline.")
    if free < settings.limits.spool_bytes:
        return Check("disk", "warning", f"{free >> 20:,} MB are free, which is less than limits.spool_bytes.")
    return Check("disk", "ok", f"{free >> 20:,} MB are free.")


def _check_spool(settings: Settings) -> Iterator[Check]:
    prepare_spool(settings.spool_dir)
    waiting = list_segments(settings.spool_dir)
    yield Check("spool", "ok", f"It holds {counted(len(waiting), 'segment')} for the next start.")
    for segment in list_segments(settings.spool_dir / REJECTED):
        name = segment.path.name
        if damaged := read_records(segment.path.read_bytes()).damaged:
            make_private(settings.damaged_dir)
            segment.path.rename(settings.damaged_dir / name)
            lost = f"{name} has lost {counted(damaged, 'record')}, and its others are stored"
            yield Check("spool", "problem", f"{lost}. It is moved to {settings.damaged_dir}.")
        else:
            segment.path.rename(settings.spool_dir / name)
            yield Check("spool", "warning", f"The store had rejected {name}. The next start tries it again.")


def _check_clock(store: Store, watch: ClockWatch, accept: bool) -> Check:
    if accept:
        write_clock(store, ClockState(watch.now_ms()))
        return _ACCEPTED
    if problem := watch.state.problem:
        return Check("clock", "warning", problem)
    return Check("clock", "ok", "It agrees with the last run.")


def _check_store(
    store: Store, integrity: Integrity, watch: ClockWatch, settings: Settings
) -> Iterator[Check]:
    if not integrity.check():
        yield Check(
            "store", "warning", "A deletion was cut off. Start Rumline to finish it, and check again."
        )
        return
    findings = integrity.findings()
    for dataset in DATASETS if findings else ():
        writer = RollupWriter(store, dataset, watch.now_ms)
        while writer.step():
            pass
    integrity.acknowledge()
    for finding in findings:
        yield Check("store", "problem" if finding.lost else "repaired", finding.message)
    if any(part.path for part in integrity.parts):
        yield Check("store", "repaired", f"The broken parts are moved to {settings.damaged_dir}.")
    if not findings:
        yield Check("store", "ok", "Raw rows, rollups and their ledger agree.")
