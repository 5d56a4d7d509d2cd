"""docker-compose.yml, the Dockerfile and the workflow, as far as they can be tested without Docker."""

import json
import re
import subprocess
import tomllib
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import httpx
import pytest
import yaml

from rumline.demo.simulation import SIMULATED_APP
from testkit.clickhouse import clickhouse_server
from testkit.command import eventually
from testkit.prometheus import Prometheus
from testkit.shared import ROOT
from tests.e2e.monitoring.compose import LocalStack, compose_config, tool

SECRETS = {
    "CLICKHOUSE_PASSWORD": "p@ss/w:rd#$1",
    "RUMLINE_ADMIN_TOKEN": "t0ken",
    "RUMLINE_READ_TOKEN": "r3ad",
    "GRAFANA_PASSWORD": "other",
}
WORKFLOW = ROOT / ".github/workflows/ci.yml"


def read_yaml(path):
    return yaml.safe_load((ROOT / path).read_text())


@pytest.fixture(scope="module")
def services():
    result = compose_config(SECRETS)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["services"]


@pytest.mark.parametrize("name", SECRETS)
def test_no_secret_has_a_default(name):
    result = compose_config(SECRETS | {name: ""})

    assert result.returncode != 0
    assert name in result.stderr


def test_only_beacons_are_taken_beyond_loopback(services):
    published = {
        (name, port["target"])
        for name, service in services.items()
        for port in service.get("ports", ())
        if port.get("host_ip") != "127.0.0.1"
    }

    assert published == {("collector", 8470)}


def test_only_the_aggregator_has_the_admin_token(services):
    token = SECRETS["RUMLINE_ADMIN_TOKEN"]
    assert [name for name, service in services.items() if token in json.dumps(service)] == ["aggregator"]
    assert [secret["source"] for secret in services["prometheus"]["secrets"]] == ["read_token"]


def test_services_are_pinned_checked_and_keep_their_data(services):
    lasting = {name: service for name, service in services.items() if not service.get("profiles")}
    for name, service in lasting.items():
        assert "build" in service or re.search(r":v?\d+\.\d+\.\d+", service["image"]), name
        assert service["healthcheck"]["test"], name
        kinds = {volume["type"] for volume in service["volumes"]}
        assert "volume" in kinds or name == "aggregator"
        assert all(Path(v["source"]).exists() for v in service["volumes"] if v["type"] == "bind"), name

    assert services.keys() - lasting.keys() == {"demo-traffic"}


def test_the_stores_own_logs_are_bounded(services):
    volumes = services["clickhouse"]["volumes"]
    [config] = [v["source"] for v in volumes if v["target"].startswith("/etc/clickhouse-server/config.d/")]
    logs = {log.tag: log for log in ElementTree.parse(config).getroot() if log.tag.endswith("_log")}

    assert logs.keys() >= {
        "query_log",
        "trace_log",
        "text_log",
        "metric_log",
        "asynchronous_metric_log",
        "part_log",
    }
    assert all(log.get("remove") or log.findtext("ttl") for log in logs.values())


def test_the_parts_agree_on_addresses_and_paths(services):
    store = urlsplit(services["collector"]["environment"]["RUMLINE_CLICKHOUSE"])
    [source] = read_yaml("grafana/provisioning/datasources/prometheus.yml")["datasources"]
    [provider] = read_yaml("grafana/provisioning/dashboards/rumline.yml")["providers"]
    mounts = {volume["target"]: Path(volume["source"]) for volume in services["grafana"]["volumes"]}
    home = Path(services["grafana"]["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"])
    scrape_interval = read_yaml("prometheus/prometheus.yml")["global"]["scrape_interval"]

    assert store.username == services[store.hostname]["environment"]["CLICKHOUSE_USER"]
    assert f":{store.port}/" in services[store.hostname]["healthcheck"]["test"][-1]
    assert source["url"] == f"http://prometheus:{services['prometheus']['ports'][0]['target']}"
    assert source["jsonData"]["timeInterval"] == scrape_interval
    assert mounts[provider["options"]["path"]].samefile(ROOT / "grafana/dashboards")
    assert (mounts[str(home.parent)] / home.name).is_file()


def test_the_image_is_not_root_and_gets_all_that_the_package_is_built_from():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    needed = {
        "pyproject.toml",
        "constraints.txt",
        project["project"]["readme"],
        *project["project"]["license-files"],
    }

    assert set(re.findall(r"(?m)^!(.+)", (ROOT / ".dockerignore").read_text())) == needed | {
        package.partition("/")[0] for package in packages
    }
    assert int(re.findall(r"(?m)^USER (\d+)", (ROOT / "Dockerfile").read_text())[-1]) > 0


def test_the_workflow_passes_actionlint_and_uses_the_stacks_clickhouse(services):
    assert tool("actionlint"), "actionlint is missing: run scripts/setup-system"
    result = subprocess.run([tool("actionlint"), WORKFLOW], capture_output=True, text=True, check=False)

    assert result.returncode == 0, result.stdout + result.stderr
    assert (
        read_yaml(WORKFLOW)["jobs"]["tests"]["services"]["clickhouse"]["image"]
        == services["clickhouse"]["image"]
    )


def test_the_services_start_with_the_files_commands_and_carry_demo_traffic_to_prometheus(tmp_path):
    with ExitStack() as running:
        url = urlsplit(
            running.enter_context(
                clickhouse_server(tmp_path / "store", password=SECRETS["CLICKHOUSE_PASSWORD"])
            )
        )
        # As in the file, the password is in a variable of its own and not in the address.
        store = url._replace(netloc=f"{url.username or 'default'}@{url.netloc.rpartition('@')[2]}").geturl()
        stack = LocalStack(SECRETS | {"CLICKHOUSE_PASSWORD": unquote(url.password)}, tmp_path, store)
        names = ("collector", "aggregator", "prometheus", "alertmanager", "demo-traffic")
        processes = {name: running.enter_context(stack.running(name)) for name in names}
        http = running.enter_context(httpx.Client(trust_env=False, timeout=30))

        for name in names[:-1]:

            def healthy(name=name):
                assert processes[name].poll() is None, stack.log(name)
                return stack.healthy(name)

            eventually(healthy, f"the health check of {name}", timeout_s=90)
        prometheus = Prometheus(stack.url("prometheus", 9090))
        for promql in (
            "rumline_events_shipped_total > 0",
            f'rumline_app_apdex_score{{app="{SIMULATED_APP}"}}',
            f'app:rumline_apdex_alert_level:ratio{{app="{SIMULATED_APP}"}}',
        ):
            prometheus.wait_for(promql, timeout_s=90)

        [alertmanager] = prometheus.api("alertmanagers")["activeAlertmanagers"]
        assert alertmanager["url"].startswith(stack.url("alertmanager", 9093))
        assert "### RumlineStoreDown" in http.get(f"{prometheus.url}/user/alerts.md").text
        for name in ("collector", "aggregator"):
            assert http.get(f"{stack.url(name, 8471)}/metrics").status_code == 401
        assert (tmp_path / "collector/data/spool").is_dir()

    assert not stack.healthy("collector")
    for name in ("collector", "aggregator"):
        assert processes[name].returncode == 0, stack.log(name)
        assert "Traceback" not in stack.log(name)
