name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    name: Tests (${{ matrix.store }} store)
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        store: [embedded, server]
    services:
      clickhouse:
        image: clickhouse/clickhouse-server:26.11.2.4
        env:
          CLICKHOUSE_USER: rumline
          CLICKHOUSE_PASSWORD: run-${{ github.run_id }}
        ports:
          - 127.0.0.1:8123:8123
        options: >-
          --health-cmd "wget -q -O /dev/null http://127.0.0.1:8123/ping"
          --health-interval 5s --health-retries 24
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Use the ClickHouse service
        if: matrix.store == 'server'
        run: echo "RUMLINE_TEST_CLICKHOUSE_URL=http://rumline:run-$GITHUB_RUN_ID@127.0.0.1:8123" >>"$GITHUB_ENV"
      - name: Allow the user namespace in which a test fills a small disk
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/test

  stack:
    name: Compose stack
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Start
        run: |
          for name in CLICKHOUSE_PASSWORD RUMLINE_ADMIN_TOKEN RUMLINE_READ_TOKEN GRAFANA_PASSWORD; do
            echo "$name=$(openssl rand -hex 24)"
          done >.env
          docker compose up --build --wait --wait-timeout 300
          docker compose up --build --detach --no-deps demo-traffic
      - name: Follow simulated visits to Grafana
        run: scripts/check-stack
      - name: Logs
        if: failure()
        run: docker compose --profile demo logs --no-color
      - name: Stop
        if: always()
        run: docker compose --profile demo down --volumes
