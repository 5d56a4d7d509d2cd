"""However much Faro and OpenTelemetry send, Rumline's own beacons are not held up."""

import asyncio
import socket
import threading
from itertools import chain, repeat
from types import SimpleNamespace

import httpx
import pytest

from rumline_collector import sdk_turns
from rumline_collector.collector import Collector
from rumline_collector.joining.joiner import Joiner
from rumline_collector.spool import list_segments
from rumline_core.clock_watch import ClockWatch
from rumline_core.settings import Settings
from testkit.command import eventually
from testkit.intake import open_intake
from testkit.sdk_payloads import orphan_spans, otlp, span

pytestmark = pytest.mark.slow

ROUTE, ORPHANS = orphan_spans("shop", 2000)
BEACON = {"app": "shop", "events": [{"name": "open", "total": 5}]}


@pytest.mark.slow
def test_beacons_are_stored_while_the_joiner_is_busy_and_its_backlog_is_bounded(tmp_path, store, monkeypatch):
    busy, take = threading.Event(), Joiner.take
    monkeypatch.setattr(Joiner, "take", lambda joiner, rows: (busy.wait(), take(joiner, rows)))
    settings = Settings(data_dir=tmp_path, limits={"spool_bytes": 16 << 20})
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        httpx.Client(
            base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", trust_env=False, timeout=60
        ) as http,
        Collector(settings, store, listener, ClockWatch()),
    ):
        try:
            eventually(lambda: http.post(ROUTE, json=ORPHANS).status_code == 503, "the flood to be refused")
            assert http.post("/beacon", json=BEACON).status_code == 204
            eventually(lambda: store.query("SELECT 1 FROM events WHERE name = 'open'"), "the beacon's event")
            assert list_segments(settings.spool_dir / "parts")
        finally:
            busy.set()
        eventually(lambda: not list_segments(settings.spool_dir / "parts"), "the parts to be taken")
    assert store.query("SELECT count() FROM page_view_parts")[0][0] >= 2000


def test_a_beacon_passes_the_requests_that_wait_for_their_turn(tmp_path, monkeypatch):
    monkeypatch.setattr(sdk_turns, "MAX_WAITING", 2)
    # By this clock the first request's work takes 0.1 s, however busy the machine is, and then time stands.
    monkeypatch.setattr(sdk_turns, "time", SimpleNamespace(monotonic=chain([0, 0], repeat(0.1)).__next__))
    answered = []

    async def post(http, route, body):
        answered.append((await http.post(route, json=body)).status_code)

    async def flood(app):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://rum") as http:
            await http.post(ROUTE, json=small)
            await asyncio.gather(*(post(http, ROUTE, small) for _ in range(3)), post(http, "/beacon", BEACON))

    _, small = otlp("shop", span("open", 1, 0, 5))
    with open_intake(tmp_path) as intake:
        intake.loop.run_until_complete(flood(intake.app))
    assert answered == [503, 204, 200, 200]
