rule_files: [../rules.yml]

tests:
  - name: Two healthy aggregators
    interval: 1m
    input_series:
      - {series: 'rumline_store_up{instance="a"}', values: 1x20}
      - {series: 'rumline_refresh_interval_seconds{instance="a"}', values: 10x20}
      - {series: 'rumline_last_refresh_timestamp_seconds{instance="a"}', values: 0+60x20}
      - {series: 'rumline_store_up{instance="b"}', values: 1x20}
      - {series: 'rumline_refresh_interval_seconds{instance="b"}', values: 10x20}
      - {series: 'rumline_last_refresh_timestamp_seconds{instance="b"}', values: 0+60x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: RumlineStoreDown, exp_alerts: []}
      - {eval_time: 20m, alertname: RumlineAggregatorStale, exp_alerts: []}
      - {eval_time: 20m, alertname: RumlineAggregatorMissing, exp_alerts: []}

  - name: The store goes away for both aggregators
    interval: 1m
    input_series:
      - {series: 'rumline_store_up{instance="a"}', values: 1x4 0x15}
      - {series: 'rumline_refresh_interval_seconds{instance="a"}', values: 10x20}
      - {series: 'rumline_last_refresh_timestamp_seconds{instance="a"}', values: 0+60x4 240x15}
      - {series: 'rumline_store_up{instance="b"}', values: 1x4 0x15}
      - {series: 'rumline_refresh_interval_seconds{instance="b"}', values: 10x20}
      - {series: 'rumline_last_refresh_timestamp_seconds{instance="b"}', values: 0+60x4 240x15}
    alert_rule_test:
      - {eval_time: 6m, alertname: RumlineStoreDown, exp_alerts: []}
      - eval_time: 7m
        alertname: RumlineStoreDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No aggregator can read the store, so there are no figures and no alerts on them.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinestoredown
              dashboard_url: http://localhost:3000/d/rumline-pipeline

  - name: One of two aggregators hangs
    interval: 1m
    input_series:
      - {series: 'rumline_store_up{instance="a"}', values: 1x20}
      - {series: 'rumline_refresh_interval_seconds{instance="a"}', values: 10x20}
      - {series: 'rumline_last_refresh_timestamp_seconds{instance="a"}', values: 0+60x20}
      - {series: 'rumline_store_up{instance="b"}', values: 1x4 0x15}
      - {series: 'rumline_refresh_interval_seconds{instance="b"}', values: 10x20}
      - {series: 'rumline_last_refresh_timestamp_seconds{instance="b"}', values: 0+60x4 240x15}
    alert_rule_test:
      - {eval_time: 20m, alertname: RumlineStoreDown, exp_alerts: []}
      - eval_time: 20m
        alertname: RumlineAggregatorStale
        exp_alerts:
          - exp_labels: {instance: b, severity: warning}
            exp_annotations:
              summary: The aggregator b has no fresh figures or cannot be scraped.
              runbook_url: http://localhost:9090/user/alerts.md#rumlineaggregatorstale
              dashboard_url: http://localhost:3000/d/rumline-pipeline

  - name: One of two aggregators has never refreshed
    interval: 1m
    input_series:
      - {series: 'rumline_store_up{instance="a"}', values: 1x20}
      - {series: 'rumline_refresh_interval_seconds{instance="a"}', values: 10x20}
      - {series: 'rumline_last_refresh_timestamp_seconds{instance="a"}', values: 0+60x20}
      - {series: 'rumline_store_up{instance="b"}', values: 0x20}
      - {series: 'rumline_refresh_interval_seconds{instance="b"}', values: 10x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: RumlineAggregatorStale, exp_alerts: []}
      - eval_time: 5m
        alertname: RumlineAggregatorStale
        exp_alerts:
          - exp_labels: {instance: b, severity: warning}
            exp_annotations:
              summary: The aggregator b has no fresh figures or cannot be scraped.
              runbook_url: http://localhost:9090/user/alerts.md#rumlineaggregatorstale
              dashboard_url: http://localhost:3000/d/rumline-pipeline

  - name: One of two aggregators goes away
    interval: 1m
    input_series:
      - {series: 'rumline_store_up{instance="a"}', values: 1x20}
      - {series: 'rumline_refresh_interval_seconds{instance="a"}', values: 10x20}
      - {series: 'rumline_last_refresh_timestamp_seconds{instance="a"}', values: 0+60x20}
      - {series: 'up{instance="b"}', values: 1x4 0x15}
      - {series: 'rumline_store_up{instance="b"}', values: 1x4 stale}
    alert_rule_test:
      - {eval_time: 20m, alertname: RumlineAggregatorMissing, exp_alerts: []}
      - eval_time: 20m
        alertname: RumlineAggregatorStale
        exp_alerts:
          - exp_labels: {instance: b, severity: warning}
            exp_annotations:
              summary: The aggregator b has no fresh figures or cannot be scraped.
              runbook_url: http://localhost:9090/user/alerts.md#rumlineaggregatorstale
              dashboard_url: http://localhost:3000/d/rumline-pipeline

  - name: An aggregator that refreshes once an hour is not stale
    interval: 1m
    input_series:
      - {series: 'rumline_store_up{instance="a"}', values: 1x20}
      - {series: 'rumline_refresh_interval_seconds{instance="a"}', values: 3600x20}
      - {series: 'rumline_last_refresh_timestamp_seconds{instance="a"}', values: 0x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: RumlineAggregatorStale, exp_alerts: []}

  - name: The only aggregator goes away
    interval: 1m
    input_series:
      - {series: 'rumline_store_up{instance="a"}', values: 1x4 stale}
    alert_rule_test:
      - {eval_time: 6m, alertname: RumlineAggregatorMissing, exp_alerts: []}
      - eval_time: 7m
        alertname: RumlineAggregatorMissing
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Prometheus reaches no aggregator, so there are no figures and no alerts on them.
              runbook_url: http://localhost:9090/user/alerts.md#rumlineaggregatormissing
              dashboard_url: http://localhost:3000/d/rumline-pipeline
