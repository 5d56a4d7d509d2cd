"""Requests captured from the real libraries, replayed against a running service."""

import json

import pytest

from rumline_collector.records import record
from testkit.command import eventually
from testkit.intake import parsers
from testkit.shared import DATA, needs_shared

pytestmark = needs_shared

# Count and p75 by page, read off the captures. CLS is kept to six places and times to three.
VITALS = {
    "web-vitals-single": {"/inbox": {"LCP": 80, "INP": 104, "CLS": 0.023093, "FCP": 80, "TTFB": 8.4}},
    "web-vitals-batched": {"/inbox": {"LCP": 92, "INP": 104, "CLS": 0.023093, "FCP": 92, "TTFB": 10.2}},
    "web-vitals-batched-softnav": {
        "/inbox": {"LCP": 140, "INP": 104, "CLS": 0.023093, "FCP": 140, "TTFB": 11.2},
        "/message/:id": {"LCP": 221.2, "CLS": 0, "FCP": 221.2},
    },
    "web-vitals-same-id-updated": {"/d": {"CLS": 0.045238}},
}
# A load's total is rt.end less nt_domloading.
EVENTS = {
    "boomerang-default": {("load", "/inbox"): (167, {}, {"dns": 0, "connect": 0, "server": 14})},
    "boomerang-spa-timers": {
        ("load", "inbox"): (164, {"template": 100, "dom_update": 60}, {"dns": 0, "connect": 0, "server": 10}),
        ("transition", "inbox"): (169, {}, {}),
    },
}


@pytest.fixture(scope="module")
def replayed(service):
    captures = sorted((DATA / "peer-beacons").glob("*.json"))
    assert {path.stem for path in captures} == {*VITALS, *EVENTS}
    for path in captures:
        route = "boomerang" if path.stem in EVENTS else "web-vitals"
        # Each twice, as after a proxy's retry.
        for request in json.loads(path.read_text())["requests"] * 2:
            headers = {
                key: request["headers"][key] for key in ("content-type", "user-agent", "origin", "referer")
            }
            address = f"{service.url}/beacon/{route}?app={path.stem}"
            answer = service.http.post(address, content=request["body"], headers=headers)
            # A soft navigation's TTFB is no measurement.
            ignorable = (None, "ignored=1") if "softnav" in path.stem else (None,)
            assert (answer.status_code, answer.headers.get("rumline-dropped") in ignorable) == (204, True)

    def shipped():
        [health] = service.api("status")["collectors"]
        return health["events_shipped"] == health["events_accepted"]

    eventually(shipped, "an empty spool")
    return service


@pytest.mark.parametrize("app", VITALS)
def test_web_vitals(replayed, app):
    groups = replayed.api("vitals", app=app, by="name")["groups"]
    assert {g["key"]["name"]: {m: v["p75"] for m, v in g["vitals"].items()} for g in groups} == VITALS[app]
    assert {vital["count"] for group in groups for vital in group["vitals"].values()} == {1}
    assert replayed.summary(app) == [], "vitals stay out of APDEX"


@pytest.mark.parametrize("app", EVENTS)
def test_boomerang(replayed, app):
    def means(shares):
        return {name: share["mean_ms"] for name, share in shares.items() if name != "unaccounted"}

    groups = replayed.summary(app, by="kind,name")
    assert {
        tuple(g["key"].values()): (g["mean_ms"], means(g["stages"]), means(g["network"])) for g in groups
    } == EVENTS[app]
    assert [group["count"] for group in groups] == [1] * len(groups)


def test_no_query_string_reaches_the_spool():
    """The store is made from the spool alone. Its files are compressed, so they cannot be searched."""
    formats, spooled, sent = parsers(), b"", ""
    for path in (DATA / "peer-beacons").glob("*.json"):
        read = formats["/beacon/boomerang" if path.stem in EVENTS else "/beacon/web-vitals"]
        for request in json.loads(path.read_text())["requests"]:
            beacon = read(b"app=a", request["body"].encode())
            sent += request["body"]
            spooled += record(b"x", (beacon.release, beacon.events, beacon.vitals))
    assert "secret" in sent
    assert b"/message/:id" in spooled
    assert not [word for word in (b"secret", b"token", b"?", b"/12345", b"127.0.0.1") if word in spooled]
