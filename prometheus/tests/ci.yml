rule_files: [../rules.yml]

tests:
  - name: A gate fails at 10m, is not measured from 30m and passes from 50m; two aggregators
    interval: 1m
    input_series:
      - {series: 'rumline_ci_verdict{app="mail", tool="gate", suite="default", verdict="fail", instance="a"}', values: 0x9 1x19 0x30}
      - {series: 'rumline_ci_verdict{app="mail", tool="gate", suite="default", verdict="fail", instance="b"}', values: 0x9 1x19 0x30}
      - {series: 'rumline_ci_verdict{app="mail", tool="gate", suite="default", verdict="not-measured", instance="a"}', values: 0x29 1x19 0x10}
      - {series: 'rumline_ci_verdict{app="mail", tool="gate", suite="default", verdict="pass", instance="a"}', values: 1x9 0x39 1x10}
      - {series: 'rumline_ci_verdict{app="mail", tool="lighthouse", suite="default", verdict="inconclusive", instance="a"}', values: 1x60}
    alert_rule_test:
      - {eval_time: 14m, alertname: RumlineCiFailing, exp_alerts: []}
      - eval_time: 16m
        alertname: RumlineCiFailing
        exp_alerts:
          - exp_labels: {app: mail, tool: gate, suite: default, verdict: fail, severity: warning}
            exp_annotations:
              summary: The latest verdict of `rumline gate` (app mail, suite default) is fail.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinecifailing
              dashboard_url: http://localhost:3000/d/rumline-ci?var-app=mail
      - eval_time: 40m
        alertname: RumlineCiFailing
        exp_alerts:
          - exp_labels: {app: mail, tool: gate, suite: default, verdict: not-measured, severity: warning}
            exp_annotations:
              summary: The latest verdict of `rumline gate` (app mail, suite default) is not-measured.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinecifailing
              dashboard_url: http://localhost:3000/d/rumline-ci?var-app=mail
      - {eval_time: 52m, alertname: RumlineCiFailing, exp_alerts: []}

  - name: Two old regressions are open and a third opens at 30m; an aggregator joins at 40m
    interval: 2m
    input_series:
      - {series: 'rumline_ci_open_regressions{app="mail", tool="changes", suite="nightly", instance="a"}', values: 2x14 3x750}
      - {series: 'rumline_ci_open_regressions{app="mail", tool="changes", suite="nightly", instance="b"}', values: _x20 3x745}
      - {series: 'rumline_ci_open_regressions{app="shop", tool="changes", suite="fixed-soon", instance="a"}', values: 0x14 1x9 0x740}
    alert_rule_test:
      - {eval_time: 28m, alertname: RumlineCiRegressionOpened, exp_alerts: []}
      - eval_time: 1h
        alertname: RumlineCiRegressionOpened
        exp_alerts:
          - exp_labels: {app: mail, tool: changes, suite: nightly, severity: warning}
            exp_annotations:
              summary: The open regressions of `rumline changes` (app mail, suite nightly) have risen to 3 within a day.
              runbook_url: http://localhost:9090/user/alerts.md#rumlineciregressionopened
              dashboard_url: http://localhost:3000/d/rumline-ci?var-app=mail
      - {eval_time: 25h, alertname: RumlineCiRegressionOpened, exp_alerts: []}
