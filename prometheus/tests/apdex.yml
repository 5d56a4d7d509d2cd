rule_files: [../rules.yml]

tests:
  - name: Fast burn fires at a target of 0.9, once it has lasted
    interval: 1m
    input_series:
      - {series: 'rumline_app_apdex_target_ratio{app="mail"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="1h"}', values: 0.62x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="5m"}', values: 0.62x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="satisfied"}', values: 50x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="frustrated"}', values: 50x20}
    alert_rule_test:
      - {eval_time: 1m, alertname: RumlineApdexFastBurn, exp_alerts: []}
      - eval_time: 2m
        alertname: RumlineApdexFastBurn
        exp_alerts:
          - exp_labels: {app: mail, severity: critical}
            exp_annotations:
              summary: The APDEX of mail is 0.62 over 1h, and still too low over 5m.
              runbook_url: http://localhost:9090/user/alerts.md#rumlineapdexfastburn
              dashboard_url: http://localhost:3000/d/rumline-overview?var-app=mail

  - name: Fast burn is silent just above its level
    interval: 1m
    input_series:
      - {series: 'rumline_app_apdex_target_ratio{app="mail"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="1h"}', values: 0.64x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="5m"}', values: 0.64x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="satisfied"}', values: 500x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="frustrated"}', values: 500x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: RumlineApdexFastBurn, exp_alerts: []}

  - name: Fast burn is silent once the short window has recovered
    interval: 1m
    input_series:
      - {series: 'rumline_app_apdex_target_ratio{app="mail"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="1h"}', values: 0.5x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="5m"}', values: 0.9x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="satisfied"}', values: 500x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="frustrated"}', values: 500x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: RumlineApdexFastBurn, exp_alerts: []}

  - name: Fast burn is silent on a spike in the short window alone
    interval: 1m
    input_series:
      - {series: 'rumline_app_apdex_target_ratio{app="mail"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="1h"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="5m"}', values: 0.1x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="satisfied"}', values: 500x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="frustrated"}', values: 500x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: RumlineApdexFastBurn, exp_alerts: []}

  - name: Fast burn is silent on low traffic, which two aggregators do not double
    interval: 1m
    input_series:
      - {series: 'rumline_app_apdex_target_ratio{app="mail", instance="a"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="1h", instance="a"}', values: 0.5x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="5m", instance="a"}', values: 0.5x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="satisfied", instance="a"}', values: 49x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="frustrated", instance="a"}', values: 50x20}
      - {series: 'rumline_app_apdex_target_ratio{app="mail", instance="b"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="1h", instance="b"}', values: 0.5x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="5m", instance="b"}', values: 0.5x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="satisfied", instance="b"}', values: 49x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="frustrated", instance="b"}', values: 50x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: RumlineApdexFastBurn, exp_alerts: []}

  - name: Fast burn fires once for two aggregators
    interval: 1m
    input_series:
      - {series: 'rumline_app_apdex_target_ratio{app="mail", instance="a"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="1h", instance="a"}', values: 0.5x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="5m", instance="a"}', values: 0.5x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="satisfied", instance="a"}', values: 50x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="frustrated", instance="a"}', values: 50x20}
      - {series: 'rumline_app_apdex_target_ratio{app="mail", instance="b"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="1h", instance="b"}', values: 0.5x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="5m", instance="b"}', values: 0.5x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="satisfied", instance="b"}', values: 50x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="frustrated", instance="b"}', values: 50x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: RumlineApdexFastBurn
        exp_alerts:
          - exp_labels: {app: mail, severity: critical}
            exp_annotations:
              summary: The APDEX of mail is 0.50 over 1h, and still too low over 5m.
              runbook_url: http://localhost:9090/user/alerts.md#rumlineapdexfastburn
              dashboard_url: http://localhost:3000/d/rumline-overview?var-app=mail

  - name: Fast burn fires sooner at a target of 0.99
    interval: 1m
    input_series:
      - {series: 'rumline_app_apdex_target_ratio{app="mail"}', values: 0.99x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="1h"}', values: 0.85x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="5m"}', values: 0.85x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="satisfied"}', values: 500x20}
      - {series: 'rumline_app_events{app="mail", window="1h", zone="frustrated"}', values: 500x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: RumlineApdexFastBurn
        exp_alerts:
          - exp_labels: {app: mail, severity: critical}
            exp_annotations:
              summary: The APDEX of mail is 0.85 over 1h, and still too low over 5m.
              runbook_url: http://localhost:9090/user/alerts.md#rumlineapdexfastburn
              dashboard_url: http://localhost:3000/d/rumline-overview?var-app=mail

  - name: Slow burn fires at a target of 0.9, once it has lasted
    interval: 1m
    input_series:
      - {series: 'rumline_app_apdex_target_ratio{app="mail"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="6h"}', values: 0.8x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="30m"}', values: 0.8x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="satisfied"}', values: 50x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="frustrated"}', values: 50x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: RumlineApdexSlowBurn, exp_alerts: []}
      - eval_time: 15m
        alertname: RumlineApdexSlowBurn
        exp_alerts:
          - exp_labels: {app: mail, severity: warning}
            exp_annotations:
              summary: The APDEX of mail is 0.80 over 6h, and still too low over 30m.
              runbook_url: http://localhost:9090/user/alerts.md#rumlineapdexslowburn
              dashboard_url: http://localhost:3000/d/rumline-overview?var-app=mail

  - name: Slow burn is silent just above its level
    interval: 1m
    input_series:
      - {series: 'rumline_app_apdex_target_ratio{app="mail"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="6h"}', values: 0.82x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="30m"}', values: 0.82x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="satisfied"}', values: 500x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="frustrated"}', values: 500x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: RumlineApdexSlowBurn, exp_alerts: []}

  - name: Slow burn is silent once the short window has recovered
    interval: 1m
    input_series:
      - {series: 'rumline_app_apdex_target_ratio{app="mail"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="6h"}', values: 0.5x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="30m"}', values: 0.9x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="satisfied"}', values: 500x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="frustrated"}', values: 500x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: RumlineApdexSlowBurn, exp_alerts: []}

  - name: Slow burn is silent on a spike in the short window alone
    interval: 1m
    input_series:
      - {series: 'rumline_app_apdex_target_ratio{app="mail"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="6h"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="30m"}', values: 0.1x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="satisfied"}', values: 500x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="frustrated"}', values: 500x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: RumlineApdexSlowBurn, exp_alerts: []}

  - name: Slow burn is silent on low traffic, which two aggregators do not double
    interval: 1m
    input_series:
      - {series: 'rumline_app_apdex_target_ratio{app="mail", instance="a"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="6h", instance="a"}', values: 0.5x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="30m", instance="a"}', values: 0.5x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="satisfied", instance="a"}', values: 49x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="frustrated", instance="a"}', values: 50x20}
      - {series: 'rumline_app_apdex_target_ratio{app="mail", instance="b"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="6h", instance="b"}', values: 0.5x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="30m", instance="b"}', values: 0.5x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="satisfied", instance="b"}', values: 49x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="frustrated", instance="b"}', values: 50x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: RumlineApdexSlowBurn, exp_alerts: []}

  - name: Slow burn fires once for two aggregators
    interval: 1m
    input_series:
      - {series: 'rumline_app_apdex_target_ratio{app="mail", instance="a"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="6h", instance="a"}', values: 0.5x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="30m", instance="a"}', values: 0.5x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="satisfied", instance="a"}', values: 50x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="frustrated", instance="a"}', values: 50x20}
      - {series: 'rumline_app_apdex_target_ratio{app="mail", instance="b"}', values: 0.9x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="6h", instance="b"}', values: 0.5x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="30m", instance="b"}', values: 0.5x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="satisfied", instance="b"}', values: 50x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="frustrated", instance="b"}', values: 50x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: RumlineApdexSlowBurn
        exp_alerts:
          - exp_labels: {app: mail, severity: warning}
            exp_annotations:
              summary: The APDEX of mail is 0.50 over 6h, and still too low over 30m.
              runbook_url: http://localhost:9090/user/alerts.md#rumlineapdexslowburn
              dashboard_url: http://localhost:3000/d/rumline-overview?var-app=mail

  - name: Slow burn fires sooner at a target of 0.99
    interval: 1m
    input_series:
      - {series: 'rumline_app_apdex_target_ratio{app="mail"}', values: 0.99x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="6h"}', values: 0.93x20}
      - {series: 'rumline_app_apdex_score{app="mail", window="30m"}', values: 0.93x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="satisfied"}', values: 500x20}
      - {series: 'rumline_app_events{app="mail", window="6h", zone="frustrated"}', values: 500x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: RumlineApdexSlowBurn
        exp_alerts:
          - exp_labels: {app: mail, severity: warning}
            exp_annotations:
              summary: The APDEX of mail is 0.93 over 6h, and still too low over 30m.
              runbook_url: http://localhost:9090/user/alerts.md#rumlineapdexslowburn
              dashboard_url: http://localhost:3000/d/rumline-overview?var-app=mail
