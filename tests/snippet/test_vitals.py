"""`rumline.vital`, fed by the real web-vitals package."""

import json
import re

import pytest

from testkit.shared import ROOT
from testkit.snippet.site import PACKAGE, WEB_VITALS, Reply, one_browser

# Hands every metric to the snippet, and keeps what the library said.
LISTEN = """
    const said = [];
    for (const name of ["LCP", "CLS", "FCP", "TTFB"]) webVitals["on" + name]((metric) => {
        said.push({id: metric.id, metric: metric.name, value: metric.value});
        rumline.vital(metric);
    });
"""
LIBRARY = '<script src="/web-vitals.js"></script>'


def without(vital, *keys):
    return {key: value for key, value in vital.items() if key not in keys}


def test_vitals_final_at_hiding_are_sent_at_once_under_the_page_that_was_loaded(chromium_site):
    site = chromium_site
    site.replies["/web-vitals.js"] = Reply(WEB_VITALS.read_text())
    site.page(
        "/message/7",
        f"""
        {LISTEN}
        await entry("largest-contentful-paint");
        while (said.length < 2) await sleep(10);
        await rumline.flush();
        history.pushState(null, "", "/settings");
        const realTimeout = setTimeout;
        window.setTimeout = (action, ms) => ms == 1000 || realTimeout(action, ms);
        await hide();
        while (said.length < 4) await sleep(10);
        note("said", said);
        await once("never");
        """,
        head=site.tag(load="off") + LIBRARY,
    )
    site.open("/message/7?token=secret")
    said = site.note("said")
    site.wait(lambda: len(site.vitals) == 4)
    assert {vital["name"] for vital in site.vitals} == {"/message/:id"}
    assert {vital["metric"]: without(vital, "name", "age", "navigationType") for vital in site.vitals} == {
        vital["metric"]: vital for vital in said
    }
    assert site.events == []
    assert "secret" not in str(site.beacons)


def test_a_restore_has_the_page_that_was_restored(chromium_site):
    site = chromium_site
    site.replies["/web-vitals.js"] = Reply(WEB_VITALS.read_text())
    site.page("/away", "await sleep(100); history.back(); await once('never');", head="")
    # The library listens first here, so it hears of each restore before the snippet does.
    site.run(
        f"""
        {LISTEN}
        while (said.length < 2) await sleep(10);
        await addTag("{site.collector_url}", {{app: "mail", name: "inbox"}});
        for (const path of ["/message/7", "/settings"]) {{
            history.replaceState(null, "", path);
            location = "/away";
            await once("pageshow");
            const before = said.length;
            while (!said.slice(before).some((vital) => vital.metric == "LCP")) await sleep(10);
            await frames();
        }}
        """,
        before=(PACKAGE / "dist/queue.js").read_text(),
        head=LIBRARY,
    )

    def pages(metric):
        return sorted(
            {vital["id"]: vital["name"] for vital in site.vitals if vital["metric"] == metric}.values()
        )

    site.wait(lambda: len(pages("CLS")) >= 2)
    assert pages("FCP") == ["/message/:id", "/settings", "inbox"]
    # The first restore's CLS was final only when the address was already the second one's.
    assert pages("CLS") == ["/message/:id", "inbox"]


def test_a_soft_navigation_has_its_own_page_and_vitals_share_the_events_batch(site):
    site.run("""
        history.pushState(null, "", "/settings");
        reportOne("a");
        rumline.vital({
            id: "v6-1", name: "CLS", value: 0.0123, entries: [document.body],
            navigationType: "soft-navigation", navigationURL: location.origin + "/message/7?token=secret#x",
        });
    """)
    [body] = site.accepted
    assert [event["name"] for event in body["events"]] == ["a"]
    assert [without(vital, "age") for vital in body["vitals"]] == [
        {
            "id": "v6-1",
            "metric": "CLS",
            "value": 0.0123,
            "name": "/message/:id",
            "navigationType": "soft-navigation",
        }
    ]


@one_browser
def test_a_refused_vital_is_sent_again_and_keeps_its_place_in_time(site):
    site.answers = [(503, {})]
    site.run("""
        rumline.vital({id: "v6-1", name: "INP", value: 40}); await rumline.flush();
        await sleep(20);
        rumline.vital({id: "v6-1", name: "INP", value: 240});
    """)
    site.wait(lambda: len(site.vitals) == 2)
    assert [vital["value"] for vital in sorted(site.vitals, key=lambda vital: -vital["age"])] == [40, 240]


@pytest.mark.parametrize(("sample", "sent"), [(0, 0), (1, 1)])
@one_browser
def test_vitals_follow_the_sampling_of_the_page_view(site, sample, sent):
    site.run("rumline.vital({id: 'v6-1', name: 'LCP', value: 1});", data={"load": "off", "sample": sample})
    assert len(site.vitals) == sent


def test_only_the_element_and_the_phases_of_an_attribution_are_sent(site):
    kept = {"target": "main>img.hero", "timeToFirstByte": 5, "resourceLoadDuration": 7.5, "inputDelay": 1}
    site.run(f"""
        const others = {{url: "/hero.png?token=secret", lcpEntry: {{element: document.body}}}};
        const attribution = {{...others, ...{json.dumps(kept)}}};
        rumline.vital({{id: "v6-1", name: "LCP", value: 20, attribution}});
    """)
    assert [vital["attribution"] for vital in site.vitals] == [kept]


def test_the_recipe_in_the_docs_sends_its_origin_and_names_the_route_that_was_restored(site):
    blocks = re.findall(r"```js\n(.*?)```", (ROOT / "docs/web-vitals.md").read_text(), re.DOTALL)
    [recipe] = [block for block in blocks if "/beacon/web-vitals" in block]
    site.replies["/web-vitals.js"] = Reply(WEB_VITALS.read_text())
    site.page("/away", "await sleep(100); history.back(); await once('never');", head="")
    site.run(
        f"""
        const onLCP = webVitals.onFCP;
        {recipe.replace("https://rum.example.com", site.collector_url)}
        const arrived = async (count) => {{
            while (await (await fetch("/beacons")).text() < count) await sleep(20);
        }};
        await arrived(1);
        history.pushState(null, "", "/settings");
        await sleep(100); await cacheable();
        location = "/away";
        await once("pageshow"); await arrived(2);
        """,
        path="/inbox",
        head=LIBRARY,
        headers={"Referrer-Policy": "no-referrer"},
    )
    assert [(beacon.body["url"], beacon.headers["origin"]) for beacon in site.beacons] == [
        (site.url + path, site.url) for path in ("/inbox", "/settings")
    ]
