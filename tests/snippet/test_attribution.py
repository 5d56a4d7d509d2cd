"""What /rumline-auto.js adds to an event: automatic load stages, targets and a trace."""

import gzip
import json

import pytest

from testkit.snippet.site import PACKAGE, STATIC, Reply, one_browser
from tests.snippet.planted import AUTO, CSS, FAULTS, PLANTED_MS, play

TRACES = ["4f1c2a9be07d43c58a6d0b7e5c913f2" + digit for digit in "0123"]


def traceparent(trace):
    return f"00-{trace}-00f067aa0ba902b7-01"


def described(target):
    return f"{target['type']} /{target['target'].partition('/')[2]}"


@pytest.mark.parametrize("name", FAULTS)
def test_the_first_target_is_the_planted_fault(site, name):
    fault = FAULTS[name]
    event = fault.play(site)
    targets = [target for target in event["attribution"] if target["type"] != "document"]
    assert event["outcome"] == "ok"
    assert "decoy" not in str(targets)
    assert sum(target["ms"] for target in targets) <= event["total"] + len(targets)
    if site.browser.name in fault.unseen_in:
        # On a busy machine, a file that is quick otherwise can really take that long.
        assert all(target["type"] != "script" and target["ms"] >= PLANTED_MS / 2 for target in targets)
        return
    if site.browser.name != "chromium" and not targets:
        # These cannot see scripts, so they name nothing beside twice as much time of unknown cause.
        assert event["total"] > 3 * PLANTED_MS, json.dumps(event)
        return
    assert targets, json.dumps(event)
    first = targets[0]
    assert (described(first), first.get("stage")) == (fault.target, fault.stage), json.dumps(event)
    assert first["third_party"] == fault.third_party
    if fault.during == "load":
        assert sum(event["stages"].values()) == event["total"]
        assert event["stages"][fault.stage] >= first["ms"] - 2


@pytest.mark.parametrize(
    ("stage", "head"),
    [("styles", '<link rel="stylesheet" href="/file.css">'), ("scripts", '<script src="/file.js"></script>')],
)
def test_a_delay_shows_in_its_stage_as_the_browser_timed_it(site, stage, head):
    site.replies["/file.css"] = Reply("h1 { color: red }", headers=CSS, delay_s=0.5)
    site.replies["/file.js"] = Reply(delay_s=0.5)
    event = play(
        site,
        "await painted(); return performance.getEntries().find((e) => /file/.test(e.name)).duration;",
        head,
    )
    stages = event["stages"]
    # The download may begin while an earlier script runs.
    assert stages[stage] - 2 <= site.note("done") <= stages[stage] + stages.get("execution", 0) + 2


# Firefox dates the end of a document at its first byte.
@pytest.mark.parametrize("site", ["chromium", "webkit"], indirect=True)
def test_a_document_that_is_slow_to_arrive_is_the_stage_document(site):
    script = (
        "await painted(); return performance.getEntriesByType('navigation')[0].responseEnd - domLoading();"
    )
    event = play(site, script, body="", tail="<h1>Inbox</h1>", tail_delay_s=1)
    assert event["stages"].get("document") == pytest.approx(site.note("done"), abs=5), json.dumps(event)
    assert described(event["attribution"][0]) == "resource /"


@one_browser
def test_the_apps_own_stages_win_and_a_manual_load_without_any_gets_the_automatic_ones(site):
    for path, calls in (("/own", "rumline.load.add('db', 5);"), ("/plain", "")):
        site.page(path, calls + "rumline.load.end();", head=site.tag(file=AUTO, load="manual"))
        site.open(path)
        site.event(path)
    plain = site.event("/plain")
    assert set(site.event("/own")["stages"]) == {"db", "paint"}
    assert {"scripts", "paint"} <= set(plain["stages"])
    assert sum(plain["stages"].values()) == plain["total"]


def test_a_wait_for_a_timer_names_no_request_that_ran_beside_it(site):
    site.replies["/api"] = Reply("{}")
    site.run(
        """
        await firstPaint();
        const t = rumline.start("timer");
        await (await fetch("/api")).text();
        await new Promise(window.requestIdleCallback || setTimeout);
        await sleep(300 + clock() / 5);
        t.end();
        """,
        head=site.tag(file=AUTO, load="off"),
    )
    assert "request" not in str(site.event("timer").get("attribution"))


def test_a_request_keeps_its_timing_when_that_is_reported_before_its_answer(site):
    """WebKit often reports in this order after a long task. A wrapper of `fetch` makes it certain."""
    site.replies["/api"] = Reply("{}")
    download_ms = site.run(
        """
        await firstPaint();
        const t = rumline.start("held");
        const response = await fetch("/api");
        t.end();
        return (await entry("resource", response.url)).duration;
        """,
        before="""
        fetch = async (path, options) => {
            const response = await realFetch(path, options);
            if (path != "/api") return response;
            await response.text();
            await entry("resource", response.url);
            await sleep(500);
            return response;
        };
        """,
        head=site.tag(file=AUTO, load="off"),
    )
    targets = site.event("held").get("attribution", [])
    assert sum(target["ms"] for target in targets if described(target) == "request /api") < download_ms + 250


@one_browser
def test_targets_hold_no_query_and_no_id_and_at_most_five_are_sent(site):
    token = "eyJhbGciOiJIUzI1NiJ9.eyJtYWlsIjoiYWRhIn0.q8Lw3nVb7Tz1Rk5Yp0Hs9Dm2Xc4"
    paths = [f"/{letter}/48213/{token}" for letter in "abcdefg"]
    site.replies |= dict.fromkeys([*paths, "/ignored"], Reply("{}", delay_s=0.1))
    site.run(
        f"""
        await firstPaint();
        const t = rumline.start("chain");
        for (const path of {json.dumps(paths)}) {{
            await (await fetch(path + "?key=secret#secret")).text();
            t.stage("requests");
        }}
        await (await fetch("/ignored")).text();
        t.end();
        """,
        head=site.tag(file=AUTO, load="off", ignore="ignored"),
    )
    targets = site.event("chain")["attribution"]
    host = site.url.removeprefix("http://")
    assert len(targets) == 5
    assert {target["target"] for target in targets} < {f"{host}/{letter}/:id/:id" for letter in "abcdefg"}
    assert [target["ms"] for target in targets] == sorted((target["ms"] for target in targets), reverse=True)


def test_a_trace_comes_from_a_call_the_document_or_the_request_that_was_waited_for(site):
    def header(trace):
        return {"Server-Timing": f'db;dur=3, traceparent;desc="{traceparent(trace)}"'}

    site.replies["/api"] = Reply("{}", headers=header(TRACES[1]), delay_s=0.1)
    site.run(
        f"""
        await firstPaint();
        const [fetched, called] = [rumline.start("fetched"), rumline.start("called")];
        await (await fetch("/api")).text();
        called.trace("{TRACES[2]}"); called.end(); fetched.end();
        rumline.start("none").end();
        """,
        head=f'<meta name="traceparent" content="{traceparent(TRACES[3])}">'
        + site.tag(file=AUTO, load="paint"),
        headers=header(TRACES[0]),
    )
    assert [site.event(name).get("trace") for name in ("/", "fetched", "called", "none")] == [
        traceparent(TRACES[0]),
        traceparent(TRACES[1]),
        TRACES[2],
        None,
    ]


@one_browser
def test_a_load_takes_its_trace_from_the_meta_tag(site):
    meta = f'<meta name="traceparent" content="{traceparent(TRACES[0])}">'
    site.run("await firstPaint();", head=site.tag(file=AUTO, load="paint") + meta)
    assert site.event("/")["trace"] == traceparent(TRACES[0])


@one_browser
def test_an_event_that_waits_for_its_attribution_is_not_lost_on_leaving(site):
    site.replies["/next"] = Reply("<script src=/driver.js></script>")
    site.page(
        "/",
        "await frames(); window.setTimeout = () => 1; reportOne('held'); rumline.start('open');"
        "location = '/next'; await once('never');",
        head=site.tag(file=AUTO, load="off"),
    )
    site.open()
    assert (site.event("held")["outcome"], site.event("open")["outcome"]) == ("ok", "aborted")


@one_browser
def test_route_changes_can_be_left_out(site):
    site.run(
        "await frames(); history.pushState(null, '', '/next'); document.body.append('Next '.repeat(999));"
        "await frames(); reportOne('own'); dispatchEvent(new Event('pagehide'));",
        head=site.tag(file=AUTO, load="off", routes="off"),
    )
    assert (site.event("own"), site.dropped) == (*site.events, {})


@pytest.mark.parametrize("source", ["package", "collector"])
@one_browser
def test_the_module_has_everything_too(site, source):
    site.replies["/rumline-auto.mjs"] = Reply((PACKAGE / "dist/auto.mjs").read_text())
    site.replies["/api"] = Reply("{}", delay_s=0.5)
    origin = site.url if source == "package" else site.collector_url
    site.run(
        f"""
        const {{init}} = await import("{origin}/rumline-auto.mjs");
        window.rumline = init({{app: "mail", load: "manual", tags: {{plan: "pro"}}}});
        await (await fetch("/api")).text();
        rumline.load.end();
        """,
        head="",
    )
    assert "request /api" in map(described, site.event("/")["attribution"])
    assert site.accepted[0]["tags"] == {"plan": "pro"}


def test_the_served_script_is_ascii_and_at_most_14000_bytes_gzipped():
    script = (STATIC / AUTO).read_bytes()
    assert script.isascii()
    assert len(gzip.compress(script)) <= 14000
