rule_files: [../rules.yml]

tests:
  - name: An incident fires while it is open, once for two aggregators
    interval: 1m
    input_series:
      - {series: 'rumline_open_incidents{app="shop", instance="a"}', values: 0 0 1 1 0}
      - {series: 'rumline_open_incidents{app="shop", instance="b"}', values: 0 0 1 1 0}
    alert_rule_test:
      - {eval_time: 1m, alertname: RumlineIncidentOpen, exp_alerts: []}
      - eval_time: 2m
        alertname: RumlineIncidentOpen
        exp_alerts:
          - exp_labels: {app: shop, severity: warning}
            exp_annotations:
              summary: 'Open incidents of shop: 1. The built-in page says who is hit, and why.'
              runbook_url: http://localhost:9090/user/alerts.md#rumlineincidentopen
              dashboard_url: http://localhost:3000/d/rumline-overview?var-app=shop
      - {eval_time: 4m, alertname: RumlineIncidentOpen, exp_alerts: []}

  - name: A search that keeps failing fires, and one failure does not
    interval: 1m
    input_series:
      - {series: 'rumline_watch_problems{instance="a"}', values: 1 0 0 1 1 1 0}
    alert_rule_test:
      - {eval_time: 2m, alertname: RumlineWatcherFailing, exp_alerts: []}
      - eval_time: 5m
        alertname: RumlineWatcherFailing
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: The search for incidents on a fails or is behind. Its status says why.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinewatcherfailing
              dashboard_url: http://localhost:3000/d/rumline-pipeline
      - {eval_time: 6m, alertname: RumlineWatcherFailing, exp_alerts: []}
