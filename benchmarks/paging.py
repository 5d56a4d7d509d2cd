"""From a failing API to a pager, in Chromium, on a real app with only the tag.

The app's API fails for visitors from Brazil, then for all, and then works again. Each beacon is copied to one
app for each way of handling the incident, and the stand-in for PagerDuty must get what each calls for.
The services' clock is moved on between visitors, so an hour takes a few minutes.

python -m benchmarks.paging INSTALLED --app mailpit

INSTALLED is the folder that testkit.apps.catalogue.install fills.
"""

import argparse
import itertools
import json
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

from rumline_core.chromium import launch_chromium
from testkit.apps.catalogue import APPS, TITLES
from testkit.apps.proxy import Fault, faulty_proxy
from testkit.command import eventually
from testkit.fake_clock import FakeClock
from testkit.service import run_rumline, running_service
from testkit.services.proxy import URLS, running_services
from testkit.snippet.site import Reply, Server

EXPECTED = {
    "plain": ["alert", "update", "close"],
    "restarted": ["alert", "update", "close"],
    "acknowledged": ["alert", "acknowledge", "update", "close"],
    "incident-muted": ["alert", "close"],
    "audience-muted": ["alert", "close"],  # the alert comes with the spread
    "app-muted": [],
}
COUNTRIES = ("BR", "DE", "US")
CONFIG = f"""
refresh = 10
notify = ["{URLS["pagerduty"]}"]
trusted_proxies = ["127.0.0.1"]
country_header = "CF-IPCountry"
"""
AGENT = (
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
)
MAX_PHASE_MINUTES = 20


class Edge:
    """Stands before the collectors as a CDN would, and says where the present visitor is."""

    def __init__(self):
        self.services, self.visitor, self.country = {}, 0, ""
        self.is_hit = False
        self.loads = Counter()  # by whether the visitor's request was failed, and by the outcome

    def service(self, app):
        return self.services["restarted" if app == "restarted" else "steady"]

    def respond(self, request, body):
        if request.command == "GET":
            service = self.service("plain")
            answer = service.http.get(service.url + request.path)
            return Reply(answer.text, answer.status_code)
        beacon = json.loads(body)
        address = f"198.18.{self.visitor // 250}.{self.visitor % 250 + 1}"
        headers = {"user-agent": AGENT, "x-forwarded-for": address, "cf-ipcountry": self.country}
        for app in EXPECTED:
            service = self.service(app)
            service.http.post(f"{service.url}/beacon", json=beacon | {"app": app}, headers=headers)
        events = beacon.get("events", [])
        self.loads.update((self.is_hit, event["outcome"]) for event in events if event.get("kind") == "load")
        return Reply(status=204)

    def tally(self):
        """If no incident opens, this tells a fault of the tag from one of the watcher."""
        counts = sorted(self.loads.items())
        return ", ".join(f"{n} {'broken' if hit else 'working'} loads as {sent}" for (hit, sent), n in counts)


class Run:
    def __init__(self, stack, directory, app):
        self.directory, self.load = directory, app.waits[0]
        self.clock, self.minute, self.failing = FakeClock(directory), 0, ()
        self.stand_ins = stack.enter_context(running_services())
        self.edge, self.restartable = Edge(), stack.enter_context(ExitStack())
        self.start("steady", stack)
        self.start("restarted", self.restartable)
        edge_url = stack.enter_context(closing(Server(self.edge.respond))).url
        tag = f'<script async src="{edge_url}/rumline-auto.js" data-app="plain"></script>'
        self.url = stack.enter_context(faulty_proxy(app.url, tag, self.fault))
        # Mailpit's Content Security Policy would have to name the collector.
        self.page = stack.enter_context(launch_chromium()).new_page(bypass_csp=True)
        self.began_s = time.monotonic()
        self.visitors = itertools.count()

    def start(self, name, stack):
        environment = self.clock.environment | self.stand_ins.environment
        service = running_service(self.directory / name, config=CONFIG, env=environment, embedded=True)
        self.edge.services[name] = stack.enter_context(service)

    def restart(self):
        self.restartable.close()
        self.start("restarted", self.restartable)

    def fault(self, request):
        hit = self.edge.is_hit and re.search(self.load.culprit, request.path)
        return Fault(status=500 if hit else None)

    def minute_passes(self, visitors):
        for _ in range(visitors):
            edge, loads = self.edge, self.edge.loads.total()
            edge.visitor = next(self.visitors)
            edge.country = COUNTRIES[edge.visitor % len(COUNTRIES)]
            edge.is_hit = edge.country in self.failing
            with self.page.expect_response(re.compile(self.load.culprit)):
                self.page.goto(self.url, wait_until="commit")
            if not edge.is_hit:
                self.page.get_by_text(self.load.words).first.wait_for()
            self.page.wait_for_timeout(700 if edge.is_hit else 250)
            self.page.goto("about:blank")
            # A load that could not be timed sends no event, and the visitor after it must not wait for one.
            deadline_s = time.monotonic() + 2
            while edge.loads.total() == loads and time.monotonic() < deadline_s:
                time.sleep(0.02)
        self.minute += 1
        print(
            f"minute {self.minute} after {time.monotonic() - self.began_s:.0f} s", end="\r", file=sys.stderr
        )
        self.clock.set(f"+{self.minute}m")

    def incidents(self, app):
        return self.edge.service(app).api("incidents", app=app)["incidents"]

    def until(self, kind, failing):
        """Visitors come until every app's incident has this in its timeline."""
        self.failing, began = failing, self.minute
        while not all(
            any(entry["kind"] == kind for incident in self.incidents(app) for entry in incident["timeline"])
            for app in EXPECTED
        ):
            assert self.minute - began < MAX_PHASE_MINUTES, (
                f"nothing has {kind}; the tag sent {self.edge.tally()}"
            )
            self.minute_passes(9)
        print(
            f"After {self.minute - began} minutes it has {kind}: {self.incidents('plain')[0]['text']}",
            flush=True,
        )
        self.wait_for_search()

    def wait_for_search(self):
        since_s, metric = time.time() + 60 * self.minute, "rumline_watch_last_run_timestamp_seconds"
        for service in self.edge.services.values():
            eventually(
                lambda service=service: (service.metric(metric) or 0) > since_s, "a search", timeout_s=600
            )

    def command(self, app, *arguments):
        finished = run_rumline(*arguments, "--url", self.edge.service(app).admin_url)
        assert finished.returncode == 0, finished.stderr

    def stories(self):
        apps = {incident["id"]: app for app in EXPECTED for incident in self.incidents(app)}
        events = [
            (what, apps[key.removeprefix("rumline-")]) for what, key in self.stand_ins["pagerduty"].events
        ]
        return {app: [what for what, its_app in events if its_app == app] for app in EXPECTED}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("installed", type=Path)
    parser.add_argument("--app", choices=("mailpit", "docsify"), default="mailpit")
    options = parser.parse_args()
    with ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        app = stack.enter_context(APPS[options.app](options.installed, directory / "app", TITLES))
        run = Run(stack, directory, app)
        for _ in range(25):
            run.minute_passes(3)
        run.command("app-muted", "mute", "--app", "app-muted", "--for", "2h")
        run.command(
            "audience-muted", "mute", "--app", "audience-muted", "--filter", "country=BR", "--for", "2h"
        )
        run.until("opened", ("BR",))
        muted, acknowledged = (run.incidents(name)[0]["id"] for name in ("incident-muted", "acknowledged"))
        run.command("incident-muted", "mute", "--incident", muted, "--for", "2h")
        run.command("acknowledged", "acknowledge", acknowledged)
        run.restart()
        run.until("spread", COUNTRIES)
        run.restart()
        run.until("ended", ())
        run.restart()
        run.wait_for_search()
        stories, requests = run.stories(), len(run.stand_ins["pagerduty"].taken)
    for name, story in stories.items():
        print(
            f"{name:16} {', '.join(story) or 'nothing':36} {'right' if story == EXPECTED[name] else 'WRONG'}"
        )
    print(f"{next(run.visitors)} visitors sent {run.edge.tally()}")
    print(f"{requests} requests to the pager")
    raise SystemExit(stories != EXPECTED or requests != sum(map(len, EXPECTED.values())))


if __name__ == "__main__":
    main()
