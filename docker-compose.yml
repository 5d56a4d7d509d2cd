# Rumline with ClickHouse, Prometheus, Alertmanager and Grafana. docs/compose.md says how to start it.
name: rumline

x-rumline: &rumline
  build: .
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s

x-settings: &settings
  RUMLINE_CONFIG: /etc/rumline/rumline.toml
  RUMLINE_CLICKHOUSE: http://rumline@clickhouse:8123/rumline
  RUMLINE_CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?set it in .env, as docs/compose.md shows}
  RUMLINE_ADMIN_HOST: 0.0.0.0
  RUMLINE_ADMIN_PORT: "8471"
  RUMLINE_READ_TOKEN: ${RUMLINE_READ_TOKEN:?set it in .env, as docs/compose.md shows}
  RUMLINE_PUBLIC_URL: ${RUMLINE_PUBLIC_URL:-http://localhost:8470}

x-check: &check
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 2m

services:
  clickhouse:
    image: clickhouse/clickhouse-server:26.11.2.4
    restart: unless-stopped
    environment:
      CLICKHOUSE_USER: rumline
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?set it in .env, as docs/compose.md shows}
    ulimits:
      nofile: {soft: 262144, hard: 262144}
    volumes:
      - clickhouse:/var/lib/clickhouse
      - ./docker/clickhouse.xml:/etc/clickhouse-server/config.d/rumline.xml:ro
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8123/ping"]

  collector:
    <<: *rumline
    command: [collector]
    environment:
      <<: *settings
      RUMLINE_HOST: 0.0.0.0
      RUMLINE_PORT: "8470"
      RUMLINE_DATA_DIR: /data
    ports:
      - "8470:8470"
    volumes:
      - spool:/data
      - ./docker:/etc/rumline:ro
    # It does not wait for a healthy store: beacons go to the spool meanwhile.
    depends_on: [clickhouse]
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8470/readyz')"]

  aggregator:
    <<: *rumline
    command: [aggregator]
    environment:
      <<: *settings
      RUMLINE_ADMIN_TOKEN: ${RUMLINE_ADMIN_TOKEN:?set it in .env, as docs/compose.md shows}
      RUMLINE_PUSH_TOKEN: ${RUMLINE_PUSH_TOKEN:-}
    ports:
      - "127.0.0.1:8471:8471"
    volumes:
      - ./docker:/etc/rumline:ro
    depends_on:
      clickhouse: {condition: service_healthy}
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8471/healthz')"]

  prometheus:
    image: prom/prometheus:v3.15.0
    restart: unless-stopped
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=30d
      - --web.listen-address=0.0.0.0:9090
      - --web.external-url=http://localhost:9090
      # Serves the runbook that the alerts link to, also while Rumline is down.
      - --web.user-assets=/usr/share/rumline
    ports:
      - "127.0.0.1:9090:9090"
    volumes:
      - prometheus:/prometheus
      - ./prometheus:/etc/prometheus:ro
      - ./docs:/usr/share/rumline:ro
    secrets: [read_token]
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  alertmanager:
    image: prom/alertmanager:v0.34.1
    restart: unless-stopped
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --web.listen-address=0.0.0.0:9093
      - --web.external-url=http://localhost:9093
      - --cluster.listen-address=
    ports:
      - "127.0.0.1:9093:9093"
    volumes:
      - alertmanager:/alertmanager
      - ./prometheus:/etc/alertmanager:ro
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9093/-/ready"]

  grafana:
    image: grafana/grafana:13.2.3
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in .env, as docs/compose.md shows}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/rumline/dashboards/rumline-overview.json
      # Without this a name that holds a quote breaks its queries.
      GF_FEATURE_TOGGLES_prometheusSpecialCharsInLabelValues: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports:
      - "127.0.0.1:3000:3000"
    volumes:
      - grafana:/var/lib/grafana
      - ./grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./grafana/dashboards:/etc/rumline/dashboards:ro
    depends_on: [prometheus]
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

  # An hour of simulated visits, as the app mail-simulated.
  demo-traffic:
    <<: *rumline
    profiles: [demo]
    restart: "no"
    init: true
    command: [demo, --send-to, "http://collector:8470", --duration, "3600"]
    depends_on:
      collector: {condition: service_healthy}
    healthcheck:
      disable: true

secrets:
  read_token:
    environment: RUMLINE_READ_TOKEN

volumes:
  clickhouse:
  spool:
  prometheus:
  alertmanager:
  grafana:
