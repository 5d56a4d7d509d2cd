"""Small payloads in the shapes that Faro and OpenTelemetry send. Times are ms after T0, on a wrong clock."""

import base64
import json
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

T0 = 1_500_000_000_000
SITE = "https://shop.example"
TRACE = "4f1c2a9be07d43c58a6d0b7e5c913f20"
FARO, TRACES, LOGS = "/beacon/faro", "/v1/traces", "/v1/logs"


def faro(app, *items, page="/inbox", session="s-secret", **meta):
    """A route and its JSON body."""
    meta |= {"app": {"name": app, "version": "2.1"}, "page": {"url": f"{SITE}{page}?token=secret"}}
    lists = {"events": "name", "measurements": "values", "exceptions": "value"}
    body = {name: [item for item in items if key in item] for name, key in lists.items()}
    return FARO, body | {"meta": ({"session": {"id": session}} if session else {}) | meta}


def timestamp(at_ms):
    return datetime.fromtimestamp((T0 + at_ms) / 1000, UTC).isoformat(timespec="milliseconds")


def faro_event(name, at_ms, attributes, **fields):
    texts = {key: str(value) for key, value in attributes.items()}
    return {"name": name, "timestamp": timestamp(at_ms), "attributes": texts, **fields}


def navigation(id="n1", at_ms=0, page="/inbox", previous="unknown", **attributes):
    """Its first byte is at 300, and its domLoading at 320."""
    timing = {"ttfb": 300, "requestTime": 280, "responseTime": 2, "fetchTime": 297, "pageLoadTime": 995}
    timing |= {"domProcessingTime": 400, "documentParsingTime": 280, "dnsLookupTime": 10, "duration": 1000}
    ids = {"faroNavigationId": id, "faroPreviousNavigationId": previous, "name": f"{SITE}{page}"}
    return faro_event("faro.performance.navigation", at_ms, timing | ids | attributes)


def faro_vital(metric, value, at_ms, navigation_id="unknown", **values):
    context = {"id": f"v6-{metric}-{at_ms}", "navigation_entry_id": navigation_id}
    values = {metric: value, **values}
    return {"type": "web-vitals", "timestamp": timestamp(at_ms), "values": values, "context": context}


def first_paint(value=700, at_ms=710, navigation_id="unknown"):
    return faro_vital("fcp", value, at_ms, navigation_id, time_to_first_byte=300.2)


def action(id="a1", at_ms=5000, ms=500, **attributes):
    fields = {"userActionName": "open", "userActionDuration": ms} | attributes
    return faro_event("faro.user.action", at_ms, fields, action={"id": id})


def resource(path, at_ms, ms, status=200):
    timing = {"name": f"{SITE}{path}", "duration": ms, "responseStatus": status, "initiatorType": "fetch"}
    return faro_event("faro.performance.resource", at_ms, timing)


def traced(url, at_ms, ms, status=200, action_id="a1", **attributes):
    fields = {"url.full": url, "duration_ns": ms * 10**6, "http.response.status_code": status} | attributes
    links = {"action": {"parentId": action_id}, "trace": {"trace_id": TRACE}}
    return faro_event("faro.tracing.fetch", at_ms + ms, fields, **links)


def attributes(values):
    kinds = {str: "stringValue", int: "intValue", float: "doubleValue", bool: "boolValue"}
    return [{"key": key, "value": {kinds[type(value)]: value}} for key, value in values.items()]


def nanoseconds(at_ms):
    return str((T0 + at_ms) * 10**6)


def span(name, id, start_ms, end_ms, parent=None, scope="shop-ui", values=None, marks=None, **fields):
    return scope, {
        "traceId": TRACE,
        "spanId": f"{id:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": name,
        "kind": 1,
        "startTimeUnixNano": nanoseconds(start_ms),
        "endTimeUnixNano": nanoseconds(end_ms),
        "attributes": attributes(values or {}),
        "events": [{"name": mark, "timeUnixNano": nanoseconds(ms)} for mark, ms in (marks or {}).items()],
    } | fields


def fetch_span(path, id, start_ms, end_ms, parent, status=200):
    values = {"url.full": f"{SITE}{path}?token=secret", "http.response.status_code": status}
    return span("GET", id, start_ms, end_ms, parent, "@opentelemetry/instrumentation-fetch", values, kind=3)


def document(id=100, at_ms=0, page="/inbox", **marks):
    """The spans of a load and of its fetch. The first byte is at 300, and the load event ends at 1000."""
    scope, values = "@opentelemetry/instrumentation-document-load", {"url.full": f"{SITE}{page}"}
    network = {"requestStart": at_ms + 20, "responseStart": at_ms + 300}
    return (
        span("documentLoad", id, at_ms, at_ms + 1000, None, scope, values, marks),
        span("documentFetch", id + 1, at_ms, at_ms + 302, id, scope, values, network),
    )


def logged(metric, value, at_ms, began_ms=400):
    values = {"name": metric, "value": value, "id": f"v6-{T0 + began_ms}-{metric}"}
    return "vitals", {
        "eventName": "browser.web_vital",
        "timeUnixNano": nanoseconds(at_ms),
        "attributes": attributes({f"browser.web_vital.{key}": content for key, content in values.items()}),
    }


def navigation_timing(at_ms=0, page="/inbox", **values):
    """The log record of a load. The first byte is at 300, and the load event ends at 1000."""
    marks = {"request_start": 20, "response_start": 300.2, "connect_start": 5, "connect_end": 15}
    values |= {f"browser.resource_timing.{mark}": ms for mark, ms in marks.items()}
    values |= {"browser.navigation_timing.type": "back_forward", "url.full": f"{SITE}{page}?token=secret"}
    return "timing", {
        "eventName": "browser.navigation_timing",
        "timeUnixNano": nanoseconds(at_ms),
        "attributes": attributes(values | {"browser.navigation_timing.load_event_end": 1000}),
    }


def otlp(app, *items, **resource):
    """A route and its JSON body, from spans or from log records."""
    logs = "spanId" not in items[0][1]
    kind, key = ("Logs", "logRecords") if logs else ("Spans", "spans")
    scopes = [
        {"scope": {"name": scope}, key: [item for _, item in alike]}
        for scope, alike in groupby(items, itemgetter(0))
    ]
    values = attributes({"service.name": app, "service.version": "2.1"} | resource)
    body = {f"resource{kind}": [{"resource": {"attributes": values}, f"scope{kind}": scopes}]}
    return LOGS if logs else TRACES, body


def orphan_spans(app, count, first_id=1):
    """A route and its JSON body, with spans whose parents never come."""
    spans = [span("stage", id, 0, 5, parent=id + 10**9) for id in range(first_id, first_id + count)]
    route, body = otlp(app, spans[0])
    body["resourceSpans"][0]["scopeSpans"][0]["spans"] = [fields for _, fields in spans]
    return route, body


def protobuf(route, body):
    def with_base64_ids(fields):
        ids = {"traceId", "spanId", "parentSpanId"} & set(fields)
        return fields | {key: base64.b64encode(bytes.fromhex(fields[key])).decode() for key in ids}

    request = ExportLogsServiceRequest() if route == LOGS else ExportTraceServiceRequest()
    return ParseDict(json.loads(json.dumps(body), object_hook=with_base64_ids), request).SerializeToString()


PAGE_VIEW = [
    faro("a", navigation(), first_paint(), action(), resource("/a", 5010, 9), traced(SITE, 5010, 9)),
    otlp("a", *document(), span("open", 1, 0, 50), span("stage", 2, 0, 40, 1), fetch_span("/a", 3, 0, 30, 2)),
    otlp("a", logged("ttfb", 300, 300), logged("fcp", 2000, 2000), navigation_timing()),
]
