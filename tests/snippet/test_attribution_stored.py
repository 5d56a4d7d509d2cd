"""From Chromium to the API: /rumline-auto.js, the attribution build of web-vitals and a real collector."""

from contextlib import closing
from urllib.parse import urlsplit

import pytest

from testkit.command import eventually
from testkit.service import running_service
from testkit.snippet.site import PACKAGE, Reply, Server

LIBRARY = PACKAGE / "node_modules/web-vitals/dist/web-vitals.attribution.iife.js"
TOKEN = "q8Lw3nVb7Tz1Rk5Yp0Hs9Dm2Xc4"
SECRETS = (TOKEN, "hunter2", "Lovelace", "7348213")
TRACE = "4f1c2a9be07d43c58a6d0b7e5c913f20"
# The browser takes no image of a few bytes for the largest content.
HERO = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300">' + '<circle r="300"/>' * 200 + "</svg>"
)

PAGE = f"""<!doctype html>
<script src="COLLECTOR/rumline-auto.js" data-app="shop" data-tags="plan=pro" data-vitals="off"></script>
<script src="/library.js"></script>
<button id="order-7348213" title="hunter2">Ada Lovelace</button><div id="banner"></div>
<img class="hero" src="/users/7348213/hero.svg?signature=hunter2" alt="Ada Lovelace" width="400" height="300">
<script>
    const seen = {{}};
    for (const name of ["LCP", "CLS", "INP"]) {{
        webVitals["on" + name]((metric) => {{
            seen[name] = metric;
            rumline.vital(metric);
        }}, {{reportAllChanges: true}});
    }}
    document.querySelector("button").onclick = async () => {{
        const t = rumline.start("order");
        for (const until = performance.now() + 80; performance.now() < until; );
        await (await fetch("/api/{TOKEN}/<b>?password=hunter2#hunter2")).text();
        t.stage("request");
        t.end();
        window.ordered = true;
    }};
</script>"""


@pytest.fixture(scope="module")
def service(tmp_path_factory, chromium):
    config = "keep_bots = true\nrefresh = 3600\nworkers = 1\n"
    with running_service(tmp_path_factory.mktemp("service"), config=config) as service:

        def respond(request, _body):
            path = urlsplit(request.path).path
            if path.endswith(".svg"):
                return Reply(HERO, headers={"Content-Type": "image/svg+xml"}, delay_s=0.5)
            if path.startswith("/api/"):
                timing = f'traceparent;desc="00-{TRACE}-00f067aa0ba902b7-01"'
                return Reply("{}", headers={"Server-Timing": timing}, delay_s=1)
            return Reply(
                LIBRARY.read_text() if path == "/library.js" else PAGE.replace("COLLECTOR", service.url)
            )

        with closing(Server(respond)) as site, chromium.new_context() as context:
            page = context.new_page()
            page.goto(f"{site.url}/reset/{TOKEN}?password=hunter2#hunter2")
            page.wait_for_function("seen.LCP?.attribution.url")
            page.evaluate("banner.style.height = '200px'")
            page.wait_for_function("seen.CLS?.value > 0")
            page.click("button")
            page.wait_for_function("window.ordered && seen.INP?.value >= 80")
            with page.expect_response(lambda response: '"order"' in (response.request.post_data or "")):
                page.evaluate("setInterval(rumline.flush, 100)")
            page.evaluate("rumline.flush()")
        service.wait_for(2, "shop")
        eventually(lambda: len(service.api("vitals", app="shop")["vitals"]) == 3, "three vitals")
        yield service


def targets(service, **parameters):
    return service.api("attribution", app="shop", **parameters)["targets"]


def test_a_transition_keeps_its_request_its_tags_and_its_trace(service):
    first = targets(service, name="order", **{"tag.plan": "pro"})[0]
    assert (first["type"], first["stage"], first["third_party"]) == ("request", "request", False)
    assert first["target"].endswith("/api/:id/<b>")
    assert TRACE in service.http.get(f"{service.admin_url}/api/export", params={"app": "shop"}).text


@pytest.mark.parametrize(("metric", "element"), [("LCP", "img.hero"), ("CLS", "img.hero"), ("INP", "#:id")])
def test_a_late_image_a_layout_shift_and_a_long_handler_are_named_by_their_element(service, metric, element):
    eventually(lambda: targets(service, metric=metric)[0]["target"].endswith(element), element)


def test_lcp_and_inp_keep_their_phases(service):
    lcp, inp = (service.api("attribution", app="shop", metric=name)["phases_ms"] for name in ("LCP", "INP"))
    assert lcp["load_duration"] >= 495
    assert set(inp) == {"input_delay", "processing", "presentation"}


def test_no_secret_from_an_address_an_id_or_the_pages_text_is_stored(service):
    exported = service.http.get(f"{service.admin_url}/api/export", params={"app": "shop"}).text
    vitals = [targets(service, metric=metric, by="name") for metric in ("LCP", "CLS", "INP")]
    stored = exported + str(vitals)
    assert "/reset/:id" in exported
    assert [secret for secret in SECRETS if secret in stored] == []
