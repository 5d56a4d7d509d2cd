"""A running `rumline serve`, `collector` or `aggregator`, on free loopback ports."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

from testkit.command import RUMLINE, eventually
from testkit.store import REAL_SERVER, drop_database, new_database


class RunningService:
    def __init__(self, process, log, data_dir, http):
        self.process, self.log, self.data_dir, self.http = process, log, data_dir, http
        banner = log.read_text()
        beacons = re.search(r"Beacons +(\S+)/beacon", banner)
        self.url = beacons and beacons[1]
        self.admin_url = re.search(r"Metrics +(\S+)/metrics", banner)[1]

    def send(self, *events, app="mail", headers=None, **fields):
        beacon = {"v": 1, "app": app, **fields, "events": events}
        return self.http.post(f"{self.url}/beacon", json=beacon, headers=headers)

    def api(self, path, **parameters):
        answer = self.http.get(f"{self.admin_url}/api/{path}", params=parameters)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def summary(self, app="mail", **parameters):
        return self.api("summary", app=app, **parameters)["groups"]

    def events(self, app="mail", **parameters):
        """How many are stored, of all outcomes."""
        return sum(sum(group["outcomes"].values()) for group in self.summary(app, **parameters))

    def wait_for(self, count, app="mail", **parameters):
        """The summary's groups, once that many events or more are stored."""
        eventually(lambda: self.events(app, **parameters) >= count, f"{count} events of {app}")
        return self.summary(app, **parameters)

    def metrics(self):
        return self.http.get(f"{self.admin_url}/metrics").raise_for_status().text

    def samples(self, metric, /, **labels):
        return [
            sample
            for family in text_string_to_metric_families(self.metrics())
            for sample in family.samples
            if sample.name == metric and labels.items() <= sample.labels.items()
        ]

    def metric(self, metric, /, **labels):
        """The sum of the matching series, or None if there is none."""
        found = self.samples(metric, **labels)
        return sum(sample.value for sample in found) if found else None

    def dropped(self, reason):
        return self.metric("rumline_events_dropped_total", reason=reason)

    def workers(self):
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if child.is_running() and child.status() != psutil.STATUS_ZOMBIE]

    def kill(self):
        self.process.kill()
        self.process.wait()


def clean_environment(**variables):
    return {name: value for name, value in os.environ.items() if not name.startswith("RUMLINE_")} | variables


@contextmanager
def running_service(
    directory, *flags, config="", env=None, command="serve", embedded=False, prefix=(), python=sys.executable
):
    """`config` is the text of rumline.toml. Unless the test has killed it, it must stop cleanly.

    `prefix` is a command that runs it, such as prlimit.
    With RUMLINE_TEST_CLICKHOUSE_URL it stores in a new database there, unless `embedded` is asked for.
    """
    directory = Path(directory)
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "rumline.toml").write_text(config, encoding="utf-8")
    environment = clean_environment(RUMLINE_HOST="127.0.0.1", RUMLINE_PORT="0", RUMLINE_ADMIN_PORT="0")
    database = None
    if REAL_SERVER and not embedded and "--clickhouse" not in flags:
        database = environment["RUMLINE_CLICKHOUSE"] = new_database(REAL_SERVER)
    log = directory / f"{command}.log"

    def started():
        assert process.poll() is None, log.read_text()
        return "Store  " in log.read_text()

    with (
        log.open("wb") as output,
        subprocess.Popen(
            [*prefix, python, *RUMLINE[1:], command, *map(str, flags)],
            cwd=directory,
            env=environment | (env or {}),
            stdout=output,
            stderr=output,
            # A service lowers its own priority, and beside other workers' tests it would starve. Linux
            # shares the cores among sessions first.
            start_new_session="PYTEST_XDIST_WORKER" in os.environ,
        ) as process,
        httpx.Client(trust_env=False, timeout=60) as http,
    ):
        try:
            eventually(started, f"the start of rumline {command}", timeout_s=90)
            yield RunningService(process, log, directory / "rumline-data", http)
            if process.returncode is None:
                process.terminate()
                assert process.wait(timeout=60) == 0, log.read_text()
            assert "Traceback" not in log.read_text(), log.read_text()
        finally:
            with suppress(ProcessLookupError):
                process.send_signal(signal.SIGKILL)
    if database:
        drop_database(database)


def run_rumline(*arguments, cwd=None, env=None, **options):
    """A command that ends by itself."""
    return subprocess.run(
        [*RUMLINE, *map(str, arguments)],
        cwd=cwd,
        env=clean_environment(**(env or {})),
        capture_output=True,
        check=False,
        timeout=120,
        **{"encoding": "utf-8"} | options,
    )
