"""The single-page add-on, against hand-written routers."""

import gzip
import subprocess

import pytest

from tests.snippet.site import PACKAGE, STATIC, Reply

ROUTER = """
    const main = document.querySelector("main"), link = document.querySelector("a");
    const go = (path) => history.pushState(null, "", path);
    // Draws, and gives the bounds of the time from the click to the end of that frame.
    let clicked;
    const draw = async (text) => {
        main.textContent = text;
        const drawn = clock();
        await frames();
        return [drawn - clicked, clock() - clicked];
    };
    const click = (target, handler) => new Promise((resolve) => {
        target.onclick = (event) => {
            event.preventDefault(); clicked = event.timeStamp; resolve(handler());
        };
        target.click();
    });
    const rest = async () => { await new Promise(requestIdleCallback); await frames(3); };
    const xhr = (url) => new Promise((onloadend) => {
        const request = Object.assign(new XMLHttpRequest(), {onloadend});
        request.open("GET", url); request.send();
    });
    await frames();
"""
BODY = '<a href="/message/7?token=secret"><b>Open</b></a><main>Inbox</main>'


def run(site, script, *, attributes="", before="", head=None):
    site.replies["/slow"] = Reply("{}", delay_s=0.2, headers={"Server-Timing": "db;dur=120, miss"})
    site.replies["/quick"] = Reply("{}", delay_s=0.03, body_delay_s=0.02)
    site.replies["/poll"] = Reply("{}", delay_s=25)
    site.replies["/broken"] = Reply("{}", status=503)
    add_on = f'<script src="{site.collector_url}/rumline-spa.js" {attributes}></script>'
    head = site.tag(load="off") + add_on if head is None else head
    return site.run(f"{ROUTER} {script}", head=head, body=BODY, before=before)


def assert_total(event, bounds):
    assert event["outcome"] == "ok"
    assert bounds[0] - 3 <= event["total"] <= bounds[1] + 3


@pytest.mark.parametrize("site", ["chromium", "firefox"], indirect=True)
def test_parallel_requests_before_the_address_changes_are_one_wait(site):
    bounds, since_answers_ms = run(
        site,
        """return click(link, async () => {
            const json = (got) => got.json();
            await Promise.all([fetch("/slow").then(json), xhr("/slow"), fetch("/quick").then(json)]);
            go(link.href); block(60);
            const bounds = await draw("Message");
            const answers = performance.getEntriesByName(new URL("/slow", location).href);
            return [bounds, clicked + bounds[0] - Math.max(...answers.map((answer) => answer.responseEnd))];
        });""",
    )
    event = site.event("/message/:id")
    assert_total(event, bounds)
    stages = event["stages"]
    assert stages.pop("server-db") == 240
    assert stages["request"] >= 197
    # The browser's own time of the last answer can be some milliseconds after the page got it.
    assert stages["render"] + 2 >= since_answers_ms > 30
    assert sum(stages.values()) == pytest.approx(event["total"], abs=5)
    assert "secret" not in str(site.beacons)


@pytest.mark.parametrize("site", ["chromium", "firefox"], indirect=True)
def test_a_spinner_and_a_redirect_do_not_end_it_and_a_later_request_does_not_stretch_it(site):
    bounds = run(
        site,
        """return click(main, async () => {
            go("/old"); main.textContent = "Loading";
            await xhr("/quick");
            history.replaceState(null, "", "/new");
            await (await fetch(new Request("/quick"))).text();
            fetch("/slow");
            return draw("New");
        });""",
    )
    event = site.event("/new")
    assert_total(event, bounds)
    assert set(event["stages"]) == {"request", "render", "paint"}
    assert event["stages"]["request"] >= 96
    assert len(site.events) == 1


@pytest.mark.parametrize("site", ["chromium", "firefox"], indirect=True)
def test_ignored_and_earlier_requests_and_an_animation_do_not_keep_it_open(site):
    run(
        site,
        """
        fetch("/poll").catch(() => {});
        await sleep(5);
        const tick = () => { link.firstChild.textContent = clock(); requestAnimationFrame(tick); };
        tick();
        await click(main, () => { go("/live"); fetch("/poll?ignored").catch(() => {}); });
        """,
        attributes='data-ignore="nothing|ignored$"',
    )
    assert site.event("/live")["outcome"] == "ok"


def test_only_a_link_to_the_route_keeps_its_click_through_a_wait_that_cannot_be_seen(chromium_site):
    bounds, unrelated_ms = run(
        chromium_site,
        """
        const bounds = await click(link.firstChild, async () => {
            await rest(); go(link.href); return draw("A");
        });
        await rest();
        await click(main, rest);
        const began = clock();
        go("/by-a-timer"); await draw("B");
        return [bounds, clock() - began];
        """,
    )
    assert_total(chromium_site.event("/message/:id"), bounds)
    assert chromium_site.event("/by-a-timer")["total"] <= unrelated_ms + 3


@pytest.mark.parametrize("site", ["chromium", "firefox"], indirect=True)
def test_outcomes_the_back_button_and_changes_that_are_no_route_changes(site):
    run(
        site,
        """
        history.replaceState(null, "", "/start");
        await click(main, async () => { go("/start?page=2#top"); await draw("Page 2"); await rest(); });
        await click(main, () => { go("/abandoned"); fetch("/poll").catch(() => {}); return sleep(10); });
        await click(main, async () => {
            go("/failing"); await (await fetch("/broken")).text(); await draw("Sorry");
        });
        await rest();
        history.go(-2); await once("popstate"); await draw("Page 2");
        """,
    )
    site.event("/start")
    assert [(event["name"], event["outcome"]) for event in site.events] == [
        ("/abandoned", "aborted"),
        ("/failing", "error"),
        ("/start", "ok"),
    ]


def test_without_idle_callbacks_the_wait_for_rest_is_not_counted(chromium_site):
    bounds = run(
        chromium_site,
        "return click(main, () => { go('/next'); return draw('Next'); });",
        before="delete window.requestIdleCallback;",
    )
    assert_total(chromium_site.event("/next"), bounds)


@pytest.mark.parametrize("site", ["chromium", "firefox"], indirect=True)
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
        head=f'<script src="{site.collector_url}/rumline-spa.js"></script>',
    )
    assert seen == [{}, "TypeError", "AbortError", "SyntaxError", True, True, "AbortError"]


def test_the_module_takes_the_routers_name_and_a_second_call_counts_nothing_twice(chromium_site):
    site = chromium_site
    site.replies["/spa.mjs"] = Reply((PACKAGE / "dist/spa.mjs").read_text())
    run(
        site,
        """
        const {watchRoutes} = await import("/spa.mjs");
        watchRoutes(rumline).rename("too early");
        const routes = watchRoutes(rumline);
        await click(main, () => { go("/people/ada"); routes.rename("/people/:name"); return draw("Ada"); });
        await rest();
        """,
        head=site.tag(load="off"),
    )
    site.event("/people/:name")
    assert len(site.events) == 1


def test_the_module_does_nothing_in_server_side_rendering():
    script = """
        const before = fetch, {init} = await import("rumline"), {watchRoutes} = await import("rumline/spa");
        watchRoutes(init({app: "mail"})).rename("a");
        console.log(fetch === before);
    """
    node = subprocess.run(
        ["node", "--input-type=module", "-e", script], cwd=PACKAGE, capture_output=True, text=True
    )
    assert (node.stdout, node.stderr) == ("true\n", "")


def test_the_served_add_on_is_at_most_1000_bytes_gzipped():
    assert len(gzip.compress((STATIC / "rumline-spa.js").read_bytes())) <= 1000
