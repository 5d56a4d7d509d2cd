"""An upgrade that is cut off loses nothing, and the next start finishes it."""

import signal
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from rumline_core.settings import Settings
from rumline_core.store import Store, StoreError, schema
from testkit.store import event, new_database, put, record
from testkit.topologies import cluster_front

pytestmark = pytest.mark.slow

RELEASED = 3
# The kill comes from another thread, while the engine is at work on the chosen statement.
KILLED_AT = """
import os, sys, threading
from rumline_core.settings import Settings
from rumline_core.store import Store, schema

run = schema._run
def run_and_die(client, statement, *more):
    if sys.argv[2] in statement:
        threading.Timer(0.003, os.kill, (os.getpid(), 9)).start()
    run(client, statement, *more)
schema._run = run_and_die
Store(Settings(data_dir=sys.argv[1])).migrate()
"""


def test_kills_during_the_upgrade_of_a_released_data_directory(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "tar_filter", None)
        archive.extractall(tmp_path)
    data = tmp_path / "rumline-data"
    for statement in ("ALTER TABLE events", "ALTER TABLE vital_rollups"):
        killed = subprocess.run([sys.executable, "-c", KILLED_AT, data, statement], check=False)
        assert killed.returncode == -signal.SIGKILL
    with Store(Settings(data_dir=data)) as store:
        assert store.migrate()[-1] == schema.migrations()[-1].name
        assert store.query("SELECT count(), any(os), any(tags) FROM events FINAL") == [(3, "unknown", "")]
        october = "tier = 86400 AND start = toUnixTimestamp('2026-10-01 00:00:00', 'UTC')"
        totals = (
            f"SELECT sum(events) FROM rollups FINAL WHERE {october} AND dimension = '' AND part = 'total'"
        )
        vitals = f"SELECT sum(arraySum(counts)) FROM vital_rollups FINAL WHERE {october} AND split = 'page'"
        assert (store.query(totals), store.query(vitals)) == ([(3,)], [(1,)])


def test_a_cluster_that_is_left_with_only_its_local_tables_altered(monkeypatch):
    settings = Settings(clickhouse=new_database(cluster_front()), cluster="two_shards")
    released = schema.migrations()[:RELEASED]
    with monkeypatch.context() as patch, Store(settings) as store:
        patch.setattr(schema, "migrations", lambda: released)
        store.execute("INSERT INTO events (app, time, id) SELECT 'old', now(), number FROM numbers(10)")

    def only_the_first(client, *statement):
        client.command(schema.for_topology(*statement)[0])
        raise StoreError("killed")

    with monkeypatch.context() as patch, Store(settings) as store:
        patch.setattr(schema, "_run", only_the_first)
        with pytest.raises(StoreError, match="killed"):
            store.migrate()
    with Store(settings) as store:
        put(store, record([event(1)], os="ios"))
        assert store.query("SELECT os, count() FROM events FINAL GROUP BY os ORDER BY os") == [
            ("ios", 1),
            ("unknown", 10),
        ]
