"""Incidents that a test opens and ends at will, and the notifier that tells of them."""

import secrets
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from rumline_aggregator.analysis.findings import Finding
from rumline_aggregator.analysis.traffic import Target, TimeRange
from rumline_aggregator.context import Context
from rumline_aggregator.incidents.model import Entry, Impact, Incident
from rumline_aggregator.incidents.storage import find_incident, write_incident
from rumline_aggregator.notifications.acknowledgements import acknowledge
from rumline_aggregator.notifications.mutes import Mute, write_mute
from rumline_aggregator.notifications.notifier import Notifier
from rumline_aggregator.notifications.services.base import DeliveryError
from rumline_core.admin_client import AdminClient
from rumline_core.clock import HOUR_MS, MINUTE_MS, parse_time_ms
from rumline_core.owner_secret import owner_secret
from rumline_core.settings import Settings
from testkit.admin import serving_admin
from testkit.visits import CART

ADMIN_URL = "https://rum.example.com"
FINDING = Finding(
    measure="time",
    where={"country": "BR", "os": "ios"},
    stage="request",
    target=Target("request", CART),
    change=2,
    low=1.6,
    high=2.5,
    events=412,
    visitors=57,
    base=300,
    head=900,
    since_ms=parse_time_ms("2026-03-01T14:05:20Z", "since"),
)


def opened(incident_id, app, now_ms, *findings):
    return Incident.of(incident_id, app, findings, TimeRange(now_ms - HOUR_MS, now_ms), now_ms, now_ms)


class Team:
    """One app with its settings, and a clock that only the test moves."""

    def __init__(self, store, app, now_ms, **settings):
        self.store, self.app, self.now_ms = store, app, now_ms
        self._settings = {"admin_url": ADMIN_URL}
        self.restarts(**settings)

    def restarts(self, **changed_settings):
        self._settings |= changed_settings
        self.context = Context(Settings(**self._settings), self.store, lambda: self.now_ms)
        self.notifier = Notifier(self.context, lambda: True, lambda: self.now_ms / 1000)
        self.context.problem_sources.append(lambda: self.notifier.problems())

    def waits(self, span_ms=MINUTE_MS):
        """Then every outbox sends all that it can."""
        self.now_ms += span_ms
        while self.notifier.digests.step():
            pass
        self.notifier.step()
        for outbox in self.notifier.outboxes:
            with suppress(DeliveryError):
                while outbox.send():
                    pass

    def incident(self, incident_id):
        return find_incident(self.store, incident_id)

    def opens(self, app=None, **finding):
        first = replace(FINDING, since_ms=self.now_ms, **finding)
        incident = opened(secrets.token_hex(6), app or self.app, self.now_ms, first)
        write_incident(self.store, incident)
        return incident.id

    def spreads(self, incident_id):
        incident = self.incident(incident_id)
        wider = replace(incident.finding, where={}, since_ms=self.now_ms)
        impact = Impact.of(wider, incident.base, self.now_ms, self.now_ms, 900 - incident.visitors)
        self._adds("spread", replace(incident, impacts=(*incident.impacts, impact)))

    def worsens(self, incident_id):
        self._adds("worsened", self.incident(incident_id))

    def ends(self, incident_id, how="recovered"):
        incident = self.incident(incident_id)
        impacts = tuple(
            replace(impact, hit_until_ms=self.now_ms, resolution=how) for impact in incident.impacts
        )
        self._adds("ended", replace(incident, impacts=impacts, resolved_ms=self.now_ms, resolution=how))

    def acknowledges(self, incident_id):
        acknowledge(self.store, self.incident(incident_id), self.now_ms, "ada")

    def mutes(self, span_ms, **scope):
        write_mute(self.store, Mute(self.app, self.now_ms, self.now_ms + span_ms, **scope))

    @contextmanager
    def api(self):
        """A client of the admin port, which finds the owner's secret as the commands do."""
        with (
            tempfile.TemporaryDirectory() as folder,
            owner_secret(Path(folder)) as secret,
            serving_admin(self.context, secret) as url,
        ):
            yield AdminClient(url)

    def _adds(self, kind, incident):
        entry = Entry(kind, self.now_ms, self.now_ms, (incident.finding,), incident.visitors)
        write_incident(self.store, replace(incident, timeline=(*incident.timeline, entry)))
