"""Rumline's figures on apps that we did not write, beside the time until their content is drawn.

python -m benchmarks.routes.real_apps [--install-in DIRECTORY] [APP ...]
"""

import argparse
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Browser

from benchmarks.routes.apps import django, install, verdaccio, vitepress
from rumline_core.chromium import launch_chromium
from testkit.apps.docsify import docsify
from testkit.apps.visit import CONFIG, App, measure
from testkit.service import running_service

TITLES = ["tides", "winds", "stars", "reefs", "ports"]
APPS: dict[str, Any] = {
    "vitepress": vitepress,
    "docsify": lambda _, directory, titles: docsify(directory, titles),
    "verdaccio": verdaccio,
    "django": django,
}
EVERY_REQUEST_S = 0.4
CULPRIT_S, OTHERS_S = 3.0, 0.05


def report(browser: Browser, service: Any, app: App) -> bool:
    timed = measure(
        browser, service, app, app.name, ["rumline.js", "rumline-spa.js"], lambda _: EVERY_REQUEST_S
    )
    print(
        f"{app.name}: content after {median(timed.truths_ms):.0f} ms, /api/summary {timed.median_ms:.0f} ms,"
        f" {timed.outcomes['ok']} of {len(timed.truths_ms)} ok, APDEX {timed.apdex:.2f}"
    )
    planted = measure(
        browser,
        service,
        app,
        f"{app.name}-culprit",
        ["rumline-auto.js"],
        lambda path: CULPRIT_S if app.needed_path in path else OTHERS_S,
    )
    first = planted.targets[0]
    print(
        f"  with {app.needed_path} delayed, the first target is {first['target']}, {first['mean_ms']:.0f} ms"
    )
    return bool(timed.right and planted.right and app.needed_path in first["target"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--install-in", type=Path, help="keeps the installed apps for the next run")
    parser.add_argument("apps", nargs="*", default=list(APPS))
    arguments = parser.parse_args()
    with TemporaryDirectory() as temporary:
        directory = Path(temporary)
        installed = (arguments.install_in or directory / "installed").absolute()
        install(installed)
        wrong = []
        with running_service(directory / "rumline", config=CONFIG) as service, launch_chromium() as browser:
            for name in arguments.apps:
                with APPS[name](installed, directory / name, TITLES) as app:
                    if not report(browser, service, app):
                        wrong.append(name)
    if wrong:
        raise SystemExit(f"Wrong: {', '.join(wrong)}")


if __name__ == "__main__":
    main()
