"""Deleting and renaming, on one engine and through two shards.

Each test holds its app against a twin that was never sent what is deleted, or was sent the new names.
"""

import itertools
from dataclasses import replace

import orjson
import pytest

from rumline_aggregator.api.administration import delete_events, rename
from rumline_aggregator.backup import stream_backup
from rumline_aggregator.context import Context
from rumline_aggregator.deletion.eraser import erase, finish_interrupted, measure
from rumline_aggregator.integrity import Integrity
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_aggregator.rollups.editing.selection import Selection
from rumline_aggregator.rollups.retention import apply_retention
from rumline_aggregator.rollups.writer import RollupWriter
from rumline_aggregator.status import status
from rumline_aggregator.upkeep import Upkeep
from rumline_collector.records import vitals_record
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, now_ms
from rumline_core.clock_watch import ClockWatch
from rumline_core.errors import InputError, NotMeasuredError
from rumline_core.model.datasets import DATASETS, TIMINGS, WEB_VITALS
from rumline_core.model.events import Document, Target
from rumline_core.model.vitals import VitalReport
from rumline_core.settings import Settings
from rumline_core.store import StoreError
from rumline_core.store.learnt_routes import LearntRoute, write_learnt_routes
from rumline_core.store.parts import StoredPart, write_parts
from rumline_core.store.tables import stored_tables
from testkit.store import envelope, event, put, record, roll_all
from testkit.topologies import on_one_engine

pytestmark = pytest.mark.slow

NOW_MS = now_ms() // HOUR_MS * HOUR_MS
EXPIRED_MS = NOW_MS // DAY_MS * DAY_MS - 40 * DAY_MS
RECENT_MS = NOW_MS - 3 * HOUR_MS
TIMES_MS = (EXPIRED_MS + MINUTE_MS, EXPIRED_MS + HOUR_MS, RECENT_MS, RECENT_MS + MINUTE_MS)
PRIVATE = '/files/Ada\'s \\ "salary".pdf'
NAMES = (PRIVATE, "/files/b", "/files/b > #save", "/files/*", "/home")
SETTINGS = Settings(limits={"exact_events": 0})

# The tables with no column `app`, and why they hold nothing of one. Deleting an app covers all the others.
WITHOUT_APP = {
    "clock": "a time",
    "collectors": "replaced every few seconds",
    "deletions": "only an id once a deletion has ended",
    "migrations": "the schema",
    "periods": "counts",
    "vital_periods": "counts",
    "watchers": "heartbeats",
}
# By app: which of its visits, given as their name and time, its twin is sent, and under which name.
TWINS = {
    "by name": lambda name, _: name != PRIVATE and name,
    "by range": lambda name, time_ms: time_ms in (TIMES_MS[0], TIMES_MS[3]) and name,
    "by tag": lambda name, time_ms: (name != PRIVATE or time_ms < RECENT_MS) and name,
    "renamed": lambda name, _: (
        "/files/* > #save" if " > " in name else name if name == "/home" else "/files/*"
    ),
    "whole": lambda *_: None,
}


def visits(app, name_of=lambda name, _: name):
    for (place, sent), time_ms in itertools.product(enumerate(NAMES), TIMES_MS):
        if name := name_of(sent, time_ms):
            private = sent == PRIVATE
            labels = {"app": app, "release": f"r{place}", "country": "BR" if place % 2 else "DE"}
            labels["tags"] = {"user": "ada-lovelace"} if private else {}
            targets = [Target("request", "api.example.com/ada-only" if private else "api.example.com", 50)]
            events = [event(100 + 700 * n + place, name, attribution=targets, render=n) for n in range(3)]
            load = event(
                900, name, kind="load", network={"dns": 9}, document=Document(f"a.example{name}", 9, {})
            )
            yield record([*events, load], time_ms, **labels)
            yield vitals_record(envelope(**labels), time_ms * 10**6, [VitalReport("", "LCP", name, 0, place)])


@pytest.fixture(scope="module")
def context(store):
    put(
        store,
        *(visit for app, twin in TWINS.items() for visit in (*visits(app), *visits(f"{app} twin", twin))),
    )
    for dataset in DATASETS:
        roll_all(store, NOW_MS, dataset)
    while not apply_retention(store, SETTINGS, NOW_MS):
        pass
    for app in TWINS:
        incident = {"status": "r0", "segment": {"name": PRIVATE}, "text": f"{PRIVATE} and /home are slow."}
        columns = {"app": "String", "id": "String", "incident": "String"}
        store.insert("incidents", columns, [(app, app, orjson.dumps(incident).decode())])
        write_parts(store, [StoredPart(1, "part", RECENT_MS, False, orjson.dumps([PRIVATE]).decode(), app)])
    return Context(SETTINGS, store, lambda: NOW_MS)


def figures(store, app):
    """From the rollups of days, hours and minutes, by name, by audience and app-wide."""
    engine, everything = Engine(store, SETTINGS, lambda: NOW_MS), Query(TIMINGS, (app,), 0, NOW_MS)
    summaries = [
        engine.timings(everything.by("name", "release")),
        engine.timings(everything.by("country"), max_stages=0),
        engine.timings(replace(everything, step_ms=HOUR_MS, whole_wait=True)),
        engine.timings(replace(everything, start_ms=RECENT_MS, step_ms=MINUTE_MS), max_stages=0),
        engine.vitals(replace(everything, dataset=WEB_VITALS).by("name")),
    ]
    return [sorted(summary.groups, key=lambda group: repr(group.key)) for summary in summaries]


def tables_that_hold(store, app, text):
    """In any column of any of the app's rows, replaced ones too."""
    counts = (
        f"SELECT '{table}' FROM {table} WHERE app = {{app:String}} "
        "AND position(toString(tuple(*)), {text:String})"
        for table, columns in stored_tables(store).items()
        if "app" in columns
    )
    return {table for (table,) in store.query(" UNION ALL ".join(counts), {"app": app, "text": text})}


def incident_of(store, app):
    return orjson.loads(
        store.query("SELECT incident FROM incidents WHERE app = {app:String}", {"app": app})[0][0]
    )


def erase_through_failures(context, selection, monkeypatch):
    """The store fails after the first change, then after the fourth of the next attempt, and so on."""
    store, execute = context.store, context.store.execute
    if store.cluster:  # its statements take several times as long, and are cut off in the same way
        erase(context, selection)
        return
    for allowed in itertools.count(1, 3):
        calls = itertools.count(1)

        def failing(*arguments, allowed=allowed, calls=calls):
            execute(*arguments)
            if next(calls) == allowed and "ALTER TABLE deletions" not in arguments[0]:
                raise StoreError("killed")

        with monkeypatch.context() as patch:
            patch.setattr(store, "execute", failing)
            try:
                # A new start knows only what the store tells it.
                erase(context, selection) if allowed == 1 else finish_interrupted(
                    Context(SETTINGS, store, context.clock)
                )
                break
            except StoreError:
                pass
        if allowed == 1:
            assert not Integrity(store, SETTINGS, ClockWatch()).check()
            assert not RollupWriter(store, TIMINGS, context.clock).step()
    for dataset in DATASETS:
        roll_all(store, NOW_MS, dataset)
    assert allowed > 4


def test_every_table_is_reached_by_a_deletion_or_holds_nothing_of_an_app(store):
    assert {table for table, columns in stored_tables(store).items() if "app" not in columns} <= {
        *WITHOUT_APP
    }


def test_a_name_is_deleted_everywhere_through_failures(context, store, monkeypatch):
    selection = Selection(app="by name", filters={"name": (PRIVATE,)})
    extent = measure(context, selection)
    assert (extent.done, extent.events, extent.vitals, extent.names) == (False, 16, 4, [PRIVATE])
    assert "go on counting the deleted vitals" in extent.notes[0]
    assert {"events", "rollups", "vital_reports", "incidents"} <= tables_that_hold(store, "by name", "salary")

    erase_through_failures(context, selection, monkeypatch)
    assert figures(store, "by name") == figures(store, "by name twin")
    for text in ("salary", "ada-"):
        assert tables_that_hold(store, "by name", text) == set()
    assert store.query("SELECT 1 FROM releases WHERE app = 'by name' AND release = 'r0'") == []
    redacted = {"status": "r0", "segment": {"name": "(deleted)"}, "text": "(deleted) and /home are slow."}
    assert incident_of(store, "by name") == redacted
    assert not store.query("SELECT 1 FROM system.mutations WHERE command LIKE '%salary%'")


@on_one_engine
def test_a_range_that_cuts_an_expired_day_and_an_hour(context, store):
    cut = measure(context, Selection(app="by range", start_ms=EXPIRED_MS + 1, end_ms=EXPIRED_MS + HOUR_MS))
    assert (cut.events, "only a part of the hour" in cut.notes[0]) == (0, True)
    extent = erase(context, Selection(app="by range", start_ms=TIMES_MS[1], end_ms=TIMES_MS[3]))
    assert (extent.done, extent.events, extent.vitals, extent.notes) == (True, 40, 10, [])
    assert figures(store, "by range") == figures(store, "by range twin")
    assert incident_of(store, "by range")["segment"] == {"name": PRIVATE}


@on_one_engine
def test_a_filter_that_rollups_lack_leaves_the_expired_days_and_says_so(context, store):
    extent = erase(context, Selection(app="by tag", filters={"tag.user": ("ada-lovelace",)}))
    assert (extent.events, "cannot be narrowed by tag.user" in extent.notes[0]) == (8, True)
    assert figures(store, "by tag") == figures(store, "by tag twin")
    assert tables_that_hold(store, "by tag", "ada-") == set()


def test_a_pattern_is_applied_to_stored_names_through_failures(context, store, monkeypatch):
    erase_through_failures(context, Selection(app="renamed", pattern="/files/*"), monkeypatch)
    assert figures(store, "renamed") == figures(store, "renamed twin")
    assert tables_that_hold(store, "renamed", "salary") == set()
    assert incident_of(store, "renamed")["text"] == "/files/* and /home are slow."


@on_one_engine
def test_a_learnt_pattern_spares_the_pages_that_a_collector_would(context, store):
    pattern, app = "/:name/:name", "learnt"
    routes = [(pattern, ""), ("/files/:name", ""), ("/hilfe/konto", pattern)]
    write_learnt_routes(store, app, [LearntRoute(*route) for route in routes])
    site = {"routes": ["/team/:name"], "names": {"/acme/cart": {"t_ms": 300}}}
    spared = ["/docs/intro", "/files/:name", "/hilfe/konto", "/team/:name", "/team/old", "/acme/cart"]
    targets = [Target("request", "hub.example/api/ada/notes/stars", 5)]
    events = [event(1, "/ada/notes > POST /ada/notes/star", attribution=targets), event(1, "/bob/site/")]
    put(store, record([*events, *(event(1, name) for name in spared)], RECENT_MS, app=app))

    context = replace(context, settings=Settings(apps={app: site}))
    assert rename(context, [("app", app), ("pattern", pattern)]).events == 2
    names = {name for (name,) in store.query(f"SELECT name FROM events WHERE app = '{app}'")}
    assert names == {*spared, pattern, f"{pattern} > POST {pattern}/star"}
    assert tables_that_hold(store, app, "ada") == set()


@on_one_engine
def test_a_count_names_what_repeats_the_page_and_an_open_range_reaches_the_future(context, store):
    targets = [Target("request", "hub.example/api/files/b", 5)]
    events = [event(1, "/files/b"), event(1, "/files/b > #save"), event(1, "/", attribution=targets)]
    put(store, record([*events, event(1, "/files/b2")], NOW_MS + 550 * DAY_MS, app="ahead"))
    asked = {"app": "ahead", "name": "/files/b", "from": str(NOW_MS), "dry_run": "true"}
    extent = delete_events(context, [*asked.items()])
    assert (extent.events, extent.notes[0].rpartition(": ")[2]) == (1, "/, /files/b > #save")


@on_one_engine
@pytest.mark.parametrize("bound", ["from", "to"])
def test_a_date_without_dashes_is_not_taken_for_unix_time(context, bound):
    def count(time):
        return delete_events(context, [("app", "absent"), (bound, time), ("dry_run", "true")]).events

    for time in ("2026", "202603", "2026030112", "202603011230"):
        with pytest.raises(InputError, match=f"{bound} could be a date or Unix time"):
            count(time)
    assert [count(time) for time in ("20260301", "1772366400", "1772366400000", "2000000000")] == [0] * 4


@on_one_engine
@pytest.mark.parametrize(("dry_run", "step"), [("true", "store"), ("false", "store and clear")])
def test_the_spool_is_stored_once(context, dry_run, step):
    steps = []
    upkeep = Upkeep(lambda: steps.append("store"), lambda *_: steps.append("store and clear"))
    delete_events(replace(context, upkeep=upkeep), [("app", "absent"), ("dry_run", dry_run)])
    assert steps == [step]


@on_one_engine
def test_a_deletion_that_keeps_failing_shows_in_the_status_until_it_is_finished(context, store, monkeypatch):
    def refuse(*_):
        raise StoreError("no room")

    put(store, record([event(1)], RECENT_MS, app="stuck"))
    restarted = replace(context, upkeep=Upkeep())
    with monkeypatch.context() as patch:
        patch.setattr("rumline_aggregator.deletion.eraser.delete_rows", refuse)
        with pytest.raises(StoreError, match=r"goes on trying.*no room"):
            erase(context, Selection(app="stuck"))
        with pytest.raises(StoreError):
            finish_interrupted(restarted)
    for each in (context, restarted):
        assert [(p.kind, p.message.endswith("no room")) for p in status(each).problems] == [
            ("deletion", True)
        ]
    for each in (restarted, context):  # the second finds that another aggregator has finished it
        finish_interrupted(each)
        assert status(each).problems == []


@on_one_engine
def test_a_backup_that_a_deletion_overtakes_is_refused(context, store):
    chunks = stream_backup(store, None, NOW_MS)
    next(chunks)
    erase(context, Selection(app="absent", filters={"name": ("/",)}))
    with pytest.raises(NotMeasuredError, match="while the backup was made"):
        list(chunks)


def test_an_app_is_deleted_and_no_deletion_looks_like_damage(context, store, tmp_path):
    others = figures(store, "by range twin")
    assert erase(context, Selection(app="whole")).events == 80
    assert tables_that_hold(store, "whole", "whole") == set()
    assert figures(store, "by range twin") == others
    integrity = Integrity(store, Settings(data_dir=tmp_path), ClockWatch(lambda: NOW_MS))
    assert (integrity.check(), integrity.findings()) == (True, [])
