"""From what is wrong to the event, its request and its trace."""

import random
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from rumline_aggregator.analysis.findings import Finding
from rumline_aggregator.analysis.traffic import Target as FoundTarget
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_aggregator.context import Context
from rumline_aggregator.incidents.model import Incident
from rumline_aggregator.incidents.storage import write_incident
from rumline_core.clock import HOUR_MS, MINUTE_MS, format_time, parse_time_ms
from rumline_core.model.events import Target
from rumline_core.settings import Limits, Settings
from testkit.admin import serving_admin
from testkit.store import event, put, record
from tests.aggregator.page.browsing import NOW_MS, column, overflows, query, watched_page

pytestmark = pytest.mark.slow

TRACE = "4f1c2a9be07d43c58a6d0b7e5c913f20"
CART = "api.example.com/<img src=x>/cart"
RELEASED_MS = NOW_MS - 3 * HOUR_MS
ONSET_MS = NOW_MS - 20 * MINUTE_MS


def visit(dice, number, at_ms):
    """Release 2 slows `open`, which stays the best name. Later, /cart gets slow on iOS for those who pay."""
    system, plan = ("ios", "android")[number % 2], ("pro", "free")[number // 2 % 2]
    template_ms = dice.randint(90, 110) * (3 if at_ms > RELEASED_MS else 1)
    request_ms = dice.randint(550, 650) + (3000 + number) * (
        (system, plan) == ("ios", "pro") and at_ms > ONSET_MS
    )
    targets = [
        Target("request", CART, request_ms, "request"),
        Target("script", "ads.example.net/a.js", 80, "dom", True),
    ]
    events = [
        event(template_ms + 20, "open", request=20, template=template_ms),
        event(request_ms + 100, "/cart", trace=TRACE, attribution=targets, request=request_ms, dom=100),
    ]
    # The ids decide which events are in a sample.
    events = [one._replace(id=f"{number}{one.name}") for one in events]
    release = "2" if at_ms > RELEASED_MS else "1"
    return record(
        events, at_ms, app="shop", release=release, os=system, tags={"plan": plan}, visit=str(number)
    )


@pytest.fixture(scope="module", autouse=True)
def shop(store):
    dice = random.Random(0)
    put(store, *(visit(dice, number, NOW_MS - 10_000 * number) for number in range(6 * 360)))
    where = {"os": "ios", "tag.plan": "pro"}
    finding = Finding("time", where, "request", FoundTarget("request", CART), 2, 1.6, 2.5, 60, 30, 400, 1200)
    write_incident(
        store,
        Incident.of("abc", "shop", [finding], TimeRange(ONSET_MS - HOUR_MS, ONSET_MS), ONSET_MS, NOW_MS),
    )


def test_the_overview_opens_on_incidents_then_on_the_names_that_got_worse(page):
    page.goto("/")
    assert page.locator("main > section").evaluate_all("cards => cards.map(card => card.id)")[:3] == [
        "incidents",
        "worsening",
        "headline",
    ]
    expect(page.locator("#incidents")).to_contain_text(CART)
    expect(page.locator("#slower-names")).to_contain_text("open +1")
    assert [name.split()[0] for name in column(page, "names")] == ["open", "/cart"]
    assert column(page, "names", 1)[0].startswith("1.00")


def test_three_clicks_lead_from_an_incidents_link_to_a_trace(page):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto("/?app=shop&incident=abc")
    assert page.locator(".chip").all_inner_texts() == ["os ios ×", "tag.plan pro ×"]
    page.click("#incident >> text=Their slow events")
    page.click("#events tbody th a >> nth=0")

    assert page.get_attribute("#trace a", "href") == f"https://tempo.example.com/trace/{TRACE}"
    assert column(page, "stages") == ["request", "dom"]
    assert (column(page, "stages", 1)[1], column(page, "stages", 2)[1]) == ("100\xa0ms", "100\xa0ms")
    request, dom = (bar.bounding_box() for bar in page.locator("#stages .bars rect[fill]").all())
    assert dom["x"] == pytest.approx(request["x"] + request["width"], abs=2)
    assert column(page, "targets") == [f"{CART} request", "ads.example.net/a.js script third party"]
    assert all(fact in page.inner_text("#event") for fact in ("ios", "plan", "pro", "usually 6"))
    assert (page.locator("main img").count(), overflows(page)) == (0, False)


def test_a_chosen_range_says_what_got_worse_in_it_or_that_nothing_did(page):
    page.goto(f"/?from={ONSET_MS}&to={NOW_MS}")
    finding = page.locator("#worsening .finding").first
    for words in ("iOS", "pro", "request", CART):
        expect(finding).to_contain_text(words)
    page.goto(f"/?from={NOW_MS - 2 * HOUR_MS}&to={NOW_MS - HOUR_MS}")
    expect(page.locator("#worsening h2")).to_contain_text("Nothing clearly got worse")
    page.goto(f"/?from={NOW_MS - 7 * HOUR_MS}&to={NOW_MS - 5 * HOUR_MS}")
    expect(page.locator("#worsening h2")).to_contain_text("is not known")


def test_clicked_values_combine_as_filters_and_each_can_be_removed(page):
    page.goto("/?window=15m")
    page.click("#os >> text=ios")
    page.click("[id='tag.plan'] >> text=pro")
    assert query(page) == {"app": "shop", "window": "15m", "os": "ios", "tag.plan": "pro"}
    assert column(page, "names", 1) == ["0.00 [0.5]*", "1.00 [0.5]*"]
    page.goto("/slow?os=ios&os=android")
    page.click(".chip >> text=android")
    assert urlsplit(page.url).query == "app=shop&os=ios"


def test_slow_events_sort_and_page(page):
    def totals_ms():
        return [int(total.removesuffix("\xa0ms").replace(",", "")) for total in column(page, "events", 2)]

    page.goto("/slow")
    page.click("text=Slowest first")
    first = totals_ms()
    page.click("[rel=next]")
    rest = totals_ms()
    assert (len(first), len(rest)) == (25, 5)
    assert first + rest == sorted(first + rest, reverse=True)
    expect(page.locator("[rel=next]")).to_have_count(0)


def test_a_stage_opens_to_its_targets_and_keeps_its_colour(page):
    def colour(selector):
        return page.locator(selector, has_text="dom").first.locator(".swatch rect").get_attribute("fill")

    page.goto("/")
    colours = {colour("#stages .legend li")}
    page.goto("/?name=/cart&window=15m")
    page.wait_for_selector("#stage-trend .main-svg")
    colours.add(page.eval_on_selector("#stage-trend .chart", "chart => chart.data[1].marker.color"))
    page.click("#stages >> text='dom'")
    assert column(page, "targets") == ["ads.example.net/a.js script third party"]
    assert colours == {colour("#targets h2")}
    page.click("text=Show all stages")
    assert column(page, "targets")[0] == f"{CART} request"


def test_a_sampled_answer_says_so_and_gives_intervals(chromium, store):
    settings = Settings(limits=Limits(exact_events=50, sample_above_millions=0.0001))
    with (
        serving_admin(Context(settings, store, lambda: NOW_MS)) as url,
        watched_page(chromium, url) as (page, _),
    ):
        page.goto("/?tag.plan=free")
        for card in (".score", "#names h2", "#os h2", "#apdex h2"):
            expect(page.locator(card)).to_contain_text("sampled")
        expect(page.locator(".score .interval")).to_contain_text(" to ")
        assert column(page, "names", 2)[0].startswith("≈")


def test_the_overview_leaves_out_an_incident_that_its_filter_excludes(site):
    assert "1 open incident" in site.view("/", os="ios").text("wrong")
    elsewhere = site.view("/", os="android")
    assert (elsewhere.all("incidents"), "No incident is open" in elsewhere.text("wrong")) == ([], True)


def test_a_finger_drags_a_range_and_an_incidents_filters_stay(chromium, url):
    with watched_page(chromium, url, has_touch=True, is_mobile=True) as (page, problems):
        page.goto("/?app=shop&incident=abc")
        area = page.locator("#apdex .nsewdrag")
        area.scroll_into_view_if_needed()
        box, finger = area.bounding_box(), page.context.new_cdp_session(page)
        for touch, share in (("touchStart", 0.25), ("touchMove", 0.5), ("touchMove", 0.75)):
            point = {"x": box["x"] + share * box["width"], "y": box["y"] + 50}
            finger.send("Input.dispatchTouchEvent", {"type": touch, "touchPoints": [point]})
        finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        page.wait_for_url("**from=**")
        dragged = query(page)
    minutes_ago = [(NOW_MS - parse_time_ms(dragged.pop(edge), edge)) / MINUTE_MS for edge in ("from", "to")]
    assert minutes_ago == pytest.approx([60, 20], abs=1)
    assert (dragged, problems) == ({"app": "shop", "os": "ios", "tag.plan": "pro"}, [])


def test_times_are_the_readers_and_the_present_refreshes_itself(chromium, url, store):
    with watched_page(chromium, url) as (page, problems):
        page.clock.install()
        page.goto("/slow?app=shop&name=/late")
        in_tokyo = format_time(NOW_MS + 1 + 9 * HOUR_MS)[:19].replace("T", " ")
        expect(page.locator(".period")).to_contain_text(f"to {in_tokyo} Asia/Tokyo")
        put(store, record([event(9000, "/late")], NOW_MS - 5 * HOUR_MS, app="shop"))
        page.clock.fast_forward(31_000)
        expect(page.locator("#events")).to_contain_text("9,000")
        expect(page.locator(".period")).to_contain_text("Asia/Tokyo")
        page.goto(f"/slow?app=shop&to={NOW_MS}")
        expect(page.locator("main[data-live]")).to_have_count(0)
    assert problems == []
