"""The site's own dimensions, and the id of a page view."""

from testkit.snippet.site import PACKAGE, one_browser


def tags_by_name(site):
    return {event["name"]: body.get("tags") for body in site.accepted for event in body["events"]}


def test_a_new_tag_reaches_what_is_unsent_and_a_changed_one_only_what_follows(site):
    site.run(
        """
        await frames();
        reportOne("first"); rumline.tag("seats", 0); rumline.tag("trial", false); rumline.tag("plan", "a b");
        rumline.tag("plan", "pro"); reportOne("second");
        rumline.tag("plan", null); rumline.tag("unknown", undefined); reportOne("third");
        """,
        data={"load": "off", "tags": "plan=a+b&amp;city=K%C3%B6ln"},
    )
    others = {"city": "Köln", "seats": "0", "trial": "false"}
    assert tags_by_name(site) == {
        "first": others | {"plan": "a b"},
        "second": others | {"plan": "pro"},
        "third": others,
    }


@one_browser
def test_a_tag_and_a_trace_pass_through_the_inline_queue(site):
    site.run(
        f"""
        rumline.tag("plan", "pro"); rumline.load.trace("4f1c2a9be07d43c58a6d0b7e5c913f20");
        await firstPaint();
        await addTag("{site.collector_url}", {{app: "mail", tags: "plan=free&checkout=b"}});
        """,
        before=(PACKAGE / "dist/queue.js").read_text(),
        head="",
    )
    assert tags_by_name(site) == {"/": {"plan": "pro", "checkout": "b"}}
    assert site.event("/")["trace"] == "4f1c2a9be07d43c58a6d0b7e5c913f20"


@one_browser
def test_no_tag_value_costs_the_beacon(site):
    site.run(
        """
        rumline.tag("long", "x".repeat(70000)); rumline.tag("cut", "x".repeat(98) + "\\u{1f600}");
        rumline.tag("big", 1n); rumline.tag("symbol", Symbol()); rumline.tag("bare", Object.create(null));
        reportOne("a");
        """
    )
    assert tags_by_name(site) == {"a": {"long": "x" * 99, "cut": "x" * 98 + "\ufffd", "big": "1"}}


def test_a_visit_is_one_page_view(site):
    site.page("/away", "reportOne('away'); await rumline.flush(); history.back(); await once('never');")
    site.run("""
        await frames(); reportOne("a"); await rumline.flush();
        history.pushState(null, "", "/next"); reportOne("b");
        await cacheable();
        location = "/away";
        await once("pageshow"); await frames(); reportOne("restored");
    """)
    site.event("restored")
    visits = {event["name"]: body["visit"] for body in site.accepted for event in body["events"]}
    assert visits["a"] == visits["b"]
    assert len(set(visits.values())) == 3
    assert all(0 < len(visit) <= 64 for visit in visits.values())
