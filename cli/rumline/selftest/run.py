"""One run of the self-test, on a temporary service of its own."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from rumline.client import AdminClient
from rumline.demo.mail import APP, serving_mail
from rumline.selftest import plan
from rumline.selftest.checks import Check, Group, check_failures, check_first_byte, check_slowed_stage
from rumline.selftest.driver import scenarios_played
from rumline.service import Service, listen
from rumline_core.chromium import launch_chromium
from rumline_core.errors import NotMeasuredError
from rumline_core.settings import Settings

_LOOPBACK = "127.0.0.1"
_DELIVERY_LIMIT_S = 30


@dataclass(frozen=True)
class Selftest:
    browser: str
    checks: list[Check]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


def run_selftest(chromium: Path | None, progress: Callable[[str], None]) -> Selftest:
    with launch_chromium(chromium) as browser, TemporaryDirectory(prefix="rumline-selftest-") as directory:
        # Only now is it known that the optional Playwright is installed.
        from playwright.sync_api import Error as BrowserError

        # No file or variable is read: the user's apps, limits and store have no part in this.
        settings = Settings(
            data_dir=Path(directory), host=_LOOPBACK, port=0, admin_port=0, workers=1, keep_bots=True
        )
        try:
            with (
                Service(settings) as service,
                listen(_LOOPBACK, 0, "the mail app's port") as listener,
                serving_mail(listener, service.public_url, service.admin_url) as mail_url,
                scenarios_played(browser, mail_url, progress),
            ):
                return Selftest(f"Chromium {browser.version}", _read_checks(AdminClient(service.admin_url)))
        except BrowserError as error:
            cause = error.message.partition("\n")[0]
            raise NotMeasuredError(f"the browser could not use the mail app: {cause}") from None


def _read_checks(client: AdminClient) -> list[Check]:
    deadline = time.monotonic() + _DELIVERY_LIMIT_S

    def group(release: str, kind: str, sent: int) -> Group:
        while True:
            groups: list[Group] = client.get("/api/summary", app=APP, release=release, kind=kind)["groups"]
            arrived = groups[0]["count"] if groups else 0
            if arrived >= sent:
                return groups[0]
            if time.monotonic() > deadline:
                raise NotMeasuredError(f"only {arrived} of the {sent} events of {release} reached the API")
            time.sleep(0.25)

    checks = []
    baseline = group(plan.BASELINE, "transition", plan.CLICKS)
    for scenario in plan.SLOWED_STAGES:
        checks += check_slowed_stage(scenario, baseline, group(scenario, "transition", plan.CLICKS))
    checks += check_first_byte(
        group(f"load-{plan.BASELINE}", "load", plan.LOADS),
        group(f"load-{plan.SLOW_FIRST_BYTE}", "load", plan.LOADS),
    )
    return checks + check_failures(group(plan.FAILING, "transition", plan.FAILING_CLICKS))
