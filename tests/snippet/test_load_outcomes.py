"""A load's outcome and time match what the user saw, or the load is dropped and counted."""

import time

import pytest

from testkit.snippet.site import Reply, Site, one_browser

FADE = "<style>main { opacity: 0; animation: f .2s forwards } @keyframes f { to { opacity: 1 } }</style>"
UNREPORTED = {
    "fading in": FADE + "<main><h1>Inbox</h1></main>",
    "only an iframe": '<iframe srcdoc="Inbox" style="width: 100%; height: 90vh"></iframe>',
}
UNTIL_A_BEACON = "while (!+(await (await fetch('/beacons')).text())) await sleep(50);"


@pytest.mark.parametrize(
    ("status", "load", "outcome"), [(503, "auto", "error"), (500, "manual", "error"), (404, "auto", "ok")]
)
# WebKit does not tell a page its status.
@pytest.mark.parametrize("site", ["chromium", "firefox"], indirect=True)
def test_a_document_that_is_a_server_error_is_an_error(site, status, load, outcome):
    site.run("await firstPaint();", data={"load": load}, status=status)
    assert site.event("/")["outcome"] == outcome


def test_an_error_page_can_say_so_itself(site):
    site.run("await firstPaint();", head=site.tag() + "<script>rumline.load.fail()</script>", status=503)
    assert site.event("/")["outcome"] == "error"


@pytest.mark.parametrize("name", UNREPORTED)
def test_content_whose_paint_is_not_reported_is_no_timeout_and_no_later_paint(site, name):
    site.run("setInterval(rumline.flush, 50);" + UNTIL_A_BEACON, body=UNREPORTED[name], data={})
    assert ([event["outcome"] for event in site.events], site.dropped) in [
        ([], {"no_paint": 1}),
        (["ok"], {}),
    ]


@pytest.mark.parametrize(
    "shell",
    [
        '<a href="#main" style="position: absolute; left: -999px">Skip to the content</a>',
        '<main style="opacity: 0"><h1>Held back for an experiment</h1></main>',
        '<iframe srcdoc="A tag manager" style="visibility: hidden"></iframe>',
    ],
    ids=["off the screen", "transparent", "hidden iframe"],
)
@one_browser
def test_a_slow_page_is_not_dropped_for_content_that_cannot_be_seen(site, shell):
    site.run("await sleep(1500); document.body.append('Inbox'); await firstPaint();", body=shell, data={})
    assert (site.event("/")["total"] >= 1500, site.dropped) == (True, {})


@pytest.mark.parametrize("load", ["auto", "manual"])
def test_a_page_in_a_hidden_iframe_is_no_timeout(site, load):
    call = "<script>rumline.load.end()</script>" * (load == "manual")
    site.replies["/inner"] = Reply(
        f"{site.tag(load=load, timeout=300)}{call}<h1>Inbox</h1>"
        "<script>setInterval(rumline.flush, 50)</script>"
    )
    site.run(UNTIL_A_BEACON, head="", body='<iframe src="/inner" hidden></iframe>')
    assert ([event["outcome"] for event in site.events], site.dropped) in [
        ([], {"no_paint": 1}),
        (["ok"], {}),
    ]


def test_only_what_overlaps_a_dialog_is_dropped_and_the_page_gets_its_answer(site):
    answers = site.run(
        """
        await frames();
        const answers = [];
        for (const name of ["alert", "confirm", "prompt", "print"]) {
            const startTime = clock();
            answers.push(window[name]("question", "default"));
            rumline.start(name, {startTime}).abort();
            block(3);
        }
        rumline.start("after").end();
        return answers;
        """,
        before="alert = confirm = prompt = print = (...given) => (block(60), given.join());",
    )
    assert answers == ["question,default"] * 4
    assert ([event["name"] for event in site.events], site.dropped) == (["after"], {"dialog": 4})


def test_a_real_alert_before_the_first_paint_drops_the_load(chromium):
    site = Site(None)
    site.page("/", "await firstPaint();", head=site.tag() + "<script>alert('Welcome')</script>")
    with chromium.new_context() as context:
        page = context.new_page()
        page.on("dialog", lambda dialog: (time.sleep(0.2), dialog.accept()))
        page.goto(site.url)
        site.note("done")
    site.close()
    assert (site.events, site.dropped) == ([], {"dialog": 1})


def test_a_slow_service_worker_is_in_the_network_phases_which_add_up_to_the_wait(site):
    site.replies["/worker.js"] = Reply("""
        oninstall = () => skipWaiting();
        onfetch = (event) => {
            if (event.request.mode != "navigate") return;
            event.respondWith(new Promise((go) => setTimeout(go, 300)).then(() => fetch(event.request)));
        };
    """)
    site.page(
        "/inbox",
        "await firstPaint(); await (await navigator.serviceWorker.getRegistration()).unregister();"
        "return domLoading();",
        data={},
    )
    site.page(
        "/",
        """
        const registration = await navigator.serviceWorker.register("/worker.js");
        while (registration.active?.state != "activated") await sleep(20);
        await cacheable();
        location = "/inbox";
        await once("never");
        """,
        head="",
    )
    site.open()
    wait_ms = site.note("done")
    assert sum(site.event("/inbox")["network"].values()) == pytest.approx(wait_ms, abs=2)
    assert wait_ms >= 300
