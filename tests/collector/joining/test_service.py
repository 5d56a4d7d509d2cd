"""Joining in a running service, through a kill."""

import pytest

from testkit.command import eventually
from testkit.sdk_payloads import SITE, action, document, faro, first_paint, navigation, otlp, traced
from testkit.service import running_service

pytestmark = pytest.mark.slow


def post(service, *requests):
    for route, body in requests:
        # Each on a connection of its own, so that they reach both workers.
        service.http.post(service.url + route, json=body, headers={"connection": "close"}).raise_for_status()


def test_a_kill_between_two_parts_loses_neither(tmp_path):
    load, fetch = document(firstContentfulPaint=750)
    with running_service(tmp_path, "--workers", 2, embedded=True) as service:
        post(service, faro("shop", navigation()))
        eventually(lambda: list(service.data_dir.glob("spool/waiting/*")), "the part to wait")
        post(service, otlp("shop", load), faro("shop", action()))
        service.kill()
    with running_service(tmp_path, "--workers", 2, embedded=True) as service:
        partners = [faro("shop", traced(SITE, 5010, 300, 500), first_paint()), otlp("shop", fetch)]
        post(service, *partners, *partners, faro("shop", navigation(), action()))
        service.wait_for(3, "shop")
        eventually(lambda: not list(service.data_dir.glob("spool/waiting/*")), "the end of all waiting")
        eventually(lambda: service.metric("rumline_spool_bytes") == 0, "an empty spool")
        groups = service.summary("shop", by="kind")
    found = {g["key"]["kind"]: {outcome: n for outcome, n in g["outcomes"].items() if n} for g in groups}
    assert found == {"load": {"ok": 2}, "transition": {"error": 1}}
