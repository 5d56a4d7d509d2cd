"""Alerts on Rumline itself. None depends on what the scrape jobs are called."""

from rumline_aggregator.alerts.rule import Alert, AlertPolicy, Rule
from rumline_core.model.drops import Drop

_DASHBOARD = "rumline-pipeline"
# A healthy installation has these all day.
_ORDINARY_DROPS = (
    *(Drop.BOT, Drop.HIDDEN, Drop.CLOCK),
    *(Drop.UNMEASURED, Drop.DIALOG, Drop.NO_PAINT, Drop.IGNORED, Drop.INCOMPLETE),
)
# These count a field. Its event is kept.
_FIELD_DROPS = (Drop.BAD_NETWORK_PHASE, Drop.BAD_VISIT, Drop.BAD_TAG, Drop.BAD_TRACE, Drop.BAD_ATTRIBUTION)


def pipeline_rules(policy: AlertPolicy) -> list[Rule]:
    harmless = "|".join(_ORDINARY_DROPS + _FIELD_DROPS)
    drops = f'increase(rumline_events_dropped_total{{reason!~"{harmless}"}}[15m])'
    offered = f"sum({drops}) + sum(increase(rumline_events_accepted_total[15m]))"
    rebuilt = "rumline_store_rebuilt_periods"
    return [
        Alert(
            "RumlineDropsRising",
            f"(sum by (reason) ({drops}) >= {policy.min_events})\n/ scalar({offered})\n> {policy.drop_share}",
            "5m",
            "warning",
            "{{ $value | humanizePercentage }} of events were dropped as {{ $labels.reason }} over 15m.",
            _DASHBOARD,
        ),
        Alert(
            "RumlineCollectorDown",
            f"rumline_workers == 0\nor {_unreachable('rumline_workers')}",
            "2m",
            "critical",
            "The collector {{ $labels.instance }} has no workers or cannot be scraped.",
            _DASHBOARD,
        ),
        Alert(
            "RumlineSpoolBackingUp",
            "rumline_spool_age_seconds > 300",
            "5m",
            "warning",
            "Beacons on {{ $labels.instance }} have waited {{ $value | humanizeDuration }} for the store.",
            _DASHBOARD,
        ),
        Alert(
            "RumlineSpoolNearlyFull",
            "rumline_spool_bytes / rumline_spool_limit_bytes > 0.8",
            "2m",
            "critical",
            "The spool on {{ $labels.instance }} is {{ $value | humanizePercentage }} full.",
            _DASHBOARD,
        ),
        Alert(
            "RumlineSegmentsRejected",
            "rumline_spool_rejected_segments > 0",
            "2m",
            "warning",
            "Segments set aside in spool/rejected on {{ $labels.instance }}: {{ $value }}.",
            _DASHBOARD,
        ),
        Alert(
            "RumlineStoreDown",
            "max(rumline_store_up) == 0",
            "2m",
            "critical",
            "No aggregator can read the store, so there are no figures and no alerts on them.",
            _DASHBOARD,
        ),
        Alert(
            "RumlineStoreDamaged",
            "rumline_store_damaged_parts > 0\nor rumline_store_damaged_periods > 0",
            "1m",
            "critical",
            "The store of {{ $labels.instance }} is damaged, and figures may be short. Run `rumline doctor`.",
            _DASHBOARD,
        ),
        Alert(
            "RumlineStoreRebuilt",
            # The count lasts until a restart, and the alert for an hour after it last rose.
            f"{rebuilt} > 0\nunless {rebuilt} == {rebuilt} offset 1h",
            "1m",
            "warning",
            "Rollups on {{ $labels.instance }} were found wrong and rebuilt from raw rows.",
            _DASHBOARD,
        ),
        Alert(
            "RumlineDiskFull",
            "rumline_disk_full == 1",
            "1m",
            "critical",
            "The disk of {{ $labels.instance }} is full, so beacons are refused.",
            _DASHBOARD,
        ),
        Alert(
            "RumlineClockJumped",
            "abs(rumline_clock_offset_seconds) > 3600",
            "5m",
            "warning",
            "The clock of {{ $labels.instance }} has jumped by {{ $value | humanizeDuration }}.",
            _DASHBOARD,
        ),
        Alert(
            "RumlineMetricsSkipped",
            "rumline_refresh_skipped == 1",
            "15m",
            "warning",
            "The metrics of {{ $labels.part }} are missing on {{ $labels.instance }}: see its log.",
            _DASHBOARD,
        ),
        Alert(
            "RumlineWatcherFailing",
            "rumline_watch_problems > 0",
            "2m",
            "warning",
            "The search for incidents on {{ $labels.instance }} fails or is behind. Its status says why.",
            _DASHBOARD,
        ),
        Alert(
            "RumlineAggregatorStale",
            "time() - rumline_last_refresh_timestamp_seconds > 3 * rumline_refresh_interval_seconds + 120"
            "\nor (rumline_store_up == 0 unless rumline_last_refresh_timestamp_seconds)"
            f"\nor {_unreachable('rumline_store_up')}",
            "5m",
            "warning",
            "The aggregator {{ $labels.instance }} has no fresh figures or cannot be scraped.",
            _DASHBOARD,
        ),
        Alert(
            "RumlineAggregatorMissing",
            "absent(rumline_store_up)",
            "2m",
            "critical",
            "Prometheus reaches no aggregator, so there are no figures and no alerts on them.",
            _DASHBOARD,
        ),
    ]


def _unreachable(metric: str) -> str:
    """A target that is down, and that has published `metric` in the last week."""
    return f"(up == 0 and last_over_time({metric}[1w]))"
