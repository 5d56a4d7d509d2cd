rule_files: [../rules.yml]

tests:
  - name: A budget fires while it is broken, and not while it is met or unknown
    interval: 1m
    input_series:
      - series: 'rumline_budget_broken{app="shop", budget="b1", metric="LCP", filter="name=/pay", instance="a"}'
        values: 0 0 1 1 stale
    alert_rule_test:
      - {eval_time: 1m, alertname: RumlineBudgetBroken, exp_alerts: []}
      - eval_time: 2m
        alertname: RumlineBudgetBroken
        exp_alerts:
          - exp_labels: {app: shop, budget: b1, metric: LCP, filter: name=/pay, severity: warning}
            exp_annotations:
              summary: The budget of shop on LCP for name=/pay is broken.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinebudgetbroken
              dashboard_url: http://localhost:3000/d/rumline-overview?var-app=shop
      - {eval_time: 5m, alertname: RumlineBudgetBroken, exp_alerts: []}

  - name: A destination that keeps failing fires once for two aggregators, and one that stumbles does not
    interval: 1m
    input_series:
      - {series: 'rumline_notifications_failing{destination="notify URL 1 (Slack)", instance="a"}', values: 0 1x8 0}
      - {series: 'rumline_notifications_failing{destination="notify URL 1 (Slack)", instance="b"}', values: 0 1x8 0}
      - {series: 'rumline_notifications_failing{destination="notify URL 2 (mail)", instance="a"}', values: 0 1 1 0x7}
    alert_rule_test:
      - {eval_time: 4m, alertname: RumlineNotificationsFailing, exp_alerts: []}
      - eval_time: 7m
        alertname: RumlineNotificationsFailing
        exp_alerts:
          - exp_labels: {destination: notify URL 1 (Slack), severity: critical}
            exp_annotations:
              summary: Messages to notify URL 1 (Slack) are not delivered. The built-in page says why.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinenotificationsfailing
              dashboard_url: http://localhost:3000/d/rumline-pipeline
      - {eval_time: 10m, alertname: RumlineNotificationsFailing, exp_alerts: []}
