"""The views of vitals, releases and status, and what each says when it has nothing."""

import pytest
from playwright.sync_api import expect

from rumline_core.clock import HOUR_MS
from rumline_core.model.events import Target
from testkit.store import event, put, record
from tests.aggregator.page.browsing import NOW_MS, column, vitals

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def shop(store):
    hero = [Target("element", "main>img.hero")]
    load = event(900, "/", kind="load", network={"server": 6000}, render=900)
    put(
        store,
        *(vitals("shop", f"/good-{number}", 150, "desktop", LCP=1000, CLS=0.01) for number in range(13)),
        *(vitals("shop", f"/good-{number}", 30, "desktop", LCP=3000) for number in range(13)),
        vitals("shop", "/poor", 20, "mobile", hero, {"ttfb": 500, "load_delay": 4000}, LCP=6000),
        record([load] * 150, NOW_MS - 2 * HOUR_MS, app="shop", release="1.0"),
        record([load] * 150 + [event(5000, "/new")] * 600, NOW_MS - HOUR_MS, app="shop", release="1.1"),
        record([load, event(50, "/pay", outcome="error")], NOW_MS, app="shop", release="dev"),
    )


def test_a_small_poor_page_comes_first_with_what_to_fix_and_each_device_has_a_verdict(page):
    page.goto("/vitals")
    assert column(page, "by-name")[0] == "/poor"
    assert page.locator("#verdicts .figure").all_inner_texts() == ["Failed", "Passed"]
    for words in ("/poor", "main>img.hero", "load delay, 4,000", "preload"):
        expect(page.locator("#fixes")).to_contain_text(words)
    page.goto("/vitals?name=/good-1")
    assert page.locator("#verdicts .figure").all_inner_texts() == ["No verdict", "Passed"]


def test_the_whole_wait_stands_beside_the_score(page):
    page.goto("/?kind=load")
    expect(page.locator(".score")).to_contain_text("1.00 [2]")
    expect(page.locator("#whole-wait")).to_contain_text("0.50 [2]")


def test_releases_open_on_the_last_real_one_and_show_its_new_page(page):
    page.goto("/releases")
    assert [page.input_value(f"[name={side}]") for side in ("base", "head")] == ["1.0", "1.1"]
    assert [column(page, "new", place) for place in range(3)] == [["/new"], ["600"], ["5,000\xa0ms"]]
    page.goto("/releases?head=1.0")
    expect(page.get_by_role("alert")).to_contain_text("is the oldest release")


@pytest.mark.parametrize("path", ["/", "/vitals"])
def test_a_filter_that_matches_nothing_is_given_as_the_reason(page, path):
    page.goto(f"{path}?country=FR")
    expect(page.locator("#nothing h2")).to_contain_text("match these filters")
    page.click("#nothing a")
    expect(page.locator("#headline")).to_be_visible()


def test_status_gives_the_share_of_route_changes_that_went_unmeasured(page, health):
    health.update(waits_measured={"transition": 75}, waits_unmeasured={"transition": 25})
    page.goto("/status")
    expect(page.locator("#route-changes")).to_contain_text("25.0% were unmeasured: 25 of 100")


def test_status_after_a_restart_does_not_say_that_no_beacon_ever_came(page, health):
    health.update(beacons_received=0, dropped={}, started_ms=NOW_MS - 30_000)
    page.goto("/status")
    expect(page.locator("#drops")).to_contain_text(
        "No beacon has arrived since the collectors started, 30 s ago"
    )


@pytest.mark.parametrize("path", ["/slow", "/status"])
def test_trouble_of_rumlines_own_shows_on_every_view(page, health, path):
    health.update(disk_full=True)
    page.goto(path)
    expect(page.get_by_role("alert")).to_contain_text("The disk is full")


def test_events_under_the_slow_limit_and_failed_ones_can_be_opened_too(page):
    page.goto("/slow?kind=load")
    assert column(page, "events", 2)[0] == "900\xa0ms\n+ 6,000\xa0ms network"
    page.click("#events tbody th a >> nth=0")
    expect(page.locator("#network")).to_contain_text("server 6,000")
    page.goto("/slow?show=failed")
    assert column(page, "events") == ["/pay error"]
