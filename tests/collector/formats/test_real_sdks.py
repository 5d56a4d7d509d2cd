"""Faro and OpenTelemetry from npm, in Chromium, each beside the snippet on the same page view."""

import subprocess
from pathlib import Path

import pytest

from testkit.command import eventually
from testkit.shared import ROOT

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


@pytest.mark.parametrize("sdk", ["faro", "opentelemetry"])
def test_a_page_view(service, site, page, sdk):
    (url, files), app = site, f"real-{sdk}"
    bundle = [
        ROOT / "js-snippet/node_modules/.bin/esbuild",
        "--bundle",
        "--minify",
        Path(__file__).with_name(f"{sdk}.js"),
    ]
    files["/sdk.js"] = subprocess.run(bundle, capture_output=True, check=True, encoding="utf-8").stdout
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
    assert groups["load", "/folder/:id"]["mean_ms"] == pytest.approx(native["mean_ms"], rel=0.1, abs=50)
    assert groups["transition", "open-message"]["stages"]["request"]["mean_ms"] >= 395

    def first_paints():
        groups = service.api("vitals", app=app, by="name")["groups"]
        return [group["key"]["name"] for group in groups if "FCP" in group["vitals"]]

    assert eventually(first_paints, "FCP") == ["/folder/:id"]
    eventually(lambda: service.samples("rumline_apdex_score", app=app, kind="load"), "its APDEX in /metrics")
