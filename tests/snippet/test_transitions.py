import re

import pytest

from testkit.snippet.site import within


def test_stages_end_where_the_app_says_and_repeated_names_accumulate(site):
    truth = site.run("""
        await frames();
        let t;
        const marks = [timed(() => t = rumline.start("open-message"))];
        block(40); marks.push(timed(() => t.stage("template")));
        await sleep(120); marks.push(timed(() => t.stage("request")));
        block(60); marks.push(timed(() => t.stage("template")));
        block(80); marks.push(timed(t.end));
        return marks.slice(1).map((mark, index) => between(marks[index], mark));
    """)
    event = site.event("open-message")
    stages = event["stages"]
    assert (event["kind"], event["outcome"]) == ("transition", "ok")
    assert list(stages) == ["template", "request", "paint"]
    assert stages["template"] == within(truth[0], truth[2])
    assert stages["request"] == within(truth[1])
    # What ran between the last stage and end() is in the total, and is not blamed on painting.
    assert event["total"] - sum(stages.values()) == within(truth[3])
    assert "network" not in event


def test_layout_is_counted_as_paint_and_not_as_the_dom_update(chromium_site):
    truth = chromium_site.run("""
        await frames();
        let t;
        const began = timed(() => t = rumline.start("list"));
        document.body.innerHTML = "<table>" + "<tr><td>Ada<td>Lunch on Friday?<td>12:30".repeat(2000);
        const written = timed(() => t.stage("dom")), ended = timed(t.end);
        await frames();
        const afterwards = clock();
        await frames(1); await sleep(50);
        const frame = performance.getEntriesByType("long-animation-frame")
            .find((frame) => frame.renderStart >= ended[1] - 1);
        const paint = between(ended, [frame.startTime + frame.duration, afterwards]);
        return {dom: between(began, written), paint};
    """)
    stages = chromium_site.event("list")["stages"]
    assert truth["paint"][0] > 50
    assert stages["dom"] == within(truth["dom"])
    assert stages["paint"] == within(truth["paint"])


def test_several_transitions_are_open_at_once_each_with_its_outcome(site):
    site.run("""
        const [ok, error, aborted, late] = ["ok", "error", "aborted", "late"]
            .map((name) => rumline.start(name));
        const stuck = rumline.start("timeout", {timeout: 100});
        stuck.stage("prepare");
        await Promise.reject(new Error("secret")).catch(error.fail);
        aborted.abort(); late.fail("timeout");
        await sleep(200);
        ok.end();
        for (const t of [ok, error, aborted, stuck]) { t.stage("afterwards"); t.fail(); t.abort(); t.end(); }
    """)
    assert sorted((event["name"], event["outcome"], list(event["stages"])) for event in site.events) == [
        ("aborted", "aborted", []),
        ("error", "error", []),
        ("late", "timeout", []),
        ("ok", "ok", ["paint"]),
        ("timeout", "timeout", ["prepare"]),
    ]
    assert 95 <= site.event("timeout")["total"] < site.event("ok")["total"]
    assert len({event["id"] for event in site.events}) == 5
    assert all(re.fullmatch(r"\w{8,64}", event["id"]) for event in site.events)
    assert "secret" not in str(site.accepted)


def test_a_transition_can_start_at_the_click_and_take_a_later_name_and_outside_durations(site):
    waited_ms = site.run("""
        await frames();
        const click = new MouseEvent("click");
        block(100);
        const t = rumline.start("", {startTime: click.timeStamp});
        t.add("database", 20.4); t.add("database", 5); t.add("nonsense", -3); t.add("missing");
        const called = timed(() => { t.stage("input"); t.rename("/folder/:name"); t.abort(); });
        return called.map((ms) => ms - click.timeStamp);
    """)
    event = site.event("/folder/:name")
    assert event["stages"] == {"database": 25, "input": within(waited_ms)}
    assert event["total"] == within(waited_ms)


def test_report_takes_the_apps_own_marks(site):
    site.run("""
        const t0 = Date.now() - 5000;
        rumline.report("own", {start: t0, end: t0 + 342, "request-start": t0 + 4, "request-end": t0 + 124,
            "pre-start-start": t0, "pre-start-end": t0 + 200, "lost-start": t0,
            "backwards-start": t0 + 9, "backwards-end": t0 + 2});
        rumline.report("failed", {start: t0, end: t0 + 7}, "error");
    """)
    event = site.event("own")
    assert (event["total"], event["outcome"]) == (342, "ok")
    assert event["stages"] == {"request": 120, "pre-start": 200}
    assert 4650 <= event["age"] < 8000
    assert site.event("failed")["outcome"] == "error"


NAMES = {
    "/message/123?token=secret#secret": "/message/:id",
    "/u/3f2504e0-4f89-11d3-9a0c-0305e82c3301/orders/7/": "/u/:id/orders/:id/",
    "/commit/9fceb02d0ae598e95dc970b74767f19372d61af8": "/commit/:id",
    "/invoice/in_1MtHbELkdIwHu7ixl4OzzPMv": "/invoice/:id",
    "/people/ada@example.com": "/people/:id",
    "/cart;jsessionid=secret": "/cart",
    "/v2/oauth2/top-10-tips-for-2024": "/v2/oauth2/top-10-tips-for-2024",
    "/internationalisation": "/internationalisation",
    "/почта/входящие": "/почта/входящие",
    "/broken/%E0%A4": "/broken/%E0%A4",
}


def test_default_names_are_templated_paths_bound_at_the_start(site):
    site.run(f"""
        for (const address of {list(NAMES)}) {{
            history.replaceState(null, "", address);
            const t = rumline.start();
            history.replaceState(null, "", "/next-route");
            t.abort();
        }}
    """)
    assert [event["name"] for event in site.events] == list(NAMES.values())


def test_any_text_stays_text_and_the_reserved_stage_is_left_out(site):
    site.run(r"""
        const t = rumline.start("\"'\\\n</script>письмо 😀 \ud83d");
        for (const stage of ["__proto__", "constructor", "unaccounted", "描画\udc00"]) t.stage(stage);
        t.abort();
    """)
    [event] = site.events
    assert event["name"] == "\"'\\\n</script>письмо 😀 \ufffd"
    assert list(event["stages"]) == ["__proto__", "constructor", "描画\ufffd"]
    assert all(isinstance(duration, int) for duration in event["stages"].values())


def test_a_measurement_during_which_the_wall_clock_jumped_is_dropped_and_counted(site):
    site.run("""
        await frames();
        const forwards = rumline.start("forwards");
        shiftWallClock(7 * 86400e3); forwards.abort();
        const backwards = rumline.start("backwards");
        shiftWallClock(-200); backwards.abort();
        const undone = rumline.start("there and back");
        shiftWallClock(500); undone.stage("a"); shiftWallClock(-500); undone.abort();
        const start = Date.now();
        shiftWallClock(3000);
        rumline.report("own marks", {start, end: Date.now()});
        rumline.start("after").abort();
        shiftWallClock(3000);
        document.body.click();
        reportOne("own marks after");
    """)
    assert site.dropped == {"clock": 4}
    assert [event["name"] for event in site.events] == ["after", "own marks after"]
    assert all(0 <= event["age"] < 5000 for event in site.events)


def test_an_end_that_is_known_only_later_awaits_no_frame_and_keeps_added_stages(site):
    total_ms = site.run("""
        const startTime = clock(), t = rumline.start("known later", {startTime});
        await sleep(40);
        const endTime = clock();
        await sleep(60);
        t.stage("after the end"); t.add("request", 30); t.end({endTime});
        const other = rumline.start("given a record");
        history.pushState(null, "", "/message/7");
        other.rename(); other.end({endTime: Date.now()});
        return endTime - startTime;
    """)
    event = site.event("known later")
    assert (event["total"], event["stages"]) == (pytest.approx(total_ms, abs=3), {"request": 30})
    assert list(site.event("/message/:id")["stages"]) == ["paint"]


def test_a_pause_between_the_two_clocks_is_not_a_jump(chromium_site):
    chromium_site.run("""
        const t = rumline.start("paused"), realNow = Date.now;
        Date.now = () => { Date.now = realNow; const ms = realNow(); block(80); return ms; };
        t.stage("work"); t.fail();
    """)
    assert chromium_site.dropped == {}
    assert chromium_site.event("paused")["stages"]["work"] >= 78
