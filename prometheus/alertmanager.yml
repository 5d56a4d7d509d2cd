# Routes for Rumline's alerts. As it stands it tells nobody: alerts show only on Alertmanager's own page.
# Uncomment the webhooks and put in your addresses, or give the receivers any other integration.
route:
  receiver: ticket
  group_by: [alertname, app]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 12h
  routes:
    - matchers: [severity="critical"]
      receiver: page
      repeat_interval: 4h

receivers:
  - name: page
    # webhook_configs:
    #   - url: https://example.com/page
  - name: ticket
    # webhook_configs:
    #   - url: https://example.com/ticket

# One cause, one notification.
inhibit_rules:
  - source_matchers: [alertname="RumlineApdexFastBurn"]
    target_matchers: [alertname=~"RumlineApdexSlowBurn|RumlineWholeWaitSlow"]
    equal: [app]
  - source_matchers: [alertname="RumlineSpoolNearlyFull"]
    target_matchers: [alertname="RumlineSpoolBackingUp"]
    equal: [instance]
  - source_matchers: [alertname="RumlineStoreDown"]
    target_matchers: [alertname=~"RumlineAggregatorStale|RumlineSpoolBackingUp"]
  - source_matchers: [alertname="RumlineAggregatorMissing"]
    target_matchers: [alertname="RumlineAggregatorStale"]
