"""web-vitals and boomerang from npm, in Chromium, sending to a collector on another origin."""

import json
from pathlib import Path

import pytest

from testkit.command import eventually

pytestmark = pytest.mark.slow

MODULES = Path(__file__).parent / "node_modules"
BODY = """
<h1>Inbox</h1>
<button onclick="for (const end = performance.now() + 80; performance.now() < end;);
    this.textContent = 'Open'">
  Closed
</button>
"""
# Each library's own values are noted beside, to be compared with what the collector makes of them.
EACH_VITAL = """
window.reported = {};
const each = (report, options) => {
  for (const name of ["LCP", "INP", "CLS", "FCP", "TTFB"]) {
    webVitals["on" + name]((metric) => { reported[name] = metric.value; report(metric); }, options);
  }
};
"""
RECIPES = {
    "single": """each((metric) => navigator.sendBeacon(ADDRESS, JSON.stringify({
        name: metric.name, value: metric.value, id: metric.id, page_location: metric.navigationURL,
    })), {reportAllChanges: true});""",
    "batched": """const queue = new Set();
        each((metric) => queue.add(metric), {reportAllChanges: true});
        addEventListener("visibilitychange", () => {
          if (document.visibilityState === "hidden" && queue.size) {
            navigator.sendBeacon(ADDRESS, JSON.stringify([...queue]));
            queue.clear();
          }
        });""",
    "snippet": "each(rumline.vital, {reportAllChanges: true});",
}


@pytest.mark.parametrize("recipe", RECIPES)
def test_web_vitals(service, site, page, recipe):
    (url, files), app = site, f"real-{recipe}"
    build = "web-vitals.attribution.iife.js" if recipe == "batched" else "web-vitals.iife.js"
    files["/library.js"] = (MODULES / "web-vitals/dist" / build).read_text(encoding="utf-8")
    snippet = f'<script src="{service.url}/rumline.js" data-app="{app}"></script>' * (recipe == "snippet")
    address = json.dumps(f"{service.url}/beacon/web-vitals?app={app}")
    files["/folder/42"] = (
        f'<!doctype html>{snippet}<script src="/library.js"></script>{BODY}'
        f"<script>const ADDRESS = {address}; {EACH_VITAL} {RECIPES[recipe]}</script>"
        "<script>for (const type of ['pagehide', 'visibilitychange'])"
        "addEventListener(type, () => localStorage.setItem('reported', JSON.stringify(reported)));</script>"
    )
    page.goto(f"{url}/folder/42?token=secret")
    page.wait_for_function("'LCP' in reported && 'CLS' in reported")
    for height in (100, 300):  # CLS is reported three times under one id
        before = page.evaluate("reported.CLS")
        page.evaluate(f"document.querySelector('h1').style.marginTop = '{height}px'")
        page.wait_for_function(f"reported.CLS > {before}")
    page.click("button")
    page.wait_for_function("reported.INP >= 80")
    page.goto(f"{url}/elsewhere")
    reported = json.loads(page.evaluate("localStorage.getItem('reported')"))
    expected = {
        metric: (1, pytest.approx(value, abs=1e-6 if metric == "CLS" else 1e-3))
        for metric, value in reported.items()
    }
    assert len(expected) == 5

    def stored():
        groups = service.api("vitals", app=app, by="name")["groups"]
        return {g["key"]["name"]: {m: (v["count"], v["p75"]) for m, v in g["vitals"].items()} for g in groups}

    eventually(lambda: stored() == {"/folder/:id": expected}, f"the library's own values, {reported}")


@pytest.mark.parametrize("method", ["POST", "GET"])
def test_boomerang(service, site, page, method):
    (url, files), app, single_page = site, f"real-boomerang-{method}", method == "POST"
    plugins = [*(["auto-xhr", "spa", "history"] if single_page else []), "rt", "navtiming", "zzz-last-plugin"]
    sources = ["boomerang.js", *(f"plugins/{plugin}.js" for plugin in plugins)]
    files["/boomerang.js"] = "\n".join(
        (MODULES / "boomerangjs" / name).read_text("utf-8") for name in sources
    )
    options = {
        "beacon_url": f"{service.url}/beacon/boomerang?app={app}&release=3",
        "beacon_type": method,
        **({"autorun": False, "History": {"enabled": True}} if single_page else {}),
    }
    files["/folder/7"] = (
        f'<!doctype html><script src="/boomerang.js"></script>{BODY}<script>window.sent = [];'
        f"BOOMR.init({json.dumps(options | {'log': None})});"
        "BOOMR.subscribe('beacon', (beacon) => sent.push(beacon));"
        "BOOMR.plugins.RT.setTimer('template', 25);</script>"
    )
    methods = []
    page.on("request", lambda request: "/beacon/" in request.url and methods.append(request.method))
    received = service.metric("rumline_beacons_received_total")
    page.goto(f"{url}/folder/7?token=secret")
    page.wait_for_function("sent.length == 1")
    if single_page:
        page.evaluate("history.pushState({}, '', '/message/12345?token=secret')")
        page.evaluate("document.body.append(Object.assign(new Image(), {src: '/picture'}))")
        page.wait_for_function("sent.length == 2")
    sent = page.evaluate("sent")
    page.goto(f"{url}/elsewhere")
    eventually(
        lambda: service.metric("rumline_beacons_received_total") > received + len(sent), "the exit beacon"
    )
    eventually(lambda: service.metric("rumline_spool_bytes") == 0, "an empty spool")

    assert set(methods) == {method}
    groups = {tuple(group["key"].values()): group for group in service.summary(app, by="kind,name,release")}
    expected = {("load", "/folder/:id", "3"): sent[0]["rt.end"] - sent[0]["nt_domloading"]}
    if single_page:
        expected["transition", "/message/:id", "3"] = sent[1]["t_done"]
    assert {key: group["mean_ms"] for key, group in groups.items()} == expected
    assert [sum(group["outcomes"].values()) for group in groups.values()] == [1] * len(expected)
    stages = groups["load", "/folder/:id", "3"]["stages"]
    assert (list(stages), stages["template"]["mean_ms"]) == (["template", "unaccounted"], 25)
