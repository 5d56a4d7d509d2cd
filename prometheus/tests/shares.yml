rule_files: [../rules.yml]

tests:
  - name: Slow events fire above 10%, once for two aggregators
    interval: 1m
    input_series:
      - {series: 'rumline_app_events{app="mail", window="30m", zone="satisfied", instance="a"}', values: 100x10}
      - {series: 'rumline_app_slow_events{app="mail", window="30m", instance="a"}', values: 11x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="ok", instance="a"}', values: 100x10}
      - {series: 'rumline_app_slow_events{app="mail", window="5m", instance="a"}', values: 11x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="ok", instance="a"}', values: 100x10}
      - {series: 'rumline_app_events{app="mail", window="30m", zone="satisfied", instance="b"}', values: 100x10}
      - {series: 'rumline_app_slow_events{app="mail", window="30m", instance="b"}', values: 11x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="ok", instance="b"}', values: 100x10}
      - {series: 'rumline_app_slow_events{app="mail", window="5m", instance="b"}', values: 11x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="ok", instance="b"}', values: 100x10}
    alert_rule_test:
      - {eval_time: 1m, alertname: RumlineSlowEvents, exp_alerts: []}
      - eval_time: 5m
        alertname: RumlineSlowEvents
        exp_alerts:
          - exp_labels: {app: mail, severity: warning}
            exp_annotations:
              summary: 11% of the events of mail were slow over 30m.
              runbook_url: http://localhost:9090/user/alerts.md#rumlineslowevents
              dashboard_url: http://localhost:3000/d/rumline-overview?var-app=mail

  - name: Slow events are silent at 10%
    interval: 1m
    input_series:
      - {series: 'rumline_app_events{app="mail", window="30m", zone="satisfied"}', values: 100x10}
      - {series: 'rumline_app_slow_events{app="mail", window="30m"}', values: 10x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="ok"}', values: 100x10}
      - {series: 'rumline_app_slow_events{app="mail", window="5m"}', values: 10x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="ok"}', values: 100x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: RumlineSlowEvents, exp_alerts: []}

  - name: Slow events are silent once the short window has recovered
    interval: 1m
    input_series:
      - {series: 'rumline_app_events{app="mail", window="30m", zone="satisfied"}', values: 100x10}
      - {series: 'rumline_app_slow_events{app="mail", window="30m"}', values: 50x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="ok"}', values: 100x10}
      - {series: 'rumline_app_slow_events{app="mail", window="5m"}', values: 1x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="ok"}', values: 100x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: RumlineSlowEvents, exp_alerts: []}

  - name: Slow events are silent on low traffic, which two aggregators do not double
    interval: 1m
    input_series:
      - {series: 'rumline_app_events{app="mail", window="30m", zone="satisfied", instance="a"}', values: 99x10}
      - {series: 'rumline_app_slow_events{app="mail", window="30m", instance="a"}', values: 50x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="ok", instance="a"}', values: 99x10}
      - {series: 'rumline_app_slow_events{app="mail", window="5m", instance="a"}', values: 50x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="ok", instance="a"}', values: 99x10}
      - {series: 'rumline_app_events{app="mail", window="30m", zone="satisfied", instance="b"}', values: 99x10}
      - {series: 'rumline_app_slow_events{app="mail", window="30m", instance="b"}', values: 50x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="ok", instance="b"}', values: 99x10}
      - {series: 'rumline_app_slow_events{app="mail", window="5m", instance="b"}', values: 50x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="ok", instance="b"}', values: 99x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: RumlineSlowEvents, exp_alerts: []}

  - name: Errors fire above 5%, once for two aggregators
    interval: 1m
    input_series:
      - {series: 'rumline_app_events{app="mail", window="30m", zone="satisfied", instance="a"}', values: 100x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="ok", instance="a"}', values: 94x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="error", instance="a"}', values: 5x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="timeout", instance="a"}', values: 1x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="ok", instance="a"}', values: 94x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="error", instance="a"}', values: 5x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="timeout", instance="a"}', values: 1x10}
      - {series: 'rumline_app_events{app="mail", window="30m", zone="satisfied", instance="b"}', values: 100x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="ok", instance="b"}', values: 94x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="error", instance="b"}', values: 5x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="timeout", instance="b"}', values: 1x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="ok", instance="b"}', values: 94x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="error", instance="b"}', values: 5x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="timeout", instance="b"}', values: 1x10}
    alert_rule_test:
      - {eval_time: 1m, alertname: RumlineErrors, exp_alerts: []}
      - eval_time: 5m
        alertname: RumlineErrors
        exp_alerts:
          - exp_labels: {app: mail, severity: critical}
            exp_annotations:
              summary: 6% of the events of mail failed over 30m.
              runbook_url: http://localhost:9090/user/alerts.md#rumlineerrors
              dashboard_url: http://localhost:3000/d/rumline-overview?var-app=mail

  - name: Errors are silent at 5%
    interval: 1m
    input_series:
      - {series: 'rumline_app_events{app="mail", window="30m", zone="satisfied"}', values: 100x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="ok"}', values: 95x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="error"}', values: 4x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="timeout"}', values: 1x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="ok"}', values: 95x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="error"}', values: 4x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="timeout"}', values: 1x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: RumlineErrors, exp_alerts: []}

  - name: Errors are silent once the short window has recovered
    interval: 1m
    input_series:
      - {series: 'rumline_app_events{app="mail", window="30m", zone="satisfied"}', values: 100x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="ok"}', values: 50x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="error"}', values: 49x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="timeout"}', values: 1x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="ok"}', values: 99x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="error"}', values: 0x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="timeout"}', values: 1x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: RumlineErrors, exp_alerts: []}

  - name: Errors are silent on low traffic, which two aggregators do not double
    interval: 1m
    input_series:
      - {series: 'rumline_app_events{app="mail", window="30m", zone="satisfied", instance="a"}', values: 99x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="ok", instance="a"}', values: 49x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="error", instance="a"}', values: 49x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="timeout", instance="a"}', values: 1x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="ok", instance="a"}', values: 49x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="error", instance="a"}', values: 49x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="timeout", instance="a"}', values: 1x10}
      - {series: 'rumline_app_events{app="mail", window="30m", zone="satisfied", instance="b"}', values: 99x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="ok", instance="b"}', values: 49x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="error", instance="b"}', values: 49x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="timeout", instance="b"}', values: 1x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="ok", instance="b"}', values: 49x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="error", instance="b"}', values: 49x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="timeout", instance="b"}', values: 1x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: RumlineErrors, exp_alerts: []}

  - name: Users who leave are not errors
    interval: 1m
    input_series:
      - {series: 'rumline_app_events{app="mail", window="30m", zone="satisfied"}', values: 100x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="ok"}', values: 100x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="error"}', values: 0x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="30m", outcome="aborted"}', values: 100x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="ok"}', values: 100x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="error"}', values: 0x10}
      - {series: 'rumline_app_outcome_events{app="mail", window="5m", outcome="aborted"}', values: 100x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: RumlineErrors, exp_alerts: []}
