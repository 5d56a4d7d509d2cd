"""From spans to parts."""

from functools import partial
from typing import Any

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1 import trace_pb2

from rumline_collector.formats.attribution import trace_id
from rumline_collector.formats.beacon import Beacon, Headers, UnusableError
from rumline_collector.formats.otlp.documents import add_fetch, load_key, network_phases
from rumline_collector.formats.otlp.messages import SentSpan, read_resources
from rumline_collector.formats.otlp.resources import BACK_END, read_beacons
from rumline_collector.formats.sdk import (
    Attributes,
    SdkChecks,
    Source,
    is_server_error,
    parsed,
    says_hidden,
    sender_key,
    span_status,
    span_url,
)
from rumline_collector.formats.urls import page_origin
from rumline_collector.joining.documents import DocumentFetch, DocumentLoad
from rumline_collector.joining.parts import part_key
from rumline_collector.joining.spans import AppSpan, RequestSpan, Span
from rumline_core.model.drops import Drop
from rumline_core.model.vitals import NO_PAGE

_BACK_END_KINDS = (
    trace_pb2.Span.SPAN_KIND_SERVER,
    trace_pb2.Span.SPAN_KIND_PRODUCER,
    trace_pb2.Span.SPAN_KIND_CONSUMER,
)
_FAILED: dict[int, bool] = {trace_pb2.Status.STATUS_CODE_OK: False, trace_pb2.Status.STATUS_CODE_ERROR: True}


def read_traces(checks: SdkChecks, query: bytes, body: bytes, headers: Headers) -> list[Beacon]:
    resources = read_resources(ExportTraceServiceRequest, body, headers)
    return read_beacons(checks, query, resources, partial(_read_spans, headers))


def _read_spans(headers: Headers, source: Source, resource: Attributes, items: list[tuple[str, Any]]) -> None:
    spans = []
    for scope, item in items:
        with source.item():
            span = parsed(SentSpan, item, "a span")
            if span.kind in _BACK_END_KINDS:
                raise UnusableError(Drop.IGNORED, BACK_END)
            if span.end_time_unix_nano < span.start_time_unix_nano:
                raise UnusableError(Drop.BAD_DURATION, "a span must not end before it starts")
            source.saw(span.end_time_unix_nano / 1e6)
            spans.append((scope, span))
    # No span names its page view, but those of one request share it.
    ids = [span.span_id for _, span in spans if span.name == "documentLoad"] or [
        span.span_id for _, span in spans
    ]
    for scope, span in spans:
        session = span.values.get("session.id", resource.get("session.id"))
        with source.item():
            _SpanReader(source, headers, span).read(scope, f"{part_key(session):x}" if session else ids[0])


class _SpanReader:
    def __init__(self, source: Source, headers: Headers, span: SentSpan) -> None:
        self._source = source
        self._headers = headers
        self._span = span
        self._times_ms = (span.start_time_unix_nano / 1e6, span.end_time_unix_nano / 1e6)
        self._marks_ms = {event.name: event.time_unix_nano / 1e6 for event in span.events}

    def read(self, scope: str, visit: str) -> None:
        source, span = self._source, self._span
        has_remote_parent = span.flags & trace_pb2.SPAN_FLAGS_CONTEXT_IS_REMOTE_MASK
        parent_id = "" if has_remote_parent else span.parent_span_id
        interval = (part_key("trace", source.app, span.trace_id), *self._times_ms)
        if span.name == "documentFetch":
            self._fetch()
        elif span.name == "documentLoad":
            source.add(Span(*interval, span.span_id, parent_id))
            self._load()
        elif span.kind == trace_pb2.Span.SPAN_KIND_CLIENT and span_url(span.values) and parent_id:
            request = source.http_request(span.values, page_origin(self._headers))
            source.add(RequestSpan(*interval, *request, span.span_id, parent_id))
        elif scope.startswith("@opentelemetry/") or ("/" in scope and "instrumentation" in scope):
            source.beacon.drop(Drop.IGNORED)
            if span.name != "resourceFetch":
                source.add(Span(*interval, span.span_id, parent_id))
        else:
            name = source.checks.title(source.app, span.name)
            failed, trace = _FAILED.get(span.status.code), trace_id(source.beacon, span.trace_id)
            stage = source.checks.stage(name)
            source.add(
                AppSpan(*interval, span.span_id, parent_id, name, stage, failed, trace, visit), span.values
            )

    def _load(self) -> None:
        source, span = self._source, self._span
        if says_hidden(span.values):
            raise UnusableError(Drop.HIDDEN, "")
        load = DocumentLoad(
            key=load_key(source, span.span_id),
            id=span.span_id,
            page=self._page(),
            trace=trace_id(source.beacon, span.trace_id),
            failed=self._document_failed(),
            painted_at_ms=self._marks_ms.get("firstContentfulPaint"),
            loaded_at_ms=self._times_ms[1],
        )
        source.add(load, span.values)

    def _fetch(self) -> None:
        source, span, marks_ms = self._source, self._span, self._marks_ms
        # With ignoreNetworkEvents there are no marks, and the span's end, responseEnd, is the nearest.
        first_byte_at_ms = marks_ms.get("responseStart", self._times_ms[1])
        fetch = DocumentFetch(
            key=load_key(source, span.parent_span_id),
            sender=sender_key(source.app, self._headers),
            load_id=span.parent_span_id,
            page=self._page(),
            first_byte_at_ms=first_byte_at_ms,
            network=network_phases(source, marks_ms, first_byte_at_ms - self._times_ms[0]),
            failed=self._document_failed(),
        )
        add_fetch(source, fetch)

    def _document_failed(self) -> bool:
        return bool(_FAILED.get(self._span.status.code)) or is_server_error(span_status(self._span.values))

    def _page(self) -> str:
        url = span_url(self._span.values)
        return self._source.checks.page(self._source.app, url) if url else NO_PAGE
