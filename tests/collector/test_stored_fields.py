"""What a record says is what the raw tables hold."""

import json

from rumline_collector.records import events_record, record, vitals_record
from rumline_core.clock import now_ms
from rumline_core.model.datasets import VISITOR_SQL
from rumline_core.model.events import Document, Envelope, Target
from rumline_core.model.vitals import VitalReport
from testkit.store import envelope, event, put

TRACE = "00f1c2a9be07d43c58a6d0b7e5c91300"
TARGETS = "arrayZip(target_types, targets, target_ms, target_stages, target_third_party, target_saves_ms)"
CART = Target("request", "api.example.com/cart/:id", 1480, "request", True, saves_ms=0)
HERO = Target("element", "main>img#hero")


def stored(store, table, app, columns):
    sql = f"SELECT {columns} FROM {table} FINAL WHERE app = {{app:String}} AND retracted = 0 ORDER BY name"
    return store.query(sql, {"app": app})


def test_an_event_keeps_its_os_tags_trace_and_targets(store):
    tags = {"plan": 'p"r/ö\\', "checkout": "b"}
    events = [event(1840, "a", trace=TRACE, attribution=[CART, HERO], network={"other": 7}), event(1, "b")]
    put(store, events_record(envelope("full", os="ios", tags=tags), now_ms(), events))
    full, bare = stored(store, "events", "full", f"os, lower(hex(trace)), {TARGETS}, network_names, tags")
    assert full[:-1] == ("ios", TRACE, [CART, HERO], ["other"])
    assert bare[:-1] == ("ios", "", [], [])
    assert list(json.loads(full[-1]).items()) == sorted(tags.items())


def test_a_visit_is_stored_as_a_hash_and_none_as_zero(store):
    visits = {"a": "k3x9", "b": "k3x9", "c": "m2", "d": ""}
    for name, visit in visits.items():
        put(store, events_record(envelope("visits", visit=visit), now_ms(), [event(1, name)]))
    a, b, c, d = (visit for (visit,) in stored(store, "events", "visits", "visit"))
    assert (a == b, len({a, c, d}), d) == (True, 3, 0)


def test_what_a_record_does_not_say_is_unknown(store):
    row = ["", "load", "format 1", 0, 5, "ok", {"a": 1}, {}]
    format_1 = record(b"e", ["old", "1", "safari", "mobile", "SE", now_ms(), 7, [row]])
    short = events_record(Envelope("old", "1", ("safari", "mobile", "SE")), now_ms(), [event(5, "short")])
    put(store, format_1, short)
    rows = stored(store, "events", "old", "country, os, visit, tags, trace, targets, navigation, cache, end")
    assert rows == [("SE", "unknown", 0, "", "", [], "unknown", "unknown", "paint")] * 2


def test_records_of_format_2_are_stored_whole(store):
    labels = ["format 2", "1", ["safari", "mobile", "SE"], "k3x9", {"plan": "pro"}]
    load = ["a", "load", "/", 0, 5, "ok", {"a": 1}, {}, TRACE, [CART[:5]]]
    vital = ["a", "LCP", "/", 0, 5000, [CART[:5]], {"ttfb": 2}]
    put(
        store,
        record(b"E", [*labels, now_ms(), 7, [load]]),
        record(b"V", [*labels, now_ms() * 10**6, 8, [vital]]),
    )
    for table in ("events", "vitals"):
        rows = stored(store, table, "format 2", f"{VISITOR_SQL} = visit, navigation, tags, {TARGETS}")
        assert rows == [(True, "unknown", '{"plan":"pro"}', [CART._replace(saves_ms=None)])]


def test_an_event_keeps_its_kind_end_navigation_cache_and_document(store):
    document = Document("shop.example/cart", 900, {"db": 700})
    load = event(5, "a", kind="load", end="content", navigation="reload", cache="miss", document=document)
    put(store, events_record(envelope("waits"), now_ms(), [load, event(1, "b", kind="interaction")]))
    columns = "kind, end, navigation, cache, document, document_ms, server_timing_names, server_timing_ms"
    assert stored(store, "events", "waits", columns) == [
        ("load", "content", "reload", "miss", "shop.example/cart", 900, ["db"], [700]),
        ("interaction", "paint", "unknown", "unknown", "", 0, [], []),
    ]


def test_a_row_with_no_visitor_counts_as_its_visit_or_as_itself(store):
    senders = [
        {"visitor": "ada", "visit": "1"},
        {"visitor": "ada", "visit": "2"},
        {"visit": "3"},
        {"visit": "3"},
        {},
        {},
    ]
    for name, sender in enumerate(senders):
        put(store, events_record(envelope("visitors", **sender), now_ms(), [event(1, str(name))]))
    visitors = stored(store, "events", "visitors", VISITOR_SQL)
    assert [visitors.index(visitor) for visitor in visitors] == [0, 0, 2, 2, 4, 5]


def test_a_vital_has_the_labels_of_its_first_report_and_the_targets_and_phases_of_its_last(store):
    first = VitalReport("a", "INP", "/", 0, 90_000, [CART], {"input_delay": 1, "processing": 89})
    last = VitalReport("a", "INP", "/", 0, 400_000, [HERO], {"presentation": 400})
    at_ns = now_ms() * 10**6
    put(store, vitals_record(envelope("inp"), at_ns + 10**9, [last]))
    put(store, vitals_record(envelope("inp", visit="v", tags={"plan": "pro"}, os="ios"), at_ns, [first]))
    rows = stored(store, "vitals", "inp", f"os, visit != 0, tags, {TARGETS}, phase_names, phase_ms")
    assert rows == [("ios", True, '{"plan":"pro"}', [HERO], ["presentation"], [400])]
