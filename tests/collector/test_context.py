"""Visits, tags, trace ids and attribution, from each format into the spool."""

import json
from urllib.parse import urlencode

import pytest

from rumline_collector.register import PLACE_KEPT_MS, Register
from rumline_core.model.events import Event
from rumline_core.model.vitals import VitalReport
from testkit.intake import open_intake, parsers
from testkit.store import put

EVENT = {"name": "open", "total": 500}
TRACE = "4f1c2a9be07d43c58a6d0b7e5c913f20"
REQUEST = {"type": "request", "target": "api.example.com/cart/:id", "ms": 480}
PARSERS = parsers()


def send_tags(intake, tags, app="mail"):
    assert intake.request({"app": app, "tags": tags, "events": [EVENT]}).status == 204
    [(envelope, _)] = intake.take()
    return envelope.tags


def test_every_format_takes_a_visit_tags_a_trace_and_attribution(intake):
    event = EVENT | {"trace": f"00-{TRACE.upper()}-00f067aa0ba902b7-01", "attribution": [REQUEST]}
    intake.request({"app": "mail", "visit": "k3x9", "tags": {"plan": "pro"}, "events": [event]})
    shared = {"app": "mail", "tag.plan": "pro", "trace": TRACE, "attribution": json.dumps([REQUEST])}
    intake.request(query=urlencode(shared | EVENT | {"visit": "k3x9"}).encode(), method="GET")
    boomerang = shared | {"pid": "k3x9", "t_done": 500, "u": "https://x.example/"}
    intake.request(urlencode(boomerang).encode(), path="/beacon/boomerang")
    found = [(e.visit, e.tags, event.trace, event.attribution, event.stages) for e, event in intake.take()]
    target = ("request", "api.example.com/cart/:id", 480, "", False, None)
    assert found == [("k3x9", {"plan": "pro"}, TRACE, (target,), {})] * 3
    assert intake.dropped() == {}
    vitals = PARSERS["/beacon/web-vitals"](b"app=a&visit=k3x9&tag.plan=pro", b'{"name": "CLS", "value": 0}')
    assert (vitals.visit, vitals.tags) == ("k3x9", {"plan": "pro"})


@pytest.mark.parametrize(
    ("fields", "stages", "visit", "dropped"),
    [
        ("customer=48213&request=80", {"request": 80}, "", {"bad_stage": 1}),
        ("_=1798235890929", {}, "", {"bad_stage": 1}),
        ("db=1000", {"db": 1000}, "", {}),
        ("visit=30&trace=20", {"visit": 30, "trace": 20}, "", {}),
        ("visit=8123765501", {}, "8123765501", {}),
    ],
)
def test_what_is_a_stage_in_the_flat_form(intake, fields, stages, visit, dropped):
    assert intake.request(query=f"app=a&name=b&total=100&{fields}".encode(), method="GET").status == 204
    [(envelope, event)] = intake.take()
    assert (event.stages, envelope.visit, intake.dropped()) == (stages, visit, dropped)


def test_in_json_a_stage_may_be_far_longer_than_the_total(intake):
    intake.send(EVENT | {"stages": {"db": 48213}})
    assert intake.take()[0][1].stages == {"db": 48213}


@pytest.mark.parametrize(
    ("beacon", "event", "reason"),
    [
        *(({"visit": visit}, {}, "bad_visit") for visit in ("x" * 65, ["a"], 1.5)),
        *(
            ({"tags": tags}, {}, "bad_tag")
            for tags in (
                ["a"],
                "a=b",
                {"a": ["b"]},
                {"a b": "c"},
                {"": "c"},
                {"a": "x" * 65},
                {"a": "b@c.org"},
            )
        ),
        *(({}, {"trace": trace}, "bad_trace") for trace in ("0" * 32, TRACE[1:], f"{TRACE}\n", "../x", 5)),
        *(
            ({}, {"attribution": sent}, "bad_attribution")
            for sent in (
                *(REQUEST, ["a"], [REQUEST | {"type": "span"}], [REQUEST | {"type": []}]),
                *([REQUEST | {"target": target}] for target in ("", None, "x" * 201, "?a=b")),
                *([REQUEST | {"ms": ms}] for ms in (-1, None, "5", 10**9)),
                [REQUEST | {"stage": {"a": 1}}],
            )
        ),
    ],
)
def test_a_bad_one_is_counted_and_its_event_kept(intake, beacon, event, reason):
    assert intake.request({"app": "mail", "events": [EVENT | event]} | beacon).status == 204
    [(envelope, kept)] = intake.take()
    assert (envelope.visit, envelope.tags, kept.trace, kept.attribution) == ("", {}, "", ())
    assert intake.dropped() == {reason: 1}


def test_a_tags_value_is_text(intake):
    sent = {"a": 5, "b": True, "c": " <b>'\n", "d": None, "e": "", "f": "/x?token=secret", "g": "app@1.2.3"}
    stored = {"a": "5", "b": "true", "c": "<b>'", "f": "/x", "g": "app@1.2.3"}
    assert [send_tags(intake, sent), send_tags(intake, sent), intake.dropped()] == [stored, stored, {}]


def test_keys_and_values_are_bounded_across_workers_and_restarts(tmp_path):
    limits = {"tag_keys": 2, "tag_values": 3}
    with open_intake(tmp_path, limits=limits) as one, open_intake(tmp_path, limits=limits) as other:
        assert [
            list(send_tags(worker, {key: "x"})) for worker, key in zip([one, other] * 2, "abcd", strict=True)
        ] == [["a"], ["b"], [], []]
        values = [send_tags([one, other][n % 2], {"a": str(n)})["a"] for n in range(4)]
        assert values == ["0", "1", "(other)", "(other)"]
    with open_intake(tmp_path, limits=limits) as restarted:
        assert send_tags(restarted, {"c": "x", "b": "y", "a": "9"}) == {"b": "y", "a": "(other)"}
        assert send_tags(restarted, {"a": "1"}) == {"a": "1"}
        assert send_tags(restarted, {"c": "x"}, app="shop") == {"c": "x"}
        assert restarted.dropped() == {"bad_tag": 2}


def test_a_value_that_is_no_longer_sent_gives_up_its_place(tmp_path):
    register, start_ms = Register(tmp_path / "values.json", 1, renew_ms=1000), 10**12
    times_ms = (start_ms, start_ms + PLACE_KEPT_MS - 5000, start_ms + PLACE_KEPT_MS)
    assert [register.admit(value, ms) for value, ms in zip("abb", times_ms, strict=True)] == [
        True,
        False,
        True,
    ]


def test_an_app_that_lists_its_tags_has_no_others(tmp_path):
    with open_intake(tmp_path, apps={"mail": {"tags": ["plan"]}, "none": {"tags": []}}) as intake:
        assert send_tags(intake, {"user": "7", "plan": "pro"}) == {"plan": "pro"}
        assert send_tags(intake, {"plan": "pro"}, app="none") == {}


@pytest.mark.parametrize(
    ("kind", "target", "stored"),
    [
        (
            "request",
            "https://ann:secret@api.example.com:8443/cart/12?t=secret#/secret",
            "api.example.com:8443/cart/:id",
        ),
        ("request", "ann:secret@api.example.com/u/ann@example.org;s=secret", "api.example.com/u/:id"),
        ("request", "api.example.com?t=secret", "api.example.com"),
        ("request", "/api/users/ann", "/api/users/:name"),
        ("request", "api.example.com/cart/items", "api.example.com/cart/items"),
        ("script", "//cdn.example.com/vendor-4f3a9c1b.js?v=secret", "cdn.example.com/vendor-:id.js"),
        ("resource", "data:image/svg+xml,<text>secret</text>", "data:"),
        ("resource", "x.example/<img src=x onerror=alert(1)>", "x.example/<img src=x onerror=alert(1)>"),
        ("element", "main>div.card.mt-10>img#hero", "main>div.card.mt-10>img#hero"),
        ("element", "#order-4821>td", "#:id>td"),
        ("element", "li#V1StGXR8_Z5jdHi6B-myT.row.u-4f3a9c1b77", "li#:id.row"),
        ("element", "tr#ann.lee@example.org>td", "tr#:id>td"),
        ("element", 'button[aria-label="Pay Ann secret"].pay:contains(secret)', "button.pay"),
    ],
)
def test_targets_lose_their_ids_and_secrets(kind, target, stored):
    read = parsers(apps={"a": {"routes": ["/api/users/:name", "/:owner/:repo"]}})["/beacon"]
    entry = {"type": kind, "target": target, "ms": 4.5, "stage": "request", "third_party": True}
    [event] = read(
        b"", json.dumps({"app": "a", "events": [EVENT | {"attribution": [entry]}]}).encode()
    ).events
    assert Event(*event).attribution == [(kind, stored, 5, "request", True, None)]


def test_the_five_longest_entries_are_kept_in_order(intake):
    intake.send(EVENT | {"attribution": [REQUEST | {"ms": ms} for ms in (3, 9, 1, 7, 5, 8, 2)]})
    assert [target[2] for target in intake.take()[0][1].attribution] == [9, 8, 7, 5, 3]
    assert intake.dropped() == {"bad_attribution": 2}


def test_a_vital_takes_entries_and_phases_or_the_librarys_own_object():
    image = "https://img.example.net/hero.png?t=secret"
    library = {
        "element": "#hero",
        "url": image,
        "timeToFirstByte": 300.4,
        "resourceLoadTime": 1200,
        "inputDelay": 5,
    }
    entries = [
        {"type": "resource", "target": image, "ms": 1200, "third_party": True},
        {"type": "element", "target": "#hero"},
    ]
    lcp = {"metric": "LCP", "value": 1600}
    sent = [
        lcp | {"attribution": library},
        lcp | {"attribution": entries, "phases": {"ttfb": 300, "load_duration": 1200}},
    ]
    body = json.dumps({"app": "a", "vitals": sent}).encode()
    beacon = PARSERS["/beacon"](b"", body, {b"origin": b"https://shop.example.co.uk"})
    targets = [
        ("element", "#hero", 1600, "", False, None),
        ("resource", "img.example.net/hero.png", 1200, "", True, None),
    ]
    found = [(vital.attribution, vital.phases) for vital in map(VitalReport._make, beacon.vitals)]
    assert (found, beacon.dropped) == ([(targets, {"ttfb": 300, "load_duration": 1200})] * 2, {})


def test_planted_secrets_are_nowhere_in_the_store(intake, store):
    token = "q8Lw3nVb7Tz1Rk5Yp0Hs9Dm2Xc4"
    url = f"https://ann:secret@x.example/reset/{token};s=secret/ann@secret.org?t=secret#secret"
    selector = f'form#{token}>a#ann@secret.org[title="secret"]'
    entries = [{"type": "request", "target": url, "ms": 5}, {"type": "element", "target": selector, "ms": 5}]
    vital = {
        "metric": "LCP",
        "value": 5,
        "name": url,
        "attribution": {"target": selector, "url": url, "resourceLoadDuration": 3},
    }
    event = {"name": url, "total": 5, "id": "secret", "trace": "secret", "attribution": entries}
    tags = {"from": "/a?t=secret", "who": "ann@secret.org"}
    intake.request({"app": "planted", "visit": "secret", "tags": tags, "events": [event], "vitals": [vital]})
    assert put(store, intake.take_records()).events == 2
    for table in ("events", "vitals", "vital_reports"):
        rows = store.query_json_lines(f"SELECT * FROM {table} WHERE app = 'planted'", {}).decode()
        assert '"x.example/reset/:id/:id"' in rows
        assert [secret for secret in ("secret", "ann", token) if secret in rows] == []
