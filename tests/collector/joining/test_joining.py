"""How parts fit together, and what is made of those whose partners never come."""

import pytest

from testkit.sdk_payloads import (
    SITE,
    TRACE,
    action,
    document,
    faro,
    faro_event,
    faro_vital,
    fetch_span,
    first_paint,
    logged,
    navigation,
    otlp,
    resource,
    span,
    timestamp,
    traced,
)
from testkit.store import open_store
from tests.collector.joining.collectors import open_collector


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with open_store(tmp_path_factory.mktemp("store")) as store:
        yield store


def joined(collector, *requests):
    collector.send(*requests)
    collector.wait()
    return collector.events


def test_a_faro_load_is_joined_as_soon_as_it_is_whole(collector, app):
    collector.send(faro(app, navigation(responseStatus=503)))
    collector.wait(10)
    assert collector.events == []
    collector.send(faro(app, first_paint()))
    collector.wait(0)
    [load] = collector.events
    assert (load.kind, load.name, load.total_ms, load.outcome, load.release) == (
        "load",
        "/inbox",
        380,
        "error",
        "2.1",
    )
    assert load.network == {"dns": 10, "server": 280, "other": 30}


def test_a_paint_belongs_to_its_own_page_though_it_names_the_one_before(collector, app):
    loads = joined(
        collector,
        faro(app, navigation("n1"), first_paint(700, 710)),
        faro(app, first_paint(500, 2510, navigation_id="n1")),
        faro(app, navigation("n2", 2000, previous="n1")),
        faro(app, navigation("hidden", 4000, "/hidden", previous="n2")),
        faro(app, first_paint(900, 6910, "hidden"), navigation("n4", 6000, "/last", "hidden"), page="/last"),
    )
    assert {load.visit: load.total_ms for load in loads} == {"n1": 380, "n2": 180, "n4": 580}
    assert collector.intake.dropped() == {"incomplete": 1}


def test_parts_with_no_partner_yield_what_is_known_and_no_total(collector, app):
    late = faro_vital("inp", 80, 9000, "lost")
    events = joined(
        collector,
        faro(app, navigation(), session="a"),
        faro(app, first_paint(), action(), traced(SITE, 0, 50, action_id="lost"), session="b"),
        faro(app, late, page="/later", session="c"),
        otlp(app, document()[0], span("request", 2, 0, 50, parent=1)),
        otlp(app, logged("cls", 0.1, 0)),
    )
    assert [(event.name, event.total_ms, event.stages) for event in events] == [("open", 500, {})]
    pages = {metric: vital.name for metric, vital in collector.vitals.items()}
    assert pages == {"FCP": "/inbox", "INP": "(unknown)", "CLS": "(unknown)"}
    assert collector.intake.dropped() == {"incomplete": 3}
    assert list((collector.intake.settings.spool_dir / "waiting").iterdir()) == []


def test_parallel_requests_are_time_on_the_clock_and_count_once(collector, app):
    [event] = joined(
        collector,
        faro(
            app,
            action(),
            resource("/api/a/1", 5012, 295),
            resource("/poll", 4000, 50),
            resource("/long", 5400, 9000),
        ),
        faro(app, traced(f"{SITE}/api/a/1", 5010, 300), traced("https://cdn.example/b", 5100, 350)),
    )
    assert (event.stages, event.trace) == ({"request": 440}, TRACE)
    assert event.attribution == [
        ["request", "cdn.example/b", 350, "request", True, None],
        ["request", "shop.example/api/a/:id", 300, "request", False, None],
    ]


@pytest.mark.parametrize(
    ("item", "outcome"),
    [
        (resource("/api", 5010, 50, 503), "error"),
        (resource("/api", 5010, 50, 404), "ok"),
        (resource("/api", 5010, 50, 0), "ok"),
        (traced(f"{SITE}/api", 5010, 50, 0, **{"error.type": "TypeError"}), "error"),
        (traced(f"{SITE}/api", 5010, 50, 0, **{"error.type": "AbortError"}), "ok"),
        (traced("https://blocked.example/", 5010, 50, 0, **{"error.type": "TypeError"}), "ok"),
        ({"value": "x is undefined", "timestamp": timestamp(5100), "action": {"parentId": "a1"}}, "error"),
        ({"value": "console.error: x", "timestamp": timestamp(5100), "action": {"parentId": "a1"}}, "ok"),
    ],
)
def test_the_outcome_of_an_action(collector, app, item, outcome):
    assert [event.outcome for event in joined(collector, faro(app, item), faro(app, action()))] == [outcome]


def test_a_navigation_within_the_page_has_the_requests_that_no_action_has(collector, app):
    change = faro_event(
        "faro.navigation", 8700, {"toUrl": f"{SITE}/#/message/12?token=secret", "duration": 600}
    )
    [event] = joined(collector, faro(app, change, resource("/api", 8010, 400, 500)))
    assert (event.name, event.total_ms, event.stages, event.outcome) == (
        "/message/:id",
        600,
        {"request": 400},
        "error",
    )


def test_with_no_session_ids_alone_join_parts(collector, app):
    items = (navigation(), first_paint(), action(), resource("/of-another-user", 5010, 50, 500))
    events = joined(collector, *(faro(app, item, session=None) for item in items))
    assert sorted((event.total_ms, event.outcome) for event in events) == [(380, "ok"), (500, "ok")]


def test_the_newest_time_in_a_request_is_its_arrival(collector, app):
    events = joined(
        collector,
        faro(app, action("old", 0), action("new", 60_000), action("too-old", -4_000_000)),
        otlp(app, span("old", 1, 0, 500), span("new", 2, 30_000, 30_500)),
    )
    assert sorted(event.age_ms for event in events) == [0, 0, 30_000, 60_000]
    assert collector.intake.dropped() == {"bad_age": 1}


def test_an_apps_span_is_a_transition_and_its_children_are_its_stages(collector, app):
    children = (
        *(span("render", 2, 400, 500, 1), span("render", 3, 450, 600, 1), span("layout", 4, 460, 470, 3)),
        *(fetch_span("/api/12", 5, 10, 390, 1, status=502), fetch_span("/analytics", 6, 590, 900, 1)),
    )
    collector.send(otlp(app, *children))
    collector.wait(15)
    [event] = joined(collector, otlp(app, span("open /m/12?token=secret", 1, 0, 600)))
    assert (event.name, event.total_ms, event.outcome, event.trace) == ("open /m/:id", 600, "error", TRACE)
    assert event.stages == {"request": 380, "render": 200}
    assert event.attribution == [["request", "shop.example/api/:id", 380, "request", False, None]]
    assert collector.intake.dropped() == {}


@pytest.mark.parametrize(
    ("spans", "names"),
    [
        ([span("save", 1, 0, 5), fetch_span("/api", 2, 1, 400, 1)], []),
        ([span("click", 1, 0, 5, scope="@opentelemetry/instrumentation-user-interaction")], []),
        ([span("GET /api", 1, 0, 5, kind=2)], []),
        ([span("a", 1, 0, 5, parent=2), span("b", 2, 0, 5, parent=1)], []),
        ([span("a", 1, 0, 700_000)], []),
        ([span("boot", 1, 0, 5, parent=9, flags=0x301)], ["boot"]),
        ([span("save", 1, 0, 50, parent=9), span("render", 2, 0, 5, parent=1)], ["save"]),
        ([span("invite ann@example.org", 1, 0, 5)], ["invite :id"]),
    ],
)
def test_which_spans_are_scored(collector, app, spans, names):
    assert [event.name for event in joined(collector, otlp(app, *spans))] == names


@pytest.mark.parametrize(
    ("marks", "fcp_ms", "total_ms"),
    [({"firstContentfulPaint": 700}, 700, 400), ({}, 1030, 700), ({}, 2300, 2000)],
)
def test_where_a_document_load_ends(collector, app, marks, fcp_ms, total_ms):
    vitals = otlp(app, logged("ttfb", 300, 301), logged("fcp", fcp_ms, fcp_ms))
    [load] = joined(collector, vitals, *(otlp(app, part) for part in document(**marks)))
    assert (load.total_ms, load.network) == (total_ms, {"server": 280, "other": 20})


def test_logged_vitals_find_their_own_page_among_those_of_like_browsers(collector, app):
    for id, at_ms, page in ((100, 0, "/a"), (200, 500, "/b")):
        collector.send(
            otlp(app, *document(id, at_ms, page)), otlp(app, logged("ttfb", 300, at_ms + 300, at_ms + 400))
        )
    collector.send(
        otlp(app, logged("inp", 80, 90_000, 402), logged("lcp", 900, 1400, 901), logged("cls", 0.1, 0, 1500))
    )
    collector.wait()
    pages = {metric: vital.name for metric, vital in collector.vitals.items() if metric != "TTFB"}
    assert pages == {"INP": "/a", "LCP": "/b", "CLS": "(unknown)"}


def test_a_part_waits_anew_after_a_restart(collector, app):
    collector.send(faro(app, action()))
    collector.wait(2)
    collector.now_s += 100
    collector.restart()
    collector.wait(18)
    assert [event.stages for event in joined(collector, faro(app, traced(SITE, 5010, 300)))] == [
        {"request": 300}
    ]


def test_only_listed_attributes_become_tags(tmp_path, store, app):
    listed = {app: {"tags": ["plan", "variant", "environment", "user.id", "session.id"]}}
    personal = {"plan": "pro", "user.id": "u-1", "session.id": "s-1", "team": "x"}
    with open_collector(tmp_path, store, apps=listed) as collector:
        events = joined(
            collector,
            faro(app, action(variant="b"), user={"id": "u-1", "attributes": personal}),
            otlp(app, span("open", 1, 0, 5, values={"variant": "b"}), **personal),
        )
    assert [event.tags for event in events] == [{"plan": "pro", "variant": "b"}] * 2
    assert "s-1" not in collector.joined.decode()


def test_after_a_restart_a_part_does_not_wait_for_ever(collector, app):
    collector.send(faro(app, action()))
    collector.ship()
    collector.restart()
    assert [event.stages for event in joined(collector)] == [{}]
