"""The views of incidents and of budgets."""

import pytest
from playwright.sync_api import expect

from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from testkit.admin import serving_admin
from testkit.on_call import Team
from testkit.store import event, put, record
from testkit.webhook import running_webhook
from tests.aggregator.page.browsing import NOW_MS, column, overflows, plotted, watched_page
from tests.aggregator.page.markup import Site

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x>"
ONSET_MS = NOW_MS - 20 * MINUTE_MS
BUDGETS = [
    {"max": 5000},
    {"filter": {"os": "ios"}, "max": 500, "window": "15m"},
    {"filter": {"name": HOSTILE}, "metric": "LCP", "max": 2500},
]


@pytest.fixture(scope="module")
def team(store):
    """On iOS in Brazil, waits go from 300 to 900 ms. Everyone else's stay at 200."""
    records = []
    for number, at_ms in enumerate(range(NOW_MS - HOUR_MS, NOW_MS, 10_000)):
        hit = number % 2
        total_ms = (900 if at_ms >= ONSET_MS else 300) if hit else 200
        labels = {"os": "ios", "country": "BR"} if hit else {"os": "android", "country": "BR"}
        records.append(record([event(total_ms, "/cart")], at_ms, app="shop", visit=str(number), **labels))
    put(store, *records, record([event(100)], NOW_MS, app="blog"))
    with running_webhook() as webhook:
        settings = {"admin_token": "secret", "notify": [webhook.url], "apps": {"shop": {"budgets": BUDGETS}}}
        team = Team(store, "shop", NOW_MS - 3 * DAY_MS, **settings)
        for how in ("recovered", "lasting"):
            incident = team.opens(where={"name": HOSTILE})
            team.now_ms += HOUR_MS
            team.ends(incident, how)
        team.now_ms = ONSET_MS
        team.opens(app="blog", measure="errors", base=0.01, head=0.3)
        team.latest = team.opens()
        team.waits(20 * MINUTE_MS)
        yield team


@pytest.fixture(scope="module")
def tab(chromium, team):
    credentials = {"username": "ada", "password": "secret"}
    with (
        serving_admin(team.context) as url,
        watched_page(chromium, url, http_credentials=credentials) as watched,
    ):
        yield watched


def test_open_incidents_come_first_and_then_the_history_for_one_app_or_all(page):
    page.goto("/incidents")
    assert [page.locator(f"#{card} .finding").count() for card in ("open", "history")] == [2, 2]
    assert page.locator("#history .badge").all_inner_texts() == ["not recovered", "recovered"]
    expect(page.locator("#history")).to_contain_text(HOSTILE)
    page.click("text=Choose an app")
    page.click(".menu[open] >> text=blog")
    expect(page.locator("h1")).to_have_text("blog")
    assert [page.locator(f"#{card} .finding").count() for card in ("open", "history")] == [1, 0]
    page.goto("/incidents?app=shop&os=android")
    expect(page.locator("#open h2")).to_have_text("No incident is open")


def test_the_overview_tells_of_an_incident_as_the_incidents_view_does(team):
    with serving_admin(team.context) as url, Site(url) as site:
        site.auth = "ada", "secret"
        overview = site.view("/", app="shop", window="7d")
    assert overview.texts("resolved", "/p/span") == ["not recovered", "recovered"]
    assert "resolved" not in overview.text("resolved").lower()
    # The only times are those that the browser turns into the reader's.
    assert "pages are 3.0 times as slow." in overview.text("incidents")
    assert "It has hit 57 visitors." in overview.text("incidents")


def test_budgets_share_the_tab_of_incidents_and_a_range_is_not_ignored_in_silence(page):
    page.goto("/incidents?app=shop&window=6h")
    assert page.locator(".tabs:not(.itself) a").count() == 6
    page.click("main >> text=Budgets")
    expect(page.locator(".tabs [aria-current]")).to_have_text("Incidents")
    page.click(".chip:has-text('The time range does not apply here')")
    assert page.url.endswith("/budgets?app=shop")


def test_an_incident_has_its_chart_timeline_events_and_messages(page, team):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(f"/?app=shop&incident={team.latest}")
    page.click("#incident >> text=Timeline")
    lines = plotted(page, "hit")
    assert {round(value) for value in lines["Everyone else"]} == {200}
    assert (lines["First hit"][0], lines["First hit"][-1]) == (300, 900)
    expect(page.locator("#timeline")).to_contain_text("opened On iOS in Brazil, pages are 3.0 times as slow.")
    assert set(column(page, "events", 2)) == {"900\xa0ms"}
    expect(page.locator("#messages li")).to_contain_text("sent notify URL 1 (webhook)")
    assert not overflows(page)
    page.goto("/incident?incident=gone")
    expect(page.locator("[role=alert]")).to_contain_text("not stored")


def test_acknowledging_and_muting_from_the_page(page, team):
    page.goto("/incidents?app=shop")
    page.click("text=Acknowledge")
    expect(page.locator("#incident")).to_contain_text("Acknowledged by ada")
    page.click("text=Mute this audience")
    page.fill(".menu[open] [name=reason]", HOSTILE)
    page.click(".menu[open] button")
    assert (column(page, "mutes"), column(page, "mutes", 3)) == (["shop, country BR, os ios"], [HOSTILE])
    assert page.locator("#open .badge").all_inner_texts() == ["open", "acknowledged", "muted"]
    page.click("#mutes >> text=Lift the mute")
    expect(page.locator("#mutes h2")).to_have_text("Nothing is muted")


def test_budgets_show_the_broken_first(page):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto("/budgets?app=shop")
    assert column(page, "budgets", 1) == ["broken", "unknown", "met"]
    assert column(page, "budgets", 2) == ["900 ms", "–", "300 ms"]
    assert (page.locator("main img").count(), overflows(page)) == (0, False)
    page.click("text=os=ios")
    expect(page.locator(".chip")).to_contain_text("ios")
    page.goto("/budgets?app=blog")
    expect(page.locator("#budgets pre")).to_contain_text('[[apps."blog".budgets]]')


@pytest.mark.parametrize(("measure", "stage"), [("time", "template"), ("network", "dns")])
def test_an_incidents_events_show_its_stage_although_others_are_longer(store, measure, stage):
    team = Team(store, f"{measure}-app", NOW_MS - 2 * DAY_MS)
    incident = team.opens(measure=measure, stage=stage, where={}, target=None)

    def load(request_ms=100, template_ms=50, dns_ms=10, outcome="ok"):
        stages = {"request": request_ms, "template": template_ms}
        return event(sum(stages.values()), kind="load", outcome=outcome, network={"dns": dns_ms}, **stages)

    hit = load(template_ms=700) if measure == "time" else load(dns_ms=700)
    unrelated = [load(request_ms=5000), load(30_000, 900, 900, "timeout")]
    put(store, record([load()] * 30 + [hit] * 10 + unrelated * 10, team.now_ms + 1000, app=team.app))
    team.now_ms += HOUR_MS
    team.ends(incident)
    with serving_admin(team.context) as url, Site(url) as site:
        rows = site.view("/incident", incident=incident).rows("events")
    assert [row[3].split()[0] for row in rows] == [stage] * 10
