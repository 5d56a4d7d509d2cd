"""The vitals that the one tag measures itself, beside the web-vitals library's on the same page views."""

import contextlib

import pytest

from testkit.snippet.site import PACKAGE, Reply, Site
from tests.snippet.conftest import BROWSERS

LIBRARY = PACKAGE / "node_modules/web-vitals/dist/web-vitals.attribution.iife.js"
# What each engine reports at the least.
MEASURED = {
    "chromium": {"LCP", "INP", "CLS", "FCP", "TTFB"},
    "firefox": {"LCP", "INP", "FCP", "TTFB"},
    "webkit": {"FCP", "TTFB"},
}
# The site passes the library's metrics to the snippet too, and they must not count again.
LISTEN = """
    const said = {};
    for (const name of ["LCP", "INP", "CLS", "FCP", "TTFB"]) webVitals["on" + name]((metric) => {
        const {value, navigationType, navigationURL} = metric;
        const attribution = Object.entries(metric.attribution).filter(([, part]) => typeof part != "object");
        const page = new URL(navigationURL).pathname;
        said[metric.id] = {name, value, navigationType, page, attribution: Object.fromEntries(attribution)};
        window.rumline?.vital(metric);
    }, {reportSoftNavs: true});
    const isReported = (type, name) => entry(type, name).then(() => sleep(150));
    const pressEnter = async () => {
        const released = once("keyup");
        await press("Return");
        await released; await frames(); await sleep(300);
    };
    const leave = async () => {
        await hide();
        await rumline.flush();
        note("said", Object.values(said));
        await once("never");
    };
"""
PICTURE = """<svg xmlns="http://www.w3.org/2000/svg" width="600" height="300">{}</svg>""".format(
    "".join(f'<circle cx="{at * 3}" cy="{at * 7 % 300}" r="9" fill="#{at:03}"/>' for at in range(200))
)
BODY = """<main id="main"><button class="wide save">Go</button><p class="intro">Inbox</p>
    <img class="hero" width="600" height="300" src="/hero/48213.svg?token=secret"></main>"""


@pytest.fixture
def site(request, browser_named):
    with contextlib.closing(Site(browser_named(request.param, on_screen=True))) as opened:
        opened.replies["/web-vitals.js"] = Reply(LIBRARY.read_text())
        opened.replies["/hero/48213.svg"] = Reply(
            PICTURE, headers={"Content-Type": "image/svg+xml"}, delay_s=0.3
        )
        yield opened


def play(site, script, *, body=BODY, flags="", **data):
    """What the library said and what the tag sent, each by page and metric."""
    head = site.tag(flags, "rumline-auto.js", **data) + '<script src="/web-vitals.js"></script>'
    site.page("/inbox", f"{LISTEN} {script}; await leave();", head=head, body=body, delay_s=0.1)
    site.open("/inbox")
    said = {(metric["page"], metric["name"]): metric for metric in site.note("said")}
    latest = {vital["id"]: vital for vital in site.vitals}
    sent = {(vital["name"], vital["metric"]): vital for vital in latest.values()}
    assert len(sent) == len(latest), "a vital was sent under two ids"
    return said, sent


def assert_alike(said, sent):
    assert {key: vital["value"] for key, vital in sent.items()} == pytest.approx(
        {key: metric["value"] for key, metric in said.items()}
    )
    for key, vital in sent.items():
        parts = {part: value for part, value in vital.get("attribution", {}).items() if part != "url"}
        assert parts == pytest.approx({part: said[key]["attribution"].get(part) for part in parts}), key


@pytest.mark.parametrize("site", BROWSERS, indirect=True)
def test_each_vital_equals_the_librarys_with_its_element_and_phases_and_counts_once(site):
    said, sent = play(
        site,
        """
        await document.images[0].decode(); await isReported("paint", "first-contentful-paint");
        // Two session windows, of which the second has the larger sum.
        for (const [pauseMs, marginPx] of [[100, 40], [1100, 100], [100, 130]]) {
            await sleep(pauseMs);
            document.querySelector(".intro").style.marginTop = marginPx + "px";
            await frames();
        }
        const button = document.querySelector("button");
        button.focus();
        // On a busy machine any of the three can be the slowest in all, so each is long.
        for (const ms of [220, 380, 280]) {
            button.onkeydown = () => block(ms);
            await pressEnter();
        }
        """,
    )
    assert_alike(said, sent)
    assert {metric for _, metric in sent} >= MEASURED[site.browser.name]
    if site.browser.name == "webkit":
        return
    assert sent["/inbox", "INP"]["attribution"]["interactionTarget"] == "#main>button.save.wide"
    assert sent["/inbox", "INP"]["attribution"]["processingDuration"] >= 215
    largest_paint = sent["/inbox", "LCP"]["attribution"]
    assert (largest_paint["target"], largest_paint["url"]) == ("#main>img.hero", f"{site.url}/hero/48213.svg")
    assert "secret" not in str(site.beacons)


@pytest.mark.parametrize("site", ["chromium"], indirect=True)
def test_a_soft_navigation_has_vitals_of_its_own_and_no_time_to_first_byte(site):
    said, sent = play(
        site,
        """
        await document.images[0].decode(); await isReported("largest-contentful-paint");
        const button = document.querySelector("button");
        button.focus();
        button.onclick = async () => {
            block(70);
            history.pushState(null, "", "/settings");
            await sleep(200);
            document.images[0].outerHTML = `<h1 class="title">${"All your settings. ".repeat(30)}</h1>`;
        };
        await pressEnter(); await isReported("soft-navigation"); await sleep(600);
        document.querySelector(".intro").style.marginTop = "90px";
        await frames(); await sleep(100);
        button.onclick = () => block(150);
        await pressEnter();
        """,
    )
    assert said.pop(("/settings", "TTFB"))["value"] == 0
    assert_alike(said, sent)
    assert {metric for page, metric in sent if page == "/settings"} == {"LCP", "INP", "CLS", "FCP"}
    assert sent["/settings", "CLS"]["value"] > 0
    assert {(page, vital["navigation"]) for (page, _), vital in sent.items()} == {
        ("/inbox", "navigate"),
        ("/settings", "soft"),
    }
    assert sent["/settings", "LCP"]["value"] >= 270


@pytest.mark.parametrize("site", ["chromium"], indirect=True)
def test_a_script_that_comes_late_still_has_the_paints_and_the_shifts(site):
    site.script_delay_s = 1
    said, sent = play(
        site,
        """
        await isReported("paint", "first-contentful-paint");
        document.querySelector(".intro").style.marginTop = "90px";
        await document.images[0].decode();
        while (!window.rumline) await sleep(20);
        await frames(); await sleep(150);
        """,
        flags="async",
    )
    assert_alike(said, sent)
    assert sent["/inbox", "CLS"]["value"] > 0


@pytest.mark.parametrize("site", ["chromium"], indirect=True)
def test_an_element_is_not_named_by_what_was_made_from_data(site):
    body = """<main id="main"><section id="ada@example.com" class="card user-48213 k3Jx9Qp2">
        <h1 id="ada-example">Ada Example's salary review</h1></section></main>"""
    _, sent = play(site, "await isReported('largest-contentful-paint')", body=body)
    assert sent["/inbox", "LCP"]["attribution"]["target"] == "#main>section.card>h1"


@pytest.mark.parametrize("site", ["chromium"], indirect=True)
def test_with_vitals_off_only_the_librarys_are_sent(site):
    said, sent = play(site, "await isReported('largest-contentful-paint')", vitals="off")
    assert sent.keys() == said.keys()
    assert all(vital["id"].startswith("v") for vital in sent.values())


def test_a_restore_has_its_paints_and_no_time_to_first_byte(chromium_site):
    site = chromium_site
    site.page("/away", "await sleep(100); history.back(); await once('never');", head="")
    site.run(
        """
        await firstPaint(); await cacheable();
        history.replaceState(null, "", "/settings");
        location = "/away";
        await once("pageshow"); await frames(3);
        """,
        head=site.tag(file="rumline-auto.js"),
    )
    assert {vital["metric"] for vital in site.vitals if vital["name"] == "/settings"} == {"FCP", "LCP"}
