rule_files: [../rules.yml]

tests:
  - name: A slow server fires though transitions keep both of the app's scores high
    interval: 1m
    input_series:
      - {series: 'rumline_app_apdex_target_ratio{app="mail"}', values: 0.9x10}
      - {series: 'rumline_app_events{app="mail", window="30m", zone="satisfied"}', values: 1000x10}
      - {series: 'rumline_app_full_apdex_score{app="mail", window="30m"}', values: 0.95x10}
      - {series: 'rumline_app_full_apdex_score{app="mail", window="5m"}', values: 0.95x10}
      - {series: 'rumline_app_load_events{app="mail", window="30m", zone="satisfied"}', values: 100x10}
      - {series: 'rumline_app_load_full_apdex_score{app="mail", window="30m"}', values: 0.5x10}
      - {series: 'rumline_app_load_full_apdex_score{app="mail", window="5m"}', values: 0.5x5 1x5}
    alert_rule_test:
      - {eval_time: 1m, alertname: RumlineWholeWaitSlow, exp_alerts: []}
      - eval_time: 4m
        alertname: RumlineWholeWaitSlow
        exp_alerts:
          - exp_labels: {app: mail, severity: critical}
            exp_annotations:
              summary: With the network and the server counted, the APDEX of mail is 0.50 over 30m.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinewholewaitslow
              dashboard_url: http://localhost:3000/d/rumline-overview?var-app=mail
      # The short window has recovered.
      - {eval_time: 7m, alertname: RumlineWholeWaitSlow, exp_alerts: []}

  - name: Too few loads to judge alone still count in the app's score
    interval: 1m
    input_series:
      - {series: 'rumline_app_apdex_target_ratio{app="mail"}', values: 0.9x10}
      - {series: 'rumline_app_events{app="mail", window="30m", zone="satisfied"}', values: 99x4 100x6}
      - {series: 'rumline_app_full_apdex_score{app="mail", window="30m"}', values: 0.6x10}
      - {series: 'rumline_app_full_apdex_score{app="mail", window="5m"}', values: 0.6x10}
      - {series: 'rumline_app_load_events{app="mail", window="30m", zone="satisfied"}', values: 80x10}
      - {series: 'rumline_app_load_full_apdex_score{app="mail", window="30m"}', values: 0.5x10}
      - {series: 'rumline_app_load_full_apdex_score{app="mail", window="5m"}', values: 0.5x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: RumlineWholeWaitSlow, exp_alerts: []}
      - eval_time: 8m
        alertname: RumlineWholeWaitSlow
        exp_alerts:
          - exp_labels: {app: mail, severity: critical}
            exp_annotations:
              summary: With the network and the server counted, the APDEX of mail is 0.60 over 30m.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinewholewaitslow
              dashboard_url: http://localhost:3000/d/rumline-overview?var-app=mail
