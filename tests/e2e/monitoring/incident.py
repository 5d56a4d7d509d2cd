"""An app with an open incident. Finding one takes minutes, so it is stored before the service starts."""

import random

from rumline_aggregator.analysis.findings import Finding
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_aggregator.incidents.model import Incident
from rumline_aggregator.incidents.storage import write_incident
from rumline_collector.records import vitals_record
from rumline_core.ci_results import CiResult
from rumline_core.clock import MINUTE_MS, now_ms
from rumline_core.model.vitals import VitalReport
from rumline_core.settings import Settings
from rumline_core.store import Store
from rumline_core.store.ci_results import write_result
from testkit.store import envelope, event, put, record

INCIDENT_APP = "troubled"


def seed(data_dir):
    dice, end_ms = random.Random(0), now_ms()
    onset_ms = end_ms - 10 * MINUTE_MS
    times_ms = range(end_ms - 40 * MINUTE_MS, end_ms, 5000)
    finding = Finding("time", {"os": "ios"}, "request", None, 2, 1.6, 2.5, 120, 120, 100, 300)
    with Store(Settings(data_dir=data_dir)) as store:
        store.migrate()
        totals_ms = {ms: dice.randint(80, 120) * (3 if ms >= onset_ms else 1) for ms in times_ms}
        put(
            store,
            *(record([event(total)], ms, app=INCIDENT_APP, os="ios") for ms, total in totals_ms.items()),
        )
        # With these it can be chosen on every dashboard.
        put(store, vitals_record(envelope(INCIDENT_APP), end_ms * 10**6, [VitalReport("", "LCP", "/", 0, 1)]))
        write_result(store, CiResult(format=1, tool="score", app=INCIDENT_APP, headline="Scored"), end_ms)
        write_incident(
            store,
            Incident.of("abc", INCIDENT_APP, [finding], TimeRange(times_ms[0], onset_ms), onset_ms, end_ms),
        )
