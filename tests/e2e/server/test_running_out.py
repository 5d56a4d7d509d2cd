"""No room on the disk, too few file descriptors and too little memory."""

import resource
import socket
import subprocess
from contextlib import ExitStack
from urllib.parse import urlsplit

from rumline_core.clock import DAY_MS
from testkit.command import RUMLINE, eventually
from testkit.service import clean_environment, running_service
from testkit.small_disk import small_disk

EVENT = {"name": "open", "total": 100}


def test_lowering_raw_days_frees_a_full_disk(tmp_path):
    old = {"window": "9d"}
    config = f"refresh = 0.5\nlimits.age_ms = {10 * DAY_MS}\n"
    with small_disk(tmp_path / "disk", 48) as disk:
        options = {"prefix": disk.prefix, "embedded": True}
        flags = ("--data-dir", tmp_path / "disk/data")
        with running_service(tmp_path, *flags, config=config, **options) as service:
            service.send(EVENT, EVENT | {"age": 5 * DAY_MS})
            service.wait_for(2, **old)
        disk.fill()

        with running_service(tmp_path, *flags, config=f"{config}raw_days = 2", **options) as service:
            assert "is full; free some of it" in service.log.read_text()
            eventually(lambda: service.send(EVENT).status_code == 503, "a refusal")

            def raw_events():
                return service.http.get(f"{service.admin_url}/api/export?app=mail&window=9d").text.count("\n")

            accepted = service.metric("rumline_events_accepted_total")
            eventually(lambda: raw_events() == 1 + accepted, "the old day to be dropped")
            assert service.events(**old) == 2 + accepted
            disk.free()
            eventually(lambda: service.send(EVENT).status_code == 204, "room for beacons")
            service.wait_for(3 + accepted, **old)


def test_idle_connections_keep_out_neither_beacons_nor_the_store(tmp_path):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096), hard))
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, (soft, hard))
        service = stack.enter_context(running_service(tmp_path, prefix=("prlimit", "--nofile=1024")))
        for url in (service.url, service.admin_url):
            for _ in range(1100):
                stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(url).port)))
        assert service.send(EVENT).status_code == 204
        assert service.wait_for(1)[0]["count"] == 1
        log = service.log.read_text()
        assert [log.count(f"the {port} port has") for port in ("public", "admin")] == [1, 1]
        assert "error" not in log


def test_too_little_memory_is_one_clear_line(tmp_path):
    command = [
        "prlimit",
        f"--data={512 << 20}",
        *RUMLINE,
        "serve",
        "--host=127.0.0.1",
        "--port=0",
        "--admin-port=0",
    ]
    done = subprocess.run(
        command, cwd=tmp_path, env=clean_environment(), capture_output=True, text=True, timeout=120
    )
    [line] = done.stderr.splitlines()
    assert done.returncode == 2
    assert "too little memory" in line
    assert "`ulimit -d` allows 512 MB" in line
