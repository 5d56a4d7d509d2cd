"""Size and main-thread cost beside Faro and Sentry, on a page with 500 resources.

python -m benchmarks.snippet_cost [--rounds N] [--peers PEER ...]

It installs the two SDKs from npm into a temporary directory. Times are the CPU time of JavaScript
on the main thread: the browser's own work for 500 downloads varies by more than a script costs.
"""

import argparse
import gzip
import json
import subprocess
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Browser

from rumline_core.chromium import launch_chromium
from testkit.snippet.site import PACKAGE, STATIC, Reply, Server

PACKAGES = (
    "@grafana/faro-web-sdk@2.12.1",
    "@grafana/faro-web-tracing@2.12.1",
    "@sentry/browser@11.12.0",
)
FARO = """
    import {getWebInstrumentations, initializeFaro} from "@grafana/faro-web-sdk";
    %s
    const instrumentations = [...getWebInstrumentations(), %s];
    initializeFaro({url: "/beacon", app: {name: "cost"}, instrumentations});
"""
PEERS = {
    "Faro with vitals": FARO % ("", ""),
    "Faro with tracing": FARO
    % ('import {TracingInstrumentation} from "@grafana/faro-web-tracing";', "new TracingInstrumentation()"),
    "Sentry with tracing": """
        import {browserTracingIntegration, init} from "@sentry/browser";
        init({dsn: `http://key@${location.host}/1`, tunnel: "/beacon", tracesSampleRate: 1,
              integrations: [browserTracingIntegration()]});
    """,
}
SCRIPT_EVENTS = ("EvaluateScript", "FunctionCall", "RunMicrotasks")
IMAGES, REQUESTS = 400, 100
# Long enough for each of them to send what it has measured.
SENT_AFTER_MS = 7500

PAGE = f"""<!doctype html><script src="/monitor.js" data-app="cost"></script>
<h1>Catalogue</h1>{"".join(f'<img src="/{n}.svg" width=8 height=8>' for n in range(IMAGES))}
<script>
    const requests = Array.from({{length: {REQUESTS}}}, async (_, n) => (await fetch("/api/" + n)).text());
    const loaded = Promise.all([...requests, new Promise((done) => onload = done)]);
</script>"""


def bundled_peers(names: list[str]) -> dict[str, str]:
    with TemporaryDirectory() as directory:
        Path(directory, "package.json").write_text("{}")
        subprocess.run(
            ["npm", "install", "--silent", "--ignore-scripts", *PACKAGES], cwd=directory, check=True
        )
        esbuild = [str(PACKAGE / "node_modules/.bin/esbuild"), "--bundle", "--minify", "--target=es2021"]
        return {
            name: subprocess.check_output(esbuild, input=PEERS[name], cwd=directory, text=True)
            for name in names
        }


def script_times_ms(browser: Browser, script: str) -> list[float]:
    """Of every run of JavaScript, the page's own too, until the load has been reported."""
    beacons = []

    def respond(request: Any, body: bytes) -> Reply:
        if request.command == "POST":
            beacons.append(body)
        if request.path.endswith(".svg"):
            return Reply(status=204)
        return Reply({"/": PAGE, "/monitor.js": script}.get(request.path, "{}"))

    with closing(Server(respond)) as site, browser.new_context() as context:
        page = context.new_page()
        browser.start_tracing(page=page, categories=["devtools.timeline"])
        page.goto(site.url, timeout=120_000)
        page.evaluate("loaded.then(() => {})")
        page.wait_for_timeout(SENT_AFTER_MS)
        events = json.loads(browser.stop_tracing())["traceEvents"]
    assert bool(beacons) == bool(script), "the script reported nothing"
    parser = next(event for event in events if event["name"] == "ParseHTML")
    times_ms, until_us = [], 0
    for event in sorted(events, key=lambda event: (event["ts"], -event.get("dur", 0))):
        on_main_thread = (event["pid"], event["tid"]) == (parser["pid"], parser["tid"])
        if on_main_thread and event["name"] in SCRIPT_EVENTS and event["ts"] >= until_us:
            times_ms.append(event.get("tdur", 0) / 1000)
            until_us = event["ts"] + event.get("dur", 0)
    return times_ms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    arguments = parser.parse_args()
    rounds = arguments.rounds
    ours = {name: (STATIC / name).read_text() for name in ("rumline.js", "rumline-auto.js")}
    scripts = {"no script": "", **ours, **bundled_peers(arguments.peers)}
    runs: dict[str, list[list[float]]] = {name: [] for name in scripts}
    with launch_chromium() as browser:
        for _ in range(rounds):
            for name, script in scripts.items():
                runs[name].append(script_times_ms(browser, script))

    bare_ms = median(map(sum, runs["no script"]))
    print(f"Medians of {rounds} rounds. The page alone takes {bare_ms:.0f} ms.")
    print(f"{'':22}{'gzipped':>9}{'added ms':>10}{'longest run ms':>17}")
    for name, script in scripts.items():
        size = len(gzip.compress(script.encode())) if script else 0
        added_ms = median(map(sum, runs[name])) - bare_ms
        print(f"{name:22}{size:>9,}{added_ms:>10.0f}{median(map(max, runs[name])):>17.0f}")


if __name__ == "__main__":
    main()
