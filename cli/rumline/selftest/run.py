"""One run of the self-test, on a temporary service of its own."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from rumline.demo.mail import APP, serving_mail
from rumline.selftest import plan
from rumline.selftest.checks import (
    FigureCheck,
    Group,
    check_failures,
    check_first_byte,
    check_slowed_stage,
    check_target,
)
from rumline.selftest.driver import Visitor
from rumline.service import Service, listen
from rumline_core.admin_client import AdminClient
from rumline_core.chromium import launch_chromium
from rumline_core.errors import NotMeasuredError
from rumline_core.settings import Settings

_LOOPBACK = "127.0.0.1"
_DELIVERY_LIMIT_S = 30


@dataclass(frozen=True)
class Selftest:
    browser: str
    checks: list[FigureCheck]

    @property
    def verdict(self) -> str:
        failed = [check for check in self.checks if not check.passed]
        if not failed:
            return "pass"
        return "fail" if any(check.settled for check in failed) else "inconclusive"


def run_selftest(chromium: Path | None, progress: Callable[[str], None]) -> Selftest:
    with launch_chromium(chromium) as browser, TemporaryDirectory(prefix="rumline-selftest-") as directory:
        # Only now is it known that the optional Playwright is installed.
        from playwright.sync_api import Error as BrowserError

        # No file or variable is read: the user's apps, limits and store have no part in this.
        settings = Settings(
            data_dir=Path(directory),
            host=_LOOPBACK,
            port=0,
            admin_port=0,
            workers=1,
            keep_bots=True,
            refresh=3600,  # nobody reads the metrics, and refreshing them would compete with the browser
        )
        try:
            with (
                Service(settings) as service,
                listen(_LOOPBACK, 0, "the mail app's port") as listener,
                serving_mail(listener, service.public_url, service.admin_url) as mail_url,
            ):
                checks = _play(Visitor(browser, mail_url), AdminClient(service.admin_url), progress)
                return Selftest(f"Chromium {browser.version}", checks)
        except BrowserError as error:
            cause = error.message.partition("\n")[0]
            raise NotMeasuredError(f"the browser could not use the mail app: {cause}") from None


def _play(visitor: Visitor, client: AdminClient, progress: Callable[[str], None]) -> list[FigureCheck]:
    def clicks(rounds: int) -> list[FigureCheck]:
        visitor.play_clicks()
        baseline, *slowed = (
            _group(client, release, "transition", rounds * plan.CLICKS)
            for release in (plan.BASELINE, *plan.SLOWED_STAGES)
        )
        checks = []
        for scenario, group in zip(plan.SLOWED_STAGES, slowed, strict=True):
            checks += check_slowed_stage(scenario, baseline, group)
            if scenario in plan.TARGETS:
                found = client.get("/api/attribution", app=APP, release=scenario, kind="transition")
                checks.append(check_target(scenario, found["targets"], group["count"]))
        return checks

    def loads(rounds: int) -> list[FigureCheck]:
        visitor.play_loads()
        baseline, slowed = (
            _group(client, plan.load_release(scenario), "load", rounds * plan.LOADS)
            for scenario in (plan.BASELINE, plan.SLOW_FIRST_BYTE)
        )
        return check_first_byte(baseline, slowed)

    progress(f"opening {plan.FAILING_CLICKS} messages while every second request fails")
    visitor.play_failures()
    progress(f"opening {plan.CLICKS} messages each: as is, and with a slow back end, templates or layout")
    checks = until_settled(clicks, progress)
    progress(f"loading the app {plan.LOADS} times each with and without a slow first byte")
    checks += until_settled(loads, progress)
    return checks + check_failures(_group(client, plan.FAILING, "transition", plan.FAILING_CLICKS))


def until_settled(
    play_round: Callable[[int], list[FigureCheck]], progress: Callable[[str], None]
) -> list[FigureCheck]:
    """A narrow pass gets more samples just as a narrow failure does, so this favours neither."""
    checks = play_round(1)
    for rounds in range(2, plan.MAX_ROUNDS + 1):
        if all(check.settled for check in checks):
            break
        progress(f"the timings are noisy; adding round {rounds} of at most {plan.MAX_ROUNDS}")
        checks = play_round(rounds)
    return checks


def _group(client: AdminClient, release: str, kind: str, sent: int) -> Group:
    deadline = time.monotonic() + _DELIVERY_LIMIT_S
    while True:
        groups: list[Group] = client.get("/api/summary", app=APP, release=release, kind=kind)["groups"]
        arrived = groups[0]["count"] if groups else 0
        if arrived >= sent:
            return groups[0]
        if time.monotonic() > deadline:
            raise NotMeasuredError(f"only {arrived} of the {sent} events of {release} reached the API")
        time.sleep(0.25)
