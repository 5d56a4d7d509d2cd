"""Faro and OpenTelemetry from npm, in Chromium, each beside the snippet on the same page view."""

import subprocess
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

import pytest

from testkit.command import eventually
from testkit.shared import ROOT

pytestmark = pytest.mark.slow

PAGE = """<!doctype html>
<script src="{collector}/rumline.js" data-app="{app}-native"></script>
<script>const COLLECTOR = "{collector}", APP = "{app}";</script>
<script src="/sdk.js"></script>
<script src="/slow/blocking.js"></script>
<script>for (const end = performance.now() + 300; performance.now() < end;);</script>
<h1>Inbox</h1>
<button data-faro-user-action-name="open-message" onclick="openMessage()">Open</button>
<img src="/slow/image.png" alt="">
"""
# The load event is long past when this page draws its first words.
BLANK_AT_FIRST = """<!doctype html>
<script>const COLLECTOR = "{collector}", APP = "{app}";</script>
<script src="/{sdk}.js"></script>
<script>setTimeout(() => document.body.innerHTML = "<h1>Inbox</h1>", {blank_ms});</script>
<body>
"""


@cache
def bundled(sdk):
    esbuild = ROOT / "js-snippet/node_modules/.bin/esbuild"
    command = [esbuild, "--bundle", "--minify", Path(__file__).with_name(f"{sdk}.js")]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout


def test_the_quick_start_gives_loads_and_vitals_and_a_late_paint_is_never_satisfied(service, site, chromium):
    url, files = site
    # They wait side by side, each in a window of its own, since a tab behind another is not painted.
    visits = {f"late-{sdk}": (sdk, 10_000) for sdk in ("faro", "opentelemetry", "opentelemetry-quick-start")}
    visits["quick-start"] = ("opentelemetry-quick-start", 300)
    files |= {f"/{sdk}.js": bundled(sdk) for sdk, _ in visits.values()}
    with ExitStack() as windows:
        for app, (sdk, blank_ms) in visits.items():
            files[f"/{app}/42"] = BLANK_AT_FIRST.format(
                collector=service.url, app=app, sdk=sdk, blank_ms=blank_ms
            )
            windows.enter_context(chromium.new_page()).goto(f"{url}/{app}/42")
        loads = {app: service.wait_for(1, app, by="kind,name") for app in visits}

    for app, (_, blank_ms) in visits.items():
        [load] = loads[app]
        assert (load["key"], load["count"]) == ({"kind": "load", "name": f"/{app}/:id"}, 1)
        assert load["mean_ms"] >= blank_ms
        [apdex, *_] = eventually(
            partial(service.samples, "rumline_apdex_score", app=app), "APDEX in /metrics"
        )
        assert apdex.value == (0 if blank_ms == 10_000 else pytest.approx(1, abs=0.5))
    [page] = service.api("vitals", app="quick-start", by="name")["groups"]
    assert (page["key"]["name"], {"FCP", "TTFB"} <= page["vitals"].keys()) == ("/quick-start/:id", True)


@pytest.mark.parametrize("sdk", ["faro", "opentelemetry"])
def test_a_page_view(service, site, page, sdk):
    (url, files), app = site, f"real-{sdk}"
    files["/sdk.js"] = bundled(sdk)
    files["/folder/42"] = PAGE.format(collector=service.url, app=app)
    errors = []
    page.on("pageerror", errors.append)
    page.goto(f"{url}/folder/42?token=secret")
    [native] = service.wait_for(1, f"{app}-native", kind="load")
    page.click("button")
    service.wait_for(2, app)

    groups = {
        (g["key"]["kind"], g["key"]["name"]): g
        for g in service.summary(app, by="kind,name", release="2.14.0")
    }
    assert (set(groups), errors) == ({("load", "/folder/:id"), ("transition", "open-message")}, [])
    assert native["mean_ms"] > 700
    # OpenTelemetry's load begins at responseStart, which on a busy machine is well before domLoading.
    earlier_ms = page.evaluate("performance.timing.domLoading - performance.timing.responseStart")
    expected_ms = native["mean_ms"] + (earlier_ms if sdk == "opentelemetry" else 0)
    assert groups["load", "/folder/:id"]["mean_ms"] == pytest.approx(expected_ms, rel=0.1, abs=50)
    assert groups["transition", "open-message"]["stages"]["request"]["mean_ms"] >= 395

    def first_paints():
        groups = service.api("vitals", app=app, by="name")["groups"]
        return [group["key"]["name"] for group in groups if "FCP" in group["vitals"]]

    assert eventually(first_paints, "FCP") == ["/folder/:id"]
    eventually(lambda: service.samples("rumline_apdex_score", app=app, kind="load"), "its APDEX in /metrics")
