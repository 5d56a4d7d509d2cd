"""Requests that the real SDKs sent, from the routes to the stored rows."""

import base64
import json
import random
from urllib.parse import urlsplit

import pytest

from rumline_aggregator.query.export import export_pages
from rumline_aggregator.query.query import Query
from rumline_core.clock import LATEST_MS
from rumline_core.model.datasets import TIMINGS
from rumline_core.model.vitals import VITALS
from testkit.intake import parsers
from testkit.shared import DATA, needs_shared
from testkit.store import put
from tests.collector.joining.collectors import open_collector

pytestmark = [needs_shared, pytest.mark.slow]

CAPTURES = (
    *("faro", "faro-gzip-navigation-retry", "otlp-json", "otlp-protobuf"),
    *("otlp-json-no-paint-renamed-span", "otlp-json-retry-no-meta"),
)
TABLES = ("events", "vitals", "vital_reports", "page_view_parts")
EVENTS = """SELECT kind, name, total_ms, outcome, mapFromArrays(stage_names, stage_ms), lower(hex(trace)),
    mapFromArrays(network_names, network_ms), targets, visit FROM events FINAL
    WHERE app = 'shop' AND release = '2.14.0' AND os = 'linux' AND NOT retracted"""
STORED_VITALS = """SELECT metric, millionths, name,
    arrayFilter((_, type) -> type = 'element', targets, target_types), visit
    FROM vitals FINAL WHERE app = 'shop' AND NOT retracted"""


def load(name):
    return json.loads((DATA / "sdk-captures" / f"{name}.json").read_text())


def replay(intake, request):
    body = (
        base64.b64decode(request["body_base64"])
        if "body_base64" in request
        else (request["body"] or "").encode()
    )
    path = request["path"].replace("/collect", "/beacon/faro")
    return intake.request(body, path=path, method=request["method"], headers=request["headers"])


def near(ms):
    return pytest.approx(ms, abs=1)


@pytest.mark.parametrize("name", CAPTURES)
def test_a_capture_shuffled_and_sent_twice_to_two_collectors(name, store, tmp_path):
    capture, dice = load(name), random.Random(name)
    expected, requests = capture["expected"], capture["requests"] * 2
    dice.shuffle(requests)
    for table in TABLES:
        store.execute(f"TRUNCATE TABLE {store.local_table(table)}")
    with open_collector(tmp_path / "a", store) as one, open_collector(tmp_path / "b", store) as other:
        for place, request in enumerate(requests):
            answer = replay(dice.choice([one, other]).intake, request)
            assert (answer.status in (200, 202, 204), answer.text in ("", "{}")) == (True, True)
            assert answer.headers[b"access-control-allow-origin"].decode() == request["headers"]["origin"]
            if place % 6 == 0:
                one.wait(0.2)
        other.ship()
        for collector in (one, other):
            collector.wait()
            put(store, collector.joined)
            assert set(collector.intake.dropped()) <= {"ignored"}

    if "navigation" in name:
        # One click gave both the first action and the navigation, which ended later.
        opening, saving, _ = expected["transitions"]
        drawn_ms = pytest.approx(expected["browser_measured"]["click_to_painted_ms"], rel=0.1)
        [(merged_ms,)] = store.query("SELECT total_ms FROM events FINAL WHERE name = 'open-message'")
        assert merged_ms == drawn_ms
        expected["transitions"] = [opening | {"total": merged_ms}, saving]
    events = {row[1]: row for row in store.query(EVENTS)}
    assert len(store.query(EVENTS)) == 1 + len(expected["transitions"])
    first = expected["load"]
    kind, _, total_ms, outcome, _, trace, network, _, visit = events[first["page"]]
    assert (kind, total_ms, outcome, trace) == ("load", near(first["total"]), "ok", first["trace_id"])
    assert network["server"] == near(first["server"])
    measured = expected["browser_measured"]
    assert sum(network.values()) + total_ms == pytest.approx(measured["fcp"], abs=40)
    for wanted in expected["transitions"]:
        kind, _, *figures, _, targets, own_visit = events[wanted["name"].replace("12345", ":id")]
        stages = {stage: near(ms) for stage, ms in wanted["stages"].items()}
        assert figures == [near(wanted["total"]), wanted["outcome"], stages, wanted["trace_id"] or ""]
        assert [target.split("/")[1] for target in targets] == ["api"] * bool(stages)
        assert own_visit == visit or name.startswith("otlp")
    assert sorted(map(tuple, store.query(STORED_VITALS))) == sorted(
        (
            v["metric"],
            VITALS[v["metric"]].to_millionths(v["value"]),
            "/inbox",
            [v["target"]] * bool(v["target"]),
            visit,
        )
        for v in expected["vitals"]
    )

    stored = b"".join(store.query_json_lines(f"SELECT * FROM {table}", {}) for table in TABLES)
    exported = b"".join(export_pages(store, Query(TIMINGS, ("shop",), 0, LATEST_MS)))
    assert exported.count(b"\n") == len(events)
    sessions = {request["headers"].get("x-faro-session-id") for request in requests} - {None}
    for text in (stored.decode(errors="replace"), exported.decode()):
        assert "/inbox" in text
        assert [one for one in (*expected["must_not_store"], *sessions, '12345"') if one in text] == []


@pytest.mark.parametrize("name", ["web-vitals-attribution", "web-vitals-no-inp-target"])
def test_the_attribution_build_of_web_vitals(name):
    capture = load(name)
    [request] = capture["requests"]
    query = urlsplit(request["path"]).query.encode()
    beacon = parsers()["/beacon/web-vitals"](query, request["body"].encode())
    assert beacon.dropped == {}
    for wanted, (*_, targets, phases, _navigation, _cache) in zip(
        capture["expected"]["vitals"], beacon.vitals, strict=True
    ):
        elements = [target for kind, target, *_ in targets if kind == "element"]
        assert elements == [wanted["target"]] * bool(wanted["target"])
        assert list(phases.values()) == [near(ms) for ms in wanted["parts"].values()]
    assert beacon.vitals[0][5][1][:3] == ("resource", "127.0.0.1:19910/static/hero.png", near(1203))
    assert [secret for secret in capture["expected"]["must_not_store"] if secret in str(beacon.vitals)] == []
