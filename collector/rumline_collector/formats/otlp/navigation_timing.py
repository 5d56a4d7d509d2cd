"""From the log record of the event `browser.navigation_timing` to the parts of a load."""

from pydantic.alias_generators import to_snake

from rumline_collector.formats.beacon import Headers, UnusableError
from rumline_collector.formats.otlp.documents import PHASE_MARKS, add_fetch, load_key, network_phases
from rumline_collector.formats.otlp.messages import SentLog
from rumline_collector.formats.sdk import (
    Source,
    entry_navigation,
    is_server_error,
    says_hidden,
    sender_key,
    span_status,
    span_url,
)
from rumline_collector.joining.documents import DocumentFetch, DocumentLoad
from rumline_collector.joining.parts import part_key
from rumline_core.model.drops import Drop
from rumline_core.model.vitals import NO_PAGE

NAVIGATION_TIMING = "browser.navigation_timing"

_ATTRIBUTE_OF_MARK = {
    mark: f"browser.resource_timing.{to_snake(mark)}" for marks in PHASE_MARKS.values() for mark in marks
}


def add_navigation_timing(source: Source, headers: Headers, log: SentLog) -> None:
    """The record bears the time at which the navigation began, and its marks count from there."""
    values, started_at_ms = log.values, log.time_unix_nano / 1e6
    marks_ms = {
        mark: values[attribute]
        for mark, attribute in _ATTRIBUTE_OF_MARK.items()
        if type(values.get(attribute)) in (int, float)
    }
    first_byte_ms = source.checks.duration_ms(
        marks_ms.get("responseStart"), "response_start", Drop.BAD_DURATION
    )
    sender, url = sender_key(source.app, headers), span_url(values)
    # It has no id of its own. This one is the same each time that it is sent.
    load_id = f"{part_key(sender, log.time_unix_nano, marks_ms):x}"
    fetch = DocumentFetch(
        key=load_key(source, load_id),
        sender=sender,
        load_id=load_id,
        page=source.checks.page(source.app, url) if url else NO_PAGE,
        first_byte_at_ms=started_at_ms + marks_ms["responseStart"],
        network=network_phases(source, marks_ms, first_byte_ms),
        failed=is_server_error(span_status(values)),
        logged=True,
    )
    add_fetch(source, fetch)
    if says_hidden(values):
        raise UnusableError(Drop.HIDDEN, "")
    load = DocumentLoad(
        key=fetch.key,
        id=load_id,
        page=fetch.page,
        trace="",
        failed=False,
        painted_at_ms=None,
        loaded_at_ms=fetch.first_byte_at_ms,
        navigation=entry_navigation(values.get(f"{NAVIGATION_TIMING}.type")),
    )
    source.add(load, values)
