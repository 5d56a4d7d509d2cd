"""The routes that read data, on a store in this process."""

import csv
import io
import random

import httpx
import orjson
import pytest
from pyarrow import parquet

from rumline_aggregator.context import Context
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_collector.records import vitals_record
from rumline_core.clock import DAY_MS, format_time, now_ms
from rumline_core.model.datasets import TIMINGS
from rumline_core.model.events import Target
from rumline_core.model.vitals import VitalReport
from rumline_core.settings import Limits, Settings
from rumline_core.store.periods import Period, write_periods
from testkit.admin import serving_admin
from testkit.in_process import rumline  # noqa: F401
from testkit.store import envelope, event, put, record

pytestmark = pytest.mark.slow

NOW_MS = now_ms() - 1000
TRACE = "4f1c2a9be07d43c58a6d0b7e5c913f20"
CART = Target("request", "api.example.com/cart/:id", 2400, "request", False)
ADS = Target("script", "ads.example.net/<b>.js", 100, "render", True)
SETTINGS = Settings(trace_url="https://tempo.example.com/trace/{trace}")


def client_of(url):
    def get(route, status=200, **parameters):
        answer = httpx.get(
            f"{url}/api/{route}", params={"app": "shop"} | parameters, trust_env=False, timeout=60
        )
        assert answer.status_code == status, answer.text
        return answer if route == "export" and status == 200 else answer.json()

    return get


@pytest.fixture(scope="module")
def url(store):
    slow = event(3000, "Größe", trace=TRACE, attribution=[CART, ADS], request=2500, render=400)
    usual = [event(400, "Größe", attribution=[CART._replace(ms=200), ADS], request=200, render=150)] * 3
    load = event(900, "/", kind="load", network={"dns": 100, "server": 8000}, render=800)
    hero = [Target("element", "#hero", 0), Target("resource", "cdn.example.net/hero.png", 1200, "", True)]
    vitals = [
        VitalReport("", "LCP", "/", 0, 3_000_000, hero, {"render_delay": 500, "ttfb": 700}),
        VitalReport("", "LCP", "/", 0, 2_000_000, hero[:1], {"ttfb": 300}),
        VitalReport("", "CLS", "/", 0, 250_000, [Target("element", "div.ad", 0)]),
    ]
    paying = {"app": "shop", "os": "ios", "country": "BR", "tags": {"plan": "pro", "checkout": "b"}}
    paying["browser_version"] = "safari 18"
    put(
        store,
        record([slow], NOW_MS, **paying),
        record(usual, NOW_MS, app="shop", os="windows", tags={"plan": "free"}),
        record([load], NOW_MS, app="shop", os="android", country="FR"),
        vitals_record(envelope(**paying), NOW_MS * 10**6, vitals),
    )
    with serving_admin(Context(SETTINGS, store)) as url:
        yield url


@pytest.fixture(scope="module")
def get(url):
    return client_of(url)


@pytest.mark.parametrize(
    ("filters", "count"),
    [
        ({"os": "iOS", "country": "br", "tag.plan": "pro"}, 1),
        ({"country": ["DE", "fr"]}, 4),
        ({"country": "DE,FR", "kind": "LOAD"}, 1),
        ({"tag.plan": ["free", "unknown"], "os": ""}, 4),
        ({"browser_version": "Safari 18"}, 1),
        ({"tag.plan": "PRO"}, 0),
        ({"tag.plan": "' OR 1 --"}, 0),
    ],
)
def test_filters_combine_and_repeat(get, filters, count):
    assert sum(group["count"] for group in get("summary", **filters)["groups"]) == count
    assert get("export", **filters).text.count("\n") == count


@pytest.mark.parametrize("route", ["summary", "series", "slow", "vitals", "attribution", "tags", "export"])
def test_a_value_that_cannot_exist_is_refused_with_those_that_can(get, route):
    assert "desktop, mobile, tablet, other" in get(route, 400, device="phone")["error"]
    assert "two letters" in get(route, 400, country="Germany")["error"]
    assert "a tag's key" in get(route, 400, **{"tag.a')": "1"})["error"]


def test_tags_are_listed_and_split_by(get):
    assert get("tags")["tags"] == [
        {"key": "checkout", "values": {"b": 1}},
        {"key": "plan", "values": {"free": 3, "pro": 1}},
    ]
    assert get("tags", of="vitals")["tags"][1] == {"key": "plan", "values": {"pro": 3}}
    groups = get("summary", by="tag.plan,os")["groups"]
    assert {tuple(group["key"].values()): group["count"] for group in groups} == {
        ("free", "windows"): 3,
        ("pro", "ios"): 1,
        ("unknown", "android"): 1,
    }
    assert get("vitals", by="tag.plan")["groups"][0]["key"] == {"tag.plan": "pro"}
    assert "a tag's key" in get("summary", 400, by="tag.")["error"]


def test_the_whole_wait_scores_a_load_with_its_network_phases(get):
    [usual], [whole] = (get("summary", kind="load", network=way)["groups"] for way in ("", "include"))
    assert (usual["apdex"]["score"], usual["mean_ms"]) == (1, 900)
    assert (whole["apdex"]["score"], whole["mean_ms"]) == (0, 9000)
    assert sum(part["mean_ms"] for part in [*whole["stages"].values(), *whole["network"].values()]) == 9000
    assert get("series", kind="load", network="include")["points"][0]["apdex"]["score"] == 0


def test_targets_come_by_the_time_that_they_cost_in_all(get):
    def targets(**parameters):
        return [(t["target"], t["count"], t["mean_ms"]) for t in get("attribution", **parameters)["targets"]]

    assert targets() == [(CART.target, 4, 750), (ADS.target, 4, 100)]
    assert targets(os="ios", stage="request") == [(CART.target, 1, 2400)]
    assert targets(party="third") == [(ADS.target, 4, 100)]
    assert targets(limit=1) == [(CART.target, 4, 750), ("(other)", 4, 100)]
    first = get("attribution", by="tag.plan,stage")["targets"][0]
    assert (first["key"], first["stage"]) == ({"tag.plan": "pro", "stage": "request"}, "request")


def test_a_vital_has_its_elements_and_phases(get):
    lcp = get("attribution", metric="lcp")
    assert [(t["type"], t["count"], t["mean_ms"], t["third_party"]) for t in lcp["targets"]] == [
        ("element", 2, 2500, False),
        ("resource", 1, 1200, True),
    ]
    assert lcp["phases_ms"] == lcp["targets"][0]["phases_ms"] == {"ttfb": 500, "render_delay": 500}
    [shift] = get("attribution", metric="CLS")["targets"]
    assert (shift["target"], shift["mean"], "mean_ms" in shift) == ("div.ad", 0.25, False)
    assert "one of LCP" in get("attribution", 400, metric="FID")["error"]
    assert "no kind" in get("attribution", 400, metric="LCP", kind="load")["error"]


def test_a_slow_event_has_its_context_and_opens_by_itself(get):
    [listed] = get("slow")["events"]
    assert (listed["os"], listed["tags"]) == ("ios", {"checkout": "b", "plan": "pro"})
    assert (listed["trace"], listed["trace_url"]) == (TRACE, f"https://tempo.example.com/trace/{TRACE}")
    assert [Target(**target) for target in listed["attribution"]] == [CART, ADS]
    assert listed["usual_stages"] == {"request": 200, "render": 150, "unaccounted": 50}
    assert get("event", id=listed["id"], time=listed["time"]) == listed
    assert "no event" in get("event", 404, id="0" * 16, time=listed["time"])["error"]
    exported = orjson.loads(get("export", os="ios").content)
    assert all(
        exported[field] == listed[field]
        for field in ("id", "os", "browser_version", "tags", "trace", "attribution")
    )


@pytest.mark.parametrize(
    "url", ["https://{trace}.example.com/", "https://example.com{trace}", "javascript:{trace}"]
)
def test_a_trace_cannot_choose_where_its_link_goes(url):
    with pytest.raises(ValueError, match="after its host"):
        Settings(trace_url=url)


def test_slow_events_are_counted_by_any_dimension(get):
    found = get("slow", by="os,tag.plan", kind="transition")
    assert found["groups"] == [
        {"key": {"os": "ios", "tag.plan": "pro"}, "count": 1},
        {"key": {"os": "windows", "tag.plan": "free"}, "count": 0},
    ]
    assert (found["events"], "groups" in get("slow")) == (get("slow")["events"], False)


def test_slow_events_sort_and_page_beyond_those_examined(store, get):
    totals = random.Random(1).sample(range(2001, 9000), 2100)
    put(store, record([event(ms, age_ms=age) for age, ms in enumerate(totals)], NOW_MS, app="paged"))

    def page(**parameters):
        found = get("slow", app="paged", limit=3, **parameters)
        assert (found["count"], found["examined"]) == (2100, 2000)
        return [one["total_ms"] for one in found["events"]]

    assert [page(offset=offset) for offset in (3, 2098)] == [totals[3:6], totals[2098:]]
    assert page(sort="slowest", offset=1) == sorted(totals)[::-1][1:4]
    assert page(sort="oldest") == totals[::-1][:3]


def test_the_export_has_the_new_fields_in_every_format(url, rumline, tmp_path):  # noqa: F811
    export = ("export", "--url", url, "--app", "shop", "--filter", "tag.plan=pro", "--filter", "os=IOS")
    assert rumline(*export, "--bom", "-o", tmp_path / "a.csv").code == 0
    text = (tmp_path / "a.csv").read_text(encoding="utf-8")
    [row] = csv.DictReader(io.StringIO(text[1:]))
    assert (text[0], row["name"], row["os"], row["trace"]) == ("\ufeff", "Größe", "ios", TRACE)
    assert Target(**orjson.loads(row["attribution"])[0]) == CART
    assert rumline(*export, "-o", tmp_path / "a.parquet").code == 0
    [row] = parquet.read_table(tmp_path / "a.parquet").to_pylist()
    assert (dict(row["tags"])["plan"], Target(**row["attribution"][1])) == ("pro", ADS)
    for wrong, cause in (
        (["--filter", "plan=pro"], "tag.KEY"),
        (["--filter", "os"], "KEY=VALUE"),
        (["--bom"], "CSV"),
    ):
        done = rumline(*export, *wrong)
        assert (done.code, cause in done.err) == (2, True)


def test_expired_days_are_named_where_rollups_cannot_answer(store, url, get, rumline):  # noqa: F811
    day_ms = NOW_MS // DAY_MS * DAY_MS - 50 * DAY_MS
    write_periods(store, [Period(DAY_MS, day_ms, closed=True, expired=True, groupings=frozenset([""]))])
    left_out = f"before {format_time(day_ms + DAY_MS)} are left out"
    for route, question in (
        ("summary", {"tag.plan": "pro"}),
        ("summary", {"os": "ios", "country": "BR"}),
        ("summary", {"network": "include"}),
        ("attribution", {}),
    ):
        assert left_out in " ".join(get(route, window="60d", **question)["notes"])
    done = rumline("export", "--url", url, "--app", "shop", "--window", "60d")
    assert (done.code, left_out in done.err, done.out.count("\n")) == (0, True, 5)


def test_a_sampled_answer_says_so_and_a_rare_segment_is_counted_exactly(store):
    dice = random.Random(5)
    common = [event(int(dice.lognormvariate(6.5, 1)), id=str(n), attribution=[CART]) for n in range(8000)]
    put(store, record(common, NOW_MS, app="big"), record([event(2500)] * 2, NOW_MS, app="big", country="IS"))
    settings = Settings(limits=Limits(exact_events=0, sample_above_millions=0.005))
    [true] = (
        Engine(store, settings).timings(Query(TIMINGS, ("big",), 0, NOW_MS + 1, {"country": ("DE",)})).groups
    )
    with serving_admin(Context(settings, store)) as url:
        get = client_of(url)
        found = get("summary", app="big", by="country,os")
        rare = get("summary", app="big", country="IS", os="unknown")
        targets, slow = get("attribution", app="big"), get("slow", app="big", country="DE", os="unknown")
    assert (found["sampled"], found["approximate"], "one in 32" in found["notes"][0]) == (True, True, True)
    estimated, counted = found["groups"]
    figures = {"count": 8000, "apdex": true.apdex.score, "slow": true.slow, "mean_ms": true.mean_ms}
    intervals = estimated["intervals"] | estimated["intervals"]["percentiles_ms"]
    for figure, value in (figures | {"50": true.percentiles_ms[50]}).items():
        low, high = intervals[figure]
        # One 95% interval in twenty misses. test_intervals.py counts how many do.
        assert abs(value - (low + high) / 2) < high - low < value
    assert (counted["count"], "intervals" in counted) == (2, False)
    assert (rare["sampled"], rare["groups"][0]["count"]) == (False, 2)
    assert targets["targets"][0]["intervals"]["count"] == estimated["intervals"]["count"]
    assert (slow["sampled"], slow["count"]) == (False, true.slow)


def test_the_report_has_the_whole_wait_the_targets_and_a_link_to_the_trace(url, rumline, tmp_path):  # noqa: F811
    files = ["--markdown", tmp_path / "report.md", "--html", tmp_path / "report.html"]
    printed = rumline("report", "--url", url, "--app", "shop", *files).out
    lines = [" ".join(line.split()) for line in printed.splitlines()]
    link = f"https://tempo.example.com/trace/{TRACE}"

    assert "APDEX 0.80* Fair, from 5 events" in lines
    assert "Whole wait 0.60* Poor, with the network and the server counted" in lines
    assert "/ (load) 1.00 [2]* Excellent 0.00 [2]* Unacceptable 1 0 900 900 900 900" in lines
    assert "api.example.com/cart/:id (request) request 4 750 3.0" in lines
    assert "ads.example.net/<b>.js (script, third party) render 4 100 0.4" in lines
    assert "They name #hero (element) and cdn.example.net/hero.png" in " ".join(lines)
    assert "Their longest phase is render delay, 500 ms." in " ".join(lines)
    assert f"Trace: {link}" in lines
    assert f"[Trace]({link})" in files[1].read_text()
    assert f'<a href="{link}"' in files[3].read_text()
    assert "<b>" not in files[3].read_text()


def test_the_report_takes_any_filter_and_grouping(url, rumline):  # noqa: F811
    filters = ["--filter", "os=iOS", "--filter", "os=android", "--by", "os,tag.plan", "--json"]
    groups = rumline("report", "--url", url, "--app", "shop", *filters).json["groups"]
    assert sorted(tuple(group["key"].values()) for group in groups) == [
        ("android", "unknown"),
        ("ios", "pro"),
    ]
