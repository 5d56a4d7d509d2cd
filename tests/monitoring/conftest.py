"""One stack for the dashboards and the alerts: Rumline, Prometheus, Alertmanager and a webhook."""

import importlib
import pkgutil
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from rumline.main import app
from tests.monitoring import feeds
from tests.monitoring.alertmanager import running_alertmanager, running_webhook
from tests.support.prometheus import running_prometheus
from tests.support.service import running_service

FEEDS = [
    importlib.import_module(f"{feeds.__name__}.{module.name}")
    for module in pkgutil.iter_modules(feeds.__path__)
]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stack")
    (directory / "rumline.toml").touch()
    flags = ["--config", str(directory / "rumline.toml"), "--hold=1s", "--grafana-url=http://localhost:3000"]
    (directory / "rules.yml").write_text(CliRunner().invoke(app, ["rules", *flags]).stdout)
    with (
        running_webhook() as (webhook_url, notifications),
        running_alertmanager(directory, webhook_url) as alertmanager_url,
        running_service(directory / "service", "--refresh", 1) as service,
        running_prometheus(
            directory / "prometheus",
            # Under two names, as if there were two aggregators: no figure may be counted twice.
            [service.admin_url, service.admin_url.replace("127.0.0.1", "localhost")],
            rule_files=[directory / "rules.yml"],
            alertmanager=alertmanager_url,
        ) as prometheus,
    ):
        for module in FEEDS:
            module.feed(service)
        # A rate needs a scrape from before the drop.
        prometheus.wait_for("count(up == 1) == 2")
        assert service.http.post(f"{service.url}/beacon", content="{").status_code == 400
        prometheus.wait_for("increase(rumline_events_dropped_total[1m]) > 0")
        for module in FEEDS:
            prometheus.wait_for(f"count(count by (instance) ({module.READY})) == 2")
        prometheus.wait_for('ALERTS{alertname="RumlineApdexFastBurn", alertstate="firing"}')
        yield SimpleNamespace(
            service=service,
            prometheus=prometheus,
            notifications=notifications,
            alertmanager_url=alertmanager_url,
        )
