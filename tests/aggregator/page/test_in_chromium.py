"""The frame, the overview and its charts."""

import socket
from urllib.parse import urlencode

import httpx
import pytest
from playwright.sync_api import expect

from rumline_aggregator.context import Context
from rumline_aggregator.page.routes import VIEWS
from rumline_core.clock import DAY_MS, HOUR_MS, parse_time_ms
from rumline_core.settings import Settings
from rumline_core.store import Store
from testkit.admin import serving_admin
from testkit.store import event, put, record
from tests.aggregator.page.browsing import HEALTH, NOW_MS, column, overflows, plotted, query, watched_page

MARKUP = "<img src=x onerror=alert(1)></script><b>\"'&amp;{{7*7}}"
TAG = "<b>&lt;</b>"  # short enough for a chart's label
ONE_NAME = "app=mail&kind=transition&name=open"


@pytest.fixture(scope="module")
def welcome(tab, url, store):
    """Fills the store. Gives what the page showed before that, and leaves it to notice the events."""
    page, problems = tab
    page.goto("/")
    shown = page.inner_text("main")

    def release(template_ms):
        load = event(900, "/inbox", kind="load", network={"dns": 20, "server": 180}, modules=900)
        return [*[event(100 + template_ms, request=100, template=template_ms)] * 100, *[load] * 50]

    put(
        store,
        record(release(100), NOW_MS - 5 * HOUR_MS, release="1.0"),
        record([*release(500), event(9000, request=8500, template=500)], NOW_MS, release="1.1"),
        record(release(500), NOW_MS, release="1.1", device="mobile"),
        record([event(100)], NOW_MS - 3 * DAY_MS, app="quiet"),
        *(
            record([event(ms, MARKUP, **{TAG: ms - 9, MARKUP: 9})] * 100, at_ms, app=MARKUP, release=name)
            for name, ms, at_ms in ((MARKUP, 100, NOW_MS - 9 * HOUR_MS), (TAG, 3000, NOW_MS))
        ),
    )
    expect(page.locator("#apps")).to_be_visible()
    assert problems == []
    return shown


pytestmark = [pytest.mark.usefixtures("welcome"), pytest.mark.slow]


def test_with_no_data_it_shows_the_tag_and_what_was_dropped(welcome):
    for script in ("rumline-auto.js", "rumline.js"):
        assert f'<script async src="https://rum.example.com/{script}" data-app="my-app"' in welcome
    assert "bot\t1,234\tA crawler or headless browser" in welcome


def test_from_the_worst_app_to_its_figures(page):
    page.goto("/")
    assert column(page, "apps") == [MARKUP, "mail"]
    page.get_by_role("link", name="mail", exact=True).click()
    # 250 satisfied, 200 tolerating and 1 frustrated.
    expect(page.locator(".score")).to_have_text("APDEX 0.78 Fair, target 0.9")
    assert plotted(page, "apdex") == {"APDEX": [1, 0.66]}
    assert page.locator("#apdex .annotation-text").all_text_contents() == ["target 0.9", "1.1", "1.0"]
    assert plotted(page, "percentiles")["p50"] == [200, 600]
    assert plotted(page, "bands")["100–300 ms"] == [pytest.approx(2 / 3), 0]
    assert column(page, "names") == ["open", "/inbox load"]
    assert column(page, "names", 1) == ["0.66 [0.5]", "1.00 [2]"]
    assert column(page, "device") == ["mobile", "desktop"]
    expect(page.locator("#network")).to_contain_text("200 ms network + 900 ms front end")
    assert page.get_attribute("#names a >> nth=0", "href") == f"./?{ONE_NAME}"


def test_one_name_has_its_stages_over_time(page):
    page.goto(f"/?{ONE_NAME}")
    assert plotted(page, "stage-trend")["template"] == [100, 500]


def test_from_a_slow_event_to_the_release_and_its_stage(page):
    page.goto(f"/slow?{ONE_NAME}")
    expect(page.locator("#events")).to_contain_text("request 8,500 ms, usually 100 ms")
    page.click(".tabs >> text=Releases")
    expect(page.locator("#verdict .figure")).to_have_text("Fail")
    # The event of 9 s is scaled down to 3 x 600 ms, so the head's mean is (100 x 500 + 100) / 101.
    expect(page.locator("#culprits")).to_have_text("open: stage template, +396 ms on average")
    page.fill("[name=tolerance]", "300%")
    page.click("button:text('Compare')")
    expect(page.locator("#verdict .figure")).to_have_text("Pass")


def test_the_range_is_kept_in_the_address(page):
    page.goto("/?app=mail&window=6h&device=desktop")
    page.wait_for_selector("#bands .main-svg")
    box = page.locator("#apdex .nsewdrag").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 12, box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 50, steps=3)
    page.mouse.up()
    page.wait_for_url("**from=**")
    dragged = query(page)
    edges_ms = [parse_time_ms(dragged[edge], edge) for edge in ("from", "to")]
    assert [(NOW_MS - ms) / HOUR_MS for ms in edges_ms] == pytest.approx([5.5, 3], abs=0.05)
    expect(page.locator(".score")).to_contain_text("1.00")

    page.click(".tabs >> text=Slow events")
    page.click("summary:text('Custom')")
    page.click("button:text('Show')")
    page.wait_for_load_state()
    assert [parse_time_ms(query(page)[edge], edge) for edge in ("from", "to")] == edges_ms
    page.click(".range >> text=7d")
    assert query(page) == {"app": "mail", "window": "7d", "device": "desktop"}


@pytest.mark.parametrize("view", [view for view in VIEWS if not view.parent], ids=lambda view: view.title)
def test_markup_stays_text_and_a_phone_needs_no_sideways_scrolling(page, view):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.goto(f"/{view.path}?{urlencode({'app': MARKUP})}").ok
    if view.path == "":
        page.wait_for_selector("#bands .main-svg")
        assert TAG in page.locator("#stage-trend .legendtext").all_text_contents()
        assert TAG in page.locator("#apdex .annotation-text").all_text_contents()
        page.locator("#stage-trend .nsewdrag").scroll_into_view_if_needed()
        box = page.locator("#stage-trend .nsewdrag").bounding_box()
        page.mouse.move(box["x"] + box["width"] - 2, box["y"] + 50)
        expect(page.locator("#stage-trend .hoverlayer")).to_contain_text(TAG)
    assert MARKUP in page.inner_text("main")
    assert page.locator("main img").count() == 0
    assert not overflows(page)
    page.evaluate("scrollTo(0, 0)")
    for link in page.locator(".tabs a").all():
        expect(link).to_be_in_viewport(ratio=1)
    hidden = "cells => cells.filter(cell => cell.textContent.trim() && !cell.offsetHeight).length"
    assert page.locator("tbody tr:not(.more) td").evaluate_all(hidden) == 0


def test_charts_follow_dark_mode(page):
    page.goto("/?app=mail")
    line = page.locator("#apdex .js-line").first
    expect(line).to_have_css("stroke", "rgb(47, 98, 217)")
    page.emulate_media(color_scheme="dark")
    expect(line).to_have_css("stroke", "rgb(123, 162, 255)")
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 19, 26)")


def test_an_empty_range_leads_to_the_latest_events(page, url):
    page.goto("/?app=quiet")
    expect(page.locator("#nothing")).to_contain_text("No events in this range")
    link = page.get_attribute("#nothing a", "href")
    assert "1.00 [0.5]*" in httpx.get(f"{url}/{link}", trust_env=False, timeout=60).text
    page.goto("/?app=new%22one")
    expect(page.locator("#tag")).to_contain_text('data-app="new&quot;one"')


@pytest.mark.parametrize("question", ["window=soon", "nmae=x", "kind=<b>", "from=2&to=1"])
def test_a_bad_address_is_explained(url, question):
    answer = httpx.get(f"{url}/?app=mail&{question}", trust_env=False, timeout=60)
    assert answer.status_code == 400
    assert "This address cannot be shown" in answer.text
    assert "<b>" not in answer.text
    assert "unsafe" not in answer.headers["content-security-policy"]


def test_with_the_store_away_it_says_so_and_shows_no_figure(chromium):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings = Settings(clickhouse=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with (
            Store(settings) as store,
            serving_admin(Context(settings, store, local_health=lambda: HEALTH)) as url,
            watched_page(chromium, url) as (page, problems),
        ):
            assert page.goto("/?app=mail").status == 503
            expect(page.get_by_role("alert")).to_contain_text("No figures can be read")
            page.click("main >> text=status")
            expect(page.locator("#store h2")).to_have_text("Store away")
            assert column(page, "drops") == ["bot"]
    assert [problem for problem in problems if "503" not in problem] == []


@pytest.mark.parametrize("mistake", ["from=2026-03-02&to=2026-03-01", "os=phone", "nmae=x"])
def test_a_mistake_in_the_address_costs_no_other_part_of_it(url, mistake):
    answer = httpx.get(f"{url}/?app=mail&device=mobile&{mistake}", trust_env=False, timeout=60)
    assert answer.status_code == 400
    assert '<a href="./?app=mail&amp;device=mobile">Go on without it</a>' in answer.text


def test_the_app_and_filters_survive_a_tracking_parameter_and_every_tab(page):
    kept = {"app": "mail", "device": "mobile", "kind": "load", "release": "1.1", "tag.plan": "unknown"}
    assert page.goto(f"/?utm_source=chat&{urlencode(kept)}").ok
    for title in ("Status", "Releases", "CI", "Web vitals", "Overview"):
        page.click(f"nav >> text='{title}'")
        assert query(page) == kept
    expect(page.locator("#headline")).to_contain_text("Events50")


def test_escape_closes_the_range_menu(page):
    page.goto("/slow?app=mail")
    page.click("summary:text('Custom')")
    expect(page.locator(".range .sheet")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".range .sheet")).to_be_hidden()


def test_a_chart_label_covers_the_lines_behind_it(page):
    page.goto("/?app=mail")
    expect(page.locator("#apdex .annotation rect.bg").first).to_have_css("fill-opacity", "1")


def test_a_levels_label_lies_beside_the_data(page):
    page.goto("/?app=mail")
    area, label = (
        page.locator(f"#apdex {part}").first.bounding_box() for part in (".nsewdrag", ".annotation")
    )
    assert label["x"] >= area["x"] + area["width"] - 1
