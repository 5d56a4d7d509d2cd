"""What the formats make of requests, with no server."""

import json
from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rumline_collector.formats.beacon import UnusableError
from rumline_collector.records import events_record, vitals_record
from rumline_core.model.events import Event
from rumline_core.model.vitals import MAX_MILLIONTHS, VITALS, VitalReport
from testkit.intake import parsers

FORMATS = parsers()
LCP = {"name": "LCP", "value": 1234.5, "id": "v5-1"}
T0 = 1_798_000_000_000
LOAD = {
    "u": "https://ann:secret@shop.example/order/123?token=secret#secret",
    "pid": "abcd1234",
    "n": 1,
    "t_done": 900,
    "rt.tstart": T0,
    "rt.end": T0 + 900,
    "nt_nav_st": T0,
    "nt_dns_st": T0 + 5,
    "nt_dns_end": T0 + 25,
    "nt_req_st": T0 + 60,
    "nt_res_st": T0 + 180,
    "nt_domloading": T0 + 200,
    "vis.st": "visible",
}


def web_vitals(document, query=b"app=shop"):
    return FORMATS["/beacon/web-vitals"](query, json.dumps(document).encode())


def native(**fields):
    return FORMATS["/beacon"](b"", json.dumps({"v": 1, "app": "shop", **fields}).encode())


def boomerang(changes=None):
    fields = {key: value for key, value in (LOAD | (changes or {})).items() if value is not None}
    return FORMATS["/beacon/boomerang"](b"app=shop", urlencode(fields).encode())


def view(changes=None):
    [event] = boomerang(changes).events
    return Event(*event)


@pytest.mark.parametrize(
    ("fields", "page"),
    [
        ({"page_location": "https://a:secret@x.example/m/12?t=secret#secret"}, "/m/:id"),
        ({"page_location": "https://x.example?t=secret/"}, "/"),
        ({"page_location": "https://x.example/now", "navigationURL": "https://x.example/then"}, "/then"),
        ({"navigationURL": "https://x.example/then", "page": "Checkout"}, "Checkout"),
        ({"attribution": {"navigationEntry": {"entryType": "navigation", "name": "http://x/a?b"}}}, "/a"),
        ({"entries": [{"entryType": "navigation", "name": "http://x/a"}]}, "/a"),
        ({"entries": [{"entryType": "paint", "name": "first-contentful-paint"}]}, "(unknown)"),
        ({"attribution": {"url": "http://x/hero.png"}, "page_location": None}, "(unknown)"),
    ],
)
def test_the_page_of_a_metric(fields, page):
    assert web_vitals(LCP | fields).vitals == [VitalReport("v5-1", "LCP", page, 0, 1_234_500)]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"name": "FID"}, "bad_metric"),
        ({"name": ["LCP"]}, "bad_metric"),
        ({"value": None, "delta": 5}, "bad_value"),
        *(({"value": value}, "bad_value") for value in (-1, 600_001, "5", True, float("nan"), 10**30)),
        ({"name": "CLS", "value": 5000}, "bad_value"),
        ({"id": "x" * 65}, "bad_id"),
        ({"page": "long " * 50}, "bad_name"),
        ({"page": "/\ud800"}, "bad_name"),
        ({"age": 3_600_001}, "bad_age"),
    ],
)
def test_a_bad_metric_costs_only_itself(fields, reason):
    beacon = web_vitals([LCP | fields, LCP])
    assert (len(beacon.vitals), beacon.dropped) == (1, {reason: 1})


def test_a_batch_is_cut_at_the_limit():
    beacon = web_vitals([LCP] * 203)
    assert (len(beacon.vitals), beacon.dropped) == (200, {"too_many_events": 3})


def test_a_metric_may_be_a_form():
    beacon = FORMATS["/beacon/web-vitals"](b"app=shop&release=7&name=CLS&value=0.25&page=/a", b"")
    assert (beacon.release, beacon.vitals) == ("7", [VitalReport("", "CLS", "/a", 0, 250_000)])


@pytest.mark.parametrize("route", ["/beacon/web-vitals", "/beacon/boomerang"])
def test_a_missing_app_is_explained(route):
    with pytest.raises(UnusableError, match=rf"{route}\?app=NAME"):
        FORMATS[route](b"", b"t_done=5")


@pytest.mark.parametrize("events", [{}, {"events": []}, {"events": [{"name": "open", "total": 5}]}])
def test_the_snippets_beacon_carries_vitals(events):
    sent = {"id": "v5-1", "metric": "INP", "value": 48, "name": "/inbox?secret", "age": 12}
    beacon = native(vitals=[sent], **events)
    assert beacon.vitals == [VitalReport("v5-1", "INP", "/inbox", 12, 48_000)]
    assert len(beacon.events) == len(events.get("events", ()))


def test_vitals_that_are_no_list_do_not_cost_the_events():
    beacon = native(vitals={"LCP": 5}, events=[{"name": "open", "total": 5}])
    assert (len(beacon.events), beacon.dropped) == (1, {"malformed": 1})
    with pytest.raises(UnusableError):
        native(vitals=[])


def test_a_value_is_never_shown_on_the_wrong_side_of_a_threshold():
    assert [VITALS["LCP"].format(ms) for ms in (2499.6, 2500, 2500.2)] == ["2,500 ms", "2,500 ms", "2,501 ms"]
    assert [VITALS["CLS"].format(score) for score in (0.1, 0.1002)] == ["0.100", "0.101"]


def test_a_load_counts_from_dom_loading():
    timers = "t_domloaded|800,boomerang|9,boomr_fb|300,boomr_lat|5,template|100,a|b|7"
    network = {"dns": 20, "server": 120}
    assert view({"t_other": timers})[1:8] == (
        "load",
        "/order/:id",
        0,
        700,
        "ok",
        {"template": 100, "a|b": 7},
        network,
    )


@pytest.mark.parametrize(
    ("changes", "kind", "total_ms", "outcome"),
    [
        ({"nt_domloading": None}, "load", 900, "ok"),
        ({"nt_domloading": 0}, "load", 900, "ok"),
        ({"http.initiator": "spa_hard"}, "load", 700, "ok"),
        ({"nt_act_st": T0 + 750, "t_done": 150, "vis.lv": 160}, "load", 150, "ok"),
        ({"nt_act_st": T0 + 5000, "t_done": 1}, "load", 0, "ok"),
        ({"rt.quit": "", "rt.abld": ""}, "load", 700, "aborted"),
        ({"rt.quit": "", "rt.abld": "", "vis.st": "hidden", "vis.lh": 3}, "load", 700, "aborted"),
        ({"http.initiator": "spa", "vis.lv": 60_000}, "transition", 900, "ok"),
        ({"http.initiator": "spa", "rt.quit": "", "rt.abld": ""}, "transition", 900, "aborted"),
        ({"http.initiator": "bfcache", "t_done": 12, "vis.lv": 500}, "restore", 12, "ok"),
    ],
)
def test_kinds_of_page_view(changes, kind, total_ms, outcome):
    event = view(changes)
    assert (event.kind, event.total_ms, event.outcome) == (kind, total_ms, outcome)
    assert bool(event.network) == (kind == "load" and "nt_act_st" not in changes)


@pytest.mark.parametrize(
    ("changes", "dropped"),
    [
        ({"rt.quit": ""}, {}),
        ({"early": 1}, {}),
        ({"vis.st": "hidden"}, {"hidden": 1}),
        ({"vis.lv": 300}, {"hidden": 1}),
        ({"http.initiator": "spa", "vis.lv": 1500}, {"hidden": 1}),
        ({"rt.quit": "", "rt.abld": "", "vis.st": "hidden", "vis.lh": 60_000}, {"hidden": 1}),
        ({"http.initiator": "xhr"}, {"not_a_page_view": 1}),
        ({"http.initiator": "error"}, {"not_a_page_view": 1}),
        ({"t_done": None}, {"bad_duration": 1}),
        ({"t_done": 9_085_000}, {"bad_duration": 1}),
        ({"nt_domloading": T0 + 901}, {"bad_duration": 1}),
        ({"t_other": "template|-4"}, {"bad_stage": 1}),
        ({"u": None}, {"bad_name": 1}),
    ],
)
def test_beacons_that_give_no_event(changes, dropped):
    beacon = boomerang(changes)
    assert (beacon.events, beacon.dropped) == ([], dropped)


def test_a_page_has_one_load_and_many_transitions():
    assert view().id == view({"n": 2, "rt.quit": "", "rt.abld": ""}).id != view({"pid": "other"}).id
    assert len({view({"http.initiator": "spa", "n": n}).id for n in (2, 3)} | {view().id}) == 3


def test_the_page_group_is_the_name_and_a_bad_phase_is_left_out():
    beacon = boomerang({"h.pg": "Order", "nt_dns_end": T0})
    assert (beacon.events[0][2], beacon.events[0][7]) == ("Order", {"server": 120})
    assert beacon.dropped == {"bad_network_phase": 1}


TEXTS = st.text(st.characters(), max_size=12) | st.sampled_from(
    [
        *VITALS,
        "spa",
        "bfcache",
        "hidden",
        "1e999",
        "-1e308",
        "1e308",
        "0",
        "5",
        "a|1,|,b|x",
        "/%ff/%ED%A0%80;x",
        *("http://x/\udc80", "/a?secret", "x://", "//@"),
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "x"]), inner),
    max_leaves=3,
)
METRIC_KEYS = ["name", "metric", "value", "id", "age", "page", "navigationURL", "entries", "attribution"]
FORM_KEYS = [
    *LOAD,
    "t_other",
    "h.pg",
    "release",
    "http.initiator",
    "nt_act_st",
    "vis.lv",
    "vis.lh",
    "rt.abld",
]


def check_usable_or_refused(route, query, body):
    """Whatever is accepted must fit the spool and the store's columns."""
    try:
        beacon = FORMATS[route](query, body)
    except UnusableError as error:
        error.cause.encode()
        return
    (beacon.problem or "").encode()
    lines = events_record((beacon.app, beacon.release, (), "", {}, 0), 0, beacon.events)
    lines += vitals_record((beacon.app, beacon.release, (), "", {}, 0), 0, beacon.vitals)
    assert b"?secret" not in lines
    assert all(
        type(row[4]) is int and 0 <= row[4] <= MAX_MILLIONTHS for row in [*beacon.vitals, *beacon.events]
    )


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(METRIC_KEYS), VALUES, max_size=3))
def test_no_metric_breaks_an_adapter(changes):
    check_usable_or_refused("/beacon/web-vitals", b"app=a", json.dumps(LCP | changes).encode())
    vitals = [{"metric": "CLS", "value": 0.1} | changes, *changes.values()]
    check_usable_or_refused("/beacon", b"", json.dumps({"app": "a", "vitals": vitals}).encode())


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(FORM_KEYS), TEXTS, max_size=4))
def test_no_form_breaks_the_boomerang_adapter(changes):
    body = urlencode(LOAD | changes, errors="surrogatepass").encode()
    check_usable_or_refused("/beacon/boomerang", b"app=a", body)


@given(st.sampled_from(list(FORMATS)), st.sampled_from([b"", b"app=a&"]), st.binary(), st.binary())
def test_no_bytes_break_an_adapter(route, start, query, body):
    check_usable_or_refused(route, start + query, body)
