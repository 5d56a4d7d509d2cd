"""Visits an app in Chromium, and compares Rumline's figures with the time until its content is drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

from testkit.apps.proxy import delaying_proxy
from testkit.command import eventually

CONFIG = "keep_bots = true\nrefresh = 1\nworkers = 1\n"
SENTENCE = "The survey of the northern coast took the whole summer, and its charts are still in use. "

# It shares nothing with Rumline: it knows the words that it is waiting for, and looks for them in each frame.
TRUTH = """
    let clickedMs;
    addEventListener("click", (event) => (clickedMs = event.timeStamp), true);
    window.timeUntil = (words) => new Promise(function look(resolve) {
        requestAnimationFrame(() => {
            if (!document.body?.textContent.includes(words)) return look(resolve);
            const {domLoading, navigationStart} = performance.timing, channel = new MessageChannel();
            const startMs = clickedMs ?? domLoading - navigationStart;
            channel.port1.onmessage = () => resolve(performance.now() - startMs);
            channel.port2.postMessage(0);
        });
    });
"""


def article(title):
    """Markdown that fills a screen. Its last words are `ending(title)`."""
    paragraphs = "".join(
        f"{number} part of {title}. {SENTENCE * 4}\n\n" for number in ("First", "Second", "Third")
    )
    return f"# About {title}\n\n{paragraphs}{ending(title)}\n"


def ending(title):
    return f"So much for {title}."


@dataclass(frozen=True)
class App:
    name: str
    url: str
    # "transition" or "load".
    kind: str
    # Given a page and the proxy's address, it yields the true times.
    visit: Callable
    # A part of the path of one request that the content needs.
    needed_path: str


@dataclass(frozen=True)
class Figures:
    truths_ms: list
    median_ms: float
    outcomes: dict
    apdex: float
    targets: list

    @property
    def right(self):
        truth_ms = median(self.truths_ms)
        all_ok = self.outcomes["ok"] == sum(self.outcomes.values()) == len(self.truths_ms)
        return all_ok and abs(self.median_ms - truth_ms) <= max(50, truth_ms / 10)


def follow(page, link, words):
    """The time from a click until the words are drawn. The user then reads, and does not hurry the add-on."""
    page.locator(link).first.wait_for()
    page.evaluate("(words) => { window.drawn = timeUntil(words); }", words)
    with page.expect_request(lambda request: '"transition"' in (request.post_data or ""), timeout=30_000):
        page.locator(link).first.click()
    return page.evaluate("drawn")


def measure(browser, service, app, label, files, delay_s):
    """Runs from the browser to the API and the metrics, with the tags of these files, as the app `label`."""
    tags = "".join(f'<script src="{service.url}/{file}" data-app="{label}"></script>' for file in files)
    with delaying_proxy(app.url, tags, delay_s) as url, browser.new_context(bypass_csp=True) as context:
        context.add_init_script(TRUTH)
        page = context.new_page()
        truths_ms = list(app.visit(page, url))
        page.evaluate("rumline.flush()")
    [group] = service.wait_for(len(truths_ms), label, kind=app.kind, by="kind")
    [apdex] = eventually(
        lambda: service.samples("rumline_apdex_score", app=label, kind=app.kind), "APDEX in the metrics"
    )[:1]
    targets = service.api("attribution", app=label, kind=app.kind)["targets"]
    return Figures(truths_ms, group["percentiles_ms"]["50"], group["outcomes"], apdex.value, targets)
