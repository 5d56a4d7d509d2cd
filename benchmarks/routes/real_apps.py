"""Rumline's figures on apps that we did not write, beside the time until their content is drawn.

python -m benchmarks.routes.real_apps [--install-in DIRECTORY] [APP ...]
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from rumline_core.chromium import launch_chromium
from testkit.apps.catalogue import APPS, TITLES, install
from testkit.apps.visit import CONFIG, LOOPBACK_ONLY, Result, apdex_in_metrics, true_apdex, visit
from testkit.service import running_service

MIN_RIGHT, MIN_NAMED = 0.9, 0.85


def describe(result: Result) -> str:
    truth = "an error" if result.truth_ms is None else f"{result.truth_ms:.0f} ms"
    stored = [f"{event['kind']} {event['outcome']} {result.ms_of(event)} ms" for event in result.events]
    target = (
        "" if result.truth_ms is None or result.names_culprit else f"; WRONG TARGET {result.first_target!r}"
    )
    verdict = "right" if result.right else "WRONG"
    line = f"  {verdict} {result.wait.kind} {result.wait.culprit}: {truth}"
    return f"{line}, stored {', '.join(stored) or 'nothing'}{target}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--install-in", type=Path, help="keeps the installed apps for the next run")
    parser.add_argument("apps", nargs="*", default=list(APPS))
    arguments = parser.parse_args()
    results: list[Result] = []
    with TemporaryDirectory() as temporary:
        directory = Path(temporary)
        installed = (arguments.install_in or directory / "installed").absolute()
        install(installed)
        with (
            running_service(directory / "rumline", config=CONFIG) as service,
            launch_chromium(arguments=LOOPBACK_ONLY) as browser,
        ):
            for name in arguments.apps:
                with APPS[name](installed, directory / name, TITLES) as app:
                    options = json.dumps({"app": name, "endpoint": f"{service.url}/beacon"})
                    tag = f"<script>rumlineOptions = {options}</script>" if name.endswith("-module") else None
                    visited = visit(browser, service, app, name, tag)
                published = apdex_in_metrics(service, name)
                print(
                    f"{name}: APDEX {published:.2f} in /metrics, {true_apdex(visited):.2f} by the true times"
                )
                print("\n".join(map(describe, visited)), flush=True)
                results += visited
            print("Dropped:", {drop["reason"]: drop["count"] for drop in service.api("status")["dropped"]})
    delayed = [result for result in results if result.truth_ms is not None]
    right, named = sum(result.right for result in results), sum(result.names_culprit for result in delayed)
    print(f"{right} of {len(results)} waits are right. The culprit is first in {named} of {len(delayed)}.")
    if right < MIN_RIGHT * len(results) or named < MIN_NAMED * len(delayed):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
