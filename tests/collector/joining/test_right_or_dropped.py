"""A figure from Faro or OpenTelemetry is right, or it is dropped and counted."""

import pytest

from rumline_core.model.vitals import VitalReport
from testkit.sdk_payloads import (
    SITE,
    action,
    attributes,
    document,
    faro,
    faro_event,
    faro_vital,
    first_paint,
    logged,
    navigation,
    navigation_timing,
    otlp,
    resource,
    span,
)
from testkit.store import open_store

FIRST_BYTE = logged("ttfb", 300, 300)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with open_store(tmp_path_factory.mktemp("store")) as store:
        yield store


def joined(collector, *requests):
    collector.send(*requests)
    collector.wait()
    return collector.events


def with_attributes(item, values):
    scope, fields = item
    return scope, fields | {"attributes": fields["attributes"] + attributes(values)}


@pytest.mark.parametrize("told_by", [document(), [navigation_timing()]], ids=["spans", "log record"])
def test_a_page_that_paints_long_after_its_load_event_has_that_time(collector, app, told_by):
    collector.send(otlp(app, *told_by), otlp(app, FIRST_BYTE))
    collector.wait(12)
    [load] = joined(collector, otlp(app, logged("fcp", 11_000, 11_000)))
    assert load.total_ms == 10_700


@pytest.mark.parametrize("told_by", [document(), [navigation_timing()]], ids=["spans", "log record"])
def test_a_load_whose_paint_is_never_told_is_dropped(collector, app, told_by):
    assert joined(collector, otlp(app, *told_by), otlp(app, FIRST_BYTE)) == []
    assert collector.intake.dropped() == {"incomplete": 1}


def test_a_faro_page_that_paints_after_ten_seconds_has_that_time(collector, app):
    collector.send(faro(app, navigation()))
    collector.wait(12)
    [load] = joined(collector, faro(app, first_paint(11_000, 11_010, "n1")))
    assert load.total_ms == 10_680


def test_a_navigation_timing_gives_a_load_and_its_vitals_their_page(collector, app):
    vitals = otlp(app, FIRST_BYTE, logged("fcp", 700, 700), logged("lcp", 900, 900))
    [load] = joined(collector, vitals, otlp(app, navigation_timing(page="/orders/7")))
    assert (load.kind, load.name, load.total_ms, load.navigation) == (
        "load",
        "/orders/:id",
        400,
        "back-forward",
    )
    assert load.network == {"connect": 10, "server": 280, "other": 10}
    assert {(vital.name, vital.visit) for vital in collector.vitals.values()} == {("/orders/:id", load.visit)}
    assert "secret" not in collector.joined.decode()


def test_a_load_that_both_spans_and_a_log_record_tell_of_counts_once(collector, app):
    collector.send(otlp(app, navigation_timing(), FIRST_BYTE, logged("fcp", 700, 700)))
    collector.wait(7)
    [load] = joined(collector, otlp(app, *document(firstContentfulPaint=700)))
    assert (load.total_ms, bool(load.trace), collector.intake.dropped()) == (400, True, {})


@pytest.mark.parametrize("key", ["http.response.status_code", "http.status_code"])
@pytest.mark.parametrize(("status", "outcome"), [(503, "error"), (404, "ok")])
def test_a_documents_status_is_its_outcome(collector, app, key, status, outcome):
    load, fetch = document(firstContentfulPaint=700)
    [event] = joined(collector, otlp(app, load, with_attributes(fetch, {key: status})))
    assert event.outcome == outcome


def test_a_load_that_says_it_was_hidden_is_dropped(collector, app):
    load, fetch = document(firstContentfulPaint=700)
    assert (
        joined(collector, otlp(app, with_attributes(load, {"page.visibility_state": "hidden"}), fetch)) == []
    )
    assert collector.intake.dropped() == {"hidden": 1}


@pytest.mark.parametrize(("children", "stages"), [(250, [{"row": 250}]), (500, [])])
def test_a_span_with_very_many_children_has_all_their_time_or_is_dropped(collector, app, children, stages):
    rows = [span("row", 2 + at, at, at + 1, parent=1) for at in range(children)]
    events = joined(collector, otlp(app, span("draw", 1, 0, 600), *rows))
    assert [event.stages for event in events] == stages
    assert bool(collector.intake.dropped().get("incomplete")) == (not stages)


def test_a_phase_that_faro_leaves_out_took_no_time(collector, app):
    text = faro_vital("lcp", 900, 1000, time_to_first_byte=300, element_render_delay=600)
    without_attribution = faro_vital("inp", 80, 2000)
    joined(collector, faro(app, text, without_attribution))
    assert {metric: vital.phases for metric, vital in collector.vitals.items()} == {
        "LCP": {"ttfb": 300, "load_delay": 0, "load_duration": 0, "render_delay": 600},
        "INP": {},
    }


def test_a_click_that_is_both_an_action_and_a_navigation_is_one_transition(collector, app):
    def change(ended_at_ms, duration_ms):
        return faro_event(
            "faro.navigation", ended_at_ms + 100, {"toUrl": f"{SITE}/next", "duration": duration_ms}
        )

    events = joined(
        collector,
        faro(app, change(5700, 690), change(9000, 300)),
        faro(app, action(at_ms=5000, ms=500), resource("/api", 5020, 480)),
    )
    assert sorted((event.name, event.total_ms, event.stages) for event in events) == [
        ("/next", 300, {}),
        ("open", 700, {"request": 480}),
    ]


def test_a_restores_time_to_first_byte_is_no_measurement(collector, app):
    restored = faro_vital("ttfb", 0, 0)
    restored["context"]["navigation_type"] = "back-forward-cache"
    logged_again = with_attributes(
        logged("ttfb", 0, 0), {"browser.web_vital.navigation_type": "soft-navigation"}
    )
    joined(collector, faro(app, restored), otlp(app, logged_again))
    assert (collector.measurements(VitalReport), collector.intake.dropped()) == ([], {"ignored": 2})


def instrumented(app, version):
    route, body = otlp(app, navigation_timing())
    scope = {"name": "@opentelemetry/browser-instrumentation/navigation-timing", "version": version}
    body["resourceLogs"][0]["scopeLogs"][0]["scope"] = scope
    return route, body


def test_status_names_a_sender_that_is_too_old(collector):
    collector.send(
        faro("old", action(), sdk={"version": "1.16.0"}),
        faro("new", action(), sdk={"version": "2.0.2"}),
        otlp("traced", *document(), **{"telemetry.sdk.version": "1.30.1"}),
        instrumented("logged", "0.9.0"),
        instrumented("new", "0.11.0"),
    )
    said = sorted(message.split(",")[0] for message in collector.intake.notices("sdk"))
    assert said == [
        "The app 'logged' sends with OpenTelemetry's browser-instrumentation 0.9",
        "The app 'old' sends with Faro 1.16",
        "The app 'traced' sends with OpenTelemetry's SDK 1.30",
    ]
