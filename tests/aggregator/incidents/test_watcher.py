"""The watcher on a real store, with a clock that the tests move."""

import itertools

import httpx
import pytest

from rumline_aggregator.context import Context
from rumline_aggregator.exporter.incidents import add_incidents
from rumline_aggregator.exporter.snapshot import Snapshot
from rumline_aggregator.incidents.lease import Lease
from rumline_aggregator.incidents.storage import find_incident, read_incidents
from rumline_aggregator.incidents.watcher import Watcher
from rumline_aggregator.notifications.destinations import DeliveryError
from rumline_core.clock import DAY_MS, MINUTE_MS, now_ms
from rumline_core.settings import Settings
from testkit.admin import serving_admin
from testkit.command import eventually
from testkit.topologies import open_two_shards
from testkit.visits import CART, Trouble, put_visits
from testkit.webhook import running_webhook

PRO = {"tag.plan": "pro"}
SLOW = Trouble(PRO, request_ms=1500)
_DAYS_AGO = itertools.count(60, -2)


class Scene:
    """An app on a day of its own, so that no test's watcher meets another's events."""

    def __init__(self, store, app, webhook):
        self.store, self.app, self.webhook = store, app, webhook
        self.start_ms = self.now_ms = now_ms() // MINUTE_MS * MINUTE_MS - next(_DAYS_AGO) * DAY_MS
        settings = Settings(notify=[webhook.url], admin_url="https://rum.example.com/")
        self.context = Context(settings, store, lambda: self.now_ms)

    def passes(self, minutes, *troubles):
        span = self.now_ms, self.now_ms + minutes * MINUTE_MS
        put_visits(self.store, self.app, span, 15 * minutes, *troubles)
        self.now_ms = span[1]

    def watcher(self):
        lease = Lease(self.store, hold_s=3600, settle_s=0)
        if self.store.shared:
            self.store.execute("INSERT INTO watchers SELECT watcher, 0, 0, 1 FROM watchers")
            lease.renew()
        return Watcher(self.context, lease)

    def incidents(self):
        return read_incidents(self.store, self.app)


def look(watcher):
    watcher.step()
    for outbox in watcher.outboxes:
        while outbox.send():
            pass


@pytest.fixture
def scene(store, request):
    with running_webhook() as webhook:
        yield Scene(store, request.node.originalname[5:60], webhook)


def test_an_incident_is_told_once_and_resolved_once_across_restarts(scene):
    scene.passes(30)
    look(watcher := scene.watcher())
    assert scene.incidents() == []

    scene.passes(5, SLOW)
    look(watcher)
    [opened] = scene.webhook.taken
    assert (opened["status"], opened["where"], opened["stage"]) == ("open", PRO, "request")
    assert opened["target"] == {"type": "request", "target": CART}
    assert opened["url"] == f"https://rum.example.com/?app={scene.app}&incident={opened['id']}"
    assert (
        abs(find_incident(scene.store, opened["id"]).started_ms - scene.start_ms - 30 * MINUTE_MS) < MINUTE_MS
    )
    snapshot = Snapshot(scene.context, [add_incidents])
    snapshot.refresh()
    assert f'rumline_open_incidents{{app="{scene.app}"}} 1.0' in snapshot.exposition().decode()
    assert f'audience="with plan=pro",incident="{opened["id"]}"' in snapshot.exposition().decode()

    scene.passes(6, SLOW)
    look(watcher := scene.watcher())
    assert len(scene.webhook.taken) == 1
    assert scene.incidents()[0].finding.visits > opened["visits"]

    scene.passes(5)
    look(watcher)
    look(scene.watcher())
    assert [(own["id"], own["status"]) for own in scene.webhook.taken[1:]] == [(opened["id"], "resolved")]
    with serving_admin(scene.context) as url, httpx.Client(base_url=url, trust_env=False) as client:

        def listed(**given):
            return client.get("/api/incidents", params={"app": scene.app, **given}).json()["incidents"]

        [incident] = listed()
        assert incident["started"] < incident["opened"] < incident["resolved"]
        assert (incident["resolution"], incident["url"]) == ("recovered", opened["url"])
        assert listed(status="open") == listed(to=scene.start_ms) == listed(app="other") == []
        assert listed(**{"tag.plan": ["free", "pro"]}) == listed(os="iOS") == [incident]
        assert listed(**{"tag.plan": "free"}) == []


def test_slow_events_that_arrive_long_after_open_nothing(scene):
    watcher = scene.watcher()
    scene.passes(60)
    look(watcher)
    late = scene.now_ms - 25 * MINUTE_MS, scene.now_ms - 22 * MINUTE_MS
    put_visits(scene.store, scene.app, late, 100, Trouble(render_ms=2000))
    look(watcher)
    look(scene.watcher())
    assert scene.incidents() == []


def test_a_quiet_audience_recovers_by_its_latest_visits(scene):
    scene.passes(30)
    scene.passes(5, SLOW)
    look(watcher := scene.watcher())
    put_visits(scene.store, scene.app, (scene.now_ms, scene.now_ms + 1000), 45)
    assert [own.status for own in scene.incidents()] == ["open"]
    scene.now_ms += 10 * MINUTE_MS
    look(watcher)
    assert [own.resolution for own in scene.incidents()] == ["recovered"]


def test_history_that_arrives_late_becomes_the_baseline(scene):
    watcher = scene.watcher()
    put_visits(scene.store, scene.app, (scene.now_ms - 40 * MINUTE_MS, scene.now_ms), 4)
    scene.passes(5, SLOW)
    look(watcher)
    assert scene.incidents() == []
    put_visits(scene.store, scene.app, (scene.start_ms - 40 * MINUTE_MS, scene.start_ms), 300)
    look(watcher)
    assert [own.finding.where for own in scene.incidents()] == [PRO]


def test_a_slow_server_and_its_lcp_are_one_incident(scene):
    scene.passes(30)
    scene.passes(5, Trouble(server_ms=3000, vitals={"LCP": 3}))
    look(scene.watcher())
    [told] = scene.webhook.taken
    assert [(own["measure"], own["where"]) for own in (told, *told["related"])] == [
        ("network", {}),
        ("LCP", {}),
    ]


def test_a_slow_canary_is_named_and_closed_when_it_is_rolled_back(scene):
    watcher = scene.watcher()
    scene.passes(30)
    span = scene.now_ms, scene.now_ms + 5 * MINUTE_MS
    put_visits(scene.store, scene.app, span, 20, Trouble(render_ms=1500), release="2")
    scene.passes(5)
    look(watcher)
    assert [(own.finding.where, own.status) for own in scene.incidents()] == [({"release": "2"}, "open")]
    scene.passes(6)
    for _ in range(10):
        look(watcher)
    assert [own.resolution for own in scene.incidents()] == ["no-traffic"]


def test_messages_wait_for_a_webhook_that_is_down_and_keep_their_order(scene):
    scene.passes(30)
    scene.passes(5, SLOW)
    scene.webhook.status = 503
    watcher = scene.watcher()
    for _ in range(2):
        with pytest.raises(DeliveryError, match="status 503"):
            look(watcher)
    scene.passes(5)
    watcher.step()
    assert watcher.outboxes[0].pending == 2
    scene.webhook.status = 200
    look(scene.watcher())
    assert [own["status"] for own in scene.webhook.taken] == ["open", "resolved"]


def test_of_two_aggregators_one_sends_and_the_other_takes_over():
    with open_two_shards() as store, running_webhook() as webhook:
        scene = Scene(store, "shared", webhook)
        leases = [Lease(store, hold_s=3600, settle_s=0.2) for _ in range(2)]
        watchers = [Watcher(scene.context, lease) for lease in leases]

        def holders(alive):
            for lease in alive:
                lease.renew()
            return [lease for lease in alive if lease.held]

        assert eventually(lambda: holders(leases), "a holder") == leases[:1]
        scene.passes(30)
        scene.passes(5, SLOW)
        for watcher in watchers * 2:
            look(watcher)
        leases[0].release()
        assert eventually(lambda: holders(leases[1:]), "the next holder") == leases[1:]
        scene.passes(5)
        for watcher in watchers * 2:
            look(watcher)
        assert [own["status"] for own in webhook.taken] == ["open", "resolved"]


def test_a_holder_that_stalls_lets_go_before_another_takes_over():
    with open_two_shards() as store:
        stalled, other = Lease(store, hold_s=2, settle_s=0), Lease(store, hold_s=2, settle_s=0)
        stalled.renew()
        eventually(lambda: other.renew() or other.held, "the lease to pass on")
        assert not stalled.held
