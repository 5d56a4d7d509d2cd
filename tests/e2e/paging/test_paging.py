"""From a failing request of a real app, with only the tag, to the pager.

Chromium loads docsify with and without the fault. What the tag then sends is stored again for each of an
hour's visitors, and the test moves the clock. benchmarks/paging.py gives each visitor a real load, and runs
real services.
"""

import json
import re
from contextlib import closing

import pytest

from rumline_aggregator.incidents.lease import Lease
from rumline_aggregator.incidents.storage import read_incidents
from rumline_aggregator.incidents.watcher import Watcher
from rumline_core.clock import HOUR_MS, MINUTE_MS, now_ms
from rumline_core.model.events import Event
from testkit.apps.docsify import docsify
from testkit.apps.proxy import Fault, faulty_proxy
from testkit.command import eventually
from testkit.intake import parsers
from testkit.on_call import Team
from testkit.services.proxy import URLS, running_services
from testkit.snippet.site import STATIC, Reply, Server
from testkit.store import open_store, put, record

COUNTRIES = ("BR", "DE", "US")
APPS = ("plain", "muted")


@pytest.fixture
def loads(chromium, tmp_path):
    """The event of a real load, by whether the app's request for its content failed."""
    events, failing = {}, False

    def respond(request, body):
        if request.command == "GET":
            return Reply((STATIC / "rumline-auto.js").read_text())
        if json.loads(body).get("events"):
            events.setdefault(failing, Event(*parsers()["/beacon"](b"", body).events[0]))
        return Reply(status=204)

    def fault(request):
        return Fault(status=500 if failing and re.search(app.waits[0].culprit, request.path) else None)

    with docsify(tmp_path / "app", ["tides"]) as app, closing(Server(respond)) as collector:
        tag = f'<script async src="{collector.url}/rumline-auto.js" data-app="docs"></script>'
        with faulty_proxy(app.url, tag, fault) as url:
            for failing in (False, True):
                with chromium.new_context() as context:
                    context.new_page().goto(url)
                    eventually(lambda: failing in events, "the load's beacon", timeout_s=120)  # noqa: B023
    assert [events[failing].outcome for failing in (False, True)] == ["ok", "error"]
    return events


def test_the_pager_gets_one_alert_one_update_and_one_close(loads, tmp_path, monkeypatch):
    with open_store(tmp_path / "data") as store, running_services() as services:
        for name, value in services.environment.items():
            monkeypatch.setenv(name, value)
        team, pager = (
            Team(store, "muted", now_ms() - 2 * HOUR_MS, notify=[URLS["pagerduty"]]),
            services["pagerduty"],
        )

        def visitors_come(minutes, failing):
            times_ms = range(team.now_ms, team.now_ms + minutes * MINUTE_MS, 4000)
            records = []
            for number, time_ms in enumerate(times_ms):
                country = COUNTRIES[number % len(COUNTRIES)]
                for app in APPS:
                    event = loads[country in failing]._replace(id=f"{app}{time_ms}", age_ms=0)
                    records.append(record([event], time_ms, app=app, country=country, visitor=str(time_ms)))
            put(store, *records)
            team.now_ms = times_ms.stop

        def after_a_restart(failing):
            team.restarts()
            watcher = Watcher(team.context, Lease(store))
            for _ in range(2):
                visitors_come(3, failing)
                watcher.step()
                team.waits(0)
            assert list(watcher.problems()) == []
            apps = {f"rumline-{incident.id}": incident.app for incident in read_incidents(store)}
            return [[what for what, key in pager.events if apps[key] == app] for app in APPS]

        visitors_come(40, ())
        assert after_a_restart(["BR"]) == [["alert"], ["alert"]]
        team.mutes(HOUR_MS)
        assert after_a_restart(COUNTRIES) == [["alert", "update"], ["alert"]]
        assert after_a_restart(()) == [["alert", "update", "close"], ["alert", "close"]]
    assert len(pager.taken) == 5
    assert "In Brazil, errors and timeouts are up" in pager.alerts[0].summary
    assert any("It now hits everyone." in text for alert in pager.alerts for text in alert.updates)
