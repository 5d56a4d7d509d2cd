"""/api/openapi.json, held against the real answers of every route."""

import json
import random

import httpx
import pytest
from jsonschema import Draft202012Validator

from rumline_collector.records import vitals_record
from rumline_core.clock import HOUR_MS, MINUTE_MS, now_ms
from rumline_core.model.events import Document, Target
from rumline_core.model.vitals import VitalReport
from testkit.admin import serving_admin
from testkit.on_call import Team
from testkit.store import envelope, event, open_store, put, record
from tests.e2e.ci_results.results import RESULTS

pytestmark = pytest.mark.slow

APP = {"app": "shop"}
RELEASES = APP | {"base": "1", "head": "2"}
BUDGETS = [{"metric": "time", "max": 500}, {"metric": "LCP", "max": 2500}]


def lay_down_traffic(store, at_ms):
    """Release 2 is slower by its request."""
    dice, records = random.Random(1), []
    for visitor in range(400):
        release, request_ms = ("1", 300) if visitor < 200 else ("2", 2400)
        request_ms += dice.randrange(200)
        load = event(
            request_ms + 100,
            "/cart",
            kind="load",
            request=request_ms,
            render=100,
            network={"server": 80},
            document=Document("shop.example/cart", 80, {"db": 20}),
            attribution=[
                Target("request", "shop.example/api/cart", request_ms, "request", saves_ms=request_ms)
            ],
        )
        paint = VitalReport(
            f"v{visitor}", "LCP", "/cart", 0, request_ms * 2000, [Target("element", "img", 900)], {"ttfb": 80}
        )
        sent_ms = at_ms - (70 if release == "1" else 20) * MINUTE_MS + visitor * 1000
        labels = APP | {"release": release, "visitor": f"visitor {visitor}", "tags": {"plan": "pro"}}
        records += [
            record([load], sent_ms, **labels),
            vitals_record(envelope(**labels), sent_ms * 10**6, [paint]),
        ]
    put(store, *records)


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with open_store(tmp_path_factory.mktemp("store")) as store:
        team = Team(
            store, "shop", now_ms() - HOUR_MS, admin_token="secret", apps={"shop": {"budgets": BUDGETS}}
        )
        team.spreads(team.opens())
        team.now_ms += HOUR_MS
        lay_down_traffic(store, team.now_ms)
        headers = {"authorization": "Bearer secret"}
        with (
            serving_admin(team.context) as url,
            httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=120) as client,
        ):
            yield client


def without_other_fields(schema):
    """So that a field which the schema does not know fails too."""
    closed = {"additionalProperties": False}
    return json.loads(
        json.dumps(schema), object_hook=lambda part: closed | part if "properties" in part else part
    )


def test_every_routes_answer_fits_the_schema(api):
    document = api.get("/api/openapi.json").json()
    components, asked = without_other_fields(document["components"]), set()

    def ask(method, path, parameters=(), body=None, status=200):
        operation = document["paths"][path][method.lower()]
        known = {parameter["name"]: parameter for parameter in operation["parameters"]}
        for name, value in dict(parameters).items():
            Draft202012Validator(known[name]["schema"]).validate(value)
        answer = api.request(method, path, params=parameters, json=body)
        assert answer.status_code == status, answer.text
        key = "default" if status >= 400 else "2XX" if body else "200"
        media = operation["responses"][key]["content"][answer.headers["content-type"]]
        asked.add((path, method.lower()))
        if body:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            Draft202012Validator(schema | {"components": components}).validate(body)
        if media:
            Draft202012Validator(media["schema"] | {"components": components}).validate(answer.json())
            return answer.json()
        return None

    assert ask("GET", "/api/summary", APP | {"by": "name,release", "kind": ["load"], "exact": True})["groups"]
    assert ask("GET", "/api/series", APP | {"step": "5m", "window": "2h"})["points"]
    [slow, *_] = ask("GET", "/api/slow", APP | {"limit": 3})["events"]
    ask("GET", "/api/event", APP | {"id": slow["id"], "time": slow["time"]})
    assert ask("GET", "/api/attribution", APP | {"network": "include"})["targets"]
    assert ask("GET", "/api/opportunities", APP | {"speedup": 1})["opportunities"]
    assert ask("GET", "/api/vitals", APP | {"by": "name"})["groups"]
    assert ask("GET", "/api/compare", RELEASES)["verdict"] == "fail"
    assert ask("GET", "/api/explain", APP | {"window": "30m"})["findings"]
    ask("GET", "/api/canary", RELEASES)
    for path in ("vitals/opportunities", "tags", "budgets", "digest", "export"):
        ask("GET", f"/api/{path}", APP)
    [incident] = ask("GET", "/api/incidents", APP)["incidents"]
    ask("POST", "/api/acknowledgements", {"incident": incident["id"]})
    mute = ask("POST", "/api/mutes", APP | {"for": "2h", "os": ["ios"]})
    ask("GET", "/api/incident", {"id": incident["id"]})
    assert ask("GET", "/api/mutes")["mutes"]
    ask("DELETE", "/api/mutes", {"id": mute["id"]})
    ask("POST", "/api/digest", status=400)
    ask("POST", "/api/ci/results", body=RESULTS["gate"], status=201)
    assert ask("GET", "/api/ci/results", {"to": "2100-01-01", "window": "99999d"})["results"]
    ask("GET", "/api/status")
    ask("DELETE", "/api/events", APP | {"dry_run": True})
    ask("POST", "/api/rename", APP | {"pattern": "/:page", "dry_run": True})
    ask("POST", "/api/backup")
    ask("POST", "/api/clock/accept")
    assert asked == {(path, method) for path, methods in document["paths"].items() for method in methods}
    for schema in document["components"]["schemas"].values():
        Draft202012Validator.check_schema(schema)
