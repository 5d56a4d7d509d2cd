"""Reading the page in Chromium."""

from contextlib import contextmanager
from dataclasses import MISSING, fields
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from rumline_collector.records import vitals_record
from rumline_core.clock import now_ms
from rumline_core.health import Health
from rumline_core.model.vitals import VITALS, VitalReport
from testkit.store import envelope

NOW_MS = now_ms()
HEALTH = Health(
    **dict.fromkeys((field.name for field in fields(Health) if field.default_factory is MISSING), 1)
    | {"collector": "here", "dropped": {"bot": 1234}, "disk_full": False, "clock_offset_ms": 0}
    | {"shipping": True}
)
TIMEOUT_MS = 150_000

expect.set_options(timeout=TIMEOUT_MS)


@contextmanager
def watched_page(browser, url, **options):
    problems = []
    with browser.new_context(base_url=url, timezone_id="Asia/Tokyo", **options) as context:
        context.set_default_timeout(TIMEOUT_MS)
        page = context.new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", lambda request: request.url.startswith(url) or problems.append(request.url))
        yield page, problems


def column(page, card, place=0):
    return [
        text.strip() for text in page.locator(f"#{card} tbody tr > :nth-child({place + 1})").all_inner_texts()
    ]


def plotted(page, card):
    page.wait_for_selector(f"#{card} .main-svg")
    traces = page.eval_on_selector(f"#{card} .chart", "chart => chart.data")
    return {trace["name"]: [y for y in trace["y"] if y is not None] for trace in traces}


def query(page):
    return {name: value for name, [value] in parse_qs(urlsplit(page.url).query).items()}


def overflows(page):
    """If the page scrolls sideways, the outermost elements that stick out."""
    return page.evaluate("""() => {
      const sticksOut = (one) => one.getBoundingClientRect().right > innerWidth;
      if (document.documentElement.scrollWidth <= innerWidth) return false;
      const all = [...document.querySelectorAll("body *")];
      return ["too wide", ...all.filter((one) => sticksOut(one) && !sticksOut(one.parentElement))
        .map((one) => `${one.closest("[id]")?.id}: ${one.outerHTML.slice(0, 60)}`)].join("; ");
    }""")


def vitals(app, page, count, device="desktop", attribution=(), phases=None, **values):
    rows = [
        VitalReport("", metric, page, 0, VITALS[metric].to_millionths(value), attribution, phases or {})
        for metric, value in values.items()
    ]
    return vitals_record(envelope(app=app, device=device), NOW_MS * 10**6, rows * count)
