import pytest

from testkit.snippet.site import Reply, one_browser, within

UNTIL_FIRST_PAINT = "return (await firstPaint()).startTime - domLoading();"


def fake_navigation(fields):
    """Browsers' faults that cannot be brought about on demand."""
    return f"""
        const real = performance.getEntriesByType.bind(performance);
        performance.getEntriesByType = (type) => type == "navigation" ? [{fields}] : real(type);
    """


def test_with_no_calls_the_load_runs_from_dom_loading_to_the_first_contentful_paint(site):
    truth_ms = site.run(
        "await sleep(150); document.body.append('Inbox');" + UNTIL_FIRST_PAINT,
        path="/message/42?token=secret#secret",
        body="",
        data={"release": "2.14.0"},
    )
    event = site.event("/message/:id")
    assert (event["kind"], event["outcome"], event["stages"]) == ("load", "ok", {})
    assert event["total"] == pytest.approx(truth_ms, abs=2)
    assert event["total"] >= 150
    [beacon] = site.beacons
    assert set(beacon.body) == {"v", "app", "release", "visit", "events", "vitals"}
    assert (beacon.body["v"], beacon.body["app"], beacon.body["release"]) == (1, "mail", "2.14.0")
    assert "secret" not in str(beacon)


def test_a_manual_load_waits_for_the_app_and_its_stages_begin_at_dom_loading(site):
    truth = site.run(
        """
        await firstPaint(); await sleep(50);
        const modules = timed(() => rumline.load.stage("modules"));
        block(100);
        const draw = timed(() => rumline.load.stage("draw")), ended = timed(rumline.load.end);
        return {modules: sinceDomLoading(modules), draw: between(modules, draw), end: sinceDomLoading(ended)};
        """,
        data={"load": "manual", "name": "inbox"},
    )
    event = site.event("inbox")
    stages = event["stages"]
    assert list(stages) == ["modules", "draw", "paint"]
    assert (stages["modules"], stages["draw"]) == (within(truth["modules"]), within(truth["draw"]))
    assert event["total"] - stages["paint"] == within(truth["end"])


def test_a_stage_before_the_first_paint_takes_the_load_over(site):
    site.run(
        """
        rumline.load.stage("files"); document.body.append("Loading");
        await firstPaint(); await sleep(100);
        rumline.load.stage("data"); rumline.load.end();
        """,
        body="",
        data={},
    )
    assert list(site.event("/")["stages"]) == ["files", "data", "paint"]


@one_browser
def test_a_load_that_never_ends_is_a_timeout(site):
    site.run("await sleep(350);", data={"load": "manual", "timeout": 300})
    event = site.event("/")
    assert event["outcome"] == "timeout"
    assert event["total"] >= 295


def test_a_first_paint_that_is_never_reported_does_not_become_a_fast_load(site):
    site.run("await sleep(350);", body="", data={"timeout": 300})
    event = site.event("/")
    assert (event["outcome"], event["stages"]) == ("timeout", {})
    assert event["total"] >= 295


@pytest.mark.parametrize("early_hints", [False, True])
def test_redirect_and_server_wait_are_network_phases_outside_the_total(site, early_hints):
    site.replies["/old"] = Reply(status=302, headers={"Location": "/"}, delay_s=0.1)
    site.page("/", UNTIL_FIRST_PAINT, data={}, delay_s=0.3, early_hints=early_hints)
    site.open("/old")
    truth_ms = site.note("done")
    event = site.event("/")
    assert set(event["network"]) == {"redirect", "dns", "connect", "server", "other"}
    # WebKit tells only of the interim response.
    assert event["network"]["server"] >= (0 if early_hints and site.browser.name == "webkit" else 298)
    assert event["network"]["redirect"] >= 98
    assert event["total"] == pytest.approx(truth_ms, abs=2)


@pytest.mark.parametrize(
    ("fields", "start_ms"),
    [("{responseStart: 1, finalResponseHeadersStart: 90}", 90), ("{responseStart: 40}", 40)],
)
@one_browser
def test_without_dom_loading_the_load_starts_at_the_final_response(site, fields, start_ms):
    paint_ms = site.run(
        "return (await firstPaint()).startTime;",
        before="delete Performance.prototype.timing;" + fake_navigation(fields),
        data={},
        delay_s=0.1,
    )
    assert site.event("/")["total"] == pytest.approx(paint_ms - start_ms, abs=2)


@one_browser
def test_with_no_known_start_there_is_no_load(site):
    site.run(
        "await firstPaint(); reportOne('still works');",
        before="delete Performance.prototype.timing;" + fake_navigation("{responseStart: 0}"),
        data={},
    )
    assert [event["name"] for event in site.events] == ["still works"]


@one_browser
def test_unknown_and_negative_phases_are_left_out_and_a_true_zero_is_kept(site):
    fields = """{redirectStart: 0, redirectEnd: 0, domainLookupStart: 9, domainLookupEnd: 4,
        connectStart: 12, connectEnd: 12, requestStart: 0, responseStart: 80}"""
    before_ms = site.run("await firstPaint(); return domLoading();", before=fake_navigation(fields), data={})
    assert site.event("/")["network"] == {"connect": 0, "other": before_ms}


def test_a_time_origin_that_has_drifted_from_the_wall_clock_does_not_bend_the_load(site):
    truth_ms = site.run(
        "return sinceDomLoading(timed(rumline.load.fail));",
        before="shiftWallClock(9085e3);",
        data={},
        body="",
    )
    assert site.event("/")["total"] == within(truth_ms)


def test_a_clock_jump_during_the_load_drops_it(site):
    site.run("shiftWallClock(9085e3); rumline.load.end();", data={"load": "manual"})
    assert [(body["events"], body["dropped"]) for body in site.accepted] == [([], {"clock": 1})]
