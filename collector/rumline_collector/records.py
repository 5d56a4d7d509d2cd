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
from rumline_collector.joining.stored_names import STORED_NAMES
from rumline_core.model.datasets import TIMINGS, WEB_VITALS
from rumline_core.model.events import Envelope, EnvelopeRow, Event, EventRow, Target
from rumline_core.model.vitals import VitalReport, VitalRow

EVENTS = b"T"
VITALS = b"W"
PARTS = b"P"
DATASET_OF_TAG = {EVENTS: TIMINGS, VITALS: WEB_VITALS}
TAGS = frozenset({*DATASET_OF_TAG, PARTS})
# Each format has tags of its own, so a line is understood without its segment's name.
_FORMAT_1 = {b"e": EVENTS, b"v": VITALS}
_FORMAT_2 = {b"E": EVENTS, b"V": VITALS, b"p": PARTS}
_EARLIER_TAGS = _FORMAT_1 | _FORMAT_2

# With an event's place in its record, this identifies an event that came with no id.
_serials = itertools.count(secrets.randbits(62))


@dataclass(frozen=True)
class Contents:
    rows: dict[bytes, list[bytes]]  # by tag
    damaged: int


def record(tag: bytes, row: object) -> bytes:
    return line(tag, orjson.dumps(row, tuple))  # orjson hands named tuples to its second argument


def line(tag: bytes, text: bytes) -> bytes:
    return b"%08x %b %b\n" % (crc32(text), tag, text)


def events_record(envelope: EnvelopeRow, received_ms: int, events: Sequence[EventRow]) -> bytes:
    return record(EVENTS, (*envelope, received_ms, next(_serials), events))


def vitals_record(envelope: EnvelopeRow, received_ns: int, vitals: Sequence[VitalRow]) -> bytes:
    """In nanoseconds, because two reports of one id can arrive within a millisecond and the last counts."""
    return record(VITALS, (*envelope, received_ns, next(_serials), vitals))


def parts_record(envelope: EnvelopeRow, received_ms: int, sent_at_ms: float, parts: Sequence[Part]) -> bytes:
    return record(
        PARTS, (*envelope, received_ms, sent_at_ms, [(STORED_NAMES[type(part)], part) for part in parts])
    )


def read_records(data: bytes) -> Contents:
    """What follows the last newline is a torn write, which was never acknowledged."""
    rows: dict[bytes, list[bytes]] = defaultdict(list)
    damaged = 0
    for stored in data.split(b"\n")[:-1]:
        tag, text = stored[9:10], stored[11:]
        intact = text and stored[:11] == b"%08x %b " % (crc32(text), tag)
        if intact and tag in TAGS:
            rows[tag].append(text)
        elif intact and tag in _EARLIER_TAGS:
            rows[_EARLIER_TAGS[tag]].append(_in_current_format(tag, text))
        else:
            damaged += 1
    return Contents(dict(rows), damaged)


def _in_current_format(tag: bytes, text: bytes) -> bytes:
    """Each format has added fields to the end of the envelope and of the rows, and all have defaults."""
    try:
        *envelope, received, serial, rows = orjson.loads(text)
        if tag in _FORMAT_1:
            app, release, *audience = envelope
            envelope = [app, release, audience]
        if (current := _EARLIER_TAGS[tag]) != PARTS:
            measurements = [(Event if current == EVENTS else VitalReport)(*row) for row in rows]
            rows = [
                m._replace(attribution=[Target(*target) for target in m.attribution]) for m in measurements
            ]
        return orjson.dumps((*Envelope(*envelope), received, serial, rows), tuple)
    except (ValueError, TypeError):
        return text  # the store rejects it, and its segment is set aside
