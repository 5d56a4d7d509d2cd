"""The whole path: Chromium uses the demo, and Prometheus answers with the APDEX of its beacons."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from rumline.selftest.driver import click, load
from testkit.command import RUMLINE, eventually, free_ports, running_command
from testkit.prometheus import promtool, running_prometheus

SECRET = "secret7f3a91"
DEFAULT_T_MS = {"load": 2000, "transition": 500}


@pytest.fixture(scope="module")
def demo(tmp_path_factory, chromium):
    directory = tmp_path_factory.mktemp("demo")
    ports = free_ports(3)
    url, admin_url, mail_url = (f"http://127.0.0.1:{port}" for port in ports)
    flags = ["--port", ports[0], "--admin-port", ports[1], "--demo-port", ports[2], "--refresh", 1]
    with (
        running_prometheus(directory / "prometheus", [admin_url]) as prometheus,
        running_command([*RUMLINE, "demo", *flags, "--workers", 1], directory, until=mail_url) as banner,
        httpx.Client(base_url=admin_url, trust_env=False, timeout=30) as admin,
    ):
        visit = use_mail_app(chromium, mail_url)
        prometheus.wait_for(f'max(sum by (window) (rumline_events{{app="mail"}})) == {len(visit.events)}')
        yield SimpleNamespace(
            url=url,
            mail_url=mail_url,
            banner=banner,
            admin=admin,
            prometheus=prometheus,
            data_dir=directory / "rumline-demo-data",
            **vars(visit),
        )


def use_mail_app(chromium, mail_url):
    """Twelve events, in all three zones."""
    beacons, problems = [], []
    with chromium.new_context() as context:
        page = context.new_page()
        page.on("request", lambda request: beacons.append(request) if "/beacon" in request.url else None)
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on(
            "console", lambda line: problems.append(line.text) if "Security Policy" in line.text else None
        )

        load(page, f"{mail_url}/?token={SECRET}&delay=600#{SECRET}")
        for message in ("m1", "m2", "m3"):
            click(page, f"[data-message={message}]", "open-message")
        page.check("[name=slow-backend]")
        for message in ("m4", "m5"):
            click(page, f"[data-message={message}]", "open-message")
        page.uncheck("[name=slow-backend]")
        page.check("[name=failing]")
        for message in ("m6", "m7"):
            click(page, f"[data-message={message}]", "open-message")
        page.uncheck("[name=failing]")

        click(page, "[data-folder=Alerts]", "open-folder")
        page.fill("[name=words]", "disk")
        click(page, "#search button", "search")
        page.click("#compose")
        page.fill("[name=subject]", "<img src=x> 件名")
        click(page, "#draft button", "send")
        click(page, "#list button", "open-message")
        subject = page.inner_text("#reader h2")

        def all_events():
            page.wait_for_timeout(50)  # lets Playwright hand over the requests
            sent = {
                event["id"]: event for beacon in beacons for event in json.loads(beacon.post_data)["events"]
            }
            return list(sent.values()) if len(sent) >= 12 else None

        events = eventually(all_events, "the snippet to send 12 events")
        return SimpleNamespace(
            events=events,
            problems=problems,
            subject=subject,
            beacon_urls={beacon.url for beacon in beacons},
            bodies=[beacon.post_data for beacon in beacons],
            statuses={beacon.response().status for beacon in beacons},
        )


def points(event):
    """An event's share in APDEX, from the definition."""
    t_ms = DEFAULT_T_MS[event.get("kind", "transition")]
    if event.get("outcome", "ok") != "ok" or event["total"] > 4 * t_ms:
        return 0
    return 1 if event["total"] <= t_ms else 0.5


def test_the_app_works_across_origins_under_its_strict_csp(demo):
    policy = httpx.get(demo.mail_url, trust_env=False, timeout=60).headers["content-security-policy"]
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy
    assert demo.problems == []
    assert demo.url != demo.mail_url
    assert demo.beacon_urls == {f"{demo.url}/beacon"}
    assert demo.statuses == {204}
    assert demo.subject == "<img src=x> 件名"
    assert f'<script async src="{demo.url}/rumline.js"' in demo.banner


def test_promql_gives_the_apdex_that_the_beacons_imply(demo):
    implied = {}
    for event in demo.events:
        implied.setdefault(event["name"], []).append(points(event))
    assert set(implied) == {"/", "open-message", "open-folder", "search", "send"}
    assert {0, 0.5} <= set(implied["open-message"])

    scores = demo.prometheus.query('rumline_apdex_score{app="mail", window="5m"}')
    assert {labels["name"]: score for labels, score in scores} == pytest.approx(
        {name: sum(shares) / len(shares) for name, shares in implied.items()}, abs=1e-4
    )

    def events(zone):
        return f'sum(rumline_events{{app="mail", window="5m", zone=~"{zone}"}})'

    whole_app = demo.prometheus.value(
        f"({events('satisfied')} + {events('tolerating')} / 2) / {events('.+')}"
    )
    assert whole_app == pytest.approx(sum(map(points, demo.events)) / len(demo.events))


def test_promtool_finds_nothing_wrong_with_the_metrics(demo):
    metrics = demo.admin.get("/metrics").text
    assert 'app="mail"' in metrics
    assert 'app="mail-simulated"' in metrics
    checked = promtool("check", "metrics", stdin=metrics)
    assert (checked.returncode, checked.stdout) == (0, "")


def test_a_secret_in_the_page_address_is_neither_sent_nor_stored(demo):
    # The store compresses its files, so the beacons are the stronger evidence.
    assert not [body for body in demo.bodies if SECRET in body]

    queries = ["/metrics", "/api/slow?app=mail", "/api/series?app=mail"]
    queries += [
        f"/api/summary?app=mail&by={by}" for by in ("name", "release", "browser", "device", "country")
    ]
    for query in queries:
        assert SECRET not in demo.admin.get(query).raise_for_status().text

    stored = 0
    # The running store merges and removes parts. os.walk passes over a folder that has gone; rglob raises.
    for path in (Path(folder, name) for folder, _, names in os.walk(demo.data_dir) for name in names):
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            continue
        assert SECRET.encode() not in content, path
        stored += len(content)
    assert stored > 0


def test_the_simulated_history_shows_which_stage_the_last_release_slowed(demo):
    query = {"app": "mail-simulated", "name": "open-message", "window": "24h", "by": "release"}
    groups = demo.admin.get("/api/summary", params=query).json()["groups"]
    stages = {group["key"]["release"]: group["stages"] for group in groups}
    assert set(stages) == {"2.12.0", "2.13.0", "2.14.0"}
    before, after = stages["2.13.0"], stages["2.14.0"]
    assert [name for name in before if after[name]["mean_ms"] - before[name]["mean_ms"] > 50] == ["template"]
