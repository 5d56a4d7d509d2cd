rule_files: [../rules.yml]

tests:
  - name: Drops add up over collectors
    interval: 1m
    input_series:
      - {series: 'rumline_events_dropped_total{reason="bad_name", instance="a"}', values: 0+5x30}
      - {series: 'rumline_events_accepted_total{instance="a"}', values: 0+45x30}
      - {series: 'rumline_events_dropped_total{reason="bad_name", instance="b"}', values: 0+5x30}
      - {series: 'rumline_events_accepted_total{instance="b"}', values: 0+45x30}
    alert_rule_test:
      - eval_time: 30m
        alertname: RumlineDropsRising
        exp_alerts:
          - exp_labels: {reason: bad_name, severity: warning}
            exp_annotations:
              summary: 10% of events were dropped as bad_name over 15m.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinedropsrising
              dashboard_url: http://localhost:3000/d/rumline-pipeline

  - name: Events that lose only a field
    interval: 1m
    input_series:
      - {series: 'rumline_events_dropped_total{reason="bad_tag"}', values: 0+100x30}
      - {series: 'rumline_events_dropped_total{reason="bad_attribution"}', values: 0+100x30}
      - {series: 'rumline_events_accepted_total', values: 0+100x30}
    alert_rule_test:
      - {eval_time: 30m, alertname: RumlineDropsRising, exp_alerts: []}

  - name: A small share of drops
    interval: 1m
    input_series:
      - {series: 'rumline_events_dropped_total{reason="bad_name"}', values: 0+40x30}
      - {series: 'rumline_events_accepted_total', values: 0+960x30}
    alert_rule_test:
      - {eval_time: 30m, alertname: RumlineDropsRising, exp_alerts: []}

  - name: Drops on low traffic
    interval: 1m
    input_series:
      - {series: 'rumline_events_dropped_total{reason="bad_name"}', values: 0+5x30}
      - {series: 'rumline_events_accepted_total', values: 0+5x30}
    alert_rule_test:
      - {eval_time: 30m, alertname: RumlineDropsRising, exp_alerts: []}

  - name: Bots are dropped all day
    interval: 1m
    input_series:
      - {series: 'rumline_events_dropped_total{reason="bot"}', values: 0+500x30}
      - {series: 'rumline_events_accepted_total', values: 0+500x30}
    alert_rule_test:
      - {eval_time: 30m, alertname: RumlineDropsRising, exp_alerts: []}

  - name: A collector that restarts has not dropped more
    interval: 1m
    input_series:
      - {series: 'rumline_events_dropped_total{reason="bad_name"}', values: 5000x15 0x15}
      - {series: 'rumline_events_accepted_total', values: 9000+100x15 0+100x15}
    alert_rule_test:
      - {eval_time: 25m, alertname: RumlineDropsRising, exp_alerts: []}

  - name: One collector goes away and another loses its workers; other targets are not ours
    interval: 1m
    input_series:
      - {series: 'up{instance="a"}', values: 1x4 0x20}
      - {series: 'rumline_workers{instance="a"}', values: 2x4 stale}
      - {series: 'up{instance="b"}', values: 1x25}
      - {series: 'rumline_workers{instance="b"}', values: 2x4 0x20}
      - {series: 'up{instance="printer"}', values: 0x25}
    alert_rule_test:
      - {eval_time: 6m, alertname: RumlineCollectorDown, exp_alerts: []}
      - eval_time: 20m
        alertname: RumlineCollectorDown
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: The collector a has no workers or cannot be scraped.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinecollectordown
              dashboard_url: http://localhost:3000/d/rumline-pipeline
          - exp_labels: {instance: b, severity: critical}
            exp_annotations:
              summary: The collector b has no workers or cannot be scraped.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinecollectordown
              dashboard_url: http://localhost:3000/d/rumline-pipeline

  - name: A spool grows old, and is then shipped
    interval: 1m
    input_series:
      - {series: 'rumline_spool_age_seconds{instance="a"}', values: 0+60x15 1x5}
      - {series: 'rumline_spool_age_seconds{instance="b"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 10m, alertname: RumlineSpoolBackingUp, exp_alerts: []}
      - eval_time: 15m
        alertname: RumlineSpoolBackingUp
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: Beacons on a have waited 15m 0s for the store.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinespoolbackingup
              dashboard_url: http://localhost:3000/d/rumline-pipeline
      - {eval_time: 17m, alertname: RumlineSpoolBackingUp, exp_alerts: []}

  - name: A spool fills
    interval: 1m
    input_series:
      - {series: 'rumline_spool_bytes{instance="a"}', values: 800x5 900x5}
      - {series: 'rumline_spool_limit_bytes{instance="a"}', values: 1000x11}
    alert_rule_test:
      - {eval_time: 5m, alertname: RumlineSpoolNearlyFull, exp_alerts: []}
      - eval_time: 10m
        alertname: RumlineSpoolNearlyFull
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: The spool on a is 90% full.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinespoolnearlyfull
              dashboard_url: http://localhost:3000/d/rumline-pipeline

  - name: Segments are set aside
    interval: 1m
    input_series:
      - {series: 'rumline_spool_rejected_segments{instance="a"}', values: 0x5 2x5}
    alert_rule_test:
      - {eval_time: 5m, alertname: RumlineSegmentsRejected, exp_alerts: []}
      - eval_time: 10m
        alertname: RumlineSegmentsRejected
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: "Segments set aside in spool/rejected on a: 2."
              runbook_url: http://localhost:9090/user/alerts.md#rumlinesegmentsrejected
              dashboard_url: http://localhost:3000/d/rumline-pipeline
