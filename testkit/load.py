"""A client that sends numbered events and knows which of them were acknowledged."""

import http.client
import json
import random
import threading
import time
from collections import Counter
from contextlib import closing
from dataclasses import replace

from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, now_ms
from rumline_core.model.datasets import TIMINGS
from rumline_core.settings import Limits, Settings
from rumline_core.store.periods import read_periods
from testkit.store import roll_all

APP = "load"


class Load:
    """Every event has a number of its own, as its stage `n`.

    Half of the beacons have ids and are sent until acknowledged, and some of those again. The others have
    none and are sent once, so one that got no answer may or may not be stored.
    """

    def __init__(self, port, *, seed=1, events=5, pause_s=0.005, longest_s=3600):
        self.acknowledged, self.in_doubt = set(), set()
        self._ports = port if isinstance(port, list) else [port]
        self._random, self._events, self._pause_s = random.Random(seed), events, pause_s
        self._deadline_s = time.monotonic() + longest_s
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._thread.join()

    def _run(self):
        first = 0
        while not self._stopping.wait(self._pause_s) and time.monotonic() < self._deadline_s:
            numbers = range(first, first + self._events)
            first += self._events
            with_ids = self._random.random() < 0.5
            body = json.dumps({"app": APP, "events": [self._event(number, with_ids) for number in numbers]})
            answered = self._send(body)
            while (
                with_ids and (not answered or self._random.random() < 0.2) and not self._stopping.wait(0.02)
            ):
                answered = self._send(body) or answered
            (self.acknowledged if answered else self.in_doubt).update(numbers)

    def _event(self, number, with_id):
        return {
            "id": f"e{number}" if with_id else None,
            "name": f"name-{number % 7}",
            "total": self._random.randrange(3000),
            "age": self._random.choice([0, 0, 0, 20_000, 900_000]),
            "stages": {"n": number % 500_000, "m": number // 500_000},
        }

    def _send(self, body):
        try:
            with closing(
                http.client.HTTPConnection("127.0.0.1", self._random.choice(self._ports), 10)
            ) as link:
                link.request("POST", "/beacon", body)
                return link.getresponse().status == 204
        except (OSError, http.client.HTTPException):
            return False


def audit(store, load):
    """Compare the store with what was acknowledged. The counts in `faults` must all be 0."""
    rows = store.query(
        "SELECT stage_ms[indexOf(stage_names, 'n')] + 500000 * stage_ms[indexOf(stage_names, 'm')], "
        "total_ms, toUnixTimestamp64Milli(time) FROM events FINAL WHERE retracted = 0 AND app = {app:String}",
        {"app": APP},
    )
    stored = Counter(number for number, _, _ in rows)
    faults = {
        "lost": len(load.acknowledged - stored.keys()),
        "doubled": sum(count - 1 for count in stored.values()),
        "invented": len(stored.keys() - load.acknowledged - load.in_doubt),
    }
    # First with the rollups that the service made; then with all that will be due, read a tier at a time.
    day_ms = now_ms() // DAY_MS * DAY_MS
    query = Query(TIMINGS, (APP,), day_ms - DAY_MS, day_ms + DAY_MS)
    settings = Settings(limits=Limits(exact_events=0))

    def wrong(step_ms, at_ms, by=()):
        groups = (
            Engine(store, settings, lambda: at_ms)
            .timings(replace(query, group_by=by, step_ms=step_ms))
            .groups
        )
        total_ms = round(sum(group.mean_ms * group.events for group in groups))
        totals_ms = [ms for _, ms, time_ms in rows if query.start_ms <= time_ms < query.end_ms]
        return int((sum(group.events for group in groups), total_ms) != (len(totals_ms), sum(totals_ms)))

    faults["as rolled up"] = wrong(None, now_ms())
    soon_ms, tomorrow_ms = now_ms() + 2 * MINUTE_MS, day_ms + DAY_MS + HOUR_MS
    roll_all(store, soon_ms)
    query = Query(TIMINGS, (APP,), soon_ms - 4 * HOUR_MS, soon_ms)
    faults["minutes"] = wrong(MINUTE_MS, soon_ms)
    roll_all(store, tomorrow_ms)
    query = Query(TIMINGS, (APP,), day_ms - DAY_MS, day_ms + DAY_MS)
    faults["hours"] = wrong(HOUR_MS, tomorrow_ms)
    faults["days"] = wrong(DAY_MS, tomorrow_ms)
    faults["days by browser"] = wrong(DAY_MS, tomorrow_ms, ("browser",))
    # A clock that was ahead has put events there.
    query = Query(TIMINGS, (APP,), day_ms - DAY_MS, day_ms + 800 * DAY_MS)
    faults["with the future"] = wrong(None, tomorrow_ms)
    faults["out of that range"] = sum(not query.start_ms <= time_ms < query.end_ms for _, _, time_ms in rows)
    current = {period.tier_ms for period in read_periods(store, 0, tomorrow_ms) if period.current}
    faults["tiers with no rollup"] = len(set(TIMINGS.tiers_ms) - current)
    return len(rows), faults
