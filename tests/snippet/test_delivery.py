from itertools import pairwise

import pytest

from testkit.snippet.site import HANG_UP, Reply, Site, one_browser

# Runs the snippet's timers 20 times as fast and keeps what it asked for.
FAST_TIMERS = """
    const delays = [], realTimeout = setTimeout;
    window.setTimeout = (action, ms) => {
        if (!new Error().stack.includes("rumline.js")) return realTimeout(action, ms);
        delays.push(ms);
        return realTimeout(action, ms / 20);
    };
"""


def test_events_leave_together_after_a_second_as_plain_text_without_a_preflight(site):
    site.page("/", "await frames(); reportOne('a'); block(300); reportOne('b'); await once('never');")
    site.open()
    first, second = site.event("a"), site.event("b")
    [beacon] = site.beacons
    assert 990 <= first["age"] < 5000
    assert first["age"] - second["age"] >= 290
    assert beacon.headers["content-type"].startswith("text/plain")
    assert (beacon.path, beacon.headers["origin"], site.preflights) == ("/beacon", site.url, 0)


@one_browser
def test_a_retry_waits_for_retry_after_and_keeps_the_id_with_a_new_age(site):
    site.answers = [(429, {"Retry-After": "1"})]
    site.run("reportOne('a');")
    site.event("a")
    refused, taken = site.beacons
    [before], [after] = refused.body["events"], taken.body["events"]
    waited_ms = 1000 * (taken.arrived_s - refused.arrived_s)
    assert waited_ms >= 1000
    assert after["age"] - before["age"] == pytest.approx(waited_ms, abs=300)
    assert after | {"age": 0} == before | {"age": 0}


@pytest.mark.parametrize("answers", [[(503, {})], [(502, {})], [HANG_UP] * 4], ids=["503", "502", "network"])
def test_events_and_drop_counts_survive_a_failed_send(site, answers):
    site.answers = list(answers)
    site.run("reportOne('a'); rumline.report('backwards', {start: 2, end: 1});", before=FAST_TIMERS)
    site.event("a")
    assert site.dropped == {"clock": 1}
    assert len(site.beacons) == len(answers) + 1
    assert len({beacon.body["events"][0]["id"] for beacon in site.beacons}) == 1


@one_browser
def test_retries_back_off_and_end_and_the_loss_is_reported_with_the_next_beacon(site):
    site.answers = [(503, {})] * 4
    result = site.run(
        """
        reportOne("lost");
        while (await (await fetch("/beacons")).text() < 4) await sleep(20);
        await sleep(500);
        const result = {delays: [...delays], sent: await (await fetch("/beacons")).json()};
        reportOne("next");
        return result;
        """,
        before=FAST_TIMERS,
    )
    assert result["sent"] == 4
    assert len(result["delays"]) == 4
    assert all(earlier < later for earlier, later in pairwise(result["delays"][1:]))
    assert ([event["name"] for event in site.events], site.dropped) == (["next"], {"overflow": 1})


def test_flush_also_waits_for_a_beacon_that_is_already_under_way(site):
    site.replies["/slow"] = Reply(status=204, delay_s=0.3)
    waited_ms = site.run(
        "const began = clock(); reportOne('a'); rumline.flush(); await rumline.flush();"
        "return clock() - began;",
        data={"load": "off", "endpoint": "/slow"},
    )
    assert waited_ms >= 298


@one_browser
def test_a_beacon_that_is_refused_for_good_is_not_sent_again(site):
    site.answers = [(400, {}), (403, {})]
    site.run("for (const name of 'abc') { reportOne(name); await rumline.flush(); }")
    assert [[event["name"] for event in beacon.body["events"]] for beacon in site.beacons] == [
        ["a"],
        ["b"],
        ["c"],
    ]


@pytest.mark.parametrize("name", ["'a'", "'письмо'.repeat(30)"], ids=["short", "non-latin"])
def test_a_burst_is_cut_by_bytes_and_arrives_although_it_exceeds_the_keepalive_quota(site, name):
    site.run(f"for (let i = 0; i < 1010; i++) reportOne({name});")
    assert len({event["id"] for event in site.events}) == len(site.events) == 1000
    assert site.dropped == {"overflow": 10}
    assert sum(beacon.size_bytes for beacon in site.beacons) > 65536
    assert max(beacon.size_bytes for beacon in site.beacons) <= 16384
    assert max(len(body["events"]) for body in site.accepted) <= 200


@one_browser
def test_an_event_too_large_for_a_batch_costs_no_other(site):
    site.run("reportOne('a'); reportOne('x'.repeat(70000)); reportOne('b');")
    assert ([event["name"] for event in site.events], site.dropped) == (["a", "b"], {"overflow": 1})


def test_a_keepalive_quota_that_the_page_has_used_up_does_not_stop_a_beacon(chromium_site):
    chromium_site.page("/slow", delay_s=1)
    quota_is_full = chromium_site.run("""
        navigator.sendBeacon("/slow", "x".repeat(65500));
        const full = !navigator.sendBeacon("/slow", "x".repeat(100));
        reportOne("a");
        await rumline.flush();
        return full;
    """)
    assert quota_is_full
    assert [event["name"] for event in chromium_site.events] == ["a"]


@pytest.mark.parametrize(
    ("sample", "draw", "measured"),
    [("0.25", 0.24, True), ("0.25", 0.25, False), ("0", 0, False), ("", 0.99, True)],
)
@one_browser
def test_sampling_is_decided_once_for_a_page_view(site, sample, draw, measured):
    site.run(
        f"""
        Math.random = () => {0.999 if measured else 0};
        await firstPaint(); reportOne("a"); rumline.report("backwards", {{start: 2, end: 1}});
        """,
        before=f"Math.random = () => {draw};",
        data={"sample": sample},
    )
    assert (len(site.events), site.dropped) == ((2, {"clock": 1}) if measured else (0, {}))


@one_browser
def test_a_collector_that_cannot_be_reached_is_tried_for_half_an_hour(site):
    site.answers = [HANG_UP] * 24
    delays_ms = site.run(
        "reportOne('a'); while (await (await fetch('/beacons')).text() < 25) await sleep(20); return delays;",
        before=FAST_TIMERS.replace("ms / 20", "0"),
    )
    assert (site.event("a")["outcome"], site.dropped) == ("ok", {})
    assert sum(delays_ms) > 30 * 60_000


def test_what_finished_offline_leaves_as_soon_as_the_connection_is_back(chromium):
    site = Site(None)
    site.page("/", before="const delays = []; setTimeout = (_, ms) => ms < 1 ? _() : delays.push(ms);")
    with chromium.new_context() as context:
        page = context.new_page()
        page.goto(site.url)
        page.evaluate("onUnhandled = () => {}")
        context.set_offline(True)
        page.evaluate(
            "(async () => { reportOne('a'); for (let i = 0; i < 6; i++) await rumline.flush(); })()"
        )
        assert site.beacons == []
        context.set_offline(False)
        assert (site.event("a")["outcome"], site.dropped) == ("ok", {})
    site.close()
