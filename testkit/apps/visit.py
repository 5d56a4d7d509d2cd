"""Visits an app in Chromium, and sets what Rumline stored beside the time until the content was drawn."""

import json
import re
import time
from dataclasses import dataclass
from datetime import datetime

from testkit.apps.app import Wait
from testkit.apps.proxy import Fault, faulty_proxy
from testkit.command import eventually

CONFIG = 'keep_bots = true\nrefresh = 3\nworkers = 1\nwindows = ["1h"]\n'
# The apps may name other hosts, for fonts or avatars.
LOOPBACK_ONLY = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]
CULPRIT_S, OTHERS_S = 1.5, 0.03
# The user reads what has come, and does not hurry the script with the next click.
READING_S = 2.5

# It shares nothing with Rumline: it knows the words that it is waiting for, and looks for them in each frame.
TRUTH = """
    let inputMs;
    const onInput = (event) => {
        if (!event.isTrusted) return;
        inputMs = event.timeStamp;
        sessionStorage.inputAt = performance.timeOrigin + inputMs;
    };
    for (const type of ["click", "keydown"]) addEventListener(type, onInput, true);
    window.look = () => requestAnimationFrame(() => {
        if (!awaited) return;
        const {body} = document, [words, fromNavigation, posted] = awaited;
        if (!(body?.textContent.includes(words) && body.innerText.includes(words))) return look();
        const {domLoading, navigationStart} = performance.timing, channel = new MessageChannel();
        if (posted) inputMs = sessionStorage.inputAt - performance.timeOrigin;
        const startMs = inputMs ?? (fromNavigation ? 0 : domLoading - navigationStart);
        channel.port1.onmessage = () => drawnAfter(performance.now() - startMs);
        channel.port2.postMessage(0);
    });
    if (window == top) look();
"""


@dataclass(frozen=True)
class Result:
    wait: Wait
    truth_ms: float | None  # None for a wait that is meant to fail
    events: list  # all that were stored for it, as the export gives them

    def ms_of(self, event):
        return event["total_ms"] + self.wait.whole_wait * sum(event["network"].values())

    @property
    def right(self):
        outcome = "ok" if self.wait.words else "error"
        expected = [("interaction", "ok")] * self.wait.posted + [(self.wait.kind, outcome)]
        if [(event["kind"], event["outcome"]) for event in self.events] != expected:
            return False
        measured_ms = sum(map(self.ms_of, self.events))
        return self.truth_ms is None or abs(measured_ms - self.truth_ms) <= max(100, self.truth_ms / 10)

    @property
    def first_target(self):
        """The document's wait lies before a load's own time, so it counts only for the whole wait."""
        targets = [target for event in self.events[:1] for target in event["attribution"]]
        if self.wait.whole_wait and self.events:
            targets.append({"target": self.events[-1]["document"], "ms": self.events[-1]["document_ms"]})
        return max(targets, key=lambda target: target["ms"])["target"] if targets else ""

    @property
    def names_culprit(self):
        return bool(re.search(self.wait.target or self.wait.culprit, self.first_target))


def tag_of(service, label, files=("rumline-auto.js",), flags="async"):
    return "".join(
        f'<script {flags} src="{service.url}/{file}" data-app="{label}"></script>' for file in files
    )


def culprit_fault(wait, request):
    if not re.search(wait.culprit, request.path):
        return Fault(OTHERS_S)
    return Fault(CULPRIT_S) if wait.words else Fault(OTHERS_S, status=500)


def visit(browser, service, app, label, tag=None, fault_of=culprit_fault, reading_s=READING_S):
    """Plays the app's waits as the app `label`. `fault_of` gives the Fault for a wait and a request."""
    wait, truths_ms, starts_s, drawn = None, [], [], []
    with (
        faulty_proxy(
            app.url,
            tag or tag_of(service, label),
            lambda request: fault_of(wait, request) if wait else Fault(),
        ) as url,
        browser.new_context(bypass_csp=True) as context,
    ):
        context.expose_function("drawnAfter", lambda truth_ms: drawn.append(truth_ms))
        context.add_init_script(TRUTH)
        page = context.new_page()
        if app.sign_in:
            app.sign_in(page, url)
        for wait in app.waits:
            if wait.prepare:
                wait.prepare(page)
            awaited = json.dumps([wait.words, wait.whole_wait, wait.posted] if wait.words else None)
            if wait.kind == "load":
                page.add_init_script(f"window.awaited = {awaited}")
            else:
                page.evaluate(f"window.awaited = {awaited}; look()")
            drawn.clear()
            starts_s.append(time.time())
            wait.start(page, url)
            if wait.words:
                eventually(lambda: page.wait_for_timeout(100) or drawn, f"{wait.words!r} in {app.name}")
            truths_ms.append(drawn[0] if wait.words else None)
            page.wait_for_timeout(reading_s * 1000 * (1 if wait.words else 2))
        page.goto("about:blank")
    events = _stored(service, label)
    return [
        Result(wait, truth_ms, [event for event in events if start_s <= _start_s(event) < next_s])
        for wait, truth_ms, start_s, next_s in zip(
            app.waits, truths_ms, starts_s, [*starts_s[1:], time.time()], strict=True
        )
    ]


def _stored(service, label):
    """Once the store has caught up, which a beacon that is sent after the visit shows."""
    service.send({"name": "last", "total": 1}, app=f"{label}-end")
    service.wait_for(1, f"{label}-end")
    answer = service.http.get(f"{service.admin_url}/api/export", params={"app": label})
    return [json.loads(line) for line in answer.raise_for_status().text.splitlines()]


def _start_s(event):
    return datetime.fromisoformat(event["time"]).timestamp() - event["total_ms"] / 1000


def true_apdex(results):
    """At the default thresholds, from the true times. A load counts from `domLoading`."""

    def score(result):
        if result.truth_ms is None:
            return 0
        before_ms = sum(sum(event["network"].values()) for event in result.events[:1])
        total_ms = result.truth_ms - result.wait.whole_wait * before_ms
        t_ms = 2000 if result.wait.kind == "load" else 500
        return ((total_ms <= t_ms) + (total_ms <= 4 * t_ms)) / 2

    return sum(map(score, results)) / len(results)


def apdex_in_metrics(service, label):
    """Once the metrics have caught up with the API."""
    labels = {"app": label, "window": "1h"}
    eventually(
        lambda: service.metric("rumline_app_outcome_events", **labels) == service.events(label),
        "APDEX in the metrics",
        timeout_s=120,
    )
    return service.metric("rumline_app_apdex_score", **labels)
