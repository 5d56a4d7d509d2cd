"""The spool's lines, format 1: `CRC32 TAG JSON`, where the checksum covers the JSON."""

import itertools
import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import orjson

from rumline_core.model.datasets import TIMINGS, WEB_VITALS
from rumline_core.model.events import EventRow, Source
from rumline_core.model.vitals import VitalRow

EVENTS = b"e"
VITALS = b"v"
DATASET_OF_TAG = {EVENTS: TIMINGS, VITALS: WEB_VITALS}

# With an event's place in its record, this identifies an event that came with no id.
_serials = itertools.count(secrets.randbits(62))


@dataclass(frozen=True)
class Contents:
    rows: dict[bytes, list[bytes]]  # by tag
    damaged: int


def record(tag: bytes, row: object) -> bytes:
    text = orjson.dumps(row)
    return b"%08x %b %b\n" % (crc32(text), tag, text)


def events_record(
    app: str, release: str, audience: tuple[str, str, str], received_ms: int, events: list[EventRow]
) -> bytes:
    """`audience` is the browser, the device and the country."""
    return record(EVENTS, (app, release, *audience, received_ms, next(_serials), events))


def vitals_record(
    app: str, release: str, audience: tuple[str, str, str], received_ns: int, vitals: Sequence[VitalRow]
) -> bytes:
    """In nanoseconds, because two reports of one id can arrive within a millisecond and the last counts."""
    return record(VITALS, (app, release, *audience, received_ns, next(_serials), vitals))


def event_record(source: Source, received_ms: int, events: Sequence[EventRow]) -> bytes:
    """The same from named tuples, which orjson does not take."""
    return events_record(source.app, source.release, source[2:], received_ms, [event[:] for event in events])


def read_records(data: bytes) -> Contents:
    """What follows the last newline is a torn write, which was never acknowledged."""
    rows: dict[bytes, list[bytes]] = defaultdict(list)
    damaged = 0
    for line in data.split(b"\n")[:-1]:
        text = line[11:]
        if text and line[:11] == b"%08x %b " % (crc32(text), tag := line[9:10]) and tag in DATASET_OF_TAG:
            rows[tag].append(text)
        else:
            damaged += 1
    return Contents(dict(rows), damaged)
