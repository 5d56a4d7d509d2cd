rule_files: [../rules.yml]

tests:
  - name: A busy app stops at 10m and returns at 131m; two aggregators
    interval: 1m
    input_series:
      - {series: 'rumline_last_event_timestamp_seconds{app="mail", instance="a"}', values: 0+60x9 600x120 7860+60x9}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="satisfied", instance="a"}', values: 100x69 stale}
      - {series: 'rumline_last_event_timestamp_seconds{app="mail", instance="b"}', values: 0+60x9 600x120 7860+60x9}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="satisfied", instance="b"}', values: 100x69 stale}
    alert_rule_test:
      - {eval_time: 26m, alertname: RumlineBeaconsStopped, exp_alerts: []}
      - eval_time: 30m
        alertname: RumlineBeaconsStopped
        exp_alerts:
          - exp_labels: {app: mail, severity: critical}
            exp_annotations:
              summary: mail has sent no event for 20m 0s.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinebeaconsstopped
              dashboard_url: http://localhost:3000/d/rumline-pipeline?var-app=mail
      - eval_time: 130m
        alertname: RumlineBeaconsStopped
        exp_alerts:
          - exp_labels: {app: mail, severity: critical}
            exp_annotations:
              summary: mail has sent no event for 2h 0m 0s.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinebeaconsstopped
              dashboard_url: http://localhost:3000/d/rumline-pipeline?var-app=mail
      - {eval_time: 132m, alertname: RumlineBeaconsStopped, exp_alerts: []}

  - name: The alert comes back after an outage of the store
    interval: 1m
    input_series:
      - {series: 'rumline_last_event_timestamp_seconds{app="mail"}', values: 0+60x9 600x90 stale _x19 600x9}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="satisfied"}', values: 100x69 stale}
    alert_rule_test:
      - {eval_time: 110m, alertname: RumlineBeaconsStopped, exp_alerts: []}
      - eval_time: 130m
        alertname: RumlineBeaconsStopped
        exp_alerts:
          - exp_labels: {app: mail, severity: critical}
            exp_annotations:
              summary: mail has sent no event for 2h 0m 0s.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinebeaconsstopped
              dashboard_url: http://localhost:3000/d/rumline-pipeline?var-app=mail

  - name: An earlier alert does not count for a later silence of a quiet app
    interval: 1m
    input_series:
      - {series: 'rumline_last_event_timestamp_seconds{app="mail"}', values: 0+60x9 600x30 2460x40}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="satisfied"}', values: 100x20 5x60}
    alert_rule_test:
      - eval_time: 40m
        alertname: RumlineBeaconsStopped
        exp_alerts:
          - exp_labels: {app: mail, severity: critical}
            exp_annotations:
              summary: mail has sent no event for 30m 0s.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinebeaconsstopped
              dashboard_url: http://localhost:3000/d/rumline-pipeline?var-app=mail
      - {eval_time: 80m, alertname: RumlineBeaconsStopped, exp_alerts: []}

  - name: Low traffic may pause, and two aggregators do not double it
    interval: 1m
    input_series:
      - {series: 'rumline_last_event_timestamp_seconds{app="mail", instance="a"}', values: 0+60x9 600x30}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="satisfied", instance="a"}', values: 99x40}
      - {series: 'rumline_last_event_timestamp_seconds{app="mail", instance="b"}', values: 0+60x9 600x30}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="satisfied", instance="b"}', values: 99x40}
    alert_rule_test:
      - {eval_time: 40m, alertname: RumlineBeaconsStopped, exp_alerts: []}

  - name: An app that keeps sending
    interval: 1m
    input_series:
      - {series: 'rumline_last_event_timestamp_seconds{app="mail"}', values: 0+60x40}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="satisfied"}', values: 1000x40}
    alert_rule_test:
      - {eval_time: 40m, alertname: RumlineBeaconsStopped, exp_alerts: []}

  - name: An app that fell silent before Prometheus knew it
    interval: 1m
    input_series:
      - {series: 'rumline_last_event_timestamp_seconds{app="mail"}', values: -700000x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: RumlineBeaconsStopped, exp_alerts: []}
