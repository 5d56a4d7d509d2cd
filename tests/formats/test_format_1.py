"""A data directory and spool as format 1 wrote them. Never rebuild the archive: add one for a new format.

It holds three events and a vital of 1 October 2026, of which only rollups are left, and three events and a
vital of 1 December. Its spool has one new event, a repeated id, a newer value of that vital, and a torn tail.
"""

import tarfile
from pathlib import Path

import pytest

from testkit.command import eventually
from testkit.service import running_service

pytestmark = pytest.mark.slow

OCTOBER = {"from": "2026-10-01", "to": "2026-10-02"}
DECEMBER = {"from": "2026-12-01", "to": "2026-12-02"}
KEEP_EVERYTHING = "raw_days = 36500\nrollup_months = 1200"


def test_format_1_opens_with_its_known_figures(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        # Python before 3.11.4, such as Debian 12's, has no filters.
        archive.extraction_filter = getattr(tarfile, "tar_filter", None)
        archive.extractall(tmp_path)
    with running_service(tmp_path, config=KEEP_EVERYTHING, embedded=True) as service:
        eventually(lambda: service.metric("rumline_spool_bytes") == 0, "the spool to be shipped")
        assert service.api("status")["dropped"] == []
        assert not service.api("status")["store"]["damaged"]

        [rolled] = service.summary(**OCTOBER)
        assert (rolled["count"], rolled["apdex"]["score"], rolled["outcomes"]["error"]) == (3, 0.5, 1)
        assert (rolled["percentiles_ms"]["99"], rolled["stages"]["request"]["mean_ms"]) == (1240, 530)
        assert service.summary(**OCTOBER, by="country")[0]["key"] == {"country": "DE"}

        names = {group["key"]["name"]: group for group in service.summary(**DECEMBER, by="name")}
        scores = {name: (group["count"], group["apdex"]["score"]) for name, group in names.items()}
        assert scores == {"open": (2, 1), "/inbox": (1, 0.5), "Входящие": (1, 0.5)}
        assert names["open"]["stages"]["request"]["mean_ms"] == 225
        assert names["/inbox"]["network"]["dns"]["mean_ms"] == 30
        assert service.events(**DECEMBER, device="mobile", browser="safari", country="SE") == 1

        vitals = [service.api("vitals", app="mail", **day)["vitals"]["LCP"] for day in (OCTOBER, DECEMBER)]
        assert [(vital["count"], vital["p75"]) for vital in vitals] == [(1, 3000), (1, 1500)]
        [app] = service.api("status")["apps"]
        assert {release["release"] for release in app["releases"]} == {"0.9", "1"}
