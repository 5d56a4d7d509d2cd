"""The spool's lines: `CRC32 TAG JSON`, where the checksum covers the JSON.

A record of events or vitals is an envelope's fields, the time of arrival, a serial number and the rows. One
of parts has the sender's newest time in place of the serial number, and each part as its kind and its fields.
"""

import itertools
import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import orjson

from rumline_collector.joining.parts import Part
from rumline_core.model.datasets import TIMINGS, WEB_VITALS
from rumline_core.model.events import EnvelopeRow, EventRow
from rumline_core.model.vitals import VitalRow

EVENTS = b"E"
VITALS = b"V"
PARTS = b"p"
DATASET_OF_TAG = {EVENTS: TIMINGS, VITALS: WEB_VITALS}
TAGS = frozenset({*DATASET_OF_TAG, PARTS})
# The tags of format 1, with today's tag and the fields that its rows lack.
_FORMAT_1: dict[bytes, tuple[bytes, list[object]]] = {b"e": (EVENTS, ["", []]), b"v": (VITALS, [[], {}])}

# With an event's place in its record, this identifies an event that came with no id.
_serials = itertools.count(secrets.randbits(62))


@dataclass(frozen=True)
class Contents:
    rows: dict[bytes, list[bytes]]  # by tag
    damaged: int


def record(tag: bytes, row: object) -> bytes:
    text = orjson.dumps(row, tuple)  # orjson hands named tuples to its second argument
    return b"%08x %b %b\n" % (crc32(text), tag, text)


def events_record(envelope: EnvelopeRow, received_ms: int, events: Sequence[EventRow]) -> bytes:
    return record(EVENTS, (*envelope, received_ms, next(_serials), events))


def vitals_record(envelope: EnvelopeRow, received_ns: int, vitals: Sequence[VitalRow]) -> bytes:
    """In nanoseconds, because two reports of one id can arrive within a millisecond and the last counts."""
    return record(VITALS, (*envelope, received_ns, next(_serials), vitals))


def parts_record(envelope: EnvelopeRow, received_ms: int, sent_at_ms: float, parts: Sequence[Part]) -> bytes:
    return record(
        PARTS, (*envelope, received_ms, sent_at_ms, [(type(part).__name__, part) for part in parts])
    )


def read_records(data: bytes) -> Contents:
    """What follows the last newline is a torn write, which was never acknowledged."""
    rows: dict[bytes, list[bytes]] = defaultdict(list)
    damaged = 0
    for line in data.split(b"\n")[:-1]:
        tag, text = line[9:10], line[11:]
        intact = text and line[:11] == b"%08x %b " % (crc32(text), tag)
        if intact and tag in TAGS:
            rows[tag].append(text)
        elif intact and tag in _FORMAT_1:
            tag, missing = _FORMAT_1[tag]
            rows[tag].append(_from_format_1(text, missing))
        else:
            damaged += 1
    return Contents(dict(rows), damaged)


def _from_format_1(text: bytes, missing: list[object]) -> bytes:
    try:
        app, release, browser, device, country, received, serial, rows = orjson.loads(text)
        rows = [row + missing for row in rows]
    except (ValueError, TypeError):
        return text  # the store rejects it, and its segment is set aside
    return orjson.dumps((app, release, (browser, device, country), "", {}, received, serial, rows))
