"""One stack for the dashboards and the alerts: Rumline, Prometheus, Alertmanager and a webhook."""

import importlib
import json
import pkgutil
import time
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from rumline.main import app
from testkit.prometheus import Prometheus, running_prometheus
from testkit.service import running_service
from testkit.webhook import running_webhook as running_chat
from tests.e2e.monitoring import feeds, incident
from tests.e2e.monitoring.alertmanager import running_alertmanager, running_webhook
from tests.e2e.monitoring.feeds import timings, vitals

TIMEOUT_S = 120
FEEDS = [
    importlib.import_module(f"{feeds.__name__}.{module.name}")
    for module in pkgutil.iter_modules(feeds.__path__)
]


@dataclass(frozen=True)
class Moment(Prometheus):
    """Answers as of one time, so that a later scrape that times out on a busy machine changes nothing."""

    time_s: float

    def query(self, promql):
        result = self.api("query", query=promql, time=self.time_s)["result"]
        return [(sample["metric"], float(sample["value"][1])) for sample in result]

    def wait_for(self, promql, timeout_s=TIMEOUT_S):
        """Waiting is for the present."""
        return Prometheus(self.url).wait_for(promql, timeout_s)


def complete_moment(prometheus, service):
    """The first time at which Prometheus had all the data from both targets."""
    conditions = [
        *(f"count(count by (instance) ({module.READY})) == 2" for module in FEEDS),
        "rumline_budget_broken",
        "increase(rumline_events_dropped_total[1m]) > 0",
        'ALERTS{alertname="RumlineApdexFastBurn", alertstate="firing"}',
    ]
    deadline = time.monotonic() + TIMEOUT_S
    while True:
        # Again and again, because a drop shows in a rate for only a minute.
        service.send({"name": "crawled", "total": 1}, headers={"user-agent": "Googlebot/2.1"})
        [(_, scraped_s)] = prometheus.wait_for("min(timestamp(up))", TIMEOUT_S)
        moment = Moment(prometheus.url, scraped_s)
        missing = next((promql for promql in conditions if not moment.query(promql)), None)
        if missing is None:
            return moment
        assert time.monotonic() < deadline, f"{missing} stayed empty; targets: {prometheus.api('targets')}"
        time.sleep(0.5)


def config(notify_url):
    """With a destination and a broken budget. Naming one app refuses those that are not named."""
    apps = ["mail", timings.SLOW_APP, timings.SIMULATED_APP, vitals.VITALS_APP]
    sections = [f"[apps.{json.dumps(name)}]" for name in dict.fromkeys(apps)]
    budget = f"[[apps.{incident.INCIDENT_APP}.budgets]]\nmax = 50"
    return "\n".join([f'notify = ["{notify_url}"]', *sections, budget])


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stack")
    (directory / "rumline.toml").touch()
    flags = ["--config", str(directory / "rumline.toml"), "--hold=1s", "--grafana-url=http://localhost:3000"]
    (directory / "rules.yml").write_text(CliRunner().invoke(app, ["rules", *flags]).stdout)
    incident.seed(directory / "service" / "rumline-data")
    with (
        running_webhook() as (webhook_url, notifications),
        running_chat() as hook,
        running_alertmanager(directory, webhook_url) as alertmanager_url,
        running_service(
            directory / "service", "--refresh", 2, config=config(hook.url), embedded=True
        ) as service,
        running_prometheus(
            directory / "prometheus",
            # Under two names, as if there were two aggregators: no figure may be counted twice.
            [service.admin_url, service.admin_url.replace("127.0.0.1", "localhost")],
            rule_files=[directory / "rules.yml"],
            alertmanager=alertmanager_url,
            interval="3s",  # also the time that a scrape may take
        ) as prometheus,
    ):
        for module in FEEDS:
            module.feed(service)
        yield SimpleNamespace(
            service=service,
            prometheus=complete_moment(prometheus, service),
            notifications=notifications,
            alertmanager_url=alertmanager_url,
        )
