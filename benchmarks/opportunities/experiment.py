"""Predicts what a fix will gain, makes the fix in a proxy, and measures again in Chromium.

python -m benchmarks.opportunities.experiment [--install-in DIRECTORY] [--together N] [WORD ...]
"""

import argparse
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.opportunities.faults import FILES, PLANTED, WORDS, Planted
from rumline_core.chromium import launch_chromium
from testkit.apps.app import App, click, load
from testkit.apps.catalogue import APPS, TITLES, install
from testkit.apps.proxy import Fault, static_site
from testkit.apps.visit import CONFIG, LOOPBACK_ONLY, Result, visit
from testkit.service import running_service

# Each visit has all its delays multiplied by one of these.
SCALES = (0.6, 0.85, 1.1, 1.35)
# So few visits give APDEX in steps of an eighth, so its gain is the mean over these multiples of T.
T_FACTORS = [0.25 * 1.1**step for step in range(20)]


@dataclass(frozen=True)
class Gain:
    saved_ms: float
    apdex: float

    def fits(self, measured: "Gain") -> tuple[bool, bool]:
        in_time = abs(self.saved_ms - measured.saved_ms) <= max(100, 0.15 * measured.saved_ms)
        return in_time, abs(self.apdex - measured.apdex) <= 0.03


def gain_between(before_ms: list[float], after_ms: list[float], thresholds_ms: list[float]) -> Gain:
    def apdex(times_ms: list[float]) -> float:
        return fmean(((ms <= t_ms) + (ms <= 4 * t_ms)) / 2 for ms in times_ms for t_ms in thresholds_ms)

    return Gain(fmean(before_ms) - fmean(after_ms), apdex(after_ms) - apdex(before_ms))


@contextmanager
def app_of(planted: Planted, installed: Path, directory: Path) -> Iterator[App]:
    """Its waits are those of one visit, and the last is the one that counts."""
    if planted.app:
        with APPS[planted.app](installed, directory, TITLES) as app:
            yield replace(app, waits=[app.waits[planted.wait]])
        return
    directory.mkdir()
    for name, text in (FILES | {"index.html": planted.page}).items():
        (directory / name).write_text(text)
    opening = [load("/", "Surveys", ""), click(planted.kind, "#go", WORDS, "")]
    with static_site(directory) as url:
        yield App(planted.name, url, [load("/", WORDS, "")] if planted.kind == "load" else opening)


def play(browser: Any, service: Any, app: App, planted: Planted, label: str, *, fixed: bool) -> list[Result]:
    visits = [[replace(wait, culprit=str(scale)) for wait in app.waits] for scale in SCALES]

    def fault_of(wait: Any, request: Any) -> Fault:
        path = request.path.partition("?")[0]
        found = [part for part in planted.delays_s if part in path]
        if not found:
            return Fault()
        delay_s = planted.delays_s[found[0]] * float(wait.culprit)
        if not fixed or found[0] != planted.fixed:
            return Fault(delay_s)
        return Fault(status=404) if planted.by_host else Fault(delay_s * (1 - planted.speedup))

    waits = [wait for waits in visits for wait in waits]
    results = visit(browser, service, replace(app, waits=waits), label, fault_of=fault_of, reading_s=0.7)
    return [result for result in results if result.wait.kind == planted.kind]


def experiment(service: Any, installed: Path, directory: Path, planted: Planted) -> tuple[Gain, Gain, Gain]:
    """The gain as it was measured, as Rumline predicted it, and as the targets' plain times would have."""
    label = f"fault-{PLANTED.index(planted)}"
    with (
        launch_chromium(arguments=LOOPBACK_ONLY) as browser,
        app_of(planted, installed, directory / label) as app,
    ):
        before = play(browser, service, app, planted, label, fixed=False)
        after = play(browser, service, app, planted, f"{label}-fixed", fixed=True)
    if not all(result.events for result in before):
        raise SystemExit(
            f"{planted.name}: events are missing; dropped were {service.api('status')['dropped']}"
        )
    thresholds_ms = [factor * (2000 if planted.kind == "load" else 500) for factor in T_FACTORS]
    measured = gain_between(
        *([result.truth_ms for result in side] for side in (before, after)), thresholds_ms
    )

    def is_fixed(target: dict[str, Any]) -> bool:
        return ("localhost" if planted.by_host else planted.fixed) in target["target"]

    def predicted(t_ms: float) -> Gain:
        question = {"app": label, "kind": planted.kind, "speedup": planted.speedup, "t": round(t_ms)}
        found = service.api("opportunities", **question, group="host" if planted.by_host else "target")
        best = next(filter(is_fixed, found["opportunities"]), None)
        return (
            Gain(best["saved_ms"] * best["events"] / len(before), best["apdex_gain"]) if best else Gain(0, 0)
        )

    predictions = list(map(predicted, thresholds_ms))
    events = [event for result in before for event in result.events[:1]]
    plain_ms = [sum(target["ms"] for target in filter(is_fixed, event["attribution"])) for event in events]
    totals_ms = [event["total_ms"] for event in events]
    shortened_ms = [total_ms - planted.speedup * ms for total_ms, ms in zip(totals_ms, plain_ms, strict=True)]
    return (
        measured,
        Gain(predictions[0].saved_ms, fmean(gain.apdex for gain in predictions)),
        gain_between(totals_ms, shortened_ms, thresholds_ms),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--install-in", type=Path, help="keeps the installed apps for the next run")
    parser.add_argument("--together", type=int, default=1, help="how many faults are played at once")
    parser.add_argument(
        "words", nargs="*", default=[""], help="only the faults with one of these in their name"
    )
    arguments = parser.parse_args()
    chosen = [planted for planted in PLANTED if any(word in planted.name for word in arguments.words)]
    fits: dict[str, list[tuple[bool, bool]]] = {"Rumline": [], "By time alone": []}
    with TemporaryDirectory() as temporary:
        directory = Path(temporary)
        installed = (arguments.install_in or directory / "installed").absolute()
        install(installed)
        with (
            running_service(directory / "rumline", config=f"{CONFIG}[limits]\napps = 200\n") as service,
            ThreadPoolExecutor(arguments.together) as pool,
        ):
            results = pool.map(partial(experiment, service, installed, directory), chosen)
            for planted, (measured, *estimates) in zip(chosen, results, strict=True):
                line = f"{planted.name}: measured {measured.saved_ms:.0f} ms, {measured.apdex:+.3f}"
                for (method, found), gain in zip(fits.items(), estimates, strict=True):
                    found.append(gain.fits(measured))
                    line += f"; {method} {gain.saved_ms:.0f} ms, {gain.apdex:+.3f} {found[-1]}"
                print(line, flush=True)
    for method, found in fits.items():
        times, scores = map(sum, zip(*found, strict=True))
        print(f"{method}: the saved time fits in {times} of {len(found)}, and the APDEX gain in {scores}")


if __name__ == "__main__":
    main()
