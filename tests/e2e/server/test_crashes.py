"""Kills, full spools and backups."""

import shutil
import signal

import psutil

from testkit.clickhouse import FaultyProxy, running_front
from testkit.command import eventually
from testkit.crashes import KILLS, survive_faults
from testkit.service import running_service

EVENT = {"name": "open", "total": 100}


def test_kills_lose_nothing_and_double_nothing(tmp_path):
    load, stored, faults = survive_faults(tmp_path, KILLS, seed=3, longest_pause_s=2)
    assert stored >= len(load.acknowledged) > 0
    assert faults == dict.fromkeys(faults, 0)


def test_a_full_spool_refuses_beacons_and_recovers_unaided(tmp_path):
    with running_front(tmp_path / "clickhouse") as front, FaultyProxy(front) as proxy:
        proxy.down = True
        config = "limits.spool_bytes = 20000"
        with running_service(tmp_path, "--clickhouse", proxy.url, config=config) as service:
            answers = [service.send(*[EVENT] * 20) for _ in range(40)]
            accepted = sum(answer.status_code == 204 for answer in answers)
            assert [answer.status_code for answer in answers] == [204] * accepted + [503] * (40 - accepted)
            assert answers[-1].headers["retry-after"] == "5"
            assert 18_000 < service.metric("rumline_spool_bytes") <= 20_000
            assert service.dropped("spool_full") == 20 * (40 - accepted)
            assert service.http.get(f"{service.url}/readyz").status_code == 503

            proxy.down = False
            eventually(lambda: service.http.get(f"{service.url}/readyz").status_code == 200, "readiness")
            assert service.send(EVENT).status_code == 204
            assert service.wait_for(20 * accepted + 1)[0]["count"] == 20 * accepted + 1


def test_a_snapshot_of_a_running_service_restores_elsewhere(tmp_path):
    with running_service(tmp_path / "live", embedded=True) as service:
        service.send(EVENT)
        service.wait_for(1)
        service.send(EVENT, EVENT)
        # With its processes stopped, a copy is what a file system's snapshot would hold.
        processes = [psutil.Process(service.process.pid), *service.workers()]
        for process in processes:
            process.send_signal(signal.SIGSTOP)
        try:
            eventually(lambda: all(p.status() == psutil.STATUS_STOPPED for p in processes), "the stop")
            shutil.copytree(service.data_dir, tmp_path / "restored/rumline-data", symlinks=True)
        finally:
            for process in processes:
                process.send_signal(signal.SIGCONT)
    shutil.rmtree(tmp_path / "live")
    with running_service(tmp_path / "restored", embedded=True) as service:
        assert service.wait_for(3)[0]["count"] == 3
