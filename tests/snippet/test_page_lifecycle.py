"""Hidden tabs, leaving, the back/forward cache and prerendering, all brought about for real."""

import json

import pytest

from testkit.snippet.site import Reply, within


def test_only_measurements_that_overlap_hidden_time_are_dropped(site):
    site.run("""
        await frames();
        rumline.start("before").abort();
        const across = rumline.start("across"), start = Date.now();
        const stuck = rumline.start("ends while hidden");
        const show = await hide();
        block(3); // Firefox's clock moves in whole milliseconds.
        rumline.start("while hidden").fail();
        stuck.fail("timeout");
        await show();
        across.end();
        rumline.report("own marks", {start, end: Date.now()});
        await frames();
        rumline.start("after").end();
    """)
    site.wait(lambda: site.dropped == {"hidden": 4})
    assert sorted(event["name"] for event in site.events) == ["after", "before"]


def test_a_load_in_a_hidden_tab_is_dropped(site):
    site.page(
        "/",
        f"""
        const show = await hide();
        await addTag("{site.collector_url}", {{app: "mail", load: "manual"}});
        rumline.load.end();
        await show();
        """,
        head="",
    )
    site.open()
    site.note("done")
    assert (site.events, site.dropped) == ([], {"hidden": 1})


def test_hidden_time_from_before_the_script_arrived_counts_too(chromium_site):
    chromium_site.run(
        f"""
        await (await hide())();
        const {{init}} = await import("{chromium_site.collector_url}/rumline.mjs");
        window.rumline = init({{app: "mail", load: "manual"}});
        rumline.load.end();
        rumline.start("after").end();
        """,
        head="",
    )
    assert [event["name"] for event in chromium_site.events] == ["after"]
    assert chromium_site.dropped == {"hidden": 1}


def test_hiding_flushes_without_the_timer(site):
    site.page(
        "/",
        "await frames(); window.setTimeout = () => 1; reportOne('waiting');"
        "await hide(); await once('never');",
    )
    site.open()
    assert site.event("waiting")["outcome"] == "ok"


def test_leaving_aborts_what_is_open_with_the_time_up_to_then(site):
    site.replies["/next"] = Reply("<script src=/driver.js></script>")
    site.page(
        "/",
        """
        await frames();
        const began = clock(), t = rumline.start("open");
        t.stage("prepare");
        await sleep(150);
        addEventListener("pagehide", () => note("waited", clock() - began));
        location = "/next";
        await once("never");
        """,
        data={"load": "manual"},
    )
    site.open()
    event = site.event("open")
    assert (event["outcome"], list(event["stages"])) == ("aborted", ["prepare"])
    assert 150 <= event["total"] <= site.note("waited") + 2
    assert site.event("/")["outcome"] == "aborted"
    assert site.dropped == {}


def test_closing_a_hidden_tab_aborts_with_the_time_up_to_hiding(site):
    site.page(
        "/",
        """
        await frames();
        let t;
        const began = timed(() => t = rumline.start("open"));
        t.stage("visible");
        const hiding = clock();
        await hide();
        await note("visible", between(began, [hiding, clock()]));
        block(200);
        t.stage("hidden"); rumline.start("begun while hidden");
        close();
        await once("never");
        """,
    )
    site.open()
    event = site.event("open")
    assert (event["outcome"], list(event["stages"])) == ("aborted", ["visible"])
    assert event["total"] == within(site.note("visible"))
    assert site.dropped == {"hidden": 1}


def test_a_return_from_the_back_forward_cache_is_a_restore(site):
    site.page("/away", "await sleep(400); history.back(); await once('never');", head="")
    truth = site.run(
        """
        await firstPaint(); await sleep(100); await cacheable();
        reportOne("sent on leaving");
        location = "/away";
        const event = await once("pageshow");
        await frames();
        const shown = clock() - event.timeStamp;
        rumline.start("afterwards").end();
        return {persisted: event.persisted, shown};
        """,
        data={"name": "inbox"},
    )
    site.wait(lambda: len(site.events) == 4)
    load, _, restore, transition = site.events
    assert truth["persisted"]
    assert (load["kind"], transition["name"], site.dropped) == ("load", "afterwards", {})
    assert (restore["kind"], restore["name"], restore["outcome"]) == ("restore", "inbox", "ok")
    assert 0 < restore["total"] <= truth["shown"] + 2
    assert "network" not in restore


def prerender(site, script, then, **data):
    rules = json.dumps({"prerender": [{"source": "list", "urls": ["/inbox"]}]})
    site.page(
        "/inbox",
        f"""
        {script}
        await rumline.flush();
        await note("prerendering", document.prerendering);
        await once("prerenderingchange");
        const paint = await firstPaint();
        await frames();
        const opened = performance.getEntriesByType("navigation")[0].activationStart;
        return {{opened, paint: paint.startTime - opened, waited: clock() - opened}};
        """,
        data=data,
    )
    site.page(
        "/",
        f"""
        while (!(await (await fetch("/notes")).json()).prerendering) await sleep(20);
        {then}
        await once("never");
        """,
        head=f'<script type="speculationrules">{rules}</script>',
    )
    site.open()
    assert site.note("prerendering") is True


def test_a_prerendered_load_starts_when_the_page_is_opened(chromium_site):
    prerender(chromium_site, "", "await sleep(500); location = '/inbox';")
    truth = chromium_site.note("done")
    event = chromium_site.event("/inbox")
    assert truth["opened"] > 500
    assert event["total"] == pytest.approx(truth["paint"], abs=2)
    assert event["network"] == {}


def test_what_a_prerendered_page_did_unseen_is_not_counted(chromium_site):
    prerender(
        chromium_site,
        "rumline.load.stage('modules'); rumline.load.end();"
        "rumline.start('unseen').end(); reportOne('unseen');",
        "await sleep(500); location = '/inbox';",
        load="manual",
    )
    truth = chromium_site.note("done")
    [event] = chromium_site.events
    assert (event["kind"], event["outcome"], list(event["stages"])) == ("load", "ok", ["paint"])
    assert 0 < event["total"] <= truth["waited"] + 2
    assert chromium_site.dropped == {"hidden": 2}


def test_a_prerendered_page_that_is_never_opened_sends_nothing(chromium_site):
    chromium_site.page("/elsewhere", "await sleep(200);", head="")
    prerender(
        chromium_site,
        "reportOne('unseen'); rumline.start('unseen').fail();",
        "await sleep(1200); location = '/elsewhere';",
        timeout=100,
    )
    chromium_site.note("done")
    assert chromium_site.beacons == []
