"""What /rumline-auto.js makes of pages that drive themselves: names, counts, other tags and odd endings."""

import json

import pytest

from rumline_core.script_tag import script_tag
from testkit.snippet.site import PACKAGE, Reply
from tests.snippet.planted import AUTO
from tests.snippet.routes.router import add_on, assert_total, outcomes, run

LONG = "'Orders rose in every region. '.repeat(20)"


@pytest.fixture
def site(chromium_site):
    return chromium_site


def run_auto(site, script, *, load="off", vitals="off", **options):
    return run(site, script, head=site.tag(file=AUTO, load=load, vitals=vitals, **options))


def kinds(site):
    return [(event["kind"], event["name"], event["outcome"]) for event in site.events]


def targets(event):
    return {"/" + target["target"].partition("/")[2]: target for target in event["attribution"]}


def test_the_printed_tag_does_not_hold_up_its_page(site):
    site.script_delay_s = 6
    site.page(
        "/", "await firstPaint(); return 'rumline' in window;", head=script_tag(site.collector_url, "a", AUTO)
    )
    site.open()
    assert site.note("done") is False


@pytest.mark.parametrize(("load", "end"), [("auto", "content"), ("paint", "paint"), ("manual", "manual")])
def test_a_load_says_how_it_was_ended(site, load, end):
    paint_ms = run_auto(
        site,
        f"""
        const paint = await firstPaint();
        main.ariaBusy = true; await fetch("/slow"); main.ariaBusy = false; await draw({LONG});
        if ({int(load == "manual")}) rumline.load.end();
        return paint.startTime - domLoading();
        """,
        load=load,
    )
    event = site.event("/")
    assert (event["end"], event["navigation"], event["cache"]) == (end, "navigate", "unknown")
    assert (
        event["total"] == pytest.approx(paint_ms, abs=2)
        if load == "paint"
        else event["total"] > paint_ms + 190
    )


def test_a_load_names_its_document_and_who_answered_it(site):
    site.run(
        "await firstPaint(); await frames(); dispatchEvent(new KeyboardEvent('keydown'));",
        path="/orders/12?token=secret",
        head=site.tag(file=AUTO),
        headers={"Server-Timing": "db;dur=120, cdn-cache;desc=MISS"},
        delay_s=0.2,
    )
    event = site.event("/orders/:id")
    [document] = [target for target in event["attribution"] if target["type"] == "document"]
    assert document["target"] == site.url.removeprefix("http://") + "/orders/:id"
    assert document["ms"] == pytest.approx(sum(event["network"].values()), abs=1)
    assert (document["server_timing"], event["cache"]) == ({"db": 120}, "miss")


def test_a_new_path_before_any_content_is_one_load_under_the_last_path(site):
    run_auto(
        site, f"await fetch('/quick'); go('/inbox'); await fetch('/slow'); await draw({LONG});", load="auto"
    )
    assert kinds(site) == [("load", "/inbox", "ok")]


def test_a_failed_bundle_that_raises_an_alert_is_an_error(site):
    run(
        site,
        """await click(link, async () => {
            go(link.href);
            await import("/gone.js").catch(() => alert("Please reload"));
            await entry("resource", new URL("/gone.js", location).href);
        });""",
        before="alert = () => block(1500);",
        head=site.tag(file=AUTO, load="off", vitals="off"),
    )
    assert (kinds(site), site.dropped) == ([("transition", "/message/:id", "error")], {})
    assert site.events[0]["total"] < 1500


def leave_after(site, handler):
    site.replies["/post"] = Reply("{}", delay_s=0.5)
    site.replies["/next"] = Reply("<script src=/driver.js></script><script>note('done')</script>", status=500)
    run_auto(
        site, f"await click(link, async () => {{ {handler}; location = '/next'; await once('never'); }});"
    )
    site.wait(lambda: site.events)
    [event] = site.events
    return event


def test_a_swapped_document_that_answers_500_is_an_error_although_the_page_then_leaves(site):
    event = leave_after(site, "go('/swapped'); await fetch('/next')")
    assert (event["name"], event["outcome"]) == ("/swapped", "error")


@pytest.mark.parametrize("frames", ["", "requestAnimationFrame = () => {}"], ids=["frames", "no frame"])
def test_a_form_that_a_script_posts_before_it_loads_the_next_page_is_an_interaction(site, frames):
    event = leave_after(site, f"await (await fetch('/post', {{method: 'POST'}})).text(); {frames}")
    assert (event["kind"], event["name"], event["outcome"]) == ("interaction", "/ > POST /post", "ok")
    assert event["stages"]["request"] >= 495


def test_a_form_that_the_browser_posts_is_in_the_whole_wait_of_the_next_load(site):
    site.replies["/post"] = Reply(status=303, headers={"Location": "/next"}, delay_s=0.5)
    site.page("/next", "await firstPaint();", head=site.tag(file=AUTO, load="paint"))
    site.run(
        "document.forms[0].submit(); await once('never');", head="", body="<form method=post action=/post>"
    )
    assert site.event("/next")["network"]["redirect"] >= 495


@pytest.mark.parametrize(
    "scripts", ["core spa core spa", "core spa auto", "spa auto core", "auto spa auto module"]
)
def test_any_mix_of_our_scripts_gives_one_event_a_wait(site, scripts):
    site.replies["/auto.mjs"] = Reply((PACKAGE / "dist/auto.mjs").read_text())
    tags = {"core": site.tag(), "spa": add_on(site), "auto": site.tag(file=AUTO), "module": ""}
    run(
        site,
        f"""
        if ({int("module" in scripts)}) (await import("/auto.mjs")).init({{app: "mail"}});
        await firstPaint();
        for (const path of ["/a", "/b"]) await click(link, () => {{ go(path); return draw(path); }});
        """,
        head="".join(tags[name] for name in scripts.split()),
    )
    assert sorted(outcomes(site)) == [("/", "ok"), ("/a", "ok"), ("/b", "ok")]


def test_an_invalid_ignore_is_said_in_the_console_and_measuring_goes_on(site):
    said = run(
        site,
        "await click(link, () => { go('/a'); return draw('A'); }); return said;",
        before="const said = []; console.error = (line) => said.push(line);",
        head=site.tag(file=AUTO, load="off", ignore="*.example.com"),
    )
    assert (said, outcomes(site)) == (["rumline: invalid data-ignore"], [("/a", "ok")])


@pytest.mark.parametrize("wait", ["fetch('/slow')", "sleep(200)"])
def test_a_key_that_is_pressed_while_a_router_loads_does_not_move_the_start(site, wait):
    bounds = run_auto(
        site,
        f"""return click(link, async () => {{
            const loading = {wait};
            await sleep(100); dispatchEvent(new KeyboardEvent("keydown", {{key: "j"}}));
            await loading; go(link.href);
            return draw("Message");
        }});""",
    )
    assert_total(site.event("/message/:id"), bounds)
    assert len(site.events) == 1


def test_an_input_for_which_the_app_starts_a_transition_counts_once(site):
    run_auto(
        site,
        """await click(link, async () => {
            const t = rumline.start("open"); go("/a"); await fetch("/quick"); t.end(); await draw("A");
        });""",
    )
    assert kinds(site) == [("transition", "open", "ok")]


def test_interactions_can_be_turned_off(site):
    script = """
        await click(main, async () => { await fetch("/quick"); await draw("Saved"); });
        await click(link, () => { go("/a"); return draw("A"); });
    """
    run_auto(site, script, interactions="off")
    assert kinds(site) == [("transition", "/a", "ok")]


def test_an_interaction_during_another_wait_is_counted_as_unmeasured(site):
    run_auto(
        site,
        """
        const button = document.body.appendChild(document.createElement("button"));
        await click(link, async () => {
            go("/a");
            const answer = fetch("/slow");
            await click(button, () => void fetch("/quick"));
            await answer; await draw("A");
        });""",
    )
    assert kinds(site) == [("transition", "/a", "ok")]
    assert [body["unmeasured"] for body in site.accepted if "unmeasured" in body] == [{"interaction": 1}]


def test_operations_on_one_address_are_two_targets_and_parallel_ones_save_less(site):
    site.replies["/graphql"] = Reply("{}", delay_s=0.4)
    run_auto(
        site,
        """
        const post = (query) => fetch("/graphql", {method: "POST", body: JSON.stringify({query})});
        await click(main, async () => {
            await (await post("query Viewer {a}")).text();
            await Promise.all([post("query Orders {b}"), fetch("/slow")]);
            await draw("A");
        });
        """,
    )
    found = targets(site.events[0])
    viewer, orders = found["/graphql:Viewer"], found["/graphql:Orders"]
    assert 0 < viewer["saves_ms"] <= viewer["ms"]
    assert 0 < orders["saves_ms"] < orders["ms"] - 190


def test_the_pages_own_work_behind_our_wrappers_is_not_put_down_to_us(site):
    run_auto(
        site,
        f"""await click(link, async () => {{
            go("/a"); await fetch("/quick"); block(300);
            await draw({LONG}); await sleep(300);
        }});""",
    )
    assert "rumline" not in str(site.event("/a")["attribution"])


SECRETS = ("lovelace", "hunter2", "7348213", "grace", "example.com", "salary")
REQUEST = "POST /graphql:Save"
CONTROLS = {
    '<button data-rumline-name="checkout" id="buy">Ada Lovelace</button>': "checkout",
    '<button id="save-draft" aria-label="Ada Lovelace" title="hunter2">Store</button>': "#save-draft",
    '<input name="q" id="field-7348213" value="hunter2" placeholder="Grace">': "[name=q]",
    '<button id="user-ada-lovelace">Edit</button> Ada Lovelace': REQUEST,
    '<button id="ada@example.com" name="GraceHopper" data-testid="row-7348213"></button>': REQUEST,
    '<ul><li><button id="salary">Open</button></ul>': REQUEST,
}


def test_an_interaction_is_named_by_its_control_and_nothing_personal_leaves_the_page(site):
    site.replies["/graphql"] = Reply("{}", delay_s=0.1)
    variables = {"password": "hunter2", "operationName": "Lovelace", "query": "query Grace {a}"}
    body = json.dumps({"variables": variables, "operationName": "Save", "query": "mutation Save {a}"})
    run_auto(
        site,
        f"""
        const place = document.body.appendChild(document.createElement("div"));
        for (const html of {json.dumps(list(CONTROLS))}) {{
            place.innerHTML = html; await frames();
            await click(place.querySelector("button,input"), async () => {{
                await fetch("/graphql?user=ada@example.com", {{method: "POST", body: {json.dumps(body)}}});
                await draw("Ada Lovelace earns " + clock());
            }});
            await moveOn();
        }}
        dispatchEvent(new Event("pagehide"));
        """,
        vitals="auto",
    )
    assert [event["name"] for event in site.events] == [f"/ > {name}" for name in CONTROLS.values()]
    sent = json.dumps(site.accepted).lower()
    assert site.vitals
    assert [secret for secret in SECRETS if secret in sent] == []
