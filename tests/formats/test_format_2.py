"""A data directory with nine migrations and a spool in format 2, left by a kill. Never rebuild the archive.

The apps shop and blog each had an incident, and that of shop is still open. Of two webhooks, /told has taken
every message and /untold none. Parts from Faro and OpenTelemetry wait in spool/waiting, with their partners
in the store. The spool has more parts, an event that was sent twice, and a newer value of a stored vital.
The figures here are those that the release which wrote the archive gives for it.
"""

import tarfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from testkit.command import eventually
from testkit.fake_clock import FakeClock
from testkit.service import running_service
from testkit.webhook import running_webhook

KILLED_S = 1_798_727_025
WEBHOOK_PORT = 28457  # deliveries are recorded under a hash of the URL
HOOKS = [f"http://127.0.0.1:{WEBHOOK_PORT}/{name}" for name in ("told", "untold")]
OPEN, RESOLVED = "0fd172addf23", "a20c4073b5f6"

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def webhook():
    """The port is fixed, so this waits for any other run of these tests on the machine."""

    def listen():
        with suppress(OSError):
            return stack.enter_context(running_webhook(WEBHOOK_PORT))

    with ExitStack() as stack:
        yield eventually(listen, f"port {WEBHOOK_PORT} to be free", timeout_s=300)


@pytest.fixture(scope="module")
def service(tmp_path_factory, webhook):
    """It is started ten seconds after the kill."""
    directory = tmp_path_factory.mktemp("format-2")
    with tarfile.open(Path(__file__).with_name("format-2.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "tar_filter", None)
        archive.extractall(directory)
    clock = FakeClock(directory)
    clock.set(f"{KILLED_S + 10 - time.time():+.0f}")
    config = f"refresh = 1\nnotify = {HOOKS}"
    with running_service(directory, config=config, env=clock.environment, embedded=True) as service:
        yield service


def durations(service, app):
    groups = service.summary(app, window="3h", by="name")
    return {group["key"]["name"]: (group["count"], group["mean_ms"]) for group in groups}


def vitals(service, app):
    found = service.api("vitals", app=app, window="3h")["vitals"]
    return {metric: (vital["count"], vital["p75"]) for metric, vital in found.items()}


def wait_for_a_search(service):
    def searched_s():
        return service.metric("rumline_watch_last_run_timestamp_seconds") or 0

    before_s = searched_s()
    eventually(lambda: searched_s() > before_s, "a search for incidents", timeout_s=180)


def test_the_open_incident_is_still_open_and_the_other_is_still_resolved(service):
    wait_for_a_search(service)
    [shop], [blog] = (service.api("incidents", app=app)["incidents"] for app in ("shop", "blog"))
    assert (shop["id"], shop["status"], shop["opened"]) == (OPEN, "open", "2026-12-31T14:23:34.172Z")
    assert (blog["id"], blog["resolution"]) == (RESOLVED, "recovered")
    assert (blog["started"], blog["resolved"]) == ("2026-12-31T14:21:01.709Z", "2026-12-31T14:23:38.238Z")
    assert (blog["change"], blog["events"], blog["visits"]) == (10.7807, 12, 12)
    for incident in (shop, blog):
        assert (incident["measure"], incident["where"]) == ("time", {"tag.plan": "pro"})
        assert (incident["stage"], incident["target"]["target"]) == ("request", "api.example.com/cart/:id")


def test_stored_and_spooled_events_count_once(service):
    service.wait_for(145, "shop", window="3h")
    assert durations(service, "shop") == {"cart": (145, 852.752)}
    assert durations(service, "blog") == {"cart": (158, 762.829)}
    eventually(lambda: vitals(service, "shop") == {"LCP": (1, 3200)}, "the vital's newer value")


def test_waiting_parts_are_joined(service):
    eventually(lambda: len(vitals(service, "otlp")) == 3, "the parts to have waited", timeout_s=120)
    assert vitals(service, "otlp") == {"LCP": (1, 2500), "FCP": (1, 2000), "TTFB": (1, 300)}
    assert vitals(service, "faro") == {"FCP": (1, 700)}
    service.wait_for(2, "otlp", window="3h")
    assert durations(service, "otlp") == {"/inbox": (1, 1700), "open": (1, 50)}
    assert durations(service, "faro") == {"/inbox": (1, 380), "open": (2, 600)}
    status = service.api("status")
    assert (status["dropped"], status["store"]["damaged"]) == ([], False)


def test_only_the_messages_that_were_owed_are_sent(service, webhook):
    def about_the_open_incident():
        return [message["status"] for message in webhook.taken if message.get("id") == OPEN]

    eventually(about_the_open_incident, "the message to /untold")
    wait_for_a_search(service)
    assert about_the_open_incident() == ["open"]
    sent = [(message.get("id"), message.get("status")) for message in webhook.taken]
    assert len(sent) == len(set(sent))
