"""The parts on their own, through the real HTTP client."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from rumline_core.settings import Settings
from rumline_core.store import Store, StoreError, StoreSetupError
from rumline_core.store.schema import migrations
from testkit.clickhouse import FaultyProxy, clickhouse_server
from testkit.command import eventually, free_ports
from testkit.load import APP, Load, audit
from testkit.service import run_rumline, running_service
from testkit.store import drop_database, event, new_database, put, record

PASSWORD = "s3cret/@:%ü"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with clickhouse_server(tmp_path_factory.mktemp("clickhouse"), password=PASSWORD) as url:
        yield url


@pytest.fixture
def database(server):
    yield (url := new_database(server))
    drop_database(url)


def test_two_collectors_lose_and_double_nothing_through_an_outage_a_stall_and_lost_replies(
    tmp_path, database
):
    with FaultyProxy(database) as proxy:
        proxy.down = True
        flags = ("--clickhouse", proxy.url)
        with (
            running_service(tmp_path / "a", *flags, command="collector") as one,
            running_service(tmp_path / "b", *flags, command="collector") as two,
        ):
            with Load([int(collector.url.rpartition(":")[2]) for collector in (one, two)]) as load:
                eventually(lambda: one.metric("rumline_shipper_up") == 0, "the outage to show")
                assert one.http.get(f"{one.url}/readyz").status_code == 200
                assert one.metric("rumline_spool_bytes") > 0
                proxy.down = False
                eventually(lambda: one.metric("rumline_events_shipped_total"), "the recovery")

                proxy.flowing.clear()
                before = len(load.acknowledged)
                eventually(lambda: len(load.acknowledged) > before + 300, "beacons during a stall")
                proxy.losing = 0.4
                proxy.flowing.set()
                eventually(lambda: proxy.lost >= 6, "lost replies")
                proxy.losing = 0
            eventually(lambda: not any(c.metric("rumline_spool_bytes") for c in (one, two)), "empty spools")

    with Store(Settings(clickhouse=database)) as store:
        stored, faults = audit(store, load)
    assert stored >= len(load.acknowledged) > 300
    assert faults == dict.fromkeys(faults, 0)
    assert "s3cret" not in one.log.read_text() + two.log.read_text()
    assert one.log.read_text().count("shipping the spool works again") >= 1


def test_an_aggregator_publishes_no_figures_while_the_store_is_away(tmp_path, database):
    with Store(Settings(clickhouse=database)) as store:
        put(store, record([event(100, request=40)], app=APP))
    with (
        FaultyProxy(database) as proxy,
        running_service(
            tmp_path, "--clickhouse", proxy.url, "--refresh", 0.2, command="aggregator"
        ) as service,
    ):
        eventually(lambda: service.metric("rumline_apdex_score", window="5m") == 1, "the figures")
        exported = service.http.get(f"{service.admin_url}/api/export?app={APP}").text
        assert json.loads(exported)["stages"] == {"request": 40}

        proxy.down = True
        eventually(lambda: service.metric("rumline_store_up") == 0, "the outage to show")
        assert "apdex" not in service.metrics()
        assert service.metric("rumline_last_refresh_timestamp_seconds")
        answer = service.http.get(f"{service.admin_url}/api/summary?app={APP}")
        assert (answer.status_code, answer.headers["retry-after"]) == (503, "5")
        status = service.api("status")
        assert (status["store"]["up"], status["apps"]) == (False, None)

        proxy.down = False
        eventually(lambda: service.metric("rumline_apdex_score", window="5m") == 1, "the figures again")
    assert "s3cret" not in service.log.read_text() + answer.text + json.dumps(status)


def test_concurrent_starts_migrate_safely(database):
    def migrate(_):
        with Store(Settings(clickhouse=database)) as store:
            store.migrate()
            return store.query("SELECT count() FROM events")[0][0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(migrate, range(4))) == [0] * 4
    done = run_rumline("migrate", "--clickhouse", database, "--json")
    assert json.loads(done.stdout)["applied"] == []
    with Store(Settings(clickhouse=database)) as store:
        ledger = store.query("SELECT name FROM migrations FINAL ORDER BY version")
    assert [name for (name,) in ledger] == [migration.name for migration in migrations()]


def test_a_database_of_a_newer_version_is_refused(database):
    with Store(Settings(clickhouse=database)) as store:
        store.insert("migrations", {"version": "UInt32", "name": "String"}, [(9999, "later")])
        with (
            Store(Settings(clickhouse=database)) as older,
            pytest.raises(StoreSetupError, match="newer Rumline"),
        ):
            older.migrate()
        store.execute("TRUNCATE TABLE migrations")


def test_a_wrong_password_stops_the_start_and_is_not_shown(server, tmp_path):
    environment = {"RUMLINE_CLICKHOUSE": server, "RUMLINE_CLICKHOUSE_PASSWORD": "wr0ng"}
    done = run_rumline("aggregator", "--admin-port", 0, cwd=tmp_path, env=environment)
    assert done.returncode == 2
    assert "refused the user or password" in done.stderr
    assert "wr0ng" not in done.stderr
    assert "s3cret" not in done.stderr


def test_tls_is_verified(database, tmp_path):
    key, certificate, both = (tmp_path / name for name in ("key.pem", "certificate.pem", "both.pem"))
    request = (
        "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    both.write_text(key.read_text() + certificate.read_text())
    with FaultyProxy(database, both) as proxy:
        with Store(Settings(clickhouse=proxy.url)) as store, pytest.raises(StoreError, match="CERTIFICATE"):
            store.migrate()
        with Store(Settings(clickhouse=proxy.url, clickhouse_ca_file=certificate)) as store:
            assert put(store, record([event(1)])).events == 1


def test_a_server_that_is_away_is_named_with_the_cause():
    [port] = free_ports(1)
    with (
        Store(Settings(clickhouse=f"http://ann:s3cret@127.0.0.1:{port}")) as store,
        pytest.raises(StoreError) as away,
    ):
        store.migrate()
    assert str(away.value) == f"cannot reach ClickHouse (http://127.0.0.1:{port}/rumline): Connection refused"
