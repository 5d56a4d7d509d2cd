# For docker-compose.yml. docs/alerts.md shows what to add to a Prometheus of your own.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  - job_name: rumline
    authorization:
      credentials_file: /run/secrets/read_token
    static_configs:
      - targets: ["collector:8471", "aggregator:8471"]
