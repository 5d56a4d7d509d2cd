"""`rumline backup`, `restore`, `delete` and `rename`, as the owner of a service with no token uses them."""

import json
import zipfile

from rumline_core.clock import HOUR_MS, now_ms
from rumline_core.settings import Settings
from rumline_core.store import Store
from testkit.command import eventually
from testkit.in_process import rumline  # noqa: F401
from testkit.service import run_rumline, running_service
from testkit.store import event, new_database, put, record
from testkit.topologies import cluster_front

PRIVATE = "/files/Ada Example salary review.pdf"


def files_that_hold(directory, text):
    def holds(path):
        try:
            return text.encode() in path.read_bytes()
        except OSError:  # a folder, or a segment that has just been stored
            return False

    return [path for path in directory.rglob("*") if holds(path)]


def test_other_users_can_read_no_events_in_a_directory_that_was_open_to_them(tmp_path, rumline):  # noqa: F811
    def modes(data_dir):
        return {path.name: path.stat().st_mode & 0o777 for path in data_dir.iterdir() if path.is_dir()}

    live, restored = tmp_path / "live", tmp_path / "restored"
    for folder in (live, live / "clickhouse", live / "spool", restored):
        folder.mkdir()
        folder.chmod(0o755)
    with running_service(tmp_path, "--data-dir", live, embedded=True) as service:
        service.send({"name": "/home", "total": 100})
        assert rumline("backup", tmp_path / "rumline.zip", "--data-dir", live).code == 0
    assert rumline("restore", tmp_path / "rumline.zip", "--data-dir", restored).code == 0
    assert modes(live) == modes(restored) == {"clickhouse": 0o700, "spool": 0o700}


def test_a_running_service_is_backed_up_and_its_data_deleted(tmp_path, rumline):  # noqa: F811
    backup = tmp_path / "backups/rumline.zip"
    with running_service(tmp_path / "live", embedded=True) as service:
        url = ("--url", service.admin_url)
        service.send({"name": PRIVATE, "total": 100}, tags={"user": "lovelace"})
        service.send({"name": "/home", "total": 100}, {"name": "/users/ada", "total": 100})
        service.send({"name": "/", "total": 100}, app="preview-app")
        assert rumline("backup", backup, "--data-dir", service.data_dir).code == 0
        assert [path.stat().st_mode & 0o777 for path in (backup, service.data_dir)] == [0o600, 0o700]

        rejected = service.data_dir / "spool/rejected/1700000000000-aa.v3.segment"
        rejected.parent.mkdir()
        rejected.write_bytes(record([event(1, PRIVATE)]) + (other := record([event(1, "/home")])))
        private = ("delete", "--app", "mail", "--filter", f"name={PRIVATE}", *url)
        assert "This would delete 1 event and 0 vitals" in rumline(*private).out
        assert service.http.delete(f"{service.admin_url}/api/events?app=mail").status_code == 401
        assert "from is empty" in rumline("delete", "--app", "mail", "--from", "", "--yes", *url).err
        owner = ("", (service.data_dir / "owner-secret").read_text().strip())
        with_body = {"auth": owner, "json": {"filter": {"name": PRIVATE}}}
        refusal = service.http.request("DELETE", f"{service.admin_url}/api/events?app=mail", **with_body)
        assert "takes no body" in refusal.text
        assert service.events() == 3

        service.send({"name": PRIVATE, "total": 100})  # it is still in the spool, as is the next
        assert rumline(*private, "--json").json["events"] == 2
        service.send({"name": PRIVATE, "total": 100})
        assert rumline(*private, "--yes", "--json").json["events"] == 3
        assert rumline("rename", "--app", "mail", "--pattern", "/users/:name", "--yes", *url).code == 0
        assert rumline("delete", "--app", "preview-app", "--yes", *url).code == 0
        assert {group["key"]["name"] for group in service.summary(by="name")} == {"/home", "/users/:name"}
        assert [app["app"] for app in service.api("status")["apps"]] == ["mail"]
        assert rejected.read_bytes() == other
        for text in ("salary", "lovelace", "preview-app"):
            assert text not in service.metrics()
            assert files_that_hold(service.data_dir / "spool", text) == []

    moved = tmp_path / "elsewhere/rumline-data"
    assert run_rumline("restore", backup, "--data-dir", moved).returncode == 0
    assert "has a store already" in rumline("restore", backup, "--data-dir", moved).err
    with running_service(moved.parent, embedded=True) as service:
        eventually(lambda: service.events() == 3, "the events of the backup")
        assert service.api("status")["problems"] == []


def test_a_cluster_is_backed_up_whole_and_restored_on_one_server(tmp_path, rumline, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    cluster, server, time_ms = (
        new_database(cluster_front()),
        new_database(cluster_front()),
        now_ms() - 3 * HOUR_MS,
    )
    with Store(Settings(clickhouse=cluster, cluster="two_shards")) as store:
        put(store, record([event(n) for n in range(100)], time_ms))
        assert rumline("backup", "all.zip", "--clickhouse", cluster, "--cluster", "two_shards").code == 0
    assert rumline("restore", "all.zip", "--clickhouse", server).code == 0
    with Store(Settings(clickhouse=server)) as store:
        assert store.query("SELECT count(), sum(total_ms) FROM events") == [(100, 4950)]
    assert "restore into a new one" in rumline("restore", "all.zip", "--clickhouse", server).err

    whole = (tmp_path / "all.zip").read_bytes()
    with zipfile.ZipFile(tmp_path / "newer.zip", "w") as newer:
        manifest = {"format": 1, "rumline": "9", "schema_version": 999, "made": ""}
        newer.writestr("rumline-backup.json", json.dumps(manifest))
    (tmp_path / "cut.zip").write_bytes(whole[:-30])
    (tmp_path / "flipped.zip").write_bytes(whole[:1000] + bytes(50) + whole[1050:])
    for name, message in {"newer": "newer Rumline", "cut": "not the whole", "flipped": "is damaged"}.items():
        refusal = rumline("restore", f"{name}.zip", "--data-dir", "new")
        assert (refusal.code, message in refusal.err, (tmp_path / "new").exists()) == (2, True, False)


def test_a_backup_neither_makes_a_store_nor_upgrades_one(tmp_path, rumline, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    older, newer = new_database(cluster_front()), new_database(cluster_front())
    assert "holds no tables of Rumline" in rumline("backup", "a.zip", "--clickhouse", older).err
    assert "is not a data directory" in rumline("backup", "a.zip", "--data-dir", "misspelt").err
    assert [*tmp_path.iterdir()] == []

    with Store(Settings(clickhouse=older), schema_version=1) as store:
        store.execute("INSERT INTO events (app, time, id) SELECT 'old', now(), number FROM numbers(10)")
        assert rumline("backup", "a.zip", "--clickhouse", older).code == 0
        assert store.query("SELECT max(version) FROM migrations") == [(1,)]
    assert rumline("restore", "a.zip", "--clickhouse", newer).code == 0
    with Store(Settings(clickhouse=newer)) as store:
        assert store.query("SELECT count(), any(navigation) FROM events") == [(10, "unknown")]


def test_the_doctor_checks_the_settings_before_a_first_start(tmp_path, rumline, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    first = rumline("doctor", "--json")
    assert (first.code, [check["state"] for check in first.json["checks"]]) == (0, ["ok", "warning"])
    (tmp_path / "rumline.toml").write_text('admin_host = "0.0.0.0"')
    assert "RUMLINE_ADMIN_TOKEN" in rumline("doctor", "--json").json["checks"][0]["message"]
    assert not (tmp_path / "rumline-data").exists()
