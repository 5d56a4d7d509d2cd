"""The snippet as a guest. The driver fails any test in whose page an error goes uncaught."""

import pytest

from testkit.snippet.site import one_browser


def policy(site, connect_to):
    rules = (
        f"default-src 'none'; img-src 'self'; script-src 'self' {site.collector_url}; "
        f"connect-src 'self' {connect_to}; require-trusted-types-for 'script'"
    )
    return {"Content-Security-Policy": rules}


def test_it_works_under_a_strict_content_security_policy(site):
    site.run(
        "await firstPaint(); rumline.start('a').end();", data={}, headers=policy(site, site.collector_url)
    )
    assert sorted(event["name"] for event in site.events) == ["/", "a"]
    assert "violation" not in site.notes


def test_a_policy_that_blocks_the_collector_does_not_break_the_page(site):
    site.run("reportOne('a');", headers=policy(site, ""))
    assert site.note("violation") == "connect-src"
    assert site.beacons == []


def test_nothing_is_stored_and_neither_cookies_nor_the_address_are_sent_even_to_the_same_origin(site):
    found = site.run(
        """
        await firstPaint(); rumline.start("a").end(); await frames(); await rumline.flush();
        return [document.cookie, localStorage.length, sessionStorage.length,
            (await indexedDB.databases()).length, (await caches.keys()).length];
        """,
        path="/inbox?token=secret",
        data={"endpoint": "/beacon"},
        headers={"Set-Cookie": "session=secret; Max-Age=30"},
    )
    assert found == ["session=secret", 0, 0, 0, 0]
    assert site.event("a")
    assert {beacon.headers["host"] for beacon in site.beacons} == {site.url.removeprefix("http://")}
    assert "secret" not in str(site.beacons)


def test_it_adds_one_global_and_no_unload_listener(site):
    added, types = site.run(
        "return [Object.keys(window).filter((key) => !known.includes(key)), types];",
        before="""
            const types = [], add = addEventListener;
            window.addEventListener = (type, ...rest) => { types.push(type); add(type, ...rest); };
            const known = Object.keys(window);
        """,
    )
    assert added == ["rumline"]
    assert "pagehide" in types
    assert not {"unload", "beforeunload"} & set(types)


def test_no_argument_makes_it_throw_or_costs_a_good_event(site):
    site.run("""
        const loop = {}; loop.self = loop;
        const hostile = new Proxy({}, {get() { throw Error("read"); }, ownKeys() { throw Error("listed"); }});
        const values = [undefined, null, NaN, -1, 1n, "", Symbol(), Object.create(null),
            loop, hostile, () => {}];
        reportOne("before");
        for (const a of values) for (const b of values) {
            rumline.report(a, b); rumline.report("x", {start: a, end: b});
            rumline.report("x", {start: 1, end: 2}, b);
            rumline.vital(a); rumline.vital({id: a, name: b, value: a, navigationType: b});
            const t = rumline.start(a, b);
            t.stage(a); t.add(a, b); t.rename(b); t.fail(a);
            const {stage, end} = rumline.start(b, {startTime: a, timeout: b});
            stage(b); end(a);
        }
        reportOne("after");
    """)
    assert {"before", "after"} <= {event["name"] for event in site.events}


@pytest.mark.parametrize(
    "broken",
    [
        "fetch",
        "MessageChannel",
        "PerformanceObserver",
        "crypto.getRandomValues",
        "performance.getEntriesByType",
    ],
)
@one_browser
def test_a_broken_browser_api_never_surfaces_in_the_page(site, broken):
    result = site.run(
        "rumline.load.end(); rumline.start('a').end(); reportOne('b'); await frames(); return 'runs';",
        before=f"{broken} = function () {{ throw new Error('broken'); }};",
        data={},
    )
    assert result == "runs"
