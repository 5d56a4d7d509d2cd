"""Broken and missing parts of the embedded store. Each test damages a copy of one data directory."""

import json
import os
import shutil
from contextlib import contextmanager

import pytest

from rumline_aggregator.context import Context
from rumline_aggregator.deletion.eraser import erase, finish_interrupted
from rumline_aggregator.integrity import Integrity
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_aggregator.rollups.editing.selection import Selection
from rumline_aggregator.rollups.retention import apply_retention, day_partition
from rumline_core.clock import DAY_MS, HOUR_MS, now_ms
from rumline_core.clock_watch import ClockWatch
from rumline_core.data_dir import lock_data_dir
from rumline_core.model.datasets import TIMINGS
from rumline_core.settings import Settings
from rumline_core.store import DamageError, Store
from rumline_core.store.deletions import JournalEntry, record_deletion, unfinished_deletions
from testkit.command import eventually
from testkit.service import run_rumline, running_service
from testkit.store import event, put, record, roll_all

pytestmark = pytest.mark.slow

NOW_MS = now_ms()
EXPIRED_MS, ROLLED_MS, LARGE_MS = (NOW_MS // DAY_MS * DAY_MS - days * DAY_MS + HOUR_MS for days in (40, 3, 2))
COUNTS = {EXPIRED_MS: 10, ROLLED_MS: 600, LARGE_MS: 40_000}
NOT_ROLLED = 7
EVERYTHING = sum(COUNTS.values()) + NOT_ROLLED


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    settings = Settings(data_dir=tmp_path_factory.mktemp("original"))
    with lock_data_dir(settings.data_dir), Store(settings) as store:
        put(store, *(record([event(n % 999) for n in range(count)], ms) for ms, count in COUNTS.items()))
        roll_all(store, NOW_MS)
        while not apply_retention(store, settings, NOW_MS):
            pass
        put(store, record([event(1)] * NOT_ROLLED, NOW_MS))
        integrity = Integrity(store, settings, ClockWatch())
        integrity.check()
        assert integrity.findings() == []
    integrity.record_parts()
    return settings.data_dir


@pytest.fixture
def data(original, tmp_path):
    return shutil.copytree(original, tmp_path / "rumline-data", symlinks=True)


def parts(data, table, prefix=""):
    found = [path.parent for path in data.glob(f"clickhouse/data/rumline/{table}/{prefix}*/data.bin")]
    assert found
    return found


def zero(directories):
    for path in (path for directory in directories for path in directory.iterdir()):
        os.truncate(path, 0)


def flip_a_byte(directories, at=0.5):
    for path in (directory / "data.bin" for directory in directories):
        if content := bytearray(path.read_bytes()):
            content[int(len(content) * at)] ^= 0xFF
            path.write_bytes(content)


def remove(directories):
    for directory in directories:
        shutil.rmtree(directory)


@contextmanager
def checked(data):
    """The store after its check, and all that the check has to say."""
    settings = Settings(data_dir=data)
    with Store(settings) as store:
        integrity = Integrity(store, settings, ClockWatch())
        integrity.check()
        yield store, " ".join(finding.message for finding in integrity.findings())


def summary(store, start_ms=0, end_ms=NOW_MS + 1, **options):
    """The count, and whether the answer says that it may be short."""
    found = Engine(store, Settings(), lambda: NOW_MS).timings(
        Query(TIMINGS, ("mail",), start_ms, end_ms, **options)
    )
    return sum(group.events for group in found.groups), any("may be short" in note for note in found.notes)


@pytest.mark.parametrize("harm", [zero, flip_a_byte, remove])
def test_a_lost_ledger_is_rebuilt_with_its_expired_days(data, harm):
    harm(parts(data, "periods") + parts(data, "releases") + parts(data, "migrations"))
    with checked(data) as (store, said):
        assert "are rebuilt" in said
        assert summary(store) == (EVERYTHING, False)
        assert store.query("SELECT DISTINCT app, release FROM releases") == [("mail", "1")]
        # The new rollup must replace the old one, whose version the ledger no longer knew.
        assert put(store, record([event(1)], ROLLED_MS), record([event(1)], EXPIRED_MS)) == (1, 1)
        if harm is zero:
            roll_all(store, NOW_MS)
        assert summary(store) == (EVERYTHING + 1, False)


@pytest.mark.parametrize("links", ["followed", "left out"])
def test_a_copy_opens_whatever_became_of_its_links(original, tmp_path, links):
    copy = shutil.copytree(original, tmp_path / "copy", symlinks=links == "left out")
    for link in [path for path in copy.rglob("*") if path.is_symlink()]:
        link.unlink()
    with lock_data_dir(copy), checked(copy) as (store, said):
        assert (said, summary(store)) == ("", (EVERYTHING, False))


def test_lost_rollups_are_rebuilt_where_there_are_raw_rows_and_reported_where_not(data):
    remove(parts(data, "rollups", "86400"))
    with checked(data) as (store, said):
        assert "are lost, so figures may be short" in said
        assert summary(store, ROLLED_MS - 5 * DAY_MS, group_by=("name",)) == (EVERYTHING - 10, False)
        assert summary(store) == (EVERYTHING - 10, True)


@pytest.mark.parametrize("harm", [zero, remove])
def test_lost_events_are_reported_and_read_from_rollups_if_those_have_them(data, harm):
    lost = parts(data, "events", day_partition(ROLLED_MS)) + parts(data, "events", day_partition(NOW_MS))
    harm(lost)
    with checked(data) as (store, said):
        assert all(part.name in said for part in lost)
        assert summary(store) == (EVERYTHING - NOT_ROLLED, True)
        assert summary(store, LARGE_MS, LARGE_MS + 1) == (COUNTS[LARGE_MS], False)


def test_flipped_bits_name_their_part_and_cost_only_the_rows_beside_them(data):
    [part] = parts(data, "events", day_partition(LARGE_MS))
    flip_a_byte([part], at=0.9)
    with (
        Store(Settings(data_dir=data)) as store,
        pytest.raises(DamageError, match=f"{part.name} of the table events"),
    ):
        store.query("SELECT sum(id) FROM events")
    with checked(data) as (store, said):
        assert part.name in said
        count, warned = summary(store, LARGE_MS, LARGE_MS + 1, exact=True)
    assert warned
    assert COUNTS[LARGE_MS] / 2 < count < COUNTS[LARGE_MS]


@pytest.mark.parametrize("cut_off", [False, True])
def test_a_deletion_gets_past_a_corrupt_part(data, cut_off):
    with Store(settings := Settings(data_dir=data)) as store:
        put(store, record([event(1, "/private")], LARGE_MS))
        roll_all(store, NOW_MS)
        store.execute("OPTIMIZE TABLE events FINAL")
    flip_a_byte(parts(data, "events", day_partition(LARGE_MS)), at=0.9)
    with Store(settings) as store:
        context, selection = Context(settings, store), Selection(app="mail", filters={"name": ("/private",)})
        if cut_off:
            record_deletion(store, JournalEntry("a", 0, json.dumps({"selection": selection.model_dump()})))
            finish_interrupted(context)
        else:
            assert "cannot be searched" in erase(context, selection).notes[-1]
            assert summary(store) == (EVERYTHING, True)  # from the rollups, which were sound
        assert not unfinished_deletions(store)
        assert not store.query("SELECT 1 FROM events WHERE name = '/private'")
        assert store.damaged_reads  # which has the store checked, and the loss reported


def test_damage_shows_in_the_log_the_status_and_the_metrics_until_the_doctor_has_seen_it(data):
    [part] = parts(data, "events", day_partition(NOW_MS))
    os.truncate(part / "data.bin", 10)
    with running_service(data.parent, embedded=True) as service:
        status = eventually(
            lambda: (found := service.api("status"))["store"]["damaged"] and found, "the check"
        )
        assert part.name in status["problems"][0]["message"]
        assert [service.metric(f"rumline_store_damaged_{what}") for what in ("parts", "periods")] == [1, 1]
        assert "may be short" in service.api("summary", app="mail", window="7d")["notes"][0]
        assert "is in use by another Rumline" in run_rumline("doctor", cwd=data.parent).stderr
    assert part.name in service.log.read_text()

    rejected = data / "spool/rejected"
    rejected.mkdir()
    (rejected / "1700000000000-aa.v2.segment").write_bytes(b"not a record\n")
    (rejected / "1700000000000-bb.v3.segment").write_bytes(record([event(1)]))
    first, second = (run_rumline("doctor", *flags, cwd=data.parent) for flags in ((), ("--json",)))
    assert (first.returncode, first.stderr, second.returncode) == (1, "", 0)
    assert "Found 3 problems" in first.stdout
    assert json.loads(second.stdout)["ok"]
    assert [path.name[-11:] for path in data.glob("spool/*.segment")] == [".v3.segment"]
    assert len([*data.glob(f"damaged/events/*{part.name}/data.bin"), *data.glob("damaged/*-aa.*")]) == 2
    with checked(data) as (store, said):
        assert (said, summary(store)[1]) == ("", True)
