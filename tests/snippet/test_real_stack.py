"""React Router built with Vite, nginx as the docs set it up, web-vitals, Chromium and a real collector."""

import json
import re
import subprocess
from contextlib import closing
from statistics import median
from types import SimpleNamespace

import pytest

from testkit.command import eventually
from testkit.nginx import running_nginx
from testkit.service import running_service
from testkit.shared import ROOT
from testkit.snippet.site import PACKAGE, WEB_VITALS, Reply, Server

RECIPES = (ROOT / "docs/single-page-apps.md").read_text()
ORDERS = json.dumps([{"number": number, "item": "Paper"} for number in range(600)])
REQUEST_MS, RENDER_MS = 200, 300
CLICKS = 5

# Chromium's own account: from the click to the frame with the new heading on the screen.
TRUTH = """
    let clickedMs;
    addEventListener("click", (event) => clickedMs = event.timeStamp, true);
    new PerformanceObserver((list) => {
        for (const entry of list.getEntries()) console.debug(`drawn ${entry.renderTime - clickedMs}`);
    }).observe({type: "element"});
"""


def recipe(language):
    return re.findall(rf"```{language}\n(.*?)```", RECIPES, re.DOTALL)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stack")
    vite = [PACKAGE / "node_modules/.bin/vite", "build", "--outDir", directory / "app", "--minify", "false"]
    built = subprocess.run(vite, cwd=PACKAGE / "examples/react-router", capture_output=True, text=True)
    assert built.returncode == 0, built.stderr

    routes, proxies = recipe("toml")
    config = f"keep_bots = true\nrefresh = 3600\nworkers = 1\n{proxies}\n{routes}\n[apps.shop]\n"
    orders = Reply(ORDERS, headers={"Server-Timing": "db;dur=150, miss"}, delay_s=REQUEST_MS / 1000)
    with running_service(directory, config=config) as service, closing(Server(lambda *_: orders)) as backend:
        [location] = recipe("nginx")
        site = f"""
            root app;
            location / {{ try_files $uri /index.html; }}
            location ~ \\.js$ {{ expires 1y; }}
            location /api/ {{ proxy_pass {backend.url}; }}
            {location.replace("http://127.0.0.1:8470", service.url)}
        """
        with running_nginx(directory, site) as url:
            yield SimpleNamespace(service=service, url=url, directory=directory)


@pytest.mark.parametrize(
    ("pattern", "paths"),
    [("/people/:name", ("/people/ada", "/people/grace")), ("/teams/:name", ("/teams/red", "/teams/blue"))],
    ids=["fetched in a loader", "fetched in an effect"],
)
def test_a_route_change_is_reported_under_its_pattern_as_chromium_saw_it(stack, chromium, pattern, paths):
    truths_ms, totals_ms = [], []
    with chromium.new_context(viewport={"width": 500, "height": 300}) as context:
        page = context.new_page()
        page.add_init_script(TRUTH)
        page.goto(stack.url)
        page.wait_for_function("window.rumline")
        for turn in range(CLICKS):
            with page.expect_console_message(lambda line: line.text.startswith("drawn ")) as drawn:
                page.click(f"[href='{paths[turn % 2]}']")
            truths_ms.append(float(drawn.value.text.split()[1]))
            # The user's next input spares the test the wait for more content.
            page.keyboard.press("Shift")
            with page.expect_request(lambda request: '"transition"' in (request.post_data or "")) as beacon:
                page.evaluate("() => { window.flushing ||= setInterval(rumline.flush, 100); }")
            totals_ms.append(beacon.value.post_data_json["events"][-1]["total"])
            page.evaluate("clearInterval(flushing); flushing = 0; rumline.flush()")
        requests_ms = page.evaluate(
            "performance.getEntries().filter((entry) => /api.orders/.test(entry.name)).map((e) => e.duration)"
        )

    [group] = stack.service.wait_for(CLICKS, "people", name=pattern, kind="transition")
    stages = {name: stage.get("percentiles_ms", {}).get("50") for name, stage in group["stages"].items()}
    print(f"\n{pattern}: Chromium {list(map(round, truths_ms))}, Rumline {totals_ms}, stages {stages}")
    assert group["outcomes"] == {"ok": CLICKS, "error": 0, "timeout": 0, "aborted": 0}
    assert median(truths_ms) > REQUEST_MS + RENDER_MS
    assert group["percentiles_ms"]["50"] == pytest.approx(median(truths_ms), rel=0.1, abs=30)
    assert REQUEST_MS <= stages["request"] == pytest.approx(median(requests_ms), rel=0.01, abs=2)
    assert stages["render"] >= 0.9 * RENDER_MS
    assert set(stages) == {"request", "render", "paint", "server-db", "unaccounted"}
    assert stages["server-db"] == 150


def test_nginx_passes_on_only_the_public_port_and_logs_no_beacon(stack):
    http = stack.service.http
    assert http.get(f"{stack.url}/rum/beacon?app=people&name=logged&total=5").status_code == 204
    for path in ("metrics", "api/summary?app=people"):
        assert http.get(f"{stack.url}/rum/{path}").status_code == 404
    assert "/rum/" not in (stack.directory / "access.log").read_text()


def test_web_vitals_reach_the_api_from_another_origin_when_the_user_leaves(stack, chromium):
    html = f"""<!doctype html>
        <script src="{stack.service.url}/rumline.js" data-app="shop"></script>
        <script>{WEB_VITALS.read_text()}</script>
        <script>
            webVitals.onLCP(rumline.vital); webVitals.onCLS(rumline.vital); webVitals.onFCP(rumline.vital);
            const painted = new Promise((resolve) => webVitals.onFCP(resolve));
            const largest = new Promise((resolve) => webVitals.onLCP(resolve, {{reportAllChanges: true}}));
        </script>
        <h1>Paper</h1>"""
    with closing(Server(lambda *_: Reply(html))) as site, chromium.new_context() as context:
        page = context.new_page()
        page.goto(f"{site.url}/orders/123?token=secret")
        lcp_ms = page.evaluate("painted.then(() => largest).then((metric) => metric.value)")
        page.evaluate("history.pushState(null, '', '/basket')")
        page.goto("about:blank")

        def complete():
            answer = stack.service.api("vitals", app="shop", by="name")
            return answer["groups"] if len(answer["vitals"]) == 3 else None

        [group] = eventually(complete, "LCP, CLS and FCP")
    assert group["key"] == {"name": "/orders/:id"}
    assert {name: vital["count"] for name, vital in group["vitals"].items()} == {"LCP": 1, "CLS": 1, "FCP": 1}
    assert group["vitals"]["LCP"]["p75"] == pytest.approx(lcp_ms, rel=0.01, abs=1)
    assert group["vitals"]["CLS"]["p75"] == 0
