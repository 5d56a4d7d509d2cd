# Written by `rumline rules`. Run it again instead of editing this file.
groups:
- name: rumline-experience
  rules:
  - record: app:rumline_apdex_target:ratio
    expr: max by (app) (rumline_app_apdex_target_ratio)
  - record: app:rumline_apdex_alert_level:ratio
    expr: |-
      (1 - 14.4 * (1 - app:rumline_apdex_target:ratio)) > (0.7 * app:rumline_apdex_target:ratio)
      or 0.7 * app:rumline_apdex_target:ratio
    labels:
      burn: fast
  - alert: RumlineApdexFastBurn
    expr: |-
      max by (app) (rumline_app_apdex_score{window="1h"}) < on (app) app:rumline_apdex_alert_level:ratio{burn="fast"}
      and max by (app) (rumline_app_apdex_score{window="5m"}) < on (app) app:rumline_apdex_alert_level:ratio{burn="fast"}
      and max by (app) (sum without (zone) (rumline_app_events{window="1h"})) >= 100
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: The APDEX of {{ $labels.app }} is {{ $value | printf "%.2f" }} over 1h, and still too low over 5m.
      runbook_url: http://localhost:9090/user/alerts.md#rumlineapdexfastburn
      dashboard_url: http://localhost:3000/d/rumline-overview{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - record: app:rumline_apdex_alert_level:ratio
    expr: |-
      (1 - 6 * (1 - app:rumline_apdex_target:ratio)) > (0.9 * app:rumline_apdex_target:ratio)
      or 0.9 * app:rumline_apdex_target:ratio
    labels:
      burn: slow
  - alert: RumlineApdexSlowBurn
    expr: |-
      max by (app) (rumline_app_apdex_score{window="6h"}) < on (app) app:rumline_apdex_alert_level:ratio{burn="slow"}
      and max by (app) (rumline_app_apdex_score{window="30m"}) < on (app) app:rumline_apdex_alert_level:ratio{burn="slow"}
      and max by (app) (sum without (zone) (rumline_app_events{window="6h"})) >= 100
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: The APDEX of {{ $labels.app }} is {{ $value | printf "%.2f" }} over 6h, and still too low over 30m.
      runbook_url: http://localhost:9090/user/alerts.md#rumlineapdexslowburn
      dashboard_url: http://localhost:3000/d/rumline-overview{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineWholeWaitSlow
    expr: |-
      (max by (app) (rumline_app_load_full_apdex_score{window="30m"}) < on (app) app:rumline_apdex_alert_level:ratio{burn="fast"}
      and max by (app) (rumline_app_load_full_apdex_score{window="5m"}) < on (app) app:rumline_apdex_alert_level:ratio{burn="fast"}
      and max by (app) (sum without (zone) (rumline_app_load_events{window="30m"})) >= 100)
      or (max by (app) (rumline_app_full_apdex_score{window="30m"}) < on (app) app:rumline_apdex_alert_level:ratio{burn="fast"}
      and max by (app) (rumline_app_full_apdex_score{window="5m"}) < on (app) app:rumline_apdex_alert_level:ratio{burn="fast"}
      and max by (app) (sum without (zone) (rumline_app_events{window="30m"})) >= 100)
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: With the network and the server counted, the APDEX of {{ $labels.app }} is {{ $value | printf "%.2f" }} over 30m.
      runbook_url: http://localhost:9090/user/alerts.md#rumlinewholewaitslow
      dashboard_url: http://localhost:3000/d/rumline-overview{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineIncidentOpen
    expr: max by (app) (rumline_open_incidents) > 0
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: 'Open incidents of {{ $labels.app }}: {{ $value }}. The built-in page says who is hit, and why.'
      runbook_url: http://localhost:9090/user/alerts.md#rumlineincidentopen
      dashboard_url: http://localhost:3000/d/rumline-overview{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineSlowEvents
    expr: |-
      max by (app) (rumline_app_slow_events{window="30m"} / sum without (outcome) (rumline_app_outcome_events{window="30m"})) > 0.1
      and max by (app) (rumline_app_slow_events{window="5m"} / sum without (outcome) (rumline_app_outcome_events{window="5m"})) > 0.1
      and max by (app) (sum without (zone) (rumline_app_events{window="30m"})) >= 100
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: '{{ $value | humanizePercentage }} of the events of {{ $labels.app }} were slow over 30m.'
      runbook_url: http://localhost:9090/user/alerts.md#rumlineslowevents
      dashboard_url: http://localhost:3000/d/rumline-overview{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineErrors
    expr: |-
      max by (app) (sum without (outcome) (rumline_app_outcome_events{window="30m", outcome=~"error|timeout"}) / sum without (outcome) (rumline_app_outcome_events{window="30m"})) > 0.05
      and max by (app) (sum without (outcome) (rumline_app_outcome_events{window="5m", outcome=~"error|timeout"}) / sum without (outcome) (rumline_app_outcome_events{window="5m"})) > 0.05
      and max by (app) (sum without (zone) (rumline_app_events{window="30m"})) >= 100
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: '{{ $value | humanizePercentage }} of the events of {{ $labels.app }} failed over 30m.'
      runbook_url: http://localhost:9090/user/alerts.md#rumlineerrors
      dashboard_url: http://localhost:3000/d/rumline-overview{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - record: app:rumline_last_busy_event:timestamp_seconds
    expr: |-
      max by (app) (rumline_last_event_timestamp_seconds)
      and max by (app) (sum without (zone) (rumline_app_events{window="1h"})) >= 100
  - alert: RumlineBeaconsStopped
    expr: |-
      time() - max by (app) (rumline_last_event_timestamp_seconds) > 900
      and max by (app) (rumline_last_event_timestamp_seconds) == last_over_time(app:rumline_last_busy_event:timestamp_seconds[605700s])
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.app }} has sent no event for {{ $value | humanizeDuration }}.'
      runbook_url: http://localhost:9090/user/alerts.md#rumlinebeaconsstopped
      dashboard_url: http://localhost:3000/d/rumline-pipeline{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
- name: rumline-vitals
  rules:
  - alert: RumlineVitalPoor
    expr: |-
      max by (app, device, metric) (rumline_device_vital_rating_ratio{window="1h", metric=~"LCP|INP|CLS", rating="poor"}) > 0.25
      and max by (app, device, metric) (rumline_device_vital_samples{window="1h", metric=~"LCP|INP|CLS"}) >= 100
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: The {{ $labels.metric }} of {{ $labels.app }} on {{ $labels.device }} is poor for {{ $value | humanizePercentage }} of page views over 1h.
      runbook_url: http://localhost:9090/user/alerts.md#rumlinevitalpoor
      dashboard_url: http://localhost:3000/d/rumline-vitals{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
- name: rumline-on-call
  rules:
  - alert: RumlineBudgetBroken
    expr: max by (app, budget, metric, filter) (rumline_budget_broken) == 1
    for: 0s
    labels:
      severity: warning
    annotations:
      summary: The budget of {{ $labels.app }} on {{ $labels.metric }} for {{ $labels.filter }} is broken.
      runbook_url: http://localhost:9090/user/alerts.md#rumlinebudgetbroken
      dashboard_url: http://localhost:3000/d/rumline-overview{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineNotificationsFailing
    expr: max by (destination) (rumline_notifications_failing) == 1
    for: 5m
    labels:
      severity: critical
    annotations:
      summary: Messages to {{ $labels.destination }} are not delivered. The built-in page says why.
      runbook_url: http://localhost:9090/user/alerts.md#rumlinenotificationsfailing
      dashboard_url: http://localhost:3000/d/rumline-pipeline{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
- name: rumline-ci
  rules:
  - alert: RumlineCiFailing
    expr: max by (app, tool, suite, verdict) (rumline_ci_verdict{verdict=~"fail|not-measured"}) == 1
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: The latest verdict of `rumline {{ $labels.tool }}` (app {{ $labels.app }}, suite {{ $labels.suite }}) is {{ $labels.verdict }}.
      runbook_url: http://localhost:9090/user/alerts.md#rumlinecifailing
      dashboard_url: http://localhost:3000/d/rumline-ci{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineCiRegressionOpened
    expr: |-
      max by (app, tool, suite) (rumline_ci_open_regressions)
      > min by (app, tool, suite) (min_over_time(rumline_ci_open_regressions[1d]))
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: The open regressions of `rumline {{ $labels.tool }}` (app {{ $labels.app }}, suite {{ $labels.suite }}) have risen to {{ $value }} within a day.
      runbook_url: http://localhost:9090/user/alerts.md#rumlineciregressionopened
      dashboard_url: http://localhost:3000/d/rumline-ci{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
- name: rumline-pipeline
  rules:
  - alert: RumlineDropsRising
    expr: |-
      (sum by (reason) (increase(rumline_events_dropped_total{reason!~"bot|hidden|clock|unmeasured|dialog|no_paint|ignored|incomplete|bad_network_phase|bad_visit|bad_tag|bad_trace|bad_attribution"}[15m])) >= 100)
      / scalar(sum(increase(rumline_events_dropped_total{reason!~"bot|hidden|clock|unmeasured|dialog|no_paint|ignored|incomplete|bad_network_phase|bad_visit|bad_tag|bad_trace|bad_attribution"}[15m])) + sum(increase(rumline_events_accepted_total[15m])))
      > 0.05
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: '{{ $value | humanizePercentage }} of events were dropped as {{ $labels.reason }} over 15m.'
      runbook_url: http://localhost:9090/user/alerts.md#rumlinedropsrising
      dashboard_url: http://localhost:3000/d/rumline-pipeline{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineCollectorDown
    expr: |-
      rumline_workers == 0
      or (up == 0 and last_over_time(rumline_workers[1w]))
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: The collector {{ $labels.instance }} has no workers or cannot be scraped.
      runbook_url: http://localhost:9090/user/alerts.md#rumlinecollectordown
      dashboard_url: http://localhost:3000/d/rumline-pipeline{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineSpoolBackingUp
    expr: rumline_spool_age_seconds > 300
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: Beacons on {{ $labels.instance }} have waited {{ $value | humanizeDuration }} for the store.
      runbook_url: http://localhost:9090/user/alerts.md#rumlinespoolbackingup
      dashboard_url: http://localhost:3000/d/rumline-pipeline{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineSpoolNearlyFull
    expr: rumline_spool_bytes / rumline_spool_limit_bytes > 0.8
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: The spool on {{ $labels.instance }} is {{ $value | humanizePercentage }} full.
      runbook_url: http://localhost:9090/user/alerts.md#rumlinespoolnearlyfull
      dashboard_url: http://localhost:3000/d/rumline-pipeline{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineSegmentsRejected
    expr: rumline_spool_rejected_segments > 0
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: 'Segments set aside in spool/rejected on {{ $labels.instance }}: {{ $value }}.'
      runbook_url: http://localhost:9090/user/alerts.md#rumlinesegmentsrejected
      dashboard_url: http://localhost:3000/d/rumline-pipeline{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineStoreDown
    expr: max(rumline_store_up) == 0
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: No aggregator can read the store, so there are no figures and no alerts on them.
      runbook_url: http://localhost:9090/user/alerts.md#rumlinestoredown
      dashboard_url: http://localhost:3000/d/rumline-pipeline{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineStoreDamaged
    expr: |-
      rumline_store_damaged_parts > 0
      or rumline_store_damaged_periods > 0
    for: 1m
    labels:
      severity: critical
    annotations:
      summary: The store of {{ $labels.instance }} is damaged, and figures may be short. Run `rumline doctor`.
      runbook_url: http://localhost:9090/user/alerts.md#rumlinestoredamaged
      dashboard_url: http://localhost:3000/d/rumline-pipeline{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineStoreRebuilt
    expr: |-
      rumline_store_rebuilt_periods > 0
      unless rumline_store_rebuilt_periods == rumline_store_rebuilt_periods offset 1h
    for: 1m
    labels:
      severity: warning
    annotations:
      summary: Rollups on {{ $labels.instance }} were found wrong and rebuilt from raw rows.
      runbook_url: http://localhost:9090/user/alerts.md#rumlinestorerebuilt
      dashboard_url: http://localhost:3000/d/rumline-pipeline{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineDiskFull
    expr: rumline_disk_full == 1
    for: 1m
    labels:
      severity: critical
    annotations:
      summary: The disk of {{ $labels.instance }} is full, so beacons are refused.
      runbook_url: http://localhost:9090/user/alerts.md#rumlinediskfull
      dashboard_url: http://localhost:3000/d/rumline-pipeline{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineClockJumped
    expr: abs(rumline_clock_offset_seconds) > 3600
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: The clock of {{ $labels.instance }} has jumped by {{ $value | humanizeDuration }}.
      runbook_url: http://localhost:9090/user/alerts.md#rumlineclockjumped
      dashboard_url: http://localhost:3000/d/rumline-pipeline{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineMetricsSkipped
    expr: rumline_refresh_skipped == 1
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: 'The metrics of {{ $labels.part }} are missing on {{ $labels.instance }}: see its log.'
      runbook_url: http://localhost:9090/user/alerts.md#rumlinemetricsskipped
      dashboard_url: http://localhost:3000/d/rumline-pipeline{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineWatcherFailing
    expr: rumline_watch_problems > 0
    for: 2m
    labels:
      severity: warning
    annotations:
      summary: The search for incidents on {{ $labels.instance }} fails or is behind. Its status says why.
      runbook_url: http://localhost:9090/user/alerts.md#rumlinewatcherfailing
      dashboard_url: http://localhost:3000/d/rumline-pipeline{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineAggregatorStale
    expr: |-
      time() - rumline_last_refresh_timestamp_seconds > 3 * rumline_refresh_interval_seconds + 120
      or (rumline_store_up == 0 unless rumline_last_refresh_timestamp_seconds)
      or (up == 0 and last_over_time(rumline_store_up[1w]))
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: The aggregator {{ $labels.instance }} has no fresh figures or cannot be scraped.
      runbook_url: http://localhost:9090/user/alerts.md#rumlineaggregatorstale
      dashboard_url: http://localhost:3000/d/rumline-pipeline{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
  - alert: RumlineAggregatorMissing
    expr: absent(rumline_store_up)
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: Prometheus reaches no aggregator, so there are no figures and no alerts on them.
      runbook_url: http://localhost:9090/user/alerts.md#rumlineaggregatormissing
      dashboard_url: http://localhost:3000/d/rumline-pipeline{{ with $labels.app }}?var-app={{ . | urlquery }}{{ end }}
