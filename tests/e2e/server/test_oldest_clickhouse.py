"""The oldest ClickHouse that is supported, with only the documented grants, and the refusal of an older."""

import re
from contextlib import contextmanager

import pytest

from rumline_aggregator.backup import stream_backup
from rumline_aggregator.context import Context
from rumline_aggregator.deletion.eraser import erase
from rumline_aggregator.integrity import Integrity
from rumline_aggregator.rollups.editing.selection import Selection
from rumline_aggregator.rollups.retention import apply_retention
from rumline_core.clock import DAY_MS, now_ms
from rumline_core.clock_watch import ClockWatch
from rumline_core.model.datasets import DATASETS
from rumline_core.settings import Settings
from rumline_core.store import Store, StoreSetupError, connection
from testkit.clickhouse import FaultyProxy, running_front
from testkit.clusters import cluster_config
from testkit.command import free_ports
from testkit.every_route import failing_routes, put_traffic
from testkit.shared import ROOT
from testkit.store import event, new_database, put, record, roll_all

VERSION = ".".join(map(str, connection.OLDEST_VERSION))
ENGINE = ROOT / f".venv/clickhouse-{VERSION}"


@contextmanager
def oldest_server(directory, *, on_cluster):
    assert ENGINE.is_dir(), f"run scripts/setup-clickhouse {VERSION}"
    general, _, for_cluster = (ROOT / "docs/clickhouse.md").read_text().partition("-- On a cluster")
    grants = re.findall(r"^(GRANT .*) TO rumline;", general + for_cluster * on_cluster, re.MULTILINE)
    grants.append("GRANT SHOW DATABASES ON default.*")  # the front begins there
    user = "<password/><networks><ip>::/0</ip></networks><profile>default</profile>"
    user += f"<grants>{''.join(f'<query>{grant}</query>' for grant in grants)}</grants>"
    [port], config = free_ports(1), directory / "config.xml"
    access = f"<users_config>{config}</users_config><profiles><default/></profiles>"
    access += f"<users><default>{user}</default></users>"
    config.write_text(cluster_config(port).replace("</clickhouse>", f"{access}</clickhouse>"))
    with running_front(directory / "clickhouse", port=port, config=config, engine=ENGINE) as url:
        yield url


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with oldest_server(tmp_path_factory.mktemp("oldest"), on_cluster=False) as url:
        yield url


def test_migrations_every_route_retention_and_deletion_work_on_it(server, tmp_path):
    settings = Settings(clickhouse=server, data_dir=tmp_path, limits={"exact_events": 0})
    now, later = now_ms(), now_ms() + 40 * DAY_MS
    with Store(settings) as store:
        assert store.query("SELECT version()")[0][0].startswith(f"{VERSION}.")
        put_traffic(store, now)
        assert failing_routes(Context(settings, store, lambda: now), "shop") == {}

        for dataset in DATASETS:
            roll_all(store, later, dataset)
        while not apply_retention(store, settings, later):
            pass
        assert store.query("SELECT count() FROM events") == [(0,)]
        selection = Selection(app="shop", filters={"name": ("/checkout",)})
        assert erase(Context(settings, store, lambda: later), selection).events == 120
        integrity = Integrity(store, settings, ClockWatch(lambda: later))
        assert (integrity.check(), integrity.findings()) == (True, [])
        assert b"".join(stream_backup(store, None, later)).startswith(b"PK")


def test_a_missing_grant_is_named_and_those_for_a_cluster_are_enough(server, tmp_path):
    with (
        Store(Settings(clickhouse=new_database(server))) as store,
        pytest.raises(StoreSetupError, match="lacks a grant"),
    ):
        store.migrate()
    with oldest_server(tmp_path, on_cluster=True) as url:
        settings = Settings(clickhouse=url, cluster="two_shards", data_dir=tmp_path)
        with Store(settings) as store:
            put(store, record([event(total) for total in range(10)]))
            assert erase(Context(settings, store), Selection(app="mail")).events == 10


def test_an_older_one_is_refused_at_the_start(server, monkeypatch):
    monkeypatch.setattr(connection, "OLDEST_VERSION", (25, 9))
    with (
        Store(Settings(clickhouse=server)) as store,
        pytest.raises(StoreSetupError, match=r"needs 25\.9 or newer"),
    ):
        store.migrate()


def test_a_server_on_loopback_is_not_reached_through_http_proxy(server, monkeypatch):
    with FaultyProxy(server) as proxy:
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        for name in ("HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.server_port}")
        with Store(Settings(clickhouse=server)) as store:
            assert store.query("SELECT 1") == [(1,)]
        assert not proxy.requests
