"""Every view with the longest allowed names: it fits, it is accessible, and it runs in each engine."""

import json
import queue
from pathlib import Path
from urllib.parse import urlencode

import pytest

from rumline_aggregator.analysis.findings import Finding
from rumline_aggregator.analysis.traffic import Target as FoundTarget
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_aggregator.incidents.model import Incident
from rumline_aggregator.incidents.storage import write_incident
from rumline_aggregator.notifications.mutes import Mute, write_mute
from rumline_aggregator.page.routes import VIEWS
from rumline_core.ci_results import CiResult, Figure, Regression
from rumline_core.clock import HOUR_MS
from rumline_core.model.events import Document, Target
from rumline_core.settings import Limits
from rumline_core.store.ci_results import write_result
from testkit.snippet.browsers import Browser
from testkit.snippet.site import Reply, Server
from testkit.store import event, put, record
from tests.aggregator.page.browsing import NOW_MS, TIMEOUT_MS, overflows, vitals

pytestmark = pytest.mark.slow

AXE = Path(__file__).parent / "npm/node_modules/axe-core/axe.min.js"
LIMITS = Limits()
APP, RELEASE, STAGE, KEY, VALUE = (letter * LIMITS.label_length for letter in "WRSKV")
NAME = "/" + "N" * (LIMITS.name_length - 1)
TARGET = "h" * 60 + ".example/" + "T" * (LIMITS.target_length - 69)

# Runs beside the page's own script, and reports when every chart is drawn.
PROBE = """
const problems = [];
for (const type of ["error", "securitypolicyviolation"]) {
  addEventListener(type, (event) => problems.push(event.message || type));
}
addEventListener("load", async () => {
  while (document.querySelector(".chart:not(:has(.main-svg))") && !problems.length) {
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  const times = [...document.querySelectorAll("time")];
  const found = {
    problems,
    overflows: document.documentElement.scrollWidth > innerWidth,
    charts: document.querySelectorAll(".chart .trace").length > 0,
    localTimes: times.length > 0 && times.every((time) => /^[-\\d]{10} [:\\d]{8}$/.test(time.textContent)),
  };
  await fetch("/probed", { method: "POST", body: JSON.stringify(found) });
  close();
});
"""


@pytest.fixture(scope="module")
def settings(settings):
    budgets = [{"filter": {"name": NAME, f"tag.{KEY}": VALUE}, "max": 500, "window": "6h"}]
    return settings | {"apps": {APP: {"budgets": budgets}}}


@pytest.fixture(scope="module")
def addresses(store, site):
    """By the view's path."""

    def visit(slower, number):
        targets = [
            Target("request", TARGET, 700 * slower, STAGE, True, 600),
            Target("script", f"{TARGET[:-1]}2", 50, "", True),
        ]
        stages = {STAGE: 700 * slower + number, "request": 90, "server-" + STAGE[7:]: 50}
        load = event(
            800 * slower + number,
            NAME,
            kind="load",
            network={"server": 300},
            attribution=targets,
            trace="ab" * 16,
            document=Document(TARGET, 300, {STAGE: 200}),
            cache="miss",
            **stages,
        )
        labels = {
            "app": APP,
            "release": f"{RELEASE[1:]}{slower}",
            "tags": {KEY: VALUE},
            "visit": f"{slower} {number}",
        }
        return record([load, event(90, "/")], NOW_MS - (4 - slower) * HOUR_MS - 20_000 * number, **labels)

    put(
        store,
        *(visit(slower, number) for slower in (1, 4) for number in range(120)),
        vitals(
            APP, NAME, 30, "mobile", [Target("element", TARGET)], {"load_delay": 4000}, LCP=6000, CLS=0.01
        ),
    )
    finding = Finding(
        "time", {f"tag.{KEY}": VALUE}, STAGE, FoundTarget("request", TARGET), 2, 1.6, 2.5, 60, 30, 400, 1200
    )
    onset_ms = NOW_MS - HOUR_MS
    write_incident(
        store, Incident.of("abc", APP, [finding], TimeRange(onset_ms - HOUR_MS, onset_ms), onset_ms, NOW_MS)
    )
    write_mute(store, Mute(APP, NOW_MS, NOW_MS + HOUR_MS, None, {f"tag.{KEY}": [VALUE]}, APP, NAME))
    figures = (Figure(kind="gate_change", subject=NAME, value=0.2, low=0.1, high=0.3),)
    regressions = (Regression(series=NAME, commit=NAME, change=0.2),)
    result = CiResult(
        format=1,
        tool="gate",
        app=APP,
        suite=STAGE,
        headline=NAME,
        verdict="fail",
        branch=NAME,
        figures=figures,
        regressions=regressions,
    )
    write_result(store, result, NOW_MS)
    [slow] = site.api("slow", app=APP, limit=1)["events"]
    particular = {
        "event": {"id": slow["id"], "time": slow["time"]},
        "target": {"host": TARGET.partition("/")[0]},
        "incident": {"incident": "abc"},
        "slow": {"name": NAME, f"tag.{KEY}": VALUE},
        "attribution": {"by": "release"},
    }
    return {
        view.path: f"/{view.path}?{urlencode({'app': APP} | particular.get(view.path, {}))}" for view in VIEWS
    }


@pytest.mark.parametrize("view", VIEWS, ids=lambda view: view.title)
def test_it_fits_a_phone_and_a_desk_and_axe_finds_nothing_serious(page, addresses, view):
    assert page.goto(addresses[view.path]).ok
    assert page.locator("#ignored, [role=alert], #nothing").count() == 0
    page.evaluate(AXE.read_text(encoding="utf-8"))
    for width_px, scheme in ((390, "dark"), (1280, "light")):
        page.set_viewport_size({"width": width_px, "height": 800})
        page.emulate_media(color_scheme=scheme)
        for chart in page.locator(".chart").all():
            chart.locator(".main-svg").first.wait_for()
            chart.evaluate("chart => Plotly.Plots.resize(chart)")
        assert not overflows(page)
        # A name that is pressed into a narrow column has a few letters on each of many lines.
        narrow = """cells => cells.filter(cell => cell.offsetWidth < 70 && /\\w{30}/.test(cell.innerText))
            .filter(cell => cell.offsetWidth).map(cell => cell.innerText)"""
        assert page.locator("th, td, dd, dt").evaluate_all(narrow) == []
        found = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
        serious = [rule for rule in found if rule["impact"] in ("serious", "critical")]
        assert [
            (rule["id"], rule["nodes"][0]["html"], rule["nodes"][0]["failureSummary"]) for rule in serious
        ] == []


def test_no_figure_of_a_comparison_is_cut_off_on_a_small_phone(page, addresses):
    page.set_viewport_size({"width": 320, "height": 800})
    page.goto(addresses["releases"])
    assert page.locator("#figures td").count()
    hidden_px = page.locator(".scroll").evaluate_all(
        "all => all.map(one => one.scrollWidth - one.clientWidth)"
    )
    assert set(hidden_px) == {0}


def test_the_shortest_name_is_easy_to_hit(page, addresses):
    page.goto(addresses["slow"].partition("&")[0] + "&name=/")
    assert page.locator("#events tbody th a").first.bounding_box()["width"] >= 24


@pytest.mark.parametrize("engine", ["firefox", "webkit"])
def test_the_main_views_run_in_other_engines(site, addresses, tmp_path, engine):
    probed = queue.Queue()

    def respond(request, body):
        if request.path == "/probed":
            probed.put(json.loads(body))
            return Reply()
        if request.path == "/probe.js":
            return Reply(PROBE)
        answer = site.get(request.path)
        headers = {"Content-Type": answer.headers.get("content-type", "text/plain")}
        headers["Content-Security-Policy"] = answer.headers.get("content-security-policy", "")
        with_probe = answer.text.replace("<head>\n", '<head><script src="/probe.js"></script>', 1)
        return Reply(with_probe, answer.status_code, headers)

    proxy, browser = Server(respond), Browser(engine, tmp_path)
    try:
        for path, charts in {"": True, "attribution": False, "slow": False, "vitals": True}.items():
            browser.open(proxy.url + addresses[path])
            found = probed.get(timeout=TIMEOUT_MS / 1000)
            assert found == {"problems": [], "overflows": False, "charts": charts, "localTimes": True}, path
    finally:
        browser.close()
        proxy.close()
