"""Simulated visits sent to a collector over HTTP, as browsers would send them."""

import random
import time
from contextlib import closing
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import SplitResult, urlsplit

import orjson

from rumline.demo.simulation import RELEASES, SIMULATED_APP, Visit, visit
from rumline.terminal import print_notice
from rumline_core.clock import now_ms
from rumline_core.errors import InputError, NotMeasuredError
from rumline_core.model.events import DOCUMENT, Document, Target
from rumline_core.text import quoted

MAX_DURATION_S = 7 * 86_400

_PAUSE_S = 0.5
_TIMEOUT_S = 5

_WINDOWS = "Mozilla/5.0 (Windows NT 10.0; Win64; x64)"
_ANDROID = "Mozilla/5.0 (Linux; Android 10; K)"
_BLINK = "AppleWebKit/537.36 (KHTML, like Gecko)"
_WEBKIT = "AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0"
_USER_AGENTS = {
    ("chrome", "desktop"): f"{_WINDOWS} {_BLINK} Chrome/140.0.0.0 Safari/537.36",
    ("edge", "desktop"): f"{_WINDOWS} {_BLINK} Chrome/140.0.0.0 Safari/537.36 Edg/140.0.0.0",
    ("firefox", "desktop"): "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
    ("safari", "desktop"): f"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) {_WEBKIT} Safari/605.1.15",
    ("chrome", "mobile"): f"{_ANDROID} {_BLINK} Chrome/140.0.0.0 Mobile Safari/537.36",
    ("samsung", "mobile"): f"{_ANDROID} {_BLINK} SamsungBrowser/28.0 Chrome/130.0.0.0 Mobile Safari/537.36",
    ("safari", "mobile"): (
        f"Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) {_WEBKIT} Mobile/15E148 Safari/604.1"
    ),
    (
        "safari",
        "tablet",
    ): f"Mozilla/5.0 (iPad; CPU OS 18_0 like Mac OS X) {_WEBKIT} Mobile/15E148 Safari/604.1",
}


@dataclass(frozen=True)
class SentTraffic:
    app: str
    beacons: int
    events: int
    undelivered_beacons: int


def send_traffic(collector_url: str, duration_s: float) -> SentTraffic:
    """Send two visits a second. The releases follow each other, each for a third of the time."""
    address = _beacon_address(collector_url)
    if not 0 < duration_s <= MAX_DURATION_S:
        raise InputError(f"--duration must be above 0 and at most {MAX_DURATION_S} seconds")

    # Unseeded, or a second run would repeat the first one's ids and be counted as duplicates.
    dice = random.Random()
    beacons = events = undelivered = 0
    trouble = None
    started = time.monotonic()
    elapsed_s = 0.0
    while elapsed_s < duration_s:
        release = RELEASES[int(len(RELEASES) * elapsed_s / duration_s)]
        current = visit(dice, now_ms(), release)
        previous_trouble, trouble = trouble, _post(address, current)
        if trouble is None:
            beacons += 1
            events += len(current.events)
        else:
            # The collector may still be starting, as it is under Compose.
            undelivered += 1
            if trouble != previous_trouble:
                print_notice(f"a beacon was not delivered ({trouble}); carrying on")
        time.sleep(min(_PAUSE_S, duration_s - elapsed_s))
        elapsed_s = time.monotonic() - started
    if not beacons:
        raise NotMeasuredError(f"no beacon reached {quoted(collector_url, 200)}: {trouble}")
    return SentTraffic(SIMULATED_APP, beacons, events, undelivered)


def _beacon_address(url: str) -> SplitResult:
    try:
        address = urlsplit(url)
        plain = url.isascii() and url.isprintable() and " " not in url
        if plain and address.scheme in ("http", "https") and address.hostname and address.port != 0:
            address.hostname.encode("idna")  # refuses empty and overlong labels
            return address._replace(path=address.path.rstrip("/").removesuffix("/beacon") + "/beacon")
    except ValueError:
        pass
    raise InputError(
        f"--send-to needs a collector's address such as http://127.0.0.1:8470, not {quoted(url)}"
    )


def _post(address: SplitResult, sent: Visit) -> str | None:
    """Gives the cause of a failure that may pass, and raises one that will not."""
    browser, device, country, *_ = sent.envelope.audience
    headers = {
        "Content-Type": "text/plain",
        "User-Agent": _USER_AGENTS[browser, device],
        "CF-IPCountry": country,  # ignored unless the collector trusts this header
    }
    connect = HTTPSConnection if address.scheme == "https" else HTTPConnection
    port = address.port or connect.default_port
    try:
        with closing(connect(address.hostname or "", port, timeout=_TIMEOUT_S)) as connection:
            connection.request("POST", address.path, _beacon(sent), headers)
            answer = connection.getresponse()
            status, cause = answer.status, answer.read(200).decode(errors="replace").strip()
    except (OSError, HTTPException) as error:
        return str(error) or type(error).__name__
    if status == HTTPStatus.NO_CONTENT:
        return None
    if status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return f"status {status}"
    raise InputError(f"{address.path} did not take the beacon; it answered {status} {quoted(cause, 200)}")


def _beacon(sent: Visit) -> bytes:
    events = [
        {
            "id": event.id,
            "kind": event.kind,
            "name": event.name,
            "age": event.age_ms,
            "total": event.total_ms,
            "outcome": event.outcome,
            "stages": event.stages,
            "network": event.network,
            "trace": event.trace,
            "attribution": [Target(*target)._asdict() for target in event.attribution]
            + [{"type": DOCUMENT, **Document(*event.document)._asdict()}] * (event.kind == "load"),
            "end": event.end,
            "navigation": event.navigation,
            "cache": event.cache,
        }
        for event in sent.events
    ]
    app, release, _, visit_id, tags, visitor = sent.envelope
    return orjson.dumps(
        {
            "v": 1,
            "app": app,
            "release": release,
            "visit": visit_id,
            "visitor": visitor,
            "tags": tags,
            "events": events,
        }
    )
