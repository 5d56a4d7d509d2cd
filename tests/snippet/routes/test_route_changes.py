"""The single-page add-on, against hand-written routers."""

import gzip
import subprocess
from contextlib import closing

import pytest

from testkit.snippet.site import PACKAGE, STATIC, Reply, Server, one_browser
from tests.snippet.routes.router import add_on, assert_total, outcomes, run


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
    assert 0 < stages.pop("server-db") < stages["request"]
    assert stages["request"] >= 197
    # The browser's own time of the last answer can be some milliseconds after the page got it.
    assert stages["render"] + 2 >= since_answers_ms > 30
    assert sum(stages.values()) == pytest.approx(event["total"], abs=5)
    assert "secret" not in str(site.beacons)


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


def test_ignored_and_earlier_requests_and_an_animation_do_not_keep_it_open(site):
    bounds = run(
        site,
        """
        fetch("/poll").catch(() => {});
        await sleep(5);
        const tick = () => { link.firstChild.textContent = clock(); requestAnimationFrame(tick); };
        tick();
        return click(main, () => {
            go("/live"); fetch("/poll?ignored").catch(() => {}); return draw("Live and well");
        });
        """,
        head=site.tag(load="off") + add_on(site, 'data-ignore="nothing|ignored$"'),
    )
    assert_total(site.event("/live"), bounds)


@pytest.mark.parametrize("attributes", ["", 'type="module"'])
@one_browser
def test_options_are_read_from_the_query_of_the_scripts_address(site, attributes):
    run(
        site,
        """
        while (fetch.name == "fetch") await sleep(10);
        await click(main, () => { go("/live"); fetch("/poll?a").catch(() => {}); return draw("Live"); });
        """,
        head=site.tag(load="off") + add_on(site, attributes, "?ignore=poll%5C%3Fa"),
    )
    assert outcomes(site) == [("/live", "ok")]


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
    assert outcomes(site) == [
        ("/abandoned", "aborted"),
        ("/failing", "error"),
        ("/start", "ok"),
    ]


def test_back_end_stages_lie_within_the_wait_for_requests(site):
    def timed(server_timing):
        return Reply("{}", delay_s=0.3, headers={"Server-Timing": server_timing})

    site.replies["/parallel"] = timed("db;dur=270")
    site.replies["/queries"] = timed("db;dur=250, db;dur=250, cache;dur=90000, bad;dur=-5")
    run(
        site,
        """
        const json = async (url) => (await fetch(url)).json();
        const route = (path, load) => click(main, async () => { go(path); await load(); await draw(path); });
        await route("/side-by-side", () => Promise.all([1, 2, 3, 4].map((n) => json("/parallel?" + n))));
        await route("/in-turn", async () => { await json("/parallel?5"); await json("/parallel?6"); });
        await route("/overstated", () => json("/queries"));
        """,
    )
    side_by_side, in_turn, overstated = (event["stages"] for event in site.events)
    assert 200 < side_by_side["server-db"] < side_by_side["request"]
    assert in_turn["server-db"] == pytest.approx(540, rel=0.1)
    assert overstated["server-db"] == overstated["server-cache"] == overstated["request"]
    assert "server-bad" not in overstated


@pytest.mark.parametrize(
    "request_",
    [
        'const r = await fetch("/broken"); if (!r.ok) throw Error(r.status);',
        'await xhr("/broken"); throw Error();',
    ],
    ids=["fetch", "xhr"],
)
def test_twelve_identical_failures_are_twelve_errors(site, request_):
    run(
        site,
        f"""
        for (let turn = 0; turn < 12; turn++) await click(main, async () => {{
            go("/order/" + turn);
            try {{ {request_} }} catch {{ await draw("Sorry"); }}
        }});
        """,
    )
    assert outcomes(site) == [("/order/:id", "error")] * 12


def test_only_a_server_error_or_a_failure_of_a_host_that_has_answered_is_an_error(site):
    statuses = (200, 404, 429, 500, 504)
    site.replies |= {f"/{status}": Reply("{}", status=status) for status in statuses}
    site.replies["/reset"] = Reply(status=0)
    with closing(Server(lambda request, _: site.replies[request.path])) as elsewhere:
        run(
            site,
            f"""
            const route = (path, url, options) => click(main, async () => {{
                go(path); await fetch(url, options).catch(() => {{}}); await draw("Page " + path);
            }});
            for (const status of {list(statuses)}) await route("/status-" + status, "/" + status);
            await route("/reset", "/reset");
            await route("/given-up", "/slow", {{signal: AbortSignal.abort("moved on")}});
            await route("/blocked", "{elsewhere.url}/reset");
            await route("/elsewhere", "{elsewhere.url}/200");
            await route("/down", "{elsewhere.url}/reset");
            """,
        )
    assert len(site.events) == 10
    errors = [name for name, outcome in outcomes(site) if outcome != "ok"]
    assert errors == ["/status-500", "/status-504", "/reset", "/down"]


def test_hash_routes_are_named_by_their_path_and_an_anchor_is_no_route(site):
    run(
        site,
        """
        for (const hash of ["#/", "#top", "#/orders/12?token=secret", "#/orders/12?tab=2", "#!/help"]) {
            await click(link, async () => { location.hash = hash; await draw("Page " + hash); });
        }
        """,
    )
    assert outcomes(site) == [("/orders/:id", "ok"), ("/help", "ok")]
    assert "secret" not in str(site.beacons)


def test_a_change_that_draws_nothing_is_counted_and_has_no_event(site):
    run(site, "await click(main, () => go('/blank'));")
    assert (site.events, site.dropped) == ([], {"unmeasured": 1})


@one_browser
def test_at_the_timeout_content_is_ok_and_a_spinner_is_a_timeout(site):
    bounds = run(
        site,
        """
        const sent = async (count) => {
            while (+(await (await realFetch("/beacons")).text()) < count) await sleep(50);
        };
        const bounds = await click(main, () => { go("/drawn"); return draw("Drawn"); });
        await sent(1);
        await click(main, () => { go("/hanging"); fetch("/poll").catch(() => {}); return draw("Loading…"); });
        await sent(2);
        return bounds;
        """,
        head=site.tag(load="off", timeout=1000) + add_on(site),
    )
    assert outcomes(site) == [("/drawn", "ok"), ("/hanging", "timeout")]
    assert_total(site.events[0], bounds)


def test_leaving_right_after_the_content_keeps_its_time(site):
    site.replies["/away"] = Reply("<script src=/driver.js></script><script>note('done')</script>")
    run(
        site,
        """
        await note("bounds", await click(main, () => { go("/read"); return draw("Read"); }));
        location = "/away"; await once("never");
        """,
    )
    assert_total(site.event("/read"), site.note("bounds"))


@one_browser
def test_an_impatient_click_while_it_loads_does_not_end_it(site):
    bounds = run(
        site,
        """return click(link, async () => {
            go(link.href);
            const answer = fetch("/slow");
            await draw("Loading…");
            document.body.click(); dispatchEvent(new WheelEvent("wheel"));
            await answer;
            return draw("Message");
        });""",
    )
    assert_total(site.event("/message/:id"), bounds)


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


def test_the_served_add_on_is_at_most_8000_bytes_gzipped():
    assert len(gzip.compress((STATIC / "rumline-spa.js").read_bytes())) <= 8000
