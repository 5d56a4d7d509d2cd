"""The page and the reports point at the right thing, and say what they leave out."""

import random
from contextlib import contextmanager

import pytest

from rumline_aggregator.context import Context
from rumline_core.ci_results import CiResult, Figure
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from rumline_core.model.events import Target
from rumline_core.settings import Limits, Settings
from rumline_core.store.ci_results import write_result
from testkit.admin import serving_admin
from testkit.in_process import rumline  # noqa: F401
from testkit.store import event, put, record
from tests.aggregator.page.browsing import NOW_MS, vitals
from tests.aggregator.page.markup import Site

pytestmark = pytest.mark.slow


@contextmanager
def site_with(store, **settings):
    with serving_admin(Context(Settings(**settings), store, lambda: NOW_MS)) as url, Site(url) as site:
        yield site


def element(selector):
    return [Target("element", selector)]


def test_advice_comes_from_the_visits_that_are_not_good(store, site, url, app, rumline):  # noqa: F811
    put(
        store,
        vitals(app, "/", 700, "mobile", element("h1"), {"ttfb": 780, "render_delay": 100}, LCP=2400),
        vitals(app, "/", 300, "mobile", element("img.hero"), {"ttfb": 780, "load_delay": 2500}, LCP=4100),
        vitals(app, "/", 700, "mobile", element("#menu"), {"presentation": 180}, INP=190),
        vitals(app, "/", 300, "mobile", element("#buy"), {"processing": 250}, INP=260),
    )
    for advice in (
        site.view("/vitals", app=app).text("fixes"),
        rumline("report", "--url", url, "--app", app).out,
    ):
        advice = " ".join(advice.split())
        assert all(right in advice for right in ("img.hero", "load delay, 2,500 ms", "#buy", "processing"))
        assert not any(wrong in advice for wrong in ("h1", "#menu", "look at the server"))
        assert "from 70.0% to 100%, which is enough to pass" in advice


def test_what_fails_a_device_comes_before_pages_with_one_poor_sample(store, site, app):
    put(
        store,
        vitals(app, "/", 1200, "mobile", INP=100, LCP=1000, CLS=0),
        vitals(app, "/", 800, "mobile", INP=300, LCP=1000, CLS=0),
        vitals(app, "/", 9000, "desktop", INP=50, LCP=1000, CLS=0),
        *(vitals(app, f"/rare-{number}", 1, CLS=0.9) for number in range(13)),
        record([event(100)], NOW_MS, app=app),
    )
    view = site.view("/vitals", app=app)
    assert view.texts("fixes", "div")[0].startswith("/ on phones: INP 300 ms")
    assert "There are 6 more" in view.text("fixes")
    assert "INP on phones falls short most on /" in site.view("/", app=app).text("first-fix")
    answer = site.api("vitals/opportunities", app=app)
    assert [verdict["passed"] for verdict in answer["verdicts"]] == [False, True]
    assert [found["fails_device"] for found in answer["opportunities"]] == [True] + [False] * 13


def test_a_cut_list_keeps_the_worst_says_so_and_any_value_can_be_typed(store, site, app):
    good = [event(100, f"/good-{number}") for number in range(260)]
    put(
        store,
        *(record(good, NOW_MS, app=app, tags={"tenant": f"t{number}"}) for number in range(45)),
        record([event(8800, "/slow")] * 12, NOW_MS, app=app, tags={"tenant": "unlucky"}),
    )
    view = site.view("/", app=app)
    for card, worst in (("names", "/slow"), ("tag.tenant", "unlucky")):
        assert [view.rows(card)[place][0].split()[0] for place in (0, -1)] == [worst, "(other)"]
        assert "the rest are summed as (other)" in view.text(card)
    typed = site.view("/slow", app=app, filter_by="tag.tenant", filter_value=" unlucky ")
    assert "tag.tenant=unlucky" in typed.link(None, "Overview")
    site.view("/slow", 400, app=app, filter_by="tenant", filter_value="unlucky")
    kept = site.api("summary", app=app, by="name", limit=1, keep="worst")["groups"]
    assert [group["key"]["name"] for group in kept] == ["(other)", "/slow"]


def test_an_event_has_one_cause_whatever_the_range(store, site, app):
    put(
        store,
        record([event(1900, request=100, render=1800)] * 5, NOW_MS - 5 * DAY_MS, app=app),
        record([event(3000, request=1200, render=1800)], NOW_MS, app=app),
    )
    for window in ("15m", "7d"):
        listed = site.view("/slow", app=app, window=window)
        opened = site.view(listed.link("events", "open"))
        assert listed.rows("events")[0][3] == opened.text("cause") == "request 1,200 ms, usually 100 ms"
    site.view(opened.link(None, "All apps"))


def test_the_server_can_be_the_cause_and_a_normal_event_has_none(store, site, app):
    def load(scripts_ms, server_ms):
        return event(scripts_ms, "/", kind="load", network={"server": server_ms}, scripts=scripts_ms)

    put(store, record([load(400, 100)] * 5 + [load(405, 9000), load(470, 110)], NOW_MS, app=app))
    longest = site.api("slow", app=app, show="longest")["events"]
    assert [(one["cause"], one["usual_ms"]) for one in longest[:2]] == [("server", 100), (None, None)]
    assert site.api("slow", app=app, network="include")["causes"] == [
        {"name": "/", "stage": "server", "count": 1}
    ]
    assert site.view("/slow", app=app).rows("events")[0][3] == "server network 9,000 ms, usually 100 ms"


def test_events_under_the_slow_limit_are_listed_beside_one_over_it(store, site, app):
    put(store, record([event(1500, "/hit")] * 30 + [event(2500, "/unrelated")], NOW_MS, app=app))
    view = site.view("/slow", app=app)
    assert [{row[0] for row in view.rows(card)} for card in ("events", "longest")] == [
        {"/unrelated"},
        {"/hit"},
    ]


def test_failed_events_are_counted_sorted_and_paged_over_the_whole_range(store, site, app):
    failed = [event(1 + number, outcome="error") for number in range(708)]
    put(store, record(failed, NOW_MS - 3 * DAY_MS, app=app), record([event(5000)], NOW_MS, app=app))
    view = site.view("/slow", app=app, window="7d", show="failed", sort="slowest", page=29)
    assert "708 events failed" in view.text("causes")
    assert [row[2] for row in view.rows("events")] == [f"{ms} ms" for ms in range(8, 0, -1)]
    assert "page=" not in view.link(None, "30d")
    assert site.api("slow", app=app, window="7d", show="failed", limit=1)["count"] == 708


def test_a_sampled_row_of_few_events_is_marked_and_last_and_few_slow_events_are_counted(store, app):
    dice = random.Random(1)
    events = [event(dice.choice([100, 1000]), "/busy", id=f"b{n}") for n in range(12_000)]
    events += [event(1500, f"/page-{n % 12}", id=f"r{n}") for n in range(1800)]
    events += [event(2500, "/busy", id=f"s{n}") for n in range(13)]
    put(store, record(events, NOW_MS, app=app, tags={"plan": "pro"}))
    with site_with(store, limits=Limits(exact_events=0, sample_above_millions=0.001)) as site:
        view = site.view("/", app=app, **{"tag.plan": "pro"})
    sampled = [row for row in view.rows("names") if row[2].startswith("≈")]
    assert [sampled[0][0], "*" in sampled[0][1]] == ["/busy", False]
    assert {"*" in row[1] for row in sampled[1:]} == {True}
    assert "Slow events13over" in view.text("headline")


def test_a_third_party_is_summed_by_host_and_opens_to_its_pages(store, site, app):
    ads = [Target("script", f"ads.example.net/{number}.js", 179, "render", True) for number in range(10)]
    cart = [Target("request", "shop.example/cart", 600, stage) for stage in ("request", "render")]
    events = [event(600, "/news", trace="ab" * 16, attribution=[target]) for target in ads] * 100
    put(store, record(events + [event(1300, "/cart", attribution=cart)] * 100, NOW_MS, app=app))
    view = site.view("/attribution", app=app)
    assert [(row[0], row[2], row[4]) for row in view.rows("targets")] == [
        ("ads.example.net host third party", "1,000", "179 s"),
        ("shop.example/cart request", "100", "120 s"),
    ]
    host = site.view(view.link("targets", "ads.example.net"))
    assert (host.rows("by-name"), len(host.rows("targets"))) == ([["/news", "1,000", "179 ms", "179 s"]], 10)
    assert host.link("events", "abababab") == f"https://tempo.example.com/trace/{'ab' * 16}"
    narrowed = site.view("/opportunities", app=app, party="first", by="os", colour="red")
    assert [row[:2] for row in narrowed.rows("targets")] == [["shop.example/cart request", "unknown"]]
    assert "no use for colour" in narrowed.text("ignored")


def test_a_report_and_a_view_state_their_filters(store, site, url, app, rumline, tmp_path):  # noqa: F811
    put(store, record([event(100)], NOW_MS, app=app, os="ios"))
    files = [tmp_path / "report.md", tmp_path / "report.html"]
    command = ["report", "--url", url, "--app", app, "--filter", "os=ios", "--kind", "transition"]
    printed = rumline(*command, "--markdown", files[0], "--html", files[1]).out
    for text in (printed, *(file.read_text().replace("\\", "") for file in files)):
        assert "where kind=transition and os=ios" in text
        assert ("from 1 event" in text, "1 events" in text) == (True, False)
        assert "Web vitals are left out, because they have no kind" in text
    assert (
        site.view("/vitals", app=app, kind="load").link(None, "does not apply here") == f"./vitals?app={app}"
    )


def test_links_to_another_app_or_range_leave_the_event_and_the_page_number_behind(store, site, app):
    put(store, record([event(9000)], NOW_MS, app=app), record([event(1)], NOW_MS, app=f"{app}-2"))
    [slow] = site.api("slow", app=app)["events"]
    one_event = site.view("/event", app=app, id=slow["id"], time=slow["time"])
    assert one_event.link(None, f"{app}-2") == f"./slow?app={app}-2"
    assert site.view("/slow", app=app, page=2).link(None, "7d") == f"./slow?app={app}&window=7d"


def test_only_a_view_that_has_no_use_for_a_range_says_so(store, site, app):
    put(store, record([event(100)], NOW_MS, app=app))
    said = {
        path: "The time range</s> does not apply" in site.get(path, params={"app": app, "window": "1h"}).text
        for path in ("/releases", "/slow", "/incidents")
    }
    assert said == {"/releases": False, "/slow": False, "/incidents": True}


def test_the_tag_that_is_offered_names_an_app_that_is_taken(store):
    with site_with(store, apps={"shop": {}}) as site:
        for view in (site.view("/status"), site.view("/", app="typo")):
            assert 'data-app="shop"' in view.text("tag")


def test_an_old_ci_result_opens_and_the_history_pages(store, site):
    assert "--push http://127.0.0.1:8471</code>" in site.get("/ci").text
    figures = (
        Figure(kind="gate_change", subject="a", value=-0.0001),
        Figure(kind="gate_change", subject="b", value=439.33),
    )
    results = [CiResult(format=1, tool="gate", headline=f"run {n}", figures=figures) for n in range(30)]
    for number, result in enumerate(results):
        write_result(store, result, NOW_MS - (30 - number) * MINUTE_MS)
    view = site.view("/ci", result=results[0].id, window="15m")
    assert ("run 0" in view.text("chosen"), [row[2] for row in view.rows("chosen")]) == (
        True,
        ["0.0%", "440×"],
    )
    older = site.view(site.view("/ci").link("history", "Next"))
    assert [row[2] for row in older.rows("history")] == [f"run {n}" for n in range(4, -1, -1)]
    assert "No CI result has this id" in site.get("/ci?result=gone").text


def test_server_timing_lies_within_the_request(store, site, url, app, rumline):  # noqa: F811
    put(store, record([event(2800, request=2700, render=98, **{"server-db": 600})], NOW_MS, app=app))
    stages = site.api("summary", app=app)["groups"][0]["stages"]
    assert (stages["unaccounted"]["mean_ms"], stages["server-db"]["within"]) == (2, "request")
    expected = "request 2,700 (of which server-db 600)"
    assert site.view("/", app=app).texts("stages", "/li") == [expected, "render 98", "unaccounted 2"]
    assert expected in " ".join(rumline("report", "--url", url, "--app", app).out.split())


def test_the_page_marks_where_loads_began_to_end_at_the_content(store, site, app):
    def loads(hours_ago, *ends):
        events = [event(900, "/", kind="load", end=end, cache="hit") for end in ends] * 10
        return record(
            [*events, event(50, "/ search", kind="interaction")], NOW_MS - hours_ago * HOUR_MS, app=app
        )

    put(store, loads(9, "paint"), loads(4, "paint", "content"), loads(1, "paint", "content"))
    view = site.view("/", app=app)
    assert "loads end when their content is drawn" in view.text("load-end")
    assert "loads end at content" in view.texts("apdex", "/script")[0]
    assert sorted(row[0] for row in view.rows("kind")) == ["interaction", "load"]
    assert (sorted(row[0] for row in view.rows("cache")), view.all("navigation")) == (["hit", "unknown"], [])
    assert not site.view("/", app=app, window="6h").all("load-end")
