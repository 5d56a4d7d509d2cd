"""The collector's rules on who may send hold for the other formats too."""

import asyncio
from contextlib import closing

import httpx
import pytest

from rumline_collector.app import PublicApp
from rumline_collector.counters import ACCEPTED, DROPS, SharedCounters
from rumline_collector.writer import SpoolFullError
from rumline_core.model.drops import Drop
from rumline_core.settings import Settings

ORIGIN = {"origin": "https://shop.example"}
VITALS = {"name": "LCP", "metric": "LCP", "value": 5}
REQUESTS = {
    "web-vitals": lambda app: (f"/beacon/web-vitals?app={app}", {"json": [VITALS] * 2}, 2),
    "boomerang": lambda app: (f"/beacon/boomerang?app={app}", {"data": {"u": "/a", "t_done": 5}}, 1),
    "snippet": lambda app: (
        "/beacon",
        {"json": {"app": app, "vitals": [VITALS] * 2, "events": [{"name": "a", "total": 1}]}},
        3,
    ),
}


class Spool(list):
    full = False

    def append(self, record):
        if self.full:
            raise SpoolFullError("the disk is full")
        super().append(record)


@pytest.mark.parametrize("request_for", REQUESTS.values(), ids=REQUESTS)
def test_apps_origins_bots_and_a_full_spool(request_for, tmp_path):
    settings = Settings(data_dir=tmp_path, apps={"shop": {"origins": [ORIGIN["origin"]]}})
    spool = Spool()

    async def run(shared):
        transport = httpx.ASGITransport(PublicApp(settings, spool, shared, 0, b"key"))
        async with httpx.AsyncClient(transport=transport, base_url="http://collector.test") as client:
            for app, headers, status, reason in (
                ("other", ORIGIN, 403, Drop.APP_NOT_ALLOWED),
                ("shop", {"origin": "https://else.example"}, 403, Drop.ORIGIN_NOT_ALLOWED),
                ("shop", ORIGIN | {"user-agent": "Googlebot/2.1"}, 204, Drop.BOT),
                ("shop", ORIGIN, 503, Drop.SPOOL_FULL),
                ("shop", ORIGIN, 204, None),
            ):
                assert (spool, shared.total(ACCEPTED)) == ([], 0)
                spool.full = reason is Drop.SPOOL_FULL
                address, body, count = request_for(app)
                assert (await client.post(address, headers=headers, **body)).status_code == status
                assert shared.total(DROPS[reason] if reason else ACCEPTED) == count

    with closing(SharedCounters.create(1)) as shared:
        asyncio.run(run(shared))
    assert len(spool) == 1
