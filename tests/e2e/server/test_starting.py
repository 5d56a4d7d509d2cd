"""Starting, stopping, and each thing that stops a start."""

import socket

import pytest

from testkit.command import free_ports
from testkit.service import run_rumline, running_service

LOOPBACK = ("--host", "127.0.0.1", "--port", 0, "--admin-port", 0)


def refusal(*arguments, **options):
    done = run_rumline(*arguments, **options)
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    [line] = done.stderr.splitlines()
    return line


def test_a_stop_drains_the_spool_and_a_restart_has_everything(tmp_path):
    sent = {"id": "once", "name": "open", "total": 120}
    with running_service(tmp_path, embedded=True) as service:
        assert f'<script async src="{service.url}/rumline.js"' in service.log.read_text()
        assert "is in use by another Rumline" in refusal("serve", *LOOPBACK, cwd=tmp_path)
        assert service.send(sent).status_code == 204
    assert not list(service.data_dir.glob("spool/*.segment"))

    with running_service(tmp_path, embedded=True) as service:
        assert service.events() == 1
        service.send(sent, {"id": "another", "name": "open", "total": 120})
        assert service.wait_for(2)[0]["count"] == 2


@pytest.mark.parametrize("flag", ["--port", "--admin-port"])
def test_a_taken_port_is_named(tmp_path, flag):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        line = refusal("serve", *LOOPBACK, flag, port, cwd=tmp_path)
    assert line == f"rumline: port {port} on 127.0.0.1 is in use; choose another with {flag}"


def test_a_bad_setting_is_named(tmp_path):
    (tmp_path / "rumline.toml").write_text("raw_dayz = 3")
    assert "unknown setting raw_dayz in rumline.toml; did you mean raw_days?" in refusal(
        "serve", cwd=tmp_path
    )


def test_an_open_admin_port_needs_a_token_or_a_word_that_none_is_wanted(tmp_path):
    assert "--admin-no-token" in refusal("serve", *LOOPBACK, "--admin-host", "0.0.0.0", cwd=tmp_path)


@pytest.mark.parametrize("command", ["collector", "aggregator"])
def test_a_part_on_its_own_needs_a_server(tmp_path, command):
    assert "--clickhouse" in refusal(command, cwd=tmp_path)


@pytest.mark.parametrize("newer", ["format", "spool/1700000000000-ab.v4.segment"])
def test_data_of_a_newer_version_is_refused_and_left_alone(tmp_path, newer):
    path = tmp_path / "rumline-data" / newer
    path.parent.mkdir(parents=True)
    path.write_text("2\n")
    assert "newer Rumline" in refusal("serve", *LOOPBACK, cwd=tmp_path)
    assert path.read_text() == "2\n"


def test_a_report_with_no_server_is_not_measured():
    [port] = free_ports(1)
    done = run_rumline("report", "--url", f"http://127.0.0.1:{port}")
    assert done.returncode == 4
    assert "Is Rumline running" in done.stderr


def test_a_deletion_that_was_cut_off_before_it_was_written_does_not_stop_the_start(tmp_path):
    with running_service(tmp_path, embedded=True) as service:
        service.send({"name": "open", "total": 100}, app="mail").raise_for_status()
        service.wait_for(1, "mail")
    (tmp_path / "rumline-data/clickhouse/data/rumline/releases/mutation_99.txt").touch()
    with running_service(tmp_path, embedded=True) as service:
        assert service.events("mail") == 1
