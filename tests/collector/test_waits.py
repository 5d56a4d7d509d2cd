"""What a beacon says about a wait: its kind, its end, its document and what could not be measured."""

import pytest

from rumline_collector.counters import MEASURED, UNMEASURED
from rumline_core.routes import Routes
from testkit.intake import open_intake, parsers

LOAD = {"name": "/", "kind": "load", "total": 900}
REQUEST = {"type": "request", "target": "api.example/cart", "ms": 400}


def taken(intake, event):
    assert intake.send(event).status == 204
    [(_, found)] = intake.take()
    return found


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, ("paint", "unknown", "unknown")),
        ({"end": "content", "navigation": "reload", "cache": "miss"}, ("content", "reload", "miss")),
        ({"end": 1798727025, "navigation": ["a"], "cache": "stale"}, ("paint", "unknown", "unknown")),
        ({"kind": "interaction", "end": "content", "navigation": "soft"}, ("paint", "soft", "unknown")),
    ],
)
def test_end_navigation_and_cache(intake, fields, expected):
    event = taken(intake, LOAD | fields)
    assert ((event.end, event.navigation, event.cache), intake.dropped()) == (expected, {})


def test_in_the_flat_form_a_duration_named_cache_is_still_a_stage():
    [event] = parsers()["/beacon"](b"app=a&name=b&total=100&cache=30&navigation=soft", b"").events
    assert ({"cache": 30} in event, "soft" in event) == (True, True)


def test_other_libraries_give_the_navigation():
    formats = parsers()
    metric = b'{"name": "LCP", "value": 5, "navigationType": "back-forward-cache"}'
    assert "restore" in formats["/beacon/web-vitals"](b"app=a", metric).vitals[0]
    assert "reload" in formats["/beacon/boomerang"](b"app=a&t_done=5&u=/&nt_nav_type=1", b"").events[0]


def test_saves_ms_that_is_absent_is_not_0_and_is_never_more_than_ms(intake):
    sent = [REQUEST | {"saves_ms": saves_ms} for saves_ms in (None, 0, 199.6, 900, -1)]
    assert [target[-1] for target in taken(intake, LOAD | {"attribution": sent}).attribution] == [
        None,
        0,
        200,
        400,
    ]
    assert intake.dropped() == {"bad_attribution": 1}


def test_a_loads_document_is_kept_beside_five_targets(tmp_path):
    timing = {"db": 700.4, "bad": "x"}
    document = {
        "type": "document",
        "target": "https://hub.example/ada?k=secret",
        "ms": 800,
        "server_timing": timing,
    }
    with open_intake(tmp_path, apps={"mail": {"routes": ["/:user"]}}) as intake:
        event = taken(intake, LOAD | {"attribution": [*[REQUEST] * 5, document]})
        assert (event.document, len(event.attribution)) == (("hub.example/:user", 800, {"db": 700}), 5)
        assert intake.dropped() == {"bad_attribution": 1}
        assert taken(intake, LOAD | {"kind": "transition", "attribution": [document]}).document == ("", 0, {})


@pytest.mark.parametrize(
    ("sent", "name"),
    [
        ("/orders/12 > #save", "/orders/:id > #save"),
        ("/users/ada > [name=q]", "/users/:name > [name=q]"),
        ("/orders > ?", "/orders > ?"),
        ("Inbox > POST /users/ada?token=secret", "Inbox > POST /users/:name"),
        ("/ > GET api.example/orders/48213", "/ > GET api.example/orders/:id"),
        ("/ > POST /graphql:SaveCartV2ByID", "/ > POST /graphql:SaveCartV2ByID"),
        ("/ > #ada@example.org", "/ > #:id"),
        ("/search?q=a > secret", "/search"),
    ],
)
def test_an_interactions_name_is_its_page_and_its_control(tmp_path, sent, name):
    with open_intake(tmp_path, apps={"mail": {"routes": ["/users/:name"]}}) as intake:
        assert taken(intake, {"name": sent, "kind": "interaction", "total": 5}).name == name


@pytest.mark.parametrize(
    ("sent", "target"),
    [
        ("api.example/v/12/graphql:getXYZ2ByID", "api.example/v/:id/graphql:getXYZ2ByID"),
        ("api.example/things/urn:ab12cd34ef56", "api.example/things/:id"),
        ("cdn.example/4bd1b696-:id.js", "cdn.example/4bd1b696-:id.js"),
        ("cdn.example/4bd1b696-9a3c51f7.js", "cdn.example/:id.js"),
    ],
)
def test_a_target_keeps_its_operation_and_its_chunk(intake, sent, target):
    assert taken(intake, LOAD | {"attribution": [REQUEST | {"target": sent}]}).attribution[0][1] == target


def test_a_pattern_renames_the_path_of_a_stored_name_and_nothing_else():
    names = ["/u/ada > #save", "https://a.example/u/ada", "/a/12", "u/ada"]
    renamed = ["/u/:name > #save", "https://a.example/u/:name", "/a/12", "u/ada"]
    assert [Routes(["/u/:name"]).rename(name) for name in names] == renamed


def test_measured_and_unmeasured_waits_are_counted_by_kind(intake):
    events = [LOAD | {"kind": kind} for kind in ("load", "interaction", "interaction", "transition")]
    intake.send(*events, LOAD | {"kind": "transition", "route": True})
    counts = {"unmeasured": {"load": 2, "interaction": 3, "other": 9}, "dropped": {"unmeasured": 4}}
    assert intake.request({"app": "mail", "events": [], **counts}).status == 204
    measured, unmeasured = (
        {kind: intake.shared.total(n) for kind, n in columns.items()} for columns in (MEASURED, UNMEASURED)
    )
    assert measured == {"transition": 1, "load": 1, "restore": 0, "interaction": 2}
    assert unmeasured == {"transition": 4, "load": 2, "restore": 0, "interaction": 3}
    assert intake.dropped() == {"unmeasured": 9}
