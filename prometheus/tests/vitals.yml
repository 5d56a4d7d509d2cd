rule_files: [../rules.yml]

tests:
  - name: A poor p75 fires for its device alone, once for two aggregators
    interval: 1m
    input_series:
      - {series: 'rumline_device_vital_samples{app="shop", device="mobile", metric="INP", window="1h", instance="a"}', values: 100x20}
      - {series: 'rumline_device_vital_rating_ratio{app="shop", device="mobile", metric="INP", window="1h", rating="poor", instance="a"}', values: 0.26x20}
      - {series: 'rumline_device_vital_samples{app="shop", device="mobile", metric="INP", window="1h", instance="b"}', values: 100x20}
      - {series: 'rumline_device_vital_rating_ratio{app="shop", device="mobile", metric="INP", window="1h", rating="poor", instance="b"}', values: 0.26x20}
      - {series: 'rumline_device_vital_samples{app="shop", device="desktop", metric="INP", window="1h", instance="a"}', values: 9000x20}
      - {series: 'rumline_device_vital_rating_ratio{app="shop", device="desktop", metric="INP", window="1h", rating="poor", instance="a"}', values: 0.01x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: RumlineVitalPoor, exp_alerts: []}
      - eval_time: 15m
        alertname: RumlineVitalPoor
        exp_alerts:
          - exp_labels: {app: shop, device: mobile, metric: INP, severity: warning}
            exp_annotations:
              summary: The INP of shop on mobile is poor for 26% of page views over 1h.
              runbook_url: http://localhost:9090/user/alerts.md#rumlinevitalpoor
              dashboard_url: http://localhost:3000/d/rumline-vitals?var-app=shop

  - name: It is silent at a quarter, where the p75 only needs improvement
    interval: 1m
    input_series:
      - {series: 'rumline_device_vital_samples{app="shop", device="mobile", metric="CLS", window="1h"}', values: 100x20}
      - {series: 'rumline_device_vital_rating_ratio{app="shop", device="mobile", metric="CLS", window="1h", rating="poor"}', values: 0.25x20}
      - {series: 'rumline_device_vital_rating_ratio{app="shop", device="mobile", metric="CLS", window="1h", rating="needs_improvement"}', values: 0.75x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: RumlineVitalPoor, exp_alerts: []}

  - name: It is silent on few samples, which two aggregators do not double
    interval: 1m
    input_series:
      - {series: 'rumline_device_vital_samples{app="shop", device="mobile", metric="LCP", window="1h", instance="a"}', values: 99x20}
      - {series: 'rumline_device_vital_rating_ratio{app="shop", device="mobile", metric="LCP", window="1h", rating="poor", instance="a"}', values: 1x20}
      - {series: 'rumline_device_vital_samples{app="shop", device="mobile", metric="LCP", window="1h", instance="b"}', values: 99x20}
      - {series: 'rumline_device_vital_rating_ratio{app="shop", device="mobile", metric="LCP", window="1h", rating="poor", instance="b"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: RumlineVitalPoor, exp_alerts: []}

  - name: It is silent for a vital that is not a core one
    interval: 1m
    input_series:
      - {series: 'rumline_device_vital_samples{app="shop", device="mobile", metric="TTFB", window="1h"}', values: 500x20}
      - {series: 'rumline_device_vital_rating_ratio{app="shop", device="mobile", metric="TTFB", window="1h", rating="poor"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: RumlineVitalPoor, exp_alerts: []}
