"""A real Prometheus on loopback, and promtool."""

import json
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil


@dataclass(frozen=True)
class Prometheus:
    url: str

    def api(self, path, **params):
        """The `data` of an answer from /api/v1/`path`."""
        # Without verify=False each call loads the system's certificates, which takes longer than the query.
        answer = httpx.get(
            f"{self.url}/api/v1/{path}", params=params, trust_env=False, verify=False, timeout=30
        )
        assert answer.status_code == 200, f"{params}: {answer.text}"
        return answer.json()["data"]

    def query(self, promql):
        """An instant vector, as (labels, value) pairs."""
        result = self.api("query", query=promql)["result"]
        return [(sample["metric"], float(sample["value"][1])) for sample in result]

    def value(self, promql):
        """The value of a query that gives exactly one series."""
        samples = self.query(promql)
        assert len(samples) == 1, f"{promql} gave {samples}"
        return samples[0][1]

    def wait_for(self, promql, timeout_s=40):
        """The first answer that is not empty. Put the condition in the query: `up == 1`."""
        deadline = time.monotonic() + timeout_s
        while not (samples := self.query(promql)):
            assert time.monotonic() < deadline, f"{promql} stayed empty; targets: {self.api('targets')}"
            time.sleep(0.2)
        return samples


@contextmanager
def running_prometheus(directory, targets, *, rule_files=(), alertmanager=None, job="rumline", interval="1s"):
    """Scrape `targets` (URLs or host:port). Prometheus takes about 5 s to begin."""
    directory = Path(directory)
    directory.mkdir(parents=True, exist_ok=True)
    config = {
        "global": {"scrape_interval": interval, "evaluation_interval": interval},
        "scrape_configs": [{"job_name": job, "static_configs": _static_configs(targets)}],
        "rule_files": [str(Path(path).resolve()) for path in rule_files],
    }
    if alertmanager:
        config["alerting"] = {"alertmanagers": [{"static_configs": _static_configs([alertmanager])}]}
    (directory / "prometheus.yml").write_text(json.dumps(config))  # JSON is YAML

    log = directory / "prometheus.log"
    command = [
        "prometheus",
        f"--config.file={directory / 'prometheus.yml'}",
        f"--storage.tsdb.path={directory / 'tsdb'}",
        "--web.listen-address=127.0.0.1:0",
    ]
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            yield Prometheus(_url_when_ready(process, log))
        finally:
            process.kill()  # its data is thrown away, so there is nothing to shut down for


def promtool(*arguments, stdin=""):
    """The finished process, with standard error merged into `stdout`."""
    return subprocess.run(
        ["promtool", *map(str, arguments)],
        input=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )


def _static_configs(targets):
    return [{"targets": [urlsplit(target).netloc if "//" in target else target for target in targets]}]


def _url_when_ready(process, log, timeout_s=30):
    deadline = time.monotonic() + timeout_s
    while "ready to receive web requests" not in log.read_text():
        assert process.poll() is None, log.read_text()
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.1)
    sockets = psutil.Process(process.pid).net_connections("tcp")
    [port] = [socket.laddr.port for socket in sockets if socket.status == psutil.CONN_LISTEN]
    return f"http://127.0.0.1:{port}"
