"""One running service, used as a site and its team would use it."""

import csv
import gzip
import io
import json
import time

import pytest
from pyarrow import parquet

from testkit.command import eventually
from testkit.prometheus import promtool
from testkit.service import run_rumline, running_service
from testkit.shared import DATA, needs_shared

IPHONE = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_4 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
    "Version/17.4 Mobile/15E148 Safari/604.1"
)
AWKWARD = [
    "it's \"quoted\"'); DROP TABLE events;--",
    "back\\slash\\",
    "two\nlines\r\t\x00",
    "<b>[red]x[/red]</b>\x1b[2J",
    "Входящие 受信箱 📬",
    "=1+1 {p0:String} %(a)s \\N",
]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    config = 'country_header = "CF-IPCountry"\n[limits]\napps = 50'
    with running_service(tmp_path_factory.mktemp("serve"), "--refresh", 4, config=config) as service:
        yield service


@needs_shared
def test_real_page_loads_give_the_known_figures(service):
    with (DATA / "page-loads/tp5o.csv").open() as file:
        loads = [{"name": row["page"], "total": float(row["loadtime_ms"])} for row in csv.DictReader(file)]
    for start in range(0, len(loads), 100):
        assert service.send(*loads[start : start + 100], app="tp5o").status_code == 204
    [group] = service.wait_for(5100, "tp5o", t=300)
    assert group["apdex"] == {
        "score": 0.7583,
        "t_ms": 300,
        "satisfied": 2650,
        "tolerating": 2435,
        "frustrated": 15,
        "rating": "Fair",
        "small_sample": False,
    }
    assert [band["count"] for band in group["bands"]] == [203, 2447, 2428, 22]
    assert list(group["percentiles_ms"].values()) == [293, 390, 550, 660, 831]
    assert len(service.summary("tp5o", by="name")) == 51
    assert (
        "0.76 [0.3] Fair"
        in run_rumline("report", "--url", service.admin_url, "--app", "tp5o", "--t", 300).stdout
    )


def test_json_flat_and_compressed_beacons_all_count(service):
    url, fields = f"{service.url}/beacon", {"app": "forms", "name": "open", "total": 230, "yate": 100}
    body = json.dumps({"app": "forms", "events": [{"name": "open", "total": 229.5, "stages": {"yate": 100}}]})
    answers = [
        service.http.get(url, params=fields),
        service.http.post(url, data=fields),
        service.http.post(url, content=body, headers={"content-type": "text/plain"}),
        service.http.post(url, content=body, headers={"content-type": "application/x-www-form-urlencoded"}),
        service.http.post(url, content=gzip.compress(body.encode()), headers={"content-encoding": "gzip"}),
    ]
    assert [answer.status_code for answer in answers] == [204] * 5
    [group] = service.wait_for(5, "forms")
    assert (group["count"], group["mean_ms"]) == (5, 230)
    assert {name: stage["mean_ms"] for name, stage in group["stages"].items()} == {
        "yate": 100,
        "unaccounted": 130,
    }


def test_figures_are_split_by_release_and_audience(service):
    headers = {"user-agent": IPHONE, "cf-ipcountry": "se"}
    service.send({"name": "a", "total": 100}, app="split", release="2.0", headers=headers)
    service.send({"name": "a", "total": 900}, app="split")
    groups = service.wait_for(2, "split", by="release,browser,device,country")
    assert {tuple(group["key"].values()): group["apdex"]["score"] for group in groups} == {
        ("2.0", "safari", "mobile", "SE"): 1,
        ("(none)", "other", "other", "unknown"): 0.5,
    }
    eventually(lambda: service.metric("rumline_events", app="split", window="1h") == 2, "the metrics")
    for level, value in {"release": "2.0", "browser": "safari", "device": "mobile", "country": "SE"}.items():
        [sample] = service.samples(f"rumline_{level}_apdex_score", app="split", window="5m", **{level: value})
        assert (sample.value, set(sample.labels)) == (1, {"app", "window", level})
    assert service.metric("rumline_app_apdex_score", app="split", window="6h") == 0.75


def test_metrics_are_in_seconds_and_name_the_cause_of_slow_events(service):
    usual = {
        "name": "open",
        "kind": "load",
        "total": 200,
        "stages": {"a": 150, "b": 40},
        "network": {"dns": 20},
    }
    service.send(*[usual] * 3, usual | {"total": 2600, "stages": {"a": 150, "b": 2440}}, app="units")
    eventually(lambda: service.metric("rumline_slow_cause_ratio", app="units"), "the metrics")

    def value(metric, **labels):
        return service.metric(
            f"rumline_{metric}", app="units", kind="load", name="open", window="5m", **labels
        )

    assert (value("apdex_score"), value("apdex_threshold_seconds")) == (0.875, 2)
    assert (value("events", zone="tolerating"), value("outcome_events", outcome="ok")) == (1, 4)
    assert (value("duration_seconds", percentile="50"), value("duration_seconds", percentile="99")) == (
        0.2,
        2.6,
    )
    assert (value("band_events", band="0.1-0.3s"), value("band_events", band="1s+")) == (3, 1)
    assert (value("stage_mean_seconds", stage="b"), value("stage_mean_seconds")) == pytest.approx((0.64, 0.8))
    assert value("stage_duration_seconds", stage="b", percentile="50") == 0.04
    assert value("network_mean_seconds", phase="dns") == 0.02
    assert (value("slow_events"), value("slow_cause_ratio", stage="b")) == (1, 1)

    slow = service.api("slow", app="units")
    assert (slow["count"], slow["causes"]) == (1, [{"name": "open", "stage": "b", "count": 1}])
    assert (slow["events"][0]["cause_ms"], slow["events"][0]["usual_ms"]) == (2440, 40)
    assert [point["count"] for point in service.api("series", app="units")["points"]] == [4]


def test_an_events_time_is_the_collectors_clock_less_its_age(service):
    service.send({"name": "a", "total": 1, "age": 600_000, "time": 0}, {"name": "a", "total": 1}, app="aged")
    service.wait_for(2, "aged")
    assert service.events("aged", window="9m") == 1
    assert service.events("aged", **{"from": time.time() - 700, "to": time.time() - 590}) == 1


def test_one_bad_event_is_counted_and_costs_no_good_one(service):
    before = service.dropped("bad_duration")
    answer = service.send({"name": "a", "total": 5}, {"name": "a", "total": -1}, app="mixed")
    assert (answer.status_code, answer.headers["rumline-dropped"]) == (204, "bad_duration=1")
    answer = service.send({"name": "a", "total": "soon"}, app="mixed")
    assert (answer.status_code, answer.text) == (400, "total must be a number of milliseconds\n")
    assert service.dropped("bad_duration") == before + 2
    assert service.wait_for(1, "mixed")[0]["count"] == 1


def test_bots_and_drops_in_the_browser_are_counted_and_not_stored(service):
    bot = {"user-agent": "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"}
    assert (
        service.send({"name": "a", "total": 5}, app="bots", headers=bot).headers["rumline-dropped"] == "bot=1"
    )
    assert service.send(app="bots", dropped={"hidden": 3}).status_code == 204
    service.send({"name": "a", "total": 5}, app="bots")
    assert service.wait_for(1, "bots")[0]["count"] == 1
    dropped = {drop["reason"]: drop["count"] for drop in service.api("status")["dropped"]}
    assert (dropped["bot"], dropped["hidden"]) == (1, 3)


def test_awkward_text_stays_text_everywhere(service, tmp_path):
    for text in AWKWARD:
        sent = {"id": text, "name": text, "total": 3000, "stages": {text: 2900}}
        assert service.send(sent, app=text, release=text).status_code == 204
    for text in AWKWARD:
        [group] = service.wait_for(1, text, name=text, release=text, by="name,release")
        assert (group["key"], list(group["stages"])) == (
            {"name": text, "release": text},
            [text, "unaccounted"],
        )
        labels = {"app": text, "name": text, "stage": text, "window": "5m"}
        eventually(lambda labels=labels: service.metric("rumline_stage_mean_seconds", **labels) == 2.9, text)

    metrics = service.metrics()
    checked = promtool("check", "metrics", stdin=metrics)
    assert (checked.returncode, checked.stdout) == (0, "")
    series = [line.rpartition(" ")[0] for line in metrics.split("\n") if line[:1] not in ("#", "")]
    assert len(series) == len(set(series))

    shown = run_rumline("report", "--url", service.admin_url, "--app", AWKWARD[3]).stdout
    assert "\x1b" not in shown
    assert shown.count("<b>[red]x[/red]</b>\\x1b[2J") >= 4

    formula = AWKWARD[5]
    [row] = csv.DictReader(
        io.StringIO(
            run_rumline("export", "--url", service.admin_url, "--app", formula, "--format", "csv").stdout
        )
    )
    assert [row[column] for column in ("app", "release", "name")] == ["'" + formula] * 3
    assert (row["total_ms"], json.loads(row["stages"])) == ("3000", {formula: 2900})
    run_rumline("export", "--url", service.admin_url, "--app", AWKWARD[4], "-o", tmp_path / "events.parquet")
    [row] = parquet.read_table(tmp_path / "events.parquet").to_pylist()
    assert (row["name"], row["stages"]) == (AWKWARD[4], [(AWKWARD[4], 2900)])
    assert abs(row["time"].timestamp() - time.time()) < 600


def test_a_query_string_is_stored_nowhere(service):
    page = "https://ann:secret@shop.example/cart?token=secret#secret"
    sent = {"name": page, "total": 5, "stages": {"/api?token=secret": 1}, "url": page}
    service.send(sent, app="private", headers={"referer": page, "cookie": "session=secret"})
    [group] = service.wait_for(1, "private", by="name")
    assert (group["key"]["name"], next(iter(group["stages"]))) == ("https://shop.example/cart", "/api")
    exported = run_rumline("export", "--url", service.admin_url, "--app", "private").stdout
    assert json.loads(exported)["total_ms"] == 5
    assert "secret" not in exported + service.log.read_text()


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("summary", "app is missing"),
        ("summary?app=a&window=soon", "window must be a span"),
        ("summary?app=a&widnow=1h", "unknown parameter 'widnow'"),
        ("summary?app=a&by=name;DROP", "by must be one of"),
        ("summary?app=a&kind=click", "kind must be one of"),
        ("summary?app=a&t=nan", "t must be a number"),
        ("summary?app=a&t=0", "t must be a number"),
        ("summary?app=a&app=b", "app is given twice"),
        ("summary?app=a&from=2026-02-01&to=2026-01-01", "from must be before to"),
        ("summary?app=a&from=2026-02-01&window=1h", "window or from"),
        ("summary?app=a&from=yesterday", "from must be a time"),
        ("series?app=a&window=30d&step=1s", "over 2000 points"),
        ("slow?app=a&limit=1.5", "whole number"),
        ("export?app=a&t=1", "unknown parameter 't'"),
    ],
)
def test_a_bad_question_is_refused_by_name(service, query, cause):
    answer = service.http.get(f"{service.admin_url}/api/{query}")
    assert answer.status_code == 400
    assert cause in answer.json()["error"]


def test_a_report_with_no_events_says_so_and_why(service):
    done = run_rumline("report", "--url", service.admin_url, "--app", "nobody")
    assert done.returncode == 0
    assert "APDEX NS" in done.stdout
    assert "No app of this name has sent events" in done.stdout
    as_json = json.loads(
        run_rumline("report", "--url", service.admin_url, "--app", "nobody", "--json").stdout
    )
    assert (as_json["groups"], as_json["overall"]) == ([], None)


def test_a_report_from_the_wrong_port_says_so(service):
    done = run_rumline("report", "--url", service.url, "--app", "mail")
    assert done.returncode == 2
    assert "is not the admin port" in done.stderr


def test_the_public_port_serves_the_snippet_and_no_data(service):
    script = service.http.get(f"{service.url}/rumline.js")
    assert (script.headers["content-encoding"], script.headers["access-control-allow-origin"]) == (
        "gzip",
        "*",
    )
    assert script.headers["content-type"].startswith("text/javascript")
    again = service.http.get(f"{service.url}/rumline.js", headers={"if-none-match": script.headers["etag"]})
    assert again.status_code == 304
    paths = ("healthz", "readyz", "metrics", "api/summary?app=mail", "")
    assert [service.http.get(f"{service.url}/{path}").status_code for path in paths] == [
        200,
        200,
        404,
        404,
        404,
    ]


def test_a_preflight_is_answered_for_any_origin(service):
    asked = {"origin": "https://shop.example", "access-control-request-headers": "content-type"}
    answer = service.http.options(f"{service.url}/beacon", headers=asked)
    assert answer.status_code == 204
    assert answer.headers["access-control-allow-origin"] == "https://shop.example"
    assert answer.headers["access-control-allow-headers"] == "content-type"


def test_a_name_rebound_to_loopback_cannot_read_the_admin_port(service):
    def status(host):
        return service.http.get(f"{service.admin_url}/api/status", headers={"host": host}).status_code

    assert [status(host) for host in ("rebound.example:8471", "localhost:8471", "[::1]:8471")] == [
        403,
        200,
        200,
    ]


def test_status_and_metrics_give_the_share_of_route_changes_that_was_unmeasured(service):
    assert service.api("status")["route_changes"]["unmeasured_share"] is None
    change, by_app = {"name": "/inbox", "total": 5, "route": True}, {"name": "send", "total": 5}
    dropped = {"unmeasured": 1, "dialog": 2, "no_paint": 3, "from_a_newer_snippet": 4}
    answer = service.send(change, change, change, by_app, app="bots", dropped=dropped)
    assert answer.headers["rumline-dropped"] == "dialog=2, no_paint=3, unmeasured=1"
    assert service.api("status")["route_changes"] == {
        "measured": 3,
        "unmeasured": 1,
        "unmeasured_share": 0.25,
    }
    assert service.dropped("unmeasured") == 1
