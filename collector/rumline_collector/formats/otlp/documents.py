"""A document's fetch, which both spans and log records tell of."""

from collections.abc import Mapping
from dataclasses import replace

from rumline_collector.formats.sdk import Source
from rumline_collector.joining.documents import DocumentFetch, first_byte_keys
from rumline_collector.joining.parts import part_key

# By the names of the browser's own marks.
PHASE_MARKS = {
    "dns": ("domainLookupStart", "domainLookupEnd"),
    "connect": ("connectStart", "connectEnd"),
    "server": ("requestStart", "responseStart"),
}


def load_key(source: Source, load_id: str) -> int:
    return part_key("load", source.app, load_id)


def network_phases(source: Source, marks_ms: Mapping[str, float], whole_ms: float) -> dict[str, int]:
    phases: dict[str, float | None] = {
        phase: marks_ms[end] - marks_ms[start]
        for phase, (start, end) in PHASE_MARKS.items()
        if start in marks_ms and end in marks_ms
    }
    return source.network(phases, whole_ms)


def add_fetch(source: Source, fetch: DocumentFetch) -> None:
    for key in (fetch.key, *first_byte_keys(fetch.sender, fetch.first_byte_at_ms)):
        source.add(replace(fetch, key=key))
