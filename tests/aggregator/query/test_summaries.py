import secrets
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.slow import latest_slow_events
from rumline_core.clock import HOUR_MS, MINUTE_MS, now_ms
from rumline_core.model.datasets import TIMINGS
from rumline_core.model.events import OUTCOMES
from rumline_core.settings import Settings
from testkit import reference
from testkit.store import event, put, record

pytestmark = pytest.mark.slow

NOW_MS = now_ms()


def selection(app, **filters):
    return Query(
        TIMINGS, (app,), NOW_MS - HOUR_MS, NOW_MS + 1, {key: (value,) for key, value in filters.items()}
    )


def summarise(store, app, *by, config=None, t_ms=None, max_stages=64, **fields):
    query = replace(selection(app), group_by=by, **fields)
    return Engine(store, Settings(**config or {})).timings(query, t_ms=t_ms, max_stages=max_stages).groups


EDGES = [edge + off for edge in (1, 100, 300, 1000, 1200, 2000) for off in (-1, 0, 1)]
durations = st.sampled_from(EDGES) | st.integers(0, 600_000)
events = st.builds(
    lambda total, outcome, stages: event(total, outcome=outcome, **stages),
    durations,
    st.sampled_from(OUTCOMES) | st.just("ok"),
    st.dictionaries(st.sampled_from(["a", "b", "c"]), durations),
)


@settings(max_examples=30)
@given(st.lists(events, min_size=1, max_size=120), st.sampled_from([300, 300.5, 100, 0.25, 500]))
@example([event(total) for total in range(1, 101)], 10)
@example([event(total) for total in EDGES], 300)
@example([event(total, outcome="aborted") for total in EDGES], 300)
def test_the_sql_agrees_with_the_definitions(store, sent, t_ms):
    app = secrets.token_hex(8)
    put(store, record(sent, NOW_MS, app=app))
    [group] = summarise(store, app, t_ms=t_ms)

    ok = [one for one in sent if one.outcome == "ok"]
    totals = [one.total_ms for one in ok]
    assert (group.apdex.satisfied, group.apdex.tolerating, group.apdex.frustrated) == reference.zones(
        sent, t_ms
    )
    assert group.outcomes == {outcome: sum(one.outcome == outcome for one in sent) for outcome in OUTCOMES}
    assert group.percentiles_ms == reference.percentiles(totals)
    assert [count for _, count in group.bands] == reference.bands(totals)
    assert group.slow == sum(one.total_ms > 2000 for one in sent)
    means = {name: share.mean_ms for name, share in group.stages.items()}
    assert means == pytest.approx(reference.stage_means(ok), abs=1e-6)
    for name in set(means) - {"unaccounted"}:
        timed = [one.stages[name] for one in ok if name in one.stages]
        assert group.stages[name].percentiles_ms == reference.percentiles(timed)


def test_no_events_give_no_group_and_early_aborts_no_score(store, app):
    assert summarise(store, app) == []
    put(store, record([event(50, outcome="aborted")], NOW_MS, app=app))
    [group] = summarise(store, app)
    assert (group.apdex.score, str(group.apdex), group.mean_ms) == (None, "NS [0.5]", None)


def test_t_is_the_names_else_the_apps_else_the_general_one_and_rescores_history(store, app):
    sent = [
        event(700, "own"),
        event(700, "plain"),
        event(700, "plain", kind="load"),
        event(700, kind="restore"),
    ]
    put(store, record(sent, NOW_MS, app=app))
    config = {
        "t_ms": {"restore": 100},
        "apps": {app: {"t_ms": {"transition": 600}, "names": {"own": {"t_ms": 700}}}},
    }

    def scores(config):
        groups = summarise(store, app, "name", "kind", config=config)
        return {tuple(group.key.values()): (group.apdex.t_ms, group.apdex.score) for group in groups}

    assert scores({})[("own", "transition")] == (500, 0.5)
    assert scores(config) == {
        ("own", "transition"): (700, 1),
        ("plain", "transition"): (600, 0.5),
        ("plain", "load"): (2000, 1),
        ("open", "restore"): (100, 0),
    }
    [whole] = summarise(store, app, config=config)
    assert (whole.apdex.t_ms, whole.apdex.score) == (None, 2.5 / 4)


def test_a_missing_network_phase_is_not_a_zero(store, app):
    loads = [event(900, kind="load", network={"dns": 40, "server": 100}), event(900, network={"server": 300})]
    put(store, record(loads, NOW_MS, app=app))
    [group] = summarise(store, app)
    assert {phase: share.mean_ms for phase, share in group.network.items()} == {"dns": 40, "server": 200}
    assert group.stages["unaccounted"].mean_ms == 900


def test_a_range_includes_its_start_and_leaves_out_its_end(store, app):
    start_ms = NOW_MS - HOUR_MS
    times = [start_ms - 1, start_ms, NOW_MS, NOW_MS + 1]
    put(store, *(record([event(10**place)], time_ms, app=app) for place, time_ms in enumerate(times)))
    [group] = summarise(store, app)
    assert (group.events, group.mean_ms) == (2, 55)


def test_a_flood_is_folded_and_displaces_no_busy_name_or_stage(store, app):
    real = [event(100, f"real-{n}", request=60, dom=30) for n in range(3) for _ in range(5)]
    junk = [event(900, f"junk-{n}", **{f"s{n}": 800}) for n in range(700)]
    junk += [event(100, "real-0", **{f"t{n}": 10}) for n in range(40)]
    put(store, record(real + junk, NOW_MS, app=app))
    groups = {g.key["name"]: g for g in summarise(store, app, "name", limits={"name": 4}, max_stages=3)}

    assert len(groups) == 5
    assert [groups[f"real-{n}"].events for n in range(3)] == [45, 5, 5]
    assert groups["(other)"].events == 699
    assert {"request", "dom", "(other)"} <= set(groups["real-0"].stages)
    for group in groups.values():
        assert len(group.stages) <= 3 + 2
        assert sum(share.mean_ms for share in group.stages.values()) == pytest.approx(group.mean_ms)


def test_a_series_has_no_point_where_there_were_no_events(store, app):
    minute_ms = NOW_MS - NOW_MS % MINUTE_MS
    times = [minute_ms - 5 * MINUTE_MS, minute_ms - 4 * MINUTE_MS - 1, minute_ms - MINUTE_MS]
    put(store, *(record([event(100)], time_ms, app=app) for time_ms in times))
    points = summarise(store, app, step_ms=MINUTE_MS)
    assert [(point.key["time_ms"], point.events) for point in points] == [(times[0], 2), (times[2], 1)]


def test_the_cause_of_a_slow_event_is_the_stage_furthest_over_its_usual_value(store, app):
    usual = [event(1600, request=1500, template=100)] * 20
    slow = [
        event(2400, age_ms=1, request=1600, template=800),
        event(5000, age_ms=2, request=1500, template=100),
        event(9000, age_ms=3, outcome="timeout", request=9000),
        event(3000, "bare", age_ms=4),
    ]
    put(store, record([*usual, *slow, event(2000)], NOW_MS, app=app))
    found = latest_slow_events(Engine(store, Settings()), selection(app))
    assert [one.cause and one.cause.stage for one in found] == ["template", "unaccounted", "request", None]
    assert (found[0].cause.ms, found[0].cause.usual_ms) == (800, 100)


@pytest.mark.parametrize(("fast", "slow"), [(3, 8), (1, 200), (0, 8)])
def test_slow_events_do_not_drag_up_the_usual_value(store, app, fast, slow):
    usual = [event(150, request=100, dom=20, paint=25)] * fast
    slowed = [event(2660 + n % 7, request=2600 - n % 3, dom=20 + n % 5, paint=25) for n in range(slow)]
    put(store, record([*usual, *slowed], NOW_MS, app=app))
    found = latest_slow_events(Engine(store, Settings()), selection(app))
    assert [(one.cause.stage, one.cause.usual_ms) for one in found] == [
        ("request", 100 if fast else None)
    ] * slow


def test_the_share_failed_is_of_the_events_that_the_count_holds(store, app):
    sent = [event(100), event(100, outcome="error"), event(50, outcome="aborted")]
    put(store, record(sent, NOW_MS, app=app))
    [group] = summarise(store, app)
    assert (group.apdex.count, group.failed_share) == (2, 0.5)
