"""From the spool to the store: torn, damaged, rejected and repeated."""

import asyncio
import errno
import os
import resource
import signal

import pytest

from rumline_collector import records
from rumline_collector.shipper import Shipper
from rumline_collector.spool import list_segments, write_segment
from rumline_core.clock import DAY_MS, MINUTE_MS, now_ms
from rumline_core.clock_watch import ClockWatch
from rumline_core.store import QueryLimitError, StoreError, ingest
from rumline_core.store.batch import Batch
from testkit.store import event, put, record


@pytest.fixture
def app(request):
    return request.node.name[-60:]


@pytest.fixture
def shipper(intake, store):
    return Shipper(intake.settings, store, intake.shared, ClockWatch())


def totals(store, app):
    sql = "SELECT total_ms FROM events FINAL WHERE app = {app:String} AND retracted = 0 ORDER BY total_ms"
    return [total_ms for (total_ms,) in store.query(sql, {"app": app})]


def test_an_open_segment_waits_until_it_is_synced(intake, store, shipper, app, monkeypatch):
    synced, fsync = [], os.fsync
    monkeypatch.setattr(os, "fsync", lambda fd: (synced.append(os.fstat(fd).st_ino), fsync(fd)))
    intake.send({"name": "a", "total": 1}, app=app)
    [segment] = list_segments(intake.settings.spool_dir)
    shipper.ship()
    assert totals(store, app) == []
    asyncio.run(intake.writer.sync())
    assert segment.path.stat().st_ino in synced
    shipper.ship()
    assert (totals(store, app), list_segments(intake.settings.spool_dir)) == ([1], [])


@pytest.mark.parametrize("cut", [1, 30])
def test_a_torn_tail_costs_nothing_before_it(intake, store, shipper, app, cut):
    whole, torn = (record([event(total)], app=app) for total in (1, 2))
    write_segment(intake.settings.spool_dir, [whole, torn[:-cut]])
    shipper.ship()
    assert (totals(store, app), intake.dropped()) == ([1], {})


def test_damaged_and_rejected_segments_are_set_aside_and_block_nothing(intake, store, shipper, app, caplog):
    spool = intake.settings.spool_dir
    first, second, third, fourth = (record([event(total)], app=app) for total in (1, 2, 3, 4))
    write_segment(spool, [first, second.replace(b",2,", b",7,"), third])
    write_segment(spool, [record([event(5, outcome="not-an-outcome")], app=app)])
    write_segment(spool, [records.record(records.EVENTS, {"not": "a row"})])
    write_segment(spool, [fourth])
    shipper.ship()
    assert (totals(store, app), intake.dropped()) == ([1, 3, 4], {"damaged": 1})
    assert (len(list_segments(spool)), len(list_segments(spool / "rejected"))) == (0, 3)
    assert caplog.text.count("set aside") == 2


def test_a_segment_cut_off_after_its_insert_is_shipped_again_and_counts_once(
    intake, store, shipper, app, monkeypatch
):
    write_segment(intake.settings.spool_dir, [record([event(1), event(1), event(2, id="a")], app=app)])

    def lost(*_):
        raise StoreError("the reply was lost")

    with monkeypatch.context() as patch:
        patch.setattr(ingest, "record_arrivals", lost)
        with pytest.raises(StoreError):
            shipper.ship()
    assert not shipper.working
    write_segment(intake.settings.spool_dir, [record([event(1)], app=app)])
    shipper.ship()
    assert (totals(store, app), shipper.working) == ([1, 1, 1, 2], True)


def test_an_id_counts_once_in_an_app_whatever_its_age_and_across_midnight(store, app):
    midnight_ms = now_ms() // DAY_MS * DAY_MS
    first_ms = midnight_ms - MINUTE_MS
    first = [event(1, id="a"), event(2, id="b", age_ms=50 * MINUTE_MS), event(9, id="a")]
    put(store, record(first, first_ms, app=app))
    again = [event(8, id="a", age_ms=59 * MINUTE_MS), event(8, id="b"), event(3, id="c")]
    put(store, record(again, first_ms + 10 * MINUTE_MS, app=app), record(again, first_ms, app=app + "2"))
    assert (totals(store, app), totals(store, app + "2")) == ([1, 2, 3], [3, 8, 8])


def test_of_two_copies_that_collectors_stored_at_once_the_later_is_retracted(store, app, monkeypatch):
    time_ms = now_ms()
    put(store, record([event(1, id="a")], time_ms, app=app))
    insert, after_the_race = Batch.insert, []

    def insert_without_seeing_the_first(batch, table, columns, _):
        insert(batch, table, columns, "SELECT * FROM batch")
        after_the_race.extend(totals(store, app))
        monkeypatch.setattr(type(store), "shared", True)

    monkeypatch.setattr(Batch, "insert", insert_without_seeing_the_first)
    put(store, record([event(2, id="a")], time_ms + 500, app=app))
    assert (after_the_race, totals(store, app)) == ([1, 2], [1])


def test_a_write_that_the_disk_cuts_short_is_refused_and_damages_nothing(intake, store, shipper, app):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    assert intake.send({"name": "a", "total": 1}, app=app).status == 204
    try:
        resource.setrlimit(resource.RLIMIT_FSIZE, (intake.shared.spool_bytes + 20, limits[1]))
        cut_short = intake.send({"name": "a", "total": 2}, app=app)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert (cut_short.status, cut_short.headers[b"retry-after"]) == (503, b"5")
    assert intake.writer.refusal
    asyncio.run(intake.writer.sync())
    assert not intake.writer.refusal
    assert intake.send({"name": "a", "total": 3}, app=app).status == 204
    intake.writer.close()
    shipper.ship()
    assert (totals(store, app), intake.dropped()) == ([1, 3], {"spool_full": 1})


def test_a_full_disk_is_a_503(intake, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("rumline_collector.writer.open_segment", full)
        assert intake.send({"name": "a", "total": 1}).status == 503
    assert intake.send({"name": "a", "total": 1}).status == 204


def test_too_few_descriptors_are_not_called_a_full_spool(intake, monkeypatch):
    def exhausted(*_):
        raise OSError(errno.EMFILE, "Too many open files")

    monkeypatch.setattr("rumline_collector.writer.open_segment", exhausted)
    answer = intake.send({"name": "a", "total": 1})
    assert answer.status == 503
    assert answer.text.startswith("the spool cannot be written: Too many open files")


def limited(shipper, is_too_much):
    store_rows = shipper.handlers[records.EVENTS]

    def within_the_limit(rows):
        if is_too_much(rows):
            raise QueryLimitError("memory limit exceeded")
        return store_rows(rows)

    shipper.handlers[records.EVENTS] = within_the_limit


def test_a_segment_that_meets_a_limit_is_split(intake, store, shipper, app):
    limited(shipper, lambda rows: len(rows) > 2)
    write_segment(intake.settings.spool_dir, [record([event(total)], app=app) for total in range(5)])
    shipper.ship()
    assert (totals(store, app), list_segments(intake.settings.spool_dir)) == ([0, 1, 2, 3, 4], [])


def test_a_record_that_always_meets_a_limit_holds_up_no_other_and_is_set_aside(intake, store, shipper, app):
    spool = intake.settings.spool_dir
    limited(shipper, lambda rows: any(b"huge" in row for row in rows))
    write_segment(spool, [record([event(9, "huge")], app=app)])
    # While nothing else gets through, it may be the store that is short of memory.
    for _ in range(5):
        with pytest.raises(QueryLimitError):
            shipper.ship()
    write_segment(spool, [record([event(1)], app=app)])
    with pytest.raises(QueryLimitError):
        shipper.ship()
    assert (totals(store, app), list_segments(spool / "rejected")) == ([1], [])
    write_segment(spool, [record([event(2)], app=app)])
    shipper.ship()
    assert (totals(store, app), list_segments(spool), len(list_segments(spool / "rejected"))) == (
        [1, 2],
        [],
        1,
    )
