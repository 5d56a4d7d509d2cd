"""Collectors in this process that share a store, with a clock that the test moves."""

from contextlib import contextmanager
from types import SimpleNamespace

import orjson

from rumline_collector.counters import READY, SPOOLED_PARTS
from rumline_collector.joining.joiner import Joiner
from rumline_collector.joining.parts import LONG_WAIT_S
from rumline_collector.records import DATASET_OF_TAG, PARTS, read_records
from rumline_core.model.events import Envelope, Event
from rumline_core.model.vitals import VitalReport
from testkit.intake import open_intake
from testkit.sdk_payloads import SITE


class Collector:
    """`joined` holds the records of events and vitals that it has spooled."""

    def __init__(self, intake, store):
        self.intake, self.store, self.now_s, self.joined = intake, store, 0, b""
        self.restart()

    def restart(self):
        self.intake.shared.row(0)[SPOOLED_PARTS], self.intake.shared.row(0)[READY] = 0, 1
        self.joiner = Joiner(self.intake.settings, self.store, self.intake.shared, lambda: self.now_s)

    def send(self, *requests):
        for route, body in requests:
            answer = self.intake.request(body, path=route, headers={"origin": SITE})
            assert answer.status in (200, 202), answer.text

    def ship(self):
        if parts := read_records(self.intake.take_records()).rows.get(PARTS):
            self.joiner.take(parts)

    def wait(self, seconds=LONG_WAIT_S + 5):
        self.ship()
        self.joiner.join()
        self.now_s += seconds
        self.joiner.join()
        self.joined += self.intake.take_records()

    def measurements(self, kind):
        """Each with its envelope's fields. One that was spooled twice is there twice."""
        tag = next(
            tag for tag, named in zip(DATASET_OF_TAG, (Event, VitalReport), strict=True) if named is kind
        )
        return [
            SimpleNamespace(**Envelope(*envelope)._asdict(), **kind(*row)._asdict())
            for *envelope, _, _, rows in map(orjson.loads, read_records(self.joined).rows.get(tag, ()))
            for row in rows
        ]

    @property
    def events(self):
        return self.measurements(Event)

    @property
    def vitals(self):
        return {vital.metric: vital for vital in self.measurements(VitalReport)}


@contextmanager
def open_collector(directory, store, **settings):
    with open_intake(directory, **settings) as intake:
        yield Collector(intake, store)
