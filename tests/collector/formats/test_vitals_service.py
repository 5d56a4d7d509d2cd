"""Vitals through a running service: the API, the metrics, the report and the page."""

import json
import random

import pytest
from typer.testing import CliRunner

from rumline.main import app as command
from testkit.command import eventually
from testkit.prometheus import promtool

pytestmark = pytest.mark.slow

PHONE = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 Chrome/140.0.0.0 Mobile Safari/537.36"
AWKWARD = "<b>[red]x</b>\x1b[2J"


def send(service, app, metrics, **headers):
    # On a new connection, which either worker may take.
    address = f"{service.url}/beacon/web-vitals?app={app}&release=7"
    return service.http.post(address, json=metrics, headers={"connection": "close", **headers})


def wait_for(service, app, metric, **expected):
    def arrived():
        return expected.items() <= service.api("vitals", app=app)["vitals"].get(metric, {}).items()

    eventually(arrived, f"{metric} of {app} with {expected}")


@pytest.fixture(scope="module")
def shop(service):
    """An app that sends only vitals."""
    fast = [{"name": "LCP", "value": ms, "page": "/home"} for ms in (1000, 2000, 2500, 2501, 4000)]
    slow = [{"name": "LCP", "value": ms, "page": "/order/12?secret"} for ms in (4001, 5000, 9000)]
    assert send(service, "shop", [*fast, {"name": "CLS", "value": 0.2, "page": AWKWARD}]).status_code == 204
    assert send(service, "shop", slow, **{"user-agent": PHONE}).status_code == 204
    wait_for(service, "shop", "LCP", count=8)
    return service


def test_the_api(shop):
    found = shop.api("vitals", app="shop", by="name,device")
    assert list(found["vitals"]) == ["LCP", "CLS"]
    assert found["vitals"]["LCP"] == {
        "count": 8,
        "p75": 4001,
        "unit": "ms",
        "rating": "poor",
        "small_sample": True,
        "counts": {"good": 3, "needs_improvement": 2, "poor": 3},
        "shares": {"good": 0.375, "needs_improvement": 0.25, "poor": 0.375},
        "thresholds": {"good_upto": 2500, "poor_above": 4000},
    }
    assert [(*group["key"].values(), group["vitals"]["LCP"]["p75"]) for group in found["groups"][:2]] == [
        ("/home", "other", 2501),
        ("/order/:id", "mobile", 9000),
    ]
    assert shop.api("vitals", app="shop", device="mobile", release="7")["vitals"]["LCP"]["count"] == 3
    assert shop.api("vitals", app="shop", window="500w")["vitals"] == found["vitals"]
    assert shop.api("vitals", app="nobody")["vitals"] == {}
    assert "shop" in [known["app"] for known in shop.api("status")["apps"]]


@pytest.mark.parametrize("query", ["", "app=shop&by=kind", "app=shop&kind=load", "app=shop&window=soon"])
def test_a_bad_question_is_refused(service, query):
    assert service.http.get(f"{service.admin_url}/api/vitals?{query}").status_code == 400


def test_the_metrics(shop):
    lcp = {"app": "shop", "window": "5m", "metric": "LCP"}
    eventually(lambda: shop.metric("rumline_release_vital_samples", **lcp, release="7") == 8, "a refresh")
    assert shop.metric("rumline_app_vital_p75_seconds", **lcp) == 4.001
    assert shop.metric("rumline_vital_p75_seconds", **lcp, name="/home") == 2.501
    assert shop.metric("rumline_device_vital_rating_ratio", **lcp, device="mobile", rating="poor") == 1
    assert shop.metric("rumline_app_vital_p75_score", app="shop", window="1h", metric="CLS") == 0.2
    assert shop.metric("rumline_app_vital_samples", app="shop", metric="INP") is None
    linted = promtool("check", "metrics", stdin=shop.metrics())
    assert linted.returncode == 0, linted.stdout


def test_the_report(shop):
    def report(*flags):
        arguments = ["report", "--url", shop.admin_url, "--app", "shop", *flags]
        return CliRunner().invoke(command, arguments, catch_exceptions=False).stdout

    lines = [" ".join(line.split()) for line in report().splitlines()]
    assert "LCP 4,001 ms* poor 8 38% 25% 38%" in lines
    assert "/order/:id 9,000 ms* !! –" in lines
    assert r"<b>[red]x</b>\x1b[2J – 0.200* !" in lines
    document = json.loads(report("--json", "--by", "device"))
    assert (document["overall"], document["vitals"]["LCP"]["count"]) == (None, 8)
    assert [group["key"] for group in document["vital_groups"]] == [{"device": "other"}, {"device": "mobile"}]
    assert json.loads(report("--json", "--kind", "load"))["vitals"] == {}


def test_the_page_leads_from_the_overview_to_the_vitals_of_one_page(shop, chromium):
    page = chromium.new_page()
    page.set_default_timeout(150_000)  # the chart library takes long to start on a busy machine
    errors = []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.goto(f"{shop.admin_url}/?app=shop")
    page.click("#has-vitals a")
    page.wait_for_selector("#trend-LCP .main-svg")
    assert page.inner_text("#LCP .figure") == "4,001 ms*"
    assert page.inner_text("#INP .figure") == "–"
    assert page.locator("#by-name tbody th").all_inner_texts() == [
        "/order/:id",
        r"<b>[red]x</b>\x1b[2J",  # twice its good CLS, where /home is 1 ms over its good LCP
        "/home",
    ]
    link = page.get_attribute("#by-name a >> text=/home", "href")
    assert errors == []
    page.close()
    assert "2,501 ms*" in shop.http.get(f"{shop.admin_url}/{link}").text.partition('id="INP"')[0]
    assert "No web vitals in this range" in shop.http.get(f"{shop.admin_url}/vitals?app=nobody").text


def test_an_id_counts_once_at_its_last_value_whichever_worker_takes_it(service):
    for value in (9, 3, 7, 1, 8, 2):
        assert send(service, "workers", {"name": "INP", "id": "a", "value": value}).status_code == 204
    assert send(service, "workers", {"name": "FCP", "value": 1}).status_code == 204
    wait_for(service, "workers", "FCP", count=1)
    wait_for(service, "workers", "INP", count=1, p75=2)


def test_what_is_dropped_is_counted_and_explained(service):
    before = service.dropped("bad_metric")
    fid, lcp = {"name": "FID", "value": 5}, {"name": "LCP", "value": 5}
    assert send(service, "drops", [fid, lcp]).headers["rumline-dropped"] == "bad_metric=1"
    refused = send(service, "drops", fid)
    assert (refused.status_code, refused.text) == (
        400,
        "the metric must be one of LCP, INP, CLS, FCP, TTFB\n",
    )
    assert service.dropped("bad_metric") == before + 2
    assert send(service, "drops", [lcp | {"entries": "x" * 70_000}]).status_code == 413


def test_damaged_requests_get_no_5xx_and_poison_no_segment(service):
    dice = random.Random(5)
    bodies = {
        "/web-vitals": b'[{"name":"CLS","value":0.25,"id":"a","age":5,"navigationURL":"http://x/%C3%A9/1?a"}]',
        "/boomerang": b"u=%2Fa&t_done=90&rt.tstart=100&nt_domloading=110&t_other=a%7C1&pid=p&n=1",
        "": b'{"app":"damage","vitals":[{"metric":"LCP","value":1e2,"id":"a","name":"/a","age":1}]}',
    }
    statuses = set()
    for route, body in [*bodies.items()] * 100:
        damaged = bytearray(body)
        for _ in range(dice.randint(1, 3)):
            damaged[dice.randrange(16, len(body))] = dice.choice([dice.randrange(256), *b'09e-%"\\'])
        answer = service.http.post(f"{service.url}/beacon{route}?app=damage", content=bytes(damaged))
        statuses.add(answer.status_code)
    assert statuses == {204, 400}
    eventually(lambda: service.metric("rumline_spool_bytes") == 0, "an empty spool")
    assert service.metric("rumline_spool_rejected_segments") == 0
