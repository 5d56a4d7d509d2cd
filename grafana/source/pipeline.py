"""Rumline's own health, in the order in which a beacon passes through it."""

from dataclasses import replace

from grafana_foundation_sdk.models import dashboard as model

from grafana.source.dashboard import make_dashboard
from grafana.source.panels import COUNT, SECONDS, SHARE, Column, Scale, figure, graph, table

_FIRING = 'ALERTS{alertname=~"Rumline.+", alertstate="firing"}'
_RATE = Scale("cps")
_ONE_OR_MORE = Scale("none", 0, "red", ((1, "green"),))
_NONE_WANTED = Scale("none", 0, "green", ((1, "red"),))
_UP_OR_DOWN = model.ValueMap(
    options={"0": model.ValueMappingResult(text="Down"), "1": model.ValueMappingResult(text="Up")}
)


def _rate(counter: str, by: str = "") -> str:
    return f"sum by ({by}) (rate(rumline_{counter}_total[$__rate_interval]))"


def pipeline() -> model.Dashboard:
    return make_dashboard(
        "rumline-pipeline",
        "Pipeline health",
        "Whether beacons arrive, reach the store and become figures.",
        [],
        [
            figure("Workers", "Processes that take beacons.", "sum(rumline_workers)", _ONE_OR_MORE),
            figure(
                "Shipping",
                "Down if any collector's last attempt to ship its spool failed.",
                "min(rumline_shipper_up)",
                _ONE_OR_MORE,
            ).mappings([_UP_OR_DOWN]),
            figure(
                "Store", "Up if an aggregator has fresh figures.", "max(rumline_store_up)", _ONE_OR_MORE
            ).mappings([_UP_OR_DOWN]),
            figure(
                "Fullest spool",
                "At 100% a collector refuses beacons.",
                "max(rumline_spool_bytes / rumline_spool_limit_bytes)",
                replace(SHARE, colour="green", steps=((0.5, "orange"), (0.8, "red"))),
            ),
            figure(
                "Rejected segments",
                "Damaged or refused parts of the spool, kept in spool/rejected.",
                "sum(rumline_spool_rejected_segments)",
                _NONE_WANTED,
            ),
            figure(
                "Worker restarts",
                "Workers that ended and were replaced, in the time range.",
                "sum(increase(rumline_worker_restarts_total[$__range]))",
                _NONE_WANTED,
            ),
            figure(
                "Damage",
                "Broken parts, and days that have lost rows. Run `rumline doctor`.",
                "max(rumline_store_damaged_parts + rumline_store_damaged_periods)",
                _NONE_WANTED,
                width=8,
            ),
            figure(
                "Clock offset",
                "How far the worst system clock is from the time that Rumline trusts.",
                "max(abs(rumline_clock_offset_seconds))",
                SECONDS,
                width=8,
            ),
            figure(
                "Left out of the scrape",
                "Names and other values that have events but no series, because of limits.series.",
                "max(sum without (app, label) (rumline_left_out_values))",
                COUNT,
                width=8,
            ),
            figure(
                "Search for incidents",
                "Searches that fail or are behind. While there are any, no incident may be found.",
                "max(rumline_watch_problems)",
                _NONE_WANTED,
                width=6,
            ),
            figure(
                "Last search",
                "How long ago every app was last searched for incidents.",
                "time() - max(rumline_watch_last_run_timestamp_seconds)",
                SECONDS,
                width=6,
            ),
            figure(
                "Waiting messages",
                "Notifications that their destinations have not taken yet.",
                "max(rumline_notifications_pending)",
                COUNT,
                width=6,
            ),
            figure(
                "Failing destinations",
                "Destinations whose last message did not arrive.",
                "sum(max by (destination) (rumline_notifications_failing))",
                replace(_NONE_WANTED, missing="No destinations"),
                width=6,
            ),
            graph(
                "Traffic",
                "A beacon holds several events. Shipped should follow accepted.",
                {
                    "beacons received": _rate("beacons_received"),
                    "events accepted": _rate("events_accepted"),
                    "events shipped": _rate("events_shipped"),
                },
                _RATE,
            ),
            graph(
                "Dropped, by reason",
                "Some of bot, hidden and clock is normal.",
                {"{{reason}}": f"{_rate('events_dropped', 'reason')} > 0"},
                replace(_RATE, missing="No drops reported"),
                stacked=True,
            ),
            graph(
                "Spool size",
                "Beacons that wait for the store.",
                {"{{instance}}": "rumline_spool_bytes"},
                Scale("bytes"),
            ),
            graph(
                "Spool age",
                "How long the oldest beacon has waited. The figures lag by this much.",
                {"{{instance}}": "rumline_spool_age_seconds"},
                SECONDS,
            ),
            graph(
                "Refreshes",
                "How old each aggregator's figures are, and how long they took to compute.",
                {
                    "age, {{instance}}": "time() - rumline_last_refresh_timestamp_seconds",
                    "took, {{instance}}": "rumline_refresh_duration_seconds",
                },
                SECONDS,
            ),
            graph(
                "Time since the last event",
                "Of each app.",
                {"{{app}}": "time() - max by (app) (rumline_last_event_timestamp_seconds)"},
                SECONDS,
            ),
            table(
                "Firing alerts",
                "Rumline's alerts, if this Prometheus has its rules.",
                ["alertname", "severity"],
                [
                    Column(
                        "Firing",
                        f"count by (alertname, severity) ({_FIRING})",
                        COUNT,
                    )
                ],
            ).no_value("None"),
        ],
        releases=False,
    )
