"""The public app in this process, with no server between."""

import asyncio
from contextlib import closing, contextmanager
from dataclasses import dataclass
from types import SimpleNamespace

import orjson

from rumline_collector.app import PublicApp, beacon_formats
from rumline_collector.counters import DROPS, SharedCounters
from rumline_collector.notices import read_notices
from rumline_collector.records import EVENTS, read_records
from rumline_collector.spool import list_segments, prepare_spool, read_sealed
from rumline_collector.writer import SpoolWriter
from rumline_core.model.dimensions import AUDIENCES
from rumline_core.model.events import Envelope, Event
from rumline_core.settings import Settings


def parsers(**settings):
    """By route, a function from a query string and a body to the request's one beacon."""

    def parser(form):
        def parse(query, body, headers=None):
            [beacon] = form.read(query, body, headers or {})
            return beacon

        return parse

    return {route: parser(form) for route, form in beacon_formats(Settings(**settings)).items()}


@dataclass
class Answer:
    status: int
    headers: dict
    body: bytes

    @property
    def text(self):
        return self.body.decode()


class Intake:
    def __init__(self, settings, shared, loop):
        self.settings, self.shared, self.loop = settings, shared, loop
        self.writer = SpoolWriter(settings.spool_dir, settings.limits.spool_bytes, shared, 0)
        self.app = PublicApp(settings, self.writer, shared, 0, b"key")

    def request(self, body=b"", *, path="/beacon", query=b"", method="POST", peer="127.0.0.1", headers=()):
        scope = {"type": "http", "method": method, "path": path, "query_string": query, "client": (peer, 1)}
        scope["headers"] = [(name.encode(), value.encode("latin-1")) for name, value in dict(headers).items()]
        sent = []

        async def receive():
            return {"type": "http.request", "body": body if isinstance(body, bytes) else orjson.dumps(body)}

        async def send(message):
            sent.append(message)

        self.loop.run_until_complete(self.app(scope, receive, send))
        return Answer(sent[0]["status"], dict(sent[0]["headers"]), sent[1].get("body", b""))

    def send(self, *events, app="mail", **options):
        return self.request({"app": app, "events": events}, **options)

    def take_records(self):
        """What has been spooled since the last call."""
        self.writer.close()
        data = b""
        for path, content in read_sealed(list_segments(self.settings.spool_dir)):
            data += content
            path.unlink()
        return data

    def take(self):
        """The same, as pairs of envelope, with each audience by its name, and event."""
        rows = map(orjson.loads, read_records(self.take_records()).rows.get(EVENTS, ()))
        taken = []
        for *fields, _received_ms, _serial, events in rows:
            envelope = Envelope(*fields)
            audience = dict(zip(AUDIENCES, envelope.audience, strict=False))
            labels = SimpleNamespace(**envelope._asdict(), **audience)
            for event in (Event(*fields) for fields in events):
                targets = tuple(map(tuple, event.attribution))
                taken.append((labels, event._replace(attribution=targets, document=tuple(event.document))))
        return taken

    def notices(self, kind):
        """Their messages, as the parent reads them."""
        self.app.intake.report()
        return [notice.message for notice in read_notices(self.shared) if notice.kind == kind]

    def dropped(self):
        return {reason: count for reason, column in DROPS.items() if (count := self.shared.total(column))}


@contextmanager
def open_intake(directory, **settings):
    settings = Settings(data_dir=directory, **settings)
    prepare_spool(settings.spool_dir)
    with closing(SharedCounters.create(1)) as shared, closing(asyncio.new_event_loop()) as loop:
        intake = Intake(settings, shared, loop)
        with closing(intake.writer):
            yield intake
