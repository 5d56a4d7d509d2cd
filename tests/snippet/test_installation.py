"""The ways to add the snippet to a page: a tag, an async tag with its queue, and the module."""

import gzip
import json
import subprocess

import pytest

from testkit.shared import ROOT
from testkit.snippet.site import PACKAGE, STATIC, Reply, one_browser, within

QUEUE = (PACKAGE / "dist/queue.js").read_text()


def test_early_calls_keep_their_times_and_their_handles_go_on_working(site):
    truth = site.run(
        f"""
        const early = rumline, truth = {{}};
        await frames();
        truth.modules = sinceDomLoading(timed(() => rumline.load.stage("modules")));
        let done, open;
        const began = timed(() => {{ done = rumline.start("done"); open = rumline.start("open"); }});
        block(60); truth.work = between(began, timed(() => done.stage("work")));
        done.end(); rumline.load.end(); reportOne("own marks"); await rumline.flush();
        await frames();
        const painted = clock();
        truth.painted = {{load: painted - domLoading(), done: painted - began[0]}};
        await sleep(300);
        truth.waited = clock() - painted;
        await addTag("{site.collector_url}", {{app: "mail", load: "manual"}});
        truth.wait = between(began, timed(() => open.stage("wait")));
        open.end();
        early.start("through the stand-in").abort();
        return truth;
        """,
        before=QUEUE,
        head="",
    )
    load, done = site.event("/"), site.event("done")
    assert load["stages"]["modules"] == within(truth["modules"])
    assert load["total"] <= truth["painted"]["load"] + 3
    assert done["stages"]["work"] == within(truth["work"])
    assert done["total"] <= truth["painted"]["done"] + 3
    assert done["age"] >= truth["waited"] - 3
    assert site.event("open")["stages"]["wait"] == within(truth["wait"])
    assert site.event("own marks")["total"] == 1
    assert site.event("through the stand-in")["outcome"] == "aborted"


def test_a_script_that_arrives_after_the_first_paint_still_reports_it(site):
    site.script_delay_s = 0.5
    truth_ms = site.run(
        "while (!window.rumline) await sleep(10); return (await firstPaint()).startTime - domLoading();",
        head=site.tag("async"),
    )
    assert site.event("/")["total"] == pytest.approx(truth_ms, abs=2)


def test_a_script_that_arrives_after_a_route_change_names_everything_by_the_address_of_its_time(site):
    site.run(
        f"""
        history.pushState(null, "", "/message/7");
        rumline.start().abort();
        history.pushState(null, "", "/settings");
        await firstPaint();
        await addTag("{site.collector_url}", {{app: "mail"}});
        """,
        path="/inbox",
        before=QUEUE,
        head="",
    )
    assert {event["kind"]: event["name"] for event in site.events} == {
        "load": "/inbox",
        "transition": "/message/:id",
    }


def test_the_served_script_is_ascii_and_at_most_5000_bytes_gzipped():
    script = (STATIC / "rumline.js").read_bytes()
    assert script.isascii()
    assert len(gzip.compress(script)) <= 5000


def test_the_docs_give_the_queue_as_it_is_built():
    assert QUEUE.strip() in (ROOT / "docs/snippet.md").read_text()


@one_browser
def test_a_second_tag_counts_nothing_twice_and_an_element_of_the_same_name_is_no_obstacle(site):
    site.run("await firstPaint(); await sleep(1100);", head='<p id="rumline"></p>' + site.tag() * 2)
    assert [event["kind"] for event in site.events] == ["load"]


@pytest.mark.parametrize("source", ["package", "collector"])
def test_the_module_measures_and_a_second_init_changes_nothing(site, source):
    site.replies["/rumline.mjs"] = Reply((PACKAGE / "dist/rumline.mjs").read_text())
    options = {"app": "mail", "release": "3", "load": "manual"}
    if source == "package":
        options["endpoint"] = site.collector_url + "/beacon"
    origin = site.url if source == "package" else site.collector_url
    same, has_global = site.run(
        f"""
        const {{init}} = await import("{origin}/rumline.mjs");
        const rumline = init({json.dumps(options)});
        rumline.load.end(); rumline.start("a").end();
        await frames(); await rumline.flush();
        return [init({{app: "other"}}) === rumline, "rumline" in window];
        """,
        head="",
    )
    assert (same, has_global) == (True, False)
    [beacon] = site.beacons
    assert (beacon.body["app"], beacon.body["release"]) == ("mail", "3")
    assert beacon.headers["host"] == site.collector_url.removeprefix("http://")
    assert sorted(event["name"] for event in site.events) == ["/", "a"]


def test_the_module_does_nothing_in_server_side_rendering():
    script = """
        globalThis.fetch = () => console.log("sent");
        globalThis.setTimeout = () => console.log("timer");
        const {init} = await import("rumline");
        const rumline = init({app: "mail"}), t = rumline.start("a");
        t.stage("render"); t.end(); rumline.load.end(); rumline.report("b", {start: 1, end: 2});
        rumline.vital({id: "v6-1", name: "LCP", value: 1});
        await rumline.flush();
        console.log("rendered");
    """
    node = subprocess.run(
        ["node", "--input-type=module", "-e", script], cwd=PACKAGE, capture_output=True, text=True
    )
    assert (node.stdout, node.stderr, node.returncode) == ("rendered\n", "", 0)


@pytest.mark.parametrize("file", ["rumline.js", "rumline-auto.js"])
def test_a_module_tag_works_and_options_are_read_from_the_query_too(site, file):
    source = f"{site.collector_url}/{file}?app=shop&release=2%2B1&tags=plan%3Dpro&name=overruled"
    site.run(
        "while (!window.rumline) await sleep(10); await firstPaint();",
        head=f'<script type="module" src="{source}&load=paint&vitals=off" data-name="inbox"></script>',
    )
    site.event("inbox")
    [body] = site.accepted
    assert (body["app"], body["release"], body["tags"]) == ("shop", "2+1", {"plan": "pro"})


@one_browser
def test_a_tag_manager_may_strip_every_attribute_and_the_pages_own_query_is_never_read(site):
    site.run(
        f"""
        const tag = document.createElement("script");
        tag.src = "{site.collector_url}/rumline.js?app=shop";
        await new Promise((onload) => document.head.append(Object.assign(tag, {{onload}})));
        await firstPaint();
        """,
        path="/?app=other&release=9",
        head="",
    )
    assert site.event("/")
    assert [(body["app"], body.get("release")) for body in site.accepted] == [("shop", None)]


@one_browser
def test_a_tag_with_no_app_says_so_and_the_pages_calls_still_work(site):
    said = site.run(
        "rumline.start('a').end(); return said;",
        before="const said = []; console.error = (line) => said.push(line);",
        head=f'<script src="{site.collector_url}/rumline.js"></script>',
    )
    assert said == ["rumline: no data-app"]


@one_browser
def test_a_load_under_a_hash_router_is_named_for_its_route(site):
    site.run("await firstPaint();", path="/docs/#/guide/12?token=secret", data={})
    assert [event["name"] for event in site.events] == ["/docs/guide/:id"]
