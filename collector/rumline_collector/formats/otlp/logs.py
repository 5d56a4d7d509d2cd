"""From log records to parts."""

import re
from functools import partial
from typing import Any

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

from rumline_collector.formats.beacon import Beacon, Headers, UnusableError
from rumline_collector.formats.decoding import form_json
from rumline_collector.formats.otlp.messages import SentLog, read_resources
from rumline_collector.formats.otlp.navigation_timing import NAVIGATION_TIMING, add_navigation_timing
from rumline_collector.formats.otlp.resources import read_beacons
from rumline_collector.formats.sdk import Attributes, SdkChecks, Source, parsed, sender_key, span_url
from rumline_collector.formats.urls import page_origin
from rumline_collector.formats.web_vitals import metric_page
from rumline_collector.joining.documents import FirstByte, LoggedVital, begin_keys, first_byte_keys
from rumline_collector.joining.parts import part_key
from rumline_core.model.drops import Drop
from rumline_core.model.vitals import NO_PAGE, VitalReport

_EVENT = "browser.web_vital"
_BEGINNING = re.compile(r"v\d+-(\d{13})-")  # in the ids that web-vitals makes


def read_logs(checks: SdkChecks, query: bytes, body: bytes, headers: Headers) -> list[Beacon]:
    resources = read_resources(ExportLogsServiceRequest, body, headers)
    return read_beacons(checks, query, resources, partial(_read_records, headers))


def _read_records(headers: Headers, source: Source, _: Attributes, items: list[tuple[str, Any]]) -> None:
    for _scope, item in items:
        with source.item():
            log = parsed(SentLog, item, "a log record")
            source.saw(log.time_unix_nano / 1e6, log.observed_time_unix_nano / 1e6)
            event_name = log.event_name or log.values.get("event.name")
            if event_name == _EVENT:
                _add_vital(source, headers, log)
            elif event_name == NAVIGATION_TIMING:
                add_navigation_timing(source, headers, log)
            else:
                raise UnusableError(
                    Drop.IGNORED, f"Rumline takes only the events {_EVENT} and {NAVIGATION_TIMING}"
                )


def _add_vital(source: Source, headers: Headers, log: SentLog) -> None:
    def attribute(name: str) -> Any:
        return log.values.get(f"{_EVENT}.{name}")

    attribution = form_json(log.body) if type(log.body) is str else None
    attribution = attribution if type(attribution) is dict else None
    fields = {
        "id": attribute("id"),
        "metric": str(attribute("name")).upper(),
        "value": attribute("value"),
        "name": metric_page({"navigationURL": attribute("navigation_url"), "attribution": attribution}),
        "attribution": attribution,
        "navigationType": attribute("navigation_type"),
    }
    report = VitalReport(*source.checks.vital(source.beacon, fields, page_origin(headers)))
    happened_at_ms, observed_at_ms = log.time_unix_nano / 1e6, log.observed_time_unix_nano / 1e6
    began_at_ms = int(match[1]) if (match := _BEGINNING.match(report.id)) else happened_at_ms
    sender, navigation_id = sender_key(source.app, headers), f"{part_key(attribute('navigation_id')):x}"
    [key] = begin_keys(sender, navigation_id, began_at_ms, began_at_ms)
    open_url = span_url(log.values)
    vital = LoggedVital(
        key=key,
        row=report,
        open_page=source.checks.page(source.app, open_url) if open_url else NO_PAGE,
        sender=sender,
        navigation_id=navigation_id,
        began_at_ms=began_at_ms,
        happened_at_ms=happened_at_ms,
        # CLS bears the time of its largest shift, which may be hours before it is final.
        reported_at_ms=observed_at_ms or happened_at_ms or source.newest_at_ms,
    )
    source.add(vital, log.values)
    if report.metric == "TTFB":
        for link_key in (key, *first_byte_keys(sender, happened_at_ms)):
            source.add(FirstByte(link_key, sender, navigation_id, began_at_ms, happened_at_ms, report.name))
