"""A store in this process: embedded, or a new database on RUMLINE_TEST_CLICKHOUSE_URL if that is set."""

import atexit
import os
import secrets
import shutil
import tempfile
from contextlib import contextmanager
from functools import cache
from hashlib import blake2s
from pathlib import Path
from urllib.parse import urlsplit

from rumline_aggregator.rollups.writer import RollupWriter
from rumline_collector.records import DATASET_OF_TAG, events_record, read_records
from rumline_core.clock import HOUR_MS, now_ms
from rumline_core.model.datasets import TIMINGS
from rumline_core.model.dimensions import AUDIENCES, UNKNOWN
from rumline_core.model.events import NO_DOCUMENT, Envelope, Event
from rumline_core.settings import Settings
from rumline_core.store import Store
from rumline_core.store.ingest import Stored, ingest

REAL_SERVER = os.environ.get("RUMLINE_TEST_CLICKHOUSE_URL")


def new_database(server_url):
    return urlsplit(server_url)._replace(path=f"/rumline_test_{secrets.token_hex(6)}").geturl()


def drop_database(url):
    with Store(Settings(clickhouse=url)) as store:
        store.execute(f"DROP DATABASE {urlsplit(url).path[1:]}")


@cache
def _migrated_directory():
    """An empty embedded store, which is copied in a fraction of the time that its migrations take."""
    directory = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, directory)
    with Store(Settings(data_dir=directory)) as store:
        store.migrate()
    return directory / "clickhouse"


@contextmanager
def open_store(directory):
    """A process can have only one embedded store open at a time, so use this in module fixtures at most."""
    url = REAL_SERVER and new_database(REAL_SERVER)
    if not url and not Path(directory, "clickhouse").exists():
        shutil.copytree(_migrated_directory(), Path(directory, "clickhouse"), symlinks=True)
    with Store(Settings(data_dir=directory, clickhouse=url or None)) as store:
        store.migrate()
        yield store
    if url:
        drop_database(url)


def event(
    total_ms,
    name="open",
    *,
    kind="transition",
    outcome="ok",
    id="",
    age_ms=0,
    network=None,
    trace="",
    attribution=(),
    end="paint",
    navigation=UNKNOWN,
    cache=UNKNOWN,
    document=NO_DOCUMENT,
    **stages,
):
    event = Event(id, kind, name, age_ms, total_ms, outcome, stages, network or {}, trace, attribution)
    return event._replace(end=end, navigation=navigation, cache=cache, document=document)


def envelope(app="mail", release="1", visit="", tags=None, visitor="", **audience):
    """`audience` may name any of AUDIENCES. `visitor` is any text; with none, the visit stands in."""
    audience = {"browser": "chrome", "device": "desktop", "country": "DE"} | audience
    assert set(audience) <= set(AUDIENCES)
    hashed = int.from_bytes(blake2s(visitor.encode(), digest_size=4).digest()) if visitor else 0
    return Envelope(
        app, release, [audience.get(name, UNKNOWN) for name in AUDIENCES], visit, tags or {}, hashed
    )


def record(events, received_ms=None, **labels):
    """One beacon, as a line of the spool. `labels` are those of `envelope`."""
    return events_record(envelope(**labels), now_ms() if received_ms is None else received_ms, events)


def put(store, *records):
    """Store records of events, of vitals or of both, as the shipper does."""
    rows = read_records(b"".join(records)).rows
    results = [ingest(store, DATASET_OF_TAG[tag], b"\n".join(rows[tag]), HOUR_MS) for tag in rows]
    return Stored(*map(sum, zip(*results, strict=True)))


def roll_all(store, at_ms, dataset=TIMINGS):
    writer = RollupWriter(store, dataset, lambda: at_ms)
    while writer.step():
        pass
