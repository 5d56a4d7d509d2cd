"""The add-on as a guest, beside scripts that wrap the same methods."""

import pytest

from testkit.snippet.browsers import INSECURE_HOST
from testkit.snippet.site import PACKAGE, Reply, one_browser
from tests.snippet.routes.router import add_on, assert_total, outcomes, run

NEXT = 'click(main, async () => { go("/next"); await (await fetch("/slow")).json(); return draw("Next"); })'
# As in a browser without the Navigation API, where only the wrapped methods tell of a route.
NO_NAVIGATION_API = "window.navigation = undefined;"


def test_the_page_sees_its_own_results_and_errors_even_with_the_snippet_blocked(site):
    seen = run(
        site,
        """
        const failure = (call) => (async () => call())().then(() => "none", (error) => error.name);
        await click(main, async () => { go("/next"); await draw("Next"); await rest(); });
        return [
            await (await fetch(new URL("/quick", location))).json(),
            await failure(() => fetch(Symbol())),
            await failure(() => fetch("/slow", {signal: AbortSignal.abort()})),
            await failure(() => new Response("{").json()),
            await failure(() => go("http://[")) != "none",
            go("/last") === undefined,
            await new Promise((resolve) => {
                onUnhandled = (reason) => resolve(reason.name);
                fetch("/slow", {signal: AbortSignal.abort()});
            }),
        ];
        """,
        head=add_on(site),
    )
    assert seen == [{}, "TypeError", "AbortError", "SyntaxError", True, True, "AbortError"]


def test_the_page_gets_back_any_reason_for_which_it_gave_a_request_up(site):
    script = """return Promise.all([Symbol(), Object.create(null)].map((reason) =>
        fetch("/slow", {signal: AbortSignal.abort(reason)}).catch((error) => error === reason)));"""
    assert run(site, script, head=add_on(site)) == [True, True]


@pytest.mark.parametrize("host", ["History.prototype", "history"])
@pytest.mark.parametrize("when", ["earlier", "later"])
@one_browser
def test_another_patch_of_history_sees_the_calls_and_so_does_the_add_on(site, host, when):
    patch = f"""
        window.seen = [];
        for (const method of ["pushState", "replaceState"]) {{
            const original = {host}[method];
            {host}[method] = function (...given) {{ seen.push(given[2]); original.apply(this, given); }};
        }}"""
    earlier, later = (patch, "") if when == "earlier" else ("", patch)
    script = f"{later} await {NEXT}; history.replaceState(null, '', '?2'); return seen;"
    assert run(site, script, before=NO_NAVIGATION_API + earlier) == ["/next", "?2"]
    assert outcomes(site) == [("/next", "ok")]


def test_an_earlier_wrapper_of_fetch_keeps_what_it_put_on_its_promise(site):
    seen = run(
        site,
        f"""
        const request = fetch("/poll");
        const failure = request.catch((error) => error.name);
        request.abort();
        await {NEXT};
        return [request.label, await failure, fetch("/sync"), await fetch("/mock")];
        """,
        before="""{
            const original = fetch;
            window.fetch = (url, options) => {
                if (url == "/sync") return "no promise";
                if (url == "/mock") return Promise.resolve(null);
                const control = new AbortController();
                const request = original(url, {signal: control.signal, ...options});
                return Object.assign(request, {label: url, abort: () => control.abort()});
            };
        }""",
    )
    assert seen == ["/poll", "AbortError", "no promise", None]
    assert site.event("/next")["stages"]["request"] >= 197


@one_browser
def test_an_xhr_that_is_used_again_or_synchronously_behaves_as_ever(site):
    statuses = run(
        site,
        """return click(main, async () => {
            go("/next");
            const request = new XMLHttpRequest(), statuses = [];
            for (const url of ["/broken", "/broken", "/quick"]) {
                request.open("GET", url, false); request.send(); statuses.push(request.status);
            }
            await draw("Sorry");
            return statuses;
        });""",
    )
    assert statuses == [503, 503, 200]
    assert outcomes(site) == [("/next", "error")]


@pytest.mark.parametrize("site", ["chromium", "firefox"], indirect=True)
def test_plain_http_has_no_server_timing_and_is_measured_all_the_same(site):
    # Loopback's addresses count as secure, and a name that leads there does not.
    site.url = site.url.replace("127.0.0.1", INSECURE_HOST)
    bounds, secure = run(site, f"return [await {NEXT}, isSecureContext];")
    assert not secure
    assert_total(site.event("/next"), bounds)


@pytest.mark.parametrize("script", ["module", "tag"])
@one_browser
def test_zone_js_checks_a_view_no_more_often_for_it(site, script):
    site.replies["/zone.js"] = Reply((PACKAGE / "node_modules/zone.js/bundles/zone.umd.min.js").read_text())
    site.replies["/spa.mjs"] = Reply((PACKAGE / "dist/spa.mjs").read_text())
    ours, checks = run(
        site,
        f"""
        const {{watchRoutes}} = await import("/spa.mjs");
        const ours = [];
        let checks = 0;
        // As Angular does: it checks the view after each task of its zone. Each check rewrites this one.
        const app = Zone.current.fork({{
            name: "app",
            onScheduleTask(parent, _, zone, task) {{
                if (/spa\\.m?js/.test(Error().stack) && task.type != "microTask") ours.push(task.source);
                return parent.scheduleTask(zone, task);
            }},
            onInvokeTask(parent, _, zone, ...task) {{
                const result = parent.invokeTask(zone, ...task);
                if (checks++ < 1000) link.firstChild.textContent = "Open";
                return result;
            }},
        }});
        await app.run(() => {{
            if ({int(script == "module")}) watchRoutes(rumline);
            return {NEXT};
        }});
        await moveOn();
        return [ours.filter((source) => source != "fetch"), checks];
        """,
        head='<script src="/zone.js"></script>'
        + site.tag(load="off")
        + (add_on(site) if script == "tag" else ""),
    )
    assert ours == []
    assert checks <= 22
    assert outcomes(site) == [("/next", "ok")]


@pytest.mark.parametrize("moment", ["before the address changes", "before the content"])
@one_browser
def test_time_in_a_dialog_is_no_slowness(site, moment):
    ask = "confirm('Leave?');"
    first, second = (ask, "") if "address" in moment else ("", ask)
    run(
        site,
        f"await click(link, () => {{ {first} go('/next'); {second} return draw('Next'); }});",
        before="window.confirm = () => (block(1200), true);",
    )
    assert (site.events, site.dropped) == ([], {"dialog": 1})
