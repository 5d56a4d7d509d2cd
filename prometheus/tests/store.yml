rule_files: [../rules.yml]

tests:
  - name: A damaged store
    interval: 1m
    input_series:
      - {series: 'rumline_store_damaged_parts{instance="a"}', values: 0x4 1x5 0x5}
      - {series: 'rumline_store_damaged_periods{instance="a"}', values: 0x16 2x5}
    alert_rule_test:
      - {eval_time: 3m, alertname: RumlineStoreDamaged, exp_alerts: []}
      - eval_time: 7m
        alertname: RumlineStoreDamaged
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: 'The store of a is damaged, and figures may be short. Run `rumline doctor`.'
              runbook_url: http://localhost:9090/user/alerts.md#rumlinestoredamaged
              dashboard_url: http://localhost:3000/d/rumline-pipeline
      - {eval_time: 13m, alertname: RumlineStoreDamaged, exp_alerts: []}
      - eval_time: 20m
        alertname: RumlineStoreDamaged
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: 'The store of a is damaged, and figures may be short. Run `rumline doctor`.'
              runbook_url: http://localhost:9090/user/alerts.md#rumlinestoredamaged
              dashboard_url: http://localhost:3000/d/rumline-pipeline

  - name: A rebuild is told for an hour
    interval: 1m
    input_series:
      - {series: 'rumline_store_rebuilt_periods{instance="a"}', values: 0x4 3x80}
    alert_rule_test:
      - {eval_time: 3m, alertname: RumlineStoreRebuilt, exp_alerts: []}
      - eval_time: 10m
        alertname: RumlineStoreRebuilt
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: 'Rollups on a were found wrong and rebuilt from raw rows.'
              runbook_url: http://localhost:9090/user/alerts.md#rumlinestorerebuilt
              dashboard_url: http://localhost:3000/d/rumline-pipeline
      - {eval_time: 70m, alertname: RumlineStoreRebuilt, exp_alerts: []}

  - name: A full disk
    interval: 1m
    input_series:
      - {series: 'rumline_disk_full{instance="a"}', values: 0x4 1x5}
    alert_rule_test:
      - {eval_time: 3m, alertname: RumlineDiskFull, exp_alerts: []}
      - eval_time: 7m
        alertname: RumlineDiskFull
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: 'The disk of a is full, so beacons are refused.'
              runbook_url: http://localhost:9090/user/alerts.md#rumlinediskfull
              dashboard_url: http://localhost:3000/d/rumline-pipeline

  - name: A clock that is behind
    interval: 1m
    input_series:
      - {series: 'rumline_clock_offset_seconds{instance="a"}', values: 3600x9 -7200x9}
    alert_rule_test:
      - {eval_time: 8m, alertname: RumlineClockJumped, exp_alerts: []}
      - eval_time: 16m
        alertname: RumlineClockJumped
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: 'The clock of a has jumped by 2h 0m 0s.'
              runbook_url: http://localhost:9090/user/alerts.md#rumlineclockjumped
              dashboard_url: http://localhost:3000/d/rumline-pipeline

  - name: Metrics that stay missing
    interval: 1m
    input_series:
      - {series: 'rumline_refresh_skipped{instance="a", part="names"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: RumlineMetricsSkipped, exp_alerts: []}
      - eval_time: 15m
        alertname: RumlineMetricsSkipped
        exp_alerts:
          - exp_labels: {instance: a, part: names, severity: warning}
            exp_annotations:
              summary: 'The metrics of names are missing on a: see its log.'
              runbook_url: http://localhost:9090/user/alerts.md#rumlinemetricsskipped
              dashboard_url: http://localhost:3000/d/rumline-pipeline
