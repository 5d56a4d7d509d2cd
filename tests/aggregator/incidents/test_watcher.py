"""The watcher on a real store, with a clock that the tests move."""

import itertools
import re
import threading
import time
from dataclasses import replace
from functools import partial

import httpx
import pytest

from rumline_aggregator.analysis.traffic import Target
from rumline_aggregator.context import Context
from rumline_aggregator.exporter.incidents import add_incidents, watch_source
from rumline_aggregator.exporter.snapshot import Snapshot
from rumline_aggregator.incidents.lease import Lease
from rumline_aggregator.incidents.lifecycle import AppWatch
from rumline_aggregator.incidents.storage import find_incident, read_incidents, write_incident
from rumline_aggregator.incidents.watcher import BEHIND_S, Watcher
from rumline_core.clock import DAY_MS, MINUTE_MS, now_ms
from rumline_core.settings import Settings
from rumline_core.store import QueryLimitError
from testkit.admin import serving_admin
from testkit.command import eventually
from testkit.store import event, put, record
from testkit.topologies import on_one_engine, open_two_shards
from testkit.visits import CART, Trouble, put_visits

pytestmark = pytest.mark.slow

PRO = {"tag.plan": "pro"}
SLOW = Trouble(PRO, request_ms=1500)
_DAYS_AGO = itertools.count(60, -2)


class Scene:
    """An app on a day of its own, so that no test's watcher meets another's events."""

    def __init__(self, store, app):
        self.store, self.app = store, app
        self.start_ms = self.now_ms = now_ms() // MINUTE_MS * MINUTE_MS - next(_DAYS_AGO) * DAY_MS
        settings = Settings(admin_url="https://rum.example.com/", refresh=0.1)
        self.context = Context(settings, store, lambda: self.now_ms)

    def passes(self, minutes, *troubles):
        span = self.now_ms, self.now_ms + minutes * MINUTE_MS
        put_visits(self.store, self.app, span, 15 * minutes, *troubles)
        self.now_ms = span[1]

    def watcher(self, **options):
        lease = Lease(self.store, hold_s=3600, settle_s=0)
        if self.store.shared:
            self.store.execute("INSERT INTO watchers SELECT watcher, 0, 0, 1 FROM watchers")
            lease.renew()
        return Watcher(self.context, lease, **options)

    def incidents(self):
        return read_incidents(self.store, self.app)


def search(watcher):
    """A search that fails says so only in the status."""
    watcher.step()
    assert list(watcher.problems()) == []


@pytest.fixture
def scene(store, request):
    yield Scene(store, request.node.originalname[5:60])
    # One that stays open would be followed by the watcher of every later test.
    for incident in read_incidents(store, only_open=True):
        write_incident(store, replace(incident, resolved_ms=incident.opened_ms, resolution="lasting"))


def test_an_incident_opens_once_and_is_resolved_once_across_restarts(scene):
    scene.passes(30)
    search(watcher := scene.watcher())
    assert scene.incidents() == []

    scene.passes(5, SLOW)
    search(watcher)
    [opened] = scene.incidents()
    assert (opened.status, opened.finding.where, opened.finding.stage) == ("open", PRO, "request")
    assert opened.finding.target == Target("request", CART)
    assert find_incident(scene.store, opened.id) == opened
    assert abs(opened.started_ms - scene.start_ms - 30 * MINUTE_MS) < MINUTE_MS
    snapshot = Snapshot(scene.context, [add_incidents])
    snapshot.refresh()
    assert f'rumline_open_incidents{{app="{scene.app}"}} 1.0' in snapshot.exposition().decode()
    assert f'audience="with plan=pro",incident="{opened.id}"' in snapshot.exposition().decode()

    scene.passes(6, SLOW)
    search(watcher := scene.watcher())
    [followed] = scene.incidents()
    assert (followed.timeline, followed.visitors > opened.visitors) == (opened.timeline, True)

    scene.passes(5)
    search(watcher)
    search(scene.watcher())
    with (
        serving_admin(scene.context) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):

        def listed(**given):
            return client.get("/api/incidents", params={"app": scene.app, **given}).json()["incidents"]

        [incident] = listed()
        assert incident["started"] < incident["opened"] < incident["ended"] < incident["resolved"]
        assert [entry["kind"] for entry in incident["timeline"]] == ["opened", "ended"]
        assert incident["peak"] >= incident["change"] > 1
        assert incident["resolution"] == "recovered"
        assert incident["url"] == f"https://rum.example.com/?app={scene.app}&incident={opened.id}"
        assert listed(status="open") == listed(to=scene.start_ms) == listed(app="other") == []
        assert listed(**{"tag.plan": ["free", "pro"]}) == listed(os="iOS") == [incident]
        assert listed(**{"tag.plan": "free"}) == []


@on_one_engine
def test_slow_events_that_arrive_long_after_open_nothing(scene):
    watcher = scene.watcher()
    scene.passes(60)
    search(watcher)
    late = scene.now_ms - 25 * MINUTE_MS, scene.now_ms - 22 * MINUTE_MS
    put_visits(scene.store, scene.app, late, 100, Trouble(render_ms=2000))
    search(watcher)
    search(scene.watcher())
    assert scene.incidents() == []


@on_one_engine
def test_a_quiet_audience_recovers_by_its_latest_visits(scene):
    scene.passes(30)
    scene.passes(5, SLOW)
    search(scene.watcher())
    put_visits(scene.store, scene.app, (scene.now_ms, scene.now_ms + 1000), 45)
    assert [incident.status for incident in scene.incidents()] == ["open"]
    scene.now_ms += 10 * MINUTE_MS
    search(scene.watcher())
    assert [incident.resolution for incident in scene.incidents()] == ["recovered"]


@on_one_engine
def test_history_that_arrives_late_becomes_the_baseline(scene):
    watcher = scene.watcher()
    put_visits(scene.store, scene.app, (scene.now_ms - 40 * MINUTE_MS, scene.now_ms), 4)
    scene.passes(5, SLOW)
    search(watcher)
    assert scene.incidents() == []
    put_visits(scene.store, scene.app, (scene.start_ms - 40 * MINUTE_MS, scene.start_ms), 300)
    search(watcher)
    assert [incident.finding.where for incident in scene.incidents()] == [PRO]


def test_a_slow_server_and_its_lcp_are_one_incident(scene):
    scene.passes(30)
    scene.passes(5, Trouble(server_ms=3000, vitals={"LCP": 3}))
    search(scene.watcher())
    [incident] = scene.incidents()
    [opened] = incident.timeline
    assert [(finding.measure, finding.where) for finding in opened.findings] == [("network", {}), ("LCP", {})]


def test_a_slow_canary_is_named_and_closed_when_it_is_rolled_back(scene):
    watcher = scene.watcher()
    scene.passes(30)
    span = scene.now_ms, scene.now_ms + 5 * MINUTE_MS
    put_visits(scene.store, scene.app, span, 20, Trouble(render_ms=1500), release="2")
    scene.passes(5)
    search(watcher)
    assert [(incident.finding.where, incident.status) for incident in scene.incidents()] == [
        ({"release": "2"}, "open")
    ]
    scene.passes(6)
    for _ in range(10):
        search(watcher)
    assert [incident.resolution for incident in scene.incidents()] == ["no-traffic"]


@on_one_engine
def test_a_new_script_with_longer_loads_and_interactions_opens_nothing(scene):
    def loads(minutes, release, *events):
        times_ms = range(scene.now_ms, scene.now_ms + minutes * MINUTE_MS, 4000)
        put(
            scene.store,
            *(record(events, ms, app=scene.app, release=release, visit=f"v{ms}") for ms in times_ms),
        )
        scene.now_ms += minutes * MINUTE_MS

    loads(30, "1", event(400, "/", kind="load"))
    watcher = scene.watcher()
    for _ in range(3):
        loads(4, "2", event(2500, "/", kind="load", end="content"), event(3000, "/ save", kind="interaction"))
        search(watcher)
    assert scene.incidents() == []
    loads(5, "2", event(2500, "/", kind="load"))
    watcher.step()
    assert [incident.finding.measure for incident in scene.incidents()] == ["time"]


@on_one_engine
def test_traffic_that_stops_is_an_incident_until_it_is_back(scene):
    watcher = scene.watcher()
    scene.passes(30)
    scene.now_ms += 6 * MINUTE_MS
    watcher.step()
    [incident] = scene.incidents()
    assert (incident.finding.measure, incident.finding.where, incident.finding.change) == ("traffic", {}, -1)
    scene.passes(4)
    scene.watcher().step()
    [incident] = scene.incidents()
    assert incident.ended_ms - incident.started_ms == pytest.approx(6 * MINUTE_MS, abs=10_000)


def test_an_app_that_hangs_or_fails_shows_as_a_problem_and_holds_up_no_other(scene, monkeypatch):
    hanging, failing, step = threading.Event(), threading.Event(), AppWatch.step
    others = {f"{scene.app[:40]}-{trouble}": trouble for trouble in ("hangs", "fails")}

    def troubled_step(watch, *arguments):
        if others.get(watch.app) == "hangs":
            hanging.wait()
        if others.get(watch.app) == "fails" and not failing.is_set():
            raise QueryLimitError("it needs too much memory")
        return step(watch, *arguments)

    def problems():
        return [problem["message"] for problem in client.get("/api/status").json()["problems"]]

    monkeypatch.setattr(AppWatch, "step", troubled_step)
    scene.passes(30)
    for app in others:
        put_visits(scene.store, app, (scene.now_ms, scene.now_ms + MINUTE_MS), 1)
    scene.passes(5, SLOW)
    skipped_s = [0]
    watcher = scene.watcher(monotonic=lambda: time.monotonic() + skipped_s[0])
    snapshot = Snapshot(scene.context, [watch_source(watcher)])
    with (
        serving_admin(scene.context) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
        watcher.running(),
    ):
        try:
            eventually(scene.incidents, "the incident of the sound app")
            [problem] = eventually(problems, "the failure")
            assert "-fails fails, so incidents may be missed: it needs too much memory" in problem
            assert problem in client.get("/").text
            skipped_s[0] = BEHIND_S + 1
            eventually(
                lambda: any("-hangs has not finished for 3" in text for text in problems()), "the delay"
            )
            snapshot.refresh()
            assert re.search(r"^rumline_watch_problems [1-9]", snapshot.exposition().decode(), re.MULTILINE)
        finally:
            failing.set()
            hanging.set()
        skipped_s[0] *= 3
        eventually(lambda: not problems(), "the end of the problems")


def test_of_two_aggregators_one_watches_and_the_other_takes_over():
    with open_two_shards() as store:
        scene = Scene(store, "shared")
        leases = [Lease(store, hold_s=3600, settle_s=0.2) for _ in range(2)]
        written = []
        watchers = [Watcher(scene.context, lease, partial(written.append, lease)) for lease in leases]

        def holders(alive):
            for lease in alive:
                lease.renew()
            return [lease for lease in alive if lease.held]

        assert eventually(lambda: holders(leases), "a holder") == leases[:1]
        scene.passes(30)
        scene.passes(5, SLOW)
        for watcher in watchers * 2:
            search(watcher)
        leases[0].release()
        assert eventually(lambda: holders(leases[1:]), "the next holder") == leases[1:]
        scene.passes(5)
        for watcher in watchers * 2:
            search(watcher)
        assert (written, [incident.resolution for incident in scene.incidents()]) == (leases, ["recovered"])


def test_a_holder_that_stalls_lets_go_before_another_takes_over():
    with open_two_shards() as store:
        stalled, other = Lease(store, hold_s=2, settle_s=0), Lease(store, hold_s=2, settle_s=0)
        stalled.renew()
        eventually(lambda: other.renew() or other.held, "the lease to pass on")
        assert not stalled.held
